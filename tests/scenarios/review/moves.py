"""What people do to pull requests, beyond what the demo needs."""

from bot.demo.people import Item
from contracts.core.markers import Relay, marked

POLICY = ".github/wakeline.yml"


async def told(world, pull):
    """The check's title and summary."""
    output = (await world.check_run(pull))["output"]
    return f"{output['title']}\n{output['summary']}"


async def next_owner(world, pull):
    [label] = [name for name in await world.labels(pull) if name.startswith("next:")]
    return label.removeprefix("next:")


async def say(world, person, pull, command, rest=""):
    return await person.comment(pull, f"{command} {await world.head(pull)} {rest}")


async def approved_pull(world, **more):
    pull = await world.dev.open_pull(**more)
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    return pull


async def answer(world, pull, account):
    """What the App posts when someone approves through `POST /answers`."""
    relay = Relay(topic="approval", data={"account": account, "sha": await world.head(pull)})
    [installation] = world.engine.installations.values()
    route, body = "/repos/{owner}/{repo}/issues/{n}/comments", marked("Yes.", "relay", relay)
    await installation.gateway.write("POST", route, {"body": body}, repo=pull.repo, n=pull.number)
    await world.sweep()


async def dismiss(person, pull, review):
    await person.send("PUT", f"{pull.pull_path}/reviews/{review['id']}/dismissals", message="No.")


async def move_branch(world, pull, sha, force=True, by="dev"):
    await world.control(
        "push", repo=pull.repo, branch=pull.branch, sha=sha, force=force, **{"as": by}
    )


async def make_branch(world, name):
    await world.lead.push(Item("acme/app", 0, name))


async def update_branch(world, person, pull):
    """The base moves on, and someone presses "Update branch"."""
    base = (await person.send("GET", pull.pull_path))["base"]["ref"]
    await world.lead.push(Item(pull.repo, 0, base))
    await person.send("PUT", f"{pull.pull_path}/update-branch")


async def open_twin(world, pull, branch="twin", base="main"):
    """Another pull request on the same commit."""
    await move_branch(world, Item(pull.repo, 0, branch), await world.head(pull))
    path = f"/repos/{pull.repo}/pulls"
    twin = await world.dev.send("POST", path, title="Twin", head=branch, base=base)
    return Item(pull.repo, twin["number"], branch)


async def open_fork_pull(world, private=False):
    """The pull request, and its branch in the fork."""
    await world.control("repos", repo="visitor/app", fork_of="acme/app", private=private)
    branch = Item("visitor/app", 0, "idea")
    await world.visitor.push(branch)
    wanted = {"title": "An idea", "head": "visitor:idea", "base": "main"}
    pull = await world.visitor.send("POST", "/repos/acme/app/pulls", **wanted)
    return Item("acme/app", pull["number"], "idea"), branch


async def card_path(world, pull):
    [card] = await world.app_comments(pull, "card")
    return f"/repos/{pull.repo}/issues/comments/{card['id']}"


async def mutate_pull(world, person, pull, mutation):
    id = (await person.send("GET", pull.pull_path))["node_id"]
    query = f"mutation($id: ID!) {{ {mutation}(input: {{pullRequestId: $id}}) {{ __typename }} }}"
    await world.graphql(person, query, id=id)
