import re

import pytest

from contracts.policy.parser import parse_policy
from tests.docs.reference import regenerated
from tests.processes import ROOT

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
LINK = re.compile(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)")


@pytest.mark.parametrize("name", ["commands.md", "policy.md", "settings.md"])
def test_the_reference_is_that_of_the_code(name):
    text = PAGES[name].read_text()
    assert "<!-- generated: " in text
    assert text == regenerated(text), "Run `make docs`."


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES.values():
        for path, anchor in LINK.findall(page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    readme = PAGES["README.md"].read_text()
    assert [name for name in PAGES if name != "README.md" and f"docs/{name}" not in readme] == []


def test_the_example_policy_is_valid():
    [example] = re.findall(r"```yaml\n(.*?)```", PAGES["policy.md"].read_text(), re.DOTALL)
    assert parse_policy(example).actors["codex"].lanes == ("backend",)
