"""Why merged work is still open."""

from handlers.core.sentences import Sentences

SENTENCES: Sentences = {
    "awaits-evidence": "It is merged. Post `/evidence behavior LINK` once it works.",
    "revisit-due": "It is time to revisit the decision.",
    "revisit-too-long": "Its line can hold {limit} characters.",
    "revisit-on-event": "Give a time, such as `12w`, or an item to wait for.",
    "to-show-use": "show that it is in use",
    "to-revisit": "revisit the decision",
}
