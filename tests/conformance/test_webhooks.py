"""Webhooks and the manifest, against what GitHub and others publish."""

import asyncio
import json
import re
import shutil

import pytest

from bot.config.manifest import load_manifest
from bot.engine.state.hints import ItemHint
from bot.web.routing import ROUTES
from tests.bot.web.deliveries import SECRET, Listener, app_for, deliver
from tests.conformance.references import openapi, reference, webhook_examples

# These matter only on the default branch, or only for one action. Their examples are elsewhere.
MAY_GIVE_NO_HINT = {"push", "workflow_run", "merge_group", "projects_v2_item"}

PERMISSION_TITLES = {"Commit statuses": "statuses", "Projects": "organization_projects"}

OPEN_AN_ISSUE_ON_EMULATE = """
import { createServer } from 'node:net'
import { createEmulator } from 'emulate'
const probe = createServer()
await new Promise(listening => probe.listen(0, '127.0.0.1', listening))
const { port } = probe.address()
await new Promise(closed => probe.close(closed))
const github = await createEmulator({ service: 'github', port, seed: JSON.parse(process.argv[1]) })
const reply = await fetch(`http://127.0.0.1:${port}/repos/dev/app/issues`, {
  method: 'POST',
  headers: { authorization: 'Bearer dev', 'content-type': 'application/json' },
  body: JSON.stringify({ title: 'naïve 🙂' }),
})
console.log(reply.status)
for await (const _ of process.stdin);
process.exit(0)
"""


def published_events():
    """Each event's description, by the name in its header."""
    hooks = [hook["post"] for hook in openapi()["x-webhooks"].values()]
    return {hook["x-github"]["subcategory"].replace("-", "_"): hook for hook in hooks}


def test_the_manifest_names_real_permissions():
    known = openapi()["components"]["schemas"]["app-permissions"]["properties"]
    for name, level in load_manifest()["default_permissions"].items():
        assert level in known[name]["enum"]


def test_the_manifest_names_real_events_and_the_permission_that_each_needs():
    manifest, events = load_manifest(), published_events()
    assert set(ROUTES) <= set(events)
    for name in manifest["default_events"]:
        title = re.search(r'access for the "([\w ]+)"', events[name]["summary"])[1]
        permission = PERMISSION_TITLES.get(title, title.lower().replace(" ", "_"))
        assert permission in manifest["default_permissions"], name


async def test_every_published_payload_is_handled(aiohttp_client):
    engine = Listener()
    client = await aiohttp_client(app_for(engine))
    for event, examples in webhook_examples().items():
        for example in examples:
            engine.hints.clear()
            # Some were captured from a repository's hook, which names no installation.
            assert await deliver(client, event, {"installation": {"id": 1}} | example) == 202, event
            if event not in MAY_GIVE_NO_HINT:
                assert bool(engine.hints) == (event in ROUTES), event


@pytest.mark.parametrize("action", ["blocked-by-added", "blocking-removed"])
def test_dependency_events_which_have_no_example_carry_the_fields_that_we_read(action):
    schema = openapi()["components"]["schemas"][f"webhook-issue-dependencies-{action}"]
    far_end = "blocking_issue_repo" if action.startswith("blocked") else "blocked_issue_repo"
    assert {"blocked_issue", "blocking_issue", far_end} <= set(schema["properties"])


@pytest.mark.skipif(not shutil.which("node"), reason="emulate needs Node.js")
async def test_a_delivery_signed_by_emulate_is_accepted(aiohttp_server):
    folder = reference("emulate").parents[1]
    engine, heard = Listener(), asyncio.Queue()
    engine.accept = lambda hint, _: heard.put_nowait(hint) is None
    server = await aiohttp_server(app_for(engine))
    seed = json.dumps(emulate_seed(str(server.make_url("/webhook"))))
    command = ["node", "--input-type=module", "-e", OPEN_AN_ISSUE_ON_EMULATE, seed]
    pipe = asyncio.subprocess.PIPE
    node = await asyncio.create_subprocess_exec(*command, cwd=folder, stdin=pipe, stdout=pipe)
    try:
        assert await node.stdout.readline() == b"201\n"
        hint = await asyncio.wait_for(heard.get(), 30)
    finally:
        node.stdin.close()
        await node.wait()
    assert hint == ItemHint(installation=100, repo_id=hint.repo_id, number=1)


def emulate_seed(webhook_url):
    app = {
        "app_id": 1,
        "slug": "wakeline",
        "name": "Wakeline",
        "permissions": load_manifest()["default_permissions"],
        "events": load_manifest()["default_events"],
        "webhook_url": webhook_url,
        "webhook_secret": SECRET,
        "installations": [{"installation_id": 100, "account": "dev"}],
    }
    repos = [{"owner": "dev", "name": "app"}]
    github = {"users": [{"login": "dev"}], "repos": repos, "apps": [app]}
    return {"tokens": {"dev": {"login": "dev"}}, "github": github}
