"""What users do. A story yields the kind of each action, or None while it waits for the App.

A story that waits for something that the App has lost stays stuck, and the audit finds it so.
"""

import itertools
from contextlib import suppress
from datetime import datetime, timedelta

from tests.soak.audit import REPOS, calls_to
from tests.soak.journal import Command, Journal, Verdict, Wake
from tests.soak.outsider import Outsider

BRIEF = "### Goal\n\nFaster builds.\n\n### Acceptance\n\nA build takes a minute.\n"
ANY_COMMAND = (
    *("/own look into it", "/park 40m", "/park 03/04", "/next qa", "/next backend", "/help"),
    *("/not-mine ask around", "/state ready", "/state backlog", "/claim", "/renew", "/accept"),
    *("/handoff released enough", "/research Which cache?", "/research withdrawn", "/park reply"),
)
ANY_LABEL = ("next:dev", "next:lead", "wake:2h", "wake:now", "wake:reply", "state:ready", "bug")
A_MOMENT = timedelta(seconds=2)


class Users:
    def __init__(self, github, dice, monitor):
        self.github, self.dice, self.monitor = github, dice, monitor
        self.journal = Journal()
        self._serial = itertools.count(1)
        self._outsider = Outsider(self, BRIEF)

    def stories(self):
        ours = self.waiting, self.claiming, self.reviewing, self.signalling, self.meddling
        return *ours, self._outsider.flooding

    def now(self):
        return datetime.fromisoformat(self.github.sandbox.world.clock.now())

    async def open_issue(self, **fields):
        return await self.github.lead.open_issue(repo=self.dice.choice(REPOS), **fields)

    async def command(self, person, item, line):
        self.journal.commands.append(Command(item, await person.comment(item, line)))
        return line.split()[0]

    async def ask(self, person, item):
        question = f"Ship build {next(self._serial)}?"
        await self.command(person, item, f"/ask lead {question}")
        self.journal.questions[question] = self.journal.commands[-1]
        return question

    async def waiting(self):
        """An item that sleeps in one way after another, each time until its owner is told."""
        item, owner = await self.open_issue(), self.dice.choice([self.github.dev, self.github.qa])
        yield "open"
        yield await self.command(owner, item, "/own see to it")
        ways = self._for_a_time, self._by_label, self._for_a_reply, self._for_an_item, self._asking
        for _ in range(1, self.dice.randint(3, 8)):
            async for action in self.dice.choice(ways)(item, owner):
                yield action
            while not await self._is_woken(item):
                yield None
        yield await self.command(owner, item, "/close done finished")

    def _expect_wake(self, item, owner, due):
        self.journal.wakes.append(Wake(item, owner.login, due))

    async def _is_woken(self, item):
        labels = await self.github.labels(item)
        if [name for name in labels if name.startswith("wake:")] != ["wake:now"]:
            return False
        wake = next(it for it in reversed(self.journal.wakes) if it.item == item)
        path = f"/repos/{item.repo}/issues/comments?since={wake.due:%FT%TZ}"
        calls = calls_to(wake.owner, item, await self.github.lead.get_all(path))
        return any(call.at > wake.due for call in calls)

    async def _for_a_time(self, item, owner):
        minutes = self.dice.randint(1, 60)
        self._expect_wake(item, owner, self.now() + timedelta(minutes=minutes))
        yield await self.command(owner, item, f"/park {minutes}m")

    async def _by_label(self, item, owner):
        self._expect_wake(item, owner, self.now() + timedelta(hours=1))
        await owner.label(item, "wake:1h")
        yield "label"

    async def _for_a_reply(self, item, owner):
        yield await self.command(owner, item, "/park reply")
        self._expect_wake(item, owner, self.now())
        await self.github.lead.comment(item, "Here is the log.")
        yield "talk"

    async def _for_an_item(self, item, owner):
        blocker = await self.open_issue()
        yield "open"
        yield await self.command(owner, item, f"/park {blocker}")
        later = self.now() + A_MOMENT
        while self.now() < later:
            yield None
        self._expect_wake(item, owner, self.now())
        await self.github.lead.edit(blocker, state="closed")
        yield "close"

    async def _asking(self, item, owner):
        question = await self.ask(owner, item)
        yield "/ask"
        while not (request := await self._request(item, question)):
            yield None
        self._expect_wake(item, owner, self.now())
        if self.dice.random() < 0.5:
            yield await self.command(self.github.lead, request, "/answer after the backup")
        else:
            await self.github.lead.comment(request, "Yes")
            yield "talk"
        yield await self.command(owner, request, "/consume")
        yield await self.command(owner, request, "/resolve nothing more to do")

    async def _request(self, item, question):
        path = f"/repos/{item.repo}/issues?labels=type:request"
        asking = (it for it in await self.github.lead.get_all(path) if question in it["title"])
        return next((type(item)(item.repo, issue["number"]) for issue in asking), None)

    async def claiming(self):
        """Two agents race for a task, and neither looks at who won."""
        task = await self.open_issue(body=BRIEF, labels=["state:ready", "next:backend"])
        yield "open"
        agents = [self.github.codex, self.github.droid]
        for _ in range(self.dice.randint(2, 5)):
            for line in ("/claim", self.dice.choice(["/renew", "/handoff released too hard"])):
                for agent in self.dice.sample(agents, 2):
                    yield await self.command(agent, task, line)
        for agent in agents * 2:
            yield await self.command(agent, task, "/handoff done It takes 50 s")
        yield await self.command(self.github.qa, task, "/accept")
        yield await self.command(self.github.lead, task, "/close enough")

    async def reviewing(self):
        """Pushes and verdicts in any order, then a clean approval, and the merge once it passes."""
        github = self.github
        pull = await github.dev.open_pull(repo=self.dice.choice(REPOS))
        revisions = self.journal.revisions[pull] = [await github.head(pull)]
        pushed_at = self.now()
        yield "open"
        for _ in range(self.dice.randint(2, 14)):
            if self.dice.random() < 0.35:
                revisions.append(await github.dev.push(pull, force=self.dice.random() < 0.3))
                pushed_at = self.now()
                yield "push"
            else:
                reviewer = self.dice.choice([github.qa, github.lead, github.visitor])
                yield await self._judge(reviewer, pull, self.dice.random() < 0.7, pushed_at)
        revisions.append(await github.dev.push(pull))
        pushed_at = self.now()
        yield "push"
        while self.now() < pushed_at + A_MOMENT:
            yield None
        yield await self._judge(github.qa, pull, True, pushed_at)
        while await github.check(pull) != "success":
            yield None
        await github.lead.merge(pull)
        yield "merge"

    async def _judge(self, reviewer, pull, approves, pushed_at):
        sha, at = self.journal.revisions[pull][-1], self.now()
        by_command = reviewer is not self.github.visitor and self.dice.random() < 0.4
        clean = by_command or at >= pushed_at + A_MOMENT
        self.journal.verdicts.append(Verdict(pull, sha, reviewer.login, approves, clean, at))
        if by_command:
            line = f"/approve {sha}" if approves else f"/reject {sha} It leaks."
            return await self.command(reviewer, pull, line)
        await reviewer.review(pull, "APPROVE" if approves else "REQUEST_CHANGES", "Read it.")
        return "review"

    async def signalling(self):
        """A monitor sends each signal until it is acknowledged, repeats some, and ends them."""
        group, repo = f"group-{next(self._serial)}", self.dice.choice(REPOS)
        ids = [f"{group}-{n}" for n in range(self.dice.randint(1, 4))]
        firing = ids + self.dice.choices(ids, k=2)
        for id, status in [(id, "firing") for id in firing] + [(id, "resolved") for id in ids]:
            signal = {"repo": repo, "source": "soak", "id": id, "group": group, "status": status}
            acknowledged = self.journal.signals.setdefault(id, set())
            while not (item := await self.monitor(signal | {"title": f"{id} is down"})):
                yield None
            acknowledged.add(item)
            self.journal.resolved |= {id} if status == "resolved" else set()
            yield "signal"

    async def meddling(self):
        """Everyone does anything to one item, whether it makes sense or not."""
        github, item = self.github, await self.open_issue(body=BRIEF)
        yield "open"
        for _ in range(self.dice.randint(10, 50)):
            person = self.dice.choice([github.lead, github.dev, github.qa, github.codex])
            roll = self.dice.random()
            if roll < 0.55:
                yield await self.command(person, item, self.dice.choice(ANY_COMMAND))
            elif roll < 0.8:
                await person.label(item, self.dice.choice(ANY_LABEL))
                yield "label"
            elif roll < 0.88:
                with suppress(RuntimeError):  # The label is not on.
                    await person.unlabel(item, self.dice.choice(ANY_LABEL))
                yield "label"
            elif roll < 0.94:
                await github.lead.edit(item, state=self.dice.choice(["open", "open", "closed"]))
                yield "close"
            else:
                await person.comment(item, "Any news?")
                yield "talk"
        await github.lead.edit(item, state="closed")
        yield "close"
