"""The sentence for each reason that a record can hold. A code is stored, so it never changes.

Each is safe Markdown, in which `{name:code}` and `{name:text}` escape a value. A code that starts
with `to-` is an action, and is plain text, as the actions that users type are.
"""

from collections.abc import Callable

Sentences = dict[str, str | Callable[..., str]]
