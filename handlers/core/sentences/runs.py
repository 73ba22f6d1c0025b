"""What became of a run, and why no other follows it."""

from contracts.core.text import as_code, plain
from contracts.runs.lines import LONGEST_REASON
from handlers.core.sentences import Sentences


def _needs_setup(actor: str, text: str) -> str:
    return f"{as_code(actor)} cannot work here as it is set up: {plain(text, LONGEST_REASON)}"


SENTENCES: Sentences = {
    "run-ended": "Run {number} of {actor:code} ended as {outcome}.",
    "runs-failed": "{count} runs have failed: each gave up, or left no handoff, park or question.",
    "runs-spent": "Agents have run {count} times with no person acting.",
    "last-run": "The last ended with: {text:text}",
    "needs-setup": _needs_setup,
    "resting": "{agent:code} rests until its usage limit resets.",
    "to-look-into-runs": "see why the runs do not finish it, and give it back with /next {agent}",
    "to-set-up": "fix the agent's setup and restart its runner, or give it back with /next {agent}",
}
