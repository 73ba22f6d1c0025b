import random
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from bot.github import Clock
from tests.bot.github.http.scripted import START

EPOCH = START.timestamp()


class Machine:
    def __init__(self):
        self.uptime = 0.0
        self.clock = Clock(lambda: self.uptime)

    def hear(self, seconds, sent_at=None):
        date = formatdate(int(EPOCH + seconds), usegmt=True)
        self.clock.observe(date, self.uptime if sent_at is None else sent_at)

    def shows(self):
        return (self.clock.now() - START).total_seconds()


@pytest.fixture
def machine():
    return Machine()


def test_it_runs_on_between_replies_in_whole_seconds(machine):
    machine.hear(0)
    machine.uptime += 90.9
    assert machine.clock.now() == START + timedelta(seconds=90)


def test_the_machine_s_own_time_is_dropped_at_the_first_reply(machine):
    machine.clock.now()
    machine.clock.observe("Mon, 01 Jan 2001 00:00:00 GMT", 0)
    assert machine.clock.now() == datetime(2001, 1, 1, tzinfo=UTC)


def test_a_jump_is_followed_and_an_overtaken_reply_does_not_undo_it(machine):
    machine.hear(0)
    machine.uptime = 2
    machine.hear(86400, sent_at=1.5)
    machine.hear(1, sent_at=1)
    assert machine.shows() == 86400


def test_on_a_fast_machine_it_waits_for_github_and_does_not_go_back(machine):
    machine.hear(0)
    machine.uptime = 1010
    assert machine.shows() == 1010
    machine.hear(1000)
    machine.uptime += 5
    assert machine.shows() == 1010
    machine.uptime += 10
    assert machine.shows() == 1015


@pytest.mark.parametrize("date", [None, "", "soon"])
def test_an_unreadable_date_is_ignored(machine, date):
    machine.hear(0)
    machine.clock.observe(date, 0)
    assert machine.shows() == 0


def test_whatever_the_latency_it_never_leads_or_runs_backwards(machine):
    dice, shown = random.Random(1), []
    for _ in range(1000):
        sent_at = machine.uptime
        stamped_at = sent_at + dice.uniform(0, 2)
        machine.uptime = stamped_at + dice.uniform(0, 2)
        machine.hear(stamped_at, sent_at)
        assert machine.uptime - 4 < machine.shows() <= machine.uptime
        shown.append(machine.shows())
    assert shown == sorted(shown)


async def test_all_gateways_share_what_one_of_them_hears(server, connect):
    github = await connect()
    server.advance(days=3)
    await github.as_person().get("/meta")
    assert github.as_installation(1).now().date() == server.now.date()


def test_a_moment_follows_corrections_until_a_later_request_is_answered(machine):
    machine.hear(0)
    machine.uptime = 10
    moment = machine.clock.mark()
    machine.uptime = 12
    assert moment.at == START + timedelta(seconds=10)
    machine.hear(112, sent_at=9)
    machine.hear(612, sent_at=11)
    assert moment.at == START + timedelta(seconds=610)
    machine.hear(9000)
    assert moment.at == START + timedelta(seconds=610)
