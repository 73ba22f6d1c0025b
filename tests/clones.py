"""Real clones of an origin in a temporary folder."""

import subprocess


def git(cwd, *args):
    ran = subprocess.run(["git", *map(str, args)], cwd=cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def commit(cwd, name, text=None):
    (cwd / name).write_text(text or name)
    git(cwd, "add", name)
    git(cwd, "commit", "-m", name)
    return git(cwd, "rev-parse", "HEAD")


def new_clone(folder, name):
    """Of `origin.git` in the folder, which the first call makes."""
    origin, clone = folder / "origin.git", folder / name
    if is_first := not origin.exists():
        git(folder, "init", "--bare", "--template=", "--initial-branch=main", origin)
    identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    git(folder, "clone", "--template=", *identity, origin, clone)
    if is_first:
        git(clone, "symbolic-ref", "HEAD", "refs/heads/main")
        commit(clone, "README")
        git(clone, "push", "origin", "main")
    return clone
