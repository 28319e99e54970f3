"""Imports `unseen` with a switch around each threshold and special case, for the ablation.

Three things get a switch: a comparison with a threshold, a condition that is named `is_...` or
`has_...`, and a statement that proposes a formula or files a rule.
"""

import ast
import re
import sys
from collections import Counter
from importlib.machinery import PathFinder, SourceFileLoader

import numpy as np

PARTS = "tables", "learning", "synthesis"
NOT_MEASURED = "unseen.learning.notable"  # it chooses what `explain` shows, which tests judge
_PROPOSES = re.compile(r"\(?yield|facts\.(judge|\w+\.append)\(|\(facts\.")

places = []
"""For each switch, its module, line and code."""
forced = {}
"""By switch, the outcome that stands in for its own."""
outcomes = Counter()
"""By switch and outcome, how often it came."""


def switch(number, outcome):
    is_array = isinstance(outcome, np.ndarray)
    if number in forced:
        is_numpy = is_array or isinstance(outcome, np.bool_)
        return np.full(outcome.shape, forced[number])[()] if is_numpy else forced[number]
    outcomes[number, True] += bool(outcome.any() if is_array else outcome)
    outcomes[number, False] += not (outcome.all() if is_array else outcome)
    return outcome


def is_statement(number):
    """Whether the switch runs a statement, which is taken out by holding it at False."""
    return bool(_PROPOSES.match(places[number][2]))


def _is_threshold(node):
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float) and node.value > 1e-5 and node.value not in (1, 2)
    return isinstance(node, ast.Name) and bool(re.fullmatch(r"_?[A-Z][A-Z_]+", node.id))


def _has_threshold(node):
    return any(
        isinstance(part, ast.Compare)
        and isinstance(part.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
        and any(map(_is_threshold, ast.walk(part)))
        for part in ast.walk(node)
    )


class _Switching(ast.NodeTransformer):
    def __init__(self, module):
        self._module = module

    def _switched(self, outcome, shown):
        places.append((self._module, shown.lineno, ast.unparse(shown)))
        number = ast.Constant(len(places) - 1)
        return ast.Call(ast.Name("__switch__", ast.Load()), [number, outcome], [])

    def visit_Compare(self, node):
        return self._switched(node, node) if _has_threshold(node) else node

    def visit_Assign(self, node):
        is_named = re.fullmatch(r"(is|has)_\w+", ast.unparse(node.targets[0]))
        if is_named and not _has_threshold(node) and isinstance(node.value, ast.BoolOp | ast.Call):
            node.value = self._switched(node.value, node)
            return node
        return self.generic_visit(node)

    def visit_Expr(self, node):
        if _PROPOSES.match(ast.unparse(node)) and ".learning." in self._module:
            return ast.If(self._switched(ast.Constant(True), node), [self.generic_visit(node)], [])
        return self.generic_visit(node)


class _Loader(SourceFileLoader):
    def exec_module(self, module):
        tree = _Switching(module.__name__).visit(ast.parse(self.get_source(module.__name__)))
        module.__switch__ = switch
        exec(compile(ast.fix_missing_locations(tree), self.path, "exec"), module.__dict__)


class _Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if not name.startswith(tuple(f"unseen.{part}." for part in PARTS)) or name == NOT_MEASURED:
            return None
        if spec := super().find_spec(name, path, target):
            spec.loader = _Loader(name, spec.origin)
        return spec


def install():
    assert "unseen" not in sys.modules, "it is imported already, without switches"
    sys.meta_path.insert(0, _Finder)
