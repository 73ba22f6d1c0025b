"""Random fortnights of needs in three repositories, across Europe's change to summer time."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from contracts.core.refs import ItemRef
from contracts.policy.parser import parse_policy
from handlers.interruptions.decide import next_message
from handlers.interruptions.memory import Memory
from handlers.interruptions.person import Person
from tests.handlers.repo import AGENTS, Repo
from tests.handlers.told import needs

START = datetime(2030, 3, 25, tzinfo=UTC)
END = START + timedelta(days=14)
MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
ZONES = {"a/berlin": "Europe/Berlin", "a/la": "America/Los_Angeles", "a/tokyo": "Asia/Tokyo"}
BERLIN = ZoneInfo("Europe/Berlin")


def lead(own_zone):
    own = "people: {lead: {timezone: Europe/Berlin}}" * own_zone
    texts = {repo: f"{AGENTS}timezone: {zone}\n" for repo, zone in ZONES.items()}
    texts["a/tokyo"] += own
    return Person("lead", {repo: parse_policy(text) for repo, text in texts.items()})


@pytest.fixture(scope="module")
def overdue():
    repo = Repo()
    repo.issue().comment("dev", "/next lead")
    repo.wait(days=2)
    [need] = needs(repo)
    return need


def story(random, model):
    """Each need, when it is overdue, and when it ends."""
    for number in range(1, 41):
        repo, since = random.choice(list(ZONES)), START + random.randrange(12 * 1440) * MINUTE
        wake = model.item.record.wake.evolve(since=since, noticed_at=since)
        subject = model.item.subject.evolve(ref=ItemRef(repo, number))
        item = replace(model.item, subject=subject, record=model.item.record.evolve(wake=wake))
        owner = random.choice(["lead", "lead", "operator"])
        need = replace(model, repo=repo, item=item, owner=owner, since=since, stall=None)
        late = replace(need, stall=model.stall.evolve(since=since, counts_from=since + DAY))
        yield need, late, since + random.choice([2, 20, 300, 1500, 9000]) * MINUTE


def play(person, lives):
    """The App restarts before each decision, and reads its messages back in another order."""
    changes = sorted(at for it, _, end in lives for at in (it.since, it.since + DAY, end))
    now, sent, stored = START, [], []
    while now < END:
        memory = Memory()
        for repo, telling in reversed(stored):
            memory.learn(repo, telling)
        alive = (
            late if it.since + DAY <= now else it
            for it, late, end in lives
            if it.since <= now < end
        )
        message = next_message(person, list(alive), memory, now)
        if message and message.due_at <= now:
            assert not sent or sent[-1][0] < now, "Two messages at once."
            sent.append((now, message))
            repos = {need.repo for need in message.needs}
            stored += [(repo, message.telling(repo, "channel", now)) for repo in repos]
        else:
            now = min(message.due_at if message else END, *(at for at in changes if at > now), END)
    return sent


def is_night(at):
    return not 7 <= at.astimezone(BERLIN).hour < 22


@pytest.mark.parametrize("seed", range(8))
def test_each_need_is_told_once_and_soon_by_day_and_a_day_has_one_digest(overdue, seed):
    lives = list(story(Random(seed), overdue))
    sent = play(lead(own_zone=True), lives)
    digests = Counter(at.astimezone(BERLIN).date() for at, message in sent if message.digest)
    assert max(digests.values()) == 1 and all(day.weekday() < 5 for day in digests)
    assert all(message.needs and not is_night(at) for at, message in sent)
    for need, _, end in lives:
        named = [(at, it) for at, it in sent if need.key in (each.key for each in it.needs)]
        assert all(message.digest for _, message in named[1:])
        due = need.since + 8 * MINUTE
        while is_night(due):
            due += MINUTE
        if end < need.since + 3 * MINUTE:
            assert not named
        elif need.owner == "lead" and due < end:
            assert named[0][0] <= due


@pytest.mark.parametrize("seed", range(4))
def test_the_nights_of_three_continents_leave_an_hour_to_be_told_in(overdue, seed):
    lives = list(story(Random(seed), overdue))
    told = {need.key for _, message in play(lead(own_zone=False), lives) for need in message.needs}
    lasting = {it.key for it, _, end in lives if it.owner == "lead" and end - it.since > DAY}
    assert lasting and lasting <= told
