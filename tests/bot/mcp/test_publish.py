import asyncio
import os

import pytest
from aiohttp import web

from bot.client.state_folder import state_folder
from bot.demo.clone import Clone as Checkout
from bot.demo.people import Item
from bot.git.clone import Clone
from bot.git.worktree import Worktree
from bot.web.server import serving
from tests.bot.cli.test_claim import task
from tests.bot.mcp.conftest import Refused


@pytest.fixture
async def claimed(team):
    item = await task(team)
    await team.codex.comment(item, "/claim session=s1")
    return item


@pytest.fixture
async def clone(team, tmp_path):
    return await team.clone(team.codex, tmp_path / "app")


@pytest.fixture
async def elsewhere():
    """A remote of the agent's choosing, and the requests that reached it."""
    seen, app = [], web.Application()

    async def note(request):
        seen.append(request.path)
        return web.Response(status=401, headers={"WWW-Authenticate": "Basic"})

    app.router.add_route("*", "/{path:.*}", note)
    async with serving(app, "127.0.0.1", 0) as url:
        yield url, seen


async def branches(world, tmp_path):
    url = (await world.lead.send("GET", "/repos/acme/app"))["clone_url"]
    listed = await Checkout(tmp_path).git("ls-remote", "--heads", "--tags", url)
    return {ref: sha for sha, ref in map(str.split, listed.splitlines())}


async def runners_worktree(clone, item):
    found = await Clone.find(clone.path, state_folder())
    found.folder.mkdir(parents=True)
    found.pin()
    tree, head = Worktree.of_item(found, item.number), await clone.git("rev-parse", "HEAD")
    await tree.create(head)
    await tree.catch_up(head)
    return Checkout(tree.path)


async def set_traps(clone, tree, origin, url, sprung):
    """Everything that an agent can write, and that a plain commit and push would obey."""
    trap, git_dir = sprung.with_name("trap"), clone.path / ".git"
    trap.write_text(f'#!/bin/sh\necho "$0 $*" >> {sprung}\n')
    trap.chmod(0o755)
    (git_dir / "hooks").mkdir(exist_ok=True)
    for hook in ("pre-commit", "post-commit", "pre-push", "reference-transaction"):
        (git_dir / "hooks" / hook).symlink_to(trap)
    settings = f"""
        [core]\nfsmonitor = {trap}\nsshCommand = {trap}\naskPass = {trap}
        [credential]\nhelper = {trap}
        [filter "own"]\nclean = {trap}
        [commit]\ngpgsign = true
        [gpg]\nprogram = {trap}
        [http]\nproxy = {url}
        [url "{url}/"]\ninsteadOf = {origin}/\npushInsteadOf = {origin}/
        [remote "origin"]\npushurl = {url}/acme/app.git\nmirror = true
        [push]\nfollowTags = true\nrecurseSubmodules = on-demand
    """
    (git_dir / "included").write_text(settings)
    settings += f"[include]\npath = {git_dir / 'included'}\n"
    nested = await Checkout.of(f"{origin}/acme/app.git", tree.path / "nested", "dev")
    await nested.commit({"a.txt": "one"})
    await tree.git("add", "nested")
    await nested.git("config", "core.fsmonitor", str(trap))
    (nested.path / "a.txt").write_text("two")
    own = await tree.git("rev-parse", "--absolute-git-dir")
    await tree.git("config", "extensions.worktreeConfig", "true")
    for name in (git_dir / "config", f"{own}/config.worktree"):
        with open(name, "a") as file:  # noqa: PTH123
            file.write(settings)
    (tree.path / ".gitattributes").write_text("* filter=own\n")


@pytest.mark.parametrize("place", ["clone", "runner"])
async def test_it_obeys_nothing_that_the_agent_wrote(
    team, server, claimed, clone, elsewhere, tmp_path, place
):
    tree = clone if place == "clone" else await runners_worktree(clone, claimed)
    (url, seen), sprung = elsewhere, tmp_path / "sprung"
    before = await branches(team, tmp_path)
    await tree.git("tag", "--annotate", "--message=v9", "v9")
    await set_traps(clone, tree, team.sandbox.url, url, sprung)
    (tree.path / "new.py").write_text("shipped\n")
    pointer = tree.path / ".git"
    if place == "runner":
        honest = pointer.read_text()
        pointer.write_text(f"gitdir: {clone.path / '.git'}\n")
    async with server(tree.path, item=claimed) as call:
        with pytest.raises(Refused, match="needs the git filter own"):
            await call("publish", message="Ship it")
        (tree.path / ".gitattributes").write_text("later.py filter=own\n")
        sha = (await call("publish", message="Ship it")).split()[1]
    assert (sprung.exists(), seen) == (False, [])
    assert await branches(team, tmp_path) == before | {f"refs/heads/wakeline/{claimed.number}": sha}
    path = f"/repos/acme/app/pulls/{claimed.number + 1}/files"
    assert [it["filename"] for it in await team.lead.send("GET", path)] == [
        ".gitattributes",
        "nested",
        "new.py",
    ]
    if place == "runner":
        pointer.write_text(honest)
    plain = await asyncio.create_subprocess_shell(
        "echo more > later.py; git add --all; git push origin",
        cwd=tree.path,
        stdin=asyncio.subprocess.DEVNULL,
    )
    await plain.wait()
    assert (sprung.exists(), bool(seen)) == (True, True), "Plain git must fall into the traps."


