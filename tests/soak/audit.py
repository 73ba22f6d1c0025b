"""Holds what is on GitHub against the journal. It reads by REST, and shares no rule."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

REPOS = ("acme/app", "acme/lib")
APP = "wakeline[bot]"
WRITERS = ("lead", "dev", "qa")
OUTSIDER = "visitor"
GRACE = timedelta(minutes=1)
"""A deadline may pass between the App's last look and the audit."""
MESSAGE = re.compile(r"^(@[^,\n]+), (.*?)(?=^@|\Z)", re.MULTILINE | re.DOTALL)

when = datetime.fromisoformat


def hidden(written, kind):
    """The JSON on the last line of what the App wrote, if it is of that kind."""
    found = re.search(rf"^<!-- wakeline:{kind} (.*) -->\Z", written["body"] or "", re.MULTILINE)
    return json.loads(found[1]) if found and written["user"]["login"] == APP else None


def is_notice(comment):
    return (hidden(comment, "said") or {"id": ""})["id"].startswith("notice")


class Call(NamedTuple):
    at: datetime
    digest: bool


def calls_to(owner, item, comments):
    """The mentions of a turn on the item: in a notice on it, or in a list anywhere."""
    for comment in (it for it in comments if is_notice(it) or hidden(it, "report")):
        for who, words in MESSAGE.findall(comment["body"]):
            is_here = comment["issue_url"].endswith(f"/{item.number}") and "your turn" in words[:20]
            is_listed = re.search(rf"^- \[#{item.number}\].*: [^`]", words, re.MULTILINE)
            if f"@{owner}" in who.split() and (is_here or is_listed):
                yield Call(when(comment["created_at"]), " for you:**" in words)


@dataclass
class Thread:
    issue: dict
    comments: list

    def marked(self, kind):
        return list(filter(None, (hidden(it, kind) for it in (self.issue, *self.comments))))

    @cached_property
    def record(self):
        return next((card.get("record", {}) for card in self.marked("card")), {})

    @cached_property
    def ledger(self):
        parts = self.marked("page") + self.marked("card")
        entries = {entry["seq"]: entry for part in parts for entry in part["ledger"]}
        return [entries[seq] for seq in sorted(entries)]

    def runs_of(self, comment):
        return [it for it in self.ledger if it["event"].get("comment") == comment["node_id"]]

    @property
    def is_open(self):
        return self.issue["state"] == "open"


@dataclass
class State:
    now: datetime
    threads: dict[str, Thread]
    checks: dict[str, list]
    """The App's runs on each commit, oldest first."""


async def read_state(reader, journal, now):
    state = State(now, {}, {})
    for repo in REPOS:
        for issue in await reader.get_all(f"/repos/{repo}/issues?state=all"):
            comments = await reader.get_all(f"/repos/{repo}/issues/{issue['number']}/comments")
            state.threads[f"{repo}#{issue['number']}"] = Thread(issue, comments)
    for pull, revisions in journal.revisions.items():
        for sha in revisions:
            path = f"/repos/{pull.repo}/commits/{sha}/check-runs?filter=all&per_page=100"
            runs = (await reader.send("GET", path))["check_runs"]
            state.checks[sha] = sorted(runs, key=lambda run: run["id"])
    return state


def breaches(state, journal):
    rules = [commands, refusals, singles, requests, handoffs]
    rules += [checks, wakes, deadlines, labels, signals]
    return [f"{rule.__name__}: {breach}" for rule in rules for breach in rule(state, journal)]


def commands(state, journal):
    """Each ran once, and got a thumb or else one refusal."""
    for item, comment in journal.commands:
        thread, name = state.threads[str(item)], f"{item}: `{comment['body']}` ({comment['id']})"
        if len(runs := thread.runs_of(comment)) != 1:
            yield f"{name} ran {len(runs)} times"
            continue
        [thumbs] = (it["reactions"]["+1"] for it in thread.comments if it["id"] == comment["id"])
        replies = (it["body"] for it in thread.comments if hidden(it, "said"))
        refusals = sum(body.count(f"({comment['html_url']}) was refused") for body in replies)
        allowed = {(0, 1) if runs[0].get("refused") else (1, 0)}
        if comment["user"]["login"] == OUTSIDER:  # Many at once share one answer.
            allowed.add((0, 0))
        if (thumbs, refusals) not in allowed:
            yield f"{name} has {thumbs} thumbs and {refusals} refusals"


def refusals(state, journal):
    """No agent takes up text that an outsider put in after a writer had accepted the task."""
    for item, comment in journal.forbidden:
        if not all(run.get("refused") for run in state.threads[str(item)].runs_of(comment)):
            yield f"{item}: `{comment['body']}` ({comment['id']}) was not refused"


def singles(state, _):
    """No second card or comment on an item, and no two reports at once."""
    for name, thread in state.threads.items():
        if (cards := len(thread.marked("card"))) > 1:
            yield f"{name} has {cards} cards"
        said = Counter(marker["id"] for marker in thread.marked("said"))
        yield from (
            f"{name} was told {id} {count} times" for id, count in said.items() if count > 1
        )
    for repo in REPOS:
        here = (it.issue for name, it in state.threads.items() if name.startswith(f"{repo}#"))
        reports = sorted((it for it in here if hidden(it, "report")), key=lambda it: it["number"])
        for first, second in pairwise(reports):
            overlap = not first["closed_at"] or first["closed_at"] > second["created_at"]
            if overlap or second["state_reason"] == "duplicate":
                yield f"{repo}#{second['number']} is a second report"


