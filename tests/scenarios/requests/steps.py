"""Steps that the tests of requests and notifications share."""

from bot.demo.people import REPO, Item


async def requests_in(world, repo=REPO, label="type:request"):
    await world.settle()
    issues = await world.lead.get_all(f"/repos/{repo}/issues?state=all&labels={label}")
    return sorted((Item(repo, issue["number"]) for issue in issues), key=lambda item: item.number)


async def asked(world, line="/ask lead Ship on Friday?", *, by=None, repo=REPO, home=REPO):
    """The task that asked, its request, and the request's code."""
    task = await world.dev.open_issue(repo=repo)
    await (by or world.codex).comment(task, line)
    request = (await requests_in(world, home))[-1]
    return task, request, (await question(world, request)).code


async def question(world, request):
    return (await world.record(request)).request.question
