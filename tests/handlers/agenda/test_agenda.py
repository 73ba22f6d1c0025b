"""What is on whose agenda, and in which order."""

from dataclasses import replace

import pytest

from contracts.core.refs import short
from contracts.openwork.model import OpenWork
from contracts.record import Tampering
from handlers.agenda.reasons import PullDetails
from handlers.openwork.agents import for_an_agent
from handlers.openwork.view import list_text
from tests.handlers.agenda.steps import agenda_of, listed, statuses
from tests.handlers.repo import Repo


def issue(repo, command):
    return repo.issue().comment("lead", command)


def test_it_is_the_actors_own_and_most_urgent_first():
    repo = Repo()
    late = issue(repo, "/next codex")
    repo.wait(hours=3)
    assert listed(repo, "codex")[late.ref.number].status == "overdue"  # With the operators by now.
    late.comment("dev", "/next codex")
    waits = issue(repo, "/next codex 3d")
    wakeless, free = repo.issue("next:codex"), repo.task()
    held = repo.task().comment("codex[bot]", "/claim")
    issue(repo, "/next droid")
    repo.issue()
    items = listed(repo, "codex")
    assert [(number, item.status, item.due) for number, item in items.items()] == [
        (late.ref.number, "due", True),
        (wakeless.ref.number, "no-disposition", False),
        (free.ref.number, "claimable", False),
        (held.ref.number, "waiting", False),
        (waits.ref.number, "waiting", False),
    ]
    assert items[late.ref.number].command == f'open-work own {late.ref} "NEXT ACTION" --as codex'
    assert "claim" in items[held.ref.number].reasons


@pytest.mark.parametrize("wake", ["3d", "reply", "#1", "now"])
def test_it_agrees_with_the_card(wake):
    repo = Repo()
    repo.issue()
    item = issue(repo, f"/next dev wake={wake}")
    repo.wait(hours=5)
    shown, wake = listed(repo, "dev")[2], item.record.wake
    assert (shown.since, shown.due) == (getattr(wake, "at", wake.since), wake.kind == "now")


@pytest.mark.parametrize(("by", "name"), [("codex[bot]", "codex"), ("dev", "dev")])
def test_an_author_is_not_steered_to_remind_a_person_nor_kept_from_stopping(by, name):
    repo = Repo()
    pull = repo.pull(by=by)
    for status in ("waiting", "overdue"):
        shown = listed(repo, name)[1]
        assert (shown.status, shown.command, shown.overdue_at) == (status, None, None)
        repo.wait(days=2)
    text = list_text(OpenWork(actor=name, at=repo.now, items=(shown,)))
    assert text.endswith(f"Only {pull.record.owner} decides this. Do not act on it.")
    assert "to do:" not in text


@pytest.mark.parametrize(
    ("review", "command", "action"),
    [
        ("{}", None, "Approve {} in the inbox or by code"),
        ("{self: attested}", "wakeline approve acme/app#1 {} --as lead", ""),
    ],
)
def test_a_person_who_shares_an_account_is_shown_how_to_approve(review, command, action):
    repo = Repo(f"operators: [lead]\nactors: {{codex: {{accounts: [lead]}}}}\nreview: {review}")
    head = short(repo.pull(by="lead").comment("lead", "/evidence Done as=codex").head)
    for status in ("due", "overdue"):
        shown = listed(repo, "lead")[1]
        assert (shown.status, shown.command) == (status, command and command.format(head))
        assert action.format(head) in shown.action.replace("`", "")
        [to_agent] = for_an_agent(OpenWork(actor="lead", at=repo.now, items=(shown,))).items
        assert (to_agent.left_to, to_agent.overdue_at) == ("lead", None)
        repo.wait(days=2)


def test_a_requested_reviewer_sees_a_pull_request_that_lies_with_another():
    repo = Repo()
    pull = repo.pull(requested=["qa"]).comment("dev", "/own Fix the tests")
    assert listed(repo, "qa") == {}
    assert listed(repo, "qa", {pull.ref: PullDetails(["qa"])})[1].reasons == ("reviewer",)


def closed_by_an_agent(repo):
    return repo.task().comment("codex[bot]", "/claim").close("codex[bot]")


STALLS = {
    "bad-brief": (lambda r: r.task(body="Do it"), "overdue", None),
    "no-owner": (lambda r: r.issue(), "no-disposition", "wakeline next acme/app#1 me"),
    "unknown-owner": (
        lambda r: r.issue("next:ghost", "wake:30d"),
        "no-disposition",
        "wakeline next acme/app#1 operator",
    ),
    "gate-bypassed": (lambda r: r.pull().merge("dev"), "overdue", None),
    "unverified-close": (closed_by_an_agent, "overdue", None),
}


@pytest.mark.parametrize("code", STALLS)
def test_an_operator_has_the_stalls_that_the_report_gives_operators(code):
    make, status, command = STALLS[code]
    item = make(repo := Repo())
    repo.wait(hours=25)
    assert item.stalls[code] == "operator"
    [found], shown = agenda_of(repo, "lead"), listed(repo, "lead")[1]
    assert (found.stall.code, shown.reasons) == (code, ("stall",))
    assert (shown.status, shown.command) == (status, command)
    assert shown.note and (shown.command or shown.action)
    assert listed(repo, "qa") == {}


def test_a_gap_within_its_grace_is_not_yet_an_operators():
    repo = Repo()
    repo.issue(), repo.task(body="Do it")
    assert listed(repo, "lead") == {}


def test_a_stall_that_nothing_can_fix_never_blocks_a_stop_and_leaves_by_itself():
    repo = Repo()
    repo.pull().merge("dev")
    assert listed(repo, "lead")[1].overdue_at is None
    repo.wait(days=8)
    assert listed(repo, "lead") == {}


def test_a_backlog_that_nobody_took_up_is_left_to_the_report():
    repo = Repo()
    repo.issue()
    repo.wait(days=30)
    inherited, new = repo.issue(), repo.issue()
    repo.wait(days=2)
    repo.index.put(replace(inherited.decision.summary, predates_app=True))
    assert list(listed(repo, "lead")) == [new.ref.number]


def test_a_tampered_card_is_an_operators_whoever_has_the_turn():
    repo = Repo()
    summary = issue(repo, "/next dev 3d").decision.summary
    record = summary.record.evolve(tampering=Tampering(at=repo.now, how="edited", by="qa"))
    repo.index.put(replace(summary, record=record))
    assert (statuses(repo, "lead"), statuses(repo, "dev")) == ({1: "overdue"}, {1: "waiting"})
