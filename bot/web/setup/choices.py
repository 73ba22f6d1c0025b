"""What the person setting up chooses, and the manifest that follows from it. Pure."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any, Self

from yarl import URL

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.web.signin.browsers import is_this_machine
from contracts.core.base import InputError

MAX_APP_NAME = 34
MALFORMED = "Give the public address in the form https://wakeline.example.com."
UNREACHABLE = "GitHub cannot reach that address. Leave it empty, and Wakeline polls."
IN_THE_CLEAR = "Use an https:// address. Over http://, anyone on the way can read the webhooks."
_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~%-]+)*", re.IGNORECASE)
_DOMAIN = re.compile(r"([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+")
_PRIVATE_NAMES = (".local", ".internal", ".home.arpa")


class BadField(InputError):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(reason)
        self.field = field


@dataclass(frozen=True)
class Choices:
    login: str
    is_organisation: bool
    public_url: str | None

    @classmethod
    def read(cls, form: Mapping[str, str], github_url: str) -> Self:
        login = form.get("login", "").strip().removeprefix(github_url).strip("/@")
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,38}", login, re.ASCII):
            raise BadField("login", "Give the account's name as in its address, such as acme.")
        address = form.get("url", "").strip()
        public_url = _public_url(address, github_url) if address else None
        return cls(login, form.get("kind") != "person", public_url)

    def apps_page(self, github_url: str) -> str:
        return apps_page(github_url, self.login, self.is_organisation)

    def manifest(self, base: Mapping[str, Any], github_url: str, back_to: str) -> dict[str, Any]:
        manifest = dict(
            base,
            name=f"{base['name']} {self.login}"[:MAX_APP_NAME],  # Unique on all of GitHub.
            url=f"{github_url}/{self.login}",
            redirect_url=back_to,
        )
        if self.public_url:
            return manifest | {"hook_attributes": {"url": f"{self.public_url}/webhook"}}
        # GitHub refuses events without a webhook, and a webhook without a public address.
        del manifest["default_events"]
        return manifest


def apps_page(github_url: str, login: str, is_organisation: bool) -> str:
    """Where an account's Apps are listed."""
    return f"{github_url}{f'/organizations/{login}' if is_organisation else ''}/settings/apps"


def _public_url(text: str, github_url: str) -> str:
    address = (text if "://" in text else f"https://{text}").rstrip("/").removesuffix("/webhook")
    try:
        url = Settings.of({"WAKELINE_URL": address}).url
    except SettingsError:
        url = None
    if not url or not _ADDRESS.fullmatch(url):
        raise BadField("url", MALFORMED)
    if is_this_machine(url) and is_this_machine(github_url):
        return url
    if is_this_machine(url) or (_is_private(url) and URL(github_url).host == "github.com"):
        raise BadField("url", UNREACHABLE)
    if not (_ip_of(url) or _DOMAIN.fullmatch(URL(url).raw_host or "")):
        raise BadField("url", MALFORMED)
    if URL(url).scheme != "https":
        raise BadField("url", IN_THE_CLEAR)
    return url


def _is_private(url: str) -> bool:
    address = _ip_of(url)
    return not address.is_global if address else str(URL(url).host).endswith(_PRIVATE_NAMES)


def _ip_of(url: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(URL(url).host or "")
    return None
