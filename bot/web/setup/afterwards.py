"""The setup's addresses once there is an App, for a reloaded page or a tab that was left open."""

from aiohttp import web

from bot.engine.app import Engine
from bot.web.setup.rendering import page


def after_setup_routes(engine: Engine) -> list[web.RouteDef]:
    async def what_next(request: web.Request) -> web.Response:
        install_url = "" if engine.is_installed or not engine.started else engine.install_url
        return page("afterwards", install_url=install_url, is_from_github="code" in request.query)

    return [web.route("*", path, what_next) for path in ("/setup", "/setup/done")]
