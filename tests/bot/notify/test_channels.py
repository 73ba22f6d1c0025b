"""Turns and stalls reach an actor's channels through the real Apprise."""

import io
import logging

import pytest

from bot.config.environment import SettingsError
from bot.notify.channels import open_channels
from bot.notify.settings import NotifySettings
from contracts.ledger.card_parser import read_stored
from contracts.report.model import ReportState
from tests.bot.notify.conftest import restart_with
from tests.scenarios.report.test_report import announcements
from tests.scenarios.requests.steps import asked
from tests.world import ROOT


async def test_a_wake_is_sent_once_and_recorded_without_its_address(
    team, services, caplog, monkeypatch
):
    caplog.set_level(logging.DEBUG)
    logged = io.StringIO()  # As the server does, listen at the root alone.
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged)])
    issue = await team.dev.open_issue("Rotate keys", labels=["next:backend", "wake:1h"])
    await team.advance(minutes=61)
    await team.restart()
    [message] = services.got["codex"]
    assert message.startswith(f"backend, it is your turn on {issue} \u201cRotate keys\u201d")
    assert services.got["lead"] == []
    [card] = await team.app_comments(issue, "card")
    assert "Notified `codex`, on channel 1." in card["body"]
    assert "secret" not in card["body"] + logged.getvalue()


async def test_a_question_has_its_code_first_and_last(team, services):
    _, request, code = await asked(team, "/ask operator Ship on Friday?")
    assert await team.told(request) == []
    [message] = services.got["lead"]
    assert message.startswith(f"{code}: codex asks: Ship on Friday?\n")
    assert (await team.issue(request))["html_url"] in message and message.endswith(f"({code})")


async def test_new_stalls_are_sent(team, services):
    issues = {it: await team.dev.open_issue(labels=[f"next:{it}"]) for it in ("lead", "codex")}
    await team.advance(minutes=16)
    [report] = await team.reports()
    stall = f"{issues['codex']} no-wake: Nothing will wake codex."
    to_the_agent = [f"Stalled, and waiting for codex:\n{stall}\n{report['html_url']}"]
    assert (services.got["codex"], services.got["lead"]) == (to_the_agent, [])
    await team.advance(minutes=4)
    await team.restart()
    await team.advance(hours=2)
    [message] = services.got["lead"]
    assert f"{issues['lead']} " in message and "Nothing will wake lead." in message
    assert (services.got["codex"], await announcements(team)) == (to_the_agent, [])


async def test_stalls_that_a_channel_missed_are_sent_after_a_restart_and_only_once(team, services):
    services.dead.add("lead")
    fixed, first, second = [await team.dev.open_issue(labels=["next:lead"]) for _ in range(3)]
    await team.advance(minutes=19)
    await team.lead.edit(fixed, state="closed")
    await team.advance(minutes=5)
    async with team.outage():
        services.dead.clear()
    await team.restart()
    third = await team.dev.open_issue(labels=["next:lead"])
    await team.advance(hours=2)
    items = (fixed, first, second, third)
    told = [[item for item in items if f"{item} " in text] for text in services.got["lead"]]
    assert (told, await announcements(team)) == ([[first, second], [third]], [])


def test_a_debt_to_a_channel_in_the_first_format_is_read():
    state = read_stored(ReportState, (ROOT / "tests/formats/told-unsent-1.json").read_text())
    assert [(it.channel, it.owner) for it in state.told.unsent] == [("lead/1", "operator")]


async def test_a_dead_channel_does_not_grow_the_card_and_catches_up(world, services):
    await restart_with(world, channels=f"codex={services.hook('dead')} codex={services.hook('ok')}")
    services.dead.add("dead")
    issue = await world.dev.open_issue()
    for action in ("one", "two", "three"):
        await world.dev.comment(issue, f"/next droid\n/next codex {action}")
        await world.settle()
    assert len(services.got["ok"]) == 3
    assert [effect.kind for effect in (await world.stored(issue)).owed] == ["errand"]
    assert "on channel 1" not in await world.card(issue)

    async with world.outage():
        services.dead.clear()
    assert services.got["dead"] == services.got["ok"][2:]
    assert len(services.got["ok"]) == 3
    assert (await world.stored(issue)).owed == ()


async def test_channels_that_hang_hold_up_no_other_channel_and_no_command(world, services):
    hanging = [f"{name}={services.hook('hanging')}?rto=60" for name in ["codex"] * 40 + ["lead"]]
    sound = [f"{name}={services.hook(name)}" for name in ("codex", "lead", "qa")]
    await restart_with(world, channels=" ".join(hanging + sound))  # More than any default pool.
    issue = await world.dev.open_issue()
    for owner in ("lead", "qa"):
        await world.dev.open_issue(labels=[f"next:{owner}", "wake:now"])
    await world.settle()
    await world.control("clock", advance=600)
    for _ in range(2):
        await world.dev.open_issue(labels=["next:codex", "wake:now"])
    await world.until(
        lambda: [len(services.got[it]) for it in ("codex", "lead", "qa")] == [2, 1, 1]
    )
    await world.dev.comment(issue, "/next droid")
    [installation] = world.engine.installations.values()
    await world.until(lambda: any(item.record.owner == "droid" for item in installation.index))
    assert (services.got["hanging"], installation.queue.setbacks) == ([], {})
    services.awake.set()


def test_entries_as_people_type_them():
    typed = "@Lead = mailto://u:p@mail.example?to=a@x.example,b@x.example,\r\ncodex=json://host/ ,"
    assert NotifySettings.of({"WAKELINE_CHANNELS": typed}).addresses == [
        ("lead", "mailto://u:p@mail.example?to=a@x.example,b@x.example"),
        ("codex", "json://host/"),
    ]


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("CHANNELS", "ntfy://secret", "Entry 1 cannot be read"),
        ("CHANNELS", "lead=nonesuch://secret", "cannot use address 1 of lead"),
        ("ANSWER_TOKEN", "secret", "Entry 1 cannot be read"),
        ("ANSWER_TOKEN", "lead=secret qa=secret", "Two people share one"),
        ("TELEGRAM_CHATS", "lead=-100123", "Entry 1 cannot be read"),
        ("TELEGRAM_TOKEN", "1:secret", "together"),
    ],
)
def test_a_bad_setting_is_named_and_not_shown(name, value, why):
    with pytest.raises(SettingsError, match=why) as raised:
        open_channels(NotifySettings.of({f"WAKELINE_{name}": value}))
    assert "secret" not in str(raised.value)


def test_channels_without_apprise_say_what_to_install(monkeypatch):
    monkeypatch.setattr("bot.config.extras.find_spec", lambda name: name == "pip")
    with pytest.raises(SettingsError, match="-m pip install apprise`"):
        open_channels(NotifySettings.of({"WAKELINE_CHANNELS": "lead=json://localhost"}))