def requests(state, journal):
    for question, (item, _) in journal.questions.items():
        opened = [name for name, it in state.threads.items() if question in it.issue["title"]]
        if len(opened) != 1:
            yield f"{item} asked `{question}`, and that opened {opened}"


def handoffs(state, _):
    """Claims follow one another, and each ends in one handoff."""
    for name, thread in state.threads.items():
        holders, endings = {}, {}
        for entry in thread.ledger:
            work = entry.get("change", {}).get("work") or {}
            if handoff := work.get("handoff"):
                ending = handoff["at"], handoff["outcome"]
                if endings.setdefault(handoff["claim"]["number"], ending) != ending:
                    yield f"{name}: claim {handoff['claim']['number']} has a second handoff"
            claim = work.get("claim")
            if claim and holders.setdefault(claim["number"], claim["actor"]) != claim["actor"]:
                yield f"{name}: claim {claim['number']} has two holders"
        running = thread.record.get("work", {}).get("claim", {}).get("number")
        for number in holders.keys() - endings.keys() - {running}:
            yield f"{name}: claim {number} ended with no handoff"


def checks(state, journal):
    for pull, revisions in journal.revisions.items():
        verdicts = [it for it in journal.verdicts if it.pull == pull and it.by in WRITERS]
        for sha in revisions:
            approved = [it.at for it in verdicts if it.sha == sha and it.approves]
            for run in (run for run in state.checks[sha] if run["conclusion"] == "success"):
                if not any(at <= when(run["completed_at"]) for at in approved):
                    yield f"{pull} passed at {sha:.7} with no approval"
        standing = {it.by: it for it in verdicts if it.sha == revisions[-1]}.values()
        shown = [run["conclusion"] or "pending" for run in state.checks[revisions[-1]]][-1:]
        if not shown:
            yield f"{pull} has no check"
        elif shown == ["success"] and not all(it.approves for it in standing):
            yield f"{pull} passes against a rejection"
        elif shown != ["success"] and standing and all(it.approves and it.clean for it in standing):
            yield f"{pull} is {shown[0]} after a clean approval"


def wakes(state, journal):
    """Each is told to its owner, not early, and once apart from digests."""
    for item in dict.fromkeys(wake.item for wake in journal.wakes):
        owed = [wake for wake in journal.wakes if wake.item == item]
        threads = (it for name, it in state.threads.items() if name.startswith(f"{item.repo}#"))
        comments = [comment for thread in threads for comment in thread.comments]
        calls = sorted(calls_to(owed[0].owner, item, comments))
        if calls and calls[0].at < owed[0].due:
            yield f"{item}: {owed[0].owner} was told before {owed[0].due}"
        for wake, following in zip(owed, [*owed[1:], None], strict=True):
            until = following.due if following else state.now + GRACE
            own = [call for call in calls if wake.due < call.at <= until]
            if not own or sum(not call.digest for call in own) > 1:
                yield f"{item} has {len(own)} notices for the wake at {wake.due}"


def deadlines(state, _):
    """Nothing still sleeps past its time, and no lease outlives its end."""
    for name, thread in state.threads.items():
        claim = thread.record.get("work", {}).get("claim", {})
        for due in filter(None, (thread.record.get("wake", {}).get("at"), claim.get("until"))):
            if when(due) < state.now - GRACE:
                yield f"{name} slept through {due}"


def labels(state, _):
    """An item shows what its card says."""
    for name, thread in state.threads.items():
        if not (record := thread.record):
            continue
        worn = {label["name"] for label in thread.issue["labels"]}
        wake = record.get("wake", {})
        wanted = {"next": record.get("owner"), "wake": wake.get("spelling", wake.get("kind"))}
        for family, value in wanted.items():
            shown = {label for label in worn if label.startswith(f"{family}:")}
            if shown != ({f"{family}:{value}"} if value else set()):
                yield f"{name} wears {sorted(shown)}, and its card says {family}:{value}"
        ended = record.get("state") in ("done", "failed", "cancelled", "resolved")
        if ended == thread.is_open:
            yield f"{name} is {thread.issue['state']}, and its card says {record.get('state')}"


def signals(state, journal):
    """Each is recorded once, where it was acknowledged, and an issue closes with its last."""
    places = {id: [] for id in journal.signals}
    for name, thread in state.threads.items():
        fired = [id for note in thread.marked("relay") for id in note["data"].get("fired", ())]
        for id in fired:
            places[id].append(name)
        if fired and thread.is_open and journal.resolved.issuperset(fired):
            yield f"{name} is open, and all its signals are resolved"
    for id, acknowledged in journal.signals.items():
        if len(places[id]) > 1 or (acknowledged and acknowledged != set(places[id])):
            yield f"{id} was acknowledged as {sorted(acknowledged)}, and is on {places[id]}"
