"""Why a signal needs someone."""

from handlers.core.sentences import Sentences

SENTENCES: Sentences = {
    "signalled": "{source:code} sent a signal.",
    "signal-wake-dead": "The policy's wake cannot fire here:",
    "to-look-into-signal": "look into this signal",
}
