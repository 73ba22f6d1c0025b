"""One issue for each file that is merged under the decision paths."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote

from bot.engine.state.installation import Installation
from bot.engine.state.keys import DecisionsKey
from bot.engine.state.own_issues import NewIssue
from bot.github import Priority
from bot.github.branch_files import BranchFiles
from bot.reading.repository import FilesSeen, Repository
from contracts.adoption.decision_parser import is_decision, is_to_be_adopted, title_of
from contracts.adoption.model import NEW_DECISION, MergedFile
from contracts.core.markers import Relay
from contracts.core.text import as_title
from contracts.workflow.actors import OPERATOR
from contracts.workflow.evidence import Evidence
from contracts.workflow.labels import Family, Kind, Label, State
from handlers.adoption.view import decision_body
from handlers.core.briefs import brief_of

LOOK_BACK = timedelta(days=30)
"""For a start with nothing in memory. Naming a folder in the policy must not open years of them."""
MOST_RENAMES = 10
TYPE = Label(Family.TYPE, Kind.DECISION)


async def open_decisions(installation: Installation, repo: Repository, _: DecisionsKey) -> None:
    head, paths, seen = repo.default_head, repo.policy.paths.decisions, repo.decisions_seen
    if not (head and repo.default_branch and repo.decisions_unseen):
        return
    files = BranchFiles(installation.gateway, repo.name, repo.node_id)
    if seen and seen.paths == paths:
        known = seen.files
    else:
        since = installation.gateway.now() - LOOK_BACK
        base = await files.head_at(
            repo.default_branch, max(installation.app.installed_at or since, since)
        )
        known = await files.under(paths, base or head)
    present = await files.under(paths, head)
    for path in sorted(filter(is_decision, present - known)):
        await _Merge(installation, repo, files, head, known).open_issue(path)
    repo.decisions_seen = FilesSeen(head, paths, present)


@dataclass(frozen=True)
class _Merge:
    installation: Installation
    repo: Repository
    files: BranchFiles
    head: str
    known: frozenset[str]

    async def open_issue(self, path: str) -> None:
        """A decision goes by the first path that it had, so a rename opens nothing."""
        if await self._has_issue(path):
            return
        text, arrival = await self.files.read(path, self.head)
        if not is_to_be_adopted(path, text):
            return
        first_path = path
        for _ in range(MOST_RENAMES):
            former = arrival.former_path
            if not (former and arrival.parent and self._is_decision_path(former)):
                break
            if former in self.known or await self._has_issue(former):
                return
            first_path, (_text, arrival) = former, await self.files.read(former, arrival.parent)
        pull = str(arrival.pull) if arrival.pull else None
        commit = Evidence(
            kind="commit", repo=self.repo.name, id=arrival.sha, url=arrival.url, twin=pull
        )
        issue = self._issue(
            path, text, MergedFile(file=first_path, commit=commit, owner=self._owner)
        )
        issues = self.installation.own_issues[self.repo.id]
        number, _opened = await issues.open_once(self.repo, issue, Priority.WAKE)
        self.installation.look_at(self.repo.ref(number), Priority.WAKE)

    def _is_decision_path(self, path: str) -> bool:
        paths = self.repo.policy.paths.decisions
        return is_decision(path) and any(f"{path}/".startswith(f"{each}/") for each in paths)

    async def _has_issue(self, path: str) -> bool:
        """People edit these issues, so where the marker has gone the card is asked."""
        issues = self.installation.own_issues[self.repo.id]
        if await issues.find(self.repo, _key(path), Priority.WAKE):
            return True
        return path in [await self._file_of(number) for number in sorted(issues.unmarked)]

    async def _file_of(self, number: int) -> str | None:
        if item := self.installation.index.get(self.repo.ref(number)):
            adoption = item.record.adoption
        else:
            snapshot = await self.installation.read(self.repo, number)
            card = snapshot.stored.card if snapshot else None
            adoption = card.record.adoption if card else None
        return adoption.file if adoption else None

    @property
    def _owner(self) -> str:
        policy = self.repo.policy
        route = policy.route_for([TYPE.name(policy.labels)])
        return route.next if route else OPERATOR

    def _issue(self, path: str, text: str, merged: MergedFile) -> NewIssue:
        url = (
            f"{self.installation.settings.web_url}/{self.repo.name}/blob/{self.head}/{quote(path)}"
        )
        data = merged.model_dump(mode="json", exclude_defaults=True)
        return NewIssue(
            title=as_title(f"Decision: {title_of(path, text)}"),
            text=decision_body(path, url, brief_of(text, self.repo.name)),
            labels=[TYPE, Label(Family.STATE, State.ADOPTING)],
            seed=Relay(topic=NEW_DECISION, key=_key(merged.file), data=data),
        )


def _key(path: str) -> str:
    return f"decision:{path}"
