"""The ways in which a request fails, sorted by what the caller can do about it."""

from datetime import datetime


class GitHubError(Exception):
    """One printable line: what happened, then what to do."""

    advice = ""

    def __init__(self, message: str, status: int | None = None) -> None:
        line = f"{message.rstrip('. ')}. {self.advice}"
        printable = "".join(char if char.isprintable() else " " for char in line)
        super().__init__(" ".join(printable.split()))
        self.status = status


class BadCredentials(GitHubError):
    """GitHub does not accept the key or token, or the installation is gone or suspended."""


class NotFound(GitHubError):
    """It is not there, or is hidden from these credentials."""

    advice = "Check the name, and that the App or token has access to it."


class Forbidden(GitHubError):
    advice = "Check the App's or token's permissions, and that nothing is locked or archived."


class GraphQLBlocked(Forbidden):
    """GitHub reports a missing permission inside a 200, so a 403 is about the whole API."""

    advice = (
        "Wakeline needs GitHub's GraphQL API, which is blocked from here: by a proxy, a hosted "
        "agent's network or an IP allow list. Allow it, or write the command as a comment."
    )


class Invalid(GitHubError):
    """The request was refused as it stands, and had no effect."""

    advice = "Correct the request; sent unchanged, it would fail again."


class Unavailable(GitHubError):
    """There was no usable answer, even after retries."""

    advice = "Check the network and GITHUB_API_URL, or try again later."


class TooSlow(Unavailable):
    """A query timed out or hit a resource limit. A smaller page may succeed."""

    advice = "Try again later, or ask for less at once."


class Unclear(Unavailable):
    """A write may have taken effect. Read before sending it again."""

    advice = "It may have taken effect, so look on GitHub before trying again."


class Deferred(Unavailable):
    """A rate limit holds the request back until `until`, by GitHub's clock."""

    def __init__(self, message: str, until: datetime, status: int | None = None) -> None:
        self.advice = f"Try again after {until:%Y-%m-%d %H:%M:%S} UTC."
        super().__init__(message, status)
        self.until = until
