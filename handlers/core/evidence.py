"""The evidence that a command's text gives."""

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.workflow.evidence import EVIDENCE, MOST_LINKS, Evidence, Link, find_links
from handlers.core.context import Context

_NOUNS = {"pull": "pull request ", "issue": "issue ", "commit": "commit ", "run": ""}


def links_in(text: str, ctx: Context) -> list[Link]:
    """All of them. Raises `InputError` if they are too many to read back."""
    links = find_links(text, ctx.repo)
    if len(links) > MOST_LINKS:
        raise InputError(f"A command can hold {MOST_LINKS} links, and this one has {len(links)}.")
    return links


def evidence_in(text: str, ctx: Context) -> list[Evidence]:
    """What the text points to, issues included. Raises `InputError` for a link that is dead."""
    found = []
    for link in links_in(text, ctx):
        evidence = ctx.fact(EVIDENCE, link)
        if evidence.exists:
            found.append(evidence)
        elif evidence.outside:
            raise InputError(
                f"The App is not installed on {as_code(link.repo)}, so it cannot read that back."
            )
        elif not link.bare or len(link.id) == 40:
            raise InputError(f"GitHub knows no {name_of(evidence, ctx.repo)}.")
    return list(dict.fromkeys(found))


def name_of(evidence: Evidence, repo: str) -> str:
    """Safe Markdown that leaves no trace on the thing that it names."""
    name = as_code(evidence.seen_from(repo))
    return _NOUNS[evidence.kind] + (f"[{name}]({evidence.url})" if evidence.url else name)
