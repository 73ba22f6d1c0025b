"""Check runs and commit statuses."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from bot.sandbox import shapes
from bot.sandbox.actions import checks
from bot.sandbox.ci import CheckRun, CheckSuite, StatusContext
from bot.sandbox.clock import stamp
from bot.sandbox.errors import Json, found
from bot.sandbox.rest.repos import commit_at
from bot.sandbox.routing import Call, Routes

Conclusion = Literal[
    "action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"
]
LONGEST_OUTPUT = 65_535

routes = Routes()


class Output(BaseModel):
    title: str
    summary: str = Field(max_length=LONGEST_OUTPUT)
    text: str | None = Field(None, max_length=LONGEST_OUTPUT)
    annotations: list[Json] = Field([], max_length=50, exclude=True)


class Button(BaseModel):
    label: str = Field(max_length=20)
    identifier: str = Field(max_length=20)
    description: str = Field(max_length=40)


class RunChanges(BaseModel):
    """A key may be left out, but GitHub refuses a null."""

    name: str = ""
    status: Literal["queued", "in_progress", "completed"] = "queued"
    conclusion: Conclusion = "neutral"
    external_id: str = ""
    details_url: str = ""
    started_at: datetime | None = None
    completed_at: datetime | None = None
    output: Output = Output(title="", summary="")
    actions: list[Button] = Field([], max_length=3, exclude=True)

    def as_attributes(self) -> Json:
        given = self.model_dump(exclude_unset=True)
        given |= given.pop("output", {})
        return {key: stamp(it) if isinstance(it, datetime) else it for key, it in given.items()}


@routes.on("POST /repos/{owner}/{repo}/check-runs", 201)
def create_run(call: Call, name: str, head_sha: str) -> Json:
    changes = RunChanges.model_validate(call.given).as_attributes()
    return shapes.check_run(checks.create(call.caller, call.repo, head_sha, name, changes))


@routes.on("PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}")
def update_run(call: Call, check_run_id: int) -> Json:
    run = _run(call, check_run_id)
    checks.update(call.caller, run, RunChanges.model_validate(call.given).as_attributes())
    return shapes.check_run(run)


@routes.on("GET /repos/{owner}/{repo}/check-runs/{check_run_id}", scope="checks")
def get_run(call: Call, check_run_id: int) -> Json:
    return shapes.check_run(_run(call, check_run_id))


@routes.on("POST /repos/{owner}/{repo}/check-runs/{check_run_id}/rerequest", 201)
def rerequest_run(call: Call, check_run_id: int) -> Json:
    checks.rerequest(call.caller, _run(call, check_run_id))
    return {}


@routes.on("POST /repos/{owner}/{repo}/check-suites/{check_suite_id}/rerequest", 201)
def rerequest_suite(call: Call, check_suite_id: int) -> Json:
    suite = call.world.by_id(CheckSuite, check_suite_id)
    checks.rerequest_suite(call.caller, found(suite if suite and suite.repo is call.repo else None))
    return {}


@routes.on("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", scope="checks")
def list_runs(
    call: Call,
    ref: str,
    check_name: str | None = None,
    status: str | None = None,
    app_id: int | None = None,
    filter: Literal["latest", "all"] = "latest",
) -> Json:
    runs = [
        run
        for suite in call.repo.suites.get(commit_at(call, ref).sha, [])
        for run in (suite.latest if filter == "latest" else suite.runs)
        if check_name in (None, run.name)
        and status in (None, run.status)
        and app_id in (None, suite.app.id)
    ]
    runs.sort(key=lambda run: -run.id)
    return {"total_count": len(runs), "check_runs": call.page(runs, shapes.check_run)}


@routes.on("GET /repos/{owner}/{repo}/commits/{ref}/check-suites", scope="checks")
def list_suites(call: Call, ref: str, app_id: int | None = None) -> Json:
    every = call.repo.suites.get(commit_at(call, ref).sha, [])
    suites = [suite for suite in every if app_id in (None, suite.app.id)]
    return {"total_count": len(suites), "check_suites": call.page(suites, shapes.check_suite)}


@routes.on("POST /repos/{owner}/{repo}/statuses/{sha}", 201)
def create_status(
    call: Call,
    sha: str,
    state: Literal["error", "failure", "pending", "success"],
    context: str = "default",
    description: str | None = None,
    target_url: str | None = None,
) -> Json:
    status = StatusContext(
        repo=call.repo,
        creator=call.caller.account,
        state=state,
        context=context,
        description=description,
        target_url=target_url,
    )
    checks.set_status(call.caller, commit_at(call, sha), status)
    return _with_creator(status)


@routes.on("GET /repos/{owner}/{repo}/commits/{ref}/statuses", scope="statuses")
def list_statuses(call: Call, ref: str) -> list[Json]:
    return call.page(call.repo.statuses.get(commit_at(call, ref).sha, [])[::-1], _with_creator)


@routes.on("GET /repos/{owner}/{repo}/commits/{ref}/status", scope="statuses")
def get_combined_status(call: Call, ref: str) -> Json:
    commit = commit_at(call, ref)
    statuses = checks.latest_statuses(call.repo, commit)
    return {
        "state": checks.combine([status.outcome for status in statuses] or ["pending"]),
        "sha": commit.sha,
        "total_count": len(statuses),
        "statuses": call.page(statuses, shapes.status),
    }


def _run(call: Call, number: int) -> CheckRun:
    run = call.world.by_id(CheckRun, number)
    return found(run if run and run.repo is call.repo else None)


def _with_creator(status: StatusContext) -> Json:
    return shapes.status(status) | {"creator": shapes.user(status.creator)}
