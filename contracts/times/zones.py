"""Time zones by name, in any letter case: `Europe/London`, or `London time`."""

from collections import defaultdict
from functools import cache
from zoneinfo import ZoneInfo, available_timezones


def split_zone(text: str) -> tuple[str, ZoneInfo | None]:
    """Lower-case `text` without the zone that it ends in, and that zone."""
    if "/" in text or "time" in text:
        words = text.split(" ")
        for cut in range(max(len(words) - 3, 1), len(words)):
            name = " ".join(words[cut:])
            if key := _keys().get(name[1:-1] if name[0] + name[-1] == "()" else name):
                return " ".join(words[:cut]).removesuffix(" in"), ZoneInfo(key)
    return text, None


@cache
def _keys() -> dict[str, str]:
    """A city that two zones are named after is left out."""
    keys = defaultdict(list)
    for key in sorted(key for key in available_timezones() if "/" in key):
        region, *_, city = key.lower().split("/")
        keys[key.lower()].append(key)
        if region not in ("etc", "us", "canada", "brazil", "chile", "mexico"):
            keys[f"{city.replace('_', ' ')} time"].append(key)
    return {name: found[0] for name, found in keys.items() if len(found) == 1}
