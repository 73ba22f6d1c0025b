"""Telling a person why a model refused their input."""

from pydantic import ValidationError


def first_problem(error: ValidationError) -> tuple[str, str]:
    """The field's path, empty if the whole is at fault, and the reason with no full stop."""
    problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return ".".join(map(str, problem["loc"])), reason
