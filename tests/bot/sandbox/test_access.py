"""Credentials, permissions, installations and registering an App."""

import json
from email.utils import parsedate_to_datetime

from yarl import URL

from tests.bot.sandbox.conftest import APP, MANIFEST


async def test_a_jwt_must_be_short_lived_and_is_good_only_for_app_routes(hub):
    assert (await hub.by_jwt().get("/app"))["slug"] == "wakeline"
    assert await hub.by_jwt(life=-1).status("GET", "/app") == 401
    assert await hub.by_jwt(life=900).status("GET", "/app") == 401
    assert await hub.by_jwt(app_id=1).status("GET", "/app") == 404
    assert await hub.by_jwt().status("GET", f"{APP}/issues") == 401
    assert await hub.dev.status("GET", "/app") == 401


async def test_only_the_sandboxs_accounts_sign_in_by_login(hub):
    assert (await hub.codex.get("/user"))["type"] == "Bot"
    for token in ("nobody", "acme", "wakeline[bot]"):
        assert await hub.by(token).status("GET", "/user") == 401
    assert await hub.by(None).status("POST", f"{APP}/issues", {"title": "x"}) == 401


async def test_tokens_expire_by_the_sandboxs_clock_and_jwts_by_the_real_one(hub):
    app = await hub.app()
    before = await app.send("GET", APP)
    await hub.control("clock", advance=3601)
    after = await app.send("GET", APP)
    assert (before.status, after.status) == (200, 401)
    start, end = (parsedate_to_datetime(each.headers["Date"]) for each in (before, after))
    assert (end - start).total_seconds() >= 3601
    assert await (await hub.app()).status("GET", APP) == 200


async def test_the_app_has_only_the_permissions_that_it_was_granted(hub):
    app, _ = await hub.app(), await hub.pull()
    refusal = await app.send("PUT", f"{APP}/pulls/1/merge")
    assert (refusal.status, refusal.body["message"]) == (
        403,
        "Resource not accessible by integration",
    )
    await hub.control(
        "installations", account="acme", permissions={"issues": "read", "contents": None}
    )
    assert await app.status("POST", f"{APP}/issues", {"title": "x"}) == 403
    assert await app.status("GET", f"{APP}/commits/main") == 403
    assert await app.status("POST", f"{APP}/issues/1/comments", {"body": "x"}) == 201


async def test_a_private_repository_does_not_exist_for_outsiders(hub):
    await hub.control("repos", repo="acme/secret", private=True, installed=False)
    await hub.control("accounts", login="stranger")
    issue = await hub.dev.post("/repos/acme/secret/issues", title="Hush")
    for client in (hub.by("stranger"), await hub.app()):
        assert await client.status("GET", "/repos/acme/secret/issues/1") == 404
        reply = await client.graphql("query($id: ID!) {node(id: $id) {id}}", id=issue["node_id"])
        assert (reply["data"], reply["errors"][0]["type"]) == ({"node": None}, "NOT_FOUND")


async def test_the_permission_route_names_roles_as_github_does(hub):
    app = await hub.app()
    await hub.control("permission", repo="acme/app", login="qa", permission="maintain")
    route = APP + "/collaborators/{}/permission"
    logins = ("lead", "qa", "visitor", "codex[bot]")
    answers = [await app.get(route.format(login)) for login in logins]
    assert [each["permission"] for each in answers] == ["admin", "write", "read", "none"]
    assert answers[1]["role_name"] == "maintain"
    assert await app.status("GET", route.format("nobody")) == 404
    assert [each["login"] for each in await app.get(f"{APP}/collaborators?permission=admin")] == [
        "lead"
    ]


async def test_an_installation_can_change_be_suspended_and_go(hub):
    app = await hub.app()
    await hub.control("installations", account="acme", remove=["acme/lib"])
    listed = await app.get("/installation/repositories")
    assert [repo["full_name"] for repo in listed["repositories"]] == ["acme/app"]
    await hub.control("installations", account="acme", suspended=True)
    await hub.dev.issue()
    assert await app.status("GET", APP) == 403
    await hub.control("installations", account="acme", deleted=True)
    assert await app.status("GET", APP) == 401
    await hub.control("repos", repo="dev/own")
    assert await hub.heard() == [
        "installation_repositories.removed",
        "installation.suspend",
        "installation.deleted",
        "installation.created",
    ]


async def test_enterprise_servers_addresses_work_too(hub):
    await hub.control("issues", repo="acme/app", count=31)
    page = await hub.dev.send("GET", f"/api/v3{APP}/issues")
    assert f'<{hub.sandbox.url}/api/v3{APP}/issues?page=2>; rel="next"' in page.headers["Link"]
    reply = await hub.dev.post("/api/graphql", query="{viewer {login}}")
    assert reply == {"data": {"viewer": {"login": "dev"}}}


async def test_an_app_registered_from_a_manifest_can_sign_in_and_be_installed(hub):
    links = {"url": "http://x", "redirect_url": "http://127.0.0.1/back"}
    manifest = (
        MANIFEST | links | {"name": "<Mine>", "hook_attributes": {"url": hub.sandbox.webhook_url}}
    )
    url = f"{hub.sandbox.url}/organizations/acme/settings/apps/new?state=abc"
    form = {"manifest": json.dumps(manifest)}
    async with hub.session.post(url, data=form) as page:
        assert "&lt;Mine&gt;" in await page.text()
    async with hub.session.post(url, data=form | {"name": "Mine"}, allow_redirects=False) as page:
        query = URL(page.headers["Location"]).query
    assert query["state"] == "abc"

    conversion = f"/app-manifests/{query['code']}/conversions"
    app = await hub.by(None).post(conversion)
    assert await hub.by(None).status("POST", conversion) == 404
    await hub.by(None).post(f"{app['html_url']}/installations/new")
    assert len(await hub.by_jwt(app["client_id"], app["pem"]).get("/app/installations")) == 1
    assert await hub.by_jwt(app["id"]).status("GET", "/app") == 401
    assert await hub.heard() == ["installation.created"]
