"""The real git program against the sandbox, which has one set of commits for git and the API."""

import base64
import tempfile

import pytest

from bot.demo.clone import Clone, GitFailed
from bot.sandbox import Sandbox
from tests.bot.sandbox.conftest import APP, MANIFEST


@pytest.fixture
def clone(hub, tmp_path):
    async def make(token="dev", repo="acme/app", *options):
        path = tmp_path / str(len(list(tmp_path.iterdir())))
        return await Clone.of(f"{hub.sandbox.url}/{repo}.git", path, token, *options)

    return make


async def open_pull(who, head="topic"):
    return await who.post(f"{APP}/pulls", title="A change", head=head, base="main")


async def checks_on(hub, sha):
    runs = (await hub.dev.get(f"{APP}/commits/{sha}/check-runs"))["check_runs"]
    return {run["name"]: (run["conclusion"], run["output"]["title"]) for run in runs}


async def test_commits_and_merges_of_the_api_are_what_a_fetch_brings(hub, clone):
    files = {"a.b": "1", "a/b": "ü\n", "a0": "", "a/c/d e.txt": "2"}
    await hub.push("main", files)
    mine = await clone(None)
    assert await mine.git("remote", "get-url", "origin") == (await hub.dev.get(APP))["clone_url"]
    assert {name: (mine.path / name).read_text() for name in files} == files
    pull = await hub.pull()
    merged = await hub.lead.ok("PUT", f"{APP}/pulls/1/merge")
    await mine.git("pull")
    tree = (await hub.dev.get(f"{APP}/git/trees/main"))["sha"]
    seen = await mine.git("rev-parse", "HEAD", "HEAD^2", "HEAD^{tree}")
    assert seen.split() == [merged["sha"], pull["head"]["sha"], tree]
    await mine.git("fsck", "--strict")


async def test_a_push_moves_the_pull_request_and_names_the_pusher(hub, clone):
    mine = await clone("codex[bot]")
    first = await mine.commit({"a.txt": "one"})
    await mine.git("push", "origin", "HEAD:topic")
    await open_pull(hub.dev)
    await hub.hooks()
    second = await mine.commit({"a.txt": "two"}, "Say two\n\nIt is more.")
    await mine.git("push", "origin", "HEAD:topic")
    push, synchronize, _ = await hub.hooks()
    assert (push.name, synchronize.name) == ("push", "pull_request.synchronize")
    assert (push.payload["before"], synchronize.payload["after"]) == (first, second)
    assert push.payload["head_commit"]["modified"] == ["a.txt"]
    commit = await hub.dev.get(f"{APP}/commits/topic")
    assert (commit["commit"]["message"], commit["author"]) == ("Say two\n\nIt is more.", None)
    await mine.git("push", "--force", "origin", "HEAD~:topic")
    await mine.git("push", "origin", ":topic")
    activity = await hub.dev.get(f"{APP}/activity?direction=asc")
    kinds = ["branch_creation", "push", "force_push", "branch_deletion"]
    assert [each["activity_type"] for each in activity] == kinds
    assert {each["actor"]["login"] for each in activity} == {"codex[bot]"}
    assert (await hub.dev.get(f"{APP}/pulls/1"))["state"] == "closed"
    assert await hub.dev.status("PATCH", f"{APP}/pulls/1", {"state": "open"}) == 422


async def test_modes_links_binaries_and_submodules_survive_a_merge_by_the_api(hub, clone):
    await hub.push("main", {"run.sh": "true"})
    mine, data = await clone(), bytes(range(256))
    (mine.path / "run.sh").chmod(0o755)
    (mine.path / "link").symlink_to("run.sh")
    (mine.path / "image").write_bytes(data)
    (mine.path / "lib").mkdir()
    await mine.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    await mine.commit({})
    await mine.git("tag", "--annotate", "--message=First", "v1")
    await mine.git("push", "origin", "HEAD:topic", "v1")
    await open_pull(hub.dev)
    await hub.lead.ok("PUT", f"{APP}/pulls/1/merge", {"merge_method": "squash"})
    theirs = await clone()
    assert await theirs.git("ls-tree", "HEAD") == await mine.git("ls-tree", "HEAD")
    assert await theirs.git("rev-parse", "v1") == await mine.git("rev-parse", "v1")
    assert base64.b64decode((await hub.dev.get(f"{APP}/contents/image"))["content"]) == data


