"""From an OpenAPI route and its variables to a URL."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.parse import quote, urlencode

from gidgethub import sansio

from bot.github.http.errors import Invalid


def expand(api_url: str, route: str, variables: Mapping[str, object]) -> str:
    """Variables that the route does not name go in the query string. None is left out."""
    values = {name: _text(value) for name, value in variables.items() if value is not None}
    if "{owner}" in route and "owner" not in values:
        values["owner"], values["repo"] = _split_repo(values["repo"])
    path = {name: _segment(name, values.pop(name)) for name in re.findall(r"{(\w+)}", route)}
    url = sansio.format_url(route, path, base_url=api_url)
    return f"{url}?{urlencode(values, quote_via=quote)}" if values else url


def _split_repo(name: str) -> list[str]:
    if name.count("/") != 1:
        raise Invalid(f"{name!r} is not a repository's name, which reads like acme/app")
    return name.split("/")


def _segment(name: str, value: str) -> str:
    # These collapse into the parent route: removing the label "." would remove every label.
    if value in {"", ".", ".."}:
        raise Invalid(f"{value!r} cannot stand for {{{name}}} in an address on GitHub")
    return value


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case datetime():
            return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return str(value)
