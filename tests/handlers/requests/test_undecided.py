"""Neither "later" nor a question in return is a decision."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from contracts.notifications.relays import RelayedCommand
from contracts.requests.deferrals import deferral_in
from contracts.workflow.commands import CommandLine
from contracts.workflow.events import Relayed
from tests.handlers.repo import AGENTS, Repo
from tests.handlers.steps import CODEX, ask, question

LATER = [
    "later",
    "Maybe later.",
    "Not now, sorry",
    "not yet",
    "Let me think about it",
    "I\u2019ll get back to you tomorrow",
    "Will look at it on Monday",
    "Ask me again next week",
    "Hmm, not sure yet",
    "No idea",
    "Later, I'm driving",
    "tbd",
    "OK, let me check",
]
QUESTIONS = [
    "Which endpoints?",
    "why?",
    "what do you mean",
    "Yes, but which database?",
    "Yes or no to what?",
    "Not sure. Who still calls them?",
    "It depends. Is anyone using them?",
]
DECISIONS = [
    "yes",
    "No, not yet",
    "Yes, later",
    "OK",
    "Monday",
    "Use Postgres",
    "The later one",
    "Later versions only",
    "Ship it now, and fix the docs later",
    "Not now: keep v1 until March",
    "Use v2. Any objections?",
    "yes, can you update the docs too?",
    "Sure, why not?",
    "See https://example.com/a?b=c",
    "What you proposed is fine",
]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (text, kind)
        for kind, texts in {"later": LATER, "question": QUESTIONS, None: DECISIONS}.items()
        for text in texts
    ],
)
def test_what_decides_nothing(text, kind):
    assert deferral_in(text) == kind


def by_phone(request, text):
    sent = RelayedCommand(account="lead", line=CommandLine(name="answer", text=text)).relay()
    return request.happen(Relayed, "relay", None, topic=sent.topic, data=sent.data)


WAYS = {
    "comment": lambda request, text: request.comment("lead", text),
    "mail": lambda request, text: request.comment(
        "lead", f"{question(request).code} {text}\n\nSent from my phone\n\n> Ship?"
    ),
    "command": lambda request, text: request.comment("lead", f"/answer {text}"),
    "phone": by_phone,
}


def asked(crew):
    task = crew.task().comment(CODEX, "/claim")
    return task, ask(task)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("text", "turn"), [("Later", ("lead", "time")), ("Which ones?", ("codex", "now"))]
)
def test_the_request_stays_unanswered_and_the_task_asleep(crew, way, text, turn):
    task, request = asked(crew)
    WAYS[way](request, text)
    assert (request.turn, question(request).answer) == (("pending", *turn), None)
    assert task.record.waits_on == (request.ref,) and "has not answered" in task.text
    request.comment("lead", "yes")
    assert (request.record.owner, task.turn[2]) == ("codex", "now")


@pytest.mark.parametrize(("text", "days"), [("later", 1), ("Ask me again on Friday", 4)])
def test_later_brings_one_reminder(crew, text, days):
    _, request = asked(crew)
    request.comment("lead", text).said.clear()
    assert request.record.wake.at.date() == request.repo.now.date() + timedelta(days=days)
    request.repo.wait(days=days, minutes=1)
    assert (request.turn, request.notified) == (("pending", "lead", "now"), ["lead"])


@pytest.mark.parametrize("reply", ["Those under /v1", "/answer Those under /v1", "/next lead"])
def test_the_askers_reply_puts_the_question_again(crew, reply):
    _, request = asked(crew)
    request.comment("lead", "Which ones?").comment(CODEX, reply)
    assert (request.turn, question(request).answer) == (("pending", "lead", "now"), None)
    assert "in return, and has not decided" not in request.text


def test_a_bystanders_question_moves_nothing(crew):
    _, request = asked(crew)
    assert request.comment("qa", "Which ones?").turn == ("pending", "lead", "now")


def test_an_answer_outlasts_a_later_question(crew):
    _, request = asked(crew)
    request.comment("lead", "yes").comment("lead", "/answer which ones?")
    assert question(request).answer.text == "yes" and "stands" in request.replies[0]


@pytest.mark.parametrize(
    ("to", "owner"),
    [("@qa", "lead"), ("@QA,", "lead"), ("@codex", "codex"), ("@wakeline", "codex")],
)
def test_a_question_to_a_colleague_is_not_put_to_the_asker(crew, to, owner):
    request = ask(crew.task().comment(CODEX, "/claim"), "/ask lead Drop v1?")
    request.comment("lead", f"{to} who still calls it?")
    assert (request.record.owner, request.replies) == (owner, [])


@pytest.mark.parametrize(
    "text", ["Ask me tomorrow", "/park tomorrow", "/next lead tomorrow", "/next me wake=tomorrow"]
)
def test_a_time_is_read_in_the_writers_own_zone(text):
    _, request = asked(Repo(AGENTS + "people: {lead: {timezone: Asia/Tokyo}}"))
    at = request.comment("lead", text).record.wake.at
    assert at.astimezone(ZoneInfo("Asia/Tokyo")).hour == 9
