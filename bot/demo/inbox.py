"""`wakeline demo --web`: the real App and its inbox, on a busy day."""

import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import structlog

from bot.demo.busy_day import play_until_now
from bot.demo.stage import Stage
from bot.web.signin.guard import SignIn


class RunningDemo(NamedTuple):
    stage: Stage
    link: str
    """It signs `lead` in, once."""
    token: str
    """So does this, as often as one likes."""


@asynccontextmanager
async def running_demo() -> AsyncIterator[RunningDemo]:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    token = secrets.token_urlsafe(24)
    env = {"WAKELINE_LIST_LAG": "0", "WAKELINE_ANSWER_TOKEN": f"lead={token}"}
    async with Stage.set(env) as stage:
        await play_until_now(stage)
        assert stage.engine is not None
        link = SignIn(stage.engine, stage.engine.settings).link(stage.app_url, "lead", "token")
        yield RunningDemo(stage, link, token)
