"""Reading memory files from the default branch, so that nothing unmerged is served."""

import asyncio
from collections.abc import Iterator

from bot.github.nodes import Node
from bot.openwork.batch import Batch, literal
from bot.openwork.repositories import Place, repository_field
from contracts.openwork.model import Memory
from handlers.openwork.memory import served

DEPTH = 4
"""Levels of folders in one request."""


async def read_memory(batch: Batch, place: Place) -> list[Memory]:
    roots = place.repo.policy.paths.memory
    found = await asyncio.gather(*(_under(batch, place, root) for root in roots))
    return [file for files in found for file in files]


async def _under(batch: Batch, place: Place, root: str) -> list[Memory]:
    texts = await _texts(batch, place.repo.name, root)
    paths = served(texts, root, place.me)
    return [Memory(name=f"{place.repo.name}:{path}", text=texts[path]) for path in paths]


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
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
