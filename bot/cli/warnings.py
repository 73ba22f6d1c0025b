"""What a command says on stderr about a read that went wrong in part."""

from collections.abc import Mapping

import typer

from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.core.text import one_line
from contracts.policy.model import Policy
from handlers.views.plain_text import readable


def say_unread(cache: Cache, failures: Mapping[ItemRef, Exception]) -> list[ItemRef]:
    """Name on stderr the items that a scan could not read, or whose card it could not."""
    unread = {ref: f"Its card cannot be used. {why}" for ref, why in cache.unreadable.items()}
    unread |= {ref: str(error) for ref, error in failures.items()}
    for ref, why in unread.items():
        typer.echo(f"{ref} could not be read: {one_line(why, 300)}", err=True)
    return list(unread)


def policy_with_warning(repo: Repository) -> Policy:
    """The policy in force. If the file is broken, stderr says what holds instead."""
    if problems := repo.in_force.problems:
        instead = "its last valid version" if repo.in_force.usable else "the defaults"
        typer.echo(readable(f"{problems[0]}\nThe policy is broken: using {instead}."), err=True)
    return repo.policy
