"""What rules may ask about how a pull request's commits relate. None means that GitHub did not say.

Each costs requests, so it is asked only while a verdict depends on it.
"""

from contracts.core.refs import Sha
from contracts.workflow.facts import Fact

SAME_CHANGE = Fact[bool | None]("same-change", bool | None)
"""Whether `OLD..NEW`, each from its merge base, take the same paths between the same contents."""
BEFORE_MERGES = Fact[tuple[Sha, ...] | None]("before-merges", tuple[Sha, ...] | None)
"""The commits that the given one adds only merges of the base to, newest first."""
FULL_SHA = Fact[Sha | None]("full-sha", Sha | None)
"""The commit that an abbreviation names, unless the base has it."""

UNANSWERED = {fact.name: None for fact in (SAME_CHANGE, BEFORE_MERGES, FULL_SHA)}
"""For a history that holds no commits. These answers carry no verdict."""
