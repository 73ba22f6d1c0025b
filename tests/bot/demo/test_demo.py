"""The demo tells its story from what the App really did."""

import re
from xml.etree import ElementTree

STORY = [
    r"Stall report.*no-owner since",
    r"qa must act on .*: try the new key on staging",
    r"is closed: type:report",
    r"@qa, it is your turn",
    r"codex holds the claim",
    r"state:in-review",
    r"check on (?P<approved>\w+): success",
    r"check on (?!(?P=approved))(?P<pushed>\w+): pending",
    r"check on (?P=pushed): success",
    r"is open: \S+ state:adopting",
    r"is closed: state:done",
]


def tells_the_story(text):
    return re.search(".*?".join(STORY), " ".join(text.split()))


async def test_the_demo_needs_no_account_and_ignores_the_users_settings(github, tmp_path):
    (tmp_path / ".env").write_text("GITHUB_APP_ID=1\nGITHUB_PRIVATE_KEY=nonsense\n")
    ran = await github.run("demo", cwd=tmp_path, token="")
    assert (ran.code, ran.err) == (0, "")
    assert tells_the_story(ran.out), ran.out
    assert not github.sandbox.requests


async def test_the_picture_shows_the_demo_and_loads_nothing(github, tmp_path):
    svg = (await github.run(cwd=tmp_path, module="bot.demo.picture")).out
    assert not re.search(r"@font-face|url\((?!#)|href=", svg)
    cells = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    assert tells_the_story(" ".join(cell.text or "" for cell in cells))
