"""Which code a run starts from, in which worktree, and where its commits go."""

from dataclasses import dataclass

from bot.client.agenda import Agenda
from bot.git.branches import branch_for, number_in
from bot.git.command import GitError
from bot.git.worktree import Worktree
from bot.runner.workspace import Workspace
from contracts.claims.model import Work
from contracts.core.refs import ItemRef, short
from contracts.workflow.facts import PULL, Pull
from handlers.agenda.runnable import Start
from handlers.review.gate import tally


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


def checkout_for(start: Start, agenda: Agenda) -> Checkout:
    work = start.item.summary.record.work or Work()
    for ref in (start.ref, *(it for it in work.pulls if it.repo == start.ref.repo)):
        if (pull := _open_pull(ref, agenda)) is None:
            continue
        is_fork = (pull.head_repo or "").lower() != ref.repo
        may_push = _is_own_fork(pull, start) if is_fork else start.why not in ("review", "merge")
        if may_push:
            return Checkout(
                number_in(pull.branch) or ref.number, pull.branch, ref, pull.head, is_fork
            )
        if ref == start.ref:
            return Checkout(ref.number, None, ref, pull.head, is_fork)
    return Checkout(start.ref.number, branch_for(start.ref.number))


def _open_pull(ref: ItemRef, agenda: Agenda) -> Pull | None:
    snapshot = agenda.snapshots.get(ref)
    found = snapshot.facts.get(PULL.question()) if snapshot and snapshot.open else None
    return found if isinstance(found, Pull) else None


def _is_own_fork(pull: Pull, start: Start) -> bool:
    return _owner(pull) == start.item.me.actor.account


def _owner(pull: Pull) -> str:
    return (pull.head_repo or "").partition("/")[0].lower()


async def is_vouched(checkout: Checkout, start: Start, agenda: Agenda) -> bool:
    """A fork's head is, if a writer owns it, approved it, or asked this agent to review it."""
    pull = _open_pull(start.ref, agenda)
    if pull is None or not checkout.is_fork or checkout.branch:
        return True
    me, review = start.item.me, start.item.summary.record.review
    is_judged = review is not None and review.head == pull.head
    if (
        review
        and is_judged
        and (review.invited.get(me.actor.name) == pull.head or tally(review, me.policy).approvals)
    ):
        return True
    repo = (await agenda.client.access(start.ref.repo)).repo
    owner = _owner(pull)
    return owner == start.item.summary.subject.author and await repo.people.permission(
        repo.name, owner
    ) in ("write", "admin")


async def prepare(checkout: Checkout, workspace: Workspace) -> tuple[Worktree, str | None]:
    """The worktree, and the branch to push to."""
    tree = workspace.worktree(checkout.number)
    async with workspace.changing_the_clone():
        target, branch = await _fetch(checkout, tree)
        await tree.create(target)
        if branch:
            await tree.track(branch)
        is_current = await tree.catch_up(target)
    if not is_current and not branch:
        raise GitError(f"{tree.path} holds changes that keep it from {short(target)}. Remove them.")
    return tree, branch


async def _fetch(checkout: Checkout, tree: Worktree) -> tuple[str, str | None]:
    own = f"refs/heads/{checkout.branch}"
    theirs = [f"refs/pull/{checkout.pull.number}/head"] if checkout.pull else []
    default, commits = await tree.clone.fetch(*[own] * bool(checkout.branch), *theirs)
    # The origin may be our fork, or else have a branch of the same name as that fork's.
    is_origins = not checkout.is_fork or commits.get(own) == checkout.head
    if checkout.branch and is_origins and own != default:
        return commits.get(own) or commits[default], checkout.branch
    # By its SHA, since the branch may have moved since a writer vouched for it.
    if (head := await tree.clone.commit_of(str(checkout.head))) is None:
        raise GitError(
            f"The origin lacks {short(str(checkout.head))}, the head of {checkout.pull}."
        )
    return head, None
