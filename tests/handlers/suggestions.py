"""Posts what Wakeline suggests, as the one whom it is shown to, and keeps none of the changes."""

import re
import shlex
from datetime import timedelta

from contracts.workflow.command_parser import read_commands
from contracts.workflow.facts import MissingFact
from handlers.agenda.identity import account_for, as_event
from handlers.core.context import Context
from handlers.fold.findings import findings, gaps
from handlers.fold.step import step
from handlers.review.gate import COUNTED
from handlers.views.check import check_for
from handlers.views.commands import with_prefix
from tests.handlers.agenda.steps import listed
from tests.handlers.answers import ANSWERS

FILLED = {
    "NEXT ACTION": "Look into it",
    "ANSWER": "Friday",
    "TEXT": "Friday",
    "HOW": "It shipped",
    "REASON": "Not needed",
    "WHO": "qa",
    "WHEN": "2d",
    "LINK": "https://example.com/it-works",
}
_CAPITALS = re.compile(rf"\b(?:{'|'.join(FILLED)})\b")


def commands_in(markdown):
    """A link's text is what somebody typed."""
    return re.findall(r"(?m)(?:^|(?<=`)(?<!\[`))/[a-z][^`\n]*", markdown)


def failures(repo):
    """Of every stall that an item has or is heading for, and of its card and check."""
    shown = ((item, *each) for item in repo.items.values() for each in _suggested(item))
    return [fault for item, reader, text in shown for fault in faults(item, reader, text)]


def _suggested(item):
    repo, summary, record = item.repo, item.decision.summary, item.record
    for gap in gaps(summary, repo.index, repo.policy):
        for stall in findings(summary, repo.index, repo.policy, gap.counts_from):
            yield stall.owner, with_prefix(stall.fix, repo.policy)
    if item.card and not record.terminal and record.standing != "outsider":
        owner = record.owner if record.standing not in (None, "unknown") else "operator"
        text = item.text.partition("<details>")[0]
        yield owner, "\n".join(line for line in text.splitlines() if "To approve" not in line)
    if (
        not record.terminal
        and record.review
        and record.review.turn
        and record.review.turn.to == "review"
    ):
        check = check_for(record.review, item.snapshot(), repo.policy, True)
        yield record.review.turn.owner, check.summary
        yield record.review.turn.owner, "".join(re.findall("To approve.*", item.text))


def agenda_failures(repo, name):
    """`wakeline VERB ITEM WORDS --as NAME` posts `/VERB WORDS as=NAME`, and so does `open-work`."""
    found = []
    for number, entry in listed(repo, name).items():
        if entry.command and not entry.command.startswith("gh "):
            _, verb, _, *words = shlex.split(entry.command.replace("--as ", "as="))
            text = with_prefix(" ".join([f"/{verb}", *words]), repo.policy)
            found += faults(list(repo.items.values())[number - 1], name, text)
    return found


def faults(item, reader, text):
    """One of those behind the reader's name must get each command through."""
    for command in commands_in(text):
        if command.split()[-1] in ("/approve", "/claim") and "`" in text:
            continue  # It is spoken of, and not offered.
        tries = [_fault(item, name, command) for name in _behind(reader, item.repo)]
        if tries and all(tries):
            yield f"{item}: {command}, for {reader}: {tries[0]}"


def _behind(reader, repo):
    names = [reader]
    if reader == "operator":
        admins = [login for login, role in repo.roles.items() if role == "admin"]
        names = repo.policy.operators or admins
    groups = (repo.teams.get(it) or repo.policy.agents_for(it) or [it] for it in names)
    return [name for group in groups for name in group if "/" not in name]


def _fault(item, name, command):
    repo = item.repo
    typed = _CAPITALS.sub(lambda found: FILLED[found[0]], command).replace("NAME", name)
    [line] = read_commands(typed, repo.policy.commands.prefix)
    at = repo.now + timedelta(seconds=1)
    outcome = _outcome(item, as_event(line, account_for(name, "", repo.policy), at))
    if outcome.refused or not (outcome.effects or outcome.reason):
        return outcome.reason or "silence"
    if line.name == "approve":
        [voice] = [it.voice for it in outcome.record.review.verdicts if it.at == at]
        return None if voice in COUNTED else f"it does not count: {voice}"
    return None


def _outcome(item, event):
    known = dict(item.snapshot().facts)
    while True:
        try:
            return step(
                item.record, event, Context(item.subject, item.repo.policy, event.at, known)
            )
        except MissingFact as missing:
            known[missing.question] = ANSWERS[missing.name](item, missing.about)
