"""The soak: users at work, GitHub at its worst, and a `serve` process that keeps being killed.

The seed fixes the dice. How the processes interleave is up to the machine.
"""

import asyncio
import hmac
import random
import shutil
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp

from tests.processes import Serve
from tests.replaying import assert_replays, cases_on
from tests.soak.audit import REPOS, breaches, read_state
from tests.soak.stories import Users
from tests.world import AGENTS

TOKEN = "soak"
SETTINGS = {
    "WAKELINE_SIGNAL_TOKEN": TOKEN,
    "WAKELINE_LIST_LAG": "5",
    # A full sweep fixes nearly anything, so frequent ones would hide faults.
    "WAKELINE_FULL_SWEEP_INTERVAL": "172800",
}
WEATHER = {
    "webhooks_lost": 0.2,
    "webhooks_doubled": 0.1,
    "webhooks_reordered": 0.1,
    "replies_lost": 0.05,
    "list_lag": 3,
    # A short run has so few writes that the dice may spare them all.
    "next": [{"fault": "lost_reply"}],
}
STRIKES = (
    # The listing of installations is spared: by it a limited App sees the clock jump.
    {"next": [{"fault": "primary_limit", "match": "POST /graphql", "retry_after": 300}]},
    {"next": [{"fault": "secondary_limit", "writes_only": True}]},
    {"expire_tokens_after": 3},
)
NEWS_OF_AN_INSTALLATION = b'{"action": "created", "installation": {"id": 1}}'
STORIES_AT_ONCE = 20
ROUND = 12
"""Actions after which the App may catch up."""
MOST_IDLE_ROUNDS = 500
LONGEST_TURN = 5
LAST_KILL = 0.6
"""The share of the actions after which one process lives on, so that its memory can be watched."""


@dataclass
class Tally:
    actions: Counter = field(default_factory=Counter)
    answers: Counter = field(default_factory=Counter)
    """The App's requests, by the status that they got."""
    writes: int = 0
    strikes: int = 0
    kills: int = 0
    megabytes: list[tuple[int, float]] = field(default_factory=list)
    """Of the last process, after so many actions."""

    @property
    def done(self):
        return self.actions.total()


