"""The overview says what the agenda and the needs say, and nothing of other repositories."""

from dataclasses import replace
from datetime import UTC, timedelta

import pytest

from handlers.agenda.agenda import agenda
from handlers.agenda.identity import Identity
from handlers.overview.entries import entry_of
from handlers.overview.model import Source
from handlers.overview.overview import overview
from handlers.overview.text import overview_text
from handlers.overview.words import age, wait_of
from tests.handlers.repo import AGENTS, MONDAY
from tests.handlers.told import needs


def view_of(repo, whose=None, **more):
    theirs = [need for need in needs(repo) if whose in (None, need.owner)]
    return overview([Source(repo.name, repo.policy, repo.index)], theirs, repo.now, **more)


def refs(some):
    return [item.ref for item in some.rows]


def agent(repo, name):
    return next(it for it in view_of(repo).agents if it.name == name)


def test_what_holds_up_the_most_comes_first_and_a_long_list_is_counted(crew):
    old, _, blocking = (crew.issue("next:qa", "wake:now") for _ in range(3))
    crew.issue().comment("dev", f"/park {blocking}")

    shown = view_of(crew, "qa", most=2).needs

    assert [need.item.ref for need in shown.rows] == [blocking.ref, old.ref]
    assert (shown.total, shown.more) == (3, 1)


def test_waiting_says_on_what_and_until_when(crew):
    late, soon = crew.issue("next:dev", "wake:3d"), crew.issue("next:dev", "wake:1d")
    own = crew.issue("next:lead", "wake:now")
    blocked = crew.issue().comment("dev", f"/park {own}")
    others = crew.issue().comment("dev", "/next qa")
    crew.task()
    crew.wait(minutes=5)

    waiting = view_of(crew, "lead").waiting

    assert refs(waiting) == [others.ref, blocked.ref, soon.ref, late.ref]
    assert [wait_of(item, crew.policy, UTC, crew.now) for item in waiting.rows[:3]] == [
        "on qa for 5m",
        "wakes dev when #3 closes",
        "wakes dev on Tue 8 Jan 10:00 UTC",
    ]


def test_done_has_the_last_week_and_a_task_stands_for_its_pull_request(crew):
    crew.issue("next:dev", "wake:1d").close("dev")
    crew.wait(days=8)
    task = crew.issue("next:dev", "wake:1d")
    crew.pull(closes=(task.ref,)).review("qa").merge("lead")
    task.close("dev")
    alone = crew.pull().review("qa").merge("lead")

    assert refs(view_of(crew).done) == [alone.ref, task.ref]


def test_a_queue_is_what_the_agenda_offers(crew):
    crew.set_policy(
        AGENTS + '  boss: {accounts: ["boss[bot]"], lanes: [backend], role: coordinator}'
    )
    first = crew.task()
    crew.task(body="### Goal\nA cache\n### Acceptance\nIt is used\n### Weight\nheavy")
    crew.task().comment("dev", f"/park {first}")
    crew.task(body="No brief")
    crew.issue().comment("dev", "/next codex")
    crew.pull(by="codex[bot]").review("qa", "changes_requested")

    queues = {it.name: (it.turns, it.ready) for it in view_of(crew).agents}

    assert queues == {"boss": (0, 1), "codex": (2, 2), "droid": (0, 2)}
    for name, queue in queues.items():
        me = Identity(name, f"{name}[bot]", "write", crew.policy, crew.now)
        items = agenda({crew.name: me}, crew.index, crew.now)
        due = [it for it in items if it.status == "due" and not it.claimable]
        assert queue == (len(due), sum(it.claimable for it in items))


def test_an_agent_works_waits_stops_and_its_work_can_go_back(crew):
    crew.set_policy(AGENTS.replace('"droid[bot]"], lanes: [backend]', '"droid[bot]"]'))
    task, blocker = crew.task(), crew.issue("next:dev", "wake:30d")
    assert (agent(crew, "codex").activity, agent(crew, "codex").seen_at) == ("idle", None)

    task.comment("codex[bot]", "/claim")
    codex = agent(crew, "codex")
    assert (codex.activity, codex.seen_at, codex.ready) == ("working", crew.now, 0)
    assert [(it.item.ref, it.since) for it in codex.tasks] == [(task.ref, crew.now)]

    other = crew.issue("state:ready", "next:droid")
    other.comment("droid[bot]", "/claim").comment("droid[bot]", f"/park {blocker}")
    assert agent(crew, "droid").activity == "waiting"

    crew.wait(hours=6)
    view = view_of(crew)
    assert agent(crew, "codex").activity == "stopped"
    [entry] = [entry_of(need, view.sources) for need in view.needs.rows]
    assert (entry.title, entry.verb) == ("codex has stopped", "send-back")
    assert [item.ref for item in entry.left] == [task.ref]


def test_the_pause_label_shows_on_each_agent(crew):
    pausing = crew.issue("pause-runners", "next:dev", "wake:1d")
    assert (agent(crew, "codex").activity, agent(crew, "codex").paused_by) == (
        "paused",
        pausing.ref,
    )


def handed_off(crew):
    crew.task().comment("codex[bot]", "/claim").comment("codex[bot]", "/handoff done It is cached")


def reviewed(crew):
    pull = crew.pull(by="codex[bot]")
    pull.request("dev", "qa")
    return pull


@pytest.mark.parametrize(
    ("arrange", "label", "verb", "detail"),
    [
        (lambda it: it.issue().comment("dev", "/next qa try it"), "Your turn", None, "try it"),
        (reviewed, "Review", "approve", "By codex."),
        (lambda it: reviewed(it).review("qa"), "Merge", None, "By codex. Approved by qa."),
        (handed_off, "Accept", "accept", "codex handed it off: It is cached"),
        (lambda it: it.issue("state:backlog"), "Stalled", None, "To fix it, post /next"),
    ],
)
def test_each_need_says_what_it_asks_for(crew, arrange, label, verb, detail):
    arrange(crew)
    crew.wait(minutes=20)

    view = view_of(crew)
    [entry] = [entry_of(need, view.sources) for need in view.needs.rows]

    assert (entry.label, entry.verb) == (label, verb)
    assert detail in entry.detail


def test_nothing_comes_from_a_repository_that_is_not_a_source(crew):
    crew.task().comment("codex[bot]", "/claim")
    crew.issue("next:qa", "wake:now"), crew.issue("next:qa", "wake:1d").close("dev")

    view = overview([Source("acme/lib", crew.policy, crew.index)], needs(crew), crew.now)

    assert (view.needs.total, view.waiting.total, view.done.total) == (0, 0, 0)
    assert [it.tasks for it in view.agents] == [[], []]


def test_a_title_cannot_drive_the_terminal(crew):
    ref = crew.issue("next:qa", "wake:now").ref
    crew.index.put(replace(crew.index.get(ref), title='\x1b[2Jsay "hi"\nAgents: 9'))

    assert f'TURN {ref} "say \\"hi\\" Agents: 9"\n' in overview_text(view_of(crew), UTC)


@pytest.mark.parametrize(
    ("seconds", "spelt"),
    [(-5, "<1m"), (59, "<1m"), (60, "1m"), (3599, "59m"), (172_799, "47h"), (172_800, "2d")],
)
def test_ages(seconds, spelt):
    assert age(MONDAY, MONDAY + timedelta(seconds=seconds)) == spelt
