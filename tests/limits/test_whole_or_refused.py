"""No limit drops part of an input in silence."""

import pytest

from bot.demo.people import Item
from contracts.core.refs import ItemRef
from contracts.workflow.brief import MOST_WORKSTREAM_ITEMS, MOST_WORKSTREAMS
from contracts.workflow.evidence import MOST_LINKS, find_items
from handlers.core.briefs import brief_of
from handlers.core.wording import words
from tests.scenarios.claims.steps import claimed_task, ready_task, refusal

PADDING = "and so on " * 40


def workstreams(*lines):
    return "### Workstreams\n\n" + "".join(f"- {line}\n" for line in lines)


def numbers(count):
    return " ".join(f"#{number}" for number in range(1, count + 1))


async def test_a_task_is_done_only_when_the_last_of_six_pull_requests_has_merged(team):
    task = await claimed_task(team)
    pulls = [await team.codex.open_pull() for _ in range(6)]
    await team.codex.comment(task, f"/handoff done {' '.join(f'#{p.number}' for p in pulls)}")
    for pull in pulls:
        assert "state:in-review" in await team.labels(task)
        await team.lead.review(pull)
        await team.settle()
        await team.lead.merge(pull)
    assert "state:done" in await team.labels(task)


async def test_a_handoff_with_too_many_links_is_refused(team):
    task, command = await claimed_task(team), f"/handoff done {numbers(MOST_LINKS + 1)}"
    assert "can hold 20 links, and this one has 21" in await refusal(
        team, team.codex, task, command
    )


async def test_two_long_session_names_are_not_taken_for_one(team):
    task, command = await ready_task(team), f"/claim session={'s' * 80}1"
    assert "80 characters" in await refusal(team, team.codex, task, command)


@pytest.mark.parametrize("lead", range(290, 302))
def test_a_long_workstream_keeps_its_items_wherever_the_cut_falls(lead):
    line = f"{'x' * lead} #1234 {PADDING} acme/lib#7"
    [kept] = brief_of(workstreams(line), "acme/app").workstreams
    assert len(kept) < 350
    assert find_items(kept, "acme/app") == [ItemRef("acme/app", 1234), ItemRef("acme/lib", 7)]


@pytest.mark.parametrize(
    ("lines", "too_many"),
    [
        (["#1"] * MOST_WORKSTREAMS, False),
        (["#1"] * (MOST_WORKSTREAMS + 1), True),
        ([numbers(MOST_WORKSTREAM_ITEMS)], False),
        ([numbers(MOST_WORKSTREAM_ITEMS), "#1"], True),
    ],
)
def test_the_limits_of_a_decision(lines, too_many):
    assert brief_of(workstreams(*lines), "acme/app").too_many == too_many


async def decision(world, body):
    return await world.lead.open_issue(body=body, labels=["type:decision", "next:lead", "wake:9w"])


async def test_too_many_workstreams_are_refused_and_the_decision_cannot_be_adopted(team):
    work = await team.lead.open_issue()
    lines = [f"Part {n}: #{work.number}" for n in range(MOST_WORKSTREAMS)]
    issue = await decision(team, workstreams(*lines, "The part that nobody took"))
    await team.lead.comment(issue, "/state adopting\n/evidence behavior https://example.com/graph")
    assert "state:adopting" in await team.labels(issue)
    assert "can hold 50 workstreams" in await team.card(issue)
    await team.advance(hours=2)
    assert any("can hold 50 workstreams" in found.what for found in await team.findings(issue))
    await team.lead.edit(issue, body=workstreams(*lines))
    assert "state:done" in await team.labels(issue)


async def test_the_largest_decision_fits_its_card(team):
    await team.control("issues", repo="acme/app", count=MOST_WORKSTREAM_ITEMS)
    fives = (" ".join(f"#{5 * n + k}" for k in range(1, 6)) for n in range(MOST_WORKSTREAMS))
    issue = await decision(team, workstreams(*(f"{PADDING}{five}" for five in fives)))
    streams = (await team.record(issue)).adoption.workstreams
    assert sum(len(stream.items) for stream in streams) == MOST_WORKSTREAM_ITEMS


async def test_a_revisit_waits_for_every_item_on_a_long_line(team):
    items = [await team.lead.open_issue() for _ in range(12)]
    links = " ".join(f"https://github.com/acme/app/issues/{item.number}" for item in items)
    issue = await decision(team, f"### Revisit\n\n{links}")
    assert len((await team.record(issue)).adoption.revisit_wake.items) == 12


async def request(world):
    return await world.dev.open_issue(labels=["type:request", "next:lead"])


@pytest.mark.parametrize(
    "answer",
    [
        f"yes, {PADDING}but only on staging",
        f"/answer Go ahead {PADDING}but only on staging",
        "Yes, provided that:\n\n- it is reviewed\n- it runs only on staging",
    ],
)
async def test_an_answer_keeps_its_condition(team, answer):
    asked = await request(team)
    await team.lead.comment(asked, answer)
    assert (await team.record(asked)).request.question.answer.text.endswith("only on staging")


async def test_the_item_that_asked_is_told_that_it_has_only_the_start(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/ask lead May I deploy?")
    [ask] = (await team.record(task)).request.asks
    await team.lead.comment(Item(*ask.request), f"yes, {PADDING}but only on staging")
    assert "Read the rest on the request" in words((await team.record(task)).wake.why)


async def test_an_answer_that_is_too_long_to_keep_is_not_taken(team):
    asked = await request(team)
    assert "2000 characters" in await refusal(team, team.lead, asked, f"yes, {PADDING * 6}if so")


async def test_more_replies_than_a_comment_can_hold_are_refused(team):
    task = await ready_task(team)
    await team.lead.comment(task, "\n".join(f"K7{letter} yes" for letter in "AFHJKLMQRTU"))
    [said] = await team.said(task)
    assert "can hold 10 replies" in said
