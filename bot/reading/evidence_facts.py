"""Reading evidence back from GitHub, in any repository of the installation."""

from bot.github.http.errors import Invalid, NotFound
from bot.github.nodes import other_item
from bot.reading.cache import Cache
from contracts.core.refs import ItemRef
from contracts.workflow.evidence import Evidence, Link


async def read_evidence(cache: Cache, link: Link) -> Evidence:
    kind = "pull" if link.kind == "item" else link.kind
    missing = Evidence(kind=kind, repo=link.repo, id=link.id, exists=False)
    if cache.repo_named(link.repo) is None:
        return missing.evolve(outside=True)
    try:
        return await _READERS[link.kind](cache, link) or missing
    except NotFound:
        return missing


async def _item(cache: Cache, link: Link) -> Evidence | None:
    if not (found := await cache.reader.other_node(ItemRef(link.repo, int(link.id)))):
        return None
    other = other_item(found)
    return Evidence(
        kind="pull" if "pullState" in found else "issue",
        repo=link.repo,
        id=link.id,
        merged=found.get("pullState") == "MERGED",
        twin=(found.get("mergeCommit") or {}).get("oid"),
        closed_at=other.closed_at,
        author=other.author,
        onward=other.onward,
    )


async def _commit(cache: Cache, link: Link) -> Evidence | None:
    route = "/repos/{owner}/{repo}/commits/{ref}"
    try:
        commit = await cache.gateway.get(route, repo=link.repo, ref=link.id, per_page=1)
    except Invalid:  # GitHub answers 422 for a SHA that it does not know.
        return None
    if not commit["sha"].startswith(link.id):  # It was the name of a branch or a tag.
        return None
    return Evidence(kind="commit", repo=link.repo, id=commit["sha"], url=commit["html_url"])


async def _run(cache: Cache, link: Link) -> Evidence:
    route = "/repos/{owner}/{repo}/actions/runs/{run_id}"
    run = await cache.gateway.get(route, repo=link.repo, run_id=link.id)
    return Evidence(
        kind="run", repo=link.repo, id=link.id, conclusion=run["conclusion"], url=run["html_url"]
    )


_READERS = {"item": _item, "commit": _commit, "run": _run}
