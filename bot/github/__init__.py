"""Everything that talks to GitHub. Start from `GitHub`, which hands out gateways."""

from bot.github.budget import OverBudget
from bot.github.client import GitHub
from bot.github.clock import Clock
from bot.github.documents import Mutation, all_documents, batch_document, document
from bot.github.errors import (
    BadCredentials,
    Deferred,
    Forbidden,
    GitHubError,
    Invalid,
    NotFound,
    TooSlow,
    Unavailable,
    Unclear,
)
from bot.github.gateway import Gateway
from bot.github.pacing import Priority
from bot.github.problems import QueryProblem

__all__ = [
    "BadCredentials",
    "Clock",
    "Deferred",
    "Forbidden",
    "Gateway",
    "GitHub",
    "GitHubError",
    "Invalid",
    "Mutation",
    "NotFound",
    "OverBudget",
    "Priority",
    "QueryProblem",
    "TooSlow",
    "Unavailable",
    "Unclear",
    "all_documents",
    "batch_document",
    "document",
]
