"""The story that `wakeline demo` tells. People act through REST, and the App does the rest."""

import logging

import structlog
from rich.console import Console

from bot.demo.people import Item
from bot.demo.screen import Screen
from bot.demo.stage import Stage

POLICY = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend]}
  droid: {accounts: ["droid[bot]"], lanes: [backend]}
review: {reviewers: [qa]}
"""


async def play(console: Console) -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    async with Stage.set({"WAKELINE_LIST_LAG": "0"}) as stage:
        screen = Screen(stage, console)
        screen.note("The real App, on a local stand-in for GitHub. All below is read back from it.")
        await stage.set_policy(POLICY)
        await stage.start()
        issue = await work_loses_its_owner(stage, screen)
        await a_comment_mends_it(stage, screen, issue)
        await a_wake_fires(stage, screen, issue)
        screen.note("\nNext, on a repository of yours (it only reads): wakeline audit OWNER/NAME")


async def work_loses_its_owner(stage: Stage, screen: Screen) -> Item:
    screen.chapter("Work loses its owner")
    issue = await stage.dev.open_issue("Rotate the signing key", labels=["next:dev", "wake:2d"])
    release = await stage.lead.open_issue("Ship release 2.0")
    await screen.labels(issue)
    await screen.says(stage.lead, release, f"/park #{issue.number}")
    await stage.dev.unlabel(issue, "next:dev")
    screen.did(stage.dev, f"takes next:dev off #{issue.number}, and tells nobody")
    await screen.wait(minutes=20)
    return issue


async def a_comment_mends_it(stage: Stage, screen: Screen, issue: Item) -> None:
    report = await screen.report()
    screen.chapter("One comment mends it")
    await screen.says(stage.lead, issue, "/next qa try the new key on staging wake=4h")
    await screen.card(issue)
    await screen.labels(report)


async def a_wake_fires(stage: Stage, screen: Screen, issue: Item) -> None:
    screen.chapter("The wake fires")
    await screen.wait(hours=4)
    await screen.last_said(issue)


async def an_approval_goes_stale(stage: Stage, screen: Screen) -> None:
    screen.chapter("An approval holds for one commit")
    pull = await stage.dev.open_pull("Sign with the new key")
    await stage.advance(minutes=1)
    await stage.qa.review(pull)
    screen.did(stage.qa, f"approves pull request #{pull.number}")
    await screen.check(pull)
    sha = await stage.dev.push(pull)
    screen.did(stage.dev, f"pushes {sha[:7]}")
    await screen.check(pull)
