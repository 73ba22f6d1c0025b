"""What only Codex needs: trust in the hooks, and each terminal's own environment."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from bot.openwork.install.files import Files, Place, drop, lookup, table
from bot.openwork.install.hooks import EVENTS, groups_of, is_ours
from bot.openwork.install.places import codex_home

DAEMON = ("features", "daemon_auto_start")
WHY = "Wakeline: each terminal keeps its own WAKELINE_ACTOR"
TRUSTED = ("hooks", "state")
PATIENCE = 20


def config() -> Path:
    return codex_home() / "config.toml"


def set_daemon(files: Files, *, off: bool) -> bool:
    """Whether it is now off. It gives every terminal the environment of the first.

    A choice of the user's own stands.
    """
    with files.editing(config()) as document:
        has_no_line = isinstance(document.get(DAEMON[0]), InlineTable)  # for the comment
        if off and lookup(document, *DAEMON) is None and not has_no_line:
            table(document, DAEMON[0])[DAEMON[1]] = tomlkit.item(False).comment(WHY)
        elif not off and WHY in files.read(config()) and lookup(document, *DAEMON) is False:
            drop(document, *DAEMON)
        return lookup(document, *DAEMON) is False


def positions(files: Files, place: Place) -> dict[str, Any]:
    """The hooks in a file, by the keys under which Codex keeps its trust in them."""
    with files.editing(place.path) as document:
        return {
            f"{place.path}:{name.replace('-', '_')}:{outer}:{inner}": hook
            for event, name in EVENTS.items()
            for outer, group in enumerate(groups_of(document, place, event))
            for inner, hook in enumerate(lookup(group, "hooks") or ())
        }


def move_trust(files: Files, before: dict[str, Any], after: dict[str, Any]) -> None:
    """Trust follows the user's hooks when they move up, and goes with ours."""
    with files.editing(config()) as document:
        moved: dict[str, Any] = {}
        for key, hook in before.items():
            if after.get(key) != hook and (state := lookup(document, *TRUSTED, key)):
                event = key.rsplit(":", 2)[0]
                same = (it for it in after if after[it] == hook and it.startswith(event))
                moved |= dict.fromkeys(same, state.unwrap())
                drop(document, *TRUSTED, key)
    for key, state in moved.items():
        files.put(Place(config(), TRUSTED), key, state)


def untrusted(path: Path) -> list[dict[str, Any]] | None:
    """Those of our hooks in this file that Codex would skip. None if it lists none of them."""
    with suppress(OSError, ValueError, LookupError):
        listed = asyncio.run(asyncio.wait_for(_list_hooks(), PATIENCE))
        if ours := [it for it in listed if is_ours(it) and path.samefile(it["sourcePath"])]:
            return [hook for hook in ours if hook["trustStatus"] != "trusted"]
    return None


def record_trust(hooks: list[dict[str, Any]]) -> None:
    """As Codex's own review of hooks does."""
    files = Files()
    for hook in hooks:
        files.put(Place(config(), TRUSTED), hook["key"], {"trusted_hash": hook["currentHash"]})
    files.save()


async def _list_hooks() -> Any:
    server = await asyncio.create_subprocess_exec(
        "codex", "app-server", stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=2**24
    )
    assert server.stdin and server.stdout
    client = {"clientInfo": {"name": "wakeline", "version": "1"}}
    try:
        for message in (
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(Path.cwd())]}},
        ):
            server.stdin.write(f"{json.dumps(message)}\n".encode())
        while (reply := json.loads(await server.stdout.readline())).get("id") != 2:
            pass
        return reply["result"]["data"][0]["hooks"]
    finally:
        server.stdin.close()
        with suppress(ProcessLookupError):
            server.terminate()
        await server.wait()
