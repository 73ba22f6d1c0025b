"""Why a command, a label or a route passed the turn."""

from handlers.core.sentences import Sentences

SENTENCES: Sentences = {
    "labelled": "{label:code} put on.",
    "unlabelled": "{label:code} taken off.",
    "passed": "Passed to {to:code}, who wakes {when}.",
    "taken": "Took the turn: {action:text}",
    "parked": "Parked; wakes {when}.",
    "declined": "Declined by {by:code}: {text:text}",
    "sole-assignee": "{owner:code} is next, the sole assignee.",
    "assigned": "It was assigned to {owner:code}.",
    "by-route": "{owner:code} is next, by its route.",
    "routed": "Its route names you.",
    "route-wake-dead": "The route's wake cannot fire here:",
    "ended": "",
    "reopened": "It was reopened.",
}
