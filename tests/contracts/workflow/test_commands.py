import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from contracts.workflow.command_parser import prose, read_commands
from contracts.workflow.commands import MAX_COMMANDS, MAX_TEXT, CommandLine

CLAIM = CommandLine(name="claim")
GMAIL = "On Fri, 15 Jan 2027 at 09:00, dev <dev@example.com> wrote:"


@pytest.mark.parametrize(
    "body",
    [
        *("/claim", "/Claim ", "/claim.", "\ufeff/claim", "  /claim", "/claim\u00a0"),
        *("/claim\r\nstarting now", "On it.\r/claim", "> quoted\n\n/claim", "```\nx\n```\n/claim"),
        "/claim <!-- as=other -->",
        "<!-- template -->\n/claim",
        "a stray ` tick\n/claim",
        "`<!--`\n/claim\n`-->`",
        "/claim\n-- \nSent from my phone",
        '<img src="shot.png">\n/claim',
        "<details>\n\nlog\n\n</details>\n\n/claim",
        f"/claim\n{GMAIL}\n/close",
        f"```\n{GMAIL}\n```\n/claim",
        f"> {GMAIL}\n\n/claim",
    ],
)
def test_a_command_starts_a_top_level_line(body):
    assert read_commands(body) == (CLAIM,)


@pytest.mark.parametrize(
    "body",
    [
        *("", "please /claim", "/usr/bin", "/claim/x", "/claim.py", "/ claim", "\\/claim"),
        *("> /claim", "> quoted\n/claim", "- /claim", "- item\n/claim", "1. item\n\n   /claim"),
        *("```\n/claim\n```", "~~~\n/claim", "    /claim", "\t/claim", "`/claim`", "# /claim"),
        *("see `this\n/claim\nspan`", "text\u2028/claim", "[//]: # '\n/claim\n'"),
        *("<!-- /claim -->", "<!--\n\n/claim\n\n-->", "text <!--\n/claim\n--> more"),
        "<!-- one --> <!--\n/claim\n-->",
        "<blockquote>\n\n/claim\n\n</blockquote>",
        "Notes: <details>\n\n/claim\n\n</details>",
        "<pre>\n\n/claim\n</pre>",
        f"Thanks\n\n{GMAIL}\n\n/claim",
        "On Fri, 15 Jan 2027, dev <\ndev@example.com>\nwrote:\n\n/claim",
        "Am 15.01.2027 um 09:00 schrieb dev:\n\n/claim",
        "Thanks\r\n-----Original Message-----\r\n/claim",
        "Thanks\n\n________\nFrom: dev\nSent: Friday\n\n/claim",
        "**From:** dev\n**Sent:** Friday\n\n/claim",
    ],
)
def test_what_is_quoted_listed_or_hidden_is_not_read(body):
    assert read_commands(body) == ()


@pytest.mark.parametrize(
    ("rest", "text", "options"),
    [
        ("Fix  **the** [docs](x) ", "Fix  **the** [docs](x)", {}),
        ("qa WAKE=3d As=Codex", "qa", {"wake": "3d", "as": "Codex"}),
        ('a wake="friday 14:00" b', "a b", {"wake": "friday 14:00"}),
        ("wake=\u201cfriday 14:00\u201d", "", {"wake": "friday 14:00"}),
        ("next=qa, wake='15 Jan'", "", {"next": "qa", "wake": "15 Jan"}),
        ("wake=`15 Jan`", "", {"wake": "15 Jan"}),
        ("it's as=a and it's so", "it's and it's so", {"as": "a"}),
        ('the 5" as=a and 7" disks', 'the 5" and 7" disks', {"as": "a"}),
        ("wake=", "", {"wake": ""}),
        ("as=a as=b", "as=b", {"as": "a"}),
        ("x=1 alias=y https://example.com/?next=z", "x=1 alias=y https://example.com/?next=z", {}),
        ('said "use next=qa now"', 'said "use next=qa now"', {}),
        ("run `tool as=root now`", "run `tool as=root now`", {}),
    ],
)
def test_options_are_taken_out_of_the_text(rest, text, options):
    assert read_commands(f"/own {rest}") == (CommandLine(name="own", text=text, options=options),)


def test_with_a_prefix_bare_commands_belong_to_another_bot():
    commands = read_commands("/close\r\n/WL park 2d\r\n/wlx own\r\n/wl not-mine", prefix="wl")
    assert [command.line("wl") for command in commands] == ["/wl park 2d", "/wl not-mine"]


def test_a_rule_can_see_that_a_limit_was_passed():
    fits, too_long = read_commands(f"/own {'x' * MAX_TEXT}\n/own {'x' * (MAX_TEXT + 1)} as=a")
    assert not fits.too_long
    assert too_long == fits.evolve(too_long=True, options={"as": "a"})
    assert read_commands(too_long.line()) == (too_long,)
    assert len(read_commands("/claim\n" * 5000)) == MAX_COMMANDS + 1


PIECES = [*"\"'`\\ x\u201c\u201d", " as=a", " next=", " wake\\=", "<!--", "<\\!--", "-->"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join).map(str.strip),
    st.dictionaries(
        st.sampled_from(["as", "session", "wake"]),
        st.sampled_from(["codex", "friday 14:00", "", "#1,", 'say "x"']),
    ),
)
@example('an "open quote', {"wake": "friday 14:00"})
def test_a_written_line_reads_back_the_same(text, options):
    command = CommandLine(name="own", text=text, options=options)
    assert read_commands(command.line()) == (command,)


@pytest.mark.parametrize(
    ("rest", "count"),
    [("a wake=3d b  c", 2), ('as="x y" a "open wake=3d b', 1), ('wake="3d" b', 0), ("wake= b", 0)],
)
def test_the_words_after_an_unquoted_wake_stay_after_it(rest, count):
    command = CommandLine.of("next", rest)
    assert command.after_wake == count
    assert read_commands(command.line()) == (command,)


def test_text_cannot_add_a_second_command():
    line = CommandLine(name="own", text="fix it\n/close", options={"as": "codex"}).line()
    assert line == "/own fix it /close as=codex"


@pytest.mark.parametrize("piece", ["> ", "- ", "[", "<!--", "` ``", "\n> a\nb", " 'a", "\n[a]: b"])
def test_a_full_comment_of_awkward_markdown_is_still_read(piece):
    assert read_commands("/claim\n\nx\n" + piece * (20_000 // len(piece))) == (CLAIM,)


@pytest.mark.parametrize(
    ("body", "typed"),
    [
        ("> Ship it?\r\n\r\nYes \r\n", "Yes"),
        (f"no\n\n{GMAIL}\n> yes", "no"),
        ("yes <!-- no -->\n\n```\nno\n```\n- no\n\nthanks", "yes\n\nthanks"),
        ("`yes`", "`yes`"),
        ("> yes", ""),
    ],
)
def test_prose_is_what_the_writer_typed(body, typed):
    assert prose(body) == typed
