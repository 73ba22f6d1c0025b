"""Our GraphQL, and the sandbox's, against the schema that GitHub publishes."""

import ast
import itertools
import re

import graphql
import pytest

from bot.github import Mutation, all_documents, batch_document
from bot.github.http.rewriting import next_page, without
from bot.sandbox.graph.cost import Cost
from bot.sandbox.graph.schema import schema as sandbox_schema
from tests.conformance.references import graphql_schema
from tests.conformance.source import Module, argument, product

MOST_POINTS = 26  # What a full page of issues and pull requests costs, with a board.


def document_faults(text):
    """A page size that a variable gives is taken to be the largest that GitHub allows."""
    document = graphql.parse(text)
    faults = [error.message for error in graphql.validate(graphql_schema(), document)]
    if faults:
        return faults
    operation = graphql.get_operation_ast(document)
    sizes = {each.variable.name.value: 100 for each in operation.variable_definitions or ()}
    cost = Cost(document, operation, sizes)
    costly = [f"It costs {cost.points} points."] if cost.points > MOST_POINTS else []
    return [error["message"] for error in cost.errors] + costly


def mutation_faults(module):
    for call in module.calls("Mutation"):
        yield from (f"{module.place(call)}: {fault}" for fault in _call_faults(module, call))


def _call_faults(module, call):
    names, returns = module.texts(call.args[0]), argument(call, 2, "returns")
    selections = module.texts(returns) if returns else {Mutation.returns}
    if "?" in "".join(names | selections):
        return ["Spell out the mutation and what it returns, so that they can be checked."]
    batch = [Mutation(name, {}, each) for name, each in itertools.product(names, selections)]
    if faults := document_faults(batch_document(batch)):
        return faults
    kinds = [graphql_schema().type_map[mutation.input_type] for mutation in batch]
    return _input_faults(module, argument(call, 1, "input"), kinds)


def _input_faults(module, node, kinds):
    """Where one call stands for several mutations, a field need only suit one of them."""
    given, fields = module.keys(node), [pair for kind in kinds for pair in kind.fields.items()]
    for name in set(given) - {"?", *dict(fields)}:
        yield f"{kinds[0]} has no field {name}."
    for name, field in fields:
        if name in given:
            yield from _value_faults(module, given[name], graphql.get_named_type(field.type))
        elif graphql.is_required_input_field(field) and "?" not in given:
            yield f"It needs {name}."


def _value_faults(module, node, kind):
    if graphql.is_input_object_type(kind):
        return _input_faults(module, node, [kind])
    unknown = module.texts(node) - {"?", *kind.values} if graphql.is_enum_type(kind) else ()
    return [f"{kind} has no value {text}." for text in unknown]


def differences(ours):
    """What `ours` allows or promises that GitHub's schema does not."""
    for name, kind in ours.type_map.items():
        theirs = graphql_schema().type_map.get(name)
        if type(theirs) is not type(kind):
            yield f"GitHub has no such type as {name}."
        elif not name.startswith("__"):
            extra = _names(kind) - _names(theirs)
            yield from (f"GitHub's {name} has no {each}." for each in sorted(extra))
            if hasattr(kind, "fields"):
                yield from _member_differences(name, kind.fields, theirs.fields)


def _names(kind):
    related = (*getattr(kind, "interfaces", ()), *getattr(kind, "types", ()))
    return {*getattr(kind, "values", ()), *map(str, related)}


def _member_differences(owner, ours, theirs):
    for name, member in ours.items():
        if name not in theirs:
            yield f"GitHub's {owner} has no {name}."
        elif str(member.type) != str(theirs[name].type):
            yield f"GitHub's {owner}.{name} is {theirs[name].type}, not {member.type}."
        elif hasattr(member, "args"):
            yield from _member_differences(f"{owner}.{name}", member.args, theirs[name].args)
    for name in set(theirs) - set(ours):
        if not hasattr(theirs[name], "args") and graphql.is_required_input_field(theirs[name]):
            yield f"GitHub's {owner} needs {name}."


@pytest.mark.parametrize("name", all_documents())
def test_github_would_run_each_query(name):
    for text in {all_documents()[name], all_documents(board=True)[name]}:
        assert document_faults(text) == []


@pytest.mark.parametrize(
    ("name", "holder", "key"),
    [
        ("item", "Issue", "blockedBy"),
        ("item", "Issue", "closedByPullRequestsReferences"),
        ("item", "Issue", "projectItems"),
        ("page", "PullRequest", "projectItems"),
        ("page", "PullRequest", "reviewRequests"),
        ("page", "StatusCheckRollup", "contexts"),
        ("repository", "Ref", "rules"),
        ("mergeability", "Repository", "pullRequests"),
        ("head", "Commit", "associatedPullRequests"),
        ("file_history", "Commit", "history"),
    ],
)
def test_github_would_give_the_next_page_of_each_list(name, holder, key):
    query, _ = next_page(all_documents(board=True)[name], holder, key)
    assert document_faults(query) == []


