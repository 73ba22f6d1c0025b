"""Who a sign-in is for, and what replicas tell each other of links and sessions."""

from typing import Literal

from contracts.core.base import Model

Proof = Literal["machine", "token", "Telegram"]
"""What the person showed. An agent can show `machine` too: it is access to the App's key."""


class Grant(Model):
    login: str
    proof: Proof
