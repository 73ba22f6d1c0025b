"""Finds what the product asks of GitHub by reading its source, so that no call is forgotten."""

import ast
import itertools
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Module:
    """Follows a value back through variables, conditions and the module's own calls."""

    def __init__(self, name, text):
        self.name, self._tree = name, ast.parse(text)
        self.nodes = list(ast.walk(self._tree))
        self._parents = {child: n for n in self.nodes for child in ast.iter_child_nodes(n)}

    def place(self, node):
        return f"{self.name}:{node.lineno}"

    def calls(self, *names):
        return [n for n in self.nodes if isinstance(n, ast.Call) and _last_name(n.func) in names]

    def origins(self, node, seen=()):
        """The expressions that `node` may stand for."""
        found = []
        if isinstance(node, ast.IfExp):
            found = [node.body, node.orelse]
        elif isinstance(node, ast.Name) and node not in seen:
            found = self._bound_to(node)
        return [end for each in found for end in self.origins(each, (*seen, node))] or [node]

    def texts(self, node):
        """The strings that `node` may be. A part that the source does not fix reads as "?"."""
        return {text for origin in self.origins(node) for text in self._spelled(origin)}

    def keys(self, node):
        """The keys that a dictionary may have, with their values. "?" stands for unknown ones."""
        found = {}
        for origin in self.origins(node):
            found |= self._entries(origin)
        if isinstance(node, ast.Name):
            for target, value in _assignments(self._scope(node)):
                if isinstance(target, ast.Subscript) and _last_name(target.value) == node.id:
                    found |= dict.fromkeys(self.texts(target.slice), value)
        return found

    def uses(self, call, *nodes):
        """`nodes` once for each caller, where `call` only passes on its function's arguments."""
        scope = self._scope(call)
        names = _parameters(scope)
        wanted = [node.id if getattr(node, "id", None) in names else None for node in nodes]
        callers = self.calls(scope.name) if any(wanted) else []
        return [
            [
                argument(caller, names.index(name), name) or node if name else node
                for name, node in zip(wanted, nodes, strict=True)
            ]
            for caller in callers
        ] or [nodes]

    def _spelled(self, node):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return {node.value}
        if isinstance(node, ast.FormattedValue):
            return self.texts(node.value)
        if isinstance(node, ast.JoinedStr):
            return set(map("".join, itertools.product(*map(self.texts, node.values))))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return {a + b for a in self.texts(node.left) for b in self.texts(node.right)}
        return {"?"}

    def _entries(self, node):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            return self.keys(node.left) | self.keys(node.right)
        if not isinstance(node, ast.Dict):
            return {"?": node}
        found = {}
        for key, value in zip(node.keys, node.values, strict=True):
            found |= dict.fromkeys(self.texts(key), value) if key else self.keys(value)
        return found

    def _scope(self, node):
        while node is not self._tree and not isinstance(node, FUNCTIONS):
            node = self._parents[node]
        return node

    def _bound_to(self, name):
        scope = self._scope(name)
        return self._assigned(scope, name) or self._passed(scope, name) or self._global(name)

    def _assigned(self, scope, name):
        pairs = _assignments(scope)
        return [v for t, v in pairs if isinstance(t, ast.Name) and t.id == name.id]

    def _global(self, name):
        statements = [each for each in self._tree.body if isinstance(each, ast.Assign)]
        return [value for each in statements for value in self._assigned(each, name)]

    def _passed(self, scope, name):
        names = _parameters(scope)
        if name.id not in names:
            return []
        passed = (argument(call, names.index(name.id), name.id) for call in self.calls(scope.name))
        return list(filter(None, passed))


def argument(call, position, name):
    named = (each.value for each in call.keywords if each.arg == name)
    return call.args[position] if position < len(call.args) else next(named, None)


def _parameters(scope):
    given = scope.args.args if isinstance(scope, FUNCTIONS) else []
    return [each.arg for each in given if each.arg != "self"]


def _last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def _assignments(scope):
    for node in ast.walk(scope):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            yield from _unpacked(target, node.value)
        elif isinstance(node, ast.For | ast.comprehension):
            for element in _elements(node.iter):
                yield from _unpacked(node.target, element)


def _unpacked(target, value):
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return zip(target.elts, value.elts, strict=False)
    return [(target, value)]


def _elements(node):
    """Of a sequence or a dictionary's items, where the source spells them out."""
    if isinstance(node, ast.Call) and _last_name(node.func) == "items":
        table = getattr(node.func, "value", None)
        pairs = zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ()
        return [ast.Tuple(list(pair)) for pair in pairs]
    return getattr(node, "elts", [])


@cache
def product():
    """The sandbox and the demo's cast play GitHub and its users, and are left out."""
    paths = [path.relative_to(ROOT) for path in sorted((ROOT / "bot").rglob("*.py"))]
    return [
        Module(str(path), (ROOT / path).read_text("utf-8"))
        for path in paths
        if path.parts[1] not in ("sandbox", "demo")
    ]


@dataclass(frozen=True)
class RestCall:
    place: str
    method: str
    route: str
    variables: frozenset[str] = frozenset()
    body: frozenset[str] = frozenset()


def rest_calls(module):
    for call in module.calls("get", "get_if_changed", "pages"):
        if call.args and _last_name(getattr(call.func, "value", None)) != "web":
            yield from _rest(module, call, {"GET"}, call.args[0], None)
    for call in module.calls("write"):
        if route := argument(call, 1, "route"):
            given = call.args[0], route, argument(call, 2, "data")
            for method, route, data in module.uses(call, *given):
                yield from _rest(module, call, module.texts(method), route, data)
    for request in module.calls("Request"):
        for url in module.origins(request.args[1]):
            if url in module.calls("expand"):
                yield from _rest(module, url, module.texts(request.args[0]), url.args[1], None)


def _rest(module, call, methods, route, data):
    variables = {each.arg for each in call.keywords} - {"key", "priority", "creates", "data", None}
    for each in call.keywords:
        variables |= set() if each.arg else set(module.keys(each.value))
    body = set(module.keys(data)) if data else set()
    for method, text in itertools.product(methods, module.texts(route)):
        if text.startswith("/"):
            known = frozenset(variables - {"?"}), frozenset(body - {"?"})
            yield RestCall(module.place(call), method, text, *known)
