"""What the pages show, and what they cost."""

import re

from contracts.notifications.acts import Asking
from tests.bot.web.inbox.pages import POLICY, asked, loaded, needs_on, read, text_of
from tests.bot.web.sessions import signed_in
from tests.processes import eventually

MARKUP = '<img src=x onerror=alert(1)> **b** [a](javascript:alert(1)) "q"'


async def test_it_agrees_with_the_phone_and_the_terminal_and_asks_github_nothing(team, tmp_path):
    async with signed_in(team) as http:
        empty = text_of(await read(http))
        assert "Nothing needs you. Wakeline last heard from GitHub about all 2" in empty

        stray = await team.dev.open_issue(labels=["state:backlog"])
        await team.advance(minutes=20)
        pull = await team.dev.open_pull(repo="acme/lib")
        await team.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["lead"])
        _, request = await asked(team, "Which store?")
        await team.dev.open_issue("For another", labels=["next:qa", "wake:now"])
        await team.advance(minutes=1)
        await read(http)
        async with team.counting() as requests:
            html = await read(http)

    assert requests == []
    order = [str(request), str(stray), str(pull)]
    assert needs_on(html) == list(zip(["Question", "Stalled", "Review"], order, strict=True))
    assert re.search(r"codex waiting seen 1m ago Add a cache for 1m", text_of(html))
    [id] = team.engine.installations
    told = (await team.engine.receive_asking(id, Asking(account="lead"))).message.text
    assert ["#".join(it) for it in re.findall(r"(acme/\w+)/(?:issues|pull)/(\d+)", told)] == order

    repos = ("--repo", "acme/app", "--repo", "acme/lib", "--repo", "acme/none")
    ran = await team.run("--everyone", *repos, cwd=tmp_path, module="bot.openwork")
    listed = re.findall(r"^  [A-Z]+ (\S+) .*\n    for (\w+)", ran.out, re.MULTILINE)
    assert [item for item, owner in listed if owner != "qa"] == order
    assert len(listed) == 4 and "codex: waiting, seen 1m ago" in ran.out
    assert ran.code == 3 and ran.out.startswith("INCOMPLETE. Could not read acme/none")
    ran = await team.run("--everyone", "--json", cwd=tmp_path, module="bot.openwork")
    assert (ran.code, ran.out, "takes neither --json" in ran.err) == (2, "", True)


async def test_titles_stay_text_and_a_private_repository_stays_private(team):
    await team.control("repos", repo="acme/vault", private=True)
    await team.set_policy(POLICY, repo="acme/vault")
    await team.control("permission", repo="acme/vault", login="qa", permission="none")
    await team.sweep()
    secret = await team.lead.open_issue("Buy Initech", repo="acme/vault")
    await team.lead.comment(secret, "/next lead")
    await team.control("repos", repo="acme/plans", private=True)
    await team.sweep()
    waiter = await team.lead.open_issue(MARKUP, repo="acme/plans")
    await team.lead.comment(waiter, f"/next qa {MARKUP}")
    await team.lead.comment(waiter, f"/park {secret}")
    turn = await team.lead.open_issue(labels=["next:qa", "wake:now"])
    await team.codex.comment(await team.lead.open_issue(repo="acme/vault"), "/own Look")
    for repo in ("acme/vault", "acme/vault", "acme/plans"):
        await team.lead.comment(await team.lead.open_issue(repo=repo), f"/park {turn}")
    await team.settle()
    paths = ("/", f"/items/acme/plans/{waiter.number}", "/trends", f"/items/acme/app/{turn.number}")

    async with signed_in(team) as lead, signed_in(team, "qa") as qa:
        home, story, *_ = [await loaded(lead, path) for path in paths]
        hidden = [await loaded(qa, path) for path in paths]
        closed = [await qa.get(it) for it in ("/items/acme/vault/1", "/trends?repo=acme/vault")]

    for html in (home, story):
        assert "Buy Initech" in html and MARKUP in text_of(html)
        assert "<img src=x" not in html and 'href="javascript' not in html
    assert not any("Initech" in html for html in hidden)
    assert "unreadable" in hidden[1] and "acme/vault" not in hidden[2]
    assert "holds up 1<" in hidden[0] and "holds up 1<" in hidden[3]
    assert "codex idle not seen yet" in text_of(hidden[0]) and "seen just now" in home
    assert [reply.status for reply in closed] == [404, 404]


async def test_a_story_and_the_trends_load_are_cached_and_say_what_failed(team):
    task, request = await asked(team, "Which store?")
    await team.advance(minutes=10)
    story = f"/items/acme/app/{task.number}"
    async with signed_in(team) as http:
        for path in (story, "/trends"):
            assert "Reading GitHub" in await read(http, path)
        told, trends = [text_of(await loaded(http, path)) for path in (story, "/trends")]
        assert re.search(rf"Waits on \w+: Which store\? {request} waiting", told)
        assert "codex: /claim" in told
        assert "Messages to lead 1 0 acted on" in trends and "0% 0 of 2" in trends

        async with team.counting() as requests:
            assert "Reading GitHub" not in await read(http, story) + await read(http, "/trends")
        assert requests == []

        await team.lead.comment(request, "/answer Redis")
        await team.settle()
        await read(http, story)
        await eventually(lambda: _says(http, story, "Redis"), 30, 0.01)

        gone = text_of(await loaded(http, "/items/acme/app/99"))
        assert "This could not be read. acme/app#99 does not exist" in gone
        assert (await http.get("/trends?by=years")).status == 404


async def test_it_does_not_claim_an_empty_inbox_while_github_is_down(team):
    async with signed_in(team) as http:
        await read(http)
        await team.faults(outage="app")
        await team.advance(minutes=6)
        text = text_of(await read(http))

    assert "Nothing needs you" not in text and "left out until GitHub" in text


async def _says(http, path, words):
    return words in await read(http, path)
