"""Who is told of what, and when. Each story starts on a Monday at 10:00 UTC."""

from datetime import timedelta

import pytest

from contracts.policy.parser import parse_policy
from contracts.report.model import Stalls
from contracts.requests.model import NEW_REQUEST
from contracts.workflow.events import Relayed
from handlers.core.overdue import answer_by
from handlers.interruptions.decide import next_message
from handlers.interruptions.memory import Memory
from handlers.interruptions.person import Person
from tests.handlers.repo import AGENTS, MONDAY, Repo
from tests.handlers.signals.test_rules import signalled
from tests.handlers.steps import CODEX, ask, claimed, found
from tests.handlers.told import Messenger, needs

REVIEWED = AGENTS + "review: {reviewers: [qa]}\n"
ALONE = "operators: [lead]\nactors: {codex: {accounts: ['codex[bot]']}}"
BERLIN = AGENTS + "timezone: Europe/Berlin\n"


def start(policy=REVIEWED):
    return Messenger(repo := Repo(policy)), repo


def minutes(sent):
    return round((sent.at - MONDAY) / timedelta(minutes=1))


def told(messenger):
    return [(minutes(it), it.to, *it.keys) for it in messenger.sent]


def play(messenger, item, story):
    """Steps such as `qa:/next lead`, `dev:push` or `5` for minutes that pass."""
    for step in story.split(", "):
        who, _, act = step.partition(":")
        verb, *words = act.split() or [""]
        if not act:
            messenger.wait(minutes=int(who))
        elif verb.startswith("/"):
            item.comment(who, act)
        elif verb == "checks":
            item.checks(["build"], build=words[0])
        else:
            getattr(item, verb)(who, *words)
    messenger.wait(hours=3)
    return told(messenger)


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("dev:/next qa", [(3, "qa", "1:turn")]),
        ("dev:/next qa, 2, qa:/park 2d", []),
        ("dev:/next qa, 2, dev:/next lead", [(5, "lead", "1:turn")]),
        ("dev:/next qa, 10, qa:/park 30m", [(3, "qa", "1:turn"), (43, "qa", "1:turn")]),
        ("dev:/next me", []),
        ("lead:/next operator", []),
        ("dev:/next operator", [(3, "lead", "1:turn")]),
        ("dev:assign qa, dev:/next qa", []),
        ("dev:assign qa, qa:/park 1d, 11, dev:/next qa", [(14, "qa", "1:turn")]),
        ("dev:/next backend 1d", []),
    ],
)
def test_on_an_issue(story, expected):
    messenger, repo = start()
    assert play(messenger, repo.issue(), story) == expected


REVIEW = (3, "qa", "1:review")


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("5, dev:push, 5, dev:push, 5, dev:push", [REVIEW]),
        ("5, dev:push, ci:checks running, 20, ci:checks passed", [REVIEW]),
        ("1, ci:checks running, 20, ci:checks passed", [(24, "qa", "1:review")]),
        ("dev:request qa", []),
        ("dev:request qa, 30, dev:push, ci:checks running, 20, ci:checks passed", []),
        ("dev:request qa, ci:checks running, 30, ci:checks passed", [(33, "qa", "1:review")]),
        ("5, dev:request qa, 5, dev:unrequest qa, 30, dev:request qa", [REVIEW]),
        ("5, qa:review changes_requested", [REVIEW]),
        ("5, qa:remark", [REVIEW]),
        ("5, qa:review changes_requested, 30, dev:push", [REVIEW, (38, "qa", "1:review")]),
        ("5, qa:review", [REVIEW, (8, "lead", "1:merge")]),
        ("5, lead:review", [REVIEW, (65, "lead", "1:merge")]),
        ("5, lead:review, 50, lead:merge", [REVIEW]),
        ("20, ci:checks failed", [REVIEW, (23, "dev", "1:fix")]),
    ],
)
def test_on_a_pull_request(story, expected):
    messenger, repo = start()
    assert play(messenger, repo.pull(), story) == expected


def test_what_an_agent_does_on_a_shared_account_is_not_its_persons_own_act():
    messenger, repo = start("operators: [lead]\nactors: {codex: {accounts: [lead]}}")
    assert play(messenger, repo.issue(), "lead:/next lead as=codex") == [(3, "lead", "1:turn")]


