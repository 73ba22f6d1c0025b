"""What Prometheus scrapes. No label names a repository or a person, since the route is open."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bot.engine.state.installation import Installation
from bot.reading.stalls import stopped_agents
from contracts.report.findings import StallCode

PASS_SECONDS = Histogram(
    "wakeline_pass_seconds",
    "Time to run one key, by kind of work.",
    ["work"],
    buckets=(0.01, 0.05, 0.25, 1, 2.5, 10, 60, 300),
    registry=None,
)


def registry_for(
    installations: Mapping[int, Installation],
    listed: Callable[[], int | None],
    outages: Callable[[], int],
) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(PASS_SECONDS)
    registry.register(_Gauges(installations))
    registry.register(_Listed(listed))
    meaning = "Lasting failures that keep this process from working."
    Gauge("wakeline_outages", meaning, registry=registry).set_function(outages)
    ProcessCollector(registry=registry)
    return registry


class _Listed(Collector):
    """Absent until GitHub has said, so a process that still waits does not pass for a sound one."""

    def __init__(self, count: Callable[[], int | None]) -> None:
        self._count = count

    def collect(self) -> Iterator[GaugeMetricFamily]:
        meaning = "Installations to be served, by any replica. Suspended ones count."
        if (count := self._count()) is not None:
            yield GaugeMetricFamily("wakeline_installations", meaning, count)


class _Gauges(Collector):
    """Read from the engine at each scrape, so they cannot drift from it."""

    def __init__(self, installations: Mapping[int, Installation]) -> None:
        self._installations = installations

    def collect(self) -> Iterator[GaugeMetricFamily]:
        depth = _gauge("queue_depth", "Keys waiting to run.")
        age = _gauge("queue_age_seconds", "How long the oldest key has waited.")
        retries = _gauge("retries", "Keys that failed or were put off, and will run again.")
        swept = _gauge("sweep_age_seconds", "Since every repository was last swept well.")
        quota = _gauge("quota_remaining", "What is left of GitHub's hourly limit.", "resource")
        findings = _gauge("findings", "Stalls that hold now.", "code")
        for id, installation in self._installations.items():
            depth.add_metric([f"{id}"], len(installation.queue))
            age.add_metric([f"{id}"], installation.queue.longest_wait())
            retries.add_metric([f"{id}"], len(installation.queue.setbacks))
            swept.add_metric([f"{id}"], _sweep_age(installation))
            for resource, remaining in installation.gateway.quota.items():
                quota.add_metric([f"{id}", resource], remaining)
            for code, count in _findings(installation).items():
                findings.add_metric([f"{id}", code], count)
        yield from (depth, age, retries, swept, quota, findings)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"wakeline_{name}", meaning, labels=["installation", *labels])


def _sweep_age(installation: Installation) -> float:
    now = installation.gateway.now()
    swept = (repo.swept_at or installation.started_at for repo in installation.repos.values())
    with_none = now if installation.discovered else installation.started_at
    return (now - min(swept, default=with_none)).total_seconds()


def _findings(installation: Installation) -> Counter[StallCode]:
    counts = Counter(dict.fromkeys(StallCode, 0))
    counts.update(
        found.code for tracked in installation.tracked.values() for found in tracked.found
    )
    counts.update(gap.code for repo in installation.repos.values() for gap in repo.gaps.values())
    for repo in installation.repos.values():
        counts[StallCode.STOPPED] += len(stopped_agents(installation, repo))
    return counts
