import asyncio
from datetime import datetime

import aiohttp
import pytest
from aiohttp import web

from bot.github import Forbidden, GitHubError, Invalid, NotFound, Unavailable, Unclear
from bot.github.http.connection import CONCURRENCY, TRIES
from tests.bot.github.http.scripted import ISSUE, ISSUES, Scripted, answer, hang_up, page, refusal

LABEL = "/repos/{owner}/{repo}/issues/{issue_number}/labels/{name}"
ONE = {"repo": "acme/app", "issue_number": 1}


async def test_a_read_says_who_asks_and_for_which_version(server, gateway):
    server.will(answer({"number": 1}))
    assert await gateway.get(ISSUE, **ONE) == {"number": 1}
    (seen,) = server.seen
    assert (seen.path, seen.token) == ("/repos/acme/app/issues/1", "personal")
    assert seen.headers["User-Agent"] == "wakeline"
    assert seen.headers["X-GitHub-Api-Version"] == "2022-11-28"


@pytest.mark.parametrize(
    ("name", "encoded"),
    [
        ("next: a/b", "next%3A%20a%2Fb"),
        ("🚀", "%F0%9F%9A%80"),
        ("100%20", "100%2520"),
        ("{x}?#", "%7Bx%7D%3F%23"),
        ("../..", "..%2F.."),
    ],
)
async def test_a_label_is_encoded_once(server, gateway, name, encoded):
    server.will(web.Response(status=204))
    assert await gateway.write("DELETE", LABEL, name=name, **ONE) is None
    assert server.seen[0].path == f"/repos/acme/app/issues/1/labels/{encoded}"


@pytest.mark.parametrize(
    "wrong", [{"name": "."}, {"name": ".."}, {"name": ""}, {"repo": "app"}, {"repo": "../app"}]
)
async def test_a_name_that_would_reach_another_route_is_never_sent(server, gateway, wrong):
    with pytest.raises(Invalid):
        await gateway.write("DELETE", LABEL, **ONE | {"name": "bug"} | wrong)
    assert server.seen == []


async def test_other_variables_go_in_the_query_string(server, gateway):
    since = datetime.fromisoformat("2031-01-01T02:00+02:00")
    await gateway.get(ISSUES, repo="acme/app", labels="a b&c", since=since, all=True, sort=None)
    query = "labels=a%20b%26c&since=2031-01-01T00%3A00%3A00Z&all=true"
    assert server.seen[0].path == f"/repos/acme/app/issues?{query}"


async def test_pages_follow_the_link_as_it_is_written(server, gateway):
    link = f'<{server.url}/repositories/9/issues?after=Y3%3D>; rel="next"'
    server.will(answer({"runs": [1, 2]}, link=link), answer({"runs": [3]}))
    assert [each async for each in gateway.pages(ISSUES, key="runs", repo="acme/app")] == [1, 2, 3]
    paths = [seen.path for seen in server.seen]
    assert paths == ["/repos/acme/app/issues?per_page=100", "/repositories/9/issues?after=Y3%3D"]


async def test_a_page_with_no_list_is_not_an_empty_list(server, gateway):
    server.will(answer({"total_count": 0}))
    with pytest.raises(Unavailable):
        await anext(gateway.pages(ISSUES, repo="acme/app"))


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_a_redirected_post_stays_a_post(server, gateway, status):
    server.will(refusal(status, location="/repositories/9/issues"), answer({"number": 2}, 201))
    assert await gateway.write("POST", ISSUES, {"title": "é"}, repo="acme/old") == {"number": 2}
    again = server.seen[1]
    assert (again.method, again.body) == ("POST", {"title": "é"})
    assert (again.path, again.token) == ("/repositories/9/issues", "personal")


async def test_neither_a_redirect_nor_a_link_leads_to_another_origin(
    server, gateway, aiohttp_server
):
    other = Scripted()
    elsewhere = (await aiohttp_server(other.app)).make_url("/issues")
    server.will(refusal(307, location=elsewhere), answer([], link=f'<{elsewhere}>; rel="next"'))
    with pytest.raises(GitHubError, match="not the API's address"):
        await gateway.get(ISSUE, **ONE)
    with pytest.raises(GitHubError, match="not the API's address"):
        await anext(gateway.pages(ISSUES, repo="acme/app"))
    assert other.seen == []


async def test_a_redirect_loop_ends(server, gateway):
    server.will(*(refusal(301, location="/again") for _ in range(20)))
    with pytest.raises(GitHubError, match="without end"):
        await gateway.get(ISSUE, **ONE)


