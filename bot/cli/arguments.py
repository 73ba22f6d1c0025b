"""The arguments that many commands share."""

from typing import Annotated

import typer

OptionalRepoArgument = Annotated[
    str | None,
    typer.Argument(metavar="[REPO]", help="owner/name, or its URL. Default: this clone's."),
]
ItemArgument = Annotated[
    str, typer.Argument(metavar="ITEM", help="owner/name#12, a URL, or 12 inside a clone.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SinceOption = Annotated[
    str, typer.Option("--since", metavar="WHEN", help="Such as 30d, 2w, 1 Nov or 2026-11-01.")
]
