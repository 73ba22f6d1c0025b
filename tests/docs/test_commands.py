"""Every command that the source or the manual names is read by the program that would run it."""

import ast
import re
import shlex
from functools import cache
from itertools import takewhile
from unittest.mock import patch

import pytest
import typer
from typer.core import TyperGroup
from typer.main import get_command

from bot.cli.comment_commands import add_comment_commands
from bot.cli.main import COMMANDS, _options
from bot.openwork.cli import run as open_work
from bot.terminal.dispatch import dispatch, new_program
from tests.docs.test_docs import PAGES
from tests.processes import ROOT

PROGRAMS = ("wakeline", "open-work")
VALUE = "VALUE"
_PROGRAM = rf"(?:{'|'.join(PROGRAMS)}) "
_IN_TEXT = re.compile(rf"(?:`|<code>)({_PROGRAM}[^`<\n]+)")
_ON_A_LINE = re.compile(rf"(?m)^\s*(?:\$ |\w+=\S+ )*({_PROGRAM}.+)")


def in_the_manual():
    for name, page in PAGES.items():
        text = page.read_text()
        blocks = "".join(re.findall(r"(?s)```(?:sh|console)\n(.*?)```", text)).replace("\\\n", " ")
        yield from ((name, it) for it in _IN_TEXT.findall(text) + _ON_A_LINE.findall(blocks))


def in_the_source():
    paths = [path for top in ("bot", "handlers", "contracts") for path in (ROOT / top).rglob("*.*")]
    for path in (it for it in paths if it.suffix in (".py", ".html", ".md", ".yml")):
        text = path.read_text()
        if re.search(_PROGRAM, text):
            texts = list(strings(ast.parse(text))) if path.suffix == ".py" else [text]
            found = [it for each in texts for it in _IN_TEXT.findall(each)]
            found += [each for each in texts if re.fullmatch(rf"{_PROGRAM}[a-z]+ [^.]+", each)]
            yield from ((path.name, re.sub(r"{{.*?}}", VALUE, it)) for it in found)


def strings(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(it.value if isinstance(it, ast.Constant) else VALUE for it in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


@cache
def parsers():
    """Both programs as they build themselves, stopped just before they would run."""
    built = []
    with patch.object(typer.Typer, "__call__", lambda app, *_, **__: built.append(app)):
        app = new_program("")
        app.callback()(_options)
        add_comment_commands(app, taken=list(COMMANDS))
        dispatch(app, COMMANDS, "wakeline", list(COMMANDS))
        open_work([])
    return dict(zip(PROGRAMS, map(get_command, built), strict=True))


def fault_in(line):
    """Values are placeholders, and prose may leave an argument out, so neither is judged."""
    words = shlex.shlex(re.sub(r"[\[\]…]|\b2(?=>)", "", line), posix=True, punctuation_chars="|&;>")
    words.whitespace_split, words.commenters = True, ""
    program, *args = takewhile(lambda word: not re.fullmatch(r"[|&;>]+|#", word), words)
    command = parsers()[program]
    while True:
        try:
            context = command.context_class(command, help_option_names=["-h", "--help"])
            _, args, _ = command.make_parser(context).parse_args(args)
        except Exception as error:
            return None if "requires" in str(error) else str(error)
        if not args:
            return None
        if not isinstance(command, TyperGroup):
            return f"Too many arguments: {args}"
        name, *args = args
        if (command := command.commands.get(name)) is None:
            return None if name.isupper() else f"No such command: {name}"


@pytest.mark.parametrize("place", [in_the_manual, in_the_source])
def test_every_command_that_is_named_can_be_read(place):
    named = sorted(set(place()))
    assert len(named) > 30
    assert [(*each, fault) for each in named if (fault := fault_in(each[1]))] == []


@pytest.mark.parametrize(
    "line",
    [
        "wakeline inti",
        "wakeline init --agents x",
        "wakeline policy check a b",
        "open-work snooze 3",
    ],
)
def test_a_command_that_would_fail_is_caught(line):
    assert fault_in(line)
