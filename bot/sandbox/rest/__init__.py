"""GitHub's REST routes."""

from bot.sandbox.rest import apps, checks, comments, issues, labels, pulls, repos
from bot.sandbox.routing import Routes

_all = (
    route
    for part in (apps, checks, comments, issues, labels, pulls, repos)
    for route in part.routes
)

# Longest first, or `commits/{ref}` would swallow `commits/{ref}/pulls`.
routes = Routes(sorted(_all, key=lambda route: -len(route.template)))
