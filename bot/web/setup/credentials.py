"""Getting a new App's credentials from GitHub, which gives them out once, and saving them."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

import aiohttp
from pydantic import BaseModel, SecretStr, ValidationError

from bot.config.environment import SettingsError
from bot.github import Unavailable
from bot.github.http.messages import Reply, Request
from bot.github.http.routes import expand
from bot.github.http.transport import open_session
from bot.web.setup.choices import apps_page


class Owner(BaseModel):
    login: str
    type: str


class NewApp(BaseModel):
    id: int
    slug: str
    name: str
    html_url: str
    owner: Owner
    pem: SecretStr
    webhook_secret: SecretStr | None = None

    def settings_page(self, github_url: str) -> str:
        """Where it can be transferred or deleted."""
        apps = apps_page(github_url, self.owner.login, self.owner.type == "Organization")
        return f"{apps}/{self.slug}/advanced"

    def variables(self, public_url: str | None) -> dict[str, str]:
        secret = self.webhook_secret.get_secret_value() if self.webhook_secret else None
        values = {
            "GITHUB_APP_ID": str(self.id),
            "GITHUB_PRIVATE_KEY": "\\n".join(self.pem.get_secret_value().splitlines()),
            "GITHUB_WEBHOOK_SECRET": secret,
            "WAKELINE_APP_SLUG": self.slug,
            "WAKELINE_URL": public_url,
        }
        return {name: value for name, value in values.items() if value}


async def redeem(api_url: str, code: str) -> NewApp:
    """The one request that is sent with no credentials, and so not through a gateway."""
    request = Request("POST", expand(api_url, "/app-manifests/{code}/conversions", {"code": code}))
    try:
        async with open_session() as session, session.post(request.url) as response:
            reply = Reply.read(request, response.status, response.headers, await response.read())
        return NewApp.model_validate(reply.data)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Unavailable(f"GitHub did not answer ({type(error).__name__})") from None
    except ValidationError:
        raise Unavailable(f"GitHub gave no credentials ({reply.status} {reply.reason})") from None


def require_writable(path: Path) -> None:
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SettingsError(
            f"The App's credentials could not be saved in {path}. Point XDG_CONFIG_HOME at a "
            "writable directory, or set GITHUB_APP_ID and GITHUB_PRIVATE_KEY."
        )


def save(path: Path, variables: dict[str, str]) -> None:
    """Append, so that what the file holds is kept."""
    path.touch(mode=0o600)
    path.chmod(0o600)
    lines = [f"{name}={_quoted(value)}\n" for name, value in variables.items()]
    with path.open("a", encoding="utf-8") as file:
        file.writelines(["\n# Saved by Wakeline's setup page. Keep this file secret.\n", *lines])
        file.flush()
        os.fsync(file.fileno())


def _quoted(value: str) -> str:
    """Only where it must be, since `docker --env-file` takes quotes for text."""
    is_plain = not re.search(r"""^['"]|\n|\s#""", value)
    return value if is_plain else json.dumps(value, ensure_ascii=False)
