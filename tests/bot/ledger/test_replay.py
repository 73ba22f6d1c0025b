"""`wakeline replay` needs only a file, and says where that goes wrong."""

import gc
import io
import json
from datetime import timedelta

import pytest

from bot.ledger.replays import Replays
from contracts.ledger.card import RULES, Unfamiliar
from contracts.ledger.export import End, Header, PolicyText
from contracts.policy.model import Policy
from tests.bench.replay import many_short_ledgers
from tests.incidents.remake import FOLDER
from tests.incidents.scenarios import POLICY
from tests.replaying import cases_in, sealed

CASE = FOLDER / "completion-with-no-handoff.jsonl"
TEXT = CASE.read_text("utf-8")
LINES = TEXT.splitlines(keepends=True)
CLAIM = next(n for n, line in enumerate(LINES) if '"name":"claim"' in line)


@pytest.fixture
def replay(wakeline, tmp_path):
    def run(text, *options):
        (tmp_path / "case.jsonl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return wakeline("replay", "case.jsonl", *options)

    return run


def rewritten(claim=lambda entry: entry, heading=lambda item: item, policy=POLICY, rules=RULES):
    """The case with a change, and checksums that fit: as other rules might have recorded it."""
    [case] = cases_in(TEXT)
    entries = [claim(e) if e.event.kind == "command" else e for e in case.entries]
    entries = [entry and entry.evolve(rules=rules) for entry in entries]
    return sealed(
        [
            Header(kind="export", version=1, of="acme/app", at=case.exported_at),
            PolicyText(kind="policy", sha=case.entries[0].policy, text=policy),
            heading(case.item),
            *filter(None, entries),
            End(kind="end", items=1, entries=len(entries)),
        ]
    )


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\n\n"),
        TEXT.rstrip(),
        "".join(json.dumps(json.loads(line)) + "\n" for line in LINES),
    ],
    ids=["crlf", "bom", "blank lines", "no last newline", "respaced"],
)
def test_a_file_that_passed_through_other_tools_reads_the_same(replay, text):
    assert replay(text) == replay(TEXT)
    assert replay(text).code == 0


def test_exports_can_be_joined_in_one_file(replay):
    assert "Items: 2." in replay(TEXT + TEXT).out


def with_line(text):
    return "".join([*LINES[:CLAIM], text, *LINES[CLAIM + 1 :]])


DAMAGE = {
    "altered": (with_line(LINES[CLAIM].replace("codex", "droid")), CLAIM + 1, "altered"),
    "removed": (with_line(""), CLAIM + 1, "removed"),
    "doubled": (with_line(LINES[CLAIM] * 2), CLAIM + 2, "altered"),
    "policy": (TEXT.replace("[lead]", "[qa]"), 2, "altered"),
    "cut between lines": ("".join(LINES[: CLAIM + 1]), CLAIM + 1, "truncated"),
    "cut in a line": ("".join(LINES[:CLAIM]) + LINES[CLAIM][:90], CLAIM + 1, "truncated"),
    "no header": ("".join(LINES[1:]), 1, "not the first line"),
    "empty": ("", 1, "empty"),
    "binary": (b"\x1f\x8b\x08\xff", 1, "not JSON"),
    "no object": (with_line("[1]\n"), CLAIM + 1, "not a JSON object"),
    "long": (with_line('"' + "x" * 2_000_000 + '"\n'), CLAIM + 1, "1,000,000 characters"),
    "deep": (with_line("[" * 100_000 + "\n"), CLAIM + 1, "recursion limit"),
    "newer": (TEXT.replace('"version":1', '"version":2'), 1, "Upgrade"),
}


@pytest.mark.parametrize(("text", "line", "words"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_named_by_line(replay, text, line, words):
    ran = replay(text)
    assert (ran.code, ran.out.partition(":")[0]) == (1, f"case.jsonl, line {line}")
    assert words in ran.out


def test_the_first_divergence_is_shown(replay):
    text = rewritten(lambda entry: entry.evolve(change=entry.change | {"owner": "droid"}))
    ran = replay(text)
    assert (ran.code, ran.out.splitlines()[0]) == (
        1,
        f"case.jsonl, line {CLAIM + 1}: acme/app#1 diverges.",
    )
    assert "/claim by codex[bot]" in ran.out
    assert 'owner\n    recorded: "droid"\n    replayed: "codex"' in ran.out
    failure = json.loads(replay(text, "--json").out)["failure"]
    assert (failure["line"], failure["mismatches"][0]["field"]) == (CLAIM + 1, "owner")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda entry: {"actor": "droid"}, "actor"),
        (lambda entry: {"refused": True}, "refused"),
        (lambda entry: {"change": {"state": "no such state"}}, "The step failed"),
        (lambda entry: {"recorded_at": entry.event.at - timedelta(hours=1)}, "invariant"),
    ],
)
def test_every_part_of_an_entry_is_checked(replay, change, words):
    ran = replay(rewritten(lambda entry: entry.evolve(**change(entry))))
    assert (ran.code, words in ran.out) == (1, True)