class Soak:
    def __init__(self, github, home, seed, sweep_interval):
        self.github, self.home, self.seed = github, home, seed
        self.dice, self.tally, self.problems = random.Random(seed), Tally(), []
        self.users = Users(github, self.dice, self._signal)
        self._env = github.env | SETTINGS | {"WAKELINE_SWEEP_INTERVAL": str(sweep_interval)}
        self._serve = None

    async def run(self, actions, progress=lambda: None):
        """Leaves what the audit read in `state`, and what went wrong in `problems`."""
        for repo in REPOS:
            await self.github.set_policy(AGENTS, repo)
        self._start()
        try:
            await self._serve.ready()
            await self.github.control("faults", seed=self.seed, **WEATHER)
            await self._work(actions, progress)
            await self._settle()
        finally:
            self._kill()
        self.state = await read_state(self.github.lead, self.users.journal, self.users.now())
        self.problems += breaches(self.state, self.users.journal)
        assert_replays(cases_on(self.github.sandbox))

    async def _work(self, actions, progress):
        dice, tally = self.dice, self.tally
        kills = sorted(dice.sample(range(int(actions * LAST_KILL)), 2 + actions // 400))
        kinds = self.users.stories()
        stories = [kinds[n % len(kinds)]() for n in range(min(STORIES_AT_ONCE, actions // 15))]
        while tally.done < actions and await self._play_a_round(stories):
            if kills and tally.done >= kills[0]:
                del kills[0]
                await self._crash(stories)
            # A strike replaces `next`, so it waits until the first reply has been lost.
            if tally.answers[502] and tally.done >= (tally.strikes + 1) * min(100, actions // 5):
                await self.github.control("faults", **STRIKES[tally.strikes % len(STRIKES)])
                tally.strikes += 1
            await self._catch_up()
            await self._move_clock()
            if not kills:
                tally.megabytes.append((tally.done, self._serve.megabytes()))
            progress()

    async def _take_turns(self, stories):
        """Whether anyone could act."""
        before = self.tally.done
        for turn in self.dice.sample(range(len(stories)), len(stories)):
            try:
                await self._take_turn(stories[turn])
            except StopAsyncIteration:
                stories[turn] = self.dice.choice(self.users.stories())()
            if self.tally.done >= before + ROUND:
                break
        return self.tally.done > before

    async def _take_turn(self, story):
        for _ in range(self.dice.randint(1, LONGEST_TURN)):
            if not (action := await anext(story)):
                return
            self.tally.actions[action] += 1

    async def _play_a_round(self, stories):
        """While everyone waits for the App, time passes, and that counts as no action."""
        for _ in range(MOST_IDLE_ROUNDS):
            if await self._take_turns(stories):
                return True
            await self._pass(60)
        self.problems.append("stories: every one of them is stuck")
        return False

    async def _move_clock(self):
        [seconds] = self.dice.choices([2, 10, 90, 900, 3 * 3600], weights=[25, 30, 20, 20, 5])
        await self._advance(seconds)
        self.tally.actions["clock"] += 1

    async def _crash(self, stories):
        """If it can, it strikes just as a write has taken effect, and before the App hears so."""
        writes = self._count_requests() + self.dice.randint(1, 4)
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                while self._count_requests() < writes:
                    await asyncio.sleep(0)
        self._kill()
        self.tally.kills += 1
        await self._take_turns(stories)
        self._start()
        async with asyncio.timeout(300):
            while not await self._serve.get("/readyz"):
                await self._pass(1)

    def _start(self):
        self._serve = Serve(self.home / "app", self._env)
        self._serve.start()
        self.github.sandbox.webhook_url = f"{self._serve.url}/webhook"

    def _kill(self):
        self._serve.kill()
        log = self._serve.log.read_text()
        with (self.home / "log").open("a") as kept:
            kept.write(log)
        self.problems += [f"log: {line}" for line in log.splitlines() if "Traceback" in line]
        shutil.rmtree(self.home / "app")

    async def _signal(self, signal):
        """The issue that the App acknowledges, if it does."""
        headers, url = {"Authorization": f"Bearer {TOKEN}"}, f"{self._serve.url}/signals"
        with suppress(aiohttp.ClientError, TimeoutError):
            async with (
                asyncio.timeout(0.5),
                self.github.session.post(url, json=signal, headers=headers) as reply,
            ):
                assert reply.status in (200, 201, 503), await reply.text()
                return (await reply.json()).get("item")
        return None

    def _count_requests(self):
        """Returns how many writes the App has sent."""
        while self.github.sandbox.requests:
            if (request := self.github.sandbox.requests.popleft()).by_app:
                self.tally.answers[request.status] += 1
                self.tally.writes += request.is_write
                if "deleteIssueComment" in request.fields:
                    self.problems.append("singles: the App had a second card to delete")
        return self.tally.writes

    async def _catch_up(self):
        """Users do not wait for retries, but they do not outrun the machine either."""
        await self.github.sandbox.delivered()
        give_up = time.monotonic() + 1
        while any(await self._serve.gauge("queue_depth")) and time.monotonic() < give_up:
            await asyncio.sleep(0.05)
        self._count_requests()

    async def _advance(self, seconds):
        """A limited App asks nothing, and would miss the jump. This has it list installations."""
        await self.github.control("clock", advance=seconds)
        body, secret = NEWS_OF_AN_INSTALLATION, self._env["GITHUB_WEBHOOK_SECRET"].encode()
        signature = f"sha256={hmac.new(secret, body, 'sha256').hexdigest()}"
        headers = {"X-GitHub-Event": "installation", "X-Hub-Signature-256": signature}
        headers["Content-Type"] = "application/json"
        with suppress(aiohttp.ClientError):  # It may be starting.
            url = f"{self._serve.url}/webhook"
            async with self.github.session.post(url, data=body, headers=headers) as reply:
                assert reply.status == 202, await reply.text()

    async def _pass(self, seconds):
        await self._advance(seconds)
        await asyncio.sleep(0.2)

    async def _settle(self):
        """GitHub recovers, and the longest wake and the App's hour of quota run out."""
        async with asyncio.timeout(240):
            # A rate limit can keep the App silent, so that its tokens have yet to expire.
            while self.github.sandbox.world.faults.settings.expire_tokens_after is not None:
                await self._pass(60)
            await self.github.lead.send("DELETE", "/_sandbox/faults")
            await self._pass(3700)
            while not await self._is_quiet():
                pass

    async def _is_quiet(self):
        """Two more sweeps, some minutes apart, and nothing was written or is left to try."""
        writes = self._count_requests()
        for _ in range(2):
            await self._pass(120)
            sweeps = await self._sweeps()
            while await self._sweeps() <= sweeps:
                await self._pass(1)
        waiting = await self._serve.gauge("queue_depth") + await self._serve.gauge("retries")
        return waiting == [0, 0] and self._count_requests() == writes

    async def _sweeps(self):
        return sum(await self._serve.gauge('pass_seconds_count{work="sweep"}'))
