"""Every rule, in the order of its phase."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import handlers.adoption.decisions
import handlers.adoption.rules
import handlers.board.rules
import handlers.claims.blockers
import handlers.claims.commands
import handlers.claims.expiry
import handlers.claims.handoffs
import handlers.claims.lanes
import handlers.claims.linked_pulls
import handlers.claims.moves
import handlers.claims.outsider_edits
import handlers.claims.research
import handlers.claims.research_notes
import handlers.claims.rivals
import handlers.claims.sub_issues
import handlers.escalation.excuses
import handlers.escalation.ladder
import handlers.escalation.outsiders
import handlers.escalation.returns
import handlers.notifications.forwarding
import handlers.notifications.rules
import handlers.requests.answer
import handlers.requests.ask
import handlers.requests.settle
import handlers.requests.uptake
import handlers.review.turns
import handlers.review.verdicts
import handlers.runs.commands
import handlers.runs.limits
import handlers.runs.outcomes
import handlers.signals.rules
import handlers.workflow.assignees
import handlers.workflow.bookkeeping
import handlers.workflow.endings
import handlers.workflow.enrolment
import handlers.workflow.labels
import handlers.workflow.lifecycle
import handlers.workflow.ownership
import handlers.workflow.replies
import handlers.workflow.routes
import handlers.workflow.wakes
from contracts.workflow.events import Happening
from handlers.core.rule import Reaction, Rules


class Rulebook:
    def __init__(self, chapters: Iterable[Rules]) -> None:
        self.chapters = tuple(sorted(chapters, key=lambda rules: (rules.phase, rules.name)))
        _refuse_shared_names(self.chapters)
        self.commands = {row.name: row for rules in self.chapters for row in rules.commands}
        self.guards = [guard for rules in self.chapters for guard in rules.guards]
        self.deadlines = {row.name: row for rules in self.chapters for row in rules.deadlines}
        self.consequences = [rule for rules in self.chapters for rule in rules.consequences]
        self.reactions: defaultdict[type[Happening], list[Reaction]] = defaultdict(list)
        for rules in self.chapters:
            for event_type, reaction in rules.reactions:
                self.reactions[event_type].append(reaction)


def _refuse_shared_names(chapters: Iterable[Rules]) -> None:
    """A second command or deadline would replace the first, and ledgers name both."""
    names: Counter[str] = Counter()
    for rules in chapters:
        functions = {*rules.guards, *rules.consequences, *(rule for _, rule in rules.reactions)}
        names[f"chapter {rules.name}"] += 1
        names.update(f"command {row.name}" for row in rules.commands)
        names.update(f"deadline {row.name}" for row in rules.deadlines)
        names.update(f"rule {function.__name__}" for function in functions)
    if shared := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"Two rules cannot share a name: {', '.join(shared)}.")


RULEBOOK = Rulebook(
    [
        handlers.adoption.decisions.RULES,
        handlers.adoption.rules.RULES,
        handlers.board.rules.RULES,
        handlers.claims.blockers.RULES,
        handlers.claims.commands.RULES,
        handlers.claims.expiry.RULES,
        handlers.claims.handoffs.RULES,
        handlers.claims.lanes.RULES,
        handlers.claims.linked_pulls.RULES,
        handlers.claims.moves.RULES,
        handlers.claims.outsider_edits.RULES,
        handlers.claims.research.RULES,
        handlers.claims.research_notes.RULES,
        handlers.claims.rivals.RULES,
        handlers.claims.sub_issues.RULES,
        handlers.escalation.excuses.RULES,
        handlers.escalation.ladder.RULES,
        handlers.escalation.outsiders.RULES,
        handlers.escalation.returns.RULES,
        handlers.notifications.forwarding.RULES,
        handlers.notifications.rules.RULES,
        handlers.requests.answer.RULES,
        handlers.requests.ask.RULES,
        handlers.requests.settle.RULES,
        handlers.requests.uptake.NOTES,
        handlers.requests.uptake.RULES,
        handlers.review.turns.RULES,
        handlers.review.verdicts.RULES,
        handlers.runs.commands.RULES,
        handlers.runs.limits.PEOPLE,
        handlers.runs.limits.RULES,
        handlers.runs.outcomes.RULES,
        handlers.signals.rules.RULES,
        handlers.workflow.assignees.RULES,
        handlers.workflow.assignees.TIDYING,
        handlers.workflow.bookkeeping.RULES,
        handlers.workflow.bookkeeping.STANDING,
        handlers.workflow.endings.RULES,
        handlers.workflow.enrolment.RULES,
        handlers.workflow.labels.RULES,
        handlers.workflow.lifecycle.RULES,
        handlers.workflow.ownership.RULES,
        handlers.workflow.replies.NOTES,
        handlers.workflow.replies.RULES,
        handlers.workflow.routes.RULES,
        handlers.workflow.wakes.RULES,
    ]
)
