"""Exporting what a scenario left on the sandbox, and replaying it."""

import io
from contextlib import asynccontextmanager, suppress
from functools import cache

from bot.client.connection import personal_cache
from bot.config.settings import Settings
from bot.demo.stage import APP
from bot.github import GitHub
from bot.github.nodes import AppIdentity, instant
from bot.ledger.assembly import assemble
from bot.ledger.export import export_lines
from bot.sandbox import git
from contracts.ledger.export import Case, ItemHeading, Sealer
from contracts.ledger.export_parser import read_cases
from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.parser import PolicyError, parse_policy
from handlers.history.replay import replay
from handlers.history.what_if import what_if


@asynccontextmanager
async def watching(world, token="lead"):
    settings = Settings.of({"GITHUB_API_URL": world.sandbox.url, "GH_TOKEN": token})
    async with GitHub(settings, patience=1, retry_wait=0.005) as github:
        yield personal_cache(settings, github)


async def export(world, repo="acme/app", number=None):
    """What `wakeline export` prints."""
    await world.settle()
    async with watching(world) as cache:
        lines = export_lines(cache, await cache.add_repo(repo), number)
        return sealed([line async for line in lines])


def sealed(lines):
    return b"".join(map(Sealer().seal, lines)).decode()


def cases_in(text):
    return list(read_cases(io.StringIO(text)))


def cases_on(sandbox):
    """Every ledger, straight from the sandbox's memory, where no fault gets in the way."""
    repos = sandbox.world.repos
    texts = {git.content_at(c.files, POLICY_PATH) for r in repos for c in r.commits.values()}
    policies = {git.content_id(text): _parsed(text) for text in texts if isinstance(text, str)}
    policies = {sha: policy for sha, policy in policies.items() if policy} | {None: Policy()}
    now = instant(sandbox.world.clock.now())
    for item in (item for repo in repos for item in repo.items.values() if item.comments):
        comments = list(map(_node, item.comments))
        ledger = assemble(
            item.repo.name_with_owner.lower(), _item_node(item), comments, AppIdentity(APP)
        )
        heading = ItemHeading(kind="item", subject=ledger.subject, title="", url="")
        yield from (Case(heading, list(run), {}, policies, now) for run in ledger.former)
        heading = heading.evolve(record=ledger.record, doubts=ledger.doubts)
        yield Case(heading, list(ledger.entries), {}, policies, now)


@cache
def _parsed(text):
    with suppress(PolicyError):
        return parse_policy(text)


def _node(written):
    author, editor = (
        who and {"__typename": who.kind, "login": who.login}
        for who in (written.author, written.editor)
    )
    return {"url": written.url, "body": written.body, "createdAt": written.created_at} | {
        "author": author,
        "editor": editor,
    }


def _item_node(item):
    named = {"__typename": item.typename, "number": item.number, "title": item.title}
    return _node(item) | named | {"closed": item.closed, "closedAt": item.closed_at, "labels": None}


def assert_replays(cases):
    """Every entry comes out as recorded, and holds all that the rules asked at the time."""
    for case in cases:
        replay(case)
        used = {entry.policy for entry in case.entries}
        if len(used) == 1 and not case.item.doubts and (policy := case.policies.get(used.pop())):
            assert what_if(case, policy) == ([], None), case.item.subject.ref
