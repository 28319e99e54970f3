"""Simple questions on a row. As in SQL, the answer for a blank cell is neither yes nor no."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import template
from unseen.expressions.tree import Call, Expr, call
from unseen.expressions.tree import Column as Named
from unseen.synthesis.auditing.arithmetic import Sum
from unseen.synthesis.auditing.columns import ComparedColumn, Label, Quantity, Unit
from unseen.synthesis.auditing.comparison import Comparison
from unseen.synthesis.auditing.significance import DIRT

_FEWEST_ROWS = 10  # real ones, that have a value or a word
_MOST_OF_CELLS, _MOST_ACROSS = 600, 300
_MOST_VALUES, _MOST_WORDS = 12, 16  # of one column
_WORD = re.compile(r"[^\W\d_]{3,}")
_MOST_LISTED = 20  # categories in one condition
_SCREENED = 24  # rows on which one text is first looked for in another
_OFTEN = 0.25  # of the real rows
_AT_THE_END = 0.02  # with this share of the real rows at its highest or lowest, a range has an end
_OPPOSITES = {"=": "<>", "<": ">=", ">": "<=", "is": "is not"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


@dataclass(frozen=True, eq=False)
class Predicate:
    columns: tuple[str, ...]
    expr: Expr | None
    """None if SQL has no short way to ask it."""
    yes: Array
    no: Array
    is_on_part: bool = False
    is_by_degrees: bool = False
    """Whether it asks how large a number is."""
    is_fitted: bool = False
    """Whether its bound is merely where the real values happen to end."""
    label: Label | None = None
    """If it asks for one value of a cell or a part, that."""

    def negated(self) -> "Predicate":
        expr = self.expr
        if isinstance(expr, Call) and expr.name in _OPPOSITES:
            expr = call(_OPPOSITES[expr.name], *expr.arguments)
        elif isinstance(expr, Call):
            expr = expr.arguments[0] if expr.name == "not" else call("not", expr)
        return replace(self, expr=expr, yes=self.no, no=self.yes)


def on_cells(comparison: Comparison) -> list[Predicate]:
    """A wide table has fewer for each column."""
    most = max(_MOST_OF_CELLS // len(comparison.columns), 2)
    return [
        predicate
        for column in comparison.columns
        for predicate in islice(_on_column(comparison, column), most)
    ]


def across_cells(
    comparison: Comparison, pairs: Sequence[tuple[Quantity, Quantity]], sums: Sequence[Sum]
) -> list[Predicate]:
    found = [
        *(predicate for own in sums for predicate in _adding_up(comparison, own)),
        *containing(comparison),
        *_same_words(comparison),
        *(predicate for pair in pairs for predicate in _orders(comparison, *pair)),
    ]
    return found[:_MOST_ACROSS]


def widened(comparison: Comparison, given: Predicate, broken: Predicate) -> Predicate:
    """A condition on one category, with all the others that never have the `broken` answer.

    So the rule also binds the categories that are too small to show it by themselves.
    """
    if not (label := given.label) or given.is_by_degrees or label.column in broken.columns:
        return given
    rows = comparison.is_real & (label.codes >= 0)
    hits, counts = (
        np.bincount(label.codes[rows & own], minlength=len(label.values))
        for own in (broken.yes, broken.yes | broken.no)
    )
    is_bound = (counts > 0) & (hits <= DIRT * counts)
    is_bound[label.codes[rows & given.yes]] = True
    bound, free = np.flatnonzero(is_bound), np.flatnonzero(~is_bound & (counts > 0))
    # Where the other answer is rare in any case, a small category lacks it by chance.
    if not len(free) or hits[free].sum() < _OFTEN * counts[free].sum():
        return given
    if not 1 < min(len(bound), len(free)) <= _MOST_LISTED:
        return given
    listed = bound if len(bound) <= len(free) else free
    expr = call("in", label.expr, *(label.constant(label.values[code]) for code in listed.tolist()))
    found = _asked(given.columns, expr, np.isin(label.codes, listed), given.yes | given.no)
    found = replace(found, is_on_part=label.is_part)
    return found if listed is bound else found.negated()


def _asked(columns: tuple[str, ...], expr: Expr | None, yes: Array, known: Array) -> Predicate:
    return Predicate(columns, expr, yes & known, ~yes & known)


def _by_degrees(columns: tuple[str, ...], expr: Expr, yes: Array, known: Array) -> Predicate:
    return replace(_asked(columns, expr, yes, known), is_by_degrees=True)


def _on_column(comparison: Comparison, column: ComparedColumn) -> Iterator[Predicate]:
    """The most telling come first."""
    names, null = (column.name,), column.is_null
    if null.any():
        yield Predicate(names, template("x IS NULL", x=Named(column.name)), null, ~null)
    if column.quantity and column.quantity.unit is Unit.NUMBER:
        yield from _on_number(comparison, column, column.quantity)
    if not column.goes_on:
        yield from _on_values(comparison, column.whole, column.is_within_range)
    if column.is_text:
        yield from _on_words(comparison, column.whole)
    for part in column.parts[:1] if column.is_text else column.parts:
        yield from _on_values(comparison, part, True)


def _on_number(
    comparison: Comparison, column: ComparedColumn, own: Quantity
) -> Iterator[Predicate]:
    values, known = own.values, present(own.values)
    real = values[known & comparison.is_real]
    if (values < 0).any():
        yield _by_degrees(own.columns, template("x < 0", x=own.expr), values < 0, known)
    places = round(-np.log10(own.step))
    if (finer := abs(values.round(places) - values) > 1e-6 * own.step + 1e-12 * abs(values)).any():
        yield _asked(own.columns, template("x = round(x, n)", x=own.expr, n=places), ~finer, known)
    if len(real) and not column.goes_on and not comparison.is_later:
        for sign, end, beyond in ("<", real.min(), np.less), (">", real.max(), np.greater):
            if (real == end).mean() >= _AT_THE_END and (outside := beyond(values, end)).any():
                yield _asked(own.columns, call(sign, own.expr, own.constant(end)), outside, known)


def _on_values(comparison: Comparison, label: Label, usable: Array | bool) -> Iterator[Predicate]:
    real = label.codes[: comparison.real_count]
    counts, known = np.bincount(real[real >= 0]), (label.codes >= 0) & usable
    common = np.argsort(-counts, kind="stable")[
        : _MOST_VALUES if len(counts) > 2 else len(counts) - 1
    ]
    for code in common[counts[common] >= _FEWEST_ROWS].tolist():
        asked = _asked((label.column,), label.equal_to(code), label.codes == code, known)
        is_number = not label.is_part and not comparison.by_name[label.column].is_text
        yield replace(asked, is_on_part=label.is_part, is_by_degrees=is_number, label=label)


def _on_words(comparison: Comparison, label: Label) -> Iterator[Predicate]:
    """Words that several different cells have, or begin with."""
    real, rows, cells = label.codes[: comparison.real_count], Counter[str](), Counter[str]()
    for text, count in zip(label.values, np.bincount(real[real >= 0]).tolist(), strict=False):
        words = _WORD.findall(start := str(text)[:200])
        first = [f"{word}*" for word in words[:1] if start.startswith(word)]
        patterns = dict.fromkeys([*(f"*{word}*" for word in words), *first], count)
        rows.update(patterns)
        cells.update(patterns.keys())
    common = (
        pattern
        for pattern, count in rows.most_common()
        if count >= _FEWEST_ROWS and cells[pattern] > 1 and rows[f"*{pattern}"] != count
    )
    for pattern in islice(common, _MOST_WORDS):
        has, word = str.__contains__ if pattern[0] == "*" else str.startswith, pattern.strip("*")
        found = np.array([*(has(str(text), word) for text in label.values), False])[label.codes]
        expr = template("x GLOB pattern", x=label.expr, pattern=pattern)
        yield replace(_asked((label.column,), expr, found, label.codes >= 0), is_on_part=True)


def _adding_up(comparison: Comparison, own: Sum) -> Iterator[Predicate]:
    """Decimals may be off by one in the last place, since each part was rounded."""
    rest, step = own.rest.values, max(own.total.step, 1e-6)
    room = step if step < 1 else 0
    fits = abs(rest) <= room + step / 100
    if fits[comparison.is_real & present(rest)].mean() >= _OFTEN:
        sql = "abs(x - parts) <= room" if room else "x = parts"
        expr = template(sql, x=own.total.expr, parts=own.parts, room=room)
        yield _asked(own.rest.columns, expr, fits, present(rest))


def _orders(comparison: Comparison, one: Quantity, other: Quantity) -> Iterator[Predicate]:
    """Only where the two ranges overlap, since otherwise the order says nothing."""
    known = present(one.values + other.values)
    first, second = (own.values[known & comparison.is_real] for own in (one, other))
    if len(first) < _FEWEST_ROWS or first.max() < second.min() or second.max() < first.min():
        return
    sides = (one.expr, other.expr) if one.step == other.step else (one.number, other.number)
    columns = one.columns + other.columns
    yield _by_degrees(columns, call("<", *sides), one.values < other.values, known)
    yield _by_degrees(columns, call(">", *sides), one.values > other.values, known)
    if (first == second).mean() >= _AT_THE_END:
        yield _by_degrees(columns, call("=", *sides), one.values == other.values, known)


def _same_words(comparison: Comparison) -> Iterator[Predicate]:
    """For columns that have much the same values, as the two teams of a match do."""
    texts = [column for column in comparison.columns if column.is_text and column.distinct > 2]
    words = {column: {*column.whole.values[: column.distinct]} for column in texts}
    for one, other in combinations(texts, 2):
        if 2 * len(words[one] & words[other]) > min(one.distinct, other.distinct):
            first, second = _texts(one.whole), _texts(other.whole)
            expr, known = (
                call("=", one.whole.expr, other.whole.expr),
                ~(one.is_null | other.is_null),
            )
            yield _asked((one.name, other.name), expr, first == second, known)


def containing(comparison: Comparison) -> Iterator[Predicate]:
    """Whether one cell has another's letters and digits within it, as a slug has a title's."""
    varied = [column for column in comparison.columns if column.distinct >= _FEWEST_ROWS]
    varied = [column for column in varied if not column.is_measure]
    bare = {
        column: np.array([*(_bare(value) for value in column.whole.values), ""], object)[
            column.whole.codes
        ]
        for column in varied
    }
    for outer in (column for column in varied if column.is_text):
        for inner in (column for column in varied if column is not outer):
            known = ~(outer.is_null | inner.is_null)
            some = np.flatnonzero(known & comparison.is_real)
            some = some[:: 1 + len(some) // _SCREENED]
            pairs = zip(bare[outer][some], bare[inner][some], strict=True)
            if sum(len(part) > 2 and part in whole for whole, part in pairs) <= len(some) / 2:
                continue
            has = np.fromiter(map(str.__contains__, bare[outer], bare[inner]), bool)
            plainly = map(str.__contains__, _texts(outer.whole), _texts(inner.whole))
            is_plain = (np.fromiter(plainly, bool) == has)[known & comparison.is_real].all()
            expr = template("instr(a, b) > 0", a=Named(outer.name), b=Named(inner.name))
            yield _asked((outer.name, inner.name), expr if is_plain else None, has, known)


def _texts(label: Label) -> Array:
    return np.array([*map(_text, label.values), ""], object)[label.codes]


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.0f}"


def _bare(value: str | float) -> str:
    return re.sub(r"[\W_]", "", _text(value).casefold())
