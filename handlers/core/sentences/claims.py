"""What became of a task, and what keeps it from being claimed."""

from contracts.workflow.brief import TOO_COMPLEX
from handlers.core.sentences import Sentences


def _lacks(headings: str) -> str:
    names = " and ".join(f"`### {heading}`" for heading in headings.split())
    return f"The brief lacks {names}, which a claim needs."


SENTENCES: Sentences = {
    "claimed": "",
    "no-claim": "Nobody holds a claim.",
    "claim-ended": "That ends the claim of {actor:code}.",
    "released": "The claim of {actor:code} is released, and {lane:code} is next.",
    "lease-expired": "The lease of {actor:code} ran out with no handoff.",
    "happened-again": "That has happened {count} times.",
    "handed-off": "{actor:code} handed off as {outcome}: {summary:text}",
    "sub-issues-ended": "Its last sub-issue has ended.",
    "lane-idle": "Nobody claimed it in {length}.",
    "research-asked": "Research: {question:text}",
    "under-research": "It is under research.",
    "research-done": "Research is done: {tally}.",
    "research-withdrawn": "The question was withdrawn.",
    "brief-too-complex": TOO_COMPLEX,
    "brief-lacks": _lacks,
    "bad-weight": "The brief's weight is {weight:code}, not `light` or `heavy`.",
    "edited": "{author:code}, who has no write access, edited it after it was made ready.",
    "edited-by-ghost": "Its author, who has no write access, edited it after it was made ready.",
    "to-see-through": "see the change through",
    "to-accept": "check the result, and /accept it",
    "to-decide-on-retry": "decide whether to try again",
    "to-rework": "rework {pull}",
}
