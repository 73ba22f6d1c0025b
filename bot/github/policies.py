"""The policy that holds for a repository, read from the default branch only."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.github.documents import document
from bot.github.gateway import Gateway
from bot.github.nodes import Node, absent, instant, nodes
from contracts.parse.policy import PolicyError, parse_policy
from contracts.policy import POLICY_PATH, Policy, PolicyProblem
from contracts.refs import Sha


@dataclass(frozen=True)
class PolicyInForce:
    policy: Policy = field(default_factory=Policy)
    sha: Sha | None = None
    """The blob that `policy` was read from; None for the defaults."""
    source: str | None = None
    """The repository that holds the file."""
    newest_sha: Sha | None = None
    problems: tuple[PolicyProblem, ...] = ()
    """What is wrong with the newest version."""
    broken_since: datetime | None = None

    @property
    def usable(self) -> bool:
        """False when the file is broken and never was valid. The check must not pass then."""
        return self.sha is not None or not self.problems


async def policy_in_force(gateway: Gateway, source: str, blob: Node) -> PolicyInForce:
    """If the newest version is broken, the newest valid one in its history holds."""
    try:
        return PolicyInForce(parse_blob(blob), blob["oid"], source, blob["oid"])
    except PolicyError as error:
        problems = error.problems
    since = gateway.now()
    for commit in await _history(gateway, source):
        earlier = commit["file"] and commit["file"]["object"]
        if not earlier:
            break  # It was deleted here, and what it said before that was given up on purpose.
        try:
            policy = parse_blob(earlier)
        except PolicyError:
            since = min(since, instant(commit["committedDate"]))
        else:
            return PolicyInForce(policy, earlier["oid"], source, blob["oid"], problems, since)
    return PolicyInForce(Policy(), None, source, blob["oid"], problems, since)


def parse_blob(blob: Node) -> Policy:
    if blob.get("text") is None or blob["isTruncated"]:
        message, fix = "The file is not text, or is far too large.", "Save it as UTF-8 YAML."
        raise PolicyError((PolicyProblem(path=POLICY_PATH, line=1, message=message, fix=fix),))
    return parse_policy(blob["text"])


async def _history(gateway: Gateway, repo: str) -> list[Node]:
    owner, name = repo.split("/")
    variables = {"owner": owner, "name": name, "path": POLICY_PATH}
    data = await gateway.query(document("policy_history"), variables, tolerate=absent("file"))
    return nodes(data["repository"]["defaultBranchRef"]["target"]["history"])
