"""Constants as people write them: the shortest that the examples allow."""

from collections.abc import Iterator
from fractions import Fraction

from unseen.expressions.parsing import as_expr
from unseen.expressions.tree import Call, Constant, Expr, call
from unseen.expressions.values import places_of
from unseen.model.rules.conditions import places_in

_SMALL_DENOMINATORS = 3, 6, 7, 9, 12
_LONG_DIVISOR = 100  # from here on, x / 100 reads better than 0.01 * x


def simplest(low: float, high: float) -> Fraction:
    """
    >>> [str(simplest(x * 0.9999, x * 1.0001)) for x in (0.029001, 0.016667, 0.55556, 1 / 1200)]
    ['29/1000', '1/60', '5/9', '1/1200']
    """
    if low <= 0 <= high:
        return Fraction(0)
    middle = (low + high) / 2
    return next(
        (candidate for candidate in _by_length(middle) if low <= candidate <= high),
        Fraction(middle),
    )


def _by_length(value: float) -> Iterator[Fraction]:
    for digits in range(15):
        yield Fraction(f"{value:.{digits}e}")
        if digits or abs(value) < 0.1:
            yield 1 / Fraction(f"{1 / value:.{digits}e}")
        if digits == 2:
            yield from (Fraction(round(value * below), below) for below in _SMALL_DENOMINATORS)


def digits_in(number: float) -> int:
    return len(f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0"))


def times(factor: Fraction, expr: Expr | None) -> Expr:
    """A positive factor, as a decimal where that is short, and else as a division."""
    if expr is None:
        if places_of([float(factor)]) is None and factor.denominator < 10**4:
            return call("/", Constant(factor.numerator), Constant(float(factor.denominator)))
        return as_expr(float(factor))
    if factor == 1:
        return expr
    is_long = factor.numerator == 1 and factor.denominator >= _LONG_DIVISOR
    if is_long or digits_in(float(1 / factor)) + 1 < digits_in(float(factor)):
        return divided(expr, as_expr(float(1 / factor)))
    if places_of([float(factor)]) is None and factor.denominator in _SMALL_DENOMINATORS:
        above = times(Fraction(factor.numerator), expr)
        return divided(above, Constant(factor.denominator))
    return multiplied(as_expr(float(factor)), expr)


def multiplied(left: Expr, right: Expr) -> Expr:
    """Without brackets around a product on the right."""
    if isinstance(right, Call) and right.name == "*":
        return call("*", multiplied(left, right.arguments[0]), right.arguments[1])
    return call("*", left, right)


def divided(above: Expr, below: Expr) -> Expr:
    """SQL would drop the remainder of two whole numbers."""
    if places_in(above) == places_in(below) == 0:
        if isinstance(below, Constant) and isinstance(below.value, int):
            return call("/", above, Constant(float(below.value)))
        if isinstance(above, Constant) and isinstance(above.value, int):
            return call("/", Constant(float(above.value)), below)
        above = multiplied(Constant(1.0), above)
    return call("/", above, below)
