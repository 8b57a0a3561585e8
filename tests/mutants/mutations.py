"""Makes mutants from the controllers' source, by rule and with no regard to what the code means.

Every place that can be mutated is wrapped in a probe. So one compiled module holds all of its mutants, and `probes`
turns one on.
"""

import ast
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

CONTROLLERS = Path(__file__).parents[2] / "controllers" / "kvcontrollers"
SAMPLES = 10

# Views, simulators, and the plumbing that no scenario has: the command line and the inventory's HTTPS client.
_LEFT_OUT = ("api/", "testing/", "command.py", "vmimport/forklift/https.py")
_READS = {"find", "get", "list"}
_WRITES = {"delete", "patch", "update", "update_status"}
_LOWERINGS = {"saw_create", "saw_delete", "drop"}
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class Mutant(NamedTuple):
    name: str
    """File, function, change and code. It has no line number, so that it outlasts edits elsewhere."""
    change: str
    line: int

    @property
    def sample(self):
        return zlib.crc32(self.name.encode()) % SAMPLES


def is_mutated(path):
    return path.is_relative_to(CONTROLLERS) and not path.relative_to(CONTROLLERS).as_posix().startswith(_LEFT_OUT)


def all_mutants():
    paths = sorted(filter(is_mutated, CONTROLLERS.rglob("*.py")))
    return {mutant.name: mutant for path in paths for mutant in instrument(path.read_text(), path)[1]}


def instrument(source, path):
    """The module with its probes, and the mutants that it holds."""
    mutator = _Mutator(source, path.relative_to(CONTROLLERS).as_posix())
    return ast.fix_missing_locations(mutator.visit(ast.parse(source))), mutator.mutants


class _Mutator(ast.NodeTransformer):
    def __init__(self, source, file):
        self.mutants = []
        self._source = source
        self._file = file
        self._function = None
        self._names = Counter()
        self._truth_values = set()

    def visit_FunctionDef(self, node):
        outer, self._function = self._function, node
        self.generic_visit(node)
        self._function = outer
        return node

    def visit_If(self, node):
        """A guard that leaves early never does. Any other condition always holds."""
        test, node.test = node.test, ast.Constant(None)
        is_guard = isinstance(node.body[-1], _EXITS) and not node.orelse
        probed = self._condition(test, dropped=not is_guard)
        self.generic_visit(node).test = probed
        return node

    def visit_match_case(self, node):
        node.guard = node.guard and self._condition(node.guard, dropped=True)
        node.body = [self.visit(statement) for statement in node.body]
        return node

    def visit_comprehension(self, node):
        node.iter = self.visit(node.iter)
        node.ifs = [self._condition(test, dropped=True) for test in node.ifs]
        return node

    def visit_Return(self, node):
        if getattr(self._function.returns, "id", "") == "bool":
            self._truth_values.add(node.value)
        return self.generic_visit(node)

    def visit_UnaryOp(self, node):
        self._truth_values.add(node.operand)
        return self.generic_visit(node)

    def visit_BoolOp(self, node):
        is_and = isinstance(node.op, ast.And)
        compares = any(isinstance(term, ast.Compare | ast.UnaryOp) for term in node.values)
        if not (is_and or compares or node in self._truth_values):  # `value or default`
            return self.generic_visit(node)
        self._truth_values.update(node.values)
        node.values = [self._truth("drop a term", term, dropped=is_and) for term in node.values]
        return node

    def visit_Expr(self, node):
        receiver, method = _callee(node.value)
        if method == "enqueue" or (receiver == "queue" and method.startswith("add")):
            change = "skip an enqueue"
        elif receiver == "expectations" and method in _LOWERINGS:
            change = "skip a lowering"
        else:
            return self.generic_visit(node)
        test = self._probe("truth", change, node, ast.Constant(True), ast.Constant(False))
        return ast.copy_location(ast.If(test, [self.generic_visit(node)], []), node)

    def visit_Call(self, node):
        receiver, method = _callee(node)
        self.generic_visit(node)
        if receiver == "client" and method in _READS:
            node.func.value = self._probe("reader", "skip a live read", node, node.func.value)
        elif receiver == "client" and method in _WRITES:
            node.func.value = self._probe("writer", "drop a precondition", node, node.func.value)
        elif method == "on_change":
            node.args[0] = self._probe("handler", "skip an enqueue", node, node.args[0])
        return node

    def visit_keyword(self, node):
        self.generic_visit(node)
        if node.arg in ("on_add", "on_update", "on_delete"):
            node.value = self._probe("handler", "skip an enqueue", node, node.value)
        elif node.arg == "if_unchanged" and getattr(node.value, "value", None) is True:
            node.value = self._probe("truth", "drop a precondition", node, node.value, ast.Constant(False))
        return node

    def _condition(self, test, *, dropped):
        self._truth_values.add(test)
        return self._truth("drop a condition", test, dropped=dropped)

    def _truth(self, change, node, *, dropped):
        return self._probe("truth", change, node, self.visit(node), ast.Constant(dropped))

    def _probe(self, probe, change, node, *arguments):
        code = " ".join(ast.get_source_segment(self._source, node).split())[:70].rstrip()
        name = f"{self._file}: {getattr(self._function, 'name', '')}: {change}: {code}"
        self._names[name] += 1
        name += f" ({self._names[name]})" if self._names[name] > 1 else ""
        self.mutants.append(Mutant(name, change, node.lineno))
        function = ast.Attribute(ast.Name("_probes_", ast.Load()), probe, ast.Load())
        return ast.copy_location(ast.Call(function, [ast.Constant(name), *arguments], []), node)


def _callee(node):
    """For `self._queue.add(key)`, "queue" and "add"."""
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return "", ""
    receiver = node.func.value
    return getattr(receiver, "attr", getattr(receiver, "id", "")).lstrip("_"), node.func.attr
