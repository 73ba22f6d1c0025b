"""An installation's one entry for a coded reply: it is written on the item that the code names."""

from datetime import datetime, timedelta

from pydantic import JsonValue

from bot.engine.controllers.relay import NotTaken, post_relay, rehearse, require_access
from bot.engine.state.installation import Installation
from bot.engine.state.retry_after import RETRY_AFTER, retry_after
from bot.github import Forbidden, GitHubError, Priority
from bot.reading.evaluate import evaluate
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.refs import ItemRef, short
from contracts.core.text import as_code, one_line, plain
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.notifications.relays import RelayedCommand
from contracts.report.findings import Summary
from contracts.requests.answer_codes import is_approval
from contracts.requests.model import LONGEST_ANSWER
from contracts.workflow.commands import CommandLine
from contracts.workflow.effects import Job
from handlers.requests.state import open_request, question_of

UNKNOWN = "Nothing open has this code. An approval's code works once, and ends with a push."
_WAYS = {"token": "with a personal token", "Telegram": "by Telegram", "comment": "on another item"}


async def take_reply(installation: Installation | None, reply: CodedReply) -> ReplyReceipt:
    """Both ends are plain data, and nothing is raised, so a call can cross to another replica."""
    if installation is None or not installation.swept:
        return later(reply, "The App is starting.")
    try:
        async with installation.answering:
            return await _take(installation, reply)
    except (NotTaken, Forbidden) as refusal:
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
    line, text = _written(item, reply)
    relay = RelayedCommand(account=reply.account, line=line).relay(reply.code)
    name = f"{snapshot.id}:{relay.key}"
    if not _is_named(installation, item, reply) or (
        is_approval(reply.code) and installation.creations.was_made(name)
    ):
        return unknown(reply)
    taken = ReplyReceipt(code=reply.code, outcome="taken", item=str(item.ref))
    if _stands_already(item, reply):
        return taken
    if reply.via != "comment" and not repo.policy.is_agent_or_lane(reply.account):
        await require_access(repo, reply.account)
    await rehearse(installation, repo, snapshot, relay)
    if not reply.trial:
        installation.creations.check_absence(name, read_at)
        try:
            with installation.creations.attempt([name]):
                await post_relay(installation, repo, item.ref.number, text, relay)
            installation.creations.made(name)
        finally:
            installation.look_at(item.ref, Priority.COMMAND)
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


def _written(item: Summary, reply: CodedReply) -> tuple[CommandLine, str]:
    """The command that the reply stands for, and what the item's readers see of it."""
    who, way, review = as_code(reply.account), _WAYS[reply.via], item.record.review
    words = one_line(reply.text, LONGEST_ANSWER)
    how = f"{way}: \u201c{plain(words, LONGEST_ANSWER)}\u201d"
    if not (review and is_approval(reply.code)):
        return CommandLine(name="answer", text=words), f"{who} answered {reply.code} {how}"
    head, how = review.head, f"`{short(review.head)}` {how}"
    if reply.word == "no":
        return CommandLine(name="reject", text=f"{head} {words}"), f"{who} rejected {how}"
    if words.lower().strip(".! ") != reply.word:
        raise NotTaken("An approval takes a bare yes, or a no with a reason.")
    return CommandLine(name="approve", text=head), f"{who} approved {how}"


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
