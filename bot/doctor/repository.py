"""One repository's policy, branch rules and board."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from bot.doctor.result import Result, ok, problem, skipped, warning
from bot.github import Gateway, GitHubError
from bot.github.board import BoardProblem, flaw_in, read_board
from bot.github.nodes import AppIdentity
from bot.github.reader import Listing, Reader
from bot.github.snapshots import Reading
from bot.reading.repository import Repository
from contracts.policy.model import POLICY_PATH
from contracts.snapshot import CHECK_NAME

_EPOCH = datetime.fromtimestamp(0, UTC)


def check_writable(repo: Repository) -> Result:
    if repo.archived:
        return problem("It is archived, so nothing can be written.", "Unarchive it.")
    if not repo.has_issues:
        fix = "Turn on Issues under Settings > General."
        return problem("Issues are off, so there can be no stall report.", fix)
    return ok("It takes issues and comments.")


async def recall_policy(gateway: Gateway, repo: Repository, app: AppIdentity) -> None:
    """Where none is to be seen, the latest cards tell whether there was one."""
    if repo.in_force.source:
        return
    reader, latest = Reader(gateway), Listing("any", since=_EPOCH, size=25)
    with suppress(GitHubError):  # The probes say what is wrong with a query.
        readings = [
            Reading(repo.name, it) for it in await anext(reader.pages(repo.node_id, latest))
        ]
        await reader.fetch_cards(readings, app)
        for reading in readings:
            if card := reading.snapshot(app, gateway.now()).stored.card:
                repo.miss_policy(card)


def check_policy(repo: Repository, app_id: int) -> Iterator[Result]:
    in_force = repo.in_force
    if in_force.source is None:
        yield ok("There is none, so the defaults hold. `wakeline init` writes one.")
    elif not in_force.problems:
        yield ok(f"{POLICY_PATH} in {in_force.source} is valid.")
    for fault in in_force.problems:
        line = f":{fault.line}" if fault.line else ""
        yield problem(f"{in_force.source}/{fault.path}{line}: {fault.message}", fault.fix)
    if in_force.problems:
        yield warning(in_force.meanwhile, "Run `wakeline policy check` in a clone.")
    if (named := repo.policy.app_id) not in (None, app_id):
        message = f"`app_id` is {named}, so `open-work` and `audit` pass over this App's cards."
        yield problem(message, f"Set `app_id: {app_id}`.")


def check_rules(repo: Repository, app_id: int) -> Result:
    if (gate := repo.gate) is None:
        return skipped("There is no branch yet.")
    if repo.policy.gate == "advisory":
        return skipped("The policy says `gate: advisory`.")
    required = f"{gate.branch} requires {CHECK_NAME}"
    if app_id in gate.apps:
        return ok(f"{required} from this App.")
    if gate.classic:
        fix = "Under Settings > Branches, check that the rule names this App as the source."
        return warning(f"{required} by classic protection, which does not show from whom.", fix)
    if gate.hidden:
        fix = "A private repository needs a paid plan for rules. Without one, set `gate: advisory`."
        return warning(f"The rules are hidden, so nothing shows that {required}.", fix)
    fix = (
        "After the first pull request, import .github/wakeline-ruleset.json under Settings > "
        f"Rules. If that file is missing, `wakeline init --app-id {app_id}` writes it."
    )
    if not gate.apps:
        fix += " On a plan without rules, set `gate: advisory` in the policy."
        return problem(f"No ruleset on {gate.branch} requires {CHECK_NAME}.", fix)
    source = "any source, so any writer can pass it" if None in gate.apps else "another App"
    return problem(f"{required} from {source}.", fix)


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
