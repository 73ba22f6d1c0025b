"""How `serve` was started, and the commands that find the same App from a fresh terminal. Pure."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from bot.config.settings import Settings
from bot.web.setup.choices import Choices

LOOPBACK = "127.0.0.1"
_DEFAULTS = Settings.of({})


@dataclass(frozen=True)
class Launch:
    host: str = LOOPBACK
    port: int = _DEFAULTS.port
    poll: bool = False
    api_url: str = _DEFAULTS.api_url
    exported: Mapping[str, str] = field(default_factory=dict)
    """What says where `app.env` is, and so cannot be saved in it."""

    def after(self, choices: Choices) -> Self:
        return replace(self, poll=self.poll or not choices.public_url)

    def to_save(self) -> dict[str, str]:
        """So that `wakeline inbox` finds the server."""
        return {"PORT": str(self.port)} if self.port else {}

    @property
    def again(self) -> str:
        host = ["--host", self.host] if self.host != LOOPBACK else []
        port = ["--port", str(self.port)] if self.port != _DEFAULTS.port else []
        return self.command("serve", *host, *port, *["--poll"] * self.poll)

    @property
    def inbox(self) -> str:
        return self.command("inbox", "LOGIN")

    def command(self, *args: str) -> str:
        api = {"GITHUB_API_URL": self.api_url} if self.api_url != _DEFAULTS.api_url else {}
        variables = [f"{name}={shlex.quote(it)}" for name, it in {**self.exported, **api}.items()]
        return " ".join([*variables, "wakeline", shlex.join(args)])