def test_an_author_is_not_called_to_review_while_another_operator_can_be():
    messenger, repo = start("operators: [lead, dev]")
    assert play(messenger, repo.pull(by="dev"), "0") == [(3, "lead", "1:review")]


def test_an_author_who_is_the_only_reviewer_is_not_told_at_once_of_their_own_change():
    messenger, repo = start("operators: [lead]")
    assert play(messenger, repo.pull(by="lead"), "0") == [(60, "lead", "1:review")]


@pytest.mark.parametrize(
    ("apart", "expected"),
    [
        (2, [(5, "lead", "3:question", "1:turn")]),
        (20, [(3, "lead", "1:turn"), (23, "lead", "3:question")]),
    ],
)
def test_what_is_close_together_is_one_message_and_what_holds_up_work_is_first(apart, expected):
    messenger, repo = start()
    repo.issue().comment("dev", "/next lead")
    messenger.wait(minutes=apart)
    ask(claimed(repo))
    messenger.wait(minutes=30)
    assert told(messenger) == expected


def test_a_message_too_long_to_list_in_its_record_is_not_repeated():
    messenger, repo = start()
    for _ in range(35):
        repo.issue().label("dev", "next:lead", decide=False).label("dev", "wake:now", decide=False)
    repo.settle()
    assert [len(it.keys) for it in messenger.wait(minutes=30)] == [35]


def test_a_stalled_item_speaks_for_the_stalls_behind_it():
    messenger, repo = start()
    root = repo.issue("type:task")
    repo.issue("type:task").comment("dev", f"/next qa\n/park {root}").unlabel("dev", "next:qa")
    assert [it.keys for it in messenger.wait(hours=3)] == [["1:no-owner"]]
    assert [(it.key, it.behind) for it in needs(repo)] == [
        ("1:no-owner", None),
        ("2:no-owner", "acme/app#1"),
    ]


def test_a_stopped_agent_speaks_for_all_that_it_left():
    messenger, repo = start(ALONE)
    for _ in range(2):
        repo.issue().comment("dev", "/next codex")
    assert [it.keys for it in messenger.wait(hours=5)] == [["0:stopped codex"]]
    assert [(it.holds_up, it.behind) for it in needs(repo)] == [(2, None), *[(0, "codex")] * 2]


def test_what_an_agent_leaves_weeks_after_it_stopped_is_in_the_next_digest():
    messenger, repo = start(ALONE)
    repo.issue().comment("dev", "/next codex")
    messenger.wait(days=15)
    repo.issue().comment("dev", "/next codex")
    assert [(it.keys, it.digest) for it in messenger.wait(days=2)] == [(["0:stopped codex"], True)]


def test_a_stopped_agent_needs_nobody_while_all_that_it_left_is_snoozed():
    messenger, repo = start(ALONE)
    issues = [repo.issue().comment("dev", "/next codex") for _ in range(2)]
    messenger.wait(hours=2)
    issues[0].comment("lead", "/park 2d")
    assert needs(repo)[0].key == "0:stopped codex"
    issues[1].comment("lead", "/park 2d")
    assert needs(repo) == []
    assert [it.keys for it in messenger.wait(hours=49)] == [["1:turn", "2:turn"]]


def in_zone(zone, more=""):
    return parse_policy(f"{AGENTS}timezone: {zone}\n{more}")


LEAD_IN_BERLIN = "people: {lead: {timezone: Europe/Berlin}}"


@pytest.mark.parametrize(
    ("here", "elsewhere", "name", "at"),
    [
        (in_zone("Europe/Berlin"), in_zone("America/Los_Angeles"), "lead", "10:03"),
        (in_zone("America/Los_Angeles"), in_zone("Europe/Berlin"), "lead", "15:00"),
        (in_zone("America/Los_Angeles"), in_zone("UTC", LEAD_IN_BERLIN), "lead", "10:03"),
        (parse_policy(AGENTS), in_zone("America/Los_Angeles"), "lead", "15:00"),
        (in_zone("America/Los_Angeles", LEAD_IN_BERLIN), in_zone("UTC"), "operator", "10:03"),
    ],
)
def test_a_persons_night_is_their_own_or_that_of_where_they_are_needed(here, elsewhere, name, at):
    repo = Repo()
    repo.issue().comment("dev", "/next operator")
    person = Person(name, {"acme/api": elsewhere, repo.name: here}, frozenset(["lead"]))
    assert f"{next_message(person, needs(repo), Memory(), repo.now).due_at:%H:%M}" == at


