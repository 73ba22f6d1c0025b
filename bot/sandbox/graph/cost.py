"""GitHub's sums over a query before it runs: page sizes, the node limit and the cost in points."""

from collections import Counter
from collections.abc import Iterator

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    value_from_ast_untyped,
)

from bot.sandbox.errors import Json

LARGEST_PAGE = 100
MOST_NODES = 500_000


class Cost:
    def __init__(
        self, document: DocumentNode, operation: OperationDefinitionNode, variables: Json
    ) -> None:
        self._fragments = {
            each.name.value: each
            for each in document.definitions
            if isinstance(each, FragmentDefinitionNode)
        }
        defaults = {
            each.variable.name.value: value_from_ast_untyped(each.default_value)
            for each in operation.variable_definitions or ()
            if each.default_value
        }
        self._variables = defaults | variables
        self._requests = self.nodes = 0
        self.errors: list[Json] = []
        self.reads: Counter[str] = Counter()
        """How many times each field that has a selection could be resolved."""
        self.top_fields = tuple(each.name.value for each in self._fields(operation.selection_set))
        self._add(operation.selection_set, 1)
        if self.nodes > MOST_NODES:
            limit = f"{self.nodes:,} possible nodes which exceeds the limit of {MOST_NODES:,}"
            self._refuse("MAX_NODE_LIMIT_EXCEEDED", f"This query requests up to {limit}.")

    @property
    def points(self) -> int:
        return max(1, round(self._requests / 100))

    def _add(self, selections: SelectionSetNode, parents: int, counted: bool = True) -> None:
        for field in self._fields(selections):
            if field.selection_set:
                size = self._page_size(field, field.selection_set)
                is_read = counted and self._is_included(field)
                self.reads[field.name.value] += parents * is_read
                if size is not None:
                    self._requests += parents
                    self.nodes += parents * size
                self._add(field.selection_set, parents * (size or 1), is_read)

    def _is_included(self, field: FieldNode) -> bool:
        includes = (each for each in field.directives or () if each.name.value == "include")
        conditions = (argument.value for each in includes for argument in each.arguments or ())
        return all(value_from_ast_untyped(it, self._variables) for it in conditions)

    def _page_size(self, field: FieldNode, selections: SelectionSetNode) -> int | None:
        given = [
            value_from_ast_untyped(argument.value, self._variables)
            for argument in field.arguments or ()
            if argument.name.value in ("first", "last")
        ]
        sizes, name = [size for size in given if isinstance(size, int)], field.name.value
        is_read = any(each.name.value in ("nodes", "edges") for each in self._fields(selections))
        if len(sizes) > 1 or (is_read and not sizes):
            advice = f"You must provide one of `first` or `last` to paginate `{name}`."
            self._refuse("MISSING_PAGINATION_BOUNDARIES", advice)
        elif sizes and not 0 <= sizes[0] <= LARGEST_PAGE:
            advice = (
                f"Requesting {sizes[0]} records on `{name}` exceeds the limit of {LARGEST_PAGE}."
            )
            self._refuse("EXCESSIVE_PAGINATION", advice)
        return sizes[0] if sizes else None

    def _fields(self, selections: SelectionSetNode) -> Iterator[FieldNode]:
        for selection in selections.selections:
            if isinstance(selection, FieldNode):
                yield selection
            elif isinstance(selection, InlineFragmentNode):
                yield from self._fields(selection.selection_set)
            elif isinstance(selection, FragmentSpreadNode):
                yield from self._fields(self._fragments[selection.name.value].selection_set)

    def _refuse(self, kind: str, message: str) -> None:
        self.errors.append({"type": kind, "message": message})
