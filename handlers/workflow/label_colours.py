"""The colour and description that a label is created with."""

from contracts.workflow.labels import Family, Label, State

_STATES = {
    State.BACKLOG: ("ededed", "Not started, and not ready to be"),
    State.RESEARCH: ("d4c5f9", "A question must be settled first"),
    State.READY: ("c2e0c6", "Ready to be claimed"),
    State.IN_PROGRESS: ("fef2c0", "Being worked on"),
    State.IN_REVIEW: ("bfdadc", "Waiting for a verdict"),
    State.ADOPTING: ("c5def5", "Merged, and not yet shown to be in use"),
    State.PENDING: ("fef2c0", "Asked, and not yet acted on"),
    State.DONE: ("0e8a16", "Finished"),
    State.FAILED: ("b60205", "Tried, and given up"),
    State.CANCELLED: ("cfd3d7", "No longer wanted"),
    State.RESOLVED: ("0e8a16", "Answered and acted on"),
}
_WAKES = {
    "time": "Wakes at the time on the card",
    "reply": "Wakes when someone else comments",
    "blockers": "Wakes when all its blockers have closed",
    "pr": "Wakes when its pull request merges or closes",
    "ci": "Wakes when the other checks finish",
    "claim": "Wakes when its lane has been idle too long",
    "lease": "Wakes when the claim runs out",
}


def appearance(label: Label) -> tuple[str, str]:
    match label:
        case Label(Family.TYPE, kind):
            return "e4e669", f"Wakeline treats this as a {kind}"
        case Label(Family.STATE, state):
            return _STATES[State(state)]
        case Label(Family.NEXT, owner):
            return "1d76db", f"{owner} acts next"
        case Label(Family.WAKE, "now"):
            return "fbca04", "It is the next owner's turn"
        case Label(Family.WAKE, when):
            return "f9d0c4", _WAKES.get(when, f"Wakes at or after {when}")
    return "d93f0b", "Listed in the stall report"
