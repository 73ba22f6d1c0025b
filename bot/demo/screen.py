"""The demo's terminal. It shows what the stage reads back, much as GitHub would."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text
from rich.theme import Theme

from bot.demo.people import REPO, Item, Person
from bot.demo.stage import Stage, visible
from bot.demo.workstation import COMMAND, Workstation
from contracts.core.refs import short
from contracts.snapshot import CHECK_NAME

WIDTH = 88
THEME = Theme({"markdown.code": "cyan", "markdown.link_url": "blue", "markdown.link": "blue"})

_COLOURS = {"success": "bold green", "failure": "bold red", "pending": "yellow"}
_FOR_A_TERMINAL = {
    r"<details>.*?</details>|```mermaid.*?```|\n---\n.*|\n<sub>[^\n]*</sub>|\u200b": "",
    r"</?b>": "**",
    r"<br>": "  \n  ",
    r"\[([^]]+)\]\(http[^)]+\)": r"\1",
}


class Screen:
    def __init__(self, stage: Stage, console: Console) -> None:
        self._stage, self._console = stage, console
        self._chapters = 0
        console.push_theme(THEME)

    def note(self, text: str) -> None:
        self._console.print(Text(text, "dim"))

    def chapter(self, title: str) -> None:
        self._chapters += 1
        self._console.print(Text(f"\n{self._chapters}. {title}", "bold magenta"))

    def did(self, person: Person, what: str, typed: str = "") -> None:
        self._line(person.login, Text.assemble(what, (typed, "green")))

    async def says(self, person: Person, item: Item, words: str) -> None:
        comment = await person.comment(item, words)
        self.did(person, f"on #{item.number}: ", comment["body"])
        await self._stage.settle()

    async def wait(self, **time: float) -> None:
        await self._stage.advance(**time)
        [(unit, count)] = time.items()
        self._line("", Text(f"{count} {unit} pass", "dim italic"))

    async def opens(self, person: Person, title: str, **more: Any) -> Item:
        item = await person.open_issue(title, **more)
        self.did(person, f"opens #{item.number}, \u201c{title}\u201d")
        return item

    async def labels(self, item: Item) -> None:
        issue = await self._stage.issue(item)
        names = " ".join(sorted(label["name"] for label in issue["labels"]))
        self._line(f"#{item.number}", Text.assemble(f"is {issue['state']}: ", (names, "yellow")))

    async def card(self, item: Item) -> None:
        self._panel(f"Card on #{item.number}", await self._stage.card(item), "blue")

    async def last_said(self, item: Item) -> None:
        self._panel(f"Wakeline on #{item.number}", (await self._stage.said(item))[-1], "green")

    async def report(self) -> Item:
        [issue] = await self._stage.reports()
        self._panel(f"#{issue['number']} {issue['title']}", visible(issue["body"]), "red")
        return Item(REPO, issue["number"])

    async def check(self, pull: Item, name: str = CHECK_NAME) -> None:
        run = await self._stage.check_run(pull, name=name)
        outcome = run["conclusion"] or "pending"
        about = f"on {short(run['head_sha'])}: "
        text = Text.assemble(
            about, (outcome, _COLOURS[outcome]), f"  {run['output']['title'] or ''}"
        )
        self._line(name.rpartition("/")[2], text)

    @asynccontextmanager
    async def running(self, workstation: Workstation) -> AsyncIterator[None]:
        """The block plays after the runner has started the agent, and before the agent acts."""
        self.did(workstation.person, "$ ", COMMAND)
        async with workstation.running() as run:
            started = await run.event("started")
            item = started["item"].removeprefix(REPO)
            self._line("runner", Text(f"takes {item} ({started['reason']}), and starts the agent"))
            yield
            printed, ended = await run.finish()
        for line in printed:
            self._line("agent", Text(line))
        self._line("runner", Text(f"records the run on {item} as {ended['outcome']}"))

    def _line(self, who: str, text: Text) -> None:
        line = Table.grid(Column(width=11, justify="right"), Column(), padding=(0, 2))
        line.add_row(Text(who, "bold"), text)
        self._console.print(line)

    def _panel(self, title: str, body: str, colour: str) -> None:
        for pattern, instead in _FOR_A_TERMINAL.items():
            body = re.sub(pattern, instead, body, flags=re.DOTALL)
        panel = Panel(Markdown(body), title=Text(title), title_align="left", border_style=colour)
        self._console.print(Padding(panel, (0, 0, 0, 3)))
