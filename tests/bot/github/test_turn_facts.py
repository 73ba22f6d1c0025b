"""What people do on GitHub, as the facts and events that rules see."""

import pytest

from bot.demo.people import Item
from bot.engine.state.merging import PAUSES
from contracts.core.refs import ItemRef
from contracts.workflow.closing import denies_closing
from contracts.workflow.events import Closed, Incidental

APP, TEAM = "/repos/acme/app", "/orgs/acme/teams/core"


async def installed(world):
    await world.settle()
    [installation] = world.engine.installations.values()
    return installation, installation.repo_named("acme/app")


async def read(world, item):
    installation, repo = await installed(world)
    return await installation.read(repo, item.number)


async def fact(world, item, name="pull"):
    return (await read(world, item)).facts[name]


async def happened(world, item, *fields):
    events = (it for it in (await read(world, item)).timeline.events if isinstance(it, Incidental))
    return [(it.kind, *(getattr(it, name, None) for name in fields)) for it in events]


async def mutate(world, person, name, pull):
    id = (await person.send("GET", pull.pull_path))["node_id"]
    query = f'mutation {{{name}(input: {{pullRequestId: "{id}"}}) {{clientMutationId}}}}'
    assert "errors" not in await person.send("POST", "/graphql", query=query)


async def require(world, *names, branch="~DEFAULT_BRANCH"):
    checks = {"required_status_checks": [{"context": name} for name in names]}
    rules = [{"type": "required_status_checks", "parameters": checks}]
    ruleset = {"rules": rules, "conditions": {"ref_name": {"include": [branch]}}}
    await world.lead.send("POST", f"{APP}/rulesets", name="CI", enforcement="active", **ruleset)


async def run(world, pull, **given):
    return await world.control("workflow-run", repo=pull.repo, branch=pull.branch, **given)


def ref(item):
    return ItemRef(item.repo, item.number)


async def test_line_comments_replies_assignments_and_drafts_are_events(world):
    pull = await world.dev.open_pull(files={"a.txt": "text"}, draft=True)
    line, comments = {"path": "a.txt", "line": 1, "body": "Why?"}, f"{pull.pull_path}/comments"
    await mutate(world, world.dev, "markPullRequestReadyForReview", pull)
    await world.qa.send("POST", f"{pull.pull_path}/reviews", event="COMMENT", comments=[line] * 2)
    first, _ = await world.dev.send("GET", comments)
    await world.dev.send("POST", f"{comments}/{first['id']}/replies", body="Because")
    await world.lead.send("POST", comments, **line)
    await world.lead.send("POST", f"{pull.path}/assignees", assignees=["qa"])
    assert await happened(world, pull, "account", "comments", "reply", "assignee") == [
        ("ready", "dev", None, None, None),
        ("remarked", "qa", 2, False, None),
        ("remarked", "dev", 1, True, None),
        ("remarked", "lead", 1, False, None),
        ("assigned", "lead", None, None, "qa"),
    ]


@pytest.mark.parametrize(
    ("level", "name", "members"), [("read", "acme/core", ("qa",)), (None, None, None)]
)
async def test_a_team_has_a_name_and_members_only_with_the_permission(world, level, name, members):
    await world.control("installations", account="acme", permissions={"members": level})
    await world.lead.send("POST", "/orgs/acme/teams", name="Core")
    await world.lead.send("PUT", f"{TEAM}/memberships/qa")
    pull = await world.dev.open_pull()
    requests = f"{pull.pull_path}/requested_reviewers"
    await world.dev.send("POST", requests, reviewers=["lead"], team_reviewers=["core"])
    await world.qa.send("DELETE", requests, reviewers=["lead"])
    assert await happened(world, pull, "account", "reviewer", "team") == [
        ("review-requested", "dev", "lead", False),
        ("review-requested", "dev", name, True),
        ("review-unrequested", "qa", "lead", False),
    ]
    found = await fact(world, pull)
    assert (found.teams, found.hidden_team) == (((name,), False) if name else ((), True))
    _, repo = await installed(world)
    assert await repo.teams.members("acme/core") == members
    assert await repo.teams.members("acme/nobody") is None


