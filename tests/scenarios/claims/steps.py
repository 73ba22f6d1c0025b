"""What the tests of claims, handoffs and research share."""

BRIEF = "### Goal\n\nFaster builds.\n\n### Acceptance\n\nA build takes a minute.\n"
READY = {"state:ready", "next:backend", "wake:claim"}
HELD = {"state:in-progress", "next:codex", "wake:lease"}

CREW = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend]}
  hermes: {accounts: [dev], role: coordinator, lanes: [backend]}
  scout: {accounts: [dev], lanes: [backend]}
"""


async def ready_task(world, body=BRIEF, owner="backend", **more):
    return await world.lead.open_issue(body=body, labels=["state:ready", f"next:{owner}"], **more)


async def claimed_task(world, body=BRIEF, command="/claim"):
    task = await ready_task(world, body)
    await world.codex.comment(task, command)
    assert await world.labels(task) == HELD
    return task


async def refusal(world, person, task, command):
    """The reason that the command is refused for. It must leave the record as it was."""
    before = await world.record(task)
    await person.comment(task, command)
    card = await world.stored(task)
    assert card.ledger[-1].refused
    assert card.record == before.evolve(contest=None)
    assert card.ledger[-1].reason in (await world.said(task))[-1]
    return card.ledger[-1].reason


async def outcomes(world, task):
    """Each handoff's outcome, in order, as the ledger shows them."""
    works = (entry.change.get("work") or {} for entry in (await world.stored(task)).ledger)
    handoffs = (work["handoff"] for work in works if "handoff" in work)
    return [outcome for _, outcome in {(h["claim"]["number"], h["outcome"]): 0 for h in handoffs}]
