"""One stream of structured logs on stderr, ours and our libraries'.

structlog and what it imports take 4 MB, and a runner seldom logs. So the code that a runner shares
with the App uses `logging`, and structlog is loaded for the first line.
"""

import logging
import sys
from functools import cached_property

from stamina.instrumentation import LoggingOnRetryHook, set_on_retry_hooks

from bot.config.settings import Settings


def configure_logging(settings: Settings, *, retries: bool = True) -> None:
    from bot.config.log_lines import send_structlog_to_logging

    send_structlog_to_logging()
    configure_standard_logging(settings, retries=retries)


def configure_standard_logging(settings: Settings, *, retries: bool) -> None:
    """A command that ends with its error has no use for a line about each retry before it."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_LazyFormatter(settings))
    logging.basicConfig(handlers=[handler], level=settings.log_level.upper(), force=True)
    set_on_retry_hooks([LoggingOnRetryHook])
    logging.getLogger("stamina").disabled = not retries and settings.log_level != "debug"
    logging.captureWarnings(True)


class _LazyFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        return self._formatter.format(record)

    @cached_property
    def _formatter(self) -> logging.Formatter:
        from bot.config.log_lines import formatter

        return formatter(self._settings)
