"""Running the jobs that cards owe, and bringing their results back to the fold."""

from dataclasses import replace

from bot.engine.state.installation import Installation
from bot.engine.state.keys import JobKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.snapshot import Snapshot
from contracts.workflow.effects import Job
from handlers.fold.decide import Decision


def start_jobs(
    installation: Installation, repo: Repository, decision: Decision, priority: Priority
) -> None:
    ref = decision.summary.ref
    for effect in decision.owed:
        if isinstance(effect, Job) and (ref, effect.id) not in installation.jobs_done:
            key = JobKey(repo.id, ref.number, effect.id, effect)
            if key not in installation.queue.setbacks:
                installation.queue.add(key, priority)


def with_job_results(installation: Installation, snapshot: Snapshot) -> Snapshot:
    """A result is an event with its job's id. Folding it settles the job."""
    owed = snapshot.stored.card.owed if snapshot.stored.card else ()
    done = (installation.jobs_done.get((snapshot.subject.ref, effect.id)) for effect in owed)
    results = tuple(result.evolve(at=installation.gateway.now()) for result in done if result)
    timeline = replace(snapshot.timeline, events=snapshot.timeline.events + results)
    return replace(snapshot, timeline=timeline)
