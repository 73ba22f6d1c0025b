"""The evidence that a command's text gives."""

from contracts.base import InputError
from contracts.evidence import EVIDENCE, Evidence, find_links
from contracts.text import code
from handlers.context import Context

_NOUNS = {"pull": "pull request ", "issue": "issue ", "commit": "commit ", "run": ""}


def evidence_in(text: str, ctx: Context) -> list[Evidence]:
    """What the text points to, issues included. Raises `InputError` for a link that is dead."""
    found = []
    for link in find_links(text, ctx.repo):
        evidence = ctx.fact(EVIDENCE, link)
        if evidence.exists:
            found.append(evidence)
        elif evidence.outside:
            raise InputError(
                f"The App is not installed on {code(link.repo)}, so it cannot read that back."
            )
        elif not link.bare or len(link.id) == 40:
            raise InputError(f"GitHub knows no {name_of(evidence, ctx.repo)}.")
    return list(dict.fromkeys(found))


def name_of(evidence: Evidence, repo: str) -> str:
    """Safe Markdown that leaves no trace on the thing that it names."""
    name = code(evidence.seen_from(repo))
    return _NOUNS[evidence.kind] + (f"[{name}]({evidence.url})" if evidence.url else name)
