import pytest

from tests.bot.web.inbox.pages import POLICY, TOKEN


@pytest.fixture
async def team(github):
    """As the usual team, with `lead` as the reviewer, who has an answer token."""
    github.env["WAKELINE_ANSWER_TOKEN"] = f"lead={TOKEN}"
    await github.set_policy(POLICY)
    await github.start()
    return github