async def test_doctor_only_warns_of_the_permission_for_teams(github, patient):
    await github.control("installations", account="acme", permissions={"members": None})
    ran = await patient.run("acme/app")
    assert ran.code == 0
    assert "lacks `members: read`" in ran.out
    assert "Accept the App's request" in ran.out


@pytest.mark.parametrize("base", ["main", "release"])
async def test_a_push_to_the_base_rereads_only_the_pull_request_that_it_breaks(world, base):
    await world.lead.push(Item("acme/app", 0, base))
    broken = await world.dev.open_pull(files={"a.txt": "ours"}, base=base)
    for _ in range(3):
        await world.dev.open_pull(base=base)
    await world.advance(seconds=600)
    await world.sweep()
    async with world.counting() as made:
        await world.lead.push(Item("acme/app", 0, base), {"a.txt": "theirs"})
        await world.advance(seconds=5)
    assert (await world.record(broken)).review.conflict
    operations = [request.operation for request in made]
    assert operations.count("Mergeability") <= 2
    assert operations.count("Item") == 1
    await world.dev.push(broken, {"a.txt": "both"}, merge=base)
    await world.advance(seconds=5)
    assert not (await world.record(broken)).review.conflict


async def test_a_conflict_is_found_without_webhooks(world):
    pull = await world.dev.open_pull(files={"a.txt": "ours"})
    await world.advance(seconds=600)
    await world.sweep()
    await world.faults(webhooks_lost=1)
    await world.lead.push(Item("acme/app", 0, "main"), {"a.txt": "theirs"})
    await world.sweep()
    await world.advance(seconds=5)
    assert (await world.record(pull)).review.conflict


async def test_a_single_sweep_finds_a_conflict(github):
    pull = await github.dev.open_pull(files={"a.txt": "ours"})
    await github.lead.push(Item("acme/app", 0, "main"), {"a.txt": "theirs"})
    await github.sweep_once()
    assert (await github.record(pull)).review.conflict
    await github.dev.push(pull, {"a.txt": "both"}, merge="main")
    await github.sweep_once()
    await github.lead.push(Item("acme/app", 0, "main"), {"a.txt": "others"})
    await github.sweep_once()
    assert (await github.record(pull)).review.conflict


async def test_it_stops_asking_when_github_never_answers(world, monkeypatch):
    monkeypatch.setattr("bot.sandbox.model.PullRequest.ask_if_mergeable", lambda _: None)
    async with world.counting() as made:
        await world.dev.open_pull()
        for _ in range(len(PAUSES) + 2):
            await world.advance(seconds=601)
    assert [request.operation for request in made].count("Mergeability") == len(PAUSES)


async def test_auto_merge_shows_and_then_merges(world):
    pull = await world.dev.open_pull()
    await mutate(world, world.dev, "enablePullRequestAutoMerge", pull)
    assert (await fact(world, pull)).auto_merge
    await world.qa.review(pull)
    found = await fact(world, pull)
    assert (found.merged, found.auto_merge) == (True, False)


async def test_the_queue_says_why_it_threw_one_out(world):
    await require(world, "build")
    pull = await world.dev.open_pull()
    await run(world, pull, jobs={"build": "success"})
    await world.qa.review(pull)
    await world.settle()
    await mutate(world, world.dev, "enqueuePullRequest", pull)
    found = await fact(world, pull)
    assert found.queued
    await run(world, pull, sha=found.queued_as, jobs={"build": "failure"})
    assert await happened(world, pull, "reason") == [
        ("enqueued", ""),
        ("dequeued", "failed_checks"),
    ]