@pytest.mark.parametrize(
    ("policy", "at", "due"),
    [
        (AGENTS, "Mon 23:03", "Tue 23:00"),
        (AGENTS + "timezone: UTC", "Tue 07:00", "Wed 07:00"),
        (BERLIN, "Tue 06:00", "Wed 06:00"),
        (AGENTS + "people: {lead: {timezone: Europe/Berlin}}", "Tue 06:00", "Wed 06:00"),
        (BERLIN + "people: {lead: {timezone: America/New_York}}", "Mon 23:03", "Tue 23:00"),
        (BERLIN + "people: {lead: {quiet: never}}", "Mon 23:03", "Tue 23:00"),
        (BERLIN + "people: {lead: {quiet: 11pm to 9:30am}}", "Tue 08:30", "Wed 08:30"),
        (BERLIN + "people: {lead: {quiet: 01:00-06:00}}", "Mon 23:03", "Tue 23:00"),
        (BERLIN + "people: {qa: {quiet: off}}", "Tue 06:00", "Wed 06:00"),
    ],
)
@pytest.mark.parametrize("owner", ["lead", "operator"])
def test_nobody_is_told_at_night_and_their_time_runs_from_the_morning(policy, at, due, owner):
    messenger, repo = start(policy)
    repo.wait(hours=13)
    issue = repo.issue().comment("dev", f"/next {owner}")
    assert [f"{it.at:%a %H:%M}" for it in messenger.wait(hours=11)] == [at]
    assert f"{answer_by(issue.record, repo.policy):%a %H:%M}" == due


def test_what_fell_due_in_an_outage_is_not_told_at_night():
    messenger, repo = start(BERLIN)
    repo.issue().comment("dev", "/next lead")
    repo.wait(hours=13)
    assert [f"{it.at:%H:%M}" for it in messenger.wait(hours=9)] == ["06:00"]


@pytest.mark.parametrize(
    ("urgent", "expected"),
    [
        ("true", [("23:00", "2:signal"), ("06:00", "1:turn")]),
        ("[Grafana]", [("23:00", "2:signal"), ("06:00", "1:turn")]),
        ("[sentry]", [("06:00", "1:turn", "2:signal")]),
        ("false", [("06:00", "1:turn", "2:signal")]),
    ],
)
def test_only_an_urgent_signal_gets_through_the_night(urgent, expected):
    messenger, repo = start(f"{BERLIN}signals: {{urgent: {urgent}}}")
    repo.wait(hours=13)
    repo.issue().comment("dev", "/next lead")
    signalled(repo)
    assert [(f"{it.at:%H:%M}", *it.keys) for it in messenger.wait(hours=9)] == expected


def days_of_digests(messenger, **length):
    return [(it.at - MONDAY).days + 1 for it in messenger.wait(**length) if it.digest]


@pytest.mark.parametrize(
    ("give", "days"),
    [
        (lambda repo: repo.issue().comment("dev", "/next lead"), [2, 14, 28]),
        (lambda repo: repo.pull(by=CODEX), [2, 3, 7, 14, 28]),
        (lambda repo: repo.issue().comment("dev", "/next lead 90d"), []),
    ],
    ids=["a turn", "an agent waits", "nothing is late"],
)
def test_reminders_are_a_digest_on_working_days_and_fade(give, days):
    messenger, repo = start(AGENTS)
    give(repo)
    assert days_of_digests(messenger, days=35) == days


def test_a_day_has_one_digest_and_it_goes_along_with_the_nights_news():
    messenger, repo = start(BERLIN)
    repo.issue().comment("dev", "/next lead")
    messenger.wait(hours=5)
    repo.issue().comment("dev", "/next lead")
    messenger.wait(hours=32)
    repo.issue().comment("dev", "/next lead")
    [morning] = messenger.wait(hours=22)
    assert (f"{morning.at:%a %H:%M}", morning.digest) == ("Wed 06:00", True)
    assert morning.keys == ["3:turn", "1:turn", "2:turn"]


