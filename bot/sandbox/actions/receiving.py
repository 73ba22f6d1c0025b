"""What `git push` brings: its commits enter the sandbox, rules judge it, and its refs move."""

import re
from contextlib import suppress

from bot.sandbox import git
from bot.sandbox.access import Caller
from bot.sandbox.actions import merges, pushes
from bot.sandbox.bare import Bare, Reader, Refs
from bot.sandbox.clock import stamp_at
from bot.sandbox.model import Repository
from bot.sandbox.world import World

HEADS = "refs/heads/"


def refusals(caller: Caller, repo: Repository, bare: Bare, changes: Refs) -> dict[str, str]:
    """Reads the new commits, and gives the reason for each ref that may not change."""
    branches = {ref: sha for ref, sha in changes.items() if ref.startswith(HEADS)}
    with bare.reading() as reader:
        for sha in filter(None, branches.values()):
            _read_history(caller.world, repo, reader, sha)
    refused = {}
    for ref, sha in branches.items():
        if unmet := _violations(caller, repo, ref.removeprefix(HEADS), repo.commits.get(sha)):
            title = f"error: GH013: Repository rule violations found for {ref}."
            refused[ref] = "\n- ".join([title, *unmet])
    return refused


def accept(caller: Caller, repo: Repository, changes: Refs) -> None:
    for ref, sha in sorted(changes.items()):
        if ref.startswith(HEADS):
            with pushes.taking_time(caller):
                if sha:
                    pushes.move(caller, repo, ref.removeprefix(HEADS), repo.commits[sha])
                else:
                    pushes.delete(caller, repo, ref.removeprefix(HEADS))
        elif sha:
            repo.other_refs[ref] = sha
        else:
            del repo.other_refs[ref]


def _violations(caller: Caller, repo: Repository, branch: str, tip: git.Commit | None) -> list[str]:
    before = repo.branches.get(branch)
    is_forced = bool(before and tip and before not in git.history(tip))
    kinds = {rule.get("type") for rule in merges.rules_for(repo, branch)}
    kinds |= {"deletion", "non_fast_forward"} if branch in repo.protected else set()
    is_update = bool(before and tip)
    broken = {
        "creation": (not before, "Cannot create ref due to creations being restricted."),
        "update": (is_update, "Cannot update this protected ref."),
        "deletion": (not tip, "Cannot delete this branch"),
        "non_fast_forward": (is_forced, "Cannot force-push to this branch"),
        "pull_request": (is_update, "Changes must be made through a pull request."),
        "merge_queue": (is_update, "Changes must be made through the merge queue"),
    }
    unmet = [reason for kind, (applies, reason) in broken.items() if applies and kind in kinds]
    unmet += merges.unmet_checks(repo, branch, tip) if tip else []
    return [] if merges.may_bypass(caller, repo, branch) else unmet


def _read_history(world: World, repo: Repository, reader: Reader, tip: str) -> None:
    """Parents first, so that each commit's sequence number is above theirs."""
    pending = [tip]
    while pending:
        if (sha := pending.pop()) in repo.commits:
            continue
        head, _, message = reader.read(sha).decode(errors="replace").partition("\n\n")
        parents = re.findall(r"(?m)^parent (\w+)$", head)
        if missing := [parent for parent in parents if parent not in repo.commits]:
            pending += [sha, *missing]
            continue
        tree = head.split()[1]
        repo.commits[sha] = git.Commit(
            sha=sha,
            tree=tree,
            parents=[repo.commits[parent] for parent in parents],
            files=reader.tree(tree),
            message=message.rstrip("\n"),
            authored=_signature(world, "author", head),
            committed=_signature(world, "committer", head),
            sequence=world.next_id(),
        )


def _signature(world: World, role: str, head: str) -> git.Signature:
    """As on GitHub, only the address links a commit to an account."""
    name, email, seconds = re.findall(rf"(?m)^{role} (.*?) ?<(.*?)> (\d+)", head)[0]
    owners = (each for each in world.accounts.values() if each.email.lower() == email.lower())
    date = stamp_at(0)
    with suppress(ValueError, OverflowError, OSError):
        date = stamp_at(int(seconds))
    return git.Signature(name, email, date, next(owners, None))
