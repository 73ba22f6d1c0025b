"""Reading memory files from the default branch, so that nothing unmerged is served."""

import asyncio
from collections.abc import Iterator

from bot.client.batch import Batch, literal
from bot.client.client import RepoAccess, repository_field
from bot.github.nodes import Node
from contracts.openwork.model import Memory
from handlers.openwork.memory import served

DEPTH = 4
"""Levels of folders in one request."""


async def read_memory(batch: Batch, access: RepoAccess) -> list[Memory]:
    roots = access.repo.policy.paths.memory
    found = await asyncio.gather(*(_under(batch, access, root) for root in roots))
    return [file for files in found for file in files]


async def _under(batch: Batch, access: RepoAccess, root: str) -> list[Memory]:
    texts = await _texts(batch, access.repo.name, root)
    paths = served(texts, root, access.me)
    return [Memory(name=f"{access.repo.name}:{path}", text=texts[path]) for path in paths]


async def _texts(batch: Batch, repo: str, folder: str) -> dict[str, str]:
    selection = f"object(expression: {literal(f'HEAD:{folder}')}) {{ {_selection(DEPTH)} }}"
    found = await batch.ask(repository_field(repo, selection), 20)
    leaves = dict(_leaves(folder, found["object"]))
    texts = {path: _plain(node["text"]) for path, node in leaves.items() if node.get("text")}
    deeper = (path for path, node in leaves.items() if node["__typename"] == "Tree")
    for more in await asyncio.gather(*(_texts(batch, repo, path) for path in deeper)):
        texts |= more
    return texts


def _selection(depth: int) -> str:
    inner = depth and f"... on Tree {{ entries {{ name object {{ {_selection(depth - 1)} }} }} }}"
    return f"__typename ... on Blob {{ text }} {inner or ''}"


def _leaves(path: str, node: Node | None) -> Iterator[tuple[str, Node]]:
    """Files, and the folders that were not opened."""
    if node and "entries" not in node:
        yield path, node
    for entry in (node or {}).get("entries") or ():
        yield from _leaves(f"{path}/{entry['name']}", entry["object"])


def _plain(text: str) -> str:
    return text.encode(errors="replace").decode("utf-8-sig").replace("\r\n", "\n")
