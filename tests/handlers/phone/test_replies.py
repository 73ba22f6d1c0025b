"""What the words after a code mean."""

import hmac

import pytest

from contracts.core.base import InputError
from contracts.notifications.model import CodedReply
from contracts.requests.answer_codes import approval_code
from contracts.requests.answer_parser import read_replies
from contracts.requests.model import NEW_REQUEST
from contracts.workflow.events import Relayed
from handlers.notifications.state import approval_terms
from handlers.phone.codes import Codes, Meaning
from handlers.phone.message import LONGEST, Entry, message_of, only_code_in
from handlers.phone.replies import act_of, asks_what_needs_them

CODES = Codes("lead", b"key")


def verb(repo, item, code, words):
    [read], summary = read_replies(f"{code} {words}"), item.decided().decision.summary
    reply = CodedReply(account="lead", code=code, text=read.text, word=read.word, via="token")
    try:
        return act_of(reply, summary, CODES.meaning(code, summary), repo.policy, repo.now).verb
    except InputError:
        return None


@pytest.mark.parametrize(
    ("asked", "words", "expected"),
    [
        ("Drop v1?", "friday", "snooze"),
        ("Drop v1?", "2h", "snooze"),
        ("Drop v1?", "Fri", "snooze"),
        ("Which database?", "Next week.", "snooze"),
        ("Drop v1?", "until tomorrow", "snooze"),
        ("When do we ship?", "friday", "answer"),
        ("Thursday or Friday?", "Friday", "answer"),
        ("When do we ship?", "snooze friday", "snooze"),
        ("What should the TTL be?", "30d", "answer"),
        ("What do we do with it?", "park it behind a flag", "answer"),
        ("Drop v1?", "yes, on friday", "answer"),
    ],
)
def test_a_day_snoozes_a_question_unless_it_could_be_the_answer(crew, asked, words, expected):
    data = {"code": "K7Q", "text": asked, "asker": "codex", "asked": "lead"}
    request = crew.issue().happen(Relayed, "relay", None, topic=NEW_REQUEST, data=data)
    assert verb(crew, request, "K7Q", words) == expected


@pytest.mark.parametrize(
    ("words", "to_review", "to_turn"),
    [
        ("Yes.", "approve", None),
        ("approve", "approve", None),
        ("\u201cyes\u201d", "approve", None),
        ("\u201cLater\u201d.", "snooze", "snooze"),
        ("ok", None, None),
        ("yes, on friday", None, None),
        ("no, it lacks tests", "reject", None),
        ("later", "snooze", "snooze"),
        ("not now", "snooze", "snooze"),
        ("Next week.", "snooze", "snooze"),
        ("until tomorrow", "snooze", "snooze"),
        ("on Friday", "snooze", "snooze"),
        ("tonight", "snooze", "snooze"),
        ("after lunch", None, None),
        ("3d", "snooze", "snooze"),
        ("friday 14:00", "snooze", "snooze"),
        ("back", None, None),
    ],
)
def test_only_a_reviews_own_code_gives_a_verdict(crew, words, to_review, to_turn):
    pull = crew.pull()
    summary = pull.decided().decision.summary
    assert verb(crew, pull, CODES.for_verdict(summary), words) == to_review
    assert verb(crew, pull, CODES.for_turn(summary), words) == to_turn


@pytest.mark.parametrize("words", ["?", "??", "\uff1f", "What needs me ?\u00a0", "/help", "Help"])
def test_ways_to_ask_what_needs_you(words):
    assert asks_what_needs_them(words)
    assert not asks_what_needs_them(f"K7Q {words}")


def test_a_code_names_the_head_that_it_was_sent_for(crew):
    pull = crew.pull()
    first, code = pull.head, CODES.for_verdict(pull.decided().decision.summary)
    summary = pull.push("dev").push("dev").decided().decision.summary
    assert CODES.meaning(code, summary) == Meaning("verdict", first, "main")
    assert Codes("qa", b"key").meaning(code, summary) is None


def test_a_code_that_the_first_release_sent_still_works(crew):
    summary = (pull := crew.pull()).decided().decision.summary
    terms = f"{summary.ref} {approval_terms(summary.record, 'lead')}"
    code = approval_code(hmac.digest(b"key", terms.encode(), "sha256"))
    assert CODES.meaning(code, summary) == Meaning("verdict", pull.head, "main")


def test_a_long_message_counts_what_it_leaves_out():
    text = message_of([Entry(["x" * 1000])] * 8, 600).text
    assert text.startswith("600 things need you.") and "And 597 more." in text
    assert len(text) < LONGEST


ONE, OTHER = Entry(["Ship?", "a link"], "K7Q"), Entry(["Approve?", "a link"], "M3XA2F")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (message_of([ONE], 1).text, "K7Q"),
        (message_of([ONE], 1, digest=True).text, "K7Q"),
        (f"T5RU6T: not taken. The head has moved.\n\n{OTHER.text}", "M3XA2F"),
        (message_of([ONE, OTHER], 2).text, None),
        (Entry(["A title that ends in (K7Q)"]).text, None),
    ],
)
def test_a_reply_to_a_message_with_one_code_need_not_repeat_it(text, code):
    assert only_code_in(text) == code
