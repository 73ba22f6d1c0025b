"""Each measure, after a story. The right values are worked out from the story."""

from dataclasses import replace
from datetime import timedelta

from contracts.history.stats import Period, Share
from contracts.notifications.told import Telling
from handlers.history.stats import stats
from tests.handlers.adoption.test_rules import DASHBOARD, merged_task
from tests.handlers.history.ledgers import ledger_of
from tests.handlers.repo import AGENTS, BRIEF
from tests.handlers.runs.steps import say, start
from tests.handlers.steps import CODEX, claimed

HOUR = 3600


def measures(repo, days=10, period="current"):
    """By name and group: a share as (count, of), and times as (count, running, median, p90)."""
    ledgers, now = map(ledger_of, repo.items.values()), repo.now + timedelta(seconds=1)
    found = stats(repo.name, ledgers, repo.policy, Period(now - timedelta(days), now)).measures
    return {" ".join(filter(None, (m.name, m.group))): brief(getattr(m, period)) for m in found}


def brief(figure):
    if isinstance(figure, Share):
        return figure.count, figure.of
    spans = (figure.median_seconds, figure.p90_seconds)
    return figure.count, figure.running, *(span and round(span / HOUR) for span in spans)


def test_a_wait_that_outlasts_its_period_is_cut_off_there(repo):
    item = repo.issue("next:qa", "wake:now")
    repo.wait(hours=30)
    item.comment("qa", "/park 52w")
    repo.wait(hours=4)
    assert measures(repo, 1, "previous")["wake-to-action"] == (1, 1, 10, 10)


def test_approval_to_merge_leaves_out_an_approval_that_a_push_overtook(repo):
    quick, pushed, _waiting = (repo.pull().review("qa") for _ in range(3))
    repo.wait(hours=2)
    quick.merge("lead")
    pushed.push("dev")
    repo.wait(hours=3)
    pushed.review("qa")
    repo.wait(hours=4)
    pushed.merge("lead")
    assert measures(repo)["approval-to-merge"] == (3, 1, 4, 9)


def test_leases_and_heavy_work(repo):
    repo.set_policy(AGENTS.replace("[backend], max", "[backend, docs], max"))
    claimed(repo, body=f"{BRIEF}\n### Weight\n\nheavy\n")
    claimed(repo).comment(CODEX, "/handoff released not now")
    repo.wait(hours=3)
    repo.issue("state:ready", "next:docs").comment(CODEX, "/claim")
    found = measures(repo)
    assert (found["leases-expired"], found["heavy"]) == ((1, 2), (1, 3))
    assert (found["heavy-by-lane backend"], found["heavy-by-lane docs"]) == ((1, 2), (0, 1))


def test_closes_without_evidence_and_their_reopening(crew):
    bare, undone, shown, by_hand = (crew.issue("next:codex", "wake:3d") for _ in range(4))
    for item in (bare, undone):
        item.comment(CODEX, "/close done it works")
    shown.comment(CODEX, f"/close done see {crew.pull()}")
    by_hand.comment("lead", "/close done it works")
    crew.wait(hours=1)
    undone.reopen("lead")
    found = measures(crew)
    assert (found["closes-without-evidence"], found["reopened"]) == ((2, 3), (1, 2))


def test_an_item_that_was_due_for_a_whole_session(crew):
    first, second, _ = (crew.issue("next:codex", "wake:now") for _ in range(3))
    crew.issue("next:codex", "wake:4w")
    for item in (first, second):
        crew.wait(minutes=10)
        item.comment(CODEX, "/park 3d session=one")
    assert measures(crew)["untouched"] == (0, 0)
    crew.wait(hours=3)
    assert measures(crew)["untouched"] == (1, 3)


def test_stages_of_evidence_never_stand_in_for_each_other(repo):
    active, used = merged_task(repo), merged_task(repo)
    repo.wait(hours=1)
    active.comment("dev", f"/evidence activation {DASHBOARD}")
    used.comment("dev", f"/evidence behavior {DASHBOARD}")
    assert {n: share for n, share in measures(repo).items() if n.startswith("evidence")} == {
        "evidence implementation": (2, 2),
        "evidence activation": (1, 2),
        "evidence behavior": (1, 2),
        "evidence outcome": (0, 2),
    }


def whole(repo, told=(), **report):
    """With a report that records the messages."""
    ledgers, now = list(map(ledger_of, repo.items.values())), repo.now + timedelta(seconds=1)
    ledgers.append(replace(ledgers[0], is_report=True, told=tuple(told), **report))
    return stats(repo.name, ledgers, repo.policy, Period(now - timedelta(30), now))


def test_a_message_is_acted_on_if_its_reader_acts_on_an_item_in_time(crew):
    def tell(to, *keys):
        crew.wait(minutes=1)
        told.append(Telling(to=to, at=crew.now, way="channel", needs=keys))

    told, (quick, other, slow) = [], (crew.pull() for _ in range(3))
    tell("lead", "3:review", "1:review")
    tell("lead", "2:review")
    tell("qa", "3:review")
    tell("codex", "3:overdue")
    quick.review("lead"), other.review("qa")
    crew.wait(days=7)
    slow.review("qa")
    tell("lead", "3:merge")
    slow.merge("lead")
    found = whole(crew, [*told, told[0]]).interruptions
    assert [(it.person, it.count, it.acted_on) for it in found] == [
        ("lead", 2, 1),
        ("lead", 1, 1),
        ("qa", 1, 0),
    ]
    assert (found[0].week.weekday(), found[1].week - found[0].week) == (0, timedelta(7))


def test_word_of_a_stopped_agent_is_acted_on_once_the_agent_is_back(crew):
    task = claimed(crew)
    crew.wait(hours=3)
    told = [Telling(to="lead", at=crew.now, way="channel", needs=("0:stopped codex",))]
    assert whole(crew, told).interruptions[0].acted_on == 0
    task.comment(CODEX, "/claim")
    assert whole(crew, told).interruptions[0].acted_on == 1


def test_runs_are_summed_by_actor_and_outcome_with_usage_that_came_late(crew):
    for tokens in (1000, 200):
        task = say(start(crew.task()), "/handoff done It works seconds=5")
        say(task, f"/runner end seconds=60 input_tokens={tokens}")
    task = start(crew.task())
    crew.wait(minutes=10)
    say(task, "/runner end")
    done, failed = whole(crew).runs
    assert (done.actor, done.outcome, done.count, done.seconds) == ("codex", "done", 2, 120)
    assert (done.input_tokens, done.output_tokens) == (1200, None)
    assert (failed.outcome, failed.count, failed.seconds // 60) == ("failed", 1, 10)


def test_the_backlog_is_counted_apart_until_it_is_taken_up(repo):
    _left, taken = repo.issue(), repo.issue()
    repo.wait(days=5)
    installed_at = repo.now
    repo.issue()
    repo.wait(days=5)
    taken.comment("lead", "/next qa wake=3d")
    found = whole(repo, installed_at=installed_at)
    figures = {it.name: brief(it.current) for it in found.measures}
    assert (found.inherited, figures["owned"], figures["stalled"]) == (1, (1, 2), (1, 2))
    assert figures["time-stalled"][0] == 1
