from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from contracts.times.working_days import after_working_time
from contracts.workflow.facts import CI, Ci
from tests.handlers.repo import AGENTS, Repo

REVIEWERS = AGENTS + "review: {reviewers: [qa, ops]}\n"
ALONE = 'operators: [lead]\nactors:\n  codex: {accounts: ["codex[bot]"], lanes: [backend]}\n'


def team(policy=REVIEWERS):
    repo = Repo(policy)
    repo.roles["ops"] = "write"
    return repo


def steps(item):
    return [e.reason for e in item.card.ledger if getattr(e.event, "deadline", "") == "escalation"]


def as_released(item):
    """Its turn as the first release stored it."""
    record = item.card.record
    item.card = item.card.evolve(record=record.evolve(wake=record.wake.evolve(escalates=None)))


@pytest.mark.parametrize(
    ("start", "hours", "zone", "due"),
    [
        ("2030-01-07 10:00", 24, "UTC", "2030-01-08 10:00"),
        ("2030-01-11 17:00", 24, "UTC", "2030-01-14 17:00"),
        ("2030-01-11 17:00", 4, "UTC", "2030-01-11 21:00"),
        ("2030-01-11 22:00", 4, "UTC", "2030-01-14 02:00"),
        ("2030-01-12 12:00", 4, "UTC", "2030-01-14 04:00"),
        ("2030-01-13 23:00", 24, "UTC", "2030-01-15 00:00"),
        ("2030-01-09 09:00", 240, "UTC", "2030-01-23 09:00"),
        ("2030-01-14 08:00", 24, "Pacific/Auckland", "2030-01-15 08:00"),
        ("2030-03-29 17:00", 24, "Europe/Berlin", "2030-04-01 17:00"),
    ],
)
def test_weekends_do_not_count(start, hours, zone, due):
    zone = ZoneInfo(zone)
    start, due = (datetime.fromisoformat(it).replace(tzinfo=zone) for it in (start, due))
    assert after_working_time(start.astimezone(UTC), timedelta(hours=hours), zone) == due


def test_a_review_asked_for_on_friday_is_due_on_monday():
    repo = team()
    repo.wait(days=4, hours=7)
    pull = repo.pull()
    repo.wait(days=2, hours=23)
    assert (pull.record.owner, pull.stalls) == ("qa", {})
    repo.wait(hours=1)
    assert pull.record.owner == "ops"


def test_an_absent_reviewers_turn_climbs_to_the_operator_and_ends_there():
    repo = team()
    pull = repo.pull()
    repo.wait(days=30)
    assert pull.notified == ["qa", "ops", "operator"]
    assert steps(pull) == ["`qa` did not move it in time.", "`ops` did not move it in time."]
    assert pull.stalls == {"unreviewed": "operator"}


def test_a_reviewer_who_was_passed_over_can_be_named_again():
    repo = team()
    pull = repo.pull()
    repo.wait(hours=25)
    pull.comment("dev", "/next qa")
    repo.wait(hours=25)
    assert pull.notified == ["qa", "ops", "qa", "ops"]


def test_after_an_outage_each_still_has_their_time():
    repo = team()
    pull = repo.pull()
    repo.wait(days=14, app_is_off=True)
    repo.wait(hours=23)
    assert pull.notified == ["qa", "ops"]


def test_a_push_during_an_outage_is_not_silence():
    repo = team()
    pull = repo.pull("codex[bot]").set(CI, Ci(state="failed"))
    pull.pushes.append((repo.now, "codex[bot]"))
    pull.facts |= {"pull": pull.facts["pull"].evolve(head=pull.head), "ci": Ci(state="passed")}
    repo.wait(hours=5, app_is_off=True)
    assert (pull.record.owner, steps(pull)) == ("qa", [])


@pytest.mark.parametrize("owner", ["qa", "codex"])
def test_a_turn_from_before_the_upgrade_stays_and_keeps_its_deadline(owner):
    repo = team()
    repo.wait(days=4)
    pull = repo.pull().comment("dev", f"/next {owner}")
    said = list(pull.said)
    as_released(pull)
    repo.wait(hours=25)
    assert (pull.record.owner, pull.said, pull.stalls) == (owner, said, {"unreviewed": owner})


@pytest.mark.parametrize(
    ("away", "told"),
    [(["qa"], ["ops"]), (["qa", "ops"], ["operator"]), (["qa", "ops", "lead"], ["qa"])],
)
def test_whoever_is_away_is_passed_over_at_once_but_never_the_last(away, told):
    people = "".join(f"  {login}: {{away_until: 2030-02-01}}\n" for login in away)
    assert team(f"{REVIEWERS}people:\n{people}").pull().notified == told


def test_an_absence_ends():
    assert team(REVIEWERS + "people: {qa: {away_until: 2030-01-07}}").pull().notified == ["qa"]


@pytest.mark.parametrize("role", ["read", "none", "missing"])
@pytest.mark.parametrize(("owner", "heir"), [("qa", "operator"), ("lead", "lead")])
def test_whoever_loses_access_is_passed_over_at_once_but_never_the_last(role, owner, heir):
    repo = team()
    issue = repo.issue().comment("dev", f"/next {owner}")
    repo.roles[owner] = role
    repo.settle()
    assert issue.record.owner == heir


@pytest.mark.parametrize("owner", ["qa", "visitor"])
def test_a_persons_own_work_stays_theirs(owner):
    repo = team()
    issue = repo.issue().comment("dev", f"/next {owner}")
    repo.wait(days=15)
    assert issue.stalls == {"overdue": owner}


@pytest.mark.parametrize(
    ("policy", "state", "turn"),
    [
        (AGENTS, "ready", ("ready", "backend", "claim")),
        (AGENTS, "backlog", ("backlog", "backend", "now")),
        (ALONE, "ready", ("ready", "operator", "now")),
    ],
)
def test_an_overdue_agents_task_goes_to_its_lane_if_another_serves_it(policy, state, turn):
    repo = Repo(policy)
    task = repo.issue(f"state:{state}", "next:dev").comment("dev", "/next codex")
    repo.wait(minutes=59)
    assert task.record.owner == "codex"
    repo.wait(minutes=2)
    assert (task.turn, task.stalls, len(steps(task))) == (turn, {}, 1)


def test_an_agents_pull_request_goes_to_its_lane_and_then_to_the_operator():
    repo = Repo()
    pull = repo.pull("codex[bot]").set(CI, Ci(state="failed"))
    repo.wait(minutes=61)
    assert pull.record.owner == "backend"
    repo.wait(days=30)
    assert (pull.record.owner, len(steps(pull))) == ("operator", 2)


def test_an_agents_review_goes_to_the_next_reviewer():
    repo = Repo(AGENTS + "review: {reviewers: [codex, qa], humans: 0}")
    pull = repo.pull()
    repo.wait(minutes=61)
    assert pull.notified == ["qa"]


def test_a_question_to_an_agent_goes_to_the_operator():
    repo = Repo()
    request = repo.issue("type:request", "next:codex")
    repo.wait(minutes=61)
    assert request.record.request.question.asked == request.record.owner == "operator"
