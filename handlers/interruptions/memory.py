"""What each person has been told, put together from the cards and the reports."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from contracts.notifications.told import Telling
from contracts.report.model import Stalls

NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Heard:
    """One person's part."""

    needs: dict[tuple[str, str], datetime] = field(default_factory=dict)
    """When each was last told, by repository and key."""
    horizons: defaultdict[str, dict[datetime, datetime]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """By repository and the time of a message that was too long to list all its needs."""
    digest_at: datetime = NEVER
    stalls_at: datetime = NEVER
    minor: set[datetime] = field(default_factory=set)

    def told_at(self, repo: str, key: str, since: datetime) -> datetime:
        covering = (at for at, horizon in self.horizons[repo].items() if since <= horizon)
        return max([self.needs.get((repo, key), NEVER), *covering])


class Memory:
    """Learning a message twice, or out of order, changes nothing."""

    def __init__(self) -> None:
        self.of: defaultdict[str, Heard] = defaultdict(Heard)
        self.announced: dict[str, Stalls] = {}
        """By repository, the stalls that release 0.1 told."""

    def learn(self, repo: str, telling: Telling) -> None:
        heard, at = self.of[telling.to], telling.at
        for key in telling.needs:
            heard.needs[repo, key] = max(at, heard.needs.get((repo, key), at))
        if telling.horizon:
            heard.horizons[repo][at] = telling.horizon
        if telling.digest:
            heard.digest_at = max(at, heard.digest_at)
        if telling.minor:
            heard.minor.add(at)
        if telling.stalls:
            heard.stalls_at = max(at, heard.stalls_at)

    def forget_before(self, moment: datetime) -> None:
        for heard in self.of.values():
            heard.needs = {key: at for key, at in heard.needs.items() if at >= moment}
            heard.minor = {at for at in heard.minor if at >= moment}
            for repo, horizons in heard.horizons.items():
                heard.horizons[repo] = {at: it for at, it in horizons.items() if at >= moment}
