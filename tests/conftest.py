import gc
import ipaddress
import logging
import socket
import threading

import pytest
import structlog

from bot.client.coding_agent import RUN, SESSIONS
from bot.github import GitHubError
from bot.terminal.dispatch import loading
from bot.workqueue.queue import Later
from tests.replaying import assert_replays, cases_on
from tests.world import AGENTS, World


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test may look up or reach another machine."""
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def require_loopback(host):
        if host not in (None, "localhost") and not _is_loopback(host):
            pytest.fail(f"A test tried to reach {host}.")

    def guarded_look_up(host, *args, **kwargs):
        require_loopback(host)
        return look_up(host, *args, **kwargs)

    def guarded_connect(sock, address):
        if isinstance(address, tuple):
            require_loopback(address[0])
        return connect(sock, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_look_up)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture(autouse=True)
def own_configuration(monkeypatch, tmp_path_factory):
    """No test may read the credentials of whoever runs the suite."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    for name in (*SESSIONS, RUN, "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_ENV_FILE", "CLAUDE_PID"):
        monkeypatch.delenv(name, raising=False)  # A coding agent may be running the suite.


@pytest.fixture(autouse=True)
def logs_apart(monkeypatch, caplog):
    """The App logs to pytest's report, and a command in the same process to its own stderr.

    Logging is global, so otherwise a late line from the App would land in the command's output.
    """
    installed = []

    def configure_for_this_thread(*, handlers, level, force):
        thread = threading.get_ident()
        for handler in handlers:
            handler.addFilter(lambda record: record.thread == thread)
        replace_installed(handlers)
        logging.root.setLevel(level)

    def replace_installed(handlers):
        kept = [handler for handler in logging.root.handlers if handler not in installed]
        logging.root.handlers = kept + handlers
        installed[:] = handlers

    structlog.reset_defaults()
    *processors, _ = structlog.get_config()["processors"]
    # The default draws each traceback with rich, which is slow.
    renderer = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    structlog.configure([*processors, renderer], logger_factory=structlog.stdlib.LoggerFactory())
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(logging, "basicConfig", configure_for_this_thread)
    yield
    replace_installed([])
    logging.getLogger("stamina").disabled = False
    logging.captureWarnings(False)


@pytest.fixture
async def github():
    """A sandbox on which the App is installed, and is not running."""
    async with World.set({"WAKELINE_LIST_LAG": "0"}) as world:
        yield world


@pytest.fixture
async def world(github):
    """The sandbox with the App running.

    A fault in the App's own code fails the test, and so does a ledger that does not replay.
    """
    await github.start()
    yield github
    for _, setback in github.engine.setbacks() if github.engine else ():
        if not isinstance(setback.error, GitHubError | Later):
            raise setback.error
    assert_replays(cases_on(github.sandbox))


@pytest.fixture
async def team(world):
    """The world, with `lead` as operator and the agents `codex` and `droid` in lane `backend`."""
    await world.set_policy(AGENTS)
    return world


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests spend their time waiting for a timer."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    """The soak is the longest test. Were it last, the other workers would stand idle beside it."""
    items.sort(key=lambda item: item.path.name != "test_soak.py")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with loading():
        collected = yield
    gc.set_threshold(20_000)
    return collected


@pytest.fixture(autouse=True)
def collectable(monkeypatch):
    """A command that runs in this process would freeze the test's own objects with its modules."""
    monkeypatch.setattr(gc, "freeze", lambda: None)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _unless_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _unless_skipped((yield), collector.config)


def _unless_skipped(report, config):
    """CI has every program that a test needs, so a skip there means that a check has gone quiet."""
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"It did not run: {report.longrepr}"
    return report
