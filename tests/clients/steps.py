"""What a script can have the model do, and what it is told."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Shell:
    command: str


@dataclass
class Write:
    """With the client's own tool for editing. The path is relative to where the client runs."""

    path: str
    text: str


@dataclass
class Mcp:
    server: str
    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Native:
    """A call to one of the client's tools, as its wire format has it."""

    tool: str
    arguments: dict | str


@dataclass
class Say:
    """It ends the turn."""

    text: str


@dataclass
class Hang:
    """No answer ever comes."""


@dataclass
class UsageLimit:
    """The subscription is used up."""

    resets_at: datetime


@dataclass
class Sent:
    """One request to the model."""

    body: dict
    session: str | None
    prompts: list[str]
    """Each message in the user's role, oldest first. A client adds some of its own."""
    answered: str | None
    """The id of the call that this request answers, unless it brings a new prompt."""
    result: str
    has_tools: bool

    @property
    def prompt(self):
        return self.prompts[-1]

    @property
    def text(self):
        """All of it: instructions, history, and what hooks and skills added."""
        return "\n".join(_strings(self.body))


def text_of(content):
    """Both formats give content as a string, or as a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if "text" in block)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
