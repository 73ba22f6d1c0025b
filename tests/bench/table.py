"""The table that a run prints."""

import os
import platform
import re
from pathlib import Path
from typing import NamedTuple

HEADER = "| Measure | Result | Target | |\n|---|---|---|---|"


class Row(NamedTuple):
    """With no target, it is there to compare with."""

    measure: str
    result: str
    target: str = ""
    met: bool = True

    def __str__(self):
        verdict = "**MISSED**" if not self.met else "met" if self.target else ""
        return f"| {self.measure} | {self.result} | {self.target} | {verdict} |"


def median_row(rows):
    """Of one measure's runs, by the figure that each result begins with."""
    by_figure = sorted(
        rows, key=lambda it: float(re.match(r"[\d.]+", it.result.replace(",", ""))[0])
    )
    return by_figure[len(rows) // 2]


def under(measure, value, limit, unit, aside=""):
    shown = f"{value:.1f}" if unit == "s" else f"{value:.0f}"
    return Row(measure, f"{shown} {unit}{aside}", f"under {limit:,} {unit}", value < limit)


def at_most(measure, count, limit, aside=""):
    return Row(measure, f"{count}{aside}", f"at most {limit}", count <= limit)


def hardware():
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GB, {platform.system()}, Python {platform.python_version()}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )
