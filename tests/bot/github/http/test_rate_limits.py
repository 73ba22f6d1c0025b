import asyncio
from datetime import timedelta

import pytest

from bot.github import Deferred, Forbidden, NotFound
from tests.bot.github.http.scripted import ISSUES, START, answer, problem, refusal

SECONDARY = "You have exceeded a secondary rate limit"


def quota(remaining, resource="core"):
    return {
        "x_ratelimit_limit": 5000,
        "x_ratelimit_remaining": remaining,
        "x_ratelimit_reset": int(START.timestamp()) + 1800,
        "x_ratelimit_resource": resource,
    }


def read(gateway):
    return gateway.get("/meta")


def query(gateway):
    return gateway.query("{ item }", {})


def create(gateway):
    return gateway.write("POST", ISSUES, {}, creates=True, repo="acme/app")


async def pass_time(server, github, **span):
    """A paused gateway asks nothing, so another one's reply shows the new time."""
    server.advance(**span)
    await read(github.as_app())


LIMITS = {
    "primary 403": (read, {"message": "No"}, 403, quota(0), 1800),
    "primary 429": (create, {}, 429, quota(0), 1800),
    "secondary with a time": (read, {"message": SECONDARY}, 403, {"retry_after": 90}, 90),
    "secondary with none": (create, {"message": SECONDARY}, 403, quota(9), 60),
    "too quickly": (create, {"errors": [{"message": "was submitted too quickly"}]}, 422, {}, 60),
    "GraphQL primary": (query, {"errors": [problem("RATE_LIMITED")]}, 200, quota(0), 1800),
    "GraphQL secondary 200": (query, {"errors": [{"message": SECONDARY}]}, 200, quota(9), 60),
    "GraphQL secondary 403": (query, {"message": SECONDARY}, 403, {"retry_after": 30}, 30),
}
each_limit = pytest.mark.parametrize(
    ("call", "body", "status", "headers", "seconds"), LIMITS.values(), ids=LIMITS
)


@each_limit
async def test_a_short_pause_is_waited_out(server, gateway, call, body, status, headers, seconds):
    server.will(answer(body, status, **headers | {"retry_after": 0}), answer({"data": {}}))
    await call(gateway)
    assert len(server.seen) == 2


@each_limit
async def test_a_long_pause_holds_the_whole_gateway_until_github_s_clock_passes_it(
    server, connect, call, body, status, headers, seconds
):
    github = await connect(patience=0)
    gateway = github.as_person()
    server.will(answer(body, status, **headers))
    for attempt in (call, read, query, create):
        with pytest.raises(Deferred) as raised:
            await attempt(gateway)
        assert seconds <= (raised.value.until - START).total_seconds() <= seconds + 2
    assert len(server.seen) == 1
    await pass_time(server, github, seconds=seconds + 2)
    assert await read(gateway) == {}


async def test_a_waiting_request_sends_nothing_and_goes_on_when_the_clock_jumps(server, connect):
    github = await connect()
    server.will(refusal(429, retry_after=50), answer(), answer({"number": 1}))
    reading = asyncio.create_task(read(github.as_person()))
    await asyncio.wait([reading], timeout=0.3)
    assert (reading.done(), server.probes) == (False, [])
    server.advance(minutes=1)
    await read(github.as_app())
    assert await asyncio.wait_for(reading, 20) == {"number": 1}


async def test_pauses_of_unknown_length_double_until_a_request_succeeds(server, connect):
    github = await connect(patience=0)
    gateway = github.as_person()

    async def minutes_paused():
        server.will(refusal(403, SECONDARY))
        with pytest.raises(Deferred) as raised:
            await read(gateway)
        pause = raised.value.until - server.now
        await pass_time(server, github, hours=1)
        return pause // timedelta(minutes=1)

    assert [await minutes_paused() for _ in range(3)] == [1, 2, 4]
    await read(gateway)
    assert await minutes_paused() == 1


async def test_a_limit_that_never_lifts_does_not_hold_the_caller(server, gateway):
    server.will(*(refusal(429, retry_after=0) for _ in range(50)))
    with pytest.raises(Deferred):
        await read(gateway)


async def test_a_paused_gateway_is_quiet_and_does_not_pause_another(server, connect):
    github = await connect()
    server.will(refusal(403, **quota(0)))
    for _ in range(3):
        with pytest.raises(Deferred):
            await read(github.as_installation(1))
    assert await read(github.as_installation(2)) == {}
    assert server.probes == []


async def test_an_ordinary_refusal_is_no_limit(server, gateway):
    missing = problem("NOT_FOUND", "label", message="Could not resolve 'rate limit'")
    server.will(refusal(403, **quota(9)), answer({"data": {"label": None}, "errors": [missing]}))
    with pytest.raises(Forbidden):
        await read(gateway)
    with pytest.raises(NotFound):
        await query(gateway)


async def test_quota_is_kept_by_resource(server, gateway):
    server.will(answer(**quota(0)), answer({"data": {}}, **quota(7, "graphql")))
    await read(gateway)
    await query(gateway)
    assert gateway.quota == {"core": 0, "graphql": 7}
