"""Every rule, in the order in which they run."""

from collections import defaultdict
from collections.abc import Iterable

from contracts.events import Happening
from handlers.rule import Reaction, Rules
from handlers.rules import (
    adoption,
    asking,
    board,
    claims,
    decisions,
    delivery,
    edits,
    endings,
    enrolment,
    handoffs,
    holding,
    labels,
    lanes,
    lapses,
    lifecycle,
    notes,
    notifications,
    ownership,
    pulls,
    requests,
    research,
    routes,
    signals,
    turns,
    verdicts,
    wakes,
)


class Rulebook:
    def __init__(self, chapters: Iterable[Rules]) -> None:
        self.chapters = tuple(chapters)
        self.commands = {row.name: row for rules in self.chapters for row in rules.commands}
        self.guards = [guard for rules in self.chapters for guard in rules.guards]
        self.deadlines = {row.name: row for rules in self.chapters for row in rules.deadlines}
        self.consequences = [rule for rules in self.chapters for rule in rules.consequences]
        self.reactions: defaultdict[type[Happening], list[Reaction]] = defaultdict(list)
        for rules in self.chapters:
            for event_type, reaction in rules.reactions:
                self.reactions[event_type].append(reaction)


RULEBOOK = Rulebook(
    [
        turns.FIRST,
        enrolment.RULES,
        labels.RULES,
        board.RULES,
        lifecycle.RULES,
        ownership.RULES,
        verdicts.RULES,
        pulls.RULES,
        signals.RULES,
        requests.RULES,
        asking.RULES,
        research.RULES,
        notes.RULES,
        claims.RULES,
        lapses.RULES,
        handoffs.RULES,
        holding.RULES,
        delivery.RULES,
        lanes.RULES,
        edits.RULES,
        decisions.RULES,
        adoption.RULES,
        wakes.RULES,
        # These come last: they fill what the others left empty, and keep the books.
        routes.RULES,
        endings.RULES,
        turns.RULES,
        notifications.RULES,
    ]
)
