"""Adoption in words: on the card, and in the issue that a merged decision opens."""

from collections.abc import Iterator, Sequence

from contracts.adoption.model import Adoption, Proof, Stage, Workstream
from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.workflow.brief import MOST_WORKSTREAM_ITEMS, MOST_WORKSTREAMS, TOO_COMPLEX, Brief
from contracts.workflow.wakes import Dead, Wake
from handlers.core.evidence import name_of
from handlers.core.wakes import describe
from handlers.core.wording import words

LONGEST_LINE = 280
_STATUS = {
    "open": "is open",
    "completed": "is done",
    "merged": "is merged",
    "not-planned": "was cancelled",
    "unmerged": "was closed without merging",
    "missing": "does not exist, or the App cannot see it",
}


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    adoption, repo = record.adoption, snapshot.subject.ref.repo
    if adoption is None:
        return []
    lines = [_workstream_line(stream, repo) for stream in adoption.workstreams]
    if adoption.refusal:
        lines.append(adoption.refusal)
    if adoption.merged_at or adoption.proofs:
        lines += _stage_lines(adoption, repo, policy)
    if adoption.revisit_wake and not record.terminal:
        lines.append(revisit_text(adoption.revisit_wake, repo, policy))
    return lines


def _workstream_line(stream: Workstream, repo: str) -> str:
    items = [f"{item.ref.seen_from(repo)} {_STATUS[item.status]}" for item in stream.items]
    return f"Workstream {as_code(stream.name)}: {'; '.join(items) or '**names no item**'}"


def _stage_lines(adoption: Adoption, repo: str, policy: Policy) -> Iterator[str]:
    for stage in Stage:
        if proof := adoption.proof_of(stage):
            yield f"{stage.title()}: {proof_text(proof, repo)}, {moment(proof.at, policy.zone)}"
        else:
            yield f"{stage.title()}: no evidence"


def proof_text(proof: Proof, repo: str) -> str:
    shown = proof.shown
    what = f"<{shown}> (not read back)" if isinstance(shown, str) else name_of(shown, repo)
    return f"{what}, from {as_code(proof.by)}" if proof.by else what


def revisit_text(wake: Wake, repo: str, policy: Policy) -> str:
    if isinstance(wake, Dead):
        return f"The `Revisit` cannot fire. {words(wake.why)}"
    return f"To be revisited {describe(wake, repo, policy)}."


def workstreams_text(streams: Sequence[Workstream]) -> str:
    if not streams:
        return "It lists no workstreams."
    carried = [stream for stream in streams if not stream.uncarried]
    done = sum(all(item.status != "open" for item in stream.items) for stream in carried)
    return f"Workstreams: {len(carried)} of {len(streams)} have an item, and {done} are done."


def refusal_of(brief: Brief) -> str:
    if brief.too_many:
        return (
            f"A decision can hold {MOST_WORKSTREAMS} workstreams with {MOST_WORKSTREAM_ITEMS} "
            "items in all, so none is tracked. Group them, or split the decision."
        )
    return TOO_COMPLEX if brief.too_complex else ""


def what_is_missing(adoption: Adoption, repo: str) -> str:
    if adoption.refusal:
        return adoption.refusal
    if not adoption.uncarried:
        return "There is no evidence of behavior."
    first, *others = adoption.uncarried
    lost = first.lost
    why = (
        f"{as_code(lost.ref.seen_from(repo))} {_STATUS[lost.status]}"
        if lost
        else "it names no item"
    )
    more = f" The card lists {len(others)} more." if others else ""
    return f"Nothing carries the workstream {as_code(first.name)}: {why}.{more}"


def decision_body(path: str, url: str, brief: Brief) -> str:
    """The file's lines are copied as code, where they mention nobody and can still be read."""
    streams = [f"- {as_code(line, len(line))}" for line in brief.workstreams]
    if refusal := refusal_of(brief):
        streams = [f"- The file's workstreams were not copied. {refusal}"]
    hint = "<!-- One to a line, each with the item that carries it out, as in: - The API: #12 -->"
    revisit = brief.revisit.partition("\n")[0].replace("`", "")
    return "\n\n".join(
        [
            f"[{as_code(path, LONGEST_LINE)}]({url}) was merged. "
            "This issue stays open until there is evidence that the decision is in use.",
            "### Workstreams",
            "\n".join(streams) or hint,
            *(["### Revisit", as_code(revisit, len(revisit))] if revisit else []),
        ]
    )
