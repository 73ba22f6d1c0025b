"""What it means that GitHub hid an object, and what would show it."""

from bot.doctor.result import Result, ok, warning
from bot.github.http.hidden import Hidden
from handlers.views.hidden import EXPLANATIONS

_FORK = "Installing the App on that repository would show it."
_RULES = warning(
    "The branch's rules are hidden.",
    "A private repository needs a paid plan for rules. Without one, set `gate: advisory`.",
)
_BY_FIELD = {
    "app": ok("A check's App is private, so Wakeline asks REST whose a verdict check is."),
    "workflowRun": warning(
        "Workflows are hidden, so a rerun of a failed job leaves its result unknown.",
        "`actions: read` would show them.",
    ),
    "statusCheckRollup": warning(*EXPLANATIONS["checks"]),
    "commits": warning(*EXPLANATIONS["checks"]),
    "blockedBy": warning(*EXPLANATIONS["blockers"]),
    "closedByPullRequestsReferences": warning(*EXPLANATIONS["pr"]),
    "requestedReviewer": ok(" ".join(EXPLANATIONS["reviewers"])),
    "closer": warning("What closed an issue is hidden, so it is no evidence.", _FORK),
    "headRepository": warning("A pull request's fork is hidden, and so are its pushes.", _FORK),
    "rules": _RULES,
    "refUpdateRule": _RULES,
}


def explain(hidden: Hidden) -> Result:
    """By the innermost field on its path that we know of."""
    known = (_BY_FIELD[name] for name in reversed(hidden.field.split(".")) if name in _BY_FIELD)
    other = warning(
        f"GitHub hides `{hidden.field}`.", "Compare the App's permissions with app.yml."
    )
    return next(known, other)
