"""Which code a run starts from, in which worktree, and where its commits go."""

from dataclasses import dataclass

from bot.client.agenda import Agenda
from bot.git.branches import branch_for, number_in
from bot.git.command import GitError
from bot.git.worktree import Worktree
from bot.runner.workspace import Workspace
from contracts.core.refs import ItemRef, short
from contracts.workflow.actors import WRITE_ACCESS
from contracts.workflow.facts import PULL, Pull
from handlers.agenda.runnable import Start
from handlers.requests.state import question_of
from handlers.review.gate import tally
from handlers.runs.related import related


@dataclass(frozen=True)
class Checkout:
    number: int
    """Of the worktree. Each branch of the origin has one, so a fix is made where the change was."""
    branch: str | None
    """With None the code is someone else's, and nothing is pushed."""
    pull: ItemRef | None = None
    head: str | None = None
    """Of the pull request."""
    is_fork: bool = False


def checkouts(start: Start, agenda: Agenda) -> list[Checkout]:
    """Best first. A run that was cut off may be in another, which was the best when it began."""
    ref, summary = start.ref, start.item.summary
    if pull := _open_pull(ref, agenda):
        reading = Checkout(ref.number, None, ref, pull.head, _is_fork(pull, ref))
        writing = _on_branch_of(ref, start, agenda)
        return [reading, *writing] if start.why in ("review", "merge") else [*writing, reading]
    question = question_of(summary.record)
    # An answer is acted on in the work that asked for it.
    work = (question.origin if question and question.answer else None) or ref
    refs = [work, *(it.ref for it in related(work, summary.links, agenda.index))]
    pulls = (it for it in refs if it.repo == ref.repo)
    begun = [found for it in pulls for found in _on_branch_of(it, start, agenda)]
    return [*begun, Checkout(ref.number, branch_for(ref.number))]


def _on_branch_of(ref: ItemRef, start: Start, agenda: Agenda) -> list[Checkout]:
    """The runner pushes to an agent's pull request, and never to a person's."""
    if (pull := _open_pull(ref, agenda)) is None:
        return []
    me, is_fork = start.item.me, _is_fork(pull, ref)
    author = agenda.snapshots[ref].subject.author or ""
    if not (_owner(pull) == me.actor.account if is_fork else me.policy.agents_on(author)):
        return []
    return [Checkout(number_in(pull.branch) or ref.number, pull.branch, ref, pull.head, is_fork)]


def _open_pull(ref: ItemRef, agenda: Agenda) -> Pull | None:
    snapshot = agenda.snapshots.get(ref)
    found = snapshot.facts.get(PULL.question()) if snapshot and snapshot.open else None
    return found if isinstance(found, Pull) else None


def _is_fork(pull: Pull, ref: ItemRef) -> bool:
    return (pull.head_repo or "").lower() != ref.repo


def _owner(pull: Pull) -> str:
    return (pull.head_repo or "").partition("/")[0].lower()


async def is_vouched(checkout: Checkout, start: Start, agenda: Agenda) -> bool:
    """A fork's head is, if a writer owns it, approved it, or asked this agent to review it."""
    pull = _open_pull(start.ref, agenda)
    if pull is None or not checkout.is_fork or checkout.branch:
        return True
    me, summary = start.item.me, start.item.summary
    if (review := summary.record.review) and review.head == pull.head:
        is_invited = review.invited.get(me.actor.name) == pull.head
        if is_invited or tally(review, me.policy).approvals:
            return True
    if (owner := _owner(pull)) != summary.subject.author:
        return False
    repo = (await agenda.client.access(start.ref.repo)).repo
    return await repo.people.permission(repo.name, owner) in WRITE_ACCESS


async def prepare(checkout: Checkout, workspace: Workspace) -> tuple[Worktree, str | None]:
    """The worktree, and the branch to push to."""
    tree = workspace.worktree(checkout.number)
    async with workspace.changing_the_clone():
        target, branch = await _fetch(checkout, tree)
        await tree.create(target)
        if branch:
            await tree.track(branch)
        if not await tree.catch_up(target) and not branch:
            await tree.set_aside_for(target)
    return tree, branch


async def _fetch(checkout: Checkout, tree: Worktree) -> tuple[str, str | None]:
    own = f"refs/heads/{checkout.branch}"
    theirs = [f"refs/pull/{checkout.pull.number}/head"] if checkout.pull else []
    default, commits = await tree.clone.fetch(*[own] * bool(checkout.branch), *theirs)
    # The origin may be our fork, or else have a branch of the same name as that fork's.
    is_origins = commits.get(own) == checkout.head if checkout.is_fork else own in commits
    if checkout.branch and (is_origins or not checkout.pull) and own != default:
        return commits.get(own) or commits[default], checkout.branch
    # By its SHA, since the branch may have moved since a writer vouched for it.
    if (head := await tree.clone.commit_of(str(checkout.head))) is None:
        raise GitError(
            f"The origin lacks {short(str(checkout.head))}, the head of {checkout.pull}."
        )
    return head, None
