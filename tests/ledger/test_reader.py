from bot.cli.personal import personal_watcher
from bot.github import GitHub
from bot.ledger.reader import read_ledger, read_ledgers
from bot.settings import Settings
from contracts.ledger import history


async def test_ledgers_are_read_with_a_personal_token(world):
    item = await world.dev.open_issue()
    await world.dev.open_issue("No card")
    await world.dev.comment(item, "/next qa")
    record = await world.record(item)
    settings = Settings.of({"GITHUB_API_URL": world.sandbox.url, "GH_TOKEN": "lead"})
    async with GitHub(settings) as github:
        watcher = personal_watcher(settings, github)
        repo = await watcher.watch("acme/app")
        ledger, empty = [each async for each in read_ledgers(watcher, repo)]
        assert await read_ledger(watcher, repo, 1) == ledger
        assert await read_ledger(watcher, repo, 9) is None
    assert list(history(ledger.entries))[-1][1] == ledger.record == record
    assert (empty.entries, empty.record) == ((), None)
