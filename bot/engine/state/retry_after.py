"""How long a sender is told to wait before it tries again."""

import math
from datetime import datetime

RETRY_AFTER = 10


def retry_after(error: Exception, now: datetime) -> int:
    """Seconds until the time that the error names, if it names one."""
    until: datetime | None = getattr(error, "until", None)
    return max(1, math.ceil((until - now).total_seconds())) if until else RETRY_AFTER
