import pytest
from prometheus_client.parser import text_string_to_metric_families


async def scrape(world):
    await world.settle()
    text = await (await world.session.get(f"{world.app_url}/metrics")).text()
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return {(each.name, *_labels_of(each)): each.value for each in samples}


def _labels_of(sample):
    return (value for name, value in sample.labels.items() if name != "installation")


async def test_findings_are_counted_by_code_and_fall_when_fixed(world):
    item = await world.dev.open_issue(labels=["state:backlog"])
    await world.advance(hours=1)
    assert (await scrape(world))["wakeline_findings", "no-owner"] == 1
    await world.dev.comment(item, "/own Look into it")
    assert (await scrape(world))["wakeline_findings", "no-owner"] == 0


async def test_quota_and_passes_follow_the_work(world):
    await world.dev.comment(await world.dev.open_issue(), "/own This")
    before = await scrape(world)
    await world.dev.comment(await world.dev.open_issue(), "/own That")
    after = await scrape(world)
    quota, passes = ("wakeline_quota_remaining", "graphql"), ("wakeline_pass_seconds_count", "item")
    assert after[quota] < before[quota]
    assert after["wakeline_installations",] == 1
    assert after[passes] > before[passes]
    assert after["wakeline_queue_depth",] == after["wakeline_queue_age_seconds",] == 0


async def test_the_sweep_grows_old_while_github_is_down(world):
    await world.faults(outage="app")
    await world.advance(hours=1)
    down = await scrape(world)
    await world.recover()
    up = await scrape(world)
    assert down["wakeline_sweep_age_seconds",] >= 3600 > up["wakeline_sweep_age_seconds",]
    assert down["wakeline_retries",] > 0 == up["wakeline_retries",]


@pytest.mark.parametrize(
    "header",
    ["Forwarded", "X-Forwarded-For", "x-forwarded-proto", "X-Real-IP", "Via", "CF-Connecting-IP"],
)
async def test_a_forwarded_request_gets_probes_but_no_metrics(world, header):
    async def get(path):
        async with world.session.get(world.app_url + path, headers={header: "1"}) as reply:
            return reply.status, "wakeline_" in await reply.text()

    assert [await get("/metrics"), await get("/readyz")] == [(403, False), (200, False)]
