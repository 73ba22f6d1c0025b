import asyncio
import time

import jwt
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from bot.github import BadCredentials, Unavailable
from bot.github.http.connection import TRIES
from tests.bot.github.http.scripted import ISSUES, answer, page, private_key, refusal


def tokens(server):
    return [seen.token for seen in server.seen]


async def test_the_app_signs_by_the_real_clock_whatever_github_shows(server, connect):
    github = await connect()
    await github.as_person().get("/user")
    await github.as_app().get("/app")
    public = load_pem_private_key(private_key().encode(), None).public_key()
    claims = jwt.decode(server.seen[1].token, public, ["RS256"], issuer="7")
    assert claims["iat"] < time.time() < claims["exp"] <= time.time() + 600


async def test_requests_share_one_token_until_the_installation_is_forgotten(server, connect):
    github = await connect()
    await asyncio.gather(*(github.as_installation(1).get("/meta") for _ in range(5)))
    github.forget(1)
    await github.as_installation(1).get("/meta")
    assert tokens(server) == ["token-1"] * 5 + ["token-2"]


async def test_a_token_is_renewed_shortly_before_it_expires(server, installation):
    for minutes in (0, 50, 6, 0):
        server.advance(minutes=minutes)
        await installation.get("/meta")
    assert tokens(server) == ["token-1", "token-1", "token-1", "token-2"]


async def test_a_token_that_expires_between_two_pages_is_renewed(server, installation):
    server.will(answer([1], link=f'<{server.url}/next>; rel="next"'), refusal(401), answer([2]))
    assert [each async for each in installation.pages(ISSUES, repo="acme/app")] == [1, 2]
    assert tokens(server) == ["token-1", "token-1", "token-2"]


async def test_requests_rejected_together_renew_the_token_once(server, installation):
    together = asyncio.Barrier(3)

    async def reject(request):
        await together.wait()
        return refusal(401)

    server.will(reject, reject, reject)
    await asyncio.gather(*(installation.write("POST", ISSUES, {}, repo="a/b") for _ in range(3)))
    assert tokens(server) == ["token-1"] * 3 + ["token-2"] * 3


async def test_a_fresh_token_that_is_rejected_ends_the_matter(server, installation):
    server.will(refusal(401), refusal(401))
    with pytest.raises(BadCredentials, match="still installed"):
        await installation.get("/meta")
    assert len(server.mints) == 2


async def test_a_wrong_personal_token_says_what_to_set(server, gateway):
    server.will(refusal(401, "Bad credentials"))
    with pytest.raises(BadCredentials, match="Set GH_TOKEN"):
        await gateway.get("/user")
    assert len(server.seen) == 1


@pytest.mark.parametrize("status", [403, 404])
async def test_a_lost_installation_is_not_taken_for_a_missing_item(server, installation, status):
    server.token_script.append(refusal(status))
    with pytest.raises(BadCredentials, match="installation 1") as raised:
        await installation.get("/meta")
    assert raised.value.status == status


async def test_a_write_that_got_no_token_is_known_not_to_have_happened(server, installation):
    server.token_script.extend(page(502) for _ in range(TRIES))
    with pytest.raises(Unavailable) as raised:
        await installation.write("POST", ISSUES, {}, repo="acme/app")
    assert (raised.type, len(server.mints), server.seen) == (Unavailable, TRIES, [])
