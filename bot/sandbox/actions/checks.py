"""Check runs and commit statuses. Both belong to a SHA, never to a pull request."""

from bot.sandbox import git, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import hosting
from bot.sandbox.ci import CheckRun, CheckSuite, StatusContext, WorkflowRun
from bot.sandbox.errors import Invalid, Json, Refusal
from bot.sandbox.events import emit
from bot.sandbox.model import App, Repository
from bot.sandbox.world import World

MOST_RUNS_PER_NAME = 1000


def suite_for(caller: Caller, repo: Repository, commit: git.Commit, app: App) -> CheckSuite:
    suites = repo.suites.setdefault(commit.sha, [])
    if not any(suite.app is app for suite in suites):
        suites.append(caller.world.add(CheckSuite(repo=repo, commit=commit, app=app)))
    return next(suite for suite in suites if suite.app is app)


def request_suites(caller: Caller, repo: Repository, commit: git.Commit) -> None:
    """The first push of a commit asks every App that writes checks for them."""
    if commit.sha in repo.suites:
        return
    for installation in caller.world.installations:
        if repo in installation.repos and installation.permissions.get("checks") == "write":
            _announce_suite(caller, suite_for(caller, repo, commit, installation.app), "requested")


def create(caller: Caller, repo: Repository, sha: str, name: str, changes: Json) -> CheckRun:
    app = _acting_app(caller, repo)
    if sha not in repo.commits:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    _must_be_concluded(changes)
    caller.creates_content()
    suite = suite_for(caller, repo, repo.commits[sha], app)
    run = caller.world.add(CheckRun(repo=repo, check_suite=suite, name=name, started_at=caller.now))
    suite.runs.append(run)
    if len(namesakes := [each for each in suite.runs if each.name == name]) > MOST_RUNS_PER_NAME:
        suite.runs.remove(namesakes[0])
    _apply(caller, run, changes)
    _announce(caller, run, "created")
    _announce_completion(caller, run)
    return run


def run_jobs(
    world: World,
    workflow: WorkflowRun,
    jobs: dict[str, str | None],
    outputs: dict[str, Json] | None = None,
) -> None:
    _run(world, _new_suite(world, workflow), jobs, outputs or {})


def hold(world: World, workflow: WorkflowRun, jobs: dict[str, str | None]) -> None:
    """A run that awaits permission has a suite and no check runs, so no rollup shows it."""
    workflow.held_jobs = jobs
    _new_suite(world, workflow)


def approve(caller: Caller, workflow: WorkflowRun) -> None:
    caller.must_write(workflow.repo, "actions")
    if (held := workflow.held_jobs) is None:
        raise Refusal(403, "This run is not waiting for approval.")
    suites = workflow.repo.suites[workflow.commit.sha]
    suite = next(each for each in suites if each.workflow_run is workflow)
    workflow.held_jobs = None
    jobs = {name: None if end == "action_required" else end for name, end in held.items()}
    _run(caller.world, suite, jobs or {workflow.name: None}, {})
    workflow.conclusion = suite.conclusion


def _new_suite(world: World, workflow: WorkflowRun) -> CheckSuite:
    """Every run of a workflow has a new suite, and the earlier ones stay on the commit."""
    repo, commit = workflow.repo, workflow.commit
    known = next((app for app in world.apps if app.slug == "github-actions"), None)
    app = known or hosting.create_app(world, "GitHub Actions", repo.owner)
    suite = world.add(CheckSuite(repo=repo, commit=commit, app=app, workflow_run=workflow))
    repo.suites.setdefault(commit.sha, []).append(suite)
    return suite


def _run(
    world: World, suite: CheckSuite, jobs: dict[str, str | None], outputs: dict[str, Json]
) -> None:
    caller = Caller(world, suite.app.bot)
    for name, conclusion in jobs.items():
        run = CheckRun(repo=suite.repo, check_suite=suite, name=name, started_at=caller.now)
        suite.runs.append(world.add(run))
        _apply(caller, run, {"conclusion": conclusion} | outputs.get(name, {}))
    if not suite.runs[-1].conclusion:
        _announce(caller, suite.runs[-1], "created")
    _announce_completion(caller, suite.runs[-1])


def update(caller: Caller, run: CheckRun, changes: Json) -> None:
    if _acting_app(caller, run.repo) is not run.check_suite.app:
        raise Refusal(403, "Invalid app_id: a check run can only be modified by its own App.")
    _must_be_concluded({"conclusion": run.conclusion} | changes)
    before = run.conclusion
    _apply(caller, run, changes)
    if run.conclusion != before:
        _announce_completion(caller, run)


def rerequest(caller: Caller, run: CheckRun) -> None:
    """The Re-run button. Only the run's own App hears of it."""
    caller.must_write(run.repo, "checks")
    _announce(caller, run, "rerequested", only=run.check_suite.app)


def rerequest_suite(caller: Caller, suite: CheckSuite) -> None:
    caller.must_write(suite.repo, "checks")
    _announce_suite(caller, suite, "rerequested")


def set_status(caller: Caller, commit: git.Commit, status: StatusContext) -> None:
    repo = status.repo
    caller.must_write(repo, "statuses")
    repo.statuses.setdefault(commit.sha, []).append(caller.world.add(status))
    about = {"sha": commit.sha, "name": repo.name_with_owner, "commit": shapes.commit(repo, commit)}
    fields = {key: value for key, value in shapes.status(status).items() if key != "node_id"}
    emit(caller, "status", repo, lambda: fields | about)


def latest_runs(repo: Repository, commit: git.Commit) -> list[CheckRun]:
    return [run for suite in repo.suites.get(commit.sha, []) for run in suite.latest]


def latest_statuses(repo: Repository, commit: git.Commit) -> list[StatusContext]:
    return list({each.context: each for each in repo.statuses.get(commit.sha, [])}.values())


def combine(outcomes: list[str]) -> str:
    return next((worst for worst in ("failure", "pending") if worst in outcomes), "success")


def _acting_app(caller: Caller, repo: Repository) -> App:
    app = caller.world.app_of(caller.account)
    if app is None:
        raise Refusal(403, "You must authenticate via a GitHub App.")
    caller.must_write(repo, "checks")
    return app


def _must_be_concluded(changes: Json) -> None:
    if changes.get("status") == "completed" and not changes.get("conclusion"):
        raise Invalid("CheckRun", "conclusion", "A completed check run needs a conclusion")


def _apply(caller: Caller, run: CheckRun, changes: Json) -> None:
    """A completed run stays completed: a request to reopen it succeeds and does not."""
    for name, value in changes.items():
        setattr(run, name, value)
    if run.conclusion:
        run.status, run.completed_at = "completed", run.completed_at or caller.now


def _announce_completion(caller: Caller, run: CheckRun) -> None:
    if run.conclusion:
        _announce(caller, run, "completed")
    if run.check_suite.conclusion:
        _announce_suite(caller, run.check_suite, "completed")


def _announce(caller: Caller, run: CheckRun, action: str, only: App | None = None) -> None:
    def payload() -> Json:
        suite = {"check_suite": shapes.check_suite(run.check_suite)}
        return {"check_run": shapes.check_run(run) | suite}

    emit(caller, f"check_run.{action}", run.repo, payload, only)


def _announce_suite(caller: Caller, suite: CheckSuite, action: str) -> None:
    def payload() -> Json:
        return {"check_suite": shapes.check_suite(suite)}

    only = None if action == "completed" else suite.app
    emit(caller, f"check_suite.{action}", suite.repo, payload, only)
