"""What one request has answered is not asked again."""

import asyncio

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
