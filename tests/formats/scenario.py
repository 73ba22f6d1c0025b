"""What the samples show."""

from tests.incidents.scenarios import send_signal
from tests.scenarios.claims.steps import BRIEF, ready_task
from tests.scenarios.requests.steps import requests_in


async def the_life_of_a_task(world):
    task = await ready_task(world, f"{BRIEF}\n### Consumers\n\nThe billing job.\n")
    await post(world, world.droid, task, "/research Is the cache <b>shared</b>, @qa?")
    await post(world, world.droid, task, "/finding model Probably.\n/research done")
    await post(world, world.droid, task, '/finding 1 verified https://example.com/a "It is shared"')
    await post(world, world.droid, task, "/research done")
    await post(world, world.droid, task, "/claim")
    await world.advance(hours=3)
    await post(world, world.codex, task, "/claim session=a\n/ask lead Größe über 1 GB?")
    [request] = await requests_in(world)
    await post(world, world.lead, request, "Yes")
    await post(world, world.codex, request, "/consume\n/resolve It goes in the design.")
    pull = await reviewed_pull(world, task)
    await world.lead.merge(pull)
    await post(world, world.lead, task, "/evidence activation https://example.com/deploys/1")
    await post(world, world.lead, task, "/evidence behavior https://example.com/graphs/2")
    return task


async def reviewed_pull(world, task):
    pull = await world.codex.open_pull()
    await post(world, world.codex, task, f"/handoff done in #{pull.number}")
    await post(world, world.qa, pull, f"/reject {await world.head(pull)} It has no test.")
    await world.codex.push(pull)
    await world.advance(minutes=5)
    await world.qa.review(pull)
    await post(world, world.codex, task, f"/handoff done again in #{pull.number}")
    return pull


async def everyday_items(world):
    alarm = await send_signal(world)
    await post(world, world.dev, alarm, "/own restart it")
    waiter = await world.dev.open_issue(labels=["next:qa", "wake:someday"])
    await post(world, world.qa, waiter, f"/park #{alarm.number}")
    await world.advance(minutes=5)
    await world.dev.edit(alarm, state="closed")
    await post(world, world.qa, waiter, "/not-mine It is about billing.\n/park reply")
    await post(world, world.visitor, waiter, "It still happens.")
    await post(world, world.lead, waiter, "/next dev wake=2h")
    await world.advance(days=1)
    [comment] = await world.app_comments(waiter, "card")
    await world.lead.send("DELETE", f"/repos/acme/app/issues/comments/{comment['id']}")


async def post(world, person, item, text):
    await person.comment(item, text)
    await world.settle()
