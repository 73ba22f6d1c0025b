"""What a channel is sent: a few plain lines that fit a phone."""

from collections.abc import Sequence

from markdown_it import MarkdownIt

from contracts.core.refs import short
from contracts.core.text import one_line
from contracts.report.findings import Finding, Summary
from contracts.requests.model import LONGEST_QUESTION
from handlers.core.wording import words
from handlers.requests.state import question_of

LONGEST_TITLE = 80
MOST_STALLS = 5
_MARKDOWN = MarkdownIt("commonmark")


def turn_message(item: Summary, approval_code: str | None) -> str:
    """A code stands first and last, so that it survives a cut at either end."""
    record, question = item.record, question_of(item.record)
    about = f"{item.ref} \u201c{one_line(item.title, LONGEST_TITLE)}\u201d"
    if question and question.code and not question.answer and record.owner == question.asked:
        text = one_line(question.text or item.title, LONGEST_QUESTION)
        return f"{question.code}: {question.asker} asks: {text}\n{item.url}\n({question.code})"
    if (review := record.review) and approval_code:
        ask = f"Approve {about} at {short(review.head)}?"
        return f"{approval_code}: {ask}\n{item.url}\n({approval_code})"
    if review and review.turn and review.turn.to == "merge" and record.owner == review.turn.owner:
        return f"Ready to merge: {about} at {short(review.head)}.\n{item.url}"
    action = f": {words(record.action).rstrip('.')}" if record.action else ""
    why = without_markup(words(record.why_woken))
    return f"{record.owner}, it is your turn on {about}{action}. {why}".rstrip() + f"\n{item.url}"


def stalls_message(owner: str, repo: str, findings: Sequence[Finding], url: str) -> str:
    lines = [
        f"{finding.item or repo} {finding.code}: {without_markup(finding.what)}"
        for finding in findings[:MOST_STALLS]
    ]
    more = [f"And {len(findings) - MOST_STALLS} more."] if len(findings) > MOST_STALLS else []
    return "\n".join([f"Stalled, and waiting for {owner}:", *lines, *more, url])


def without_markup(markdown: str) -> str:
    parts = _MARKDOWN.parseInline(markdown)[0].children or ()
    return one_line("".join(part.content for part in parts), 500)
