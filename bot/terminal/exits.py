"""Exit codes."""

from bot.config.environment import SettingsError
from bot.engine.state.second_writer import SecondWriter
from bot.github.http.errors import GitHubError, Unavailable
from contracts.core.base import InputError

FOUND_OR_REFUSED = 1
WRONG_USAGE = 2
NO_ANSWER = 3
STOOD_DOWN = 4

EXIT_CODES = {"accepted": 0, "refused": FOUND_OR_REFUSED, "unanswered": NO_ANSWER}
"""By the outcome of a comment command."""


def exit_code(error: Exception) -> int | None:
    """None for a fault of Wakeline's own, which deserves its traceback."""
    match error:
        case SettingsError() | InputError():
            return WRONG_USAGE
        case SecondWriter():
            return STOOD_DOWN
        case Unavailable():
            return NO_ANSWER
        case GitHubError():
            return FOUND_OR_REFUSED
    return None
