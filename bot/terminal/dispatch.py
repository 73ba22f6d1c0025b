"""Runs one command out of a table, importing no other, so that the program starts quickly."""

import gc
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperGroup

# name -> ("module:attribute", one line of help). The attribute is a function, or a `typer.Typer`
# for a command with subcommands.
Commands = Mapping[str, tuple[str, str]]


def dispatch(app: typer.Typer, commands: Commands, program: str, args: Sequence[str]) -> None:
    """Exits with the command's code. A failure that users can fix is one line on stderr."""
    for name, (target, summary) in commands.items():
        command = _load(target) if name in args else _only_listed
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name, help=command.__doc__ or summary, short_help=summary)(command)
    try:
        app(args, prog_name=program)
    except Exception as error:
        from bot.terminal.exits import exit_code

        if (code := exit_code(error)) is None:
            raise
        typer.echo(f"{program}: {' '.join(str(error).split())}", err=True)
        sys.exit(code)


@contextmanager
def loading() -> Iterator[None]:
    """Modules stay for good, so the garbage collector need not search them, now or at the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@loading()
def _load(target: str) -> Any:
    return resolve_name(target)


def new_program(description: str, sections: Mapping[str, str] | None = None) -> typer.Typer:
    """`sections` groups the help: under each heading, the names of its commands."""
    # Rich's help takes longer to import than all the rest, and its tracebacks can show secrets.
    return typer.Typer(
        cls=_in_sections(sections or {}),
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _in_sections(sections: Mapping[str, str]) -> type[TyperGroup]:
    class Sectioned(TyperGroup):
        def format_commands(self, ctx: Any, formatter: Any) -> None:
            left = {name: it for name, it in self.commands.items() if not it.hidden}
            width = max(map(len, left), default=0)
            rest = "Other commands" if sections else "Commands"
            for heading, names in {**sections, rest: " ".join(left)}.items():
                rows = [
                    (name.ljust(width), left.pop(name).get_short_help_str(formatter.width))
                    for name in names.split()
                    if name in left
                ]
                if rows:
                    with formatter.section(heading):
                        formatter.write_dl(rows)

    return Sectioned


def _only_listed() -> None:
    pass
