"""How the MCP tool `handoff` ends a turn, by what the item asks of the agent."""

from typing import NamedTuple

from contracts.core.base import InputError
from contracts.workflow.actors import OPERATOR
from handlers.claims.handoffs import Written
from handlers.prompt.duty import Duty


class Ending(NamedTuple):
    """A comment to post, and then a command to give. Either may be empty."""

    comment: str = ""
    command: str = ""
    text: str = ""
    wake: str | None = None


_NOT_BY_HANDOFF: dict[Duty, str] = {
    "review": "A review ends with a verdict. Use the tool review.",
    "merge": "It is not merged. Merge it with `gh pr merge`, or hand it off as released.",
    "claim": "Claim it first.",
}


def ending(duty: Duty, outcome: Written, summary: str, wake: str | None) -> Ending:
    """`/handoff` needs a claim. Every other turn has a command of its own that says the same."""
    if duty == "task":
        return Ending("", "handoff", f"{outcome} {summary}", wake)
    if duty == "none":
        return Ending()
    if outcome == "blocked":
        if not wake:
            raise InputError("Give `wake`: a time such as 2d, or an item such as #7.")
        return Ending("", "park", f"{wake}: {summary}")
    if outcome != "done":
        return Ending("", "not-mine", summary)
    if duty in _NOT_BY_HANDOFF:
        raise InputError(_NOT_BY_HANDOFF[duty])
    if duty in ("answer", "use-answer"):
        return Ending("", "answer" if duty == "answer" else "resolve", summary)
    return Ending(summary, "next", OPERATOR) if duty == "turn" else Ending(summary)
