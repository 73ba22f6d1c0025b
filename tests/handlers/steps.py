"""What the tables of several features share."""

import re
from contextlib import contextmanager

from contracts.requests.model import NEW_REQUEST, OPEN_REQUEST, Opening, RequestJob
from contracts.workflow.events import Relayed
from handlers.fold.findings import findings
from handlers.fold.projection import project
from handlers.requests.state import question_of
from tests.handlers.repo import Item

CODEX, DROID = "codex[bot]", "droid[bot]"
READY = ("ready", "backend", "claim")
HELD = ("in-progress", "codex", "lease")
DONE = ("done", None, None)
CREW = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend]}
  hermes: {accounts: [dev], role: coordinator, lanes: [backend]}
  scout: {accounts: [dev], lanes: [backend]}
"""


def said(item):
    """The App's replies and notices. As on GitHub, one that is owed again is not posted again."""
    return list({say.id: say.text for say in item.said}.values())


def found(item):
    repo = item.repo
    return findings(item.decision.summary, repo.index, repo.policy, repo.now)


def codes(item):
    return set(item.stalls)


def labels(item):
    """With `stalled`, which the repository in memory does not put on."""
    wanted = project(item.record, found(item)).labels if item.decision.writable else ()
    return {*item.labels, *{label.name(item.repo.policy.labels) for label in wanted} & {"stalled"}}


def refusal(item, by, command):
    """The reason that the command is refused for. It must leave the record as it was."""
    before = item.record
    entry = item.comment(by, command).card.ledger[-1]
    assert entry.refused
    assert item.record == before
    assert entry.reason in re.sub(r"(?<=\S) as=\S+?(?=`)", "", item.replies[-1])
    return entry.reason


def claimed(repo, command="/claim", **details):
    task = repo.task(**details).comment(CODEX, command)
    assert task.turn == HELD
    return task


def outcomes(task):
    """Each handoff's outcome, in order, as the ledger shows them."""
    works = (entry.change.get("work") or {} for entry in task.card.ledger)
    handoffs = (work["handoff"] for work in works if "handoff" in work)
    return [outcome for _, outcome in {(h["claim"]["number"], h["outcome"]): 0 for h in handoffs}]


@contextmanager
def outage(repo):
    """The App decides nothing until the block ends."""
    repo.settle = lambda: None
    yield
    del repo.settle
    repo.settle()


def relay(item, topic, data):
    return item.happen(Relayed, "relay", None, topic=topic, data=data.model_dump(mode="json"))


def ask(task, line="/ask lead Ship on Friday?", by=CODEX):
    """Does the job that `/ask` leaves, and gives the request."""
    *_, job = (job for job in task.comment(by, line).jobs if job.topic == OPEN_REQUEST)
    order = RequestJob.model_validate(job.data)
    request = relay(Item(task.repo, "wakeline[bot]", ""), NEW_REQUEST, order.question)
    relay(task, OPEN_REQUEST, Opening(key=order.key, request=request.ref))
    return request


def question(request):
    return question_of(request.record)
