"""Two repositories with twelve days of history, and something of each kind for `lead` to do."""

from bot.demo.people import REPO, Item, Person
from bot.demo.stage import Stage

LIB = "acme/lib"
POLICY = """\
operators: [lead]
actors:
  claude: {accounts: ["claude[bot]"], lanes: [backend], max_claims: 2}
  codex: {accounts: ["codex[bot]"], lanes: [backend], max_claims: 2}
  droid: {accounts: ["droid[bot]"], lanes: [frontend]}
review: {reviewers: [lead]}
gate: advisory
"""
PARKED = {"Rotate the signing key": "15d", "Remove the old billing tables": "30d"}
SHIPPED = [  # A task, a chore, and the hours for which the task waited for its review.
    ("Page through the audit log", "Renew the staging certificate", 7),
    ("Retry uploads that time out", "Delete merged branches", 9),
    ("Index invoices by customer", "Update the on-call rota", 4),
    ("Drop the v1 export endpoint", "Archive the old dashboards", 3),
    ("Cache exchange rates for an hour", "Raise the disk alert's threshold", 2),
    ("Log slow queries with their plan", "Fix the broken link in the README", 1),
]


async def play_until_now(stage: Stage) -> None:
    claude = stage.person("claude[bot]")
    await stage.control("accounts", login=claude.login)
    for repo in (REPO, LIB):
        await stage.control("permission", repo=repo, login=claude.login, permission="write")
        await stage.set_policy(POLICY, repo)
    await stage.start()
    for title, wake in PARKED.items():
        await stage.lead.open_issue(title, labels=["next:dev", f"wake:{wake}"])
    for day, (title, chore, hours) in enumerate(SHIPPED):
        await _ship(stage, (claude, stage.codex)[day % 2], title, chore, hours)
    await _take(stage, stage.droid, "Add a dark theme to settings", lane="frontend")
    await stage.advance(hours=5)
    await _results(stage, claude)
    await stage.dev.open_issue("Try the installer on Windows", labels=["next:qa", "wake:now"])
    await _take(stage, claude, "Stream large CSV exports")
    await stage.advance(minutes=9)
    await _question(stage)
    await _task(stage, "Expire unused API tokens")
    await _task(stage, "Show the queue's depth in the status page")
    await stage.advance(minutes=4)


async def _ship(stage: Stage, agent: Person, title: str, chore: str, hours: int) -> None:
    """In the meantime a chore lies with no owner, which gives the trends their stalls."""
    stray = await stage.dev.open_issue(chore, labels=["state:backlog"])
    pull = await _implement(stage, agent, title)
    await stage.advance(hours=hours)
    await stage.lead.review(pull)
    await stage.advance(minutes=5 * hours)
    await stage.lead.merge(pull)
    await stage.advance(hours=3 * hours)
    await stage.dev.comment(stray, "/close done It took a minute.")
    await stage.advance(hours=44 - 4 * hours)


async def _results(stage: Stage, claude: Person) -> None:
    approved = await _implement(stage, claude, "Verify webhook signatures", LIB)
    await stage.advance(minutes=20)
    await stage.lead.review(approved)
    await stage.advance(minutes=15)
    pull = await _implement(stage, stage.codex, "Rate-limit the login endpoint")
    announce = await stage.lead.open_issue("Announce the new login limits")
    await stage.lead.comment(announce, f"/park #{pull.number}")
    await stage.advance(minutes=25)


async def _question(stage: Stage) -> None:
    task = await _take(stage, stage.codex, "Move sessions to Postgres")
    release = await stage.lead.open_issue("Ship release 2.0")
    await stage.lead.comment(release, f"/park #{task.number}")
    await stage.advance(minutes=3)
    question = "The migration signs everyone out once. May I run it tonight?"
    await stage.codex.comment(task, f"/ask lead {question}")
    await stage.settle()


async def _task(stage: Stage, title: str, repo: str = REPO, lane: str = "backend") -> Item:
    brief = f"### Goal\n{title}.\n### Acceptance\nA test shows it."
    labels = ["state:ready", f"next:{lane}"]
    task = await stage.lead.open_issue(title, repo=repo, body=brief, labels=labels)
    await stage.settle()
    return task


async def _take(
    stage: Stage, agent: Person, title: str, repo: str = REPO, lane: str = "backend"
) -> Item:
    task = await _task(stage, title, repo, lane)
    await agent.comment(task, "/claim")
    await stage.settle()
    return task


async def _implement(stage: Stage, agent: Person, title: str, repo: str = REPO) -> Item:
    task = await _take(stage, agent, title, repo)
    pull = await agent.open_pull(title, repo=repo, body=f"Closes #{task.number}")
    await stage.settle()
    await agent.comment(task, f"/handoff done See #{pull.number}")
    await stage.settle()
    return pull