@pytest.mark.parametrize(
    ("token", "repo", "words"),
    [
        (None, "acme/secret", "could not read Username"),
        (None, "acme/missing", "could not read Username"),
        ("stranger", "acme/secret", "Repository not found"),
        ("stranger", "acme/missing", "Repository not found"),
        ("wrong", "acme/app", "could not read Username"),
    ],
)
async def test_a_private_repository_looks_like_a_missing_one(hub, clone, token, repo, words):
    await hub.control("repos", repo="acme/secret", private=True)
    await hub.control("accounts", login="stranger")
    with pytest.raises(GitFailed, match=words):
        await clone(token, repo)


async def test_a_reader_clones_and_cannot_push(hub, clone):
    await hub.control("repos", repo="acme/secret", private=True)
    for token, login in ("visitor", "visitor"), ((await hub.app()).token, "wakeline"):
        mine = await clone(token, "acme/secret")
        with pytest.raises(GitFailed, match=f"Permission to acme/secret.git denied to {login}"):
            await mine.git("push", "origin", "HEAD:topic")


async def test_a_protected_branch_refuses_its_part_of_a_push(hub, clone):
    mine = await clone()
    sha = await mine.commit({"a.txt": "text"})
    with pytest.raises(GitFailed, match="atomic"):
        await mine.git("push", "--atomic", "origin", "main", "main:other")
    with pytest.raises(GitFailed, match=r'(?s)GH013.*"wakeline/verdict" is expected'):
        await mine.git("push", "origin", "main", "main:topic")
    assert [hook.payload["ref"] for hook in await hub.hooks() if hook.name == "push"] == [
        "refs/heads/topic"
    ]
    await (await clone("lead")).git("push", "origin", "origin/topic:main")
    assert (await hub.dev.get(f"{APP}/commits/main"))["sha"] == sha


@pytest.mark.parametrize(
    ("rule", "refspec", "words"),
    [
        ("pull_request", "+main:topic", "through a pull request"),
        ("non_fast_forward", "+main:topic", "Cannot force-push"),
        ("deletion", ":topic", "Cannot delete"),
        ("creation", "main:new", "Cannot create"),
    ],
)
async def test_rules_bind_admins_who_may_not_bypass(hub, clone, rule, refspec, words):
    await hub.push()
    ruleset = {"rules": [{"type": rule}], "branches": ["~ALL"], "admins_bypass": False}
    await hub.control("ruleset", repo="acme/app", **ruleset)
    with pytest.raises(GitFailed, match=words):
        await (await clone("lead")).git("push", "origin", refspec)


async def test_a_forks_pull_request_is_checked_and_fetched_in_the_parent(hub, clone):
    await hub.control("ci", repo="acme/app", jobs={"test": {"forbids": "TODO"}})
    await hub.control("repos", repo="visitor/app", fork_of="acme/app")
    theirs, mine = await clone("visitor", "visitor/app"), await clone()
    sha = await theirs.commit({"a.txt": "text"})
    await theirs.git("push", "origin", "HEAD:topic")
    await open_pull(hub.visitor, "visitor:topic")
    assert await checks_on(hub, sha) == {"test": ("success", None)}
    await mine.git("fetch", "origin", "refs/pull/1/head")
    assert await mine.git("rev-parse", "FETCH_HEAD") == sha
    assert "topic" not in await mine.git("ls-remote")
    with pytest.raises(GitFailed, match="deny updating a hidden ref"):
        await mine.git("push", "--force", "origin", "main:refs/pull/1/head")


