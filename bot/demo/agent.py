"""The demo's agent: a script that stands where Claude Code or Codex would, and gets what they get.

Its first attempt misses a line. It learns which from the failing check in its next prompt.
"""

import json
import os
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

CONFIG, OLD_KEY, NEW_KEY = "release.toml", "old.pem", "new.pem"


def main(cue: Path) -> None:
    prompt = sys.stdin.read()
    while not cue.exists():  # The story has something to show while it holds the claim.
        time.sleep(0.01)
    lines = Path(CONFIG).read_text().splitlines(keepends=True)
    if failure := re.search(rf"{CONFIG}:(\d+)", prompt):
        print(f"finds {failure[0]} in its prompt")
        change_key(lines, int(failure[1]) - 1, "Use the new key on macOS too")
    else:
        first = next(number for number, line in enumerate(lines) if OLD_KEY in line)
        change_key(lines, first, title := "Sign with the new key")
        hand_off(open_pull(title))


def change_key(lines: list[str], index: int, message: str) -> None:
    lines[index] = lines[index].replace(OLD_KEY, NEW_KEY)
    Path(CONFIG).write_text("".join(lines))
    run("git", "commit", "--all", "--message", message)
    run("git", "push")
    print(f"pushes {run('git', 'log', '-1', '--format=%h, “%s”')}")


def open_pull(title: str) -> int:
    repo, _, task = os.environ["WAKELINE_ITEM"].partition("#")
    branch = run("git", "branch", "--show-current")
    pull = {"title": title, "head": branch, "base": "main", "body": f"Closes #{task}"}
    url = f"{os.environ['GITHUB_API_URL']}/repos/{repo}/pulls"
    headers = {"Authorization": f"Bearer {os.environ['GH_TOKEN']}"}
    request = urllib.request.Request(url, json.dumps(pull).encode(), headers)
    with urllib.request.urlopen(request) as reply:
        number: int = json.load(reply)["number"]
    print(f"opens pull request #{number} from {branch}")
    return number


def hand_off(pull: int) -> None:
    run(sys.executable, "-m", "bot", "handoff", os.environ["WAKELINE_ITEM"], "done", f"See #{pull}")
    print("hands the task off as done")


def run(*command: str) -> str:
    return subprocess.check_output(command, encoding="utf-8", stderr=subprocess.STDOUT).strip()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