@pytest.mark.parametrize(
    ("status", "kind"),
    [(404, NotFound), (410, NotFound), (403, Forbidden), (422, Invalid), (409, Invalid)],
)
async def test_a_refusal_is_one_line_and_is_not_retried(server, gateway, status, kind):
    errors = [{"field": "name", "code": "already_exists"}, "and\n\x1b[2Jmore"]
    server.will(answer({"message": "Refused", "errors": errors}, status))
    with pytest.raises(kind, match="issues/1: Refused; name already_exists") as raised:
        await gateway.get(ISSUE, **ONE)
    assert str(raised.value).isprintable()
    assert (raised.value.status, len(server.seen)) == (status, 1)


FAULTS = {
    "a 502 page": lambda: page(502),
    "an unknown status": lambda: page(520),
    "an empty 504": lambda: web.Response(status=504),
    "a proxy's 200 page": lambda: page(200),
    "cut JSON": lambda: web.Response(text='{"num', content_type="application/json"),
    "a dropped connection": lambda: hang_up,
}
each_fault = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)


@each_fault
@pytest.mark.parametrize("method", ["PATCH", "PUT", "DELETE"])
async def test_what_is_safe_to_repeat_is_retried(server, gateway, fault, method):
    server.will(fault(), answer({"number": 1}), fault(), answer({"number": 2}))
    assert await gateway.get(ISSUE, **ONE) == {"number": 1}
    assert await gateway.write(method, ISSUE, {}, **ONE) == {"number": 2}


@each_fault
async def test_an_unanswered_post_is_unclear_and_is_sent_once(server, gateway, fault):
    server.will(fault())
    with pytest.raises(Unclear):
        await gateway.write("POST", ISSUES, {}, repo="acme/app")
    assert len(server.seen) == 1


async def test_when_retries_run_out_only_a_write_is_unclear(server, gateway):
    server.will(*(page(503) for _ in range(2 * TRIES)))
    with pytest.raises(Unavailable) as raised:
        await gateway.get(ISSUE, **ONE)
    assert (raised.type, raised.value.status) == (Unavailable, 503)
    with pytest.raises(Unclear):
        await gateway.write("PATCH", ISSUE, {}, **ONE)
    assert len(server.seen) == 2 * TRIES


async def test_a_post_that_never_left_is_not_unclear_and_costs_no_budget(connect, aiohttp_server):
    stopped = await aiohttp_server(web.Application())
    github = await connect(GITHUB_API_URL=str(stopped.make_url("")), WAKELINE_WRITES_PER_HOUR=1)
    await stopped.close()
    with pytest.raises(Unavailable, match=r"Cannot reach 127\.0\.0\.1") as raised:
        await github.as_person().write("POST", ISSUES, {}, creates=True, repo="acme/app")
    assert raised.type is Unavailable


async def test_a_post_that_times_out_is_unclear(server, connect):
    server.will(lambda request: asyncio.Event().wait())
    github = await connect(timeout=aiohttp.ClientTimeout(total=0.05))
    with pytest.raises(Unclear, match="in time"):
        await github.as_person().write("POST", ISSUES, {}, repo="acme/app")


async def test_enterprise_server_has_its_own_addresses(server, connect):
    github = await connect(GITHUB_API_URL=f"{server.url}/api/v3/")
    server.will(answer(), answer({"data": {}}))
    await github.as_installation(1).get(ISSUE, **ONE)
    await github.as_installation(1).query("{ viewer { login } }", {})
    assert [seen.path for seen in server.mints + server.seen] == [
        "/api/v3/app/installations/1/access_tokens",
        "/api/v3/repos/acme/app/issues/1",
        "/api/graphql",
    ]


async def test_a_proxy_is_taken_from_the_environment(server, connect, aiohttp_server, monkeypatch):
    proxy = Scripted()
    monkeypatch.setenv("http_proxy", str((await aiohttp_server(proxy.app)).make_url("")))
    monkeypatch.setenv("no_proxy", "")
    await (await connect()).as_person().get(ISSUE, **ONE)
    assert (len(proxy.seen), server.seen) == (1, [])


async def test_a_login_in_netrc_does_not_displace_the_token(server, connect, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login dev password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("https_proxy", server.url)  # With no proxy, the file is not even read.
    await (await connect()).as_person().get(ISSUE, **ONE)
    assert server.seen[0].token == "personal"


async def test_a_busy_installation_leaves_connections_for_another(server, connect):
    github, full, done = await connect(), asyncio.Event(), asyncio.Event()

    async def stall(request):
        if len(server.seen) == CONCURRENCY:
            full.set()
        await done.wait()
        return answer()

    server.will(*[stall] * CONCURRENCY)
    busy = asyncio.gather(*(github.as_installation(1).get(ISSUE, **ONE) for _ in range(120)))
    await full.wait()
    await github.as_installation(2).get(ISSUE, **ONE)
    assert len(server.seen) == CONCURRENCY + 1
    done.set()
    await busy
