"""When the check is written, in what order, and at what cost."""

from tests.scenarios.review.moves import approved_pull, mutate_pull, say


def check_writes(requests):
    return [r for r in requests if "check-runs" in r.route and r.method != "GET"]


async def group_of(world, pull):
    query = """query($n: Int!) { repository(owner: "acme", name: "app") {
        pullRequest(number: $n) { mergeQueueEntry { headCommit { oid } } } } }"""
    data = await world.graphql(world.dev, query, n=pull.number)
    return data["repository"]["pullRequest"]["mergeQueueEntry"]["headCommit"]["oid"]


async def test_pull_requests_open_at_installation_get_a_check_and_nothing_else(github):
    approved, repointed, waiting = [await github.dev.open_pull() for _ in range(3)]
    for pull in (approved, repointed):
        await github.qa.review(pull)
    await github.dev.push(repointed, force=True)
    now = github.sandbox.world.clock.now()
    await github.control("installations", account="acme", created_at=now)
    await github.start()
    assert await github.check(approved) == "success"
    for pull in (repointed, waiting):
        assert await github.check(pull) == "pending"
    for pull in (approved, repointed, waiting):
        assert await github.lead.get_all(f"{pull.path}/comments") == []
        assert await github.labels(pull) == set()


async def test_a_sweep_reads_no_pull_request_singly_and_rewrites_no_check(world):
    for _ in range(2):
        await approved_pull(world)
        await world.dev.open_pull()
    await world.settle()
    await world.stop()
    async with world.counting() as requests:
        assert await world.sweep_once() == []
    assert {r.operation for r in requests if r.operation} == {"Repository", "Page"}
    assert not [r for r in requests if "{" in r.route and "collaborators" not in r.route]


async def test_a_command_or_talk_on_a_pull_request_costs_what_it_does_on_an_issue(world):
    pull = await approved_pull(world)
    await world.qa.comment(pull, "/park 2d")
    for body, most in (("/park 3d", 3), ("Thanks.", 1)):
        async with world.counting() as requests:
            await world.qa.comment(pull, body)
        assert len(requests) <= most


async def test_a_check_that_stops_passing_is_written_first_even_if_the_card_cannot_be(world):
    pull = await approved_pull(world)
    fault = {"fault": "status", "status": 500, "match": "updateIssueComment", "count": 50}
    await world.faults(next=[fault])
    async with world.counting() as requests:
        await say(world, world.lead, pull, "/reject", "It leaks.")
    assert await world.check(pull) == "failure"
    assert (await world.record(pull)).review.status == "approved"
    assert next(r for r in requests if r.is_write) in check_writes(requests)


async def test_a_check_passes_only_once_the_card_holds_the_approval(world):
    pull = await world.dev.open_pull()
    fault = {"fault": "status", "status": 500, "match": "updateIssueComment", "count": 50}
    await world.faults(next=[fault])
    await world.qa.review(pull)
    assert await world.check(pull) == "pending"
    await world.recover()
    assert await world.check(pull) == "success"


async def test_a_rejection_that_crosses_the_success_is_found_by_the_read_after_it(world):
    pull = await world.dev.open_pull()
    await world.settle()
    [installation] = world.engine.installations.values()
    [head] = installation.repo_named("acme/app").heads.by_sha.values()

    async def reject_unheard():
        if head.writing.locked():
            installation.gateway.before_write = None
            await world.control("faults", webhooks_lost=1)
            await world.lead.review(pull, "REQUEST_CHANGES", "Stop.")

    installation.gateway.before_write = reject_unheard
    await world.qa.review(pull)
    assert await world.check(pull) == "failure"


async def test_a_success_whose_reply_was_lost_is_still_taken_back(world):
    pull = await world.dev.open_pull()
    await world.lead.review(pull, "REQUEST_CHANGES", "No.")
    await world.faults(next=[{"fault": "lost_reply", "match": "POST /check-runs"}])
    await world.lead.review(pull)
    assert await world.check(pull) == "success"
    await world.lead.review(pull, "REQUEST_CHANGES", "No.")
    assert await world.check(pull) == "failure"


async def test_rerun_reads_again_and_posts_a_new_run(world):
    pull = await approved_pull(world)
    for expected in ("success", "failure"):
        run = await world.check_run(pull)
        if expected == "failure":
            await world.faults(webhooks_lost=1)
            await world.qa.review(pull, "REQUEST_CHANGES", "No.")
            await world.faults(webhooks_lost=0)
        await world.dev.send("POST", f"/repos/acme/app/check-runs/{run['id']}/rerequest")
        again = await world.check_run(pull)
        assert (again["id"] > run["id"], again["conclusion"]) == (True, expected)


async def test_a_merge_queue_gets_the_check_with_or_without_webhooks(world):
    for lost in (0, 1):
        pull = await approved_pull(world)
        await world.faults(webhooks_lost=lost)
        await mutate_pull(world, world.dev, pull, "enqueuePullRequest")
        await (world.sweep() if lost else world.settle())
        assert (await world.dev.send("GET", pull.pull_path))["merged"]
        await world.sweep()
        assert await world.codes(pull) == set()


async def test_a_rejection_takes_a_pull_request_out_of_the_merge_queue(world):
    pull = await approved_pull(world)
    async with world.outage():
        await mutate_pull(world, world.dev, pull, "enqueuePullRequest")
        group = await group_of(world, pull)
        await say(world, world.lead, pull, "/reject", "Wait.")
    assert await world.check(pull, group) == "failure"
    assert not (await world.dev.send("GET", pull.pull_path))["merged"]
