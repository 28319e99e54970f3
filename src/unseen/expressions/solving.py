"""From an equality to a formula for one of its columns."""

from typing import Any

from unseen.expressions.functions import FUNCTIONS
from unseen.expressions.parsing import template
from unseen.expressions.tree import Call, Column, Constant, Expr, is_call, joined, operands, walk


def solve(condition: Expr, name: Any, unit: float = 0) -> Expr | None:
    """A value of the column that meets the condition, if the column occurs in it just once.

    A bound `abs(a - b) <= c` counts as an equality if c is within the column's `unit`. An equality
    that is one side of an OR is solved only where the other side fails.

    >>> from unseen.expressions.parsing import parse
    >>> from unseen.expressions.printing import sql
    >>> print(sql(solve(parse("total - ship = 2 * price"), "total")))
    2 * price + ship
    """
    column = Column(name)
    options = operands(condition, "or")
    own = [option for option in options if column in walk(option)]
    if len(own) != 1 or not (sides := _sides(own[0], unit)):
        return None
    formula = isolated(*sides, column) or isolated(*sides[::-1], column)
    if formula is None or len(options) <= 1:
        return formula
    others = joined("or", [option for option in options if option is not own[0]])
    return template("CASE WHEN NOT o THEN f ELSE x END", o=others, f=formula, x=column)


def isolated(side: Expr, other: Expr, column: Column) -> Expr | None:
    """From `side = other`, by undoing each function on the way down to the column."""
    if list(walk(side)).count(column) != 1 or column in walk(other):
        return None
    while isinstance(side, Call):
        at = next(at for at, expr in enumerate(side.arguments) if column in walk(expr))
        inverses = FUNCTIONS[side.name].inverses
        if at >= len(inverses) or not (inverse := inverses[at]):
            return None
        other = template(inverse, y=other, **dict(zip("ab", side.arguments, strict=False)))
        side = side.arguments[at]
    return other if side == column else None


def _sides(condition: Expr, unit: float) -> tuple[Expr, Expr] | None:
    if not isinstance(condition, Call):
        return None
    if condition.name in ("=", "is"):
        return condition.arguments[0], condition.arguments[1]
    if condition.name in ("<", "<=") and is_call(size := condition.arguments[0], "abs"):
        assert isinstance(size, Call)
        [gap], bound = size.arguments, condition.arguments[1]
        close = (
            isinstance(bound, Constant)
            and isinstance(bound.value, int | float)
            and bound.value <= unit
        )
        if close and isinstance(gap, Call) and gap.name == "-":
            return gap.arguments[0], gap.arguments[1]
    return None
