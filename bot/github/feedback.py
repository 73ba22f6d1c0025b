"""Reading comments, reviews and failed checks out of the query `feedback`."""

from collections.abc import Iterator

from bot.github.check_nodes import failed_checks, hides_checks
from bot.github.check_states import read_check
from bot.github.nodes import Node, account, instant, nodes
from contracts.prompt.model import Comment, FailedCheck

_VERDICTS = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "requested changes",
    "DISMISSED": "a review that was dismissed",
}


def comment_of(node: Node, verdict: str = "", commit: str | None = None) -> Comment:
    at = instant(node.get("submittedAt") or node["createdAt"])
    place = node.get("path", ""), node.get("originalLine")
    return Comment(account(node["author"]), at, node["body"], node["url"], verdict, commit, *place)


def review_comments(pull: Node) -> Iterator[Comment]:
    for review in nodes(pull["reviews"]):
        commit = review["commit"]["oid"] if review["commit"] else None
        yield comment_of(review, _VERDICTS.get(review["state"], ""), commit)
        yield from (comment_of(line, commit=commit) for line in nodes(review["comments"]))


def failures(pull: Node) -> Iterator[FailedCheck]:
    for check in failed_checks(pull):
        parts = (check.get(part) for part in ("description", "title", "summary", "text"))
        is_job = "checkSuite" in check and check["checkSuite"]["workflowRun"] is not None
        yield FailedCheck(
            name=read_check(check).name,
            url=check.get("url") or check.get("targetUrl") or "",
            output="\n\n".join(filter(None, parts)),
            job=check["databaseId"] if is_job else None,
        )


def not_read(pull: Node) -> Iterator[str]:
    if earlier := _beyond(pull["reviews"]):
        yield f"{earlier} earlier reviews"
    if lines := sum(_beyond(review["comments"]) for review in nodes(pull["reviews"])):
        yield f"{lines} comments on lines"
    if hides_checks(pull):
        yield "checks that this token may not see"


def _beyond(connection: Node) -> int:
    return int(connection["totalCount"]) - len(nodes(connection))
