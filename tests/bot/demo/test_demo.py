"""The demo tells its story from what the App really did."""

import re
from xml.etree import ElementTree

import pytest

from bot.cli.demo import demo
from bot.demo.picture import picture, recorder
from contracts.core.base import InputError
from tests.world import ROOT

STORY = [
    r"Stall report.*no-owner since",
    r"qa must act on .*: try the new key on staging",
    r"is closed: type:report",
    r"@qa, it is your turn",
    r"The agent is a script",
    r"runner takes #4 \(ready\)",
    r"codex holds the claim",
    r"agent pushes (?P<red>\w+)",
    r"records the run on #4 as done",
    r"state:in-review",
    r"tests on (?P=red): failure release.toml:4",
    r"codex must act",
    r"runner takes #5 \(checks\)",
    r"finds release.toml:4 in its prompt agent pushes (?P<fixed>\w+)",
    r"tests on (?P=fixed): success",
    r"qa must act",
    r"verdict on (?P=fixed): success",
    r"verdict on (?!(?P=fixed))(?P<pushed>\w+): pending",
    r"verdict on (?P=pushed): success",
    r"is open: \S+ state:adopting",
    r"is closed: state:done",
]

ODD_GIT_CONFIG = """\
[user]
useConfigOnly = true
[commit]
gpgSign = true
[clone]
defaultRemoteName = upstream
[push]
default = nothing
[protocol "http"]
allow = never
"""


def tells_the_story(text):
    return re.search(".*?".join(STORY), " ".join(text.split()))


async def test_the_demo_ignores_the_users_settings_and_leaves_nothing(github, tmp_path):
    (tmp_path / ".env").write_text("GITHUB_APP_ID=1\nGITHUB_PRIVATE_KEY=nonsense\n")
    (tmp_path / ".gitconfig").write_text(ODD_GIT_CONFIG)
    env = dict.fromkeys(["TMPDIR", "XDG_STATE_HOME", "GIT_DIR"], str(tmp_path))
    ran = await github.run("demo", cwd=tmp_path, token="", env=env | {"WAKELINE_ACTOR": "other"})
    assert (ran.code, ran.err) == (0, "")
    assert tells_the_story(ran.out), ran.out
    assert not github.sandbox.requests
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", ".gitconfig"]


def test_without_git_the_demo_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs git"):
        demo()


def test_a_picture_shows_what_was_printed_and_loads_nothing():
    console = recorder()
    console.print("[green]a <b> & c", highlight=False)
    svg = picture(console)
    assert text_of(svg).split() == ["wakeline", "demo", "a", "<b>", "&", "c"]
    assert not re.search(r"@font-face|url\((?!#)|href=", svg)


def test_the_picture_in_the_readme_tells_todays_story():
    assert tells_the_story(text_of((ROOT / "docs/demo.svg").read_text())), "Run `make picture`."


def text_of(svg):
    cells = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(cell.text or "" for cell in cells)
