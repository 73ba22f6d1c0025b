"""Reading GitHub with a person's own token, through the same code as the App."""

from bot.engine.watcher import Watcher
from bot.github import GitHub
from bot.github.nodes import AppIdentity
from bot.settings import Settings


def personal_watcher(settings: Settings, github: GitHub) -> Watcher:
    slug = settings.app_slug and settings.app_slug.lower().removesuffix("[bot]")
    return Watcher(github.as_person(), AppIdentity(slug and f"{slug}[bot]"))
