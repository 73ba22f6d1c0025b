"""Everything that talks to GitHub. Start from `GitHub`, which hands out gateways."""

from bot.github.http.budget import OverBudget
from bot.github.http.client import GitHub
from bot.github.http.clock import Clock
from bot.github.http.documents import Mutation, all_documents, batch_document, document
from bot.github.http.errors import (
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
from bot.github.http.gateway import Gateway
from bot.github.http.pacing import Priority
from bot.github.http.problems import QueryProblem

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
