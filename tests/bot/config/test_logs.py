import json
import logging
import subprocess
import sys

import pytest
import stamina
import structlog
from gidgethub.apps import get_jwt

from bot.config.logs import configure_logging
from bot.config.settings import Settings
from tests.bot.github.http.scripted import private_key


def test_our_lines_and_libraries_lines_all_name_the_delivery(capsys):
    configure_logging(Settings.of({}))
    with structlog.contextvars.bound_contextvars(delivery="d-1"):
        structlog.get_logger().debug("too fine")
        structlog.get_logger().info("ours")
        logging.getLogger("aiohttp").warning("theirs %d", 2)
        for attempt in stamina.retry_context(on=ZeroDivisionError, wait_max=0):
            with attempt:
                divmod(1, attempt.num - 1)
    out, err = capsys.readouterr()
    lines = [json.loads(line) for line in err.splitlines()]
    assert [line["event"] for line in lines] == ["ours", "theirs 2", "stamina.retry_scheduled"]
    assert ({line["delivery"] for line in lines}, out) == ({"d-1"}, "")


@pytest.mark.parametrize("log_format", ["json", "console"])
def test_no_secret_reaches_a_log(capsys, log_format):
    configured, local, named = 'web"hook-secret', "only-in-a-local", "only-in-a-field"
    token, jwt = "ghs_7_" + "a.b" * 9, get_jwt(app_id="7", private_key=private_key())
    variables = {"GITHUB_WEBHOOK_SECRET": configured, "WAKELINE_LOG_FORMAT": log_format}
    configure_logging(Settings.of(variables))
    try:
        raise ValueError(configured, token)
    except ValueError:
        structlog.get_logger().exception("failed", sent=[{"Authorization": named}, private_key()])
        logging.getLogger("aiohttp").exception("failed with %s", jwt)
    err = capsys.readouterr().err
    assert err.count("Traceback") == 2
    secrets = ["hook-secret", local, named, token, jwt, private_key().splitlines()[2]]
    assert [secret for secret in secrets if secret in err] == []


def test_a_single_command_keeps_quiet_about_retries(capsys):
    configure_logging(Settings.of({}), retries=False)
    for attempt in stamina.retry_context(on=ZeroDivisionError, wait_max=0):
        with attempt:
            divmod(1, attempt.num - 1)
    assert capsys.readouterr().err == ""


RUNNER = """
import logging, sys
from bot.cli.run import Settings, configure_standard_logging
configure_standard_logging(Settings.of({}), retries=False)
assert not {"structlog", "rich"} & sys.modules.keys()
logging.getLogger("bot").warning("first", extra={"until": "noon", "token": "a secret"})
"""


def test_a_runner_loads_structlog_only_for_its_first_line():
    """Nor is structlog set up there, so a module that used it would print on stdout, unmasked."""
    ran = subprocess.run([sys.executable, "-c", RUNNER], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    line = json.loads(ran.stderr)
    assert (line["event"], line["until"], line["token"]) == ("first", "noon", "[hidden]")
