"""A script in an agent's place: `python agent.py FOLDER quick|mortal|pull`.

It commits, pushes and hands off. Beside that it notes in FOLDER when it began, and whether
another agent was at work on its task, which a lock shows even if one of them is killed.
"""

import fcntl
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import Request, urlopen

FOLDER, MANNER = Path(sys.argv[1]), sys.argv[2]
ITEM, SESSION = os.environ["WAKELINE_ITEM"], os.environ["WAKELINE_SESSION"]
REPO, NUMBER = ITEM.split("#")
STEPS, KILLED = ("commit", "push", "handoff", "exit"), 0.15


def note(event):
    line = {"event": event, "task": int(NUMBER), "pid": os.getpid(), "at": time.time()}
    with (FOLDER / "notes").open("a") as notes:
        notes.write(json.dumps(line | {"clone": os.environ["HOME"]}) + "\n")


def git(*args):
    return subprocess.run(["git", *args], check=True, capture_output=True, text=True).stdout.strip()


def post(path, **body):
    url = f"{os.environ['GITHUB_API_URL']}/repos/{REPO}/{path}"
    headers = {"Authorization": f"Bearer {os.environ['GH_TOKEN']}"}
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)


def before(step):
    """A kill from outside would come too late on a busy machine. A task is struck only once."""
    if MANNER != "mortal":
        return
    time.sleep(random.uniform(0, 0.5))
    chance, struck = random.Random(int(NUMBER)), FOLDER / f"{NUMBER}.killed"
    if chance.random() < KILLED and chance.choice(STEPS) == step and not struck.exists():
        struck.touch()
        note("killed")
        os.kill(os.getpid(), signal.SIGKILL)


def work():
    before("commit")
    Path(f"task-{NUMBER}.txt").write_text(SESSION)
    git("add", "--all")
    git("commit", "--allow-empty", "--message", f"Do {ITEM}")
    before("push")
    git("push")
    before("handoff")


def hand_off():
    if MANNER == "pull":
        branch = git("rev-parse", "--abbrev-ref", "@{push}").partition("/")[2]
        pull = post("pulls", title=f"Do {ITEM}", body=f"Closes #{NUMBER}", head=branch, base="main")
        words = ["handoff", ITEM, "done", pull["html_url"]]
        subprocess.run([sys.executable, "-m", "bot", *words], check=True)
    else:
        summary = f"commit {git('rev-parse', 'HEAD')}"
        post(f"issues/{NUMBER}/comments", body=f"/handoff done session={SESSION} {summary}")


with (FOLDER / f"{NUMBER}.lock").open("w") as lock:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        note("overlap")
    note("began")
    sys.stdin.read()
    work()
    hand_off()
    before("exit")
    note("finished")
