"""One repository's policy, branch rules and board."""

from collections.abc import Iterator

from bot.doctor.result import Result, ok, problem, skipped, warning
from bot.engine.repository import Repository
from bot.github import Forbidden, Gateway
from bot.github.board import BoardProblem, flaw_in, read_board
from contracts.policy import POLICY_PATH
from contracts.snapshot import CHECK_NAME


def check_writable(repo: Repository) -> Result:
    if repo.archived:
        return problem("It is archived, so nothing can be written.", "Unarchive it.")
    if not repo.has_issues:
        fix = "Turn on Issues under Settings > General."
        return problem("Issues are off, so there can be no stall report.", fix)
    return ok("It takes issues and comments.")


def check_policy(repo: Repository) -> Iterator[Result]:
    in_force = repo.in_force
    if in_force.source is None:
        yield ok("There is none, so the defaults hold. `wakeline init` writes one.")
    elif not in_force.problems:
        yield ok(f"{POLICY_PATH} in {in_force.source} is valid.")
    for fault in in_force.problems:
        yield problem(f"{in_force.source}/{fault.path}:{fault.line}: {fault.message}", fault.fix)
    if in_force.problems:
        meanwhile = "its last valid version holds" if in_force.usable else "no check passes"
        yield warning(
            f"Until it is mended, {meanwhile}.", "Run `wakeline policy check` in a clone."
        )


async def check_rules(gateway: Gateway, repo: Repository, app_id: int) -> Result:
    branch = repo.default_branch
    if repo.policy.gate == "advisory" or branch is None:
        return skipped("The policy says `gate: advisory`." if branch else "There is no branch yet.")
    try:
        trusted = await _apps_trusted(gateway, repo.name, branch)
    except Forbidden:
        fix = "On a plan without branch rules, set `gate: advisory` in the policy."
        return problem(f"GitHub does not show the rules of {branch}.", fix)
    if app_id in trusted:
        return ok(f"{branch} requires {CHECK_NAME} from this App.")
    fix = f"Run `wakeline init --app-id {app_id}`, and import its ruleset under Settings > Rules."
    if not trusted:
        return problem(f"No ruleset on {branch} requires {CHECK_NAME}.", fix)
    source = "any source, so any writer can pass it" if None in trusted else "another App"
    return problem(f"{branch} requires {CHECK_NAME} from {source}.", fix)


async def _apps_trusted(gateway: Gateway, repo: str, branch: str) -> list[int | None]:
    route = "/repos/{owner}/{repo}/rules/branches/{branch}"
    return [
        check.get("integration_id")
        async for rule in gateway.pages(route, repo=repo, branch=branch)
        if rule["type"] == "required_status_checks"
        for check in rule["parameters"]["required_status_checks"]
        if check["context"] == CHECK_NAME
    ]


async def check_board(gateway: Gateway, repo: Repository) -> Result:
    if (board := repo.policy.board) is None:
        return skipped("The policy names none.")
    try:
        layout, _ = await read_board(gateway, board)
    except BoardProblem as fault:
        return problem(str(fault), fault.fix)
    if flaw := flaw_in(board, layout):
        return problem(str(flaw), flaw.fix)
    return ok(f"Project {board.number} of {board.org} is at {layout.url}")
