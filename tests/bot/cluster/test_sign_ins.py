"""The inbox behind a load balancer."""

from contracts.notifications.sign_ins import Grant
from tests.bot.cluster.cluster import make_bucket, running
from tests.bot.web.test_signin import me, sign_in, visiting
from tests.processes import eventually


async def test_links_sessions_and_sign_outs_hold_on_every_replica(github, server):
    await make_bucket(server, 600)
    async with running(github, server) as holder, running(github, server) as other:
        await holder.settle()
        link = holder.sign_ins.issue(Grant(login="lead", proof="machine"))
        async with visiting(other, link) as at_other, visiting(holder) as at_holder:
            assert [await sign_in(it, link) for it in (at_other, at_holder)] == [401, 401]
            at_holder.cookie_jar.update_cookies({it.key: it.value for it in at_other.cookie_jar})
            partial, whole = await me(at_other), await me(at_holder)
            assert (whole["roles"]["acme/app"], whole["lacks"]) == ("admin", [])
            assert partial["roles"] == {} and "Work in acme is not shown" in partial["lacks"][0]

            await at_other.post("/signout", data={"form_token": whole["form_token"]})
            await eventually(lambda: is_signed_out(at_holder))


async def is_signed_out(http):
    return await me(http) is None
