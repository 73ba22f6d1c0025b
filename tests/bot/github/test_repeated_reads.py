"""What one request has answered is not asked again."""

import asyncio
from dataclasses import replace

import pytest

from bot.github.people import DOUBTED_FOR, TRUSTED_FOR


def app_repo(world):
    [installation] = world.engine.installations.values()
    return installation.repo_named("acme/app")


async def ask(world, *logins):
    """The answers, and the last word of each route that they cost."""
    people = app_repo(world).people
    async with world.counting() as made:
        answers = await asyncio.gather(*(people.permission("acme/app", it) for it in logins))
    return answers, [request.route.rpartition("/")[2] for request in made]


async def meet_a_visitor(world):
    await world.control("accounts", login="guest")
    await world.control("permission", repo="acme/app", login="guest", permission="read")
    assert (await ask(world, "guest"))[0] == ["read"]


async def test_one_list_answers_for_writers_and_known_visitors_asked_about_at_once(world):
    await meet_a_visitor(world)
    await world.faults(hidden=["Repository.collaborators"])  # Or a sweep would bring it along.
    await world.advance(seconds=TRUSTED_FOR + 1)
    assert await ask(world, "guest", "dev", "lead") == (
        ["read", "write", "admin"],
        ["collaborators"],
    )


@pytest.mark.parametrize("seconds", [DOUBTED_FOR + 1, TRUSTED_FOR + 1])
async def test_a_known_visitor_who_is_given_access_need_not_wait(world, seconds):
    await meet_a_visitor(world)
    await world.control("permission", repo="acme/app", login="guest", permission="write")
    await world.advance(seconds=seconds)
    assert (await ask(world, "guest"))[0] == ["write"]


async def test_a_sweep_brings_the_labels_along(world):
    await world.dev.open_pull()
    await world.advance(seconds=3600)
    await world.sweep()
    async with world.counting() as made:
        pull = await world.dev.open_pull()
    assert "Labels" not in [request.operation for request in made]
    assert "state:in-review" in await world.labels(pull)


async def test_one_read_of_an_item_costs_one_read_of_its_pushes(world):
    pull = await world.dev.open_pull()
    await world.qa.push(pull, force=True)
    [installation], repo = world.engine.installations.values(), app_repo(world)
    async with world.counting() as made:
        for revisions in (["before", "after"], ["a later one"]):
            snapshot = await installation.read(repo, pull.number)
            for revision in revisions:
                assert await repo.revisions.pushers.of(snapshot, revision) == ("qa",)
    assert sum(request.route.endswith("/activity") for request in made) == 2


def names(made):
    return [request.operation or request.route.rpartition("/")[2] for request in made]


async def test_an_item_brings_stale_access_and_labels_along(world):
    pull = await world.dev.open_pull()
    await meet_a_visitor(world)
    await world.advance(seconds=TRUSTED_FOR + 1)
    [installation], repo = world.engine.installations.values(), app_repo(world)
    repo.labels.forget()
    async with world.counting() as made:
        await installation.read(repo, pull.number)
        assert await repo.labels.existing(repo.policy.labels)
    assert names(made) == ["Item"]
    assert await ask(world, "guest", "dev", "lead") == (["read", "write", "admin"], [])


async def test_a_sweep_brings_access_along_and_a_loss_shows_at_once(world):
    assert (await ask(world, "qa"))[0] == ["write"]
    await world.control("permission", repo="acme/app", login="qa", permission="read")
    await world.advance(seconds=DOUBTED_FOR + 1)
    async with world.counting() as made:
        await world.sweep()
    assert "collaborators" not in names(made)
    assert (await ask(world, "qa"))[0] == ["read"]


async def test_a_refused_list_fails_no_read_and_is_not_asked_for_again(world):
    await ask(world, "dev")
    await world.faults(hidden=["Repository.collaborators"])
    pull = await world.dev.open_pull()
    assert "state:in-review" in await world.labels(pull)
    assert not app_repo(world).people.is_short_list


async def test_a_list_that_may_have_gaps_does_not_come_along(world):
    await ask(world, "dev")
    [installation], repo = world.engine.installations.values(), app_repo(world)
    assert installation.reads_people(repo)
    del installation.permissions["members"]
    assert not installation.reads_people(repo)


async def test_labels_asked_for_before_a_change_are_not_believed(world):
    labels = app_repo(world).labels
    before = labels.changes
    labels.forget()
    labels.know_unless_changed({"pageInfo": {"hasNextPage": False}, "nodes": []}, before)
    assert labels.wants_list


async def to_draft(world, pull):
    """The author takes the turn back, so nobody is told."""
    await world.settle()
    id = (await world.dev.send("GET", pull.pull_path))["node_id"]
    change = "convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId }"
    await world.graphql(world.dev, f"mutation($id: ID!) {{ {change} }}", id=id)


async def a_pull_whose_labels_exist(world):
    await to_draft(world, await world.dev.open_pull())
    pull = await world.dev.open_pull()
    await world.settle()
    return pull


async def test_a_turn_passes_in_one_write(world):
    pull = await a_pull_whose_labels_exist(world)
    async with world.counting() as made:
        await to_draft(world, pull)
    [batch] = [request.fields for request in made if request.operation == "Batch"]
    assert batch[:2] == ("updateIssueComment", "addLabelsToLabelable")
    assert "next:dev" in await world.labels(pull)


@pytest.mark.parametrize("part", [0, 1], ids=["the card", "a label"])
async def test_card_and_labels_agree_after_one_part_of_that_write_fails(world, monkeypatch, part):
    pull = await a_pull_whose_labels_exist(world)
    [installation] = world.engine.installations.values()
    mutate, spoilt = installation.gateway.mutate, []

    async def spoil_once(batch, **options):
        if len(batch) > 1 and not spoilt:
            gone = {"labelIds": ["gone"]} if part else {"id": "gone"}
            spoilt.append(replace(batch[part], input=batch[part].input | gone))
            batch = [*batch[:part], *spoilt, *batch[part + 1 :]]
        return await mutate(batch, **options)

    monkeypatch.setattr(installation.gateway, "mutate", spoil_once)
    await to_draft(world, pull)
    await world.recover()
    card = await world.stored(pull)
    assert spoilt
    assert card.record.owner == "dev"
    assert len(card.ledger) == 2  # The opening and the draft, each once.
    assert [name for name in await world.labels(pull) if name.startswith("next:")] == ["next:dev"]
