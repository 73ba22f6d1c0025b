"""What GitHub stores about the checks on a commit."""

from __future__ import annotations

from dataclasses import field

from pydantic import BaseModel

from bot.sandbox.clock import Stamp
from bot.sandbox.git import Commit
from bot.sandbox.model import Account, App, Node, Repository


class Job(BaseModel, extra="forbid"):
    """It fails if a file that matches `path` has the text `forbids`, or none has `requires`."""

    path: str = "*"
    requires: str | None = None
    forbids: str | None = None
    message: str | None = None


class CheckSuite(Node):
    prefix = "CS"
    repo: Repository
    commit: Commit
    app: App
    workflow_run: WorkflowRun | None = None
    runs: list[CheckRun] = field(default_factory=list)

    @property
    def latest(self) -> list[CheckRun]:
        return list({run.name: run for run in self.runs}.values())

    @property
    def is_held(self) -> bool:
        return self.workflow_run is not None and self.workflow_run.held_jobs is not None

    @property
    def status(self) -> str:
        if self.is_held:
            return "completed"
        statuses = {run.status for run in self.latest} or {"queued"}
        return statuses.pop() if len(statuses) == 1 else "in_progress"

    @property
    def conclusion(self) -> str | None:
        if self.is_held:
            return "action_required"
        if self.status != "completed":
            return None
        return "success" if all(run.outcome == "success" for run in self.latest) else "failure"


class CheckRun(Node):
    prefix = "CR"
    repo: Repository
    check_suite: CheckSuite
    name: str
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    external_id: str = ""
    details_url: str | None = None
    started_at: Stamp | None = None
    completed_at: Stamp | None = None

    @property
    def outcome(self) -> str:
        if self.conclusion is None:
            return "pending"
        return "success" if self.conclusion in ("success", "neutral", "skipped") else "failure"


class StatusContext(Node):
    prefix = "SC"
    repo: Repository
    context: str
    state: str
    creator: Account
    description: str | None = None
    target_url: str | None = None

    @property
    def outcome(self) -> str:
        return "failure" if self.state == "error" else self.state


class WorkflowRun(Node):
    prefix = "WFR"
    repo: Repository
    name: str
    branch: str
    commit: Commit
    actor: Account
    event: str = "push"
    held_jobs: dict[str, str | None] | None = None  # until a maintainer lets it run
    conclusion: str | None = None
