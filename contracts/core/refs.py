"""Names of things on GitHub."""

import re
from typing import Any, NamedTuple, NewType, Self

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from contracts.core.base import InputError

Sha = NewType("Sha", str)

TEAM_NAME = r"[a-z0-9][a-z0-9_-]{0,38}/[a-z0-9_][a-z0-9_-]{0,99}"
REPO_NAME = r"[A-Za-z0-9][\w-]{0,38}/(?!\.\.?(?![\w.-]))[\w.-]{1,100}"
_ITEM = re.compile(
    rf"(?:https?://[^/\s]+/(?P<linked>{REPO_NAME})/(?:issues|pull)/|(?P<named>{REPO_NAME})?#)"
    r"(?P<number>[1-9]\d{0,8})(?(linked)(?:[/?#]\S*)?)",
    re.ASCII,
)


class ItemRef(NamedTuple):
    """An issue or pull request. `repo` is in lower case, since GitHub ignores case."""

    repo: str
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    def seen_from(self, repo: str) -> str:
        """The shortest spelling that GitHub links correctly inside `repo`."""
        return f"#{self.number}" if repo == self.repo else str(self)

    @classmethod
    def parse(cls, text: str, here: str | None = None) -> Self:
        """Read `owner/name#12`, a URL, or `#12` in the repository `here`."""
        match = _ITEM.fullmatch(text.strip())
        repo = match and (match["linked"] or match["named"] or here)
        if not match or not repo:
            raise InputError("Name an item as `owner/name#12` or by its URL.")
        return cls(repo.lower(), int(match["number"]))

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, __: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda value: value if isinstance(value, cls) else cls.parse(str(value)),
            serialization=core_schema.to_string_ser_schema(),
        )


def short(sha: str) -> str:
    return sha[:7]


def repo_url(pull_url: str) -> str:
    """Empty unless the address is of a pull request, or of something on one."""
    return pull_url.rpartition("/pull/")[0]


def compare_url(pull_url: str, heads: str = "") -> str:
    return f"{repo_url(pull_url)}/compare/{heads}"


def changes_url(pull_url: str, old: str, new: str) -> str:
    """Two dots compare the trees, which shows what a force-push changed too."""
    return compare_url(pull_url, f"{old}..{new}")


def is_team_name(name: str) -> bool:
    return "/" in name and re.fullmatch(TEAM_NAME, name) is not None
