"""Which installations this process serves, and handing each what arrives for it."""

import structlog

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.engine import dispatch
from bot.engine.controllers import answers, messages, relay, webhooks
from bot.engine.controllers.signals import receive as signals
from bot.engine.process.accounts import ADVICE, Accounts, account_of, not_served
from bot.engine.process.alarm import Alarm
from bot.engine.process.outages import Outages
from bot.engine.state.hints import Hint, InstallationHint
from bot.engine.state.installation import Installation
from bot.engine.state.keys import DiscoverKey
from bot.engine.state.presence import Presence
from bot.engine.state.sign_ins import SignIns
from bot.github import GitHub, NotFound, Priority
from bot.github.nodes import AppIdentity, Node, instant
from bot.notify.phone import Phone
from bot.workqueue.queue import WorkQueue
from contracts.notifications.acts import Act, ActReceipt, Asking, Needed
from contracts.notifications.model import CodedReply, ReplyReceipt
from contracts.signals.model import Batch, Receipt

MOST_WAITING = 50_000
"""Keys of one installation. Past this a webhook gets 503, and a sweep finds what it was about."""
STARTING = "The App is waiting for GitHub."
SUSPENDED = "The installation is suspended. Unsuspend it in the account's settings on GitHub."

log = structlog.get_logger()


class Host:
    _accounts: Accounts

    def __init__(self, settings: Settings, github: GitHub) -> None:
        self.settings, self.github = settings, github
        self.listed: dict[int, Node] = {}
        """The installations that GitHub lists as active, in accounts that are served."""
        self.suspended: dict[int, Node] = {}
        self.strangers: set[int] = set()
        self.installations: dict[int, Installation] = {}
        """Those that this process writes for."""
        self.phone = Phone.of(settings)
        self.sign_ins = SignIns(github.clock.timestamp)
        self.login = ""
        self.app_id = 0
        self.install_url = ""
        self.started = False
        """GitHub has answered, so the installations are known."""
        self.outages = Outages(github.clock)
        self._alarm = Alarm(self.phone)
        self._presence = Presence()
        self._listing: WorkQueue[str] = WorkQueue(lambda _: self._relist(), github.clock.now)

    @property
    def is_installed(self) -> bool:
        return bool(self.listed or self.suspended)

    def accept(self, hint: Hint, delivery: str | None = None) -> bool:
        """Before the start there is nothing to do, since the first sweep is still to come."""
        return self._follow(hint, delivery) if self.started else True

    def _follow(self, hint: Hint, delivery: str | None) -> bool:
        if hint.installation in self.strangers:
            return True
        installation = self.installations.get(hint.installation)
        if installation is None or isinstance(hint, InstallationHint):
            self.github.renew_token(hint.installation)
            self._listing.add("installations", Priority.COMMAND)
        elif len(installation.queue) >= MOST_WAITING:
            return False
        if installation:
            webhooks.follow(installation, hint, delivery)
        return True

    def installation_for(self, repo: str) -> int | None:
        """An account has one installation at most, whichever process serves it."""
        served = (
            id for id, installation in self.installations.items() if installation.repo_named(repo)
        )
        return next(served, None) or _installation_of(repo, self.listed)

    async def receive_signals(self, batch: Batch) -> Receipt:
        if not self.started or _installation_of(batch.repo, self.suspended):
            return signals.later(SUSPENDED if self.started else STARTING)
        installation = self.installations.get(self.installation_for(batch.repo) or 0)
        return await signals.take_signals(installation, batch)

    async def receive_reply(self, id: int, reply: CodedReply) -> ReplyReceipt:
        return await answers.take_reply(self.installations.get(id), reply)

    async def receive_act(self, act: Act) -> ActReceipt:
        id = self.installation_for(act.item.repo)
        if id is None and self.started and not _installation_of(act.item.repo, self.suspended):
            return ActReceipt(outcome="refused", reason=relay.NO_SUCH_ITEM)
        return await relay.take_act(self.installations.get(id or 0), act)

    async def receive_asking(self, id: int, asking: Asking) -> Needed:
        return await messages.what_needs(self.installations.get(id), asking)

    def receipt_with_no_installation(self, reply: CodedReply) -> ReplyReceipt:
        if self.started and not self.suspended:
            return answers.unknown(reply)
        return answers.later(reply, SUSPENDED if self.started else STARTING)

    async def _sign_in(self, role: str) -> None:
        app = await self.github.as_app().get("/app")
        self.login, self.app_id = f"{app['slug'].lower()}[bot]", app["id"]
        self.install_url = f"{app['html_url']}/installations/new"
        self._accounts = Accounts(app, self.settings.accounts)
        self._presence = Presence(role, self.github.clock.now)

    async def _relist(self) -> None:
        found = {it["id"]: it async for it in self.github.as_app().pages("/app/installations")}
        ours = {id: it for id, it in found.items() if self._accounts.serves(it)}
        for id in found.keys() - ours.keys() - self.strangers:
            log.warning("not served", installation=id, reason=f"{not_served(found[id])} {ADVICE}")
        self.strangers = found.keys() - ours.keys()
        self.listed = {id: it for id, it in ours.items() if not it["suspended_at"]}
        for id in self.suspended.keys() & self.listed.keys():
            self.outages.end(id)
        self.suspended = {id: it for id, it in ours.items() if it["suspended_at"]}
        for id in self.installations.keys() & self.listed.keys():
            self.installations[id].permissions = self.listed[id]["permissions"]
        await self._follow_listing()

    async def _follow_listing(self) -> None:
        for id in self.installations.keys() - self.listed.keys():
            log.info("installation removed or suspended", installation=id)
            await self._stop_serving(id)
        for id in self.listed.keys() - self.installations.keys():
            self._serve(self.listed[id]).queue.add(DiscoverKey(), Priority.WAKE)

    async def _stop_serving(self, id: int, patience: float = 0) -> None:
        self._alarm.learn(self.installations[id])
        await self.installations.pop(id).queue.close(patience)
        self.github.forget(id)

    async def _serve_only(self, repo: str) -> None:
        route = "/repos/{owner}/{repo}/installation"
        try:
            listed = await self.github.as_app().get(route, repo=repo)
        except NotFound:
            raise NotFound(f"The App is not installed on {repo}", 404) from None
        if not self._accounts.serves(listed):
            raise SettingsError(f"{not_served(listed)} {ADVICE}")
        installation = self._serve(listed)
        installation.writes_only_in = (await installation.add_repo(repo)).id
        installation.queue.add(DiscoverKey(), Priority.WAKE)

    def _serve(self, listed: Node) -> Installation:
        id = listed["id"]
        app = AppIdentity(self.login, instant(listed["created_at"]), id=self.app_id)
        gateway = self.github.as_installation(id)
        gateway.before_write = self._presence.allow_write
        installation = self.installations[id] = Installation(
            id, gateway, app, self.settings, dispatch.run
        )
        installation.phone, installation.presence = self.phone, self._presence
        installation.permissions = listed["permissions"]
        return installation


def _installation_of(repo: str, installations: dict[int, Node]) -> int | None:
    owner = repo.partition("/")[0].lower()
    return next((id for id, it in installations.items() if account_of(it) == owner), None)
