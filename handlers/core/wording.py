"""From a reason in the record to its sentence."""

from string import Formatter

from contracts.core.text import as_code, plain
from contracts.workflow.reasons import Reason, Words
from handlers.core.sentences import (
    Sentences,
    adoption,
    claims,
    escalation,
    requests,
    review,
    signals,
    wakes,
    workflow,
)

FEATURES = (wakes, workflow, review, claims, requests, adoption, signals, escalation)
SENTENCES: Sentences = {code: it for feature in FEATURES for code, it in feature.SENTENCES.items()}


class _Escaping(Formatter):
    def format_field(self, value: str, format_spec: str) -> str:
        return as_code(value) if format_spec == "code" else plain(value) if format_spec else value


def words(said: Words) -> str:
    if isinstance(said, str):
        return said
    return " ".join([_sentence(said), *map(words, said.also)]).strip()


def _sentence(reason: Reason) -> str:
    """A later release may have written a code, or values, that this one does not know."""
    try:
        sentence = SENTENCES[reason.code]
        if callable(sentence):
            return sentence(**reason.values)
        return _Escaping().vformat(sentence, (), reason.values)
    except (KeyError, TypeError):
        return plain(" ".join([reason.code.replace("-", " "), *reason.values.values()]))
