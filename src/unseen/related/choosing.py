"""Which givens a table is offered. A parent has few columns, but children have many totals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from typing import TypeVar

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.related.givens import FORMS, Source, Total
from unseen.related.tables import Link, Rows

Offered = TypeVar("Offered", Source, Total)

_ROWS = 500
_SPARE_ROWS = 4
_CLOSE = 0.003  # of what the row's own columns leave unexplained
_MOST_FACTORS, _MOST_KINDS = 8, 6
_MOST_CONDITIONAL = 120
_CHANCE_BREAKS = 8


def totals_over(
    link: Link, label: str, own: Sequence[Source], inherited: Sequence[Source]
) -> Iterator[Total]:
    """Over the children's own columns and their other parents', the simplest first."""
    numbers = [one for one in [*own, *inherited] if one.profile.is_number][:_MOST_FACTORS]
    kinds = [one for one in own if one.profile.is_category and one.profile.distinct <= _MOST_KINDS]
    yield from (Total(link, label, "sum", ((one, "{}"),)) for one in numbers)
    for way, one in product(("max", "min", "mean"), own):
        if one.profile.is_number or (one.profile.is_date and way != "mean"):
            yield Total(link, label, way, ((one, "{}"),))
    conditional = (
        Total(link, label, "sum" if factors else "count", factors, (kind, value))
        for factors in [(), *(((one, "{}"),) for one in numbers)]
        for kind in kinds
        for value in sorted(set(kind.profile.cells.tolist()))
        if not factors or factors[0][0] is not kind
    )
    yield from islice(conditional, _MOST_CONDITIONAL)
    rates = [(one, form) for one in numbers for form in _rate_forms(one)]
    for plain, count in (2, 0), (1, 1), (2, 1), (3, 0), (1, 2), (2, 2):
        for bare, rated in product(combinations(numbers, plain), combinations(rates, count)):
            factors = (*((one, "{}") for one in bare), *rated)
            if len({one for one, _ in factors}) == len(factors) and (
                plain + count < 4 or len(rates) <= 6
            ):
                yield Total(link, label, "sum", factors)


def recorded(
    rows: Rows, own: Sequence[Array], offered: Mapping[Total, Array], known: Sequence[Array]
) -> list[Total]:
    """The totals that the own columns are, or are computed from."""

    def is_eligible(total: Total) -> bool:
        if total.way in ("sum", "count"):
            return True
        low, high = (replace(total, way=way).values(rows) for way in ("min", "max"))
        # Where all siblings agree, or a date is only near theirs, the children follow the parent.
        equal = any(not (abs(values - offered[total]) > 0).any() for values in own)
        return bool((low < high).any()) and (equal or not total.is_extreme)

    eligible = {one: values for one, values in offered.items() if is_eligible(one)}
    chosen = telling(own, eligible, known)
    finer = {one: one.values(rows) for total in chosen for one in total.roundings()}
    return telling(own, finer, known) if len(finer) > len(chosen) else chosen


def telling(
    own: Sequence[Array], offered: Mapping[Offered, Array], known: Sequence[Array] = ()
) -> list[Offered]:
    """Those without which some own column is no sum or product of others, and with which it is.

    The `known` columns may be among those others.
    """
    chosen: list[Offered] = []
    for scale in (lambda values: values), _logarithms:
        scaled = {one: scale(values[:_ROWS]) for one, values in offered.items()}
        given, free = [scale(values[:_ROWS]) for values in known], list[Array]()
        for column in (scale(values[:_ROWS]) for values in own):
            free += [column] * (_misfit(column, given + free) > _CLOSE * _misfit(column, []))
        for column in free:
            others = given + [one for one in free if one is not column]
            with_chosen = _misfit(column, others + [scaled[one] for one in chosen])
            if with_chosen > _CLOSE * _misfit(column, others):
                chosen += [one for one in _explaining(column, others, scaled) if one not in chosen]
    return chosen


def bounded(own: Sequence[Array], totals: Array) -> bool:
    """Whether some own column caps these totals, as a bill does its payments, and not by chance."""
    others = np.random.Generator(np.random.PCG64(0)).permutation(totals)
    return any(
        not (totals > values + 1e-9).any() and (others > values).sum() >= _CHANCE_BREAKS
        for values in own
    )


def _explaining(
    column: Array, others: list[Array], offered: Mapping[Offered, Array]
) -> list[Offered]:
    close = _CLOSE * _misfit(column, others)
    misfits = {one: _misfit(column, [*others, values]) for one, values in offered.items()}
    if (least := min(misfits.values(), default=np.inf)) <= close:
        return [
            next(one for one, misfit in misfits.items() if misfit <= 1.2 * least + 1e-6 * close)
        ]
    # Several may be needed together, as credits and debits are.
    sums = [
        one
        for one in offered
        if isinstance(one, Source) or (one.way == "sum" and not one.factors[1:])
    ]
    if _misfit(column, others + [offered[one] for one in sums]) > close:
        return []
    for one in reversed(sums.copy()):
        if _misfit(column, others + [offered[kept] for kept in sums if kept is not one]) <= close:
            sums.remove(one)
    return sums


def _misfit(column: Array, sources: Sequence[Array]) -> float:
    """What least squares leaves over, on the rows that have everything."""
    rows = present(column)
    data = (
        np.array([column, *(one for one in sources if present(one[rows]).mean() > 0.3)]).T
        if rows.any()
        else np.empty((0, 1))
    )
    data = data[present(data).all(axis=1)]
    if len(data) < data.shape[1] + _SPARE_ROWS or (sources and not np.ptp(data[:, 0])):
        return np.inf if sources else 0
    data = data - data.mean(axis=0)
    scaled = data[:, 1:] / np.maximum(np.linalg.norm(data[:, 1:], axis=0), 1e-9)
    return float((data[:, 0] - scaled @ np.linalg.lstsq(scaled, data[:, 0], rcond=1e-9)[0]).std())


def _logarithms(values: Array) -> Array:
    return np.log(np.where(values == 0, np.nan, abs(values)))


def _rate_forms(source: Source) -> list[str]:
    values, forms = source.profile.real, list(FORMS)
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low < 0 or low == high or high > 100:
        return []
    return forms[1:3] if high <= 1 else forms[3:] * (low == 0 or low >= 5)
