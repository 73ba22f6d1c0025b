"""Commands and answers as people type them."""

from dataclasses import replace
from datetime import timedelta

import pytest

from handlers.requests.state import question_of
from tests.handlers.repo import AGENTS, Item, Repo

PREFIXED = AGENTS + "commands: {prefix: wl}\n"


def said(body, by="dev", policy=AGENTS):
    return Repo(policy).issue().comment(by, body)


@pytest.mark.parametrize(
    "typed",
    [
        *("/next qa.", "/next \u201cqa\u201d", '/next "@qa"', "/next `qa`", "/next qa!"),
        *("/next: qa", "/next:qa", "/next, qa", "/next **qa**", "/next <qa>"),
        *("@wakeline /next qa", "@Wakeline[bot], /next qa", "Done.\n@wakeline: /next qa"),
    ],
)
def test_a_loose_spelling_runs(typed):
    issue = said(typed)
    assert (issue.turn[1:], issue.replies) == (("qa", "now"), [])


@pytest.mark.parametrize(
    "wake", ["wake = friday", "wake =friday", "wake= friday", "wake: friday", "Wake:friday"]
)
def test_a_wake_may_be_spaced(wake):
    assert said(f"/next qa {wake}").record.wake == said("/next qa wake=friday").record.wake


@pytest.mark.parametrize("name", ["not mine", "Not_Mine", "notmine", "not mine:"])
def test_a_name_of_two_words(name):
    issue = Repo().issue("next:dev").comment("dev", f"/{name} it is the database")
    assert issue.record.owner == "operator"


@pytest.mark.parametrize("typed", ["/not mine", "/Not mine."])
def test_not_mine_is_its_own_reason(typed):
    issue = Repo().issue("next:dev").comment("dev", typed)
    assert (issue.record.owner, issue.replies) == ("operator", [])


def test_a_keyword_may_end_a_sentence():
    assert said("/state In progress.").record.state == "in-progress"
    assert said("/close failed. The API is gone").record.state == "failed"


def test_free_text_keeps_its_punctuation():
    assert said('/own "fix" it, wake: later.').record.action == '"fix" it, wake: later.'


def test_the_app_answers_to_its_own_slug(monkeypatch):
    plain = Item.snapshot
    monkeypatch.setattr(Item, "snapshot", lambda it: replace(plain(it), app_slug="acme-turns"))
    assert said("@acme-turns /next qa").record.owner == "qa"
    assert not said("@other-bot /next qa").record.enrolled


@pytest.mark.parametrize(
    ("typed", "likely"),
    [
        *((f"/{slip} 2d", "/park 2d") for slip in ("prak", "parkk", "prk", "parl")),
        *((typed, "/park 2d") for typed in ("/ park 2d", "\\park 2d", "/park2d", "**/park 2d**")),
        *((typed, "/park 2d") for typed in ("/wakeline park 2d", "@wakeline park 2d")),
        ("/aprove 1a2b3c4", "/approve 1a2b3c4"),
        ("Over to you.\n/nxet qa", "/next qa"),
        ("@wakeline /calim", "/claim"),
        ("> Who is next?\n/next qa", "/next qa"),
        ("- one\n- two\n/next qa", "/next qa"),
        ("1. one\n@wakeline /next qa", "/next qa"),
    ],
)
def test_a_near_miss_gets_one_reply_and_never_runs(typed, likely):
    issue = said(typed)
    issue.repo.wait(days=1)
    [reply] = issue.replies
    assert f"`{likely}`" in reply
    assert issue.turn[1:] == (None, None)
    outsiders = said(typed, "visitor")
    assert (outsiders.replies, outsiders.record.enrolled) == ([], False)


@pytest.mark.parametrize(
    "typed",
    [
        *("/usr/bin", "/tmp", "/next.js/app", "/next/image is slow", "/opt is full", "/net"),
        *("/retest", "/lgtm", "/assign @qa", "/hold", "/label bug", "/cc @qa", "/rebase"),
        *("/test all", "/review", "/release", "/stale", "/reopen", "/task", "/stats", "/ok"),
        *("> /prak 2d", "- /prak 2d", "> /next qa", "- /next qa", "```\n/prak 2d\n```"),
        *("- item\n  /next qa", "> `a\n/next qa\nb`", "`/park 2d`"),
        *("use /park for that", "@wakeline is quiet today", "@qa next week then"),
        "// close the file before the loop ends",
    ],
)
def test_prose_paths_and_other_bots_commands_get_nothing(typed):
    issue = said(typed)
    assert (issue.replies, issue.record.enrolled) == ([], False)


