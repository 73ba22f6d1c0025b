"""What is sent, to whom, and how it can go astray."""

from gidgethub import sansio

from tests.bot.sandbox.conftest import APP


async def burst(hub, **faults):
    """Open ten issues, and give the places of those whose webhooks arrive."""
    await hub.control("faults", **faults)
    first = min([(await hub.dev.issue())["number"] for _ in range(10)])
    return [hook.payload["issue"]["number"] - first for hook in await hub.hooks()]


async def test_the_apps_own_writes_come_back_signed(hub):
    await (await hub.app()).issue()
    (hook,) = await hub.hooks()
    event = sansio.Event.from_http(
        hook.headers, hook.raw, secret=hub.sandbox.env["GITHUB_WEBHOOK_SECRET"]
    )
    assert (event.event, event.data["sender"]["login"]) == ("issues", "wakeline[bot]")


async def test_only_subscribed_events_of_installed_repositories_are_sent(hub):
    await hub.control("repos", repo="acme/other", installed=False)
    await hub.dev.post("/repos/acme/other/issues", title="Unheard")
    await hub.dev.issue(labels=["new"])
    await hub.control("workflow-run", repo="acme/app", conclusion="failure")
    assert await hub.heard() == ["issues.opened", "issues.labeled", "workflow_run.completed"]


async def test_only_a_runs_own_app_hears_of_a_rerun(hub):
    sha, run = await hub.push(), {"name": "x", "conclusion": "failure"}
    runs = [
        await app.post(f"{APP}/check-runs", head_sha=sha, **run)
        for app in (hub.codex, await hub.app())
    ]
    await hub.hooks()
    for each in runs:
        await hub.dev.post(f"{APP}/check-runs/{each['id']}/rerequest")
    assert [hook.payload["check_run"]["id"] for hook in await hub.hooks()] == [runs[1]["id"]]


async def test_a_failed_delivery_is_listed_and_not_retried(hub):
    hub.sandbox.webhook_url += "wrong"
    await hub.dev.issue()
    assert await hub.heard() == []
    (attempt,) = await hub.by_jwt().get("/app/hook/deliveries?status=failure")
    assert (attempt["event"], attempt["status_code"]) == ("issues", 404)


async def test_the_same_seed_loses_the_same_webhooks(hub):
    arrived = await burst(hub, webhooks_lost=0.5, seed=3)
    assert 0 < len(arrived) < 10
    assert await burst(hub, seed=3) == arrived


async def test_a_doubled_webhook_keeps_its_guid(hub):
    await hub.control("faults", webhooks_doubled=1)
    await hub.dev.issue()
    first, second = await hub.hooks()
    assert first.headers["X-GitHub-Delivery"] == second.headers["X-GitHub-Delivery"]


async def test_reordered_webhooks_all_arrive(hub):
    arrived = await burst(hub, webhooks_reordered=1)
    assert arrived != sorted(arrived) == list(range(10))
