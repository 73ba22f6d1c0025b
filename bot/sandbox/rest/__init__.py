"""GitHub's REST routes."""

from bot.sandbox.rest import (
    apps,
    checks,
    comments,
    issues,
    labels,
    line_comments,
    pulls,
    repos,
    rules,
    teams,
)
from bot.sandbox.routing import Routes

_all = (
    route
    for part in (apps, checks, comments, issues, labels, line_comments, pulls, repos, rules, teams)
    for route in part.routes
)

# Longest first, or `commits/{ref}` would swallow `commits/{ref}/pulls`.
routes = Routes(sorted(_all, key=lambda route: -len(route.template)))
