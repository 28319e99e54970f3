"""From a tree to SQL, with no more brackets than it needs."""

import re
from collections.abc import Callable

from unseen.expressions.functions import BINDING
from unseen.expressions.parsing import KEYWORDS
from unseen.expressions.tree import (
    AcrossRows,
    Call,
    Column,
    Constant,
    Expr,
    Parent,
    Previous,
    is_call,
)

# SQLite reserves these as well, though they have no part in an expression.
_RESERVED = """
    add all alter autoincrement check commit constraint create default deferrable delete drop except
    foreign group having index insert intersect into join limit nothing on order primary raise
    references returning set table to transaction union unique update using values where
"""
_QUOTED = KEYWORDS | {*_RESERVED.split()}
_TIGHTEST = max(BINDING.values()) + 1

Naming = Callable[[str], str]
"""From a column's name to how it is written."""


def sql(expr: Expr, naming: Naming | None = None) -> str:
    """Its columns must have names of text, and it may hold no lookup.

    >>> from unseen.expressions.parsing import parse
    >>> print(sql(parse("((a)+(b*2)) not between [x y] and 'it''s'")))
    a + b * 2 NOT BETWEEN "x y" AND 'it''s'
    """
    if isinstance(expr, Column):
        return (naming or identifier)(expr.name)
    if isinstance(expr, Constant):
        return _literal(expr.value)
    if isinstance(expr, AcrossRows):
        return _across_rows(expr, naming)
    assert isinstance(expr, Call)
    name, arguments = expr.name, expr.arguments
    if name in BINDING:
        return _operation(expr, naming)
    texts = [sql(argument, naming) for argument in arguments]
    if name.startswith("cast as "):
        return f"CAST({texts[0]} AS {name.split()[-1].upper()})"
    if name in ("case", "case of"):
        words = ["CASE", *([texts.pop(0)] if name == "case of" else [])]
        words += (f"WHEN {a} THEN {b}" for a, b in zip(texts[::2], texts[1::2], strict=False))
        return " ".join([*words, *[f"ELSE {texts[-1]}"] * (len(texts) % 2), "END"])
    return f"{name}({', '.join(texts)})"


def identifier(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name.lower() not in _QUOTED
    return name if plain else '"' + name.replace('"', '""') + '"'


def _across_rows(expr: AcrossRows, naming: Naming | None) -> str:
    if isinstance(expr, Parent):
        return ".".join(map(naming or identifier, [*expr.path, expr.column]))
    if isinstance(expr, Previous):
        return f"previous({(naming or identifier)(expr.column)})"
    text = f"{expr.function}({sql(expr.term, naming) if expr.term else '*'})"
    return f"{text} FILTER (WHERE {sql(expr.condition, naming)})" if expr.condition else text


def _operation(expr: Call, naming: Naming | None, negation: str = "") -> str:
    name, [first, *others], binding = expr.name, expr.arguments, BINDING[expr.name]
    if _has_not_within(expr):
        assert isinstance(first, Call)
        return _operation(first, naming, "NOT ")
    if name == "not":
        return f"NOT {_operand(first, naming, binding)}"
    if name == "negative of":
        return f"-{_operand(first, naming, _TIGHTEST)}"
    left, word = _operand(first, naming, binding), negation + name.upper()
    if name == "in":
        return f"{left} {word} ({', '.join(sql(other, naming) for other in others)})"
    rights = [_operand(other, naming, binding + 1) for other in others]
    return f"{left} {word} " + (" AND " if name == "between" else f" {word} ").join(rights)


def _operand(expr: Expr, naming: Naming | None, least: int) -> str:
    text, binding = sql(expr, naming), _TIGHTEST
    if isinstance(expr, Call):
        binding = BINDING["in"] if _has_not_within(expr) else BINDING.get(expr.name, _TIGHTEST)
    elif text.startswith("-"):
        binding = BINDING["negative of"]
    return text if binding >= least else f"({text})"


def _has_not_within(expr: Call) -> bool:
    """As `a NOT IN (1, 2)` has."""
    return expr.name == "not" and is_call(expr.arguments[0], "between", "in", "like", "glob")


def _literal(value: float | str | None) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if value is None:
        return "NULL"
    return repr(value).replace("inf", "9e999")