def test_the_entries_must_add_up_to_the_card(replay):
    ran = replay(rewritten(heading=lambda item: item.evolve(record=item.record.evolve(owner="qa"))))
    assert (ran.code, "line 3" in ran.out, "do not add up" in ran.out) == (1, True, True)


@pytest.mark.parametrize("rules", [RULES - 1, RULES + 1])
def test_another_releases_rules_are_listed_and_fail_nothing(replay, tmp_path, rules):
    text = rewritten(lambda entry: entry.evolve(actor="droid"), rules=rules)
    ran = replay(text)
    assert (ran.code, ran.out.splitlines()[0]) == (
        0,
        f"case.jsonl, line {CLAIM + 1}: acme/app#1 ran under other rules.",
    )
    assert 'actor\n    recorded: "droid"\n    replayed: "codex"' in ran.out
    [listed] = json.loads(replay(text, "--json").out)["other_rules"]
    assert listed["line"] == CLAIM + 1
    (tmp_path / "policy.yml").write_text(POLICY)
    assert replay(text, "--policy", "policy.yml") == replay(TEXT, "--policy", "policy.yml")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda entry: {"change": entry.change | {"column": "Later"}}, "do not add up"),
        (lambda entry: {"change": {"state": "no such state"}}, "cannot be read"),
        (lambda entry: {"change": entry.change | {"state": "done"}}, "invariant"),
    ],
)
def test_an_earlier_releases_ledger_is_still_checked_for_damage(replay, change, words):
    ran = replay(rewritten(lambda entry: entry.evolve(**change(entry)), rules=RULES - 1))
    assert (ran.code, words in ran.out) == (1, True)


@pytest.mark.parametrize(("rules", "code"), [(RULES + 1, 0), (RULES, 1)])
def test_only_a_later_release_may_record_an_unknown_event(replay, rules, code):
    def pinned(entry):
        return entry.evolve(event=Unfamiliar(kind="pinned", id="e", at=entry.event.at))

    ran = replay(rewritten(pinned, rules=rules))
    assert (ran.code, "does not know its event" in ran.out) == (code, True)


def test_other_wording_is_no_divergence(replay):
    assert replay(rewritten(lambda entry: entry.evolve(reason="Claimed."))).code == 0


@pytest.mark.parametrize(
    "text", [rewritten(lambda _: None), rewritten(policy=None)], ids=["page", "policy"]
)
def test_what_github_has_lost_is_said_and_leaves_a_policy_undetermined(replay, tmp_path, text):
    (tmp_path / "policy.yml").write_text(POLICY)
    assert "The replay stops there" in replay(text).out
    ran = replay(text, "--policy", "policy.yml")
    assert (ran.code, "undetermined" in ran.out) == (1, True)


def test_a_folder_is_a_gate_for_a_policy(wakeline, tmp_path):
    policy = tmp_path / "policy.yml"
    policy.write_text(POLICY + "# Only a comment is new.\n")
    assert wakeline("replay", str(FOLDER), "--policy", "policy.yml").code == 0
    policy.write_text(POLICY + "durations: {lease: 30d}\n")
    ran = wakeline("replay", str(FOLDER), "--policy", "policy.yml")
    assert (ran.code, CASE.name in ran.out, "deadline lease" in ran.out) == (1, True, True)
    told = json.loads(wakeline("replay", str(CASE), "--policy", "policy.yml", "--json").out)
    assert (told["passed"], told["changes"][0]["was"]["cause"]) == (False, "/claim")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["replay", "."], "holds no .jsonl file"),
        (["replay", "absent.jsonl"], "Cannot read absent.jsonl"),
        (["replay", str(CASE), "--policy", "absent.yml"], "Cannot read absent.yml"),
        (["export", "not a name"], "is no repository"),
        (["export", "acme/app#0"], "Name an item"),
    ],
)
def test_wrong_usage(wakeline, args, words):
    ran = wakeline(*args)
    assert (ran.code, words in ran.err) == (2, True)


def test_entries_leave_no_garbage_while_the_collector_is_paused():
    def garbage_of(entries):
        text = many_short_ledgers(entries)
        gc.collect()
        before = sum(generation["collected"] for generation in gc.get_stats())
        Replays().run("cases", io.StringIO(text), Policy())
        gc.collect()
        return sum(generation["collected"] for generation in gc.get_stats()) - before

    few = garbage_of(1)
    assert garbage_of(1000) <= few + 20
    assert gc.isenabled()
