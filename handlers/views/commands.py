"""Commands as a repository spells them."""

import re

from contracts.policy.model import Policy
from handlers.core.addressees import stamp_for
from handlers.fold.commands import command_table
from handlers.fold.stamps import stamped


def addressed(markdown: str, reader: str | None, policy: Policy) -> str:
    """With the `as=` that this owner's commands need. None stands for the operators."""
    return stamped(markdown, stamp_for(reader, policy))


def with_prefix(markdown: str, policy: Policy) -> str:
    """Rules write `/park`. Where the policy sets a prefix, people must read `/wl park`."""
    if not policy.commands.prefix:
        return markdown
    names = "|".join(map(re.escape, command_table()))
    return re.sub(rf"(?m)(^|`)/(?=(?:{names})\b)", rf"\1/{policy.commands.prefix} ", markdown)
