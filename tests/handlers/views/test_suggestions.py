"""The fixture `repo` posts the suggestions that any test leaves. These add the awkward accounts."""

import pytest

from handlers.fold.as_names import with_as_name
from tests.handlers.repo import AGENTS
from tests.handlers.suggestions import agenda_failures, commands_in, failures, faults

SHARED = AGENTS.replace('"codex[bot]"', "lead").replace('"droid[bot]"', "lead")
POLICIES = {
    "own accounts": AGENTS,
    "one bot for two": AGENTS.replace("droid[bot]", "codex[bot]"),
    "shared": SHARED,
    "shared, with no operators listed": SHARED.partition("\n")[2],
    "shared, in a team": SHARED.replace("[lead]\n", "[lead, dev]\n", 1),
    "attested, with a prefix": SHARED + "review: {self: attested}\ncommands: {prefix: wl}",
}


def say(item, name, command):
    policy = item.repo.policy
    account = policy.actors[name].accounts[0] if name in policy.actors else name
    return item.comment(
        account, f"/{policy.commands.prefix} {command} as={name}".replace("/ ", "/")
    )


@pytest.mark.parametrize("policy", POLICIES.values(), ids=POLICIES)
def test_each_reader_can_post_what_they_are_shown(repo, policy):
    repo.set_policy(policy)
    codex = repo.policy.actors["codex"].accounts[0]
    repo.issue("state:backlog")
    for owner in ("lead", "operator", "codex", "backend", "no body"):
        repo.issue(f"next:{owner}")
        repo.issue(f"next:{owner}", "wake:now")
    repo.issue("next:lead", "wake:2001-01-01")
    repo.issue("type:request", "next:lead")
    repo.issue("state:adopting", "next:lead")
    repo.task()
    say(repo.task(), "codex", "claim")
    for author in (codex, "lead", "qa"):
        repo.pull(author)
    repo.pull("dev").review("qa")
    for days in (0, 2, 3):
        repo.wait(days=days, minutes=30)
        assert failures(repo) == []
        for name in ("codex", "droid"):
            assert agenda_failures(repo, name) == []


@pytest.mark.parametrize("policy", POLICIES.values(), ids=POLICIES)
@pytest.mark.parametrize("name", ["lead", "codex"])
@pytest.mark.parametrize("slip", ["park", "next", "own", "prak 2d"])
def test_what_a_refusal_offers_is_accepted(repo, policy, name, slip):
    repo.set_policy(policy.partition("commands:")[0])
    issue = say(repo.issue(), name, slip)
    [reply] = issue.replies
    assert commands_in(reply)
    assert list(faults(issue, name, reply.replace(" [wake=WHEN]", ""))) == []


def test_a_suggestion_that_would_be_refused_is_caught(repo):
    repo.set_policy(SHARED)
    assert "is shared" in next(faults(repo.issue(), "operator", "Paste `/park 3d`."))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/park 3d", "/park 3d as=x"),
        ("Use `/next WHO` or `/claim`.", "Use `/next WHO as=x` or `/claim as=x`."),
        ("[`/claim`](url) was refused.", None),
        ("An author's `/approve` counts.", None),
        ("`/park 2d as=y`", None),
        ("`/nextcloud up` in `/close/to/it`", None),
    ],
)
def test_only_a_command_that_is_offered_gets_a_stamp(text, expected):
    assert with_as_name(text, "x") == (expected or text)
