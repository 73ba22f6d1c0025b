"""Commands as a repository spells them."""

import re

from contracts.policy.model import Policy
from handlers.core.addressees import as_name_for
from handlers.fold.as_names import with_as_name
from handlers.fold.commands import command_table


def addressed(markdown: str, reader: str | None, policy: Policy) -> str:
    """With the `as=` that this owner's commands need. None stands for the operators."""
    return with_as_name(markdown, as_name_for(reader, policy))


def with_prefix(markdown: str, policy: Policy) -> str:
    """Rules write `/park`. Where the policy sets a prefix, people must read `/wl park`."""
    if not policy.commands.prefix:
        return markdown
    names = "|".join(map(re.escape, command_table()))
    return re.sub(rf"(?m)(^|`)/(?=(?:{names})\b)", rf"\1/{policy.commands.prefix} ", markdown)
