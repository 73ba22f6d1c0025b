"""Fields that `gh` asks for, about features that the sandbox lacks. Each is as if never used."""

from bot.sandbox.graph.fields import resolves

UNUSED: dict[str, object] = {
    "AutoMergeRequest.authorEmail": None,
    "AutoMergeRequest.commitBody": None,
    "AutoMergeRequest.commitHeadline": None,
    "Issue.isPinned": False,
    "Issue.milestone": None,
    "Issue.projectCards": (),
    "IssueComment.isMinimized": False,
    "IssueComment.minimizedReason": None,
    "IssueType.color": "GRAY",
    "IssueType.description": None,
    "PullRequest.maintainerCanModify": False,
    "PullRequest.milestone": None,
    "PullRequest.potentialMergeCommit": None,
    "PullRequest.projectCards": (),
    "Repository.description": None,
    "Repository.hasWikiEnabled": False,
    "Repository.mergeCommitAllowed": True,
    "Repository.rebaseMergeAllowed": True,
    "Repository.squashMergeAllowed": True,
    "User.name": None,
}


def _always(field: str, value: object) -> None:
    resolves(*field.split("."))(lambda _caller, _source: value)


for _field, _value in UNUSED.items():
    _always(_field, _value)
