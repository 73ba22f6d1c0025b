"""Each reason that a rule gives has a sentence, and users' text stays text in it."""

import ast
import inspect
import re
from pathlib import Path
from string import Formatter

import pytest

import handlers
from contracts.workflow.reasons import because
from handlers.core.wording import FEATURES, SENTENCES, words

SOURCES = {
    path: ast.parse(path.read_text("utf-8"))
    for path in Path(handlers.__file__).parent.rglob("*.py")
    if path.parent.name != "sentences"
}
NODES = [node for tree in SOURCES.values() for node in ast.walk(tree)]


def needed_by(sentence):
    if callable(sentence):
        return set(inspect.signature(sentence).parameters)
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def test_each_reason_is_given_with_the_values_of_its_sentence():
    calls = [n for n in NODES if isinstance(n, ast.Call) and ast.unparse(n.func) == "because"]
    given = [(call.args[0].value, call) for call in calls if isinstance(call.args[0], ast.Constant)]
    assert len(given) > 40
    for code, call in given:
        assert {keyword.arg for keyword in call.keywords} == needed_by(SENTENCES[code]), code


def test_each_sentence_is_used_and_has_a_code_of_its_own():
    assert len(SENTENCES) == sum(len(feature.SENTENCES) for feature in FEATURES)
    spelt = {n.value for n in NODES if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    composed = r"item-.*|no-(pr|blockers)|.*-unanswered"
    assert [it for it in SENTENCES if it not in spelt and not re.fullmatch(composed, it)] == []


def test_only_pass_turn_sets_the_owner():
    setters = {
        path.name
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "evolve"
        if any(keyword.arg == "owner" for keyword in node.keywords)
    }
    assert setters == {"turn.py"}


@pytest.mark.parametrize(
    ("said", "sentence"),
    [
        ("As format 1 stored it.", "As format 1 stored it."),
        (because("replied", by="qa"), "`qa` replied."),
        (because("declined", by="qa", text="ask @lead"), "Declined by `qa`: ask @\u200blead"),
        (because("declined", by="qa", text="{by} *"), "Declined by `qa`: {by} \\*"),
        (because("to-answer", request=""), "answer"),
        (
            because("item-merged", because("item-completed", item="#2"), item="#1"),
            "`#1` was merged. `#2` was closed.",
        ),
        (
            because("unreadable-wake", typed="1/2/2031", at="2030-01-01T00:00:00Z", zone="UTC"),
            "`1/2/2031` could be 2 January (`2031-01-02`) or 1 February (`2031-02-01`). "
            "Write the one that you mean.",
        ),
        (because("from-a-later-release", by="<b>"), "from a later release &lt;b>"),
        (because("replied", renamed="qa"), "replied qa"),
    ],
)
def test_words(said, sentence):
    assert words(said) == sentence
