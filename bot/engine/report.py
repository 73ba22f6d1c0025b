"""Keeping a repository's one stall report up to date."""

from bot.engine.installation import Installation
from bot.engine.keys import ReportKey
from bot.engine.repository import Repository


async def update_report(site: Installation, repo: Repository, key: ReportKey) -> None:
    pass
