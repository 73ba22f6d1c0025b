"""Finding pull requests anywhere on GitHub, and the sources of trackers."""

import asyncio

from bot.client.batch import LIGHT, Batch, literal
from bot.github.nodes import Node, nodes, present, ref_of
from contracts.openwork.model import Outside, Reason
from contracts.policy.sections import Prefixes
from contracts.workflow.actors import is_bot
from contracts.workflow.labels import Family, read_label

_FIELDS = "id number title url closed repository { nameWithOwner isPrivate }"
_SOURCE = f"... on Issue {{ {_FIELDS} }} ... on PullRequest {{ {_FIELDS} }}"
_HIT = f"... on PullRequest {{ {_FIELDS} labels(first: 100) {{ nodes {{ name }} }} }}"


def outside(node: Node, reason: Reason = "tracker") -> Outside:
    return Outside(
        system="github",
        id=node["id"],
        name=str(ref_of(node)),
        title=node["title"],
        url=node["url"],
        private=node["repository"]["isPrivate"],
        open=not node["closed"],
        reason=reason,
    )


async def sources(batch: Batch, ids: list[str]) -> list[Outside]:
    """Those that this token cannot see are left out."""
    return [outside(node) for node in present(await batch.by_ids(ids, _SOURCE))]


async def search(batch: Batch, account: str, but: list[str]) -> tuple[list[Outside], set[str]]:
    """The account's pull requests and review requests, and which repositories look enrolled."""
    terms: dict[Reason, str] = {"author": f"author:{account}"}
    if is_bot(account):
        terms["author"] = f"author:app/{account.removesuffix('[bot]')}"
    else:
        terms["reviewer"] = f"review-requested:{account}"
    elsewhere = "".join(f" -repo:{name}" for name in but)
    found = await asyncio.gather(*(_hits(batch, term + elsewhere) for term in terms.values()))
    hits = [(node, reason) for reason, each in zip(terms, found, strict=True) for node in each]
    enrolled = {ref_of(node).repo for node, _ in hits if _names_an_owner(node)}
    return [outside(node, reason) for node, reason in hits], enrolled


async def _hits(batch: Batch, terms: str) -> list[Node]:
    def field(direction: str, paging: str) -> str:
        query = f"is:pr is:open archived:false {terms} sort:created-{direction.lower()}"
        page = f"totalCount: issueCount pageInfo {{ hasNextPage endCursor }} nodes {{ {_HIT} }}"
        return f"search(type: ISSUE, query: {literal(query)}, {paging}) {{ {page} }}"

    return [node async for page in batch.pages(field, 1000, LIGHT) for node in page]


def _names_an_owner(node: Node) -> bool:
    labels = (read_label(label["name"], Prefixes()) for label in nodes(node["labels"]))
    return any(label and label.family == Family.NEXT for label in labels)
