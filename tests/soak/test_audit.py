"""The audit finds each kind of damage, done to a state that it passes."""

import asyncio
import json
import random
from copy import deepcopy
from datetime import timedelta

import pytest

from tests.soak.audit import breaches, hidden, is_notice, read_state
from tests.soak.journal import Verdict, Wake
from tests.soak.stories import BRIEF, Users
from tests.world import AGENTS, World

TASK, PARKED, PULL, REQUEST = (f"acme/app#{number}" for number in (1, 2, 3, 4))


async def a_little_of_everything():
    async with World.set({"WAKELINE_LIST_LAG": "0", "WAKELINE_SIGNAL_TOKEN": "t"}) as world:
        await world.start()
        await world.set_policy(AGENTS)
        users = Users(world, random.Random(1), None)
        journal = users.journal
        task = await world.lead.open_issue(body=BRIEF, labels=["state:ready", "next:backend"])
        parked, pull = await world.lead.open_issue(), await world.dev.open_pull()
        for line in ("/claim", "/handoff released no", "/handoff released no", "/claim"):
            await users.command(world.codex, task, line)
        journal.wakes.append(Wake(parked, "dev", users.now() + timedelta(minutes=5)))
        await users.command(world.dev, parked, "/park 5m")
        journal.revisions[pull] = [sha := await world.head(pull)]
        journal.verdicts.append(Verdict(pull, sha, "qa", True, True, users.now()))
        await users.command(world.qa, pull, f"/approve {sha}")
        await users.ask(world.dev, pull)
        await world.advance(minutes=14)
        signal = {"repo": "acme/app", "source": "soak", "id": "disk", "title": "Full"}
        url, headers = f"{world.app_url}/signals", {"Authorization": "Bearer t"}
        async with world.session.post(url, json=signal, headers=headers) as reply:
            journal.signals["disk"] = {(await reply.json())["item"]}
        await world.settle()
        return await read_state(world.lead, journal, users.now()), journal


@pytest.fixture(scope="module")
def sound():
    return asyncio.run(a_little_of_everything())


def edit_ledger(state, change):
    [comment] = (it for it in state.threads[TASK].comments if hidden(it, "card"))
    card = hidden(comment, "card")
    card["ledger"] = change(card["ledger"])
    comment["body"] = f"<!-- wakeline:card {json.dumps(card)} -->"


def repeat(state, item, wanted):
    comments = state.threads[item].comments
    comments.append(next(filter(wanted, comments)))


def handoff_in(entry):
    return (entry.get("change", {}).get("work") or {}).get("handoff")


def lose_a_command(state, _):
    edit_ledger(state, lambda ledger: [entry for entry in ledger if not entry.get("refused")])


def run_a_command_twice(state, _):
    edit_ledger(state, lambda ledger: [*ledger, ledger[-1] | {"seq": 99}])


def lose_a_thumb(state, _):
    state.threads[PARKED].comments[0]["reactions"]["+1"] = 0


def hand_off_twice(state, _):
    def again(ledger):
        handoff = next(filter(None, map(handoff_in, ledger))) | {"outcome": "failed"}
        return [*ledger, {"seq": 99, "event": {}, "change": {"work": {"handoff": handoff}}}]

    edit_ledger(state, again)


def open_two_reports(state, _):
    for number in (98, 99):
        report = state.threads[REQUEST].issue | {"body": '<!-- wakeline:report {"version":1} -->'}
        thread = type(state.threads[REQUEST])(report | {"number": number, "title": "Stalls"}, [])
        state.threads[f"acme/app#{number}"] = thread


def leave_pending(state, _):
    for runs in state.checks.values():
        runs[-1]["conclusion"] = None


def reject(_, journal):
    journal.verdicts.append(journal.verdicts[0]._replace(by="lead", approves=False))


def lose_a_notice(state, _):
    comments = state.threads[PARKED].comments
    comments.remove(next(filter(is_notice, comments)))


def wake_early(state, journal):
    journal.wakes[0] = journal.wakes[0]._replace(due=state.now + timedelta(hours=1))


def oversleep(state, _):
    state.now += timedelta(hours=3)


DAMAGE = {
    "ran 0 times": lose_a_command,
    "ran 2 times": run_a_command_twice,
    "has 0 thumbs": lose_a_thumb,
    "was not refused": lambda _, journal: journal.forbidden.append(journal.commands[0]),
    "has 2 cards": lambda state, _: repeat(state, TASK, lambda it: hidden(it, "card")),
    "2 times": lambda state, _: repeat(state, PARKED, is_notice),
    "a second report": open_two_reports,
    "that opened []": lambda state, _: state.threads.pop(REQUEST),
    "'acme/app#99']": lambda state, _: state.threads.update(
        {"acme/app#99": state.threads[REQUEST]}
    ),
    "a second handoff": hand_off_twice,
    "with no approval": lambda _, journal: journal.verdicts.clear(),
    "against a rejection": reject,
    "pending after a clean approval": leave_pending,
    "0 notices for the wake": lose_a_notice,
    "2 notices for the wake": lambda state, _: repeat(state, PARKED, is_notice),
    "dev was told before": wake_early,
    "slept through": oversleep,
    "wears []": lambda state, _: state.threads[TASK].issue["labels"].clear(),
    "and is on []": lambda state, journal: state.threads.pop(*journal.signals["disk"]),
    "its signals are resolved": lambda _, journal: journal.resolved.add("disk"),
}


def test_it_passes_a_sound_state(sound):
    assert breaches(*deepcopy(sound)) == []


@pytest.mark.parametrize("breach", DAMAGE)
def test_it_finds(sound, breach):
    state, journal = deepcopy(sound)
    DAMAGE[breach](state, journal)
    assert breach in "\n".join(breaches(state, journal))
