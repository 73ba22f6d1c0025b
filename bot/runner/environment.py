"""What an agent inherits: everything of the user's, and nothing that judges its work."""

import os

from bot.config.settings import Settings
from bot.doctor.exposure import KEY_FILE, SECRETS, check_secrets, secrets_in
from bot.git.clone import PINNED, Clone
from bot.git.command import PLACES
from bot.runner.agent import Assignment
from bot.runner.process_tree import MARK

_WITHHELD = {*SECRETS, KEY_FILE, "GITHUB_APP_ID", *PLACES, MARK}


def environment(assignment: Assignment, settings: Settings) -> dict[str, str]:
    """What the runner has from `.env` is passed on, since a worktree lacks that file."""
    ours = {
        "PWD": str(assignment.worktree),
        "WAKELINE_ITEM": str(assignment.item),
        "WAKELINE_ACTOR": assignment.actor,
        "WAKELINE_SESSION": assignment.session,
        "WAKELINE_APP_SLUG": settings.app_slug,
        "GITHUB_API_URL": settings.api_url,
        "GH_TOKEN": settings.token and settings.token.get_secret_value(),
    }
    inherited = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
    return inherited | {name: str(value) for name, value in ours.items() if value}


async def warnings(clone: Clone) -> list[str]:
    found = []
    if (secrets := check_secrets(clone.root)).status != "ok":
        found.append(f"{secrets.message} {secrets.fix}")
    if names := ", ".join(secrets_in(os.environ)):
        found.append(
            f"Agents are not given {names}, but could read it from this process. Unset it."
        )
    if names := ", ".join(await clone.changed_settings()):
        found.append(
            f"The runner ignores git settings that changed after its first agent started: {names}. "
            f"If you changed them, delete {clone.folder / PINNED} and start it again."
        )
    return found
