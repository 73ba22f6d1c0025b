"""Running the errands that cards owe, and bringing their results back to the fold."""

from dataclasses import replace

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ErrandKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.snapshot import Snapshot
from contracts.workflow.effects import Errand
from handlers.fold.decide import Decision


def start_errands(
    site: Installation, repo: Repository, decision: Decision, priority: Priority
) -> None:
    ref = decision.summary.ref
    for effect in decision.owed:
        if isinstance(effect, Errand) and (ref, effect.id) not in site.errands_done:
            key = ErrandKey(repo.id, ref.number, effect.id, effect)
            if key not in site.queue.setbacks:
                site.queue.add(key, priority)


def with_errand_results(site: Installation, snapshot: Snapshot) -> Snapshot:
    """A result is an event with its errand's id. Folding it settles the errand."""
    owed = snapshot.stored.card.owed if snapshot.stored.card else ()
    done = (site.errands_done.get((snapshot.subject.ref, effect.id)) for effect in owed)
    results = tuple(result.evolve(at=site.gateway.now()) for result in done if result)
    timeline = replace(snapshot.timeline, events=snapshot.timeline.events + results)
    return replace(snapshot, timeline=timeline)
