"""An installation's one entry for a coded reply: it is written on the item that the code names."""

from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import JsonValue

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ItemKey
from bot.engine.state.retry_after import RETRY_AFTER, retry_after
from bot.github import Forbidden, GitHubError, Priority
from bot.github.issues import post_comment
from bot.reading.evaluate import evaluate
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.markers import Relay, marked
from contracts.core.refs import ItemRef, short
from contracts.core.text import as_code, one_line, plain
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.report.findings import Summary
from contracts.requests.answer_codes import is_approval
from contracts.requests.model import LONGEST_ANSWER, RELAYED_ANSWER, RelayedAnswer
from contracts.snapshot import Snapshot
from contracts.workflow.effects import Job
from contracts.workflow.events import Relayed
from handlers.notifications.view import without_markup
from handlers.requests.state import open_request, question_of

UNKNOWN = "Nothing open has this code. An approval's code works once, and ends with a push."
_WAYS = {"token": "with a personal token", "Telegram": "by Telegram", "comment": "on another item"}


class _NotTaken(Exception):
    pass


async def take_reply(installation: Installation | None, reply: CodedReply) -> ReplyReceipt:
    """Both ends are plain data, and nothing is raised, so a call can cross to another replica."""
    if installation is None or not installation.swept:
        return later(reply, "The App is starting.")
    try:
        async with installation.answering:
            return await _take(installation, reply)
    except (_NotTaken, Forbidden) as refusal:
        return ReplyReceipt(code=reply.code, outcome="refused", reason=str(refusal))
    except (GitHubError, Later) as error:
        return later(reply, str(error), retry_after(error, installation.gateway.now()))


def later(reply: CodedReply, reason: str, seconds: int = RETRY_AFTER) -> ReplyReceipt:
    return ReplyReceipt(code=reply.code, outcome="later", reason=reason, retry_after=seconds)


def unknown(reply: CodedReply) -> ReplyReceipt:
    return ReplyReceipt(code=reply.code, outcome="unknown", reason=UNKNOWN)


async def _take(installation: Installation, reply: CodedReply) -> ReplyReceipt:
    """The index only says where to look. The item is read again, as a webhook may be lost."""
    known = next(
        (item for item in installation.index if _is_named(installation, item, reply)), None
    )
    repo = installation.repo_named(known.ref.repo) if known else None
    read_at = installation.gateway.now()
    if not (known and repo and (snapshot := await installation.read(repo, known.ref.number))):
        return unknown(reply)
    item = (await evaluate(installation, repo, snapshot)).summary
    relay, text = _written(item, reply)
    name = f"{snapshot.id}:{relay.key}"
    if not _is_named(installation, item, reply) or (
        is_approval(reply.code) and installation.creations.was_made(name)
    ):
        return unknown(reply)
    taken = ReplyReceipt(code=reply.code, outcome="taken", item=str(item.ref))
    if _stands_already(item, reply):
        return taken
    await _rehearse(installation, repo, snapshot, relay)
    if not reply.trial:
        installation.creations.check_absence(name, read_at)
        await _post(installation, repo, item.ref, marked(text, "relay", relay), name)
    return taken


def _is_named(installation: Installation, item: Summary, reply: CodedReply) -> bool:
    if is_approval(reply.code):
        return (
            reply.via != "comment"
            and installation.phone.code_for(item, reply.account) == reply.code
        )
    question = question_of(item.record)
    return question is not None and question.code == reply.code and not item.record.terminal


def _stands_already(item: Summary, reply: CodedReply) -> bool:
    """A sender that repeats itself must not wake the asker again."""
    question = question_of(item.record)
    answer = question.answer if question else None
    said = (reply.account, one_line(reply.text, LONGEST_ANSWER))
    return answer is not None and (answer.by, answer.text) == said


def _written(item: Summary, reply: CodedReply) -> tuple[Relay, str]:
    who, way, review = as_code(reply.account), _WAYS[reply.via], item.record.review
    words = one_line(reply.text, LONGEST_ANSWER)
    quoted = f"\u201c{plain(words, LONGEST_ANSWER)}\u201d"
    if not (review and is_approval(reply.code)):
        data = RelayedAnswer(account=reply.account, text=words).model_dump()
        relay = Relay(topic=RELAYED_ANSWER, key=reply.code, data=data)
        return relay, f"{who} answered {reply.code} {way}: {quoted}"
    is_bare = words.lower().strip(".! ") == reply.word
    if reply.word is None or (reply.word == "yes" and not is_bare):
        raise _NotTaken("An approval takes a bare yes, or a no with a reason.")
    topic, deed = ("approval", "approved") if reply.word == "yes" else ("rejection", "rejected")
    relay = Relay(topic=topic, key=reply.code, data={"account": reply.account, "sha": review.head})
    return relay, f"{who} {deed} `{short(review.head)}` {way}: {quoted}"


async def _rehearse(
    installation: Installation, repo: Repository, snapshot: Snapshot, relay: Relay
) -> None:
    """The rules judge it before it is posted, so that its sender hears of a refusal."""
    now = installation.gateway.now()
    event = Relayed(kind="relay", id="rehearsal", at=now, topic=relay.topic, data=relay.data)
    timeline = replace(snapshot.timeline, events=(*snapshot.timeline.events, event))
    decision = await evaluate(installation, repo, replace(snapshot, timeline=timeline))
    if not decision.writable:
        raise _NotTaken("The App cannot write on that item.")
    for entry in decision.card.ledger:
        if entry.event.id == event.id and (entry.refused or not entry.change):
            raise _NotTaken(without_markup(entry.reason))


async def _post(
    installation: Installation, repo: Repository, ref: ItemRef, body: str, name: str
) -> None:
    try:
        with installation.creations.attempt([name]):
            made = await post_comment(installation.gateway, ref, body)
        installation.creations.made(name)
        installation.expect(ItemKey(repo.id, ref.number), made["node_id"])
    finally:
        installation.look_at(ref, Priority.COMMAND)


async def forward_answer(
    installation: Installation, repo: Repository, _: ItemRef, job: Job
) -> dict[str, JsonValue]:
    """A reply in a comment that names another request."""
    reply = CodedReply.model_validate(job.data["reply"])
    request = open_request(installation.index, reply.code)
    home = installation.repo_named(request.ref.repo) if request else None
    if home and repo.private and not home.private:
        reply = reply.evolve(text=f"{reply.word}, in a comment in a private repository")
    # After an outage, the code may have gone to a request that its writer never saw.
    if request and request.subject.created_at > datetime.fromisoformat(str(job.data["at"])):
        receipt = unknown(reply)
    else:
        receipt = await take_reply(installation, reply)
    if receipt.outcome == "later":
        raise Later(
            receipt.reason, installation.gateway.now() + timedelta(seconds=receipt.retry_after)
        )
    outcome = ReplyReceipt(code=receipt.code, outcome=receipt.outcome)
    return {"receipt": outcome.model_dump(exclude_defaults=True), "comment": job.data["comment"]}
