"""GitHub's closing keywords, which it obeys even in "This does not fix #5"."""

import re

from contracts.core.refs import ItemRef
from contracts.workflow.evidence import find_items

_KEYWORD = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?=(\S{1,200}))", re.I)
_DENIAL = re.compile(
    r"""(?: \b(?:not|never|cannot|neither|nor|no\ longer|(?:does|do|did|wo|ca)nt) | n['\u2019]t
          | \b(?:fails?|failed|unable)\ to | \b(?:partly|partially|partial) )
        (?:[\s*_]+(?:(?!only)\w+ly|yet|quite|itself|by\ itself|alone|a|be|to|in\ fact
            |meant|intended|intend|going|enough|try|attempt|claim))*
        [\s*_]+(?:auto-?)?$""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOK_BACK = 80


def denies_closing(text: str, written_in: str, issue: ItemRef) -> bool:
    """Whether `text`, in the repository `written_in`, names `issue` only as what it leaves open."""
    leads = [
        text[max(keyword.start() - _LOOK_BACK, 0) : keyword.start()]
        for keyword in _KEYWORD.finditer(text)
        if issue in find_items(keyword[1], written_in)
    ]
    return bool(leads) and all(_DENIAL.search(lead) for lead in leads)
