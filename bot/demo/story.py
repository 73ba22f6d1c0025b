"""The story that `wakeline demo` tells. People act through REST, and Wakeline does the rest."""

import logging

import structlog
from rich.console import Console

from bot.demo.agent import CONFIG, OLD_KEY
from bot.demo.people import REPO, Item
from bot.demo.screen import Screen
from bot.demo.stage import Stage
from bot.demo.workstation import Workstation
from contracts.core.refs import short

POLICY = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend]}
  droid: {accounts: ["droid[bot]"], lanes: [backend]}
review: {reviewers: [qa]}
"""

BRIEF = """\
### Goal
Sign releases with the new key.
### Acceptance
The old key signs nothing.
### Consumers
The release job.
"""

RELEASE = f"""\
[linux]
key = "{OLD_KEY}"
[macos]
key = "{OLD_KEY}"
"""


async def play(console: Console) -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    async with Stage.set({"WAKELINE_LIST_LAG": "0"}) as stage:
        screen = Screen(stage, console)
        screen.note("The real App, on a local stand-in for GitHub. Results are read back from it.")
        await stage.set_policy(POLICY)
        await stage.lead.push(Item(REPO, 0, "main"), {CONFIG: RELEASE})
        await stage.control("ci", repo=REPO, jobs={"tests": {"path": CONFIG, "forbids": OLD_KEY}})
        await stage.start()
        issue, report = await work_loses_its_owner(stage, screen)
        await a_comment_fixes_it(stage, screen, issue, report)
        await a_wake_fires(stage, screen, issue)
        async with Workstation.of(stage, stage.codex) as workstation:
            task, pull = await ready_work_starts_an_agent(stage, screen, workstation)
            await a_red_check_brings_it_back(screen, workstation, pull)
        await an_approval_goes_stale(stage, screen, pull)
        await merged_is_not_adopted(stage, screen, task, pull)
        screen.note("\nNext, on a repository of yours (it only reads): wakeline audit OWNER/NAME")


async def work_loses_its_owner(stage: Stage, screen: Screen) -> tuple[Item, Item]:
    screen.chapter("Work loses its owner")
    issue = await screen.opens(stage.dev, "Rotate the signing key", labels=["next:dev", "wake:2d"])
    await screen.labels(issue)
    release = await screen.opens(stage.lead, "Ship release 2.0")
    await screen.says(stage.lead, release, f"/park #{issue.number}")
    await stage.dev.unlabel(issue, "next:dev")
    screen.did(stage.dev, f"takes next:dev off #{issue.number}, and tells nobody")
    await screen.wait(minutes=20)
    return issue, await screen.report()


async def a_comment_fixes_it(stage: Stage, screen: Screen, issue: Item, report: Item) -> None:
    screen.chapter("One comment fixes it")
    await screen.says(stage.lead, issue, "/next qa try the new key on staging wake=4h")
    await screen.card(issue)
    await screen.labels(report)


async def a_wake_fires(stage: Stage, screen: Screen, issue: Item) -> None:
    screen.chapter("The wake fires")
    await screen.wait(hours=4)
    await stage.advance(minutes=5)  # A need that passes at once is never told.
    await screen.last_said(issue)


async def ready_work_starts_an_agent(
    stage: Stage, screen: Screen, workstation: Workstation
) -> tuple[Item, Item]:
    screen.chapter("Ready work starts an agent")
    screen.note("The runner and git are real. The agent is a script, not a model.")
    title, ready = "Sign with the new key", ["state:ready", "next:backend"]
    task = await screen.opens(stage.lead, title, body=BRIEF, labels=ready)
    await screen.labels(task)
    async with screen.running(workstation):
        await screen.says(stage.droid, task, "/claim")
        await screen.last_said(task)
    await screen.labels(task)
    [pull] = await stage.lead.get_all(f"/repos/{REPO}/pulls")
    return task, Item(REPO, pull["number"], pull["head"]["ref"])


async def a_red_check_brings_it_back(screen: Screen, workstation: Workstation, pull: Item) -> None:
    screen.chapter("A red check goes back to the agent, not to a person")
    await screen.check(pull, "tests")
    await screen.card(pull)
    async with screen.running(workstation):
        pass
    await screen.check(pull, "tests")
    await screen.card(pull)


async def an_approval_goes_stale(stage: Stage, screen: Screen, pull: Item) -> None:
    screen.chapter("An approval holds for one commit")
    await stage.advance(minutes=1)
    await stage.qa.review(pull)
    screen.did(stage.qa, f"approves #{pull.number}")
    await screen.check(pull)
    sha = await stage.dev.push(pull, {"NEWS": "Releases are signed with a new key.\n"})
    screen.did(stage.dev, f"pushes {short(sha)}")
    await screen.check(pull)
    await screen.says(stage.qa, pull, f"/approve {short(sha)}")
    await screen.check(pull)


async def merged_is_not_adopted(stage: Stage, screen: Screen, task: Item, pull: Item) -> None:
    screen.chapter("Merged is not yet in use")
    await stage.lead.merge(pull)
    screen.did(stage.lead, f"merges #{pull.number}")
    await screen.labels(task)
    await screen.says(stage.lead, task, "/evidence behavior https://releases.example/2.0")
    await screen.labels(task)
