"""The commands of `open-work`. Each imports what it needs when it runs."""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from bot.openwork.state import Scope
from bot.terminal.dispatch import dispatch, new_program

Actor = Annotated[
    str | None, typer.Option("--as", metavar="ACTOR", help="Whose work. Default: WAKELINE_ACTOR.")
]
Repos = Annotated[
    list[str] | None,
    typer.Option("--repo", metavar="REPO", help="Look only here. It can be repeated."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Timeout = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the App's answer.")
]
DISPOSITIONS = {
    "own": ("NEXT-ACTION", "Take the turn, and say what you will do next."),
    "park": ("WHEN", "Wait for a time or an event: 2d, friday 14:00, reply, until acme/app#3."),
    "close": ("[done|failed] REASON", "End it, as cancelled unless you say otherwise."),
    "not-mine": ("REASON", "Hand it to the route's owner, or else to the operators."),
}


def run(args: Sequence[str]) -> None:
    app = new_program("List an actor's open items, most urgent first, and dispose of them.")
    app.callback(invoke_without_command=True, no_args_is_help=False)(show)
    app.info.no_args_is_help = False
    for verb, (usage, summary) in DISPOSITIONS.items():
        app.command(verb, help=f"{summary}\n\nThe words are ITEM... {usage}")(_disposition(verb))
    for command in (batch, watch, install, hook):
        app.command()(command)
    dispatch(app, {}, "open-work", args)


def _scope(context: typer.Context, actor: str | None, repos: list[str] | None) -> Scope:
    """The options can stand before or after a subcommand."""
    before = context.find_root().params
    return Scope(actor or before["actor"], tuple(repos or before["repos"] or ()))


def show(
    context: typer.Context,
    actor: Actor = None,
    repos: Repos = None,
    as_json: Json = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if anything needs a disposition.")
    ] = False,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Show who needs what, and what each agent is doing.")
    ] = False,
) -> None:
    if context.invoked_subcommand is not None:
        return
    scope = _scope(context, actor, repos)
    if everyone:
        if as_json or check:
            raise typer.BadParameter("--everyone takes neither --json nor --check.")
        from bot.openwork.everyone import show_everyone

        raise typer.Exit(show_everyone(scope))
    from bot.openwork.commands import show_list

    raise typer.Exit(show_list(scope, as_json=as_json, check=check))


def _disposition(verb: str) -> Callable[..., None]:
    def dispose(
        context: typer.Context,
        words: Annotated[list[str], typer.Argument(metavar="WORDS...", hidden=True)],
        actor: Actor = None,
        repos: Repos = None,
        as_json: Json = False,
        timeout: Timeout = 60,
    ) -> None:
        from bot.openwork.commands import give_all

        as_json = as_json or context.find_root().params["as_json"]
        raise typer.Exit(
            give_all([[verb, *words]], _scope(context, actor, repos), as_json, timeout)
        )

    return dispose


def batch(
    context: typer.Context,
    actor: Actor = None,
    repos: Repos = None,
    as_json: Json = False,
    timeout: Timeout = 60,
) -> None:
    """Read dispositions from stdin, one a line, such as: park acme/app#7 2d"""
    from bot.openwork.commands import give_all, read_batch

    as_json = as_json or context.find_root().params["as_json"]
    lines = read_batch(typer.get_text_stream("stdin", "utf-8-sig").read(), DISPOSITIONS)
    raise typer.Exit(give_all(lines, _scope(context, actor, repos), as_json, timeout))


def watch(
    context: typer.Context,
    actor: Actor = None,
    repos: Repos = None,
    as_json: Json = False,
    once: Annotated[
        bool, typer.Option("--once", help="Exit as soon as there has been something to tell.")
    ] = False,
    command: Annotated[
        str | None,
        typer.Option(
            "--exec", metavar="COMMAND", help="Run it for each item, with its JSON on stdin."
        ),
    ] = None,
) -> None:
    """Wait, and print a line for each item that is or becomes due or claimable."""
    from bot.openwork.watching import watch_list

    as_json = as_json or context.find_root().params["as_json"]
    scope = _scope(context, actor, repos)
    raise typer.Exit(watch_list(scope, once=once, as_json=as_json, command=command))


def install(
    context: typer.Context,
    agent: Annotated[str, typer.Argument(metavar="claude|codex|droid")],
    actor: Actor = None,
    repos: Repos = None,
    project: Annotated[
        bool, typer.Option("--project", help="For this clone only, not for all your sessions.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Have Codex trust the two hooks, without asking.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take all three out again.")] = False,
) -> None:
    """Add the hooks, the MCP server and a skill to Claude Code, Codex or Droid."""
    from bot.client.names import clone_root, read_actor, read_repo
    from bot.openwork.install.command import set_up
    from bot.openwork.install.places import AGENTS

    if agent.lower() not in AGENTS:
        raise typer.BadParameter("Name claude, codex or droid.")
    typed = _scope(context, actor, repos)
    scope = Scope(read_actor(typed.actor), tuple(map(read_repo, typed.repos)))
    root = clone_root().resolve() if project else None
    set_up(agent.lower(), root, None if undo else scope, trust)


def hook(name: Annotated[str, typer.Argument(metavar="session-start|stop")]) -> None:
    """What a coding agent runs. It reads its JSON on stdin, and always exits with 0."""
    from bot.openwork.hooks import run_hook

    run_hook(name, Scope())
