"""The queries that `open-work` composes, against GitHub's schema and Linear's generated types."""

import re
from functools import cache

import graphql
import pytest

from bot.client import linear
from bot.github import Gateway
from tests.bot.client.conftest import HOME, Desk
from tests.conformance.references import graphql_schema, reference
from tests.conformance.test_graphql import document_faults


async def test_github_would_run_every_kind_of_query(home, monkeypatch):
    graphql_schema()
    await home.set_policy(HOME + "paths: {memory: [docs]}\n")
    old, pull = await home.dev.open_issue(), await home.dev.open_pull(repo="far/away")
    await home.control("issues", repo="acme/app", count=101)
    await home.dev.open_pull()
    await home.dev.comment(await home.dev.open_issue(), f"/park {old}")
    sent, query = set(), Gateway.query

    async def recording(self, document, *args, **options):
        sent.add(document)
        return await query(self, document, *args, **options)

    monkeypatch.setattr(Gateway, "query", recording)
    await Desk(home, "dev").give("park", pull, "2d")
    await home.dev.edit(pull, state="closed")
    await Desk(home, "dev").work(memory=[])
    composed = [text for text in sent if text.startswith("query OpenWork")]
    for part in ("search(", "nodes(ids", "other:", "entries", "page: pullRequests", "viewer {"):
        assert any(part in text for text in composed), part
    assert [fault for text in composed for fault in document_faults(text)] == []


@cache
def linear_types():
    """Each type's fields, with the name of the type that each holds."""
    [path] = reference("@linear/sdk/dist").glob("index-*.d.mts")
    source = re.sub(r"/\*\*.*?\*/", "", path.read_text("utf-8"), flags=re.S)
    bodies = re.findall(r"^type (\w+) = (?:\w+ & )*\{(.*?)^\};", source, re.S | re.M)
    field = re.compile(r'(\w+)\??: (?:\w+<)*(?:Scalars\[")?(\w+)')
    return {name: dict(field.findall(body)) for name, body in bodies}


def check_selection(selection, kind, variables):
    for field in selection.selections:
        name = field.name.value
        for argument in field.arguments or ():
            wanted = linear_types()[f"{kind}{name.title()}Args"][argument.name.value]
            if isinstance(argument.value, graphql.VariableNode):
                assert variables[argument.value.name.value] == wanted
        inner = linear_types()[kind][name]
        assert (inner in linear_types()) == bool(field.selection_set)
        if field.selection_set:
            check_selection(field.selection_set, inner, variables)


def check_query(text):
    [query] = graphql.parse(text).definitions
    variables = {
        each.variable.name.value: graphql.print_ast(each.type).rstrip("!")
        for each in query.variable_definitions or ()
    }
    check_selection(query.selection_set, "Query", variables)


def check_input(value, kind):
    for name, inner in value.items() if isinstance(value, dict) else ():
        check_input(inner, linear_types()[kind][name])


def test_linear_has_every_field_argument_and_filter():
    check_query(linear.ISSUE)
    check_query(linear.ISSUES)
    check_input(linear.MINE, "IssueFilter")
    check_input(linear.with_ids(["a"]), "IssueFilter")
    with pytest.raises(KeyError):
        check_query(linear.ISSUES.replace("identifier", "key"))
    with pytest.raises(KeyError):
        check_input({"assignee": {"me": {"eq": True}}}, "IssueFilter")
