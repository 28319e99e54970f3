"""Every function and operator. One entry here serves parsing, printing, evaluating and solving."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from unseen.expressions import arithmetic, logic
from unseen.expressions.arithmetic import in_floats, keeping_type, logarithm, rounding, to_whole
from unseen.expressions.arrays import Array
from unseen.expressions.check_digits.schemes import passing
from unseen.expressions.decimals import OPERATIONS, in_decimals
from unseen.expressions.gregorian import (
    DAY,
    add_months,
    days_of,
    month_of,
    month_start,
    whole_years,
)
from unseen.expressions.values import Numbers, Texts, Truth, Value, by_sqlite, truth_of
from unseen.expressions.zones import utc_offsets

JULIAN_1970 = 2440587.5
_MANY = 10_000


class Function(NamedTuple):
    apply: Callable[..., Value]
    arity: tuple[int, int] = 1, 1
    """The fewest and the most arguments."""
    inverses: tuple[str | None, ...] = ()
    """For each of the arguments a and b, SQL that gives it from the other and the result y."""
    sql: str | None = None
    """For one that SQLite lacks, the same in its SQL, on the arguments a, b and c."""


def _numeric(
    apply: Callable[..., Numbers], fewest: int = 1, *inverses: str | None, most: int = 0
) -> Function:
    def on_numbers(*values: Value) -> Numbers:
        return apply(*[value.as_numbers() for value in values])

    return Function(on_numbers, (fewest, most or fewest), inverses)


def _sqlite(name: str, fewest: int = 1, most: int = 1) -> Function:
    def apply(*values: Value) -> Value:
        return by_sqlite(f"{name}({', '.join(['{}'] * len(values))})", *values)

    return Function(apply, (fewest, most))


def _moment(name: str, of_seconds: Callable[[Array], Numbers], inverse: str) -> Function:
    """A column of dates needs no parsing."""

    def apply(value: Value, *modifiers: Value) -> Value:
        if isinstance(value, Texts) and value.seconds is not None and not modifiers:
            return of_seconds(value.seconds)
        return _sqlite(name).apply(value, *modifiers)

    return Function(apply, (1, _MANY), (inverse,))


def _calendar(apply: Callable[..., Array], count: int, sql: str) -> Function:
    """On days and months from 1970."""

    def on_numbers(*values: Value) -> Numbers:
        return Numbers(apply(*(value.as_numbers().values for value in values)), True, 0)

    return Function(on_numbers, (count, count), sql=sql)


def _negation(test: Callable[..., Truth]) -> Callable[..., Truth]:
    return lambda *values: test(*values).negated()


def _cast(value: Value, whole: bool) -> Numbers:
    if isinstance(value, Texts) and not value.amounts:
        value = by_sqlite(f"CAST({{}} AS {'INTEGER' if whole else 'REAL'})", value)
    own = to_whole(np.trunc)(value.as_numbers()) if whole else value.as_numbers()
    return Numbers(own.values, whole, own.places, own.computed, is_column=whole)


def _has_check_digit(texts: Value, scheme: Value) -> Truth:
    filled = ~texts.is_null
    passes = np.zeros(filled.shape, bool)
    [name] = scheme.as_texts().cells()
    passes[filled] = passing(name, texts.as_texts().values[filled].tolist())
    return Truth(lambda: passes, lambda: filled & ~passes)


def _utc_offset(zones: Value, seconds: Value) -> Numbers:
    return Numbers(utc_offsets(zones.as_texts().values, seconds.as_numbers().values), True, 0)


_PART = "CAST(strftime('%{}', {} * 86400, 'unixepoch') AS INTEGER)".format
_DATE = "strftime('%Y%m%d', {} * 86400, 'unixepoch')".format
_MONTHS_ON = (
    f"(julianday(a * 86400, 'unixepoch', 'start of month', {{}} || ' months') - {JULIAN_1970})"
).format

FUNCTIONS: Mapping[str, Function] = {
    "+": _numeric(arithmetic.add, 2, "y - b", "y - a"),
    "-": _numeric(arithmetic.subtract, 2, "y + b", "a - y"),
    "*": _numeric(arithmetic.multiply, 2, "1.0 * y / b", "1.0 * y / a"),
    "/": _numeric(arithmetic.divide, 2, "y * b", "1.0 * a / y"),
    "%": _numeric(arithmetic.remainder, 2),
    "negative of": _numeric(keeping_type(np.negative), 1, "-y"),
    "abs": _numeric(keeping_type(np.abs)),
    "sign": _numeric(lambda a: Numbers(np.sign(a.exact), True, 0)),
    "mod": _numeric(arithmetic.modulo, 2),
    "round": _numeric(rounding(0), 1, "y", most=2),
    "round, halves up": _numeric(rounding(1), most=2),
    "round, halves down": _numeric(rounding(-1), most=2),
    "floor": _numeric(to_whole(np.floor)),
    "ceil": _numeric(to_whole(np.ceil)),
    "trunc": _numeric(to_whole(np.trunc)),
    "pow": _numeric(in_floats(arithmetic.power), 2, "pow(y, 1.0 / b)", "ln(y) / ln(a)"),
    "sqrt": _numeric(in_floats(np.sqrt), 1, "y * y"),
    "exp": _numeric(in_floats(np.exp), 1, "ln(y)"),
    "ln": _numeric(logarithm(np.log), 1, "exp(y)"),
    "log": _numeric(logarithm(np.log10), most=2),
    "log10": _numeric(logarithm(np.log10), 1, "pow(10, y)"),
    "log2": _numeric(logarithm(np.log2), 1, "pow(2, y)"),
    "cast as integer": Function(partial(_cast, whole=True)),
    "cast as real": Function(partial(_cast, whole=False), inverses=("y",)),
    "cast as text": Function(lambda a: Texts(lambda: a.as_texts().values, is_column=True)),
    **{name: Function(partial(in_decimals, own), (2, 2)) for name, own in OPERATIONS.items()},
    # Comparisons and choices
    "=": Function(logic.equal, (2, 2)),
    "<>": Function(_negation(logic.equal), (2, 2)),
    "<=": Function(logic.at_most, (2, 2)),
    ">=": Function(logic.at_least, (2, 2)),
    "<": Function(_negation(logic.at_least), (2, 2)),
    ">": Function(_negation(logic.at_most), (2, 2)),
    "is": Function(logic.identical, (2, 2)),
    "is not": Function(_negation(logic.identical), (2, 2)),
    "between": Function(logic.between, (3, 3)),
    "in": Function(logic.among, (2, _MANY)),
    "and": Function(logic.every, (2, _MANY)),
    "or": Function(logic.some, (2, _MANY)),
    "not": Function(_negation(truth_of)),
    "case": Function(logic.case, (2, _MANY)),
    "case of": Function(logic.case_of, (3, _MANY)),
    "iif": Function(logic.case, (3, 3)),
    "coalesce": Function(logic.coalesce, (2, _MANY)),
    "nullif": Function(logic.nullif, (2, 2)),
    "min": Function(logic.extreme(_negation(logic.at_least)), (2, _MANY)),
    "max": Function(logic.extreme(logic.at_least), (2, _MANY)),
    # Dates
    "julianday": _moment("julianday", lambda s: Numbers(s / DAY + JULIAN_1970), "datetime(y)"),
    "unixepoch": _moment("unixepoch", lambda s: Numbers(s, True, 0), "datetime(y, 'unixepoch')"),
    "date": _sqlite("date", 1, _MANY),
    "time": _sqlite("time", 1, _MANY),
    "datetime": _sqlite("datetime", 1, _MANY),
    "strftime": _sqlite("strftime", 2, _MANY),
    "days_of": _calendar(
        days_of,
        3,
        "julianday(printf('%04d-01-01', a), (b - 1) || ' months', (c - 1) || ' days')"
        f" - {JULIAN_1970}",
    ),
    "month_of": _calendar(month_of, 1, f"12 * ({_PART('Y', 'a')} - 1970) + {_PART('m', 'a')} - 1"),
    "month_start": _calendar(month_start, 2, _MONTHS_ON("b")),
    "add_months": _calendar(
        add_months,
        2,
        f"min({_MONTHS_ON('b')} + {_PART('d', 'a')}, {_MONTHS_ON('(b + 1)')}) - 1",
    ),
    "whole_years": _calendar(whole_years, 2, f"floor(({_DATE('b')} - {_DATE('a')}) / 10000.0)"),
    "utc_offset": Function(_utc_offset, (2, 2)),
    # Text
    "||": Function(partial(by_sqlite, "{} || {}"), (2, 2)),
    "like": Function(partial(by_sqlite, "{} LIKE {}"), (2, 2)),
    "glob": Function(partial(by_sqlite, "{} GLOB {}"), (2, 2)),
    "lower": _sqlite("lower"),
    "upper": _sqlite("upper"),
    "length": _sqlite("length"),
    "substr": _sqlite("substr", 2, 3),
    "trim": _sqlite("trim", 1, 2),
    "ltrim": _sqlite("ltrim", 1, 2),
    "rtrim": _sqlite("rtrim", 1, 2),
    "replace": _sqlite("replace", 3, 3),
    "instr": _sqlite("instr", 2, 2),
    "printf": _sqlite("printf", 1, _MANY),
    "has_check_digit": Function(_has_check_digit, (2, 2)),
}

ALIASES = {
    "==": "=",
    "!=": "<>",
    "ceiling": "ceil",
    "power": "pow",
    "ifnull": "coalesce",
    "substring": "substr",
    "format": "printf",
}

BINDING = {
    "or": 1,
    "and": 2,
    "not": 3,
    **dict.fromkeys(["=", "<>", "is", "is not", "between", "in", "like", "glob"], 4),
    **dict.fromkeys(["<", "<=", ">", ">="], 5),
    **dict.fromkeys("+-", 6),
    **dict.fromkeys("*/%", 7),
    "||": 8,
    "negative of": 9,
}
"""How tightly each operator binds, as in SQLite."""
