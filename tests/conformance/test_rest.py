"""Our REST calls, against GitHub's OpenAPI description."""

import ast

import pytest

from bot.config.manifest import load_manifest
from tests.conformance.references import openapi
from tests.conformance.shapes import alternatives, resolved
from tests.conformance.source import Module, product, rest_calls

# The description names no permissions. These are from GitHub's page "Permissions required for
# GitHub Apps", for the description's own categories. The most specific entry holds.
PERMISSIONS = {
    "actions/workflow-runs": "actions",
    "apps": None,
    "checks": "checks",
    "collaborators": "metadata",
    "commits/commits": "contents",
    "commits/statuses": "statuses",
    "git": "contents",
    "issues": "issues",
    "pulls": "pull_requests",
    "pulls/merge": "contents",
    "rate-limit": None,
    "reactions": "issues",
    "repos/contents": "contents",
    "repos/get": "metadata",
    "repos/get-branch-rules": "metadata",
    "repos/get-branch": "contents",
    "repos/get-repo-ruleset": "metadata",
    "repos/get-repo-rulesets": "metadata",
    "repos/list-activities": "contents",
    "search": None,
    "teams/members": "members",
    "users/users": None,
}


def faults(module):
    for call in rest_calls(module):
        operation = openapi()["paths"].get(call.route, {}).get(call.method.lower())
        found = _faults(call, operation) if operation else ["GitHub has no such route"]
        yield from (f"{call.place}: {call.method} {call.route}: {fault}" for fault in found)


def _faults(call, operation):
    parameters = {resolved(each)["name"] for each in operation.get("parameters", ())}
    yield from (f"no parameter {name}" for name in call.variables - parameters)
    yield from (f"no field {name}" for name in call.body - _body_fields(operation))
    if operation.get("deprecated"):
        yield "it is deprecated"
    yield from _permission_faults(call, operation)


def _body_fields(operation):
    content = operation.get("requestBody", {}).get("content", {})
    schemas = (one for each in content.values() for one in alternatives(each["schema"]))
    return {name for schema in schemas for name in schema.get("properties", ())}


def _permission_faults(call, operation):
    category, part = operation["x-github"]["category"], operation["x-github"]["subcategory"]
    names = [operation["operationId"], f"{category}/{part}", category]
    name = next((name for name in names if name in PERMISSIONS), None)
    if name is None:
        yield f"add the permission for {names[0]} to PERMISSIONS"
    elif permission := PERMISSIONS[name]:
        granted = load_manifest()["default_permissions"].get(permission)
        needed = "read" if call.method == "GET" else "write"
        if granted not in (needed, "write") or not operation["x-github"]["enabledForGitHubApps"]:
            yield f"it needs {permission}: {needed}"


def unchecked_routes(module):
    """Text that looks like a route, and that reaches no call which we can follow."""
    called = {call.route for call in rest_calls(module)}
    for node in module.nodes:
        text = node.value if isinstance(node, ast.Constant) else ""
        if str(text).startswith("/repos/") and not any(text in route for route in called):
            yield f"{module.place(node)}: {text}"


def test_each_call_is_a_real_route_that_the_manifest_permits():
    assert len([call for module in product() for call in rest_calls(module)]) > 10
    assert [fault for module in product() for fault in faults(module)] == []


def test_no_route_escapes_the_check():
    assert [place for module in product() for place in unchecked_routes(module)] == []
    assert list(unchecked_routes(Module("example", "fetch('/repos/{owner}/{repo}/forks')")))


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("g.get('/repos/{owner}/{repo}/cards')", "no such route"),
        ("route = '/app'\ng.write('DELETE', route)", "no such route"),
        ("g.pages('/repos/{owner}/{repo}/issues', repo=r, author=a)", "no parameter author"),
        ("g.write('POST', '/repos/{owner}/{repo}/labels', {'colour': c})", "no field colour"),
        ("g.write('PUT', '/repos/{owner}/{repo}/pulls/{pull_number}/merge')", "contents: write"),
        ("def w(m, r): g.write(m, r)\nw('PUT', '/app')", "PUT /app: GitHub has no such route"),
        ("g.get('/repos/{owner}/{repo}/keys')", "add the permission"),
    ],
)
def test_a_wrong_call_is_caught(source, complaint):
    assert complaint in " ".join(faults(Module("example", source)))
