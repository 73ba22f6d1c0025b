import pytest

from contracts.workflow.evidence import Link, find_links

WEB = "https://github.com"


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("see #12.", ["item:acme/app:12"]),
        ("(Acme/Lib#3), and #3", ["item:acme/lib:3", "item:acme/app:3"]),
        (f"[the fix]({WEB}/acme/lib/pull/7/files#diff-1a2b3c4d)", ["item:acme/lib:7"]),
        (f"{WEB}/acme/app/pull/7 is #7", ["item:acme/app:7"]),
        (f"{WEB}/acme/app/pull/7/commits/1a2b3c4", ["commit:acme/app:1a2b3c4"]),
        (f"<{WEB}/acme/app/commit/1A2B3C4D>", ["commit:acme/app:1a2b3c4d"]),
        ("`1a2b3c4` or acme/lib@abcdef1", ["commit:acme/lib:abcdef1", "commit:acme/app:1a2b3c4"]),
        (f"{WEB}/acme/app/actions/runs/12345678901/job/5", ["run:acme/app:12345678901"]),
        ("https://example.com/notes/1a2b3c4#12 and C#7, &#35; or #fff", []),
        ("550e8400-e29b-41d4-a716-446655440000", []),
    ],
)
def test_links_are_found_as_people_write_them(text, links):
    found = find_links(text, "acme/app")
    assert [str(link) for link in found] == links
    assert [Link.parse(str(link))[:3] for link in found] == [link[:3] for link in found]


def test_every_link_is_found():
    assert len(find_links(" ".join(f"#{n}" for n in range(1, 99)), "acme/app")) == 98
