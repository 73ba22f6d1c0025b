"""The settings that the App and the commands share."""

import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import (
    AliasChoices,
    Field,
    SecretStr,
    StringConstraints,
    field_validator,
)
from yarl import URL

from bot.config.environment import EnvSettings, SettingsError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

RepoName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]
Login = Annotated[str, StringConstraints(pattern=r"^[\w-]+$", to_lower=True)]

TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")


@dataclass(frozen=True)
class AppCredentials:
    app_id: str
    private_key: "RSAPrivateKey" = field(repr=False)


class Settings(EnvSettings):
    api_url: str = Field(
        default="https://api.github.com",
        validation_alias="GITHUB_API_URL",
        description="The address of GitHub's REST API; on Enterprise Server, https://HOST/api/v3.",
    )
    app_id: str | None = Field(
        default=None,
        validation_alias="GITHUB_APP_ID",
        coerce_numbers_to_str=True,
        description="The App ID or client ID, from the App's settings page.",
    )
    private_key: SecretStr | None = Field(
        default=None,
        validation_alias="GITHUB_PRIVATE_KEY",
        description="The text of the App's .pem file. Line breaks may be written as `\\n`.",
    )
    private_key_file: Path | None = Field(
        default=None,
        validation_alias="GITHUB_PRIVATE_KEY_FILE",
        description="The path of the App's .pem file, used when GITHUB_PRIVATE_KEY is unset.",
    )
    webhook_secret: SecretStr | None = Field(
        default=None,
        validation_alias="GITHUB_WEBHOOK_SECRET",
        description="The secret that signs the App's webhooks. Without it none is accepted.",
    )
    port: int = Field(
        default=3000,
        ge=0,
        le=65535,
        validation_alias="PORT",
        description="The port on which `serve` listens.",
    )
    token: SecretStr | None = Field(
        default=None,
        validation_alias=AliasChoices("GH_TOKEN", "GITHUB_TOKEN"),
        description="Your own token, for personal commands. If unset, `gh auth token` is asked.",
    )
    actor: str | None = Field(default=None, description="The actor that your commands speak for.")
    session: str | None = Field(
        default=None, description="A name for this run, to tell apart two runs of one actor."
    )
    repos: tuple[RepoName, ...] = Field(
        default=(), description="The repositories to look in, as in `acme/app,acme/lib`."
    )
    accounts: frozenset[Login] = Field(
        default=frozenset(),
        description="The accounts that the App serves besides its owner's, as in `acme,acme-labs`.",
    )
    url: str | None = Field(
        default=None, description="The App's own address, as in https://wakeline.example.com."
    )
    app_slug: str | None = Field(
        default=None,
        description="The App's name in URLs, by which personal commands know its cards.",
    )
    write_interval: float = Field(
        default=1, ge=0, description="The least number of seconds between two writes."
    )
    writes_per_hour: int = Field(
        default=500,
        ge=0,
        description="Content-creating requests per hour, per installation. "
        "0 means no limit, for Enterprise Server.",
    )
    list_lag: float = Field(
        default=5,
        ge=0,
        description="Seconds that GitHub's lists may take to show something just created.",
    )
    sweep_interval: float = Field(
        default=300, gt=0, description="Seconds between sweeps for what has changed."
    )
    poll_interval: float = Field(
        default=10,
        gt=0,
        description="Seconds between sweeps under `serve --poll`. "
        "If exported, also between the probes of `run` and `open-work watch`, which is else 5.",
    )
    full_sweep_interval: float = Field(
        default=21600, gt=0, description="Seconds between sweeps of every item."
    )
    nats_url: SecretStr | None = Field(
        default=None,
        description="NATS servers through which replicas share installations, "
        "as in `nats://nats-1:4222,nats://nats-2:4222`. One process needs none.",
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="The least severe level logged: debug, info, warning or error."
    )
    log_format: Literal["json", "console"] | None = Field(
        default=None, description="json or console. If unset, console on a terminal, else json."
    )

    @field_validator("api_url", "url")
    @classmethod
    def _plain_address(cls, text: str | None) -> str | None:
        if text is not None and not _is_plain_address(text):
            raise ValueError("Expected an http(s) address with no password or query")
        return text and text.rstrip("/")

    @field_validator("repos", "accounts", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @property
    def graphql_url(self) -> str:
        return f"{self.api_url.removesuffix('/v3')}/graphql"

    @property
    def web_url(self) -> str:
        """Where people browse. GitHub's cloud has its API on a host of its own; a server not."""
        api = URL(self.api_url)
        host = str(api.host) if api.path != "/" else str(api.host).removeprefix("api.")
        return str(api.origin().with_host(host))

    @property
    def own_address(self) -> str:
        """Where the App answers, as far as these settings tell."""
        return self.url or f"http://127.0.0.1:{self.port}"

    @property
    def has_app(self) -> bool:
        """Whether an App was set up, even by half: `app_credentials` then says what is missing."""
        return bool(self.app_id or self.private_key or self.private_key_file)

    def app_credentials(self) -> AppCredentials:
        if not self.app_id:
            raise SettingsError(
                "GITHUB_APP_ID is not set. Copy it from the App's settings page, "
                "or run `wakeline serve` with no credentials to register an App."
            )
        self.require_trusted("api_url", "GITHUB_PRIVATE_KEY", "GITHUB_PRIVATE_KEY_FILE")
        variable, text = self._key_text()
        key = _rsa_key(text.replace("\\r", "").replace("\\n", "\n"))
        if key is None:
            raise SettingsError(
                f"{variable} does not hold an RSA private key. "
                "Use the whole .pem file from the App's settings page."
            )
        return AppCredentials(self.app_id, key)

    def personal_token(self) -> str:
        # `gh auth token` answers with the last two for any host but GitHub's own.
        self.require_trusted("api_url", *TOKENS, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
        token = self.token.get_secret_value().strip() if self.token else self._token_of_gh()
        if not (token.isascii() and token.isprintable()):
            raise SettingsError("GH_TOKEN holds characters that no token has. Copy it again.")
        return token

    def _token_of_gh(self) -> str:
        self.say_unused(*TOKENS)
        host = URL(self.web_url).authority.removesuffix(":443")
        from_file = self.is_from_file("api_url")
        in_the_clear = from_file and not self.api_url.startswith("https:")
        if not in_the_clear and (token := _ask_gh(host)):
            return token
        if from_file:
            raise SettingsError(
                f"No token for {host}, which the .env here names. "
                "Export GITHUB_API_URL to choose the host, and GH_TOKEN or run `gh auth login`."
            )
        raise SettingsError(f"No token for {host}. Export GH_TOKEN, or run `gh auth login`.")

    def _key_text(self) -> tuple[str, str]:
        if self.private_key:
            return "GITHUB_PRIVATE_KEY", self.private_key.get_secret_value()
        if not self.private_key_file:
            raise SettingsError(
                "GITHUB_PRIVATE_KEY is not set. Generate a key on the App's settings page, "
                "and set this to its text or GITHUB_PRIVATE_KEY_FILE to its path."
            )
        try:
            text = self.private_key_file.expanduser().read_text("utf-8-sig", errors="replace")
        except OSError as error:
            # The path is left out: it may be a key pasted into the wrong variable.
            raise SettingsError(
                f"GITHUB_PRIVATE_KEY_FILE cannot be read ({error.strerror}). "
                "Set it to the path of the App's .pem file."
            ) from None
        return "GITHUB_PRIVATE_KEY_FILE", text


def _is_plain_address(text: str) -> bool:
    with suppress(ValueError):
        url = URL(text)
        extras = url.user or url.password or url.query or url.fragment
        return url.scheme in {"http", "https"} and bool(url.host) and not extras
    return False


@lru_cache(maxsize=1)
def _rsa_key(pem: str) -> "RSAPrivateKey | None":
    """Loading tests the key's primes, which is too slow to do for every signature."""
    # Not at the top: only the App has a key, and these cost an idle runner 7 MB.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        key = load_pem_private_key(pem.encode(), password=None)
        return key if isinstance(key, RSAPrivateKey) else None
    return None


def _ask_gh(host: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["gh", "auth", "token", "--hostname", host]
        answer = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
        return answer.stdout.strip()
    return ""