async def test_a_push_causes_a_conflict_and_another_clears_it(hub, clone):
    async def mergeable():
        await hub.dev.get(f"{APP}/pulls/1")
        return (await hub.dev.get(f"{APP}/pulls/1"))["mergeable"]

    await hub.pull(files={"a.txt": "ours"})
    mine = await clone("lead")
    await mine.commit({"a.txt": "theirs"})
    await mine.git("push")
    assert await mergeable() is False
    await mine.git("switch", "topic")
    await mine.git("merge", "--strategy-option=ours", "main")
    await mine.git("push")
    assert await mergeable() is True


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("Xbcde", "abcdY", "XbcdY"),
        ("aXcde", "abcYe", "aXcYe"),
        ("Xbcde", "XbcdY", "XbcdY"),
        ("bcde", "abcdeY", "bcdeY"),
        ("aXcde", "abYde", None),
        ("abcdeX", "abcdeY", None),
        ("abde", "abYde", None),
    ],
)
async def test_edits_to_one_file_merge_as_in_git(hub, tmp_path, ours, theirs, merged):
    texts = ["".join(f"{line}\n" for line in each) for each in (ours, "abcde", theirs)]
    await hub.push("main", {"a.txt": texts[1]})
    await hub.pull(files={"a.txt": texts[2]})
    await hub.push("main", {"a.txt": texts[0]})
    for number, text in enumerate(texts):
        (tmp_path / str(number)).write_text(text)
    by_git = Clone(tmp_path).git("merge-file", "--stdout", "0", "1", "2")
    assert await hub.lead.status("PUT", f"{APP}/pulls/1/merge") == (200 if merged else 405)
    if merged:
        stored = base64.b64decode((await hub.dev.get(f"{APP}/contents/a.txt"))["content"])
        assert stored.decode().split() == (await by_git).split() == list(merged)
    else:
        with pytest.raises(GitFailed, match="<<<<<<<"):
            await by_git


async def test_ci_judges_each_push_by_its_content(hub, clone):
    jobs = {
        "lint": {"path": "*.py", "forbids": "TODO"},
        "docs": {"path": "NEWS", "requires": "2.0"},
    }
    await hub.control("ci", repo="acme/app", jobs=jobs)
    await hub.push("main")
    mine = await clone("dev", "acme/app", "--depth=1")
    red = await mine.commit({"src/a.py": "a = 1\nb = 2  # TODO\n"})
    await mine.git("push", "origin", "HEAD:topic")
    assert await checks_on(hub, red) == {
        "lint": ("failure", "src/a.py:2: b = 2  # TODO"),
        "docs": ("failure", "NEWS: expected '2.0'"),
    }
    green = await hub.push(files={"src/a.py": "", "NEWS": "2.0 is out. TODO: more"})
    assert await checks_on(hub, green) == dict.fromkeys(jobs, ("success", None))


@pytest.mark.parametrize(
    ("branch", "paths"),
    [
        *((name, ["a"]) for name in ["a b", "a..b", "a/", "a.lock", "a\n", "main/a"]),
        *(("topic", paths) for paths in [["../a"], [".git/a"], ["/a"], [""], ["a", "a/b"]]),
    ],
)
async def test_the_control_route_makes_nothing_that_git_could_not_serve(hub, branch, paths):
    push = {"repo": "acme/app", "branch": branch, "files": dict.fromkeys(paths, "text")}
    assert await hub.dev.status("POST", "/_sandbox/push", push) == 422


async def test_a_stopped_sandbox_leaves_no_files(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    async with Sandbox(MANIFEST).running() as sandbox:
        assert not list(temporary.iterdir())
        await Clone.of(f"{sandbox.url}/acme/app", tmp_path / "clone", None)
        assert list(temporary.iterdir())
    assert not list(temporary.iterdir())
