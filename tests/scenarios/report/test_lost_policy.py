"""A policy that vanishes or is misnamed never weakens the gate in silence."""

import json

import pytest

from bot.demo.people import REPO, Item
from contracts.policy.misnamed import is_misnamed_policy
from contracts.policy.model import POLICY_PATH
from tests.scenarios.report.test_report import announcements, text

STRICT = "review: {approvals: 2}\n"
DEFAULTS = "acme/.github"


async def push(world, files, repo=REPO):
    await world.lead.push(Item(repo, 0, "main"), files)
    await world.settle()


async def with_one_approval(world):
    pull = await world.dev.open_pull()
    await world.settle()
    await world.qa.review(pull)
    return await world.check(pull)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({POLICY_PATH: None, ".github/wakeline.yaml": STRICT}, "`.github/wakeline.yaml` is not"),
        ({POLICY_PATH: None, "config/rules.yml": STRICT}, "deleted or moved"),
        ({POLICY_PATH: "# nothing\n"}, "emptied"),
    ],
)
async def test_the_last_version_holds_before_and_after_a_restart(world, files, said):
    await world.set_policy(STRICT)
    await push(world, files)
    for _ in range(2):
        assert await with_one_approval(world) == "pending"
        assert said in await text(world)
        assert "The last valid version holds" in await text(world)
        await world.let_messages_go()
        await world.restart()
    assert len(await announcements(world)) == 1
    await world.set_policy("version: 1\n")
    assert await with_one_approval(world) == "success"
    assert await world.reports() == []


@pytest.mark.parametrize("path", [".github/Wakeline.yml", ".wakeline.yml", ".GitHub/wakeline.yml"])
async def test_a_file_misnamed_from_the_start_holds_the_check(world, path):
    await push(world, {path: STRICT})
    assert await with_one_approval(world) == "pending"
    assert f"`{path}` is not read. The check cannot pass." in await text(world)
    await push(world, {path: None})
    assert await with_one_approval(world) == "success"


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (".github/wakeline.yaml", "", True),
        (".github/.wakeline.yml", "", True),
        (".github/wakeline.yml.txt", "", True),
        ("WAKELINE.YML", "\ufeffoperators: [lead]", True),
        ("wakeline.yml", "version: '3'\nservices:\n  app:\n    labels: []", False),
        (".github/wakeline-ruleset.json", STRICT, False),
        (POLICY_PATH, STRICT, False),
    ],
)
def test_what_counts_as_misnamed(path, content, expected):
    assert is_misnamed_policy(path, content) == expected


async def test_a_file_that_was_given_up_can_be_deleted(world):
    await world.set_policy(STRICT)
    await world.set_policy("version: 1\n")
    await push(world, {POLICY_PATH: None})
    await world.restart()
    assert await with_one_approval(world) == "success"
    assert await world.reports(state="all") == []


async def test_a_lax_policy_does_not_come_back(world):
    async with world.outage():
        await world.set_policy("review: {approvals: 0, humans: 0}\n")
        await push(world, {POLICY_PATH: None})
    assert await world.check(await world.dev.open_pull()) == "pending"
    assert await with_one_approval(world) == "success"
    assert "stricter, and holds" in await text(world)


async def test_a_policy_can_move_to_the_owner_and_is_missed_there(world):
    await world.set_policy(STRICT)
    await world.control("repos", repo=DEFAULTS)
    await world.set_policy(STRICT, DEFAULTS)
    await push(world, {POLICY_PATH: None})
    await world.set_policy(f"{STRICT}timezone: Europe/Lisbon\n", DEFAULTS)
    assert await world.reports(state="all") == []
    async with world.outage():
        await push(world, {POLICY_PATH: None}, DEFAULTS)
    assert await with_one_approval(world) == "pending"
    assert "in `acme/.github`: The file was deleted" in await text(world, "acme/lib")


async def test_losing_sight_of_the_owners_repository(world, tmp_path):
    await world.control("repos", repo=DEFAULTS, private=True)
    await world.set_policy(STRICT, DEFAULTS)
    pull = await world.dev.open_pull()
    await world.qa.review(pull)
    await world.settle()
    await world.control("installations", account="acme", remove=[DEFAULTS])
    await world.sweep()
    assert "no longer be read. The last valid version holds." in await text(world)
    await world.restart()
    assert "no longer be read. The check cannot pass." in await text(world)
    assert await world.check(pull) == "pending"
    doctor = await world.run("doctor", REPO, cwd=tmp_path, env=world.env | {"COLUMNS": "300"})
    assert doctor.code == 1 and "no longer be read" in doctor.out
    await world.set_policy("version: 1\n")
    assert await world.check(pull) == "success"


async def test_the_commands_name_the_misnamed_file(world, tmp_path):
    await push(world, {"wakeline.yaml": STRICT})
    audit = await world.run("audit", REPO, "--json", cwd=tmp_path)
    assert [finding["code"] for finding in json.loads(audit.out)["findings"]] == ["bad-policy"]
    doctor = await world.run("doctor", REPO, cwd=tmp_path, env=world.env | {"COLUMNS": "300"})
    assert doctor.code == 1
    assert "wakeline.yaml is not read" in doctor.out.replace("`", "")
    (tmp_path / "wakeline.yaml").write_text(STRICT)
    check = await world.run("policy", "check", cwd=tmp_path)
    assert check.code != 0
    assert "wakeline.yaml: only" in check.err
