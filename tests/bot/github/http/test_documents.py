import pytest
from graphql import GraphQLError, parse, print_ast

from bot.github import Mutation, batch_document
from bot.github.http.documents import Library


def library(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.graphql").write_text(text)
    return Library(folder)


def names(document):
    return [definition.name.value for definition in parse(document).definitions]


def test_a_document_gets_each_fragment_that_it_needs_once_and_no_other(tmp_path):
    documents = library(
        tmp_path,
        item="""
            # Not ...Spare, and no fragment Fake on Issue {
            query Item { node { ... on Issue { ...Body ... Who } ... { f(a: "...Spare") } } }
            fragment Spare on Issue { id }
        """,
        shared="""
            fragment Body on Issue { field(name: "} #1", by: {a: 1}) { ...Who ...online } }
            fragment Who on Issue { author { login } }
            fragment online on Issue { url }
        """,
    ).documents
    assert list(documents) == ["item"]
    assert names(documents["item"]) == ["Item", "Body", "Who", "online"]
    assert '"} #1"' in documents["item"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("query A { ...Lost }", "defines the fragment Lost"),
        ("fragment A on B { c } fragment A on B { d }", "A is defined twice"),
        ("fragment A on B { c { d }", "Expected Name, found <EOF>"),
    ],
)
def test_a_broken_file_says_what_is_wrong(tmp_path, text, complaint):
    with pytest.raises((LookupError, ValueError, GraphQLError), match=complaint):
        library(tmp_path, item=text)


def test_a_batch_keeps_its_order_and_names_each_input_type():
    batch = [Mutation("addProjectV2ItemById", {}, "item { id }"), Mutation("closeIssue", {})]
    expected = """
        mutation Batch($m0: AddProjectV2ItemByIdInput!, $m1: CloseIssueInput!) {
          m0: addProjectV2ItemById(input: $m0) { item { id } }
          m1: closeIssue(input: $m1) { clientMutationId }
        }
    """
    assert print_ast(parse(batch_document(batch))) == print_ast(parse(expected))
