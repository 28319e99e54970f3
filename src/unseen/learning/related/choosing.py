"""Choosing the joined columns that are worth learning from. Children have very many totals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from typing import TypeVar

import numpy as np

from unseen.expressions.arrays import Array, least_squares, or_zero, present
from unseen.learning.facts import DIRT
from unseen.learning.formulas.proposals import FEWEST_ROWS
from unseen.learning.formulas.screening import addends
from unseen.learning.order import unit_factor
from unseen.model.related.joins import FORMS, Source, Total
from unseen.model.trees import ranks
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows

Offered = TypeVar("Offered", bound=Source | Total)

_ROWS = 500
# How closely a total must match, as a share of the column's spread. Rounded parts add up only
# nearly.
_CLOSENESS = 1e-7, 1e-4, 0.003
_MOST_FACTORS, _MOST_KINDS = 8, 6
_MOST_CONDITIONAL = 120
_CHANCE_BREAKS = 8  # a cap counts only if so many shuffled totals would exceed it
_FEWEST_TO_CORRELATE, _MOST_CORRELATED = 50, 3
_CORRELATED, _STANDARD_ERRORS = 0.25, 4  # a correlation counts if it is above both


def totals_over(
    foreign_key: ForeignKey,
    labels: tuple[str, ...],
    own: Sequence[Source],
    inherited: Sequence[Source],
) -> Iterator[Total]:
    """Over the children's own columns and their other parents', the simplest first."""
    numbers = [source for source in [*own, *inherited] if source.profile.is_number][:_MOST_FACTORS]
    kinds = [
        source
        for source in own
        if source.profile.is_category and source.profile.distinct <= _MOST_KINDS
    ]
    yield from (Total(foreign_key, labels, "sum", ((source, "{}"),)) for source in numbers)
    for way, own_source in product(("max", "min", "avg"), own):
        if own_source.profile.is_number or (own_source.profile.is_date and way != "avg"):
            yield Total(foreign_key, labels, way, ((own_source, "{}"),))
    conditional = (
        Total(foreign_key, labels, "sum" if factors else "count", factors, (kind, value))
        for factors in [(), *(((source, "{}"),) for source in numbers)]
        for kind in kinds
        for value in sorted(set(kind.profile.cells.tolist()))
        if not factors or factors[0][0] is not kind
    )
    yield from islice(conditional, _MOST_CONDITIONAL)
    rates = [(source, form) for source in numbers for form in rate_forms(source)]
    for plain, count in (2, 0), (1, 1), (2, 1), (3, 0), (1, 2), (2, 2):
        for bare, rated in product(combinations(numbers, plain), combinations(rates, count)):
            factors = (*((source, "{}") for source in bare), *rated)
            if len({source for source, _ in factors}) == len(factors) and (
                plain + count < 4 or len(rates) <= 6
            ):
                yield Total(foreign_key, labels, "sum", factors)


def recorded(
    rows: Rows, own: Sequence[Array], offered: Mapping[Total, Array], known: Sequence[Array]
) -> list[Total]:
    """The totals that the own columns are, or are computed from."""

    def is_copied(total: Total) -> bool:
        gaps = (values - offered[total] for values in own)
        return any((gap == 0).sum() >= FEWEST_ROWS and not (abs(gap) > 0).any() for gap in gaps)

    def is_eligible(total: Total) -> bool:
        if total.way in ("sum", "count"):
            return True
        # Where all siblings agree, or a date is only near theirs, the children follow the parent.
        low, high = (replace(total, way=way).values(rows) for way in ("min", "max"))
        differ = (low < high).sum() > DIRT * present(low).sum()
        return bool(differ) and (not total.is_extreme or is_copied(total))

    eligible = {total: values for total, values in offered.items() if is_eligible(total)}
    chosen = telling(own, eligible, known)
    finer = {rounded: rounded.values(rows) for total in chosen for rounded in total.roundings()}
    chosen = telling(own, finer, known) if len(finer) > len(chosen) else chosen
    # A copied first or last date is kept even if the fit passed it over. That happens when rows
    # without children hold some other date in the column.
    return chosen + [total for total in eligible if total.is_extreme and total not in chosen]


def telling(
    own: Sequence[Array], offered: Mapping[Offered, Array], known: Sequence[Array] = ()
) -> list[Offered]:
    """The offered columns that an own column needs in order to be a sum or a product of others.

    The `known` columns may be among those others.
    """
    chosen: list[Offered] = []
    for scale in np.asarray, _logarithms:
        scaled = [scale(values[:_ROWS]) for values in offered.values()]
        joined, free = [scale(values[:_ROWS]) for values in known], list[Array]()
        # A column that the row's other columns explain, such as net plus tax, needs no join.
        for column in (scale(values[:_ROWS]) for values in own):
            if _needed(column, joined + free, []) is None:
                free.append(column)
        for column in free:
            others = joined + [other for other in free if other is not column]
            found = [[*offered][at] for at in _needed(column, others, scaled) or ()]
            # Several simple totals may be needed together, as credits and debits are. Several
            # products can fit almost anything, so they are refused.
            if len(found) == 1 or all(map(_is_simple, found)):
                chosen += found
    return list(dict.fromkeys(chosen))


def bearing_on(
    own: Sequence[Array], offered: Mapping[Source, Array], known: Sequence[Array]
) -> list[Source]:
    """The offered columns that explain much of an own one, beyond what the `known` ones do.

    This finds the inputs of a formula with cases, which is no plain sum or product.
    """
    if not own or not offered or len(own[0]) < _FEWEST_TO_CORRELATE:
        return []
    step, chosen = 1 + len(own[0]) // _ROWS, list[Source]()
    tested = ranks(np.array([*own, *offered.values()]).T[::step])
    tested -= tested.mean(axis=0)
    while len(chosen) < _MOST_CORRELATED:
        given = [np.ones(len(own[0])), *known, *(offered[source] for source in chosen)]
        ranked = ranks(np.array(given).T[::step])
        left = tested - ranked @ least_squares(ranked, tested)
        # A column that is all but explained has only noise left, which must not be scaled up.
        left /= np.maximum(
            np.linalg.norm(left, axis=0), 0.1 * np.linalg.norm(tested, axis=0) + 1e-9
        )
        correlations = abs(left[:, : len(own)].T @ left[:, len(own) :]).max(axis=0)
        best = [*offered][correlations.argmax()]
        # Rows that share an ancestor are no independent evidence.
        count = min(len(tested), len(best.profile.cells))
        if correlations.max() < max(_CORRELATED, _STANDARD_ERRORS / count**0.5):
            break
        chosen.append(best)
    return chosen


def bounded(own: Sequence[Array], totals: Array) -> bool:
    """Whether some own column caps these totals, as a bill does its payments, and not by chance."""
    others = np.random.Generator(np.random.PCG64(0)).permutation(totals)
    # The cap may be in other units, as a budget of hours is for minutes.
    ratios = (np.fmax.reduce(totals / np.where(values > 0, values, np.nan)) for values in own)
    caps = (values * (unit_factor(ratio) or 1) for values, ratio in zip(own, ratios, strict=True))
    return any(
        not (totals > cap + 1e-9).any() and (others > cap).sum() >= _CHANCE_BREAKS for cap in caps
    )


def _needed(column: Array, others: Sequence[Array], offered: Sequence[Array]) -> list[int] | None:
    """The places of those offered that make the column a sum, with the others. None if none do."""
    rows = present(column)
    if rows.sum() < FEWEST_ROWS or not np.ptp(column[rows]):
        return []
    if not others and not offered:
        return None
    columns = or_zero(np.array([*others, *offered]).T[rows])
    # Of several that fit, the row's own columns come first, and then the simplest.
    prices = np.r_[np.ones(len(others)), np.linspace(1.2, 1.5, len(offered))]
    *finer, loosest = (share * float(column[rows].std()) for share in _CLOSENESS)
    if not (rough := addends(column[rows], columns, prices, loosest)):
        return None
    found = (addends(column[rows], columns, prices, error) for error in finer)
    return [at - len(others) for at in next(filter(None, found), rough) if at >= len(others)]


def _is_simple(join: Source | Total) -> bool:
    return isinstance(join, Source) or (join.way in ("sum", "count") and len(join.factors) <= 1)


def _logarithms(values: Array) -> Array:
    return np.log(np.where(values == 0, np.nan, abs(values)))


def rate_forms(source: Source) -> list[str]:
    """The ways in which it may be a discount or a surcharge."""
    values, forms = source.profile.real, list(FORMS)
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low < 0 or low == high or high > 100:
        return []
    if high <= 1:
        return forms[1:3]
    return forms[3:] if low == 0 or low >= 5 else []