def test_with_a_prefix_bare_slips_belong_to_other_bots():
    for typed in ("/prak 2d", "/next: qa", "/not mine", "> q\n/next qa", "/ park 2d"):
        assert not said(typed, policy=PREFIXED).record.enrolled
    assert "Did you mean" in said("/wl prak 2d", policy=PREFIXED).replies[0]
    assert said("/wl next: qa", policy=PREFIXED).record.owner == "qa"


def test_a_slip_beside_a_command_is_pointed_out():
    issue = said("/next qa\n/prak 2d")
    assert issue.turn[1:] == ("qa", "now")
    assert "`/park 2d`" in issue.replies[0]


def edit(issue, body, index=-1):
    issue.repo.now += timedelta(seconds=5)
    changes = {"body": body, "edited": True, "edited_at": issue.repo.now}
    issue.events[index] = issue.events[index].evolve(**changes)
    return issue.decided()


@pytest.mark.parametrize("first", ["/park soon", "/prak 2d"])
def test_a_correction_by_editing_is_told_once_to_post_anew(first):
    issue = edit(edit(said(first), "/park 2d"), "/park 3d")
    assert len(issue.replies) == 2
    assert "Post `/park 2d` in a new comment" in issue.replies[1]
    assert issue.record.wake is None


def test_other_edits_get_no_reply():
    assert edit(said("/park 2d"), "/park 3d").replies == []
    assert len(edit(said("/park soon"), "Never mind").replies) == 1
    assert len(edit(said("/park soon").comment("dev", "/park 2d"), "/park 2d", 0).replies) == 1


@pytest.mark.parametrize("typed", ["/prak 2d", "@wakeline /next qa", "/next: qa"])
def test_what_older_rules_passed_over_is_not_taken_up(typed):
    issue = Repo().issue().comment("dev", typed, decide=False)
    issue.repo.wait(days=2, app_is_off=True)
    assert (issue.replies, issue.record.enrolled) == ([], False)


def test_an_outage_loses_no_loose_command_on_an_item_with_a_card():
    issue = Repo().issue("next:dev").comment("dev", "/next: qa", decide=False)
    issue.repo.wait(hours=5, app_is_off=True)
    assert issue.record.owner == "qa"


def test_the_card_shows_the_instant():
    assert "Fri 11 Jan 2030 08:00 UTC" in said("/park friday 9am Europe/Berlin").text


def answered(body, by="lead"):
    request = Repo().issue("type:request", "next:lead").comment(by, body)
    answer = question_of(request.record).answer
    return request, answer and answer.text.lower()


@pytest.mark.parametrize(
    "typed",
    [
        *("Yes go ahead", "OK", "ok.", "Okay, go ahead!", "Yep", "Sure, thanks", "LGTM", "👍"),
        *("Hi,\n\nyes", "Hi team,\nYes go ahead\n\nThanks,\nSam", "Hello, yes", "@dev yes"),
        *("Hey yes go ahead", "OK go ahead and merge", "Yes do that. The backup is done", "y"),
        *("Sounds good to me", "Yes ship it", "> Ship it?\n\n**OK**"),
    ],
)
def test_a_yes_in_other_words(typed):
    request, answer = answered(typed)
    assert answer.startswith("yes")
    assert request.replies == []


@pytest.mark.parametrize("typed", ["Nope", "No don't", "Hi,\nno", "Please don\u2019t"])
def test_a_no_in_other_words(typed):
    assert answered(typed)[1].startswith("no")


@pytest.mark.parametrize(
    "typed",
    [
        *("Probably", "Yes if the tests pass", "OK but not today", "I think so", "not ok"),
        *("No problem", "Yes and no", "OK\n\nWait", "yeah no", "I would say yes"),
    ],
)
def test_a_doubtful_answer_gets_the_reply(typed):
    request, answer = answered(typed)
    assert answer is None
    [reply] = request.replies
    assert "Reply `yes` or `no`" in reply
    assert answered(typed, "qa")[0].replies == []


def test_an_ok_does_not_overturn_an_answer():
    request = answered("no")[0].comment("lead", "OK")
    assert (question_of(request.record).answer.text, request.replies) == ("no", [])


def test_an_ok_does_not_choose_between_two_things(monkeypatch):
    plain = Item.snapshot
    monkeypatch.setattr(Item, "snapshot", lambda it: replace(plain(it), title="Redis or Valkey?"))
    request, answer = answered("OK")
    assert (answer, len(request.replies)) == (None, 1)
