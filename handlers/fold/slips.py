"""The one short reply to a comment that was meant as a command or an answer, and is neither."""

from contracts.core.text import as_code
from contracts.workflow.events import Commanded

SLIPS = frozenset({"misspelt", "misplaced", "corrected", "doubtful"})
LONGEST_SHOWN = 120


def advice_on(event: Commanded) -> str:
    """The line holds the likely command."""
    line = event.line
    words = [f"/{line.name}", line.text, *(f"{key}={it}" for key, it in line.options.items())]
    whole = " ".join(filter(None, words))
    likely = as_code(whole if len(whole) <= LONGEST_SHOWN else f"/{line.name} …", LONGEST_SHOWN)
    match event.fault:
        case "misspelt":
            return f"was not run. Did you mean {likely}? Post it in a new comment."
        case "misplaced":
            return (
                "was not run, as Markdown makes it part of the quote or list above it. "
                f"Post {likely} in a new comment, or after a blank line."
            )
        case "corrected":
            return f"was edited, and an edit runs nothing. Post {likely} in a new comment."
    return "was not taken as the answer. Reply `yes` or `no`, or post `/answer TEXT`."
