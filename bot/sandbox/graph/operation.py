"""One GraphQL request, from its text to its reply."""

from collections.abc import Mapping
from functools import lru_cache

from graphql import (
    DocumentNode,
    Executor,
    GraphQLError,
    OperationType,
    execute_sync,
    get_operation_ast,
    parse,
    validate,
)

from bot.sandbox.access import Caller
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.graph.cost import Cost
from bot.sandbox.graph.schema import schema, typename

MOST_TOKENS = 50_000
NEWER_ISSUE_FIELDS = ("blockedBy", "duplicateOf")
# Against the standard, GitHub lets fragments give one name two types, as `gh` does with `state`.
TOLERATED = "because they return conflicting types"


class Operation:
    def __init__(self, request: Json) -> None:
        variables, name = request.get("variables") or {}, request.get("operationName")
        if not isinstance(variables, dict):
            raise Refusal(400, "variables should be a JSON object")
        self._variables = variables
        text = str(request.get("query") or "")
        self._document, self._errors = _prepared(text)
        definition = self._document and get_operation_ast(self._document, name)
        self.name = definition.name.value if definition and definition.name else None
        self.is_mutation = bool(definition and definition.operation is OperationType.MUTATION)
        self.fields: tuple[str, ...] = ()
        self.cost, self._nodes = 1, 0
        self.reads: Mapping[str, int] = {}
        if self._document and definition and not self._errors:
            cost = _cost(text, self.name, _sizes_and_switches(variables))
            self.fields, self._errors, self.reads = cost.top_fields, cost.errors, cost.reads
            self.cost, self._nodes = 1 if cost.errors else cost.points, cost.nodes
        elif not self._errors:
            self._errors = [{"message": "An operation name is required, and must exist"}]

    def run(self, caller: Caller) -> Json:
        if self._errors or self._document is None:
            return {"errors": self._errors}
        newer = [name for name in NEWER_ISSUE_FIELDS if name in self.reads]
        if newer and not caller.world.faults.settings.has_dependencies:
            return {"errors": list(map(_undefined, newer))}
        if "addComment" in self.fields:
            caller.creates_content()
        result = execute_sync(
            schema(),
            self._document,
            root_value={"cost": self.cost, "nodeCount": self._nodes},
            context_value=caller,
            variable_values=self._variables,
            operation_name=self.name,
            type_resolver=typename,
            executor_class=Executor,  # The default can stream, and is slower for it.
        )
        errors = [_formatted(error) for error in result.errors or []]
        did_start = result.data is not None or any("path" in error for error in errors)
        return ({"data": result.data} if did_start else {}) | ({"errors": errors} if errors else {})


def _undefined(field: str) -> Json:
    return {
        "message": f"Field '{field}' doesn't exist on type 'Issue'",
        "extensions": {"code": "undefinedField", "typeName": "Issue", "fieldName": field},
    }


@lru_cache(maxsize=512)
def _prepared(text: str) -> tuple[DocumentNode | None, list[Json]]:
    try:
        document = parse(text, max_tokens=MOST_TOKENS)
        errors = validate(schema(), document)
        return document, [_formatted(each) for each in errors if TOLERATED not in each.message]
    except GraphQLError as error:
        return None, [_formatted(error)]
    except RecursionError:
        return None, [{"message": "The query is nested too deeply"}]


def _sizes_and_switches(variables: Json) -> frozenset[tuple[str, int | None]]:
    """All that a cost can depend on."""
    return frozenset((name, it if isinstance(it, int) else None) for name, it in variables.items())


@lru_cache(maxsize=2048)
def _cost(text: str, name: str | None, variables: frozenset[tuple[str, int | None]]) -> Cost:
    document, _ = _prepared(text)
    definition = document and get_operation_ast(document, name)
    assert document and definition
    return Cost(document, definition, dict(variables))


def _formatted(error: GraphQLError) -> Json:
    cause = error.original_error
    if isinstance(cause, Refusal):
        reasons = [each for each in cause.body.get("errors", []) if isinstance(each, str)]
        message = {"message": " ".join(reasons)} if reasons else {}
        return {"type": cause.graphql_type, **error.formatted, **message}
    if error.path and cause and not isinstance(cause, GraphQLError):
        raise cause  # a fault in the sandbox itself must not pass for GitHub's answer
    return dict(error.formatted)