async def test_a_stack_and_where_a_merge_into_it_went(world):
    task = await world.dev.open_issue()
    lower = await world.dev.open_pull(body=f"Fixes #{task.number}")
    upper = await world.dev.open_pull(base=lower.branch)
    await world.dev.push(Item("acme/app", 0, "production"))
    await world.lead.push(Item("acme/app", 0, "main"))
    await world.dev.send("POST", f"{APP}/pulls", title="Release", head="main", base="production")
    assert (await fact(world, upper)).stacked_on == ref(lower)
    found = await fact(world, lower)
    assert (found.stacked_on, found.closes) == (None, (ref(task),))
    assert [it.author for it in await fact(world, task, "linked-pulls")] == ["dev"]
    await world.lead.merge(upper)
    installation, _ = await installed(world)
    merged = await installation.reader.other_item(ref(upper))
    assert (merged.side_branch, merged.onward) == (True, ref(lower))
    await world.lead.merge(lower)
    assert (await installation.reader.other_item(ref(upper))).onward is None


async def test_a_blocker_closed_as_a_duplicate_names_its_original(world):
    waiter, blocker, original = [await world.dev.open_issue() for _ in range(3)]
    ids = [(await world.dev.send("GET", it.path))["id"] for it in (blocker, original)]
    await world.dev.send("POST", f"{waiter.path}/dependencies/blocked_by", issue_id=ids[0])
    await world.qa.edit(
        blocker, state="closed", state_reason="duplicate", duplicate_issue_id=ids[1]
    )
    assert [it.original for it in await fact(world, waiter, "blockers")] == [ref(original)]
    assert (await read(world, blocker)).timeline.events[-1].original == ref(original)


@pytest.mark.parametrize(
    ("body", "denied"),
    [
        ("Long. " * 99 + "This does not\nfix #1, sadly.", True),
        ("Does not fix #10. Fixes #1", False),
    ],
)
async def test_a_close_keeps_the_words_that_caused_it(world, body, denied):
    issue = await world.dev.open_issue()
    await world.lead.merge(await world.dev.open_pull(body=body))
    [closed] = [it for it in (await read(world, issue)).timeline.events if isinstance(it, Closed)]
    assert len(closed.said) < 110
    assert denies_closing(closed.said, issue.repo, ref(issue)) == denied


@pytest.mark.parametrize("how", ["ruleset", "classic"])
async def test_only_the_checks_that_the_base_requires_count(world, how):
    await world.lead.push(Item("acme/app", 0, "release/1"))
    if how == "ruleset":
        await require(world, "build", branch="refs/heads/release/*")
    else:
        path = f"{APP}/branches/release/1/protection"
        await world.lead.send("PUT", path, required_status_checks={"contexts": ["build"]})
    pull = await world.dev.open_pull(base="release/1")
    await run(world, pull, name="Lint", jobs={"lint": "failure"})
    assert (await fact(world, pull, "ci")).standing == "missing"
    for conclusion, standing in [(None, "running"), ("cancelled",) * 2, ("success", "passed")]:
        await run(world, pull, jobs={"build": conclusion})
        assert (ci := await fact(world, pull, "ci")).standing == standing
    assert [check.name for check in ci.optional] == ["lint"]


async def test_a_workflow_is_held_until_a_maintainer_lets_it_run(world):
    pull = await world.visitor.open_pull()
    await world.settle()
    async with world.counting() as made:
        held = await run(world, pull, conclusion="action_required", jobs={"test": None})
    assert "Item" in [request.operation for request in made]
    assert [(it.name, it.state) for it in (await fact(world, pull, "ci")).blocking] == [
        ("CI", "held")
    ]
    await world.qa.send("POST", f"{APP}/actions/runs/{held['id']}/approve")
    assert (await fact(world, pull, "ci")).standing == "running"


async def test_a_request_or_an_assignment_does_not_enrol_an_old_pull_request(github):
    pull = await github.dev.open_pull()
    now = (await github.control("clock", advance=3600))["now"]
    await github.control("installations", account="acme", created_at=now)
    await github.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["qa"])
    await github.dev.send("POST", f"{pull.path}/assignees", assignees=["qa"])
    await github.start()
    assert await fact(github, pull, "age") == "old"
    assert await github.dev.send("GET", f"{pull.path}/comments") == []
