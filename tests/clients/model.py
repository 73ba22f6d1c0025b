"""A model on loopback that does what a test's script says.

A script is an async generator. Each new prompt starts it afresh, with what was `Sent`. It yields
steps, and gets back each tool's output as the client gave it:

    async def script(sent):
        output = yield Shell("git status")
        yield Say("Clean" if "nothing to commit" in output else "Dirty")
"""

import asyncio
from contextlib import asynccontextmanager
from itertools import count

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.clients.steps import Hang, Native, Say, UsageLimit


class Model:
    def __init__(self, wire, calls_for):
        self.script = None
        self.requests = []
        self.results = []
        """The output of each step, in order."""
        self.hanging = asyncio.Event()
        self._wire, self._calls_for = wire, calls_for
        self._ids, self._turns, self._replies, self._faults = count(), {}, {}, []

    def play(self, *steps):
        """A script of fixed steps."""

        async def script(_):
            for step in steps:
                yield step

        self.script = script

    @asynccontextmanager
    async def running(self):
        """A fault in a script, such as a failed assertion, is raised at the end."""
        application = web.Application(client_max_size=2**26)
        application.router.add_post(f"/v1/{self._wire.path}", self._answer)
        async with TestServer(application) as server:
            self.url = str(server.make_url(""))
            yield self
        self.check()

    def check(self):
        if self._faults:
            raise self._faults.pop(0)

    async def until_it_hangs(self):
        await asyncio.wait_for(self.hanging.wait(), 120)

    async def _answer(self, request):
        sent, call_id = self._wire.read(request, await request.json()), f"call_{next(self._ids)}"
        if not sent.has_tools:  # the client's own request, such as naming the session
            return self._wire.reply(sent, Say("Untitled"), call_id)
        self.requests.append(sent)
        step = await self._step(sent, call_id)
        if isinstance(step, Hang):
            self.hanging.set()
            await asyncio.Future()
        if isinstance(step, UsageLimit):
            return self._wire.limit(step.resets_at)
        return self._wire.reply(sent, step, call_id)

    async def _step(self, sent, call_id):
        """A client that asks again, as after an error, gets the same step."""
        if sent.answered in self._replies:
            return self._replies[sent.answered]
        turn = self._turns.get(sent.answered)
        self._turns[call_id] = turn or self._turn(sent)
        step = await self._turns[call_id].asend(sent.result if turn else None)
        if turn:
            self._replies[sent.answered] = step
        return step

    async def _turn(self, sent):
        output = None
        try:
            script = self.script(sent)
            while True:
                step = await script.asend(output)
                is_plain = isinstance(step, Say | Hang | UsageLimit | Native)
                for call in [step] if is_plain else self._calls_for(step, sent):
                    output = yield call
                self.results.append(output)
        except StopAsyncIteration:
            yield Say("Done.")
        except Exception as fault:
            self._faults.append(fault)
            yield Say(f"The script failed: {fault!r}")
