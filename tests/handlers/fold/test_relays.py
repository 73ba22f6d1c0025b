"""A command from outside GitHub runs through the ordinary table, as the person vouched for."""

import pytest

from contracts.notifications.relays import RelayedCommand
from contracts.requests.model import NEW_REQUEST
from contracts.workflow.commands import CommandLine
from contracts.workflow.events import Relayed
from tests.handlers.repo import Repo

SHARED = "operators: [lead]\nactors: {claude: {accounts: [lead]}, codex: {accounts: [dev]}}\n"


def relay(item, topic, data):
    return item.happen(Relayed, "relay", None, topic=topic, data=data)


def send(item, account, name, text=""):
    sent = RelayedCommand(account=account, line=CommandLine(name=name, text=text)).relay()
    return relay(item, sent.topic, sent.data)


def request(repo, asked="lead"):
    return relay(repo.issue(), NEW_REQUEST, {"code": "A7A", "asker": "codex", "asked": asked})


def verdicts(pull):
    return [(it.by, it.approves, it.sha, it.via, it.voice) for it in pull.record.review.verdicts]


@pytest.mark.parametrize(
    ("name", "text"), [("next", "qa"), ("park", "2030-02-01"), ("close", "Not needed")]
)
def test_any_command_does_what_it_does_when_typed(name, text):
    typed, sent = Repo(SHARED).task(), Repo(SHARED).task()
    before = sent.turn
    typed.comment("lead", f"/{name} {text} as=lead")
    send(sent, "Lead", name, text)
    assert before != sent.turn == typed.turn
    assert sent.record.model_dump() == typed.record.model_dump()


@pytest.mark.parametrize("account", ["lead", "dev"])
def test_an_approval_is_a_persons_even_from_the_author_on_an_agents_account(account):
    pull = Repo(SHARED).pull(by=account)
    send(pull, account, "approve", pull.head)
    assert verdicts(pull) == [(account, True, pull.head, "answer", "person")]
    assert pull.passes


def test_an_answer_stays_text_whatever_it_looks_like():
    item = send(request(Repo(SHARED)), "lead", "answer", "yes as=claude wake=never")
    answer = item.record.request.question.answer
    assert (answer.by, answer.text) == ("lead", "yes as=claude wake=never")


@pytest.mark.parametrize(
    ("account", "name", "why"),
    [
        ("visitor", "approve", "`visitor` has no write access, which `/approve` needs."),
        ("lead", "frobnicate", "There is no such command."),
        ("lead", "answer", "It works only on issues."),
    ],
)
def test_a_refusal_is_never_silent(account, name, why):
    pull = Repo().pull()
    entry = send(pull, account, name, pull.head).card.ledger[-1]
    assert (entry.refused, entry.reason, verdicts(pull)) == (True, why, [])


def test_only_the_one_asked_can_correct_an_answer_and_needs_no_write_access():
    item = request(Repo(), asked="visitor")
    for account, text in [("visitor", "yes"), ("visitor", "no"), ("lead", "maybe")]:
        send(item, account, "answer", text)
    assert item.record.request.question.answer.text == "no"


def test_nobody_gets_the_apps_word_by_typing_it():
    pull = Repo(SHARED).pull(by="lead")
    pull.comment("lead", f"/approve {pull.head} as=lead vouched=true")
    assert not pull.passes


@pytest.mark.parametrize(("topic", "approves"), [("approval", True), ("rejection", False)])
def test_a_verdict_of_format_1_is_read_as_its_command(topic, approves):
    pull = Repo(SHARED).pull(by="lead")
    relay(pull, topic, {"account": "Lead", "sha": pull.head})
    assert verdicts(pull) == [("lead", approves, pull.head, "answer", "person")]


def test_an_answer_of_format_1_is_read_as_its_command():
    item = relay(request(Repo(SHARED)), "answer", {"account": "lead", "text": "no"})
    assert (item.record.owner, item.record.request.question.answer.text) == ("codex", "no")
