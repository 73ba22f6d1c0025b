"""Time that passes from Monday to Friday only."""

from datetime import UTC, datetime, timedelta, tzinfo

WEEK = timedelta(weeks=1)
WORKING_WEEK = timedelta(days=5)


def after_working_time(start: datetime, length: timedelta, zone: tzinfo) -> datetime:
    """A weekend that lies between is left out, so the time on the zone's clocks stays the same."""
    local = start.astimezone(zone)
    monday = local.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(local.weekday())
    weekends, rest = divmod(min(local - monday, WORKING_WEEK) + length, WORKING_WEEK)
    if not weekends:
        return start + length
    return (monday + weekends * WEEK + rest).astimezone(UTC)
