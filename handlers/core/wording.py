"""From a reason in the record to its sentence."""

from contracts.core.text import as_code, plain
from contracts.workflow.reasons import Reason, Words
from handlers.core.sentences import (
    Sentences,
    adoption,
    claims,
    escalation,
    requests,
    review,
    runs,
    signals,
    wakes,
    workflow,
)

FEATURES = (wakes, workflow, review, claims, requests, adoption, signals, runs, escalation)
SENTENCES: Sentences = {code: it for feature in FEATURES for code, it in feature.SENTENCES.items()}


class _Escaping(str):
    """A value that takes a sentence's format spec for the way to escape it."""

    __slots__ = ()

    def __format__(self, spec: str) -> str:
        value = str(self)
        return as_code(value) if spec == "code" else plain(value) if spec else value


def words(said: Words) -> str:
    if isinstance(said, str):
        return said
    if not said.also:
        return _sentence(said).strip()
    return " ".join([_sentence(said), *map(words, said.also)]).strip()


def _sentence(reason: Reason) -> str:
    """A later release may have written a code, or values, that this one does not know."""
    try:
        sentence = SENTENCES[reason.code]
        if callable(sentence):
            return sentence(**reason.values)
        return sentence.format_map({name: _Escaping(it) for name, it in reason.values.items()})
    except (KeyError, TypeError):
        return plain(" ".join([reason.code.replace("-", " "), *reason.values.values()]))
