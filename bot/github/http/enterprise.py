"""What an older Enterprise Server lacks."""

import re
from typing import Any

import aiohttp

from bot.config.manifest import load_manifest
from bot.github.http.transport import open_session

EVENTS_SINCE = {"issue_dependencies": (3, 19), "sub_issues": (3, 19)}
WAIT = aiohttp.ClientTimeout(total=10)


async def manifest_for(api_url: str) -> dict[str, Any]:
    """The manifest without the events that this server does not know, and so would refuse."""
    manifest, version = load_manifest(), await _version(api_url)
    unknown = {event for event, since in EVENTS_SINCE.items() if version and version < since}
    return manifest | {
        "default_events": [e for e in manifest["default_events"] if e not in unknown]
    }


async def _version(api_url: str) -> tuple[int, int] | None:
    """Every reply of an Enterprise Server names it, so this needs no credentials."""
    try:
        async with open_session(WAIT) as session, session.get(f"{api_url}/meta") as reply:
            found = re.search(r"(\d+)\.(\d+)", reply.headers.get("X-GitHub-Enterprise-Version", ""))
    except (aiohttp.ClientError, TimeoutError):
        return None  # The next request will say what is wrong.
    return (int(found[1]), int(found[2])) if found else None
