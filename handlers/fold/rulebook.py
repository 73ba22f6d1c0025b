"""Every rule, in the order in which they run."""

from collections import defaultdict
from collections.abc import Iterable

from contracts.workflow.events import Happening
from handlers.adoption import decisions
from handlers.adoption import rules as adoption
from handlers.board import rules as board
from handlers.claims import commands as claims
from handlers.claims import expiry as lapses
from handlers.claims import handoffs, lanes, research
from handlers.claims import linked_pulls as delivery
from handlers.claims import moves as holding
from handlers.claims import outsider_edits as edits
from handlers.claims import research_notes as notes
from handlers.core.rule import Reaction, Rules
from handlers.notifications import rules as notifications
from handlers.requests import answer as requests
from handlers.requests import ask as asking
from handlers.review import turns as pulls
from handlers.review import verdicts
from handlers.signals import rules as signals
from handlers.workflow import endings, enrolment, labels, lifecycle, ownership, routes, turns, wakes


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
