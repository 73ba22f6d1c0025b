"""What the person setting up chooses, and the manifest that follows from it. Pure."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from yarl import URL

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from contracts.core.base import InputError

MAX_APP_NAME = 34


@dataclass(frozen=True)
class Choices:
    login: str
    is_organisation: bool
    public_url: str | None

    @classmethod
    def read(cls, form: Mapping[str, str], github_url: str) -> Self:
        login = form.get("login", "").strip().removeprefix(github_url).strip("/@")
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,38}", login, re.ASCII):
            raise InputError("Give the account's name as it stands in its address, such as acme.")
        address = form.get("url", "").strip()
        public_url = _public_url(address, github_url) if address else None
        return cls(login, form.get("kind") != "person", public_url)

    def registration_url(self, github_url: str, state: str) -> str:
        account = f"/organizations/{self.login}" if self.is_organisation else ""
        return f"{github_url}{account}/settings/apps/new?state={state}"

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


def _public_url(text: str, github_url: str) -> str:
    address = text if "://" in text else f"https://{text}"
    try:
        url = Settings.of({"WAKELINE_URL": address.rstrip("/").removesuffix("/webhook")}).url
    except SettingsError:
        url = None
    if not url or not re.fullmatch(r"[\w.:/~%\[\]-]+", url):
        raise InputError("Give the public address in the form https://wakeline.example.com.")
    if _is_this_machine(url) and not _is_this_machine(github_url):
        raise InputError("GitHub cannot reach that address. Leave it empty, and Wakeline polls.")
    return url


def _is_this_machine(url: str) -> bool:
    host = URL(url).host or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
