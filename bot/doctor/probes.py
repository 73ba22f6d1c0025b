"""Runs each GraphQL read once, so that a user learns whether their GitHub accepts it."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

from graphql import OperationDefinitionNode, parse, print_ast

from bot.doctor.hidden import explain
from bot.doctor.result import Result, ok, problem, skipped
from bot.github import Gateway, GitHubError, QueryProblem, all_documents
from bot.github.http.hidden import hidden_in
from bot.github.reader import POLICY_EXPRESSION
from bot.reading.repository import Repository
from contracts.policy.model import POLICY_PATH

Samples = Mapping[str, Any]


def samples(repo: Repository, item: Mapping[str, Any] | None) -> Samples:
    """A value for each required variable, by its declaration. A new query may need a new row."""
    owner, name = repo.name.split("/")
    board = repo.policy.board
    ids = [item["node_id"]] if item else []
    return {
        "repo: ID!": repo.node_id,
        "owner: String!": owner,
        "name: String!": name,
        "number: Int!": item["number"] if item else 1,
        "ids: [ID!]!": ids,
        "cards: [ID!]!": ids,
        "known: [ID!]!": ids,
        "policy: String!": POLICY_EXPRESSION,
        "path: String!": POLICY_PATH,
        "commit: String!": "HEAD",
        "branch: String!": repo.default_branch or "main",
        "expression: String!": POLICY_EXPRESSION,
        "events: Int!": 20,
        "size: Int!": 5,
        "order: IssueOrder!": {"field": "UPDATED_AT", "direction": "DESC"},
        "issues: Boolean!": True,
        "pulls: Boolean!": True,
        "org: String!": board.org if board else owner,
        "project: Int!": board.number if board else 1,
    }


async def run_probes(gateway: Gateway, values: Samples, board: bool) -> AsyncIterator[Result]:
    """Without a working board the App asks nothing about projects, so neither does this."""
    queries = all_documents(board)
    if not board:
        del queries["board"]
    failed, hidden = False, []
    for name, text in queries.items():
        try:
            data = await gateway.query(text, _variables(text, values), tolerate=_is_absent)
            hidden += hidden_in(data)
        except GitHubError as error:
            failed = True
            fix = "If no other problem explains it, report this line to Wakeline's maintainers."
            yield problem(f"The query `{name}` failed: {error}", fix)
    if not failed:
        yield ok(f"GitHub answered all {len(queries)} read queries.")
    for result in dict.fromkeys(map(explain, hidden)):
        yield result
    if "blockedBy" in gateway.lacking_fields:
        yield skipped("This server has no issue dependencies. Wait for items by their numbers.")


def _is_absent(error: QueryProblem) -> bool:
    """A sample may name nothing. GitHub has accepted the query all the same."""
    return error.type == "NOT_FOUND"


def _variables(text: str, values: Samples) -> dict[str, Any]:
    variables = {}
    for definition in _operation(text).variable_definitions or ():
        name, kind = definition.variable.name.value, print_ast(definition.type)
        if kind.endswith("!") and not definition.default_value:
            variables[name] = values[f"{name}: {kind}"]
    return variables


def _operation(text: str) -> OperationDefinitionNode:
    return next(
        each for each in parse(text).definitions if isinstance(each, OperationDefinitionNode)
    )
