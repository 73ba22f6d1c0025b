"""The App's answer to a command, as the fields that every command prints."""

from bot.client.poster import Answer
from handlers.views.plain_text import readable

_UNANSWERED = (
    "Posted, but the App has not answered yet. It may be down or busy, and an account without "
    "authority gets silence. Run the same command again to keep waiting; it will not post twice."
)


def answer_fields(answer: Answer) -> dict[str, object]:
    card = answer.snapshot.stored.card
    record = card.record.model_dump(mode="json") if card else {}
    return {
        "item": str(answer.snapshot.subject.ref),
        "command": answer.sent.line.name,
        "outcome": answer.outcome,
        "reason": readable(answer.entry.reason) if answer.entry else _UNANSWERED,
        "reply": readable(answer.reply),
        "comment": answer.sent.url,
        "retried": answer.retried,
        "state": record.get("state"),
        "next": record.get("owner"),
        "wake": record.get("wake"),
    }
