"""The writes on a report issue. `repo.reports.current` follows those that succeed."""

from dataclasses import replace
from datetime import datetime

from bot.engine.state.installation import Installation
from bot.github import GitHubError, NotFound, Priority
from bot.github.issues import AS_DUPLICATE, edit_issue, open_issue, post_comment
from bot.github.labels import RepoLabel, relabelling
from bot.github.nodes import Node, instant
from bot.reading.repository import Repository
from contracts.core.markers import marked, text_of
from contracts.ledger.card import FORMAT
from contracts.report.model import TITLE, ReportIssue, ReportState
from contracts.workflow.actors import OPERATOR
from contracts.workflow.labels import Family, Kind, Label, read_label

TYPE = Label(Family.TYPE, Kind.REPORT)
NEXT = Label(Family.NEXT, OPERATOR)


class ReportWriter:
    def __init__(self, installation: Installation, repo: Repository) -> None:
        self._installation, self._repo, self._reports = installation, repo, repo.reports

    @property
    def label_name(self) -> str:
        prefixes = self._repo.policy.labels
        known = self._repo.labels.last_read(prefixes).get(TYPE)
        return known.name if known else TYPE.name(prefixes)

    def shows(self, body: str, state: ReportState) -> bool:
        """Whether nothing is left to write. A closed report with nothing to list is left alone."""
        issue = self._reports.current
        if issue is None or state.listed is None:
            return state.listed is None and not self._reports.is_open
        same_state = issue.state is not None and issue.state.evolve(version=state.version) == state
        as_written = same_state and text_of(issue.body) == text_of(body)
        wanted = {TYPE, NEXT} - self._repo.labels.taken(self._repo.policy.labels)
        return self._reports.is_open and as_written and wanted <= self._labels_of(issue).keys()

    async def create(self, body: str, state: ReportState, read_at: datetime) -> None:
        name = f"report:{self._repo.id}"
        self._installation.creations.check_absence(name, read_at, inherited=True)
        labels = await self._ensure([TYPE, NEXT])
        gateway, names = self._installation.gateway, [label.name for label in labels]
        with self._installation.creations.attempt([name]):
            made = await open_issue(gateway, self._repo.name, TITLE, body, names, Priority.REPORT)
        current, at = {label.name: label.id for label in labels}, instant(made["created_at"])
        self._reports.current = ReportIssue(
            made["node_id"], made["number"], made["html_url"], body, at, labels=current, state=state
        )

    async def show(self, body: str, state: ReportState) -> None:
        """Body and state change in one request: apart, they would read as a close by hand."""
        issue, wanted_open = self._reports.current, state.listed is not None
        if issue is None or self.shows(body, state):
            return
        labels = await self._relabel(issue, wanted_open)
        change = {"body": body}
        if wanted_open != self._reports.is_open:
            change["state"] = "open" if wanted_open else "closed"
        now = await self._edit(issue, change)
        closed_at = instant(now["closed_at"]) if now["state"] == "closed" else None
        self._reports.current = replace(
            issue, body=body, state=state, labels=labels, closed_at=closed_at
        )

    async def comment(self, body: str, read_at: datetime) -> None:
        issue, name = self._reports.current, f"announcement:{self._repo.id}"
        assert issue is not None
        self._installation.creations.check_absence(name, read_at, inherited=True)
        with self._installation.creations.attempt([name]):
            await post_comment(
                self._installation.gateway, self._repo.ref(issue.number), body, Priority.REPORT
            )

    async def retire(self, issue: ReportIssue) -> None:
        assert self._reports.current is not None
        text = f"The stall report is #{self._reports.current.number}."
        body = marked(text, "report", ReportState(version=FORMAT))
        await self._relabel(issue, wanted_open=False)
        await self._edit(issue, {"body": body} | AS_DUPLICATE)

    async def _relabel(self, issue: ReportIssue, wanted_open: bool) -> dict[str, str]:
        current = self._labels_of(issue)
        wanted = [TYPE, NEXT] if wanted_open else [TYPE]
        added = await self._ensure([label for label in wanted if label not in current])
        spare = [current[NEXT]] if NEXT in current and not wanted_open else []
        batch = relabelling(issue.id, [it.id for it in added], [it.id for it in spare])
        for result in await self._installation.gateway.mutate(batch, priority=Priority.REPORT):
            if isinstance(result, NotFound):
                self._repo.labels.forget()
            if isinstance(result, GitHubError):
                raise result
        return {label.name: label.id for label in (*current.values(), *added) if label not in spare}

    def _labels_of(self, issue: ReportIssue) -> dict[Label, RepoLabel]:
        prefixes = self._repo.policy.labels
        return {
            label: RepoLabel(id, name)
            for name, id in issue.labels.items()
            if (label := read_label(name, prefixes))
            and name.lower() not in self._repo.labels.foreign(prefixes)
        }

    async def _ensure(self, labels: list[Label]) -> list[RepoLabel]:
        repo = self._repo
        return await repo.labels.ensure(repo.name, labels, repo.policy.labels, Priority.REPORT)

    async def _edit(self, issue: ReportIssue, change: Node) -> Node:
        ref = self._repo.ref(issue.number)
        return await edit_issue(self._installation.gateway, ref, change, Priority.REPORT)
