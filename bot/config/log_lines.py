"""What a log line holds and how it is written, with secrets masked."""

import logging
import re
import sys
from typing import Any

import structlog
from pydantic import SecretStr
from structlog.typing import EventDict, Processor

from bot.config.settings import Settings

MASK = "[hidden]"
SECRET_FIELD = re.compile(r"(^|[_-])(token|secret|password|authorization|private_key|pem)$", re.I)
SECRET_SHAPES = (
    r"\b(?:gh[pousr]|github_pat)_[\w.-]{16,}",
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]+",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?",
)
SHORTEST_SECRET = 8  # Masking a value such as "dev" would garble ordinary words.

_CONTEXT: list[Processor] = [
    structlog.contextvars.merge_contextvars,
    structlog.stdlib.add_log_level,
    structlog.stdlib.add_logger_name,
    structlog.processors.TimeStamper(fmt="iso", utc=True),
]


def send_structlog_to_logging() -> None:
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *_CONTEXT,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def formatter(settings: Settings) -> logging.Formatter:
    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[*_CONTEXT, structlog.stdlib.ExtraAdder()],
        processors=[
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.processors.format_exc_info,  # Plain tracebacks: rich ones show locals.
            _Mask(settings),
            _renderer(settings),
        ],
    )


def _renderer(settings: Settings) -> Processor:
    terminal = sys.stderr.isatty()
    if settings.log_format == "json" or (settings.log_format is None and not terminal):
        return structlog.processors.JSONRenderer()
    return structlog.dev.ConsoleRenderer(
        colors=terminal, exception_formatter=structlog.dev.plain_traceback
    )


class _Mask:
    """Hides the configured secrets, whatever looks like one, and fields named like one."""

    def __init__(self, settings: Settings) -> None:
        secrets = [each.get_secret_value() for _, each in settings if isinstance(each, SecretStr)]
        known = [re.escape(secret) for secret in secrets if len(secret) >= SHORTEST_SECRET]
        self._secret = re.compile("|".join([*known, *SECRET_SHAPES]))

    def __call__(self, _logger: object, _level: str, event: EventDict) -> EventDict:
        return {name: self._field(name, value) for name, value in event.items()}

    def _field(self, name: str, value: Any) -> Any:
        if SECRET_FIELD.search(name):
            return MASK
        match value:
            case None | int() | float():
                return value
            case dict():
                return {str(key): self._field(str(key), each) for key, each in value.items()}
            case list() | tuple():
                return [self._field(name, each) for each in value]
        return self._secret.sub(MASK, str(value))
