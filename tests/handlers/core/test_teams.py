"""A team works wherever a login does."""

from dataclasses import replace

import pytest

from contracts.ledger.card import Card
from contracts.workflow.facts import MissingFact
from handlers.agenda.agenda import agenda
from handlers.agenda.identity import Identity
from handlers.agenda.reasons import PullDetails
from handlers.fold.decide import Deciding
from tests.handlers.answers import ANSWERS
from tests.handlers.repo import AGENTS, Repo

CORE = "acme/core"
REVIEWERS = AGENTS + "review: {reviewers: [lead]}\n"
RUN_BY_CORE = "operators: [acme/core]\n"


def repo_with(members=("qa", "ops"), policy=REVIEWERS):
    """With `members` of None, the team cannot be read."""
    repo = Repo(policy)
    repo.roles |= {"ops": "write", "sec": "write"}
    if members is not None:
        repo.teams[CORE] = members
    return repo


def teams_issue(repo):
    return repo.issue().comment("dev", f"/next {CORE}")


@pytest.mark.parametrize(
    ("policy", "give"),
    [
        (AGENTS, lambda repo: repo.issue().comment("dev", "/next acme/core")),
        (AGENTS, lambda repo: repo.issue().comment("dev", "/next @Acme/Core")),
        (AGENTS, lambda repo: repo.issue("next:acme/core", "wake:now")),
        ("routes: [{next: acme/core, wake: now}]", lambda repo: repo.issue("type:task")),
        ("review: {reviewers: ['@acme/core']}", lambda repo: repo.pull()),
    ],
)
def test_a_team_gets_the_turn_and_one_notice(policy, give):
    item = give(repo_with(policy=policy))
    assert (item.record.owner, item.record.standing) == (CORE, "team")
    assert (item.notified.count(CORE), item.stalls) == (1, {})


def test_a_team_that_github_asked_for_a_review_gets_the_turn_and_no_notice():
    pull = repo_with().pull().request("dev", CORE)
    assert (pull.record.owner, pull.notified.count(CORE), pull.stalls) == (CORE, 0, {})


@pytest.mark.parametrize(
    ("by", "text", "owner"),
    [
        ("qa", "/own Look into it", "qa"),
        ("visitor", "/own Look into it", "visitor"),
        ("stranger", "/own Look into it", CORE),
        ("qa", "/not-mine It is about billing", "operator"),
        ("sec", "/not-mine It is about billing", CORE),
        ("qa", "/next dev", "dev"),
    ],
)
def test_any_member_can_move_it(by, text, owner):
    repo = repo_with(("qa", "visitor"))
    repo.roles["stranger"] = "read"
    assert teams_issue(repo).comment(by, text).record.owner == owner


@pytest.mark.parametrize("members", [None, ()])
def test_a_team_of_nobody_is_refused_with_the_cause(members):
    issue = teams_issue(repo_with(members))
    assert issue.record.owner is None
    assert "members: read" in issue.replies[0]


@pytest.mark.parametrize(("by", "answerer"), [("ops", "ops"), ("sec", None)])
def test_any_member_answers_a_request(by, answerer):
    issue = repo_with().issue("type:request", f"next:{CORE}").comment(by, "/answer Yes")
    answer = issue.record.request.question.answer
    assert (answer and answer.by) == answerer


@pytest.mark.parametrize(
    ("members", "more", "owner"),
    [
        (("dev", "qa"), "", CORE),
        (("dev",), "", "lead"),
        (("dev", "visitor"), "", "lead"),
        (("qa",), "people: {qa: {away_until: 2030-06-01}}", "lead"),
        ((), "", "lead"),
        (None, "", "lead"),
    ],
)
def test_a_review_goes_to_a_team_only_if_a_member_can_approve(members, more, owner):
    pull = repo_with(members, REVIEWERS + more).pull().request("dev", CORE)
    assert pull.record.owner == owner


def test_a_members_approval_answers_the_request():
    pull = repo_with(policy="review: {approvals: 2}").pull().request("dev", CORE)
    pull.request("dev", "sec").comment("qa", "I will look after lunch.")
    assert pull.record.owner == CORE
    assert pull.comment("qa", f"/approve {pull.head}").record.owner == "sec"


