"""Opening the issue of a request, exactly once."""

from pydantic import JsonValue

from bot.engine.state.installation import Installation
from bot.engine.state.own_issues import NewIssue
from bot.github import Priority
from bot.reading.repository import Repository
from bot.reading.request_facts import unfit
from contracts.core.markers import Relay
from contracts.core.refs import ItemRef
from contracts.core.text import as_title
from contracts.requests.model import NEW_REQUEST, Opening, Question, RequestJob
from contracts.workflow.effects import Job
from contracts.workflow.labels import Family, Kind, Label, State
from handlers.requests.view import request_body, short_question
from handlers.views.commands import with_prefix


async def find_or_open_request(
    installation: Installation, repo: Repository, _: ItemRef, job: Job
) -> dict[str, JsonValue]:
    """A job with no question only looks for the request."""
    wanted = RequestJob.model_validate(job.data)
    home = installation.repo_named(wanted.home)
    if home is None or unfit(home, repo):
        home = repo
    issues = installation.own_issues[home.id]
    number: int | None
    if wanted.question:
        issue = _issue(wanted.key, wanted.question, home)
        number, _opened = await issues.open_once(home, issue, Priority.COMMAND)
    else:
        number = await issues.find(home, wanted.key, Priority.WAKE)
    request = home.ref(number) if number else None
    if request:
        installation.look_at(request, Priority.COMMAND)
    return Opening(key=wanted.key, request=request).model_dump(mode="json")


def _issue(key: str, question: Question, home: Repository) -> NewIssue:
    data = question.model_dump(mode="json", exclude_defaults=True)
    return NewIssue(
        title=as_title(short_question(question)),
        text=with_prefix(request_body(question, home.name, home.policy), home.policy),
        labels=[
            Label(Family.TYPE, Kind.REQUEST),
            Label(Family.STATE, State.PENDING),
            Label(Family.NEXT, question.asked),
            Label(Family.WAKE, "now"),
        ],
        seed=Relay(topic=NEW_REQUEST, key=key, data=data),
    )
