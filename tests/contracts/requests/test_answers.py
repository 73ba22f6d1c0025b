import pytest

from contracts.requests.answer_codes import CODES, free_code
from contracts.requests.answer_parser import answering_words, read_replies


def read(message):
    return [(reply.code, reply.word) for reply in read_replies(message)]


@pytest.mark.parametrize(
    "typed",
    [
        "yes",
        "Yes.",
        "YES!",
        "**yes**",
        "\ufeffyes\r\n",
        "Yes please",
        "yes 👍",
        "Yes, go ahead",
        "yes\n\nSent from my iPhone",
        "Yes\r\n\r\nOn Fri, 15 Jan 2027 at 09:00, wakeline[bot] wrote:\r\n> no",
        "> Ship it?\n\nyes",
    ],
)
def test_a_plain_yes(typed):
    assert read(answering_words(typed)) == [(None, "yes")]


@pytest.mark.parametrize(
    "typed",
    ["No idea", "yesterday", "Yes or no?", "no, why?", "> yes", "```\nyes\n```", "I said yes", ""],
)
def test_talk_is_no_answer(typed):
    assert answering_words(typed) == ""


@pytest.mark.parametrize(
    "typed",
    [
        "K7Q yes\nM3X no",
        "k7q Yes, m3x NO",
        "K7Q yes M3X no",
        "K7Q: yes; M3X - no.",
        "`K7Q` yes and `M3X` no",
        "yes K7Q, no M3X",
        "K7Q yes (K7Q)\r\n\r\nM3X no\r\n-- \r\nLead",
    ],
)
def test_several_replies_in_one_message(typed):
    assert read(typed) == [("K7Q", "yes"), ("M3X", "no")]


def test_a_condition_and_free_text_stay_with_their_code():
    replies = read_replies("K7Q yes, but B2B first\nand slowly\nM3X use the B2B plan")
    assert [(reply.code, reply.text, reply.word) for reply in replies] == [
        ("K7Q", "yes, but B2B first and slowly", "yes"),
        ("M3X", "use the B2B plan", None),
    ]


def test_a_code_is_found_while_any_is_free():
    assert free_code("any seed", set(CODES[1:])) == CODES[0]
    assert free_code("any seed", set(CODES)) is None


@pytest.mark.parametrize(
    ("typed", "text"), [("K7Q OK", "yes (OK)"), ("K7Q yes go ahead", "yes go ahead")]
)
def test_other_words_for_yes_are_kept_so_that_no_approval_takes_them(typed, text):
    assert read_replies(typed) == [("K7Q", text, "yes")]
