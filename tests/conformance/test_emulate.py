"""The App's authentication, judged by `emulate`: a stand-in for GitHub that others wrote."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.config.settings import Settings
from bot.github import BadCredentials, GitHub, NotFound
from tests.bot.github.http.scripted import ISSUE, ISSUES, private_key

REFERENCES = Path(os.environ.get("WAKELINE_TEST_REFERENCES", ".cache/references"))
SERVE = """
import { createEmulator } from 'emulate'
const seed = JSON.parse(process.env.SEED)
const { url } = await createEmulator({ service: 'github', hostname: '127.0.0.1', port: 0, seed })
console.log(`http://127.0.0.1:${new URL(url).port}`)
process.stdin.on('end', () => process.exit()).resume()
"""

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (REFERENCES / "node_modules/emulate").is_dir()),
    reason=f"needs Node.js, and the npm package emulate in {REFERENCES}",
)


def seed():
    app = {
        "app_id": 7,
        "slug": "wakeline",
        "name": "Wakeline",
        "private_key": private_key(),
        "permissions": {"issues": "write", "metadata": "read"},
        "installations": [{"installation_id": 1, "account": "acme", "repository_selection": "all"}],
    }
    repo = {"owner": "acme", "name": "app", "private": True}
    return {"github": {"orgs": [{"login": "acme"}], "repos": [repo], "apps": [app]}}


@pytest.fixture(scope="module")
def variables():
    with subprocess.Popen(
        ["node", "--input-type=module", "--eval", SERVE],
        cwd=REFERENCES,
        env=os.environ | {"SEED": json.dumps(seed())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as node:
        url = node.stdout.readline().strip()
        assert url, "emulate did not start"
        yield {
            "GITHUB_API_URL": url,
            "GITHUB_APP_ID": "7",
            "GITHUB_PRIVATE_KEY": private_key(),
            "WAKELINE_WRITE_INTERVAL": "0",
        }


@pytest.fixture
async def github(variables):
    async with GitHub(Settings.of(variables)) as github:
        yield github


async def test_the_app_s_jwt_is_accepted(github):
    assert (await github.as_app().get("/app"))["slug"] == "wakeline"
    assert [each["id"] async for each in github.as_app().pages("/app/installations")] == [1]


async def test_an_installation_writes_as_the_bot_and_pages_through_the_result(github):
    gateway = github.as_installation(1)
    for title in "abc":
        await gateway.write("POST", ISSUES, {"title": title}, creates=True, repo="acme/app")
    issues = [each async for each in gateway.pages(ISSUES, repo="acme/app", per_page=2)]
    assert sorted(each["title"] for each in issues) == ["a", "b", "c"]
    assert {each["user"]["login"] for each in issues} == {"wakeline[bot]"}
    assert gateway.quota["core"] > 0
    with pytest.raises(NotFound):
        await gateway.get(ISSUE, repo="acme/app", issue_number=99)


async def test_another_app_s_key_says_what_to_check(variables):
    settings = Settings.of(variables | {"GITHUB_PRIVATE_KEY": private_key("other")})
    async with GitHub(settings) as github:
        with pytest.raises(BadCredentials, match="GITHUB_APP_ID and the private key"):
            await github.as_installation(1).get(ISSUES, repo="acme/app")


async def test_an_unknown_installation_gets_no_token(github):
    with pytest.raises(BadCredentials, match="installation 2"):
        await github.as_installation(2).get(ISSUES, repo="acme/app")
