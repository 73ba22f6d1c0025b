"""The sandbox's CI. A job judges a commit by its files' text, so no pushed code is ever run."""

from fnmatch import fnmatchcase

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import checks
from bot.sandbox.ci import Job, WorkflowRun
from bot.sandbox.errors import Json
from bot.sandbox.events import emit
from bot.sandbox.model import Repository


def start(caller: Caller, repo: Repository, branch: str, commit: git.Commit) -> None:
    if not repo.jobs:
        return
    outputs = {name: _output(job, commit.files) for name, job in repo.jobs.items()}
    jobs: dict[str, str | None] = {
        name: "failure" if output else "success" for name, output in outputs.items()
    }
    run = WorkflowRun(repo=repo, name="CI", branch=branch, commit=commit, actor=caller.account)
    run.conclusion = "failure" if any(outputs.values()) else "success"
    checks.run_jobs(caller.world, caller.world.add(run), jobs, outputs)
    emit(caller, "workflow_run.completed", repo, lambda: {"workflow_run": shapes.workflow_run(run)})


def _output(job: Job, files: git.Files) -> Json:
    """What a job reports when it fails."""
    read = {path: text for path, text in files.items() if fnmatchcase(path, job.path)}
    problems = [
        f"{path}:{number}: {line.strip()}"
        for path, text in read.items()
        for number, line in enumerate(text.splitlines(), 1)
        if job.forbids and job.forbids in line
    ]
    if job.requires is not None and not any(job.requires in text for text in read.values()):
        problems.append(f"{job.path}: expected {job.requires!r}")
    return {"title": job.message or problems[0], "summary": "\n".join(problems)} if problems else {}
