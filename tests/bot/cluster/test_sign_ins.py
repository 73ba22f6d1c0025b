"""The inbox behind a load balancer."""

from contracts.notifications.sign_ins import Grant
from tests.bot.cluster.cluster import make_bucket, running
from tests.bot.web.sessions import sign_in
from tests.bot.web.test_signin import me, visiting


async def test_links_sessions_and_sign_outs_hold_on_every_replica(github, server):
    await make_bucket(server, 600)
    async with running(github, server) as holder, running(github, server) as other:
        await holder.settle()
        link = holder.sign_ins.issue("link", Grant(login="lead", proof="machine"))
        async with visiting(other, link) as at_other, visiting(holder) as at_holder:
            assert [await sign_in(it, link) for it in (at_other, at_holder)] == [401, 401]
            at_holder.headers.update(at_other.headers)
            partial, whole = await me(at_other), await me(at_holder)
            assert (whole["roles"]["acme/app"], whole["lacks"]) == ("admin", [])
            assert partial["roles"] == {} and "Work in acme is not shown" in partial["lacks"][0]

            await at_holder.post("/signout")
            assert [await me(it) for it in (at_other, at_holder)] == [None, None]
            assert await sign_in(at_holder, f"link.{'0' * 16}.{'0' * 48}") == 401
