"""How to finish a turn, in commands that work as this actor pastes them."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from contracts.prompt.model import Item, Situation
from handlers.agenda.identity import Identity
from handlers.prompt.duty import Duty

NO_WAITING = (
    "Do not wait for checks, reviews or answers, and never run `gh pr checks --watch`: "
    "`wakeline/verdict` stays pending until someone approves. Finish as above, and stop. "
    "You are started again when there is something to do."
)
WITH_TOOLS = (
    "Use the tools of the MCP server `wakeline`, named in brackets. They work where your shell "
    "has no network or may not commit. The commands do the same. Fill in the CAPITALS."
)
WITHOUT_TOOLS = (
    "Fill in the CAPITALS. If you have the MCP server `wakeline`, use its tools, named in "
    "brackets, in place of the commands."
)


class Way(NamedTuple):
    when: str
    tool: str
    commands: tuple[str, ...]


@dataclass(frozen=True)
class Reader:
    """Who the prompt is for. `tools` says that it is known to have the MCP server."""

    me: Identity
    session: str = ""
    tools: bool = False

    def way(self, when: str, tool: str, verb: str, item: Item, rest: str = "") -> Way:
        session = f" --session {shlex.quote(self.session)}" if self.session else ""
        return Way(when, tool, (self.me.command("wakeline", verb, str(item.ref), rest) + session,))


def finish_blocks(it: Situation, duty: Duty, reader: Reader) -> list[str]:
    if duty == "none":
        return ["It is not your turn. Change nothing, and stop."]
    ways = [*_ways(it, duty, reader), *_ways_out(it.item, duty, reader)]
    return [WITH_TOOLS if reader.tools else WITHOUT_TOOLS, *map(_shown, ways), NO_WAITING]


def _shown(way: Way) -> str:
    commands = "\n".join(f"    {command}" for command in way.commands)
    return f"{way.when}{f' [{way.tool}]' if way.tool else ''}:\n\n{commands}"


def _ways(it: Situation, duty: Duty, reader: Reader) -> Iterator[Way]:
    item, way = it.item, reader.way
    head = item.pull.head if item.pull else ""
    reply = (f'gh pr comment {item.url} --body "REPLY"',)
    match duty:
        case "claim":
            yield way("First claim it, which says how to go on", "claim", "claim", item)
        case "task":
            yield from _task(it, reader)
        case "fix" | "reply" | "finish":
            ready = (f"gh pr ready {item.url}",) if item.pull and item.pull.draft else ()
            yield Way("Push the change, which passes the turn", "publish", (*_push(it), *ready))
            if duty == "reply":
                yield Way("If it needs a reply and no change", "handoff, as done", reply)
        case "review":
            yield way("If it is right", "review", "approve", item, head)
            yield way("If it needs changes", "review", "reject", item, f'{head} "WHAT TO CHANGE"')
        case "merge":
            when = "Merge it, with --squash or --rebase if the repository prefers"
            yield Way(when, "", (f"gh pr merge {item.url} --match-head-commit {head} --merge",))
        case "answer":
            yield way("Answer it", "handoff, as done", "answer", item, '"ANSWER"')
        case "use-answer":
            if it.pull:
                yield Way(f"If the answer changes {it.pull.ref}", "publish", _push(it))
            when = "Act on the answer, and then say how it was settled"
            yield way(when, "handoff, as done", "resolve", item, '"HOW"')
        case _:
            when = "When your part is done, comment on what you did, and pass it on"
            yield way(when, "handoff, as done", "next", item, "operator")


def _task(it: Situation, reader: Reader) -> Iterator[Way]:
    item, branch, pull = it.item, it.branch, it.pull
    create = (
        f"gh pr create --repo {item.ref.repo} --head {shlex.quote(branch.name)} "
        f'--title "TITLE" --body "Closes #{item.ref.number}. WHAT AND WHY"'
    )
    yield Way("Publish your change", "publish", (*_push(it), *([] if pull else [create])))
    done = f'done "WHAT YOU DID, in #{pull.ref.number if pull else "PULL"}"'
    when = "Then hand off. If the task needs no pull request, give its result"
    yield reader.way(when, "handoff", "handoff", item, done)


def _push(it: Situation) -> tuple[str, ...]:
    target = shlex.quote(f"HEAD:refs/heads/{it.branch.name}")
    return 'git add --all && git commit --message "MESSAGE"', f"git push origin {target}"


def _ways_out(item: Item, duty: Duty, reader: Reader) -> Iterator[Way]:
    if duty == "claim":
        return
    way, when = reader.way, "If it must wait, for a time such as 2d or an item such as #7"
    yield way("If only a person can decide something", "ask", "ask", item, 'operator "QUESTION"')
    if duty != "task":
        yield way(when, "park", "park", item, '"WHEN"')
        yield way("If you cannot do it", "handoff, as released", "not-mine", item, '"WHY"')
        return
    yield way(when, "handoff", "handoff", item, 'blocked "WHY" --wake "WHEN"')
    yield way("If someone else should take it", "handoff", "handoff", item, 'released "WHY"')
    yield way("If it cannot be done as written", "handoff", "handoff", item, 'failed "WHY"')
