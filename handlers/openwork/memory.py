"""Which memory files an actor is served."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from handlers.agenda.identity import Identity


def served(paths: Iterable[str], root: str, me: Identity) -> list[str]:
    """A file or folder named for an actor, role or lane is theirs alone, and comes first."""
    agent = me.policy.actors.get(me.actor.name)
    mine = {me.actor.name, *((agent.role, *agent.lanes) if agent else ())}
    all_names = {*me.policy.actors, *me.policy.lanes, "coordinator", "delegate", *mine}

    def meant_for(path: str) -> set[str]:
        below = PurePosixPath(path).relative_to(PurePosixPath(root).parent)
        return {part.lower() for part in (*below.parts[:-1], below.stem)} & all_names

    allowed = [path for path in paths if meant_for(path) <= mine]
    return sorted(allowed, key=lambda path: (not meant_for(path), path))
