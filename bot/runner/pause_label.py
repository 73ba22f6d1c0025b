"""The label that stops all runners. It is made beforehand, so that a phone offers it."""

from contextlib import suppress

from bot.client.agenda import Agenda
from bot.github import GitHubError
from bot.github.nodes import nodes
from contracts.runs.model import PAUSE_LABEL, PAUSE_MEANING

_LABEL = {"name": PAUSE_LABEL, "color": "b60205", "description": PAUSE_MEANING}


async def create_pause_label(agenda: Agenda, repo: str) -> None:
    """If this fails, anyone can still make the label."""
    with suppress(GitHubError):
        known = nodes((await agenda.client.access(repo)).node["labels"])
        if all(label["name"].lower() != PAUSE_LABEL for label in known):
            route, gateway = "/repos/{owner}/{repo}/labels", agenda.client.cache.gateway
            await gateway.write("POST", route, _LABEL, repo=repo)
