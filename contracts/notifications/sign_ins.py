"""Who a sign-in to the inbox is for, and how they proved it."""

from typing import Literal

from contracts.core.base import Model

Proof = Literal["machine", "token", "Telegram"]
"""What the person showed. An agent can show `machine` too: it is access to the App's key."""


class Grant(Model):
    login: str
    proof: Proof
