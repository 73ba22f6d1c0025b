"""Getting the files, and the labels that they name, onto GitHub."""

from collections.abc import Iterable
from pathlib import Path

from bot.cli.starter.files import FORMS, READY
from bot.client.connection import run_as_person
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.git.as_user import git
from bot.git.command import without_passwords
from bot.github import Priority
from bot.reading.cache import Cache
from contracts.core.base import InputError
from contracts.policy.model import Policy

BY_PULL_REQUEST = (
    "The files are committed. To propose them, run "
    "`git push origin HEAD:refs/heads/add-wakeline` and open a pull request."
)


def branch_to_push(root: Path) -> str | None:
    if git(root, "remote", "get-url", "origin").returncode:
        return None
    return git(root, "branch", "--show-current").stdout.strip() or None


def publish(root: Path, paths: Iterable[str], policy: Policy) -> str:
    """Commits these paths alone, and pushes no commit that touches another."""
    if (branch := branch_to_push(root)) is None:
        raise InputError("--push needs a clone with the remote `origin`, and a branch.")
    paths, repo = list(paths), read_repo(_run(root, "remote", "get-url", "origin"))
    default = run_as_person(load_settings(), lambda cache: _make_labels(cache, repo, policy))
    _run(root, "add", "--", *paths)
    if _run(root, "diff", "--cached", "--name-only", "--", *paths):
        _run(root, "commit", "--message", "Add Wakeline", "--", *paths)
    unpushed = ("log", "--format=", "--name-only", "HEAD", "--not", "--remotes=origin")
    if set(_run(root, *unpushed).splitlines()) - {"", *paths}:
        raise InputError(f"The files are committed, but {branch} has other work. Push it yourself.")
    _run(root, "push", "origin", "HEAD", advice=BY_PULL_REQUEST)
    merge = "" if branch == default else f" The policy counts once you merge it into {default}."
    return f"Pushed to {branch} of {repo}, and made the labels.{merge}"


async def _make_labels(cache: Cache, name: str, policy: Policy) -> str | None:
    """A form applies only labels that exist, and so does `gh`. Returns the default branch."""
    repo = await cache.add_repo(name)
    await repo.refresh()
    await repo.labels.ensure(repo.name, (*FORMS, READY), policy.labels, Priority.COMMAND)
    return repo.default_branch


def _run(root: Path, *args: str, advice: str = "") -> str:
    ran = git(root, *args)
    if ran.returncode:
        raise InputError(f"git {args[0]} failed: {without_passwords(ran.stderr)} {advice}")
    return ran.stdout.strip()
