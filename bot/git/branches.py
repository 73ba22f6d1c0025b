"""An item's branch. Its name comes from the number alone, and never from text on GitHub."""

import re


def branch_for(number: int) -> str:
    return f"wakeline/{number}"


def number_in(branch: str) -> int | None:
    """The item whose branch this is, if it is one of ours."""
    found = re.fullmatch(r"wakeline/([1-9][0-9]{0,8})", branch)
    return int(found[1]) if found else None