@pytest.mark.parametrize("name", ["item", "page"])
def test_a_query_stays_valid_without_the_newer_fields(name):
    cut = without(
        all_documents()[name], frozenset({"blockedBy", "combinedSlug", "duplicateOf", "issueType"})
    )
    assert "blockedBy" not in cut
    assert document_faults(cut) == []


def doomed(text):
    """The fields and arguments in a query that GitHub has said it will remove."""
    types, found = graphql.TypeInfo(graphql_schema()), []

    class Finder(graphql.Visitor):
        def enter_field(self, node, *_):
            self.note(node, types.get_field_def())

        def enter_argument(self, node, *_):
            self.note(node, types.get_argument())

        def note(self, node, member):
            if member.deprecation_reason or "will be removed" in (member.description or ""):
                found.append(node.name.value)

    graphql.visit(graphql.parse(text), graphql.TypeInfoVisitor(types, Finder()))
    return found


def test_no_query_uses_what_github_will_remove():
    example = "fragment F on Issue { stateReason(enableDuplicate: true) }"
    assert doomed(example) == ["enableDuplicate"]
    assert [name for text in all_documents(board=True).values() for name in doomed(text)] == []


def test_without_a_board_no_other_query_names_projects():
    """GitHub refuses the whole query from a token that lacks the project scope."""
    texts = all_documents().items()
    assert [name for name, text in texts if "project" in text.lower()] == ["board"]


def test_github_would_run_each_mutation():
    assert any(module.calls("Mutation") for module in product())
    assert [fault for module in product() for fault in mutation_faults(module)] == []


def test_no_query_hides_in_python():
    opening = re.compile(r"\s*(query\s*\w*\s*[({]|\{\s*(viewer|repository|node)\b)")
    assert opening.match("query Who { viewer { login } }")
    hidden = [
        module.place(node)
        for module in product()
        # These are composed at run time, or are Linear's. tests/bot/client checks them as sent.
        if module.name not in ("bot/client/batch.py", "bot/client/linear.py")
        if module.name != "bot/github/http/rewriting.py"  # Its queries are checked above.
        for node in module.nodes
        if isinstance(node, ast.Constant) and opening.match(str(node.value))
    ]
    assert hidden == [], "Put it in bot/github/graphql/, where it is checked."


def test_the_sandboxs_schema_is_a_part_of_githubs():
    assert list(differences(sandbox_schema())) == []


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ("nickname", "Cannot query field 'nickname'"),
        ("issues { nodes { id } }", "`first` or `last`"),
        ("issues(first: 101) { nodes { id } }", "exceeds the limit of 100"),
        (
            "issues(first: 100) { nodes { comments(first: 100) { nodes {"
            " reactions(first: 100) { nodes { id } } } } } }",
            "possible nodes",
        ),
    ],
)
def test_a_wrong_query_is_caught(fields, complaint):
    assert complaint in document_faults(f"{{ viewer {{ {fields} }} }}")[0]


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("v = 'close' if x else 'shut'\nMutation(f'{v}Issue', {'issueId': 1})", "ShutIssueInput"),
        ("Mutation('closeIssue', {})", "needs issueId"),
        ("i = {'issueId': 1}\ni['why'] = 2\nMutation('closeIssue', i)", "no field why"),
        ("Mutation('addReaction', {'subjectId': 1, 'content': '+1'})", "no value +1"),
        ("Mutation('closeIssue', given, returns='pull { id }')", "field 'pull'"),
        ("[Mutation(n, i) for n, i in {'shutIssue': {}}.items()]", "ShutIssueInput"),
        ("Mutation(names[0], {})", "Spell out"),
    ],
)
def test_a_wrong_mutation_is_caught(source, complaint):
    assert complaint in " ".join(mutation_faults(Module("example", source)))


@pytest.mark.parametrize(
    ("definition", "complaint"),
    [
        ("type Card { id: ID! }", "no such type as Card"),
        ("type Issue { owner: String }", "Issue has no owner"),
        ("type Issue { title: String }", "is String!, not String"),
        ("type Issue { title(short: Boolean): String! }", "Issue.title has no short"),
        ("enum IssueState { PARKED }", "IssueState has no PARKED"),
        ("input CloseIssueInput { clientMutationId: String }", "needs issueId"),
    ],
)
def test_an_invention_of_the_sandbox_is_caught(definition, complaint):
    assert complaint in " ".join(differences(graphql.build_schema(definition, assume_valid=True)))
