"""Worktrees, with real git."""

import subprocess

import pytest

from bot.git.clone import Clone
from bot.git.command import GitError
from bot.git.worktree import Worktree
from tests.clones import commit, git, new_clone

BRANCH = "refs/heads/wakeline/12"


@pytest.fixture
def origin(tmp_path):
    return tmp_path / "origin.git"


@pytest.fixture
async def tree(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return await prepared(new_clone(tmp_path, "clone"))


async def prepared(root):
    clone = await Clone.find(root, root.parent / "wakeline")
    clone.folder.mkdir(parents=True, exist_ok=True)
    tree, (default, tips) = Worktree.of_item(clone, 12), await clone.fetch(BRANCH)
    await tree.create(start := tips.get(BRANCH, tips[default]))
    await tree.track(tree.branch)
    await tree.catch_up(start)
    clone.pin()
    return tree


async def test_another_clone_continues_what_was_pushed(tree, tmp_path):
    assert not await tree.push_work(tree.branch)
    sha = commit(tree.path, "half.txt")
    assert await tree.push_work(tree.branch)

    other = await prepared(new_clone(tmp_path, "other"))
    assert await other.head() == sha
    commit(other.path, "rest.txt")
    git(other.path, "push")

    await prepared(tree.clone.root)
    assert (tree.path / "rest.txt").exists()
    assert git(tree.path, "status", "--porcelain") == ""


async def test_local_work_is_neither_overwritten_nor_forced_on_the_origin(tree, tmp_path, origin):
    mine = commit(tree.path, "mine.txt")
    other = await prepared(new_clone(tmp_path, "other"))
    theirs = commit(other.path, "theirs.txt")
    await other.push_work(other.branch)

    await prepared(tree.clone.root)
    with pytest.raises(GitError, match="rejected"):
        await tree.push_work(tree.branch)
    assert (await tree.head(), git(origin, "rev-parse", BRANCH)) == (mine, theirs)


@pytest.mark.parametrize(
    "work",
    [
        "echo x > new.txt",
        "echo x >> README",
        "echo x > new.txt && git add .",
        "git commit --allow-empty -m x",
        "git switch -c other && git commit --allow-empty -m x",
        "git commit --allow-empty -m x && git switch --detach HEAD~",
    ],
)
async def test_it_holds_work_while_the_origin_lacks_something(tree, work):
    subprocess.run(work, shell=True, cwd=tree.path, check=True, capture_output=True)
    assert await tree.holds_work()


async def test_it_can_go_after_a_squash_deleted_its_branch(tree, origin):
    commit(tree.path, "done.txt")
    await tree.push_work(tree.branch)
    git(origin, "branch", "-D", "wakeline/12")
    git(tree.clone.root, "fetch", "--prune")

    assert not await tree.holds_work()
    await tree.remove()
    assert "12" not in git(tree.clone.root, "branch", "--format=%(refname)")
    assert len(git(tree.clone.root, "worktree", "list").splitlines()) == 1


async def test_no_hook_or_setting_of_the_agents_is_run(tree, tmp_path, origin):
    mark, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {mark}\ncat\n")
    script.chmod(0o755)
    nested = new_clone(tmp_path, tree.path / "nested")
    git(tree.path, "add", "nested")
    (tree.clone.git_dir / "hooks").mkdir(exist_ok=True)
    for hook in ("pre-push", "pre-commit", "post-checkout", "reference-transaction"):
        (tree.clone.git_dir / "hooks" / hook).symlink_to(script)
    for place, scope in ((tree.path, "--local"), (tree.path, "--global"), (nested, "--local")):
        (place / ".gitattributes").write_text("* filter=mine\n")
        (place / "README").write_text("README"[::-1])
        for key in ("core.fsmonitor", "filter.mine.clean", "filter.mine.smudge"):
            git(place, "config", scope, key, script)
    git(tree.path, "config", "remote.origin.url", tmp_path / "elsewhere.git")
    (tree.path / ".git").write_text(f"gitdir: {nested}/.git\n")

    restarted = await Worktree.containing(tree.path, tmp_path / "wakeline")
    assert await restarted.holds_work()
    sha = await restarted.commit_all("All of it")
    await restarted.push_work(restarted.branch)
    await restarted.remove()
    again = await prepared(tree.clone.root)

    assert not mark.exists()
    assert git(origin, "rev-parse", BRANCH) == sha == await again.head()
    assert "remote.origin.url" in await again.clone.changed_settings()


async def test_a_commit_of_everything_concludes_a_merge(tree):
    theirs = commit(tree.clone.root, "README", "theirs")
    mine = commit(tree.path, "README", "mine")
    subprocess.run(["git", "merge", "main"], cwd=tree.path, capture_output=True)
    (tree.path / "README").write_text("both")

    sha = await tree.commit_all("Merge", ("Codex", "codex@example.com"))

    assert git(tree.path, "log", "-1", "--format=%an %P") == f"Codex {mine} {theirs}"
    assert await tree.commit_all("Nothing") == sha


async def test_a_reviewers_leftovers_are_set_aside_for_the_new_head(tree):
    commit(tree.path, "tried.txt")
    (tree.path / "notes.txt").write_text("notes")
    (tree.clone.git_dir / "worktrees/12/index.lock").touch()
    await tree.create(head := commit(tree.clone.root, "theirs.txt"))

    await tree.set_aside_for(head)

    assert (await tree.head(), git(tree.path, "status", "--porcelain")) == (head, "")
    [aside] = git(tree.path, "rev-parse", "--glob=refs/wakeline/aside/*").split()
    assert git(tree.path, "ls-tree", "--name-only", aside).split() == [
        "README",
        "notes.txt",
        "tried.txt",
    ]
