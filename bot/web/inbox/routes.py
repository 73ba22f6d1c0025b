"""The inbox's pages."""

from datetime import datetime, timedelta
from functools import partial

from aiohttp import web

from bot.web.inbox.acts import acts_in, carry_out
from bot.web.inbox.charts import charts_of
from bot.web.inbox.history import read_stats, read_story
from bot.web.inbox.readings import Readings
from bot.web.inbox.template_globals import GLOBALS, split_link
from bot.web.inbox.visible import Visible
from bot.web.pages import TEMPLATES, page
from bot.web.signin.browsers import read_form
from bot.web.signin.guard import SignIn
from bot.web.signin.viewer import Viewer
from contracts.core.refs import ItemRef
from contracts.history.stats import Stats
from contracts.why.model import Explanation
from handlers.history.stats import SLICES
from handlers.overview.model import find
from handlers.overview.overview import needs_within, overview

ROWS, MOST_ROWS = 20, 500
UNITS = {"days": timedelta(days=1), "weeks": timedelta(weeks=1)}
"""Of a bar in the trends."""

TEMPLATES.globals.update(GLOBALS)


def add_inbox(app: web.Application, sign_in: SignIn) -> None:
    inbox = Inbox(sign_in)
    app.router.add_get("/", sign_in.guard(inbox.home))
    app.router.add_get(r"/items/{owner}/{name}/{number:[0-9]{1,9}}", sign_in.guard(inbox.item))
    app.router.add_get("/trends", sign_in.guard(inbox.trends))
    app.router.add_post("/act", sign_in.guard(inbox.act))
    app.on_shutdown.extend([inbox.stories.close, inbox.stats.close])


class Inbox:
    def __init__(self, sign_in: SignIn) -> None:
        self._engine, self._settings = sign_in.engine, sign_in.settings
        self.stories = Readings[Explanation](timedelta(minutes=5), self._now)
        self.stats = Readings[Stats](timedelta(minutes=15), self._now)

    async def home(self, request: web.Request, viewer: Viewer) -> web.Response:
        visible, is_long = Visible(self._engine, viewer), "more" in request.query
        needs, most = await visible.needs(), MOST_ROWS if is_long else ROWS
        view = overview(visible.sources.values(), needs, visible.now, most)
        return _page("home", visible, view=view, is_long=is_long)

    async def item(self, request: web.Request, viewer: Viewer) -> web.Response:
        visible, named = Visible(self._engine, viewer), request.match_info
        ref = ItemRef(f"{named['owner']}/{named['name']}".lower(), int(named["number"]))
        if ref.repo not in visible.repos:
            return _page("missing", visible, 404)
        installation, _ = visible.repos[ref.repo]
        index, seen = installation.index, frozenset(visible.repos)
        records = [it and it.record for it in map(index.get, (ref, *index.reachable(ref)))]
        story = self.stories.get((ref, seen), partial(read_story, installation, ref, seen), records)
        own = (need for need in await visible.needs() if need.item and need.item.ref == ref)
        needs = needs_within(own, visible.sources)
        return _page("item", visible, ref=ref, item=index.get(ref), needs=needs, reading=story)

    async def trends(self, request: web.Request, viewer: Viewer) -> web.Response:
        visible, unit = Visible(self._engine, viewer), request.query.get("by", "days")
        name = request.query.get("repo", next(iter(visible.sources), "")).lower()
        if name not in visible.repos or unit not in UNITS:
            return _page("missing", visible, 404)
        installation, repo = visible.repos[name]
        read = partial(read_stats, installation, name, SLICES * UNITS[unit])
        reading = self.stats.get((name, unit), read)
        sections = reading.result and charts_of(reading.result, repo.policy.zone)
        chosen = {"repo": name, "unit": unit, "units": UNITS, "slices": SLICES}
        return _page("trends", visible, reading=reading, sections=sections, chosen=chosen)

    async def act(self, request: web.Request, viewer: Viewer) -> web.Response:
        acts = acts_in(await read_form(request), viewer)
        status, message = await carry_out(self._engine, viewer, acts)
        message, link = split_link(message, self._settings.web_url)
        sources = Visible(self._engine, viewer).sources
        current = [item for act in acts if (item := find(act.item, sources))]
        return page("inbox/outcome.html", status, message=message, link=link, current=current)

    def _now(self) -> datetime:
        return self._engine.github.clock.now()


def _page(name: str, visible: Visible, status: int = 200, **values: object) -> web.Response:
    common = {"visible": visible, "viewer": visible.viewer, "now": visible.now, "here": name}
    return page(f"inbox/{name}.html", status, zone=visible.zone, **common, **values)
