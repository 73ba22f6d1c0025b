"""The tokens that monitors hold. The App and `wakeline signal` read the same setting."""

import re
from dataclasses import dataclass

from pydantic import Field, SecretStr, field_validator

from bot.config.environment import EnvSettings
from contracts.core.refs import REPO_NAME

_PLACE = re.compile(rf"{REPO_NAME}|[\w-]+/\*")


@dataclass(frozen=True)
class SignalToken:
    secret: SecretStr
    repos: tuple[str, ...]
    """Empty for any."""

    def covers(self, repo: str) -> bool:
        return not self.repos or bool({repo, f"{repo.partition('/')[0]}/*"} & set(self.repos))


class SignalSettings(EnvSettings):
    signal_token: SecretStr | None = Field(
        default=None,
        description="Tokens for signals, between commas. The repositories that one is limited to "
        "follow it, as in `TOKEN1, TOKEN2 acme/app other/*`.",
    )

    @property
    def tokens(self) -> list[SignalToken]:
        return _tokens(self.signal_token)

    @field_validator("signal_token")
    @classmethod
    def _readable(cls, setting: SecretStr | None) -> SecretStr | None:
        tokens = _tokens(setting)
        for token in tokens:
            secret = token.secret.get_secret_value()
            if not (secret.isascii() and secret.isprintable()):
                raise ValueError("A token holds characters that a header cannot")
            if not all(map(_PLACE.fullmatch, token.repos)):
                raise ValueError("Expected only repositories after a token")
            # Or the slip in `TOKEN acme/app,acme/lib` would make `acme/lib` a token for everything.
            if len(tokens) > 1 and _PLACE.fullmatch(secret):
                raise ValueError("A token looks like a repository; put spaces between repositories")
        return setting


def _tokens(setting: SecretStr | None) -> list[SignalToken]:
    entries = map(str.split, setting.get_secret_value().split(",")) if setting else ()
    return [
        SignalToken(SecretStr(secret), tuple(map(str.lower, repos)))
        for secret, *repos in filter(None, entries)
    ]
