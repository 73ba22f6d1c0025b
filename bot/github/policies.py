"""The policy that holds for a repository, read from the default branch only.

A file that is broken, emptied or gone gives way to its newest valid version, never to the defaults.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from bot.github.http.gateway import Gateway
from bot.github.nodes import Node
from bot.github.policy_places import PolicyPlace
from contracts.core.refs import Sha
from contracts.core.text import as_code
from contracts.policy.model import POLICY_PATH, Policy, PolicyProblem
from contracts.policy.parser import PolicyError, parse_policy
from contracts.policy.renames import renames

_GIVE_UP = f"To use the defaults, commit `{POLICY_PATH}` with just `version: 1`."


@dataclass(frozen=True)
class PolicyInForce:
    policy: Policy = field(default_factory=Policy)
    sha: Sha | None = None
    """The blob that `policy` was read from; None for the defaults."""
    source: str | None = None
    """The repository that holds the file, or should."""
    problems: tuple[PolicyProblem, ...] = ()
    """What is wrong with the newest version. Line 0 stands for the file as a whole."""
    broken_since: datetime | None = None
    superseded: bool = False
    """The file is gone, and what follows it is stricter than it was."""

    @property
    def usable(self) -> bool:
        """False when there is a fault and no valid version. The check must not pass then."""
        return self.sha is not None or self.superseded or not self.problems

    @property
    def meanwhile(self) -> str:
        if self.superseded:
            return "What applies without it is stricter, and holds."
        return "The last valid version holds." if self.usable else "The check cannot pass."

    def lost(self, source: str, now: datetime) -> "PolicyInForce":
        fix = f"Restore the file, or the App's access to {as_code(source)}. {_GIVE_UP}"
        problems = _fault("The policy that was in force can no longer be read.", fix)
        return replace(self, source=source, problems=problems, broken_since=now)


async def policy_in_force(
    gateway: Gateway, places: Sequence[PolicyPlace], before: PolicyInForce
) -> PolicyInForce:
    """The first place that has a policy, or should have one, decides."""
    found = await _first(gateway, places, before)
    is_out_of_sight = all(place.repo != before.source for place in places)
    if not found.source and before.source and is_out_of_sight and before.policy != Policy():
        return before.lost(before.source, gateway.now())
    return found


async def renames_in(
    gateway: Gateway, places: Sequence[PolicyPlace], in_force: PolicyInForce
) -> dict[str, str]:
    """As far back as one page of the file's history goes."""
    homes = [place for place in places if place.repo == in_force.source]
    versions = [each for place in homes for each in await place.versions(gateway)]
    return renames((it for each in versions for it, _ in _valid(each.blob)), in_force.policy)


async def _first(
    gateway: Gateway, places: Sequence[PolicyPlace], before: PolicyInForce
) -> PolicyInForce:
    if not places:
        return PolicyInForce()
    place, *rest = places
    if place.blob:
        return await _written(gateway, place, place.blob, before)
    last = PolicyInForce(source=place.repo, broken_since=gateway.now())
    if place.has_past or before.source == place.repo:
        last = await _last_valid(gateway, place, before)
    if path := await place.misnamed(gateway):
        message = f"There is no such file, and {as_code(path)} is not read."
        return replace(last, problems=_fault(message, f"Rename it to `{POLICY_PATH}`."))
    following = await _first(gateway, rest, before)
    if last.policy == Policy() or await _was_handed_up(gateway, last.policy, rest):
        return following
    if following.usable and last.policy.review.approvals < following.policy.review.approvals:
        last = replace(last, policy=following.policy, sha=following.sha, superseded=True)
    problems = _fault("The file was deleted or moved.", f"Restore it. {_GIVE_UP}")
    return replace(last, problems=problems)


async def _written(
    gateway: Gateway, place: PolicyPlace, blob: Node, before: PolicyInForce
) -> PolicyInForce:
    try:
        found = PolicyInForce(parse_blob(blob), place.sha, place.repo)
    except PolicyError as error:
        return replace(await _last_valid(gateway, place, before), problems=error.problems)
    if _is_empty(found.policy):
        last = await _last_valid(gateway, place, before)
        if last.policy != Policy():
            return replace(
                last, problems=_fault("The file was emptied.", f"Restore it. {_GIVE_UP}")
            )
    return found


async def _last_valid(gateway: Gateway, place: PolicyPlace, before: PolicyInForce) -> PolicyInForce:
    """A rewritten history may hold none. What was in force is then all there is to go by."""
    since, found = gateway.now(), PolicyInForce(source=place.repo)
    for version in await place.versions(gateway):
        for policy, sha in _valid(version.blob):
            found = PolicyInForce(policy, sha, place.repo)
        if not _is_empty(found.policy):
            break
        since = min(since, version.at)
    if _is_empty(found.policy) and before.sha and before.source == place.repo:
        found = before
    return replace(found, broken_since=since)


async def _was_handed_up(gateway: Gateway, policy: Policy, places: Sequence[PolicyPlace]) -> bool:
    """Whether it went to the owner's `.github` repository, where it may have changed since."""
    versions = [each for place in places if place.blob for each in await place.versions(gateway)]
    return any(policy == theirs for each in versions for theirs, _ in _valid(each.blob))


def _valid(blob: Node | None) -> Iterator[tuple[Policy, Sha]]:
    with suppress(PolicyError):
        if blob:
            yield parse_blob(blob), blob["oid"]


def _is_empty(policy: Policy) -> bool:
    return not policy.model_fields_set


def parse_blob(blob: Node) -> Policy:
    if blob.get("text") is None or blob["isTruncated"]:
        message, fix = "The file is not text, or is far too large.", "Save it as UTF-8 YAML."
        raise PolicyError(_fault(message, fix, line=1))
    return parse_policy(blob["text"])


def _fault(message: str, fix: str, line: int = 0) -> tuple[PolicyProblem, ...]:
    return (PolicyProblem(path=POLICY_PATH, line=line, message=message, fix=fix),)
