"""Faults that are asked for, and the limits that come by themselves."""

from tests.bot.sandbox.conftest import APP

ISSUES, NEW = f"{APP}/issues", {"title": "x"}
VIEWER = {"query": "{viewer {login}}"}


async def test_lists_lag_but_reads_by_number_do_not(hub):
    await hub.control("faults", list_lag=30)
    await hub.dev.issue()
    await hub.dev.post(f"{ISSUES}/1/comments", body="x")
    counts = "comments {totalCount} timelineItems {totalCount}"
    assert await hub.dev.get(ISSUES) == []
    assert [each["totalCount"] for each in (await hub.dev.item(1, counts)).values()] == [0, 0]
    await hub.control("clock", advance=30)
    assert len(await hub.dev.get(ISSUES)) == 1
    assert [each["totalCount"] for each in (await hub.dev.item(1, counts)).values()] == [1, 1]


async def test_a_write_can_take_effect_and_answer_502(hub):
    app, issue = await hub.app(), await hub.dev.issue()
    rules = [{"fault": "lost_reply", "match": match} for match in ("POST /issues", "closeIssue")]
    await hub.control("faults", next=rules)
    assert [await each.status("POST", ISSUES, NEW) for each in (hub.dev, app, app)] == [
        201,
        502,
        201,
    ]
    close = (
        f'mutation {{closeIssue(input: {{issueId: "{issue["node_id"]}"}}) {{clientMutationId}}}}'
    )
    assert await app.status("POST", "/graphql", {"query": close}) == 502
    assert [each["number"] for each in await app.get(ISSUES)] == [4, 3, 2]


async def test_a_failed_request_has_no_effect(hub):
    app = await hub.app()
    await hub.control("faults", next=[{"fault": "status", "status": 500, "count": 2}])
    assert [await app.status("POST", ISSUES, NEW) for _ in range(3)] == [500, 500, 201]
    assert len(await app.get(ISSUES)) == 1


async def test_an_outage_hits_everyone_or_only_the_app(hub):
    clients = (await hub.app(), hub.dev)
    for outage, statuses in ((True, [503, 503]), ("app", [503, 200]), (False, [200, 200])):
        await hub.control("faults", outage=outage)
        assert [await client.status("GET", APP) for client in clients] == statuses


async def test_the_primary_limit_is_a_403_in_rest_and_a_200_in_graphql(hub):
    app = await hub.app()
    await hub.control("faults", next=[{"fault": "primary_limit", "count": 2}])
    rest, graph = await app.send("GET", APP), await app.send("POST", "/graphql", VIEWER)
    assert (rest.status, graph.status, graph.body["errors"][0]["type"]) == (
        403,
        200,
        "RATE_LIMITED",
    )
    assert rest.headers["x-ratelimit-remaining"] == graph.headers["x-ratelimit-remaining"] == "0"


async def test_the_secondary_limit_comes_in_each_of_its_forms(hub):
    app = await hub.app()
    for status, request in (
        (429, ("GET", APP)),
        (403, ("POST", "/graphql", VIEWER)),
        (200, ("POST", "/graphql", VIEWER)),
    ):
        await hub.control(
            "faults", next=[{"fault": "secondary_limit", "status": status, "retry_after": 7}]
        )
        answer = await app.send(*request)
        assert (answer.status, answer.headers["retry-after"]) == (status, "7")
        assert "secondary rate limit" in str(answer.body)


async def test_the_app_may_create_80_things_a_minute(hub):
    app = await hub.app()
    assert [await app.status("POST", ISSUES, NEW) for _ in range(81)] == [201] * 80 + [403]
    assert await app.status("PATCH", f"{ISSUES}/1", {"title": "Edits are free"}) == 200
    assert await hub.dev.status("POST", ISSUES, NEW) == 201
    child = {"sub_issue_id": (await app.send("GET", f"{ISSUES}/2")).body["id"]}
    assert await app.status("POST", f"{ISSUES}/1/sub_issues", child) == 403
    refusal = await app.send("POST", ISSUES, NEW)
    await hub.control("clock", advance=int(refusal.headers["retry-after"]))
    assert await app.status("POST", ISSUES, NEW) == 201


async def test_the_hourly_quota_runs_out_unless_limits_are_off(hub, monkeypatch):
    monkeypatch.setattr("bot.sandbox.limits.HOURLY_QUOTA", 2)
    app = await hub.app()
    etag = (await app.send("GET", APP)).headers["ETag"]
    assert (await app.send("GET", APP, **{"If-None-Match": etag})).status == 304
    assert [await app.status("GET", APP) for _ in range(2)] == [200, 403]
    assert "data" in await app.post("/graphql", **VIEWER)
    await hub.control("faults", rate_limits=False)
    assert await app.status("GET", APP) == 200


async def test_tokens_expire_when_told(hub):
    app = await hub.app()
    await hub.control("faults", expire_tokens_after=1)
    assert [await app.status("GET", APP) for _ in range(2)] == [200, 401]
    old = await hub.app()
    await hub.control("faults", expire_tokens_after=0)
    assert [await each.status("GET", APP) for each in (await hub.app(), old)] == [200, 401]


async def test_setting_another_fault_does_not_use_up_a_pending_expiry(hub):
    app = await hub.app()
    await hub.control("faults", expire_tokens_after=1)
    assert await app.status("GET", APP) == 200
    await hub.control("faults", list_lag=1)
    assert await (await hub.app()).status("GET", APP) == 401


async def test_a_misspelt_control_key_is_named(hub):
    for route, body in (("faults", {"lag": 1}), ("clock", {"advance": 1, "lag": 1})):
        answer = await hub.dev.send("POST", f"/_sandbox/{route}", body)
        assert (answer.status, "lag" in answer.body["message"]) == (422, True)


async def test_the_request_log_can_be_read_and_cleared(hub):
    await hub.dev.send("GET", f"{ISSUES}/7")
    (entry,) = await hub.dev.get("/_sandbox/requests")
    assert entry["route"] == "/repos/{owner}/{repo}/issues/{issue_number}"
    assert (entry["path"], entry["who"], entry["status"]) == (f"{ISSUES}/7", "dev", 404)
    await hub.dev.ok("DELETE", "/_sandbox/requests")
    assert not hub.sandbox.requests
