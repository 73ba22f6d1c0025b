"""The `wakeline` program. To add a command, add its row."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from bot.terminal.dispatch import Commands, dispatch, loading, new_program

COMMANDS: Commands = {
    "demo": ("bot.cli.demo:demo", "Watch the App at work on a local stand-in for GitHub."),
    "audit": ("bot.cli.audit:audit", "List a repository's stalls, with only a personal token."),
    "serve": ("bot.cli.serve:serve", "Run the App, or register it if it has no credentials."),
    "sweep": ("bot.cli.sweep:sweep", "Make one full pass as the App, then exit."),
    "init": ("bot.cli.init:init", "Write a policy, issue forms and a ruleset to import."),
    "uninstall": ("bot.cli.uninstall:uninstall", "Remove Wakeline's labels from a repository."),
    "policy": (
        "bot.cli.policy:policy",
        "Check and explain a policy file, or print its JSON Schema.",
    ),
    "doctor": ("bot.cli.doctor:doctor", "Check the App and a repository, and say what to fix."),
    "inbox": ("bot.cli.inbox:inbox", "Open the page of what needs you, by a one-time link."),
    "why": ("bot.cli.why:why", "Say what happened to an item, and where it stopped."),
    "export": ("bot.cli.export:export", "Print ledgers and their policies as JSON Lines."),
    "replay": ("bot.cli.replay:replay", "Run exports offline, or try another policy on them."),
    "stats": ("bot.cli.stats:stats", "Measure stalls, waits and evidence, with their trends."),
    "backtest": ("bot.cli.backtest:backtest", "Show what the rules would have caught in the past."),
    "run": ("bot.cli.run:run", "Start your agent on each item that is its turn."),
    "mcp": ("bot.cli.mcp:mcp", "Serve an agent's tools over MCP, on stdio."),
    "claim": ("bot.cli.claim:claim", "Take a ready task, or with --next the best one."),
    "signal": (
        "bot.cli.signals.command:signal",
        "Send a monitor's signal, with retries and an outbox.",
    ),
    "sandbox": ("bot.cli.sandbox:sandbox", "Run a local stand-in for GitHub."),
}

SECTIONS = {
    "Try it": "demo audit sandbox",
    "Set up and run the App": "init policy doctor serve sweep uninstall",
    "See what is going on": "inbox why stats export replay backtest",
    "For agents and monitors": "run mcp claim signal",
}

# Only for `--help`, which cannot wait for the rules to load. The subcommands come from the rules.
COMMENT_COMMANDS = (
    "next, own, park, not-mine, close, state, claim, renew, handoff, accept, approve, reject, "
    "research, finding, ask, answer, consume, resolve, evidence, runner, help"
)


def main(args: Sequence[str] | None = None) -> None:
    app = new_program(
        "Keep a next owner and a wake on every open issue and pull request.", SECTIONS
    )
    epilog = f"Comment commands, as in `wakeline park ITEM 3d`: {COMMENT_COMMANDS}."
    app.callback(epilog=epilog)(_options)
    args = sys.argv[1:] if args is None else args
    if args and args[0] not in COMMANDS and not args[0].startswith("-"):
        with loading():
            from bot.cli.comment_commands import add_comment_commands

        add_comment_commands(app, taken=list(COMMANDS))
    dispatch(app, COMMANDS, "wakeline", args)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"wakeline {version('wakeline')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass
