"""Findings about what keeps the App itself from working. Each is the operators' at once."""

from datetime import datetime

from contracts.core.refs import ItemRef
from contracts.core.text import as_code
from contracts.policy.model import PolicyProblem
from contracts.report.findings import Finding, StallCode
from contracts.workflow.actors import OPERATOR


def bad_policy(
    problem: PolicyProblem, source: str, repo: str, meanwhile: str, since: datetime, *, hide: bool
) -> Finding:
    """`source` holds the file. With `hide`, the readers of `repo` may not see what it says."""
    place = as_code(f"{problem.path}:{problem.line}" if problem.line else problem.path)
    if source != repo:
        place += f" in {as_code(source)}"
    message, fix = problem.message, problem.fix
    if problem.line and hide:
        message, fix = "It is not valid.", "Run `wakeline policy check` in that repository."
    what = f"{place}: {message} {meanwhile}"
    return _finding(StallCode.BAD_POLICY, None, f"{source} {problem.line}", since, what, fix)


def keeps_failing(item: ItemRef, since: datetime) -> Finding:
    """An error's own text can hold anything, so it stays in the log."""
    what = "The App keeps failing on this item, so its commands and wakes may have no effect."
    fix = "Find the item in the App's log, which has the error, and run `wakeline doctor`."
    return _finding(StallCode.UNWRITABLE, item, "failing", since, what, fix)


def unusable_board(what: str, fix: str, since: datetime) -> Finding:
    return _finding(StallCode.UNWRITABLE, None, "board", since, what, fix)


def _finding(
    code: StallCode, item: ItemRef | None, about: str, since: datetime, what: str, fix: str
) -> Finding:
    return Finding(
        code=code,
        item=item,
        about=about,
        since=since,
        counts_from=since,
        owner=OPERATOR,
        what=what,
        fix=fix,
    )
