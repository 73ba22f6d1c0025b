"""The sandbox's REST replies and webhooks, against the shapes that GitHub publishes."""

import pytest

from bot.config.manifest import load_manifest
from bot.sandbox import rest
from tests.bot.sandbox.conftest import hub  # noqa: F401
from tests.conformance.references import openapi
from tests.conformance.shapes import mismatches, resolved
from tests.conformance.tour import Tour

# The description's own lists here are out of date: they lack events that it defines elsewhere.
OUTDATED = (".check_suite.app.events", ".check_suite.app.permissions")


def reply_faults(method, template, status, body):
    operation = openapi()["paths"].get(template, {}).get(method.lower(), {})
    reply = operation.get("responses", {}).get(str(status))
    if reply is None:
        return [f"GitHub never answers {status}"]
    content = resolved(reply).get("content", {}).get("application/json")
    return mismatches(body, content["schema"]) if content else ["no body"] * bool(body)


def webhook_faults(name, payload):
    hook = openapi()["x-webhooks"].get(name.replace(".", "-").replace("_", "-"))
    if hook is None:
        return ["GitHub sends no such event"]
    schema = hook["post"]["requestBody"]["content"]["application/json"]["schema"]
    return [fault for fault in mismatches(payload, schema) if not fault.startswith(OUTDATED)]


async def test_every_route_and_event_has_githubs_shape(hub):  # noqa: F811
    openapi()
    hub.sandbox.world.app.events.append("label")
    tour = Tour(hub)
    await tour.run()
    hooks = await hub.hooks()

    lines = {f"{route.method} {route.template}" for route, _ in tour.replies}
    assert lines == {f"{route.method} {route.template}" for route in rest.routes}
    events = {*load_manifest()["default_events"], "installation", "installation_repositories"}
    events |= {"pull_request_review_comment", "sub_issues"}
    assert {hook.name.partition(".")[0] for hook in hooks} == events
    faults = {
        f"{route.method} {route.template}: {fault}"
        for route, answer in tour.replies
        for fault in reply_faults(route.method, route.template, answer.status, answer.body)
    }
    faults |= {f"{h.name}: {fault}" for h in hooks for fault in webhook_faults(h.name, h.payload)}
    assert not faults, "\n".join(sorted(faults))


@pytest.mark.parametrize(
    ("status", "issue", "complaint"),
    [
        (202, {}, "GitHub never answers 202"),
        (200, {"owner": "dev"}, ".owner does not exist"),
        (200, {"number": "1"}, ".number is not of type integer"),
        (200, {"title": None}, ".title is never null"),
        (200, {"state_reason": "done"}, ".state_reason is never 'done'"),
        (200, {"created_at": "today"}, ".created_at is not a time"),
        (200, {"assignees": [{"login": 1}]}, ".assignees[].login is not of type string"),
    ],
)
def test_a_wrong_reply_is_caught(status, issue, complaint):
    route = "/repos/{owner}/{repo}/issues/{issue_number}"
    assert reply_faults("GET", route, status, issue) == [complaint]


def test_a_wrong_webhook_is_caught():
    assert webhook_faults("issues.parked", {}) == ["GitHub sends no such event"]
    assert webhook_faults("issues.opened", {"pull_request": {}}) == [".pull_request does not exist"]
