"""The secret by which a person approves. It is kept with the App's settings, not in the clone."""

import secrets
from pathlib import Path

from dotenv import set_key

from bot.config.env_files import app_file, load_app_settings, read_own
from bot.git.as_user import git
from bot.notify.settings import NotifySettings
from contracts.core.base import InputError

SETTING = "WAKELINE_ANSWER_TOKEN"


def set_up_token(login: str, *, show: bool) -> str:
    """Says how to approve. With no terminal the reader may be an agent, so `show` is false."""
    settings, path = load_app_settings(), app_file()
    if login in settings.section(NotifySettings).repliers:
        kept = f"{login} already has a token or a Telegram chat, which stays."
    else:
        token = _save(path, login)
        kept = f"Your token is in {path}, as {SETTING}. Keep it from your agents."
        kept += f"\n\n  {token}\n" if show else ""
        if not settings.has_app:
            kept += "\nIf the App runs on another machine, move that line to its settings."
    return f"{kept}\nTo approve, sign in with it at {settings.own_address}/"


def _save(path: Path, login: str) -> str:
    token = secrets.token_urlsafe(32)
    value = f"{read_own(path).get(SETTING, '')} {login}={token}".strip()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        refuse_a_clone(path)
        path.touch(mode=0o600)
        path.chmod(0o600)
        set_key(path.resolve(), SETTING, value, quote_mode="never")
    except OSError as error:
        raise InputError(f"Cannot save your token in {path} ({error.strerror}).") from None
    return token


def refuse_a_clone(secret_file: Path) -> None:
    """Git answers 1 for a file that it would commit, and 128 outside a clone."""
    path = secret_file.resolve()
    if git(path.parent, "check-ignore", path.name).returncode == 1:
        raise InputError(
            f"A secret belongs in {path}, where git could commit it. "
            "Have git ignore that file, or point XDG_CONFIG_HOME elsewhere."
        )