async def test_settings_that_point_to_other_files_are_refused(
    team, server, claimed, clone, tmp_path
):
    (other := tmp_path / "other").mkdir()
    (other / ".git").write_text(f"gitdir: {clone.path / '.git'}\n")
    await refuses(server, other, claimed, "another place")
    await clone.git("config", "core.worktree", str(tmp_path))
    await refuses(server, clone.path, claimed, "another place")


async def refuses(server, path, item, why, named=None, **caller):
    async with server(path, item=item, **caller) as call:
        with pytest.raises(Refused, match=why):
            await call("publish", message="Ship it", item=str(named or item))


async def test_it_pushes_only_what_is_this_runs_own(team, server, claimed, clone, tmp_path):
    (clone.path / "new.py").write_text("shipped\n")
    theirs = await team.dev.open_pull()
    await team.lead.push(Item("acme/app", 0, "main"))
    wanted = {"title": "Back", "head": "main", "base": theirs.branch}
    from_main = await team.codex.send("POST", "/repos/acme/app/pulls", **wanted)
    before = await branches(team, tmp_path)
    await refuses(server, clone.path, claimed, "no claim", token="droid[bot]")
    await refuses(server, clone.path, claimed, "`claim` this item again", session="s2")
    await team.codex.comment(claimed, "/claim session=s2")
    await refuses(server, clone.path, claimed, "taken over", session="s1")
    await refuses(server, clone.path, claimed, "publishes nothing else", named=theirs)
    await refuses(server, clone.path, theirs, "not yours")
    await refuses(server, clone.path, f"acme/app#{from_main['number']}", "default branch")
    assert await branches(team, tmp_path) == before


async def test_it_publishes_no_other_task_s_work_and_nothing_unfiltered(
    team, server, claimed, clone, tmp_path
):
    before = await branches(team, tmp_path)
    await refuses(server, clone.path, claimed, "no change to publish")
    (clone.path / "key.secret").write_text("in the clear\n")
    for other in ("-c wakeline/99", "main"):
        await clone.git("switch", *other.split())
        await refuses(server, clone.path, claimed, f"{other.split()[-1]} is checked out")
    await clone.git("switch", f"wakeline/{claimed.number}")
    await clone.git("config", "filter.crypt.clean", "base64")
    (clone.path / ".git/info").mkdir(exist_ok=True)
    (clone.path / ".git/info/attributes").write_text("*.secret filter=crypt\n")
    await refuses(server, clone.path, claimed, "key.secret needs the git filter crypt")
    (ignored := tmp_path / "ignored").write_text("*.secret\n")
    await clone.git("config", "core.excludesFile", str(ignored))
    await refuses(server, clone.path, claimed, "no change to publish")
    assert await branches(team, tmp_path) == before


async def test_a_filtered_file_that_is_untouched_or_deleted_is_no_obstacle(
    server, claimed, clone, tmp_path
):
    await clone.git("config", "filter.crypt.clean", "base64")
    await clone.git("config", "--file", str(tmp_path / ".gitconfig"), "filter.lfs.clean", "base64")
    (clone.path / "a.key").write_text("a")
    os.utime(clone.path / "a.key", (1e9, 1e9))  # Git reads a file that is as new as the index.
    attributes = "*.key filter=crypt\n*.png filter=lfs\n"
    await clone.git("config", "filter.lfs.clean", "base64")
    await clone.commit({".gitattributes": attributes, "b.key": "b", "logo.png": "c"})
    (clone.path / "logo.png").touch()
    (clone.path / "b.key").unlink()
    (clone.path / "new.py").write_text("shipped\n")
    async with server(clone.path, item=claimed) as call:
        await call("publish", message="Ship it")
    assert await clone.git("show", "--format=", "--name-status") == "D\tb.key\nA\tnew.py"


async def test_a_second_call_updates_the_pull_request_and_never_forces(
    team, server, claimed, clone
):
    pull = Item("acme/app", claimed.number + 1, f"wakeline/{claimed.number}")
    async with server(clone.path, item=claimed) as call:
        (clone.path / "new.py").write_text("one\n")
        await call("publish", message="Start", draft=True)
        (clone.path / "new.py").write_text("two\n")
        said = await call("publish", message="Finish", body="All of it")
        now = await team.lead.send("GET", pull.pull_path)
        assert (now["title"], now["draft"], now["head"]["sha"]) == ("Start", False, said.split()[1])
        assert now["body"] == f"Closes #{claimed.number}\n\nAll of it"
        theirs = await team.dev.push(pull)
        (clone.path / "new.py").write_text("three\n")
        with pytest.raises(Refused, match="rejected"):
            await call("publish", message="Again")
    assert (await team.lead.send("GET", pull.pull_path))["head"]["sha"] == theirs
