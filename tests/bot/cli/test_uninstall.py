import asyncio

from contracts.runs.model import PAUSE_LABEL, PAUSE_MEANING

THEIRS = {"bug": "", "stalled": "No activity", "type:task": "A chore", "next:qa": ""}


async def test_only_the_labels_that_wakeline_made_go(world, wakeline, monkeypatch):
    async def labels():
        return {label["name"] for label in await world.lead.get_all("/repos/acme/app/labels")}

    async def uninstall(*flags):
        return await asyncio.to_thread(wakeline, "uninstall", "acme/app", *flags)

    for name, about in (THEIRS | {PAUSE_LABEL: PAUSE_MEANING}).items():
        await world.lead.send("POST", "/repos/acme/app/labels", name=name, description=about)
    await world.set_policy("labels: {wake: when}\nactors: {a/b: {accounts: [dev]}}")
    issue = await world.lead.open_issue()
    await world.lead.comment(issue, "/next a/b wake=3d")
    await world.settle()
    await world.stop()
    monkeypatch.setenv("GITHUB_API_URL", world.sandbox.url)
    monkeypatch.setenv("GH_TOKEN", "lead")
    before = await labels()

    dry = await uninstall("--dry-run", "--yes")
    assert {"delete next:a/b", "delete when:time", "keep   stalled"} < set(dry.out.splitlines())
    assert (await uninstall()).code == 2
    assert await labels() == before

    assert (await uninstall("--yes")).code == 0
    assert await labels() == set(THEIRS)
