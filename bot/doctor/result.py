"""What one check found."""

from typing import Literal, NamedTuple


class Result(NamedTuple):
    status: Literal["ok", "skipped", "warning", "problem"]
    message: str
    fix: str = ""


def ok(message: str) -> Result:
    return Result("ok", message)


def skipped(message: str) -> Result:
    return Result("skipped", message)


def warning(message: str, fix: str) -> Result:
    return Result("warning", message, fix)


def problem(message: str, fix: str = "") -> Result:
    """`fix` is left out only where the message holds its own."""
    return Result("problem", message, fix)