def test_stalls_that_are_ignored_for_weeks_are_told_once_a_week_and_a_question_at_once():
    messenger, repo = start(AGENTS)
    weeks = []
    for _ in range(3):
        before = len(messenger.sent)
        for _ in range(7):
            repo.issue("type:task")
            messenger.wait(days=1)
        weeks.append(len(messenger.sent) - before)
    assert weeks == [6, 3, 1]
    ask(claimed(repo))
    assert [it.keys for it in messenger.wait(minutes=4)] == [["23:question"]]
    assert len(needs(repo)) == 22


def test_who_keeps_up_hears_of_shared_turns_within_a_day_however_many_come():
    messenger, repo = start(AGENTS)
    for _ in range(4):
        issues = []
        for _ in range(3):
            issues.append(repo.issue().comment("dev", "/next operator"))
            messenger.wait(hours=1)
        messenger.wait(hours=21)
        told_of = {key for it in messenger.sent for key in it.keys}
        for issue in issues:
            assert f"{issue.ref.number}:turn" in told_of
            issue.comment("lead", "/park 60d")
    assert [it.digest for it in messenger.sent] == [False] * 3 + [True] * 3


def test_a_stall_that_is_listed_for_three_days_does_not_wait_for_monday():
    messenger, repo = start(AGENTS)
    for _ in range(3):
        repo.issue("type:task")
    messenger.wait(days=8)
    repo.pull().merge("lead")
    assert [it.keys[0] for it in messenger.wait(days=1)] == ["4:gate-bypassed"]


def test_new_stalls_keep_the_policys_distance():
    messenger, repo = start()
    for _ in range(3):
        repo.issue("type:task")
        messenger.wait(minutes=30)
    messenger.wait(hours=2)
    assert [len(it.keys) for it in messenger.sent] == [1, 2]
    assert messenger.sent[1].at - messenger.sent[0].at >= timedelta(hours=1)


def test_what_the_first_release_told_is_not_told_again():
    messenger, repo = start()
    turn, gap = repo.issue().comment("dev", "/next lead"), repo.issue("type:task")
    wake = turn.record.wake.evolve(escalates=None)
    turn.card = turn.card.evolve(record=turn.record.evolve(wake=wake))
    repo.wait(days=2)
    messenger.memory.announced[repo.name] = Stalls.of([*found(turn), *found(gap)])
    assert messenger.wait(days=3) == []
    messenger.memory = Memory()
    assert messenger.wait(minutes=1)


@pytest.mark.parametrize(("owner", "stamped"), [("lead", True), ("qa", False)])
def test_a_mention_suggests_commands_that_work_on_a_shared_account(owner, stamped):
    repo = Repo("operators: [lead]\nactors: {codex: {accounts: [lead]}}")
    [notice] = repo.issue().comment("dev", f"/next {owner}").said
    assert ("as=lead" in notice.text) == stamped


SHARED = "operators: [lead]\nactors: {codex: {accounts: [lead]}}\n"


@pytest.mark.parametrize(
    ("policy", "how"),
    [
        (AGENTS, "comment `/approve {}` on it"),
        (SHARED, "in the inbox or by code"),
        (SHARED + "review: {self: attested}", "comment `/approve {} as=lead` on it"),
    ],
)
def test_a_mention_says_how_its_reader_can_approve(policy, how):
    pull = Repo(policy).pull()
    assert how.format(pull.head) in pull.said[-1].text


@pytest.mark.parametrize(
    ("policy", "how"),
    [(AGENTS, "Reply `yes`, `no` or `/answer TEXT`."), (SHARED, "Reply `/answer TEXT as=lead`.")],
)
def test_a_mention_offers_a_plain_yes_only_where_it_counts(policy, how):
    data = {"code": "K7Q", "text": "Drop v1?", "asker": "codex", "asked": "lead"}
    request = Repo(policy).issue().happen(Relayed, "relay", None, topic=NEW_REQUEST, data=data)
    assert how in request.said[-1].text
