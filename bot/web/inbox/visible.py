"""What one person's inbox holds, from the App's memory."""

from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo

from bot.engine.app import Engine
from bot.engine.controllers.interruptions.people import known_needs_of
from bot.engine.state.installation import Installation
from bot.github import GitHubError
from bot.reading.repository import Repository
from bot.web.signin.viewer import Viewer
from bot.workqueue.queue import Later
from contracts.workflow.actors import OPERATOR
from handlers.interruptions.needs import Need
from handlers.overview.model import Source
from handlers.overview.words import ago


class Visible:
    """The repositories that this process serves and the viewer may see."""

    def __init__(self, engine: Engine, viewer: Viewer) -> None:
        self._engine, self.viewer, self.now = engine, viewer, engine.github.clock.now()
        self.repos: dict[str, tuple[Installation, Repository]] = {
            repo.name: (installation, repo)
            for installation in engine.installations.values()
            for repo in installation.repos.values()
            if viewer.sees(repo.name) and not repo.archived
        }
        self.sources = {
            name: Source(name, repo.policy, installation.index)
            for name, (installation, repo) in sorted(self.repos.items())
        }
        self.lacks = [*viewer.lacks, *self._troubles()]
        """Why there may be more than is shown."""

    @property
    def zone(self) -> tzinfo:
        zones = (it.policy.zone_of(self.viewer.login) for it in self.sources.values())
        return next(zones, UTC)

    @property
    def heard_at(self) -> datetime | None:
        """By then, GitHub had told the App all about each of them."""
        return min(filter(None, (repo.swept_at for _, repo in self.repos.values())), default=None)

    @property
    def owners(self) -> list[str]:
        """Names to suggest for a turn."""
        policies = [source.policy for source in self.sources.values()]
        named = ((*it.actors, *it.lanes, *it.operators, *it.review.reviewers) for it in policies)
        return sorted({OPERATOR}.union(*named))

    async def needs(self) -> list[Need]:
        """The very ones of which the person is told."""
        found: list[Need] = []
        for installation in dict.fromkeys(it for it, _ in self.repos.values()):
            try:
                found += await known_needs_of(installation, self.viewer.login)
            except (GitHubError, Later):
                self.lacks.append("Some needs are left out until GitHub says who is in a team.")
        return found

    def _troubles(self) -> Iterator[str]:
        engine = self._engine
        if not (engine.started and all(it.swept for it in engine.installations.values())):
            yield "Wakeline is still reading GitHub, so this is not all."
        for name in (name for name, (it, repo) in self.repos.items() if _is_unread(it, repo)):
            yield f"{name} has not been read yet."
        ids = {installation.id for installation, _ in self.repos.values()}
        if starts := [it.since.at for id, it in engine.outages.current.items() if id in ids]:
            yield f"GitHub stopped answering {ago(min(starts), self.now)}. This may be out of date."
        if engine.suspended and not self.repos:
            yield "The App's installation is suspended."


def _is_unread(installation: Installation, repo: Repository) -> bool:
    return installation.swept and repo.swept_at is None
