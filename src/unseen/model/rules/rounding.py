"""Bounds as they are stated. An extreme is someone's real value, so it is rounded outward."""

import math
from copy import copy
from dataclasses import replace
from typing import TypeVar

import numpy as np

from unseen.expressions.gregorian import DAY
from unseen.model.rules.conditions import in_range
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import FEW_VALUES, Rulebook
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number

Book = TypeVar("Book", bound=Rulebook)

_CROWD = 5  # a bound that so many examples reach is a limit, and no one's own value
_HOUR = 3600


def with_round_bounds(book: Book) -> Book:
    """A copy for people and files. New rows are still drawn within the real bounds."""
    rounded = copy(book)
    rounded.domains = dict(book.domains)
    for field in _measures(book):
        domain = book.domains[field]
        low, high = (outward(book, field, domain.low, -1), outward(book, field, domain.high, 1))
        rounded.domains[field] = replace(domain, low=low, high=high)

    def stated(rule: Rule) -> Rule:
        if rule.rounded:
            return replace(rule.rounded(), support=rule.support, stated=rule.stated)
        if rule.family is not Family.RANGE or (field := rule.fields[0]) not in book.domains:
            return rule
        if (domain := rounded.domains[field]) == book.domains[field]:
            return rule
        return replace(in_range(field, domain.low, domain.high, domain.step), support=rule.support)

    rounded.active, rounded.likely = list(map(stated, book.active)), list(map(stated, book.likely))
    return rounded


def outward(book: Rulebook, field: Field, bound: float, way: int) -> float:
    """`way` is -1 for a lower bound, and 1 for an upper one. It stays on the field's step."""
    low, high = book.span(field)
    if not math.isfinite(bound) or low >= high or _is_shared(book, field, bound):
        return bound
    step = book.domains[field].step if field in book.domains else field.unit
    target = round_end(field, bound, high - low, way)
    if step:
        target = bound + way * math.ceil(round(abs(target - bound) / step, 6)) * step
    target = float(field.rounded(np.array(target)))
    return (
        bound
        if target * bound < 0 and field.kind is Kind.NUMBER
        else min(target, _highest(book, field, high))
    )


def _is_shared(book: Rulebook, field: Field, bound: float) -> bool:
    """Whether a crowd has it. One person's value repeats too, in each of their rows."""
    values, counts = book.counts(field)
    least = _CROWD if len(values) <= FEW_VALUES else max(_CROWD, 2 * np.median(counts))
    return book.joined.isdisjoint(field.bases) and counts[values == bound].sum() >= least


def round_end(field: Field, value: float, width: float, way: int) -> float:
    """To two digits of the value, or of the range's `width`. A date goes to its month's end."""
    end = math.floor if way < 0 else math.ceil
    if field.kind is Kind.NUMBER and value and width:
        unit = 10.0 ** (math.floor(math.log10(min(abs(value), width))) - 1)
        return float(end(round(value / unit, 9)) * unit)
    day = DAY if field.kind is Kind.SECOND else 1
    if field.kind in (Kind.DAY, Kind.SECOND) and width > 90 * day:
        month = np.datetime64(int(value // day), "D").astype("M8[M]") + (way > 0)
        return float(month.astype("M8[D]").astype(int) * day - (way > 0))
    if field.kind is Kind.SECOND and width > 3 * _HOUR:
        unit = DAY if width > 3 * DAY else _HOUR
        return float((value // unit + (way > 0)) * unit - (way > 0))
    return value


def _measures(book: Rulebook) -> list[Field]:
    """The quantities that are a cell by themselves. Part of an id measures no one."""
    found = []
    for column in book.encoder.columns:
        for layout in column.layouts.values():
            pieces = [piece for piece in layout.pieces if piece.fields]
            is_amount = len(pieces) == 1 and isinstance(pieces[0], Number)
            is_labelled = any(map(str.isalpha, getattr(layout.pieces[0], "text", "")))
            if pieces and not is_labelled and (is_amount or isinstance(pieces[0], Moment)):
                found.append(pieces[0].fields[0])
    return [
        field
        for field in found
        if field not in book.unbounded | book.endless
        if field in book.domains and book.domains[field].values is None
    ]


def _highest(book: Rulebook, field: Field, high: float) -> float:
    """The most that its cells can hold."""
    is_own = field.kind is Kind.NUMBER and not field.is_view
    return max(book.ceiling(field), high) if is_own else math.inf
