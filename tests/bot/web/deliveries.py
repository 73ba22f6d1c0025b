"""Webhooks as GitHub sends them, and an engine that only listens."""

import hmac
import json

from bot.config.settings import Settings
from bot.web.server import build_app

SECRET = "a-webhook-secret"
APP_ID = 7
LOGIN = "wakeline[bot]"


class Listener:
    login = LOGIN
    app_id = APP_ID

    def __init__(self):
        self.hints = []
        self.installations = {}
        self.ready = False
        self.full = False

    def accept(self, hint, delivery):
        if not self.full:
            self.hints.append(hint)
        return not self.full


def app_for(engine, secret=SECRET):
    return build_app(engine, Settings.of({"GITHUB_WEBHOOK_SECRET": secret}))


def payload(sender="dev", **fields):
    repository = {"id": 2, "full_name": "acme/app", "default_branch": "main"}
    return {
        "installation": {"id": 1},
        "repository": repository,
        "sender": {"login": sender},
    } | fields


def headers(event, body, secret=SECRET):
    return {
        "Content-Type": "application/json",
        "X-GitHub-Delivery": "d-1",
        "X-GitHub-Event": event,
        "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest(),
    }


async def deliver(client, event, content, changed=None, secret=SECRET):
    """The status. `changed` replaces headers; None there removes one."""
    body = content if isinstance(content, bytes) else json.dumps(content).encode()
    sent = headers(event, body, secret) | (changed or {})
    sent = {name: value for name, value in sent.items() if value is not None}
    async with client.post("/webhook", data=body, headers=sent) as reply:
        return reply.status
