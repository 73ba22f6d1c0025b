"""Runs one command out of a table, importing no other, so that the program starts quickly."""

import sys
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name

import typer

# name -> ("module:attribute", one line of help). The attribute is a function, or a `typer.Typer`
# for a command with subcommands.
Commands = Mapping[str, tuple[str, str]]


def dispatch(app: typer.Typer, commands: Commands, program: str, args: Sequence[str]) -> None:
    """Exits with the command's code. A failure that users can mend is one line on stderr."""
    for name, (target, summary) in commands.items():
        command = resolve_name(target) if name in args else _only_listed
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name, help=command.__doc__ or summary, short_help=summary)(command)
    try:
        app(args, prog_name=program)
    except Exception as error:
        from bot.cli.exits import exit_code

        if (code := exit_code(error)) is None:
            raise
        typer.echo(f"{program}: {' '.join(str(error).split())}", err=True)
        sys.exit(code)


def new_program(description: str) -> typer.Typer:
    # Rich's help takes longer to import than all the rest, and its tracebacks can show secrets.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _only_listed() -> None:
    pass
