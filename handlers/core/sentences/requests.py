"""What became of a question."""

from contracts.core.text import as_code, one_line, plain
from contracts.requests.model import QUOTED_ANSWER
from handlers.core.sentences import Sentences


def _answered(by: str, request: str, text: str) -> str:
    start = f"{as_code(by)} answered {request}".rstrip()
    if not text:
        return f"{start}, in a private repository."
    quoted = one_line(text, QUOTED_ANSWER)
    is_cut = quoted.endswith("…") and len(quoted) >= QUOTED_ANSWER - 1
    rest = " Read the rest on the request before you act on it." if is_cut else ""
    return f"{start}: \u201c{plain(quoted, QUOTED_ANSWER)}\u201d{rest}"


SENTENCES: Sentences = {
    "asked": "Asked {who:code}, as {request}: {question:text}",
    "asks": "{asker:code} asks: {question:text}",
    "awaits-answer": "Reply `yes`, `no` or `/answer TEXT`.",
    "answered": _answered,
    "put-off": "{by:code} has not decided yet: {text:text}",
    "asked-back": "{by:code} has not decided, and asks in return: {text:text}",
    "clarified": "{by:code} has replied to your question.",
    "in-use": "It waits while {asker:code} works on {item:code}.",
    "out-of-use": "{asker:code} no longer works on {item:code}, and has not settled this.",
    "request-not-opened": "The request has not been opened yet. The App keeps trying.",
    "request-closed": "Request {request}, {item:code}, was closed.",
    "request-closed-unanswered": "Request {request}, {item:code}, was closed without an answer.",
    "request-gone": "Request {request}, {item:code}, was deleted or moved.",
    "request-gone-unanswered": (
        "Request {request}, {item:code}, was deleted or moved without an answer."
    ),
    "to-answer": "answer {request}",
    "to-use-answer": "use the answer, and resolve {request}",
    "to-clarify": "reply to the question on {request}",
    "to-resolve": "resolve {request}",
}
