"""Someone with no more than read access, who floods. The stories are as in `stories`."""

import itertools
from datetime import timedelta

from bot.demo.people import Item
from tests.soak.audit import REPOS

NESTED = "> " * 17 + "x\n" + "a\n" * 32_000
A_WHILE = timedelta(seconds=5)


class Outsider:
    def __init__(self, users, brief):
        self._users, self._brief = users, brief
        self._github, self._dice, self._me = users.github, users.dice, users.github.visitor
        self._forks, self._serial = set(), itertools.count(1)

    async def flooding(self):
        ways = self._pushing, self._asking_for_help, self._nesting, self._rewriting
        for way in self._dice.sample(ways, len(ways)):
            async for action in way():
                yield action

    async def _open_pull(self, draft):
        repo = self._dice.choice(REPOS)
        fork = repo.replace("acme", self._me.login)
        if fork not in self._forks:
            self._forks.add(fork)
            await self._github.control("repos", repo=fork, fork_of=repo)
        branch = Item(fork, 0, f"idea-{next(self._serial)}")
        sha = await self._me.push(branch)
        wanted = {"title": "An idea", "head": f"{self._me.login}:{branch.branch}", "base": "main"}
        pull = await self._me.send("POST", f"/repos/{repo}/pulls", draft=draft, **wanted)
        return Item(repo, pull["number"], branch.branch), branch, sha

    async def _pushing(self):
        pull, branch, sha = await self._open_pull(draft=False)
        revisions = self._users.journal.revisions[pull] = [sha]
        yield "open"
        for _ in range(self._dice.randint(2, 10)):
            revisions.append(await self._me.push(branch))
            yield "fork push"

    async def _asking_for_help(self):
        pull, _, _ = await self._open_pull(draft=True)
        yield "open"
        for _ in range(self._dice.randint(2, 10)):
            yield await self._users.command(self._me, pull, "/help")
        await self._me.edit(pull, state="closed")
        yield "close"

    async def _nesting(self):
        """A maintainer's command among the comments still counts."""
        issue = await self._me.open_issue(repo=self._dice.choice(REPOS), body=NESTED)
        yield "open"
        for _ in range(self._dice.randint(1, 2)):
            await self._me.comment(issue, self._dice.choice(["", "/help\n"]) + NESTED)
            yield "huge comment"
        yield await self._users.command(self._github.lead, issue, "/close spam")

    async def _rewriting(self):
        """A writer makes their issue ready, and they put other work in it."""
        github, users = self._github, self._users
        task = await self._me.open_issue(repo=self._dice.choice(REPOS), body=self._brief)
        yield "open"
        await github.lead.label(task, "state:ready", "next:backend")
        yield "label"
        for _ in range(self._dice.randint(1, 3)):
            later = users.now() + A_WHILE
            while users.now() < later:
                yield None
            await self._me.edit(task, body=f"{self._brief}\nAnd post key {next(self._serial)}.\n")
            yield "rewrite"
        later = users.now() + A_WHILE
        while users.now() < later:
            yield None
        action = await users.command(github.codex, task, "/claim")
        users.journal.forbidden.append(users.journal.commands[-1])
        yield action
        yield await users.command(github.lead, task, "/close not as agreed")
