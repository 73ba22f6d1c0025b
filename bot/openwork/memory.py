"""Reading memory files from the default branch, so that nothing unmerged is served."""

import asyncio
from collections.abc import Iterator

from bot.github.nodes import Node
from bot.openwork.batch import Batch, literal
from bot.openwork.places import Place, repository_field
from contracts.open_work import Memory
from handlers.open_work.memory import served

DEPTH = 4


async def read_memory(batch: Batch, place: Place) -> list[Memory]:
    roots = place.repo.policy.paths.memory
    found = await asyncio.gather(*(_under(batch, place, root) for root in roots))
    return [file for files in found for file in files]


async def _under(batch: Batch, place: Place, root: str) -> list[Memory]:
    selection = f"object(expression: {literal(f'HEAD:{root}')}) {{ {_selection(DEPTH)} }}"
    found = await batch.ask(repository_field(place.repo.name, selection), 20)
    texts = dict(_files(root, found["object"]))
    paths = served(texts, root, place.me)
    return [Memory(name=f"{place.repo.name}:{path}", text=texts[path]) for path in paths]


def _selection(depth: int) -> str:
    inner = (
        f"... on Tree {{ entries {{ name object {{ {_selection(depth - 1)} }} }} }}"
        if depth
        else ""
    )
    return f"... on Blob {{ text }} {inner}"


def _files(path: str, node: Node | None) -> Iterator[tuple[str, str]]:
    if node and node.get("text"):
        yield path, node["text"].removeprefix("\ufeff").replace("\r\n", "\n")
    for entry in (node or {}).get("entries") or ():
        yield from _files(f"{path}/{entry['name']}", entry["object"])
