"""Times and dates that fit a narrow column."""

from datetime import datetime, tzinfo

_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60))


def short_span(seconds: float) -> str:
    """Such as `45m`, `2.5h` or `12d`."""
    for unit, size in _UNITS:
        if (count := round(seconds / size, 1)) >= 1:
            return f"{count if count < 10 else round(count):g}{unit}"
    return "<1m"


def day(at: datetime, zone: tzinfo) -> str:
    local = at.astimezone(zone)
    return f"{local.day} {local:%b %Y}"
