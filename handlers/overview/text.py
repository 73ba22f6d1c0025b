"""The overview, for a terminal."""

import json
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import Any

from contracts.core.refs import short
from contracts.core.text import counted, one_line
from contracts.report.findings import Summary
from handlers.overview.agents import AgentStatus
from handlers.overview.entries import Entry, entry_of
from handlers.overview.model import Listing
from handlers.overview.overview import Overview, ended_at
from handlers.overview.words import age, ago, ending_of, hold_on, queue_of, sign_of_life, wait_of


def overview_text(view: Overview, zone: tzinfo) -> str:
    now, agents = view.at, Listing(view.agents, len(view.agents))
    needs = (_need(entry_of(need, view.sources), view) for need in view.needs.rows)
    waits = (
        f"{_named(item)}\n    {wait_of(item, view.policy_of(item), zone, now)}"
        for item in view.waiting.rows
    )
    done = (f"{_named(it)}, {ending_of(it)} {ago(ended_at(it), now)}" for it in view.done.rows)
    sections = (
        _section("Needs a person", view.needs, needs),
        _section("Agents", agents, ("\n    ".join(_agent(it, view, zone)) for it in view.agents)),
        _section("Waiting", view.waiting, waits),
        _section("Done lately", view.done, done),
    )
    return "\n\n".join(sections)


def _section(name: str, shown: Listing[Any], rows: Iterable[str]) -> str:
    more = [f"And {shown.more:,} more."] if shown.more else []
    return "\n  ".join([f"{name}: {f'{shown.total:,}' if shown.total else 'none'}", *rows, *more])


def _need(entry: Entry, view: Overview) -> str:
    need = entry.need
    label = "Turn" if need.kind == "turn" else entry.label
    facts = (
        f"for {one_line(need.owner)}, since {ago(need.since, view.at)}",
        entry.sha and f"at {short(entry.sha)}",
        need.holds_up and f"holds up {counted(need.holds_up, 'item')}",
        need.stall and need.kind != "stall" and "overdue",
    )
    lines = (
        f"{label.upper()} {need.item.ref if need.item else need.repo} {_quoted(entry.title)}",
        "; ".join(fact for fact in facts if isinstance(fact, str)),
        entry.detail and _quoted(entry.detail),
        *map(_named, entry.left),
    )
    return "\n    ".join(filter(None, lines))


def _agent(agent: AgentStatus, view: Overview, zone: tzinfo) -> Iterator[str]:
    yield f"{agent.name}: {agent.activity}, {sign_of_life(agent, view.at)}. {queue_of(agent)}."
    yield from (f"{_named(task.item)}, for {age(task.since, view.at)}" for task in agent.tasks)
    yield from filter(None, [hold_on(agent, zone)])


def _named(item: Summary) -> str:
    return f"{item.ref} {_quoted(item.title)}"


def _quoted(text: str) -> str:
    """As in the list, so that an agent can tell others' words from ours."""
    return json.dumps(one_line(text, 300), ensure_ascii=False)