def test_a_team_is_asked_again_after_a_members_rejection():
    pull = repo_with().pull().request("dev", CORE)
    pull.comment("qa", f"/reject {pull.head} It leaks")
    assert pull.record.owner == "dev"
    assert (pull.request("dev", CORE).record.owner, pull.passes) == (CORE, False)


def test_a_silent_teams_review_goes_on():
    pull = repo_with().pull().request("dev", CORE)
    pull.repo.wait(hours=25)
    assert pull.record.owner == "lead"


def test_a_team_that_can_no_longer_be_read_loses_its_turns():
    repo = repo_with()
    issue, pull = teams_issue(repo), repo.pull().request("dev", CORE)
    repo.teams.clear()
    repo.wait(minutes=1)
    assert (issue.record.owner, pull.record.owner) == ("operator", "lead")


def test_a_lane_with_a_slash_stays_a_lane():
    policy = "actors: {codex: {accounts: ['codex[bot]'], lanes: [acme/core]}}"
    issue = teams_issue(repo_with(policy=policy))
    assert (issue.record.standing, issue.notified) == ("lane", [])
    assert issue.comment("qa", "/not-mine No").record.owner == CORE


@pytest.mark.parametrize(
    ("operators", "members", "by", "is_operator"),
    [
        ("[acme/core]", ("qa",), "qa", True),
        ("[acme/core]", ("qa",), "lead", False),
        ("[acme/core]", None, "qa", False),
        ("[acme/core]", None, "lead", True),
        ("[acme/core]", (), "lead", True),
        ("[acme/core, ops]", None, "lead", False),
        ("[acme/core, ops]", None, "ops", True),
    ],
)
def test_who_is_an_operator(operators, members, by, is_operator):
    pull = repo_with(members, f"operators: {operators}").pull().review(by)
    assert pull.record.review.verdicts[0].operator is is_operator


def test_an_operator_by_team_shares_an_account_with_their_agent():
    repo = repo_with(policy=RUN_BY_CORE + "actors: {claude: {accounts: [qa]}}")
    issue = repo.issue().comment("qa", "/own Triage")
    assert "is shared" in issue.replies[0]
    assert issue.comment("qa", "/own Triage as=qa").record.owner == "qa"


def test_no_card_names_a_member_who_has_not_acted():
    repo = repo_with(("qa", "quiet"), RUN_BY_CORE)
    repo.roles["quiet"] = "write"
    pull = repo.pull().request("dev", CORE).review("qa")
    assert "member:acme/core qa" in (stored := pull.card.model_dump_json())
    assert "quiet" not in stored


def as_a_personal_token_sees(item) -> Card:
    item.repo.teams.clear()
    deciding = Deciding(
        replace(item.snapshot(), installed_at=None), item.repo.policy, item.repo.now
    )
    while True:
        try:
            if decision := deciding.advance():
                return decision.card
        except MissingFact as missing:
            deciding.learn(missing.question, ANSWERS[missing.name](item, missing.about))


def test_a_token_that_cannot_read_teams_goes_by_the_card():
    issue, pull = teams_issue(repo_with()), repo_with().pull().request("dev", CORE)
    pull.facts["pull"] = pull.fact.evolve(teams=(), hidden_team=True)
    for item in (issue, pull):
        record = as_a_personal_token_sees(item).record
        assert (record.owner, record.standing) == (CORE, "team")


@pytest.mark.parametrize(
    ("name", "teams", "reasons"),
    [
        ("qa", [CORE], {1: ("turn",), 2: ("turn", "reviewer"), 3: ("turn",)}),
        ("lead", [], {}),
    ],
)
def test_a_members_agenda_has_the_teams_turns(name, teams, reasons):
    repo = repo_with(policy=RUN_BY_CORE)
    teams_issue(repo)
    pulls = {repo.pull().request("dev", CORE).ref: PullDetails(teams=[CORE])}
    repo.issue().comment("dev", "/next operator")
    me = Identity(name, name, repo.roles[name], repo.policy, repo.now, teams)
    found = agenda({repo.name: me}, repo.index, repo.now, pulls)
    assert {item.summary.ref.number: item.reasons for item in found} == reasons
