"""The routes under /_sandbox/: what GitHub's web pages, git and bad luck do outside the API."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from aiohttp import web
from pydantic import Field

from bot.sandbox import auth, git, objects, shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import auto_merge, checks, hosting, items, projects, pushes, timeline
from bot.sandbox.actions.labels import named as labels_named
from bot.sandbox.api import Api, read_json, refused, respond
from bot.sandbox.ci import Job, WorkflowRun
from bot.sandbox.clock import stamp
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.events import emit
from bot.sandbox.model import Issue, PullRequestReview, Repository, Ruleset
from bot.sandbox.routing import Reply, Routes
from bot.sandbox.world import World

Role = Literal["none", "read", "triage", "write", "maintain", "admin"]

STARTING_ROLES = {"lead": "admin", "dev": "write", "qa": "write", "visitor": "read"}
REQUIRED_CHECK = "wakeline/verdict"
CENTURY = 100 * 365 * 86400

routes = Routes()


def routes_for(api: Api) -> list[web.RouteDef]:
    async def requests(request: web.Request) -> web.Response:
        if request.method == "DELETE":
            api.log.clear()
        return web.json_response([asdict(entry) for entry in api.log])

    async def delivered(_: web.Request) -> web.Response:
        await api.world.webhooks.delivered()
        return web.json_response({})

    async def other(request: web.Request) -> web.Response:
        try:
            route, _ = routes.match(request.method, "/" + request.match_info["name"])
            given = read_json(await request.read())
            result = route(_acting(api.world, given.pop("as", None), route.template), given)
        except Refusal as refusal:
            return respond(refused(refusal))
        auto_merge.advance(api.world)
        return respond(Reply({} if result is None else result))

    return [
        web.get("/_sandbox/requests", requests),
        web.delete("/_sandbox/requests", requests),
        web.get("/_sandbox/delivered", delivered),
        web.route("*", "/_sandbox/{name:.*}", other),
    ]


def settings(world: World) -> dict[str, str]:
    return {
        "GITHUB_API_URL": world.site.url,
        "GITHUB_APP_ID": str(world.app.id),
        "GITHUB_PRIVATE_KEY": auth.private_key_pem(world.app),
        "GITHUB_WEBHOOK_SECRET": world.app.webhook_secret,
        "WAKELINE_WRITE_INTERVAL": "0",
    }


@routes.on("GET /env")
def env(caller: Caller) -> Json:
    return settings(caller.world)


@routes.on("POST /clock")
def advance_clock(caller: Caller, advance: Annotated[float, Field(ge=0, le=CENTURY)]) -> Json:
    caller.world.clock.advance(advance)
    return {"now": caller.now}


@routes.on("POST /faults")
def merge_faults(caller: Caller, **changes: Any) -> Json:
    faults = caller.world.faults
    faults.merge(changes)
    is_due_now = "expire_tokens_after" in changes and faults.settings.expire_tokens_after == 0
    if is_due_now and faults.tokens_expire():
        auth.expire_tokens(caller.world)
    return show_faults(caller)


@routes.on("GET /faults")
def show_faults(caller: Caller) -> Json:
    return caller.world.faults.settings.model_dump()


@routes.on("DELETE /faults")
def clear_faults(caller: Caller) -> None:
    caller.world.faults.reset()


@routes.on("POST /push")
def push(
    caller: Caller,
    repo: str,
    branch: Annotated[str, Field(min_length=1)],
    files: dict[str, str | None] | None = None,
    force: bool = False,
    from_: str | None = None,
    sha: str | None = None,
    message: str = "Update files",
    merge: str | None = None,
) -> Json:
    """A forced push with neither `from` nor `sha` amends the branch's last commit.

    With `merge`, the new commit merges that branch or SHA, and `files` are changed on top.
    That resolves any conflict in them.
    """
    target = caller.world.repo(repo)
    if target.is_archived:
        raise Refusal(403, "Repository was archived so is read-only.")
    tip = target.branches.get(branch)
    if tip is None:
        pushes.must_be_new_name(target, branch)
    start = _commit(target, sha or from_ or (branch if tip else "HEAD"))
    if tip and not force and tip not in git.history(start):
        raise Refusal(422, "Update is not a fast forward. Pass force: true.")
    amends = force and tip is not None and from_ is None
    parents = start.parents if amends and start.parents else [start]
    merged = [_commit(target, merge)] if merge else []
    before = git.merged_files(start, merged[0], files or ()) if merged else start.files
    if before is None:
        raise Refusal(422, "Merge conflict")
    parents = [*parents, *merged]
    tree = {path: text for path, text in (before | (files or {})).items() if text is not None}
    if (path := objects.misfit(tree, tree.keys() - before.keys())) is not None:
        raise Refusal(422, f"A git tree cannot hold the path {path!r}")
    with pushes.taking_time(caller):
        new = start if sha else caller.world.commit(target, parents, tree, message, caller.account)
        pushes.move(caller, target, branch, new)
    return {"sha": new.sha}


@routes.on("POST /accounts")
def create_account(
    caller: Caller, login: str, type: Literal["User", "Organization"] = "User"
) -> Json:
    world = caller.world
    if login.endswith("[bot]"):
        return shapes.user(hosting.create_app(world, login[:-5], caller.account).bot)
    return shapes.user(hosting.create_account(world, login, type))


@routes.on("POST /accounts/delete")
def delete_account(caller: Caller, login: str) -> None:
    hosting.delete_account(caller.world, caller.world.account(login))


@routes.on("POST /permission")
def set_permission(caller: Caller, repo: str, login: str, permission: Role) -> None:
    roles, account = caller.world.repo(repo).roles, caller.world.account(login)
    roles[account] = permission
    if permission == "none":
        del roles[account]


@routes.on("POST /repos")
def create_repo(
    caller: Caller,
    repo: str,
    private: bool = False,
    fork_of: str | None = None,
    installed: bool | None = None,
    default_branch: str = "main",
) -> Json:
    """The starting accounts have their roles in it, and an unknown owner is a new organisation."""
    world, (login, _, name) = caller.world, repo.partition("/")
    owner = world.accounts.get(login.lower()) or hosting.create_account(
        world, login, "Organization"
    )
    staff = {} if fork_of else STARTING_ROLES
    roles = {world.accounts[who]: role for who, role in staff.items() if who in world.accounts}
    created = Repository(
        owner=owner,
        name=name,
        is_private=private,
        parent=world.repo(fork_of) if fork_of else None,
        default_branch=default_branch,
        roles=roles | ({owner: "admin"} if owner.kind == "User" else {}),
    )
    hosting.create_repo(world, created)
    if not fork_of if installed is None else installed:
        set_ruleset(caller, repo)
        hosting.install(caller, world.app, owner, [created])
    return shapes.repository(created)


@routes.on("POST /installations")
def change_installation(
    caller: Caller,
    account: str,
    app: str | None = None,
    add: list[str] | None = None,
    remove: list[str] | None = None,
    suspended: bool | None = None,
    permissions: dict[str, Literal["read", "write"] | None] | None = None,
    created_at: datetime | None = None,
    deleted: bool = False,
) -> Json:
    """Install the App on the account if it is not yet, then make the changes that are named."""
    world = caller.world
    chosen = found(world.app_of(world.account(f"{app}[bot]"))) if app else world.app
    added = [world.repo(name) for name in add or []]
    installation = hosting.install(caller, chosen, world.account(account), added)
    hosting.select_repos(caller, installation, [], [world.repo(name) for name in remove or []])
    if created_at:
        installation.created_at = stamp(created_at)
    if permissions:
        hosting.grant(caller, installation, dict(permissions))
    if suspended is not None:
        hosting.set_suspended(caller, installation, suspended)
    if deleted:
        hosting.uninstall(caller, installation)
    return shapes.installation(installation)


@routes.on("POST /ruleset")
def set_ruleset(
    caller: Caller,
    repo: str,
    rules: list[Json] | None = None,
    branches: list[str] | None = None,
    admins_bypass: bool = True,
) -> None:
    """Without `rules`, the starting rule. It replaces all of the rulesets."""
    target = caller.world.repo(repo)
    check = {"context": REQUIRED_CHECK, "integration_id": caller.world.app.id}
    parameters = {"required_status_checks": [check], "strict_required_status_checks_policy": False}
    ruleset = Ruleset(
        rules=[{"type": "required_status_checks", "parameters": parameters}]
        if rules is None
        else rules,
        branches=branches or [target.default_branch],
        admins_bypass=admins_bypass,
    )
    target.rulesets = [caller.world.add(ruleset)] if ruleset.rules else []


@routes.on("POST /projects")
def create_project(caller: Caller, owner: str, title: str = "Work") -> Json:
    project = projects.create(caller.world, caller.world.account(owner), title)
    return shapes.ids(project) | {"number": project.number}


@routes.on("POST /repoint-review")
def repoint_review(caller: Caller, review_id: int, sha: str | None) -> None:
    review = found(caller.world.by_id(PullRequestReview, review_id))
    review.commit = _commit(review.repo, sha) if sha else None


@routes.on("POST /ci")
def set_jobs(caller: Caller, repo: str, jobs: dict[str, Job]) -> None:
    """They run on every later push, and replace the earlier ones."""
    caller.world.repo(repo).jobs = jobs


@routes.on("POST /workflow-run")
def finish_workflow_run(
    caller: Caller,
    repo: str,
    name: str = "CI",
    conclusion: str | None = "success",
    branch: str | None = None,
    sha: str | None = None,
    jobs: dict[str, str | None] | None = None,
) -> Json:
    """Each of `jobs` is a check run with its conclusion, in a suite of this run's own.

    With `action_required`, they start only when a maintainer approves the run.
    """
    target = caller.world.repo(repo)
    branch = branch or target.default_branch
    commit, actor = _commit(target, sha or branch), caller.account
    run = WorkflowRun(
        repo=target, name=name, branch=branch, commit=commit, actor=actor, conclusion=conclusion
    )
    shape = shapes.workflow_run(caller.world.add(run))
    if conclusion == "action_required":
        checks.hold(caller.world, run, jobs or {})
    elif jobs:
        checks.run_jobs(caller.world, run, jobs)
    action = "completed" if conclusion else "in_progress"
    emit(caller, f"workflow_run.{action}", target, lambda: {"workflow_run": shape})
    return shape


@routes.on("POST /issues")
def create_issues(
    caller: Caller,
    repo: str,
    count: Annotated[int, Field(ge=1, le=100_000)],
    title: str = "Issue {n}",
    body: str = "",
    labels: list[str] | None = None,
) -> Json:
    """Many issues at once, with no webhooks. `{n}` in the title is each one's number."""
    world, target = caller.world, caller.world.repo(repo)
    chosen = labels_named(Caller(world, world.account("lead")), target, labels or [])
    first = items.next_number(target)
    for number in range(first, first + count):
        text = title.replace("{n}", str(number))
        issue = Issue(repo=target, number=number, author=caller.account, title=text, body=body)
        target.items[number] = world.add(issue)
        for label in chosen:
            issue.labels[label] = issue.created_at
            timeline.note(caller, issue, "LabeledEvent", label=label)
    return {"first": first, "last": first + count - 1}


def _acting(world: World, login: object, route: str) -> Caller:
    usual = "dev" if route in ("/push", "/issues", "/workflow-run") else "lead"
    return Caller(world, world.account(str(login or usual)))


def _commit(repo: Repository, ref: str) -> git.Commit:
    return found(pushes.resolve(repo, ref), f"No commit found for {ref}")
