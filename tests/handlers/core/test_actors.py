"""Who has authority, and who an account stands for."""

from tests.handlers.steps import CODEX, codes, labels, said

SHARED = """\
operators: [lead]
actors:
  hermes: {accounts: [lead]}
  codex: {accounts: ["codex[bot]"]}
"""


def test_an_outsider_whose_turn_it_is_can_answer_but_not_close(repo):
    issue = repo.issue("next:visitor", "wake:now").comment("visitor", "/close done\n/park 3d")
    assert issue.turn == ("backlog", "visitor", "time")


def test_an_unlisted_bot_is_told_once_what_to_add(repo):
    issue = repo.issue().comment(CODEX, "/own this").comment(CODEX, "/own this")
    [reply] = said(issue)
    assert 'codex: {accounts: ["codex[bot]"]}' in reply
    assert labels(issue) == {"state:backlog"}


def test_a_shared_account_must_say_who_speaks(repo):
    repo.set_policy(SHARED)
    issue = repo.issue().comment("lead", "/own plan it")
    assert "`as=hermes` or `as=lead`" in said(issue)[0]
    assert issue.comment("lead", "/own plan it as=Hermes").record.owner == "hermes"
    assert issue.comment("lead", "/own plan it as=lead").record.owner == "lead"


def test_unstamped_talk_from_a_shared_account_answers_nothing(repo):
    repo.set_policy(SHARED)
    issue = repo.issue("next:dev", "wake:reply").comment("lead", "Yes, go on.")
    assert issue.turn == ("backlog", "dev", "reply")


def test_an_agents_close_with_no_evidence_is_listed_for_three_days(crew):
    bare = crew.issue().comment(CODEX, "/close done all good")
    backed = crew.issue().comment(CODEX, f"/close cancelled a duplicate of {bare}")
    assert (codes(bare), codes(backed)) == ({"unverified-close"}, set())
    crew.wait(days=3, minutes=1)
    assert codes(bare) == set()


def test_a_close_is_not_listed_if_the_policy_gives_that_no_time(repo):
    repo.set_policy(SHARED + "durations: {unverified_close: 0m}")
    issue = repo.issue().comment(CODEX, "/close done all good")
    assert issue.record.ending.unverified
    assert codes(issue) == set()
