"""The tables of the reference pages, made from the code. `make docs` rewrites them."""

import importlib
import pkgutil
import re
from typing import Literal, get_args, get_origin

from pydantic_core import PydanticUndefined

import bot
from bot.cli.main import COMMANDS
from bot.config.environment import EnvSettings
from contracts.policy.model import Policy
from contracts.policy.sections import Section
from contracts.workflow.labels import OPEN, STATES
from handlers.core.rule import Authority
from handlers.fold.commands import command_table
from handlers.review.table import ROWS
from tests.processes import ROOT

_TABLE = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def comment_commands():
    yield "Command", "Effect", "Only on", "Owner"
    for command in command_table().values():
        owner_may = "yes" if command.authority is Authority.OWNER else ""
        yield f"`{command.usage}`", command.summary, _where(command), owner_may


def _where(command):
    if command.states in (OPEN, STATES):
        return command.on or ""
    return (
        f"{command.on or 'items'} in {', '.join(f'`{state}`' for state in sorted(command.states))}"
    )


def turns():
    yield "The pull request", "Next", "Wakes"
    yield from ((row.text, row.party.text, row.waking.text) for row in ROWS)


def program_commands():
    yield "Command", "Does"
    yield from ((f"`wakeline {name}`", summary) for name, (_, summary) in COMMANDS.items())


def policy():
    yield "Key", "Default", "Meaning"
    yield from _policy_rows(Policy, "")


def _policy_rows(section, path):
    for name, field in section.model_fields.items():
        inner = _section_in(field.annotation)
        if inner is None:
            yield f"`{path}{name}`", _default(field), _meaning(field)
        else:
            step = {dict: ".NAME.", tuple: "[]."}.get(get_origin(field.annotation), ".")
            if step != ".":  # A plain section has nothing to say beyond its keys.
                yield f"`{path}{name}`", "", field.description
            yield from _policy_rows(inner, f"{path}{name}{step}")


def _section_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _meaning(field):
    if get_origin(field.annotation) is not Literal:
        return field.description
    choices = " or ".join(f"`{choice}`" for choice in get_args(field.annotation))
    return f"{choices}. {field.description}"


def _default(field):
    if field.default is PydanticUndefined:
        return "required"
    if field.default in (None, (), "", {}, frozenset()):
        return ""
    return f"`{_as_typed(field.default)}`"


def _as_typed(value):
    if isinstance(value, tuple):
        return f"[{', '.join(value)}]"
    return str(value).lower() if isinstance(value, bool) else value


def settings():
    for module in pkgutil.walk_packages(bot.__path__, "bot."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    yield "Variable", "Default", "Meaning"
    ours = (kind for kind in EnvSettings.__subclasses__() if kind.__module__.startswith("bot."))
    for kind in sorted(
        ours, key=lambda kind: (kind.__module__ != "bot.config.settings", kind.__name__)
    ):
        for field in kind.model_fields.values():
            names = getattr(field.validation_alias, "choices", [field.validation_alias])
            yield ", ".join(f"`{name}`" for name in names), _default(field), field.description


_TABLES = {
    rows.__name__: rows for rows in (comment_commands, program_commands, turns, policy, settings)
}


def _table(rows):
    head, *body = ("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |\n" for row in rows)
    return "".join([head, "|---" * head.count(" | ") + "|---|\n", *body])


def regenerated(text):
    return _TABLE.sub(lambda found: found[1] + _table(_TABLES[found[2]]()) + found[3], text)


if __name__ == "__main__":
    for page in (ROOT / "docs").glob("*.md"):
        page.write_text(regenerated(page.read_text()))
