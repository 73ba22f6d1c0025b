"""What GitHub and others publish, to check ourselves against. `make references` installs it."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

_DEFAULT = Path(__file__).parents[2] / ".cache" / "references"
ROOT = Path(os.environ.get("WAKELINE_TEST_REFERENCES") or _DEFAULT).resolve()


def reference(name):
    """The path of `name` under node_modules. Skips the test where it is not installed."""
    path = ROOT / "node_modules" / name
    if not path.exists():
        pytest.skip(f"{name} is not installed; run `make references`")
    return path


@cache
def _load(name):
    return json.loads(reference(name).read_bytes())


def openapi():
    """GitHub's REST description, with webhooks under `x-webhooks`."""
    return _load("@octokit/openapi/generated/api.github.com.json")


def webhook_examples():
    """Real payloads, by event name."""
    events = _load("@octokit/webhooks-examples/api.github.com/index.json")
    return {event["name"]: event["examples"] for event in events}


@cache
def graphql_schema():
    from graphql import build_client_schema

    introspection = _load("@octokit/graphql-schema/schema.json")
    return build_client_schema(introspection.get("data", introspection), assume_valid=True)
