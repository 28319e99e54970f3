"""The sampler's steps. Each changes one thing in every record of a batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array, div, or_zero, present
from unseen.records.fields import Field, Records
from unseen.rulebook.rulebook import SAMPLE, Rulebook

_BINS = 8
_ROWS_PER_GROUP = 8
_MOST_NEIGHBOURS = 3
_COMMON = 0.01  # a value with such a share is there for a reason, as 0 often is

Changes = dict[Field, Array]


class Move(ABC):
    bases: Sequence[Field]
    least_daring = 0

    @abstractmethod
    def proposed(
        self, records: Records, rng: np.random.Generator, daring: int
    ) -> tuple[Changes, Array | None]:
        """New arrays, and for each record any partner whose change must be kept with it."""


@dataclass
class Swap(Move):
    """Records that are alike in the neighbouring fields trade a value.

    A trade is kept for both or neither, so every value keeps its share exactly.
    """

    bases: Sequence[Field]
    neighbours: Sequence[Field]
    anchor: Field | None = None
    """Where there is one, the distance from it is traded."""
    least_daring: int = 0

    def proposed(
        self, records: Records, rng: np.random.Generator, daring: int
    ) -> tuple[Changes, Array]:
        groups = np.isnan(records[self.bases[0]])
        for view in self.neighbours[: max(0, len(self.neighbours) - daring // 2)]:
            groups = groups * view.size + records[view]
        partners = _partners(groups, rng)
        changes = {base: records[base].take(partners) for base in self.bases}
        if self.anchor:
            [base], anchors = self.bases, records[self.anchor]
            changes[base] = base.rounded(changes[base] + or_zero(anchors - anchors.take(partners)))
        return changes, partners


class Nudge(Move):
    """A quantity moves about as far as the examples next to it are, and further with daring."""

    def __init__(
        self, book: Rulebook, field: Field, least_daring: int, held_digits: int = 0
    ) -> None:
        self.bases, self.least_daring, self._tail = [field], least_daring, 10.0**held_digits
        self._seen, counts = book.counts(field)
        self._common = counts >= max(3, _COMMON * counts.sum())
        self._domain, self._unbounded = book.domains[field], field in book.unbounded

    def proposed(
        self, records: Records, rng: np.random.Generator, daring: int
    ) -> tuple[Changes, None]:
        [field], seen, step = self.bases, self._seen, self._domain.step
        values, daring = records[field], daring - self.least_daring
        places, reach = seen.searchsorted(values).clip(0, len(seen) - 1), 4**daring
        low, high = seen.take(places - reach, mode="clip"), seen.take(places + reach, mode="clip")
        if self._tail > 1 and daring < 2:
            low = div(values, self._tail) * self._tail
            high = low + self._tail - 1
        if self._unbounded and daring:
            high = np.minimum(seen[-1] + max(np.ptp(seen), step) * 2**daring, self._domain.high)
        moved = low + (high - low) * rng.random(records.count)
        if step:
            moved = values + np.round((moved - values) / step) * step
        staying = ~present(values) | (self._common[places] & (not daring))
        return {field: np.where(staying, values, field.rounded(moved))}, None


@dataclass
class Redraw(Move):
    """A character of a code becomes any that its place allows."""

    bases: Sequence[Field]
    allowed: Array
    least_daring: int

    def proposed(
        self, records: Records, rng: np.random.Generator, daring: int
    ) -> tuple[Changes, None]:
        [char] = self.bases
        return {char: rng.choice(self.allowed, records.count) + 0 * records[char]}, None


class Neighbourhood:
    """Which fields tell most about each other, from coarse bins of them."""

    def __init__(self, book: Rulebook, fields: Sequence[Field]) -> None:
        self._bins = {one: _binned(book, one) for one in fields}
        self._codes = {one: book.records[view][:SAMPLE] for one, view in self._bins.items()}

    def of(self, field: Field, excluded: set[Field], values: Array | None = None) -> list[Field]:
        """Views for a few fields that together predict this one, or these values for it."""
        own = (
            self._codes[field]
            if values is None
            else _bin_edges(values).searchsorted(values)[:SAMPLE]
        )
        count, chosen = len(own), list[Field]()
        groups, others = (
            np.zeros(count, int),
            [one for one in self._bins if excluded.isdisjoint(one.bases)],
        )
        cost = _cost(own, groups)
        while len(chosen) < _MOST_NEIGHBOURS and others:
            costs = [_cost(own, groups * self._bins[one].size + self._codes[one]) for one in others]
            if min(costs) >= cost:
                break
            cost, best = min(costs), others.pop(int(np.argmin(costs)))
            chosen.append(self._bins[best])
            groups = np.unique(groups * chosen[-1].size + self._codes[best], return_inverse=True)[1]
        return chosen


def _partners(groups: Array, rng: np.random.Generator) -> Array:
    """Pairs within groups, for records in random order: a group is cut, and each part mirrored."""
    count, most = len(groups), groups.max(initial=0)
    places = np.arange(count)
    if not most:
        cut = rng.integers(count + 1)
        return np.concatenate([places[:cut][::-1], places[cut:][::-1]])
    groups = groups.astype(np.min_scalar_type(int(most)))  # small integers sort in linear time
    order = np.argsort(groups, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(groups.take(order))) + 1, count)
    cuts = rng.integers(np.append(0, ends[:-1]), ends)
    bounds = np.append(0, np.column_stack([cuts, ends]))
    partners = np.empty(count, int)
    partners[order] = order.take((bounds[:-1] + bounds[1:] - 1).repeat(np.diff(bounds)) - places)
    return partners


def _binned(book: Rulebook, field: Field) -> Field:
    values, counts = book.counts(field)
    if field not in book.quantities or len(values) <= _BINS:
        if len(values) <= book.records.count // _ROWS_PER_GROUP + _BINS and len(values) <= 200:
            return book.code(field)
        edges = np.sort(values[np.argsort(-counts, kind="stable")[: _BINS // 2]])
        edges = np.concatenate([edges - 0.25, edges + 0.25])
    else:
        edges = _bin_edges(book.records[field])
    edges = np.append(np.sort(edges), np.inf)  # so that NaN has a bin of its own
    return field.view("bin", field.kind, edges.searchsorted, size=len(edges) + 1)


def _bin_edges(values: Array) -> Array:
    filled = values[present(values)]
    return np.unique(np.quantile(filled, np.arange(1, _BINS) / _BINS)) if len(filled) else filled


def _cost(codes: Array, groups: Array) -> float:
    """How badly each code is predicted by the others of its group, so small groups gain nothing."""
    size = codes.max() + 1
    joint = groups * size + codes
    prior = np.bincount(codes)[codes] / len(codes)
    odds = (np.bincount(joint)[joint] - 1 + 4 * prior) / (np.bincount(groups)[groups] + 3)
    return float(-np.log(odds).sum()) + 3 * (groups.max() > 0)
