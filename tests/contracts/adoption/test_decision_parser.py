import pytest

from contracts.adoption.decision_parser import is_decision, is_to_be_adopted


@pytest.mark.parametrize(
    "name",
    [
        *("template.md", "0000-adr-template.md", "adr-template-bare-minimal.md", "_template.md"),
        *("templates/madr.md", "NNNN-title.md", "ADR_TEMPLATE.md", "adr.md.tmpl", "README.de.md"),
        *("YYYY-MM-DD-template.md", "decision-record-template.md", "CONTRIBUTING.md"),
    ],
)
def test_a_template_is_no_decision(name):
    assert not is_decision(f"docs/adr/{name}")


@pytest.mark.parametrize("name", ["0007-email-templates.md", "0008-template-engine.md", "0001.md"])
def test_a_decision_may_be_about_templates(name):
    assert is_decision(f"docs/adr/{name}")


@pytest.mark.parametrize(
    "text",
    [
        "---\nstatus: rejected\n---\n# Use a queue",
        '---\r\nstatus: "superseded by ADR-0123"\r\n---\r\n# Use a queue',
        "# 2. Use a queue\n\n## Status\n\nSuperseded by [3](0003.md)",
        "# Use a queue\n\n## Status\n<!-- one word -->\n\n❌ **Rejected**",
        "# Use a queue\n\n* Status: withdrawn",
        "# Use a queue\n\n**Status:** Deprecated",
        "# Use a queue\n\n| Status | Rejected |\n|---|---|",
        "Use a queue\n===\n\nStatus\n------\n\nRejected",
        "# [Rejected] Use a queue",
        "# {short title, representative of solved problem}",
        "# ADR-NNN: Title",
        "# Use a queue\n\nStatus: proposed | accepted | rejected",
    ],
)
def test_nothing_is_left_to_adopt(text):
    assert not is_to_be_adopted("docs/adr/0002-queue.md", text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Use a queue\n\n## Rejected options\n\nCron",
        "# Use a queue\n\nStatus: accepted, supersedes 1\n\n## Cron\n\nStatus: rejected",
        "# Retry rejected mail\n\n## Status\n\nProposed",
        "# [ADR-2] Use a queue [storage]",
    ],
)
def test_a_standing_decision_is_adopted(text):
    assert is_to_be_adopted("docs/adr/0002-queue.md", text)
    assert not is_to_be_adopted("docs/adr/rejected/0002-queue.md", text)
