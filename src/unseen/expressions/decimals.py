"""Exact arithmetic on numbers as text, for those with more digits than a float holds.

The functions have the names that SQLite's decimal extension gives them.
"""

from collections.abc import Callable
from decimal import Context, Decimal

import numpy as np

from unseen.expressions.values import Numbers, Texts, Value

Operation = Callable[[Decimal, Decimal], Decimal]
_EXACT = Context(prec=1000, traps=[])  # text that is no number gives NaN
OPERATIONS: dict[str, Operation] = {
    "decimal_add": _EXACT.add,
    "decimal_sub": _EXACT.subtract,
    "decimal_mul": _EXACT.multiply,
}


def computed(operation: Operation, first: str | None, second: str | None) -> str | None:
    """
    >>> computed(OPERATIONS["decimal_add"], "123456789012345678.50", "1")
    '123456789012345679.50'
    """
    if first is None or second is None:
        return None
    result = operation(_EXACT.create_decimal(first), _EXACT.create_decimal(second))
    return f"{result:f}" if result.is_finite() and abs(result.adjusted()) < _EXACT.prec else None


def in_decimals(operation: Operation, first: Value, second: Value) -> Texts:
    each = np.frompyfunc(lambda a, b: computed(operation, a, b), 2, 1)
    return Texts(lambda: np.asarray(each(_texts(first), _texts(second)), object))


def _texts(value: Value) -> np.ndarray:
    if not isinstance(value, Numbers):
        return value.as_texts().values
    if value.formatter:
        return value.formatter()
    form = "{}" if value.places is None else f"{{:.{value.places}f}}"
    texts = [form.format(number) if number == number else None for number in value.values.flat]
    return np.array(texts, object).reshape(value.values.shape)
