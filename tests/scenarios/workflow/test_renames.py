from tests.handlers.repo import BRIEF

BEFORE = """\
operators: [lead]
actors:
  qa: {accounts: [lead], lanes: [backend], max_claims: 2}
  droid: {accounts: [lead], lanes: [backend]}
review: {self: attested, approvals: 2}
"""
AFTER = BEFORE.replace("qa:", "builder:").replace("droid", "checker").replace("backend", "api")
READY = {"labels": ["state:ready", "next:backend"], "body": BRIEF}


async def test_nothing_is_stranded_by_a_rename_even_while_the_app_is_down(world):
    """The agent `qa` shares its name with a person, who must not inherit its work."""
    lead = world.lead
    await world.set_policy(BEFORE)
    waiting, running = [await lead.open_issue(**READY) for _ in range(2)]
    await lead.comment(running, "/runner start as=qa session=s1")
    pull = await lead.open_pull()
    await lead.comment(pull, "/own Finish it as=qa")
    await lead.comment(pull, f"/approve {await world.head(pull)} as=droid")
    wake = (await world.record(waiting)).wake
    async with world.outage():
        await world.set_policy(AFTER)
    await world.sweep()

    assert "next:api" in await world.labels(waiting)
    assert (await world.record(waiting)).wake == wake
    record = await world.record(running)
    claim, run = record.work.claim, record.runs.current
    assert (record.owner, claim.actor, claim.lane, run.actor) == ("builder",) * 2 + (
        "api",
        "builder",
    )
    await lead.comment(running, "/handoff released No time as=builder session=s1")
    assert {"state:ready", "next:api"} <= await world.labels(running)

    await lead.comment(pull, f"/approve {await world.head(pull)} as=builder")
    verdicts = (await world.record(pull)).review.verdicts
    assert {it.by: it.voice for it in verdicts} == {"checker": "agent", "builder": "author"}

    from_an_old_form = await lead.open_issue(**READY)
    assert {"next:api", "wake:claim"} <= await world.labels(from_an_old_form)
