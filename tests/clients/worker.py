"""What the scripted model does with a prompt. It knows nothing of its task but what that says."""

import re

from tests.clients.steps import Mcp, Shell, Write


def find(pattern, text):
    found = re.search(pattern, text, re.MULTILINE)
    assert found, f"Nothing matches {pattern!r} in:\n{text}"
    return found[1]


def tool(name, **arguments):
    return Mcp("wakeline", name, arguments)


def brief(sent):
    """The file to write, and the word for it."""
    return find(r"Write (\S+)\.$", sent.prompt), find(r"It says (\w+)\.$", sent.prompt)


async def first_draft(sent):
    """It tries every step, even after one is denied."""
    file, word = brief(sent)
    yield Write(file, f"{word}\nTODO\n")
    published = yield tool("publish", message="Add a greeting")
    yield tool(
        "handoff", outcome="done", summary=" ".join(re.findall(r"#\d+", published)[:1] or "?")
    )


async def fix_and_ask(sent):
    file, word = brief(sent)
    assert find(r"(No TODO may ship)", sent.prompt)
    yield Write(file, f"{word}\n")
    yield Shell("make test")  # The fix that was pasted does not let Claude Code run it.
    yield tool("publish", message="Drop the TODO")
    assert "accepted" in (yield tool("ask", question="Whom do we greet?"))


async def use_the_answer(sent):
    file, word = brief(sent)
    yield Write(file, f"{word} {find(r'Greet ([a-z]+)', sent.prompt)}\n")
    yield tool("publish", message="Name who is greeted", body="Greets as the lead asked.")
    yield tool("handoff", outcome="done", summary="It greets them now")


async def rework(sent):
    file, _ = brief(sent)
    text = find(r"^(hello.*)", (yield Shell(f"cat {file}")))
    yield Write(file, f"{text}{find(r'End it with (.)', sent.prompt)}\n")
    published = yield tool("publish", message="End it as the review asks")
    yield tool("handoff", outcome="done", summary=f"Reworked {find(r'(#[0-9]+)', published)}")


def in_turn(*scripts):
    """One for each prompt."""
    left = list(scripts)
    return lambda sent: left.pop(0)(sent)
