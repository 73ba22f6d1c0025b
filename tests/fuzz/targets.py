"""What must hold of each parser, whatever the text. Only `InputError` may escape."""

import io
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt

from bot.ledger.replays import Replays
from contracts.core.base import InputError
from contracts.core.markers import marked, read_marker
from contracts.core.text import as_code, fenced, one_line, plain
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from contracts.ledger.export import with_sum
from contracts.policy.model import Policy
from contracts.policy.parser import PolicyError, parse_policy
from contracts.requests.answer_codes import ANY_CODE
from contracts.requests.answer_parser import answering_words, read_replies
from contracts.times.duration import LONGEST
from contracts.times.when import MAX_ITEMS, parse_when, split_when
from contracts.workflow.brief_parser import read_brief
from contracts.workflow.command_parser import read_commands
from contracts.workflow.commands import MAX_COMMANDS, MAX_TEXT

TESTS = Path(__file__).parent.parent
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# The night before the clocks go forward.
NOW, ZONE = datetime(2027, 3, 27, 22, 30, tzinfo=UTC), ZoneInfo("Europe/Berlin")
WRITTEN = {"written_at": NOW, "zone": ZONE, "repo": "acme/app"}


def lines_of(text):
    return re.split(r"\r\n?|\n", text)


def commands(body):
    found = read_commands(body)
    assert len(found) <= MAX_COMMANDS + 1
    assert read_commands("\r\n".join(lines_of(body))) == found
    assert read_commands("\n".join(f"> {line}" for line in lines_of(body))) == ()
    for command in found:
        assert len(command.text) <= MAX_TEXT
        if not command.too_long:
            with suppress(InputError):
                assert read_commands(command.line()) == (command,)


def escaping(text):
    written = plain(text)
    parts = [part for token in MARKDOWN.parse(written) for part in token.children or ()]
    assert {part.type for part in parts} <= {"text"}
    assert "".join(part.content for part in parts).replace("\u200b", "") == one_line(text)
    [span] = MARKDOWN.parseInline(as_code(text))[0].children
    assert span.type == "code_inline"
    assert [token.type for token in MARKDOWN.parse(fenced(text, 200))] == ["fence"]
    for safe in (written, as_code(text), fenced(text, 200)):
        assert read_commands(safe) == ()
        assert "<!--" not in safe


def wakes(text):
    when, note = split_when(text, **WRITTEN)
    assert set(note) <= set(text)  # It can start inside the wake's quotes and go on outside them.
    if isinstance(when, datetime):
        assert when - NOW <= LONGEST
        assert parse_when(f"{when:%Y-%m-%dT%H:%M:%SZ}", **WRITTEN) == when.replace(microsecond=0)
    elif isinstance(when, tuple):
        assert 0 < len(when) <= MAX_ITEMS
        assert parse_when(" ".join(map(str, when)), **WRITTEN) == when
    assert parse_when(text, **WRITTEN) == when


def briefs(body):
    brief = read_brief(body)
    assert read_brief("\r\n".join(lines_of(body))) == brief
    assert not (brief.weight and brief.bad_weight)
    assert all(brief.workstreams)
    assert not read_brief("\n".join(f"> {line}" for line in lines_of(body))).goal


def cards(json):
    card = read_stored(Card, json)
    body = marked("Shown", "card", card)
    assert body.count("<!--") == body.count("-->") == 1
    assert "@" not in body
    assert read_stored(Card, read_marker(body).json) == card


def exports(text):
    """Checksums are put right, or no change would get past them."""
    sealed, sum = [], ""
    for line in filter(None, text.split("\n")):
        line, sum = with_sum(re.sub(r',"sum":"\w*"', "", line).encode(), sum)
        sealed.append(line.decode(errors="replace"))
    replays = Replays()
    replays.run("fuzz", io.StringIO("\n".join(sealed)), Policy())
    assert replays.failure is None or 1 <= replays.failure.line <= len(sealed) + 1
    replays.model_dump_json()


def policies(text):
    try:
        policy = parse_policy(text)
    except PolicyError as error:
        assert error.problems
        for problem in error.problems:
            assert 1 <= problem.line <= len(text.splitlines()) + 1
            assert problem.message
            assert problem.fix
            assert str(problem).encode()
        raise
    assert parse_policy("\r\n".join(lines_of(text))) == policy
    assert NOW.astimezone(policy.zone)


def answers(message):
    replies = read_replies(message)
    assert read_replies("\r\n".join(lines_of(message))) == replies
    for reply in replies:
        assert reply.code is None or re.fullmatch(ANY_CODE, reply.code)
        assert reply.word is None or reply.text.casefold().startswith(reply.word)
        assert reply.text == one_line(reply.text, len(reply.text)) or "\n" in message
    assert not answering_words("\n".join(f"> {line}" for line in lines_of(message)))


def check(name, text):
    """Whether the text was accepted."""
    with suppress(InputError):
        TARGETS[name](text)
        return True
    return False


TARGETS = {
    target.__name__: target
    for target in (commands, escaping, wakes, briefs, cards, exports, policies, answers)
}
