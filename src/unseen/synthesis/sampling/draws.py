"""The ways in which a field that no formula computes gets its value."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, div, keep_nulls, present
from unseen.model.rules.mends import completes_a_sum
from unseen.model.rules.rule import Family
from unseen.model.rules.rulebook import Rulebook
from unseen.synthesis.sampling.donors import Donors, Pools, Predictors
from unseen.synthesis.sampling.junctions import Part
from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.encoder import fingerprint
from unseen.tables.encoders.fields import Field, Kind, Records

_CLOSE = 0.5  # a field is drawn from an anchor if that leaves under this share of its spread
_COMPARED = 400  # how many examples anchors are compared on
_LOPSIDED = 3  # a value moves at most this many times as far one way as it can the other
TURNS_TO_ONE_ROW = 5
_WITHIN_THE_HOUR = 1200  # the most seconds by which a time moves at first

Changes = dict[Field, Array]


class FieldDraw(ABC):
    bases: Sequence[Field]
    least_width = 0
    """In narrower runs, the record keeps the value that it starts with."""


class Donated(FieldDraw):
    """Takes its value from a donor, which trees choose by the fields that are settled already."""

    def __init__(self, predictors: Predictors, bases: Sequence[Field], leading: Field) -> None:
        self.bases, self._leading, self._predictors = bases, leading, predictors
        self._book, self._real = predictors.book, predictors.book.records
        self.known: Sequence[Field] = ()

    @property
    @abstractmethod
    def donors(self) -> Donors: ...

    @abstractmethod
    def proposed(
        self, records: Records, donors: Array, rng: np.random.Generator, width: int, turn: int
    ) -> Changes:
        """`turn` counts the earlier proposals for these records, which broke some rule."""


class Copied(Donated):
    """A word, a category or tied cells, exactly as the donor has them."""

    @cached_property
    def donors(self) -> Donors:
        cells = self._real[self._leading]
        rows = np.arange(len(cells)) if len(self.bases) > 1 else np.flatnonzero(present(cells))
        is_label = self._leading not in self._book.quantities
        return self._predictors.donors(self.known, rows, cells[rows], is_label)

    def proposed(
        self, records: Records, donors: Array, rng: np.random.Generator, width: int, turn: int
    ) -> Changes:
        [first, *others] = self.bases
        if others:
            return {base: self._real[base].take(donors) for base in self.bases}
        return {first: _where_filled(self._real[first].take(donors), records[first])}


class Joined(Copied):
    """Ties that overlap, each from a real row that agrees with the others where they do."""

    def __init__(
        self, predictors: Predictors, bases: Sequence[Field], leading: Field, parts: Sequence[Part]
    ) -> None:
        super().__init__(predictors, bases, leading)
        self._parts, rows = parts, np.arange(self._real.count)
        self._groups = [
            np.unique(fingerprint(rows * 0.0, *shared), return_inverse=True)[1]
            for part in parts
            for shared in [[self._real[base] for column in part.shared for base in column.bases]]
        ]
        self._pools = [Pools(rows, groups, groups.max() + 1) for groups in self._groups]

    def proposed(
        self, records: Records, donors: Array, rng: np.random.Generator, width: int, turn: int
    ) -> Changes:
        """With each failure more parts come from one row, which keeps all the rules among them."""
        rows = [donors]
        for part, groups, pools in zip(
            *(own[1:] for own in (self._parts, self._groups, self._pools)), strict=True
        ):
            theirs = rows[part.parent]
            is_same = rng.random(len(donors)) < turn / TURNS_TO_ONE_ROW
            rows.append(np.where(is_same, theirs, pools.picked(groups.take(theirs), rng)))
        return {
            base: self._real[base].take(own)
            for part, own in zip(self._parts, rows, strict=True)
            for column in part.columns
            for base in column.bases
        }


@dataclass(frozen=True)
class GapAnchor:
    """A field from which another keeps a distance, or to which it keeps a ratio."""

    field: Field
    is_ratio: bool

    def offsets(self, values: Array, records: Records) -> Array:
        own = records[self.field]
        return values / np.where(own > 0, own, np.nan) if self.is_ratio else values - own

    def values(self, offsets: Array, records: Records) -> Array:
        own = records[self.field]
        return offsets * np.where(own > 0, own, np.nan) if self.is_ratio else offsets + own


class Between:
    """New values between the neighbours of a seen one. A value seen twice stays as it is."""

    def __init__(self, values: Array, most: float = np.inf) -> None:
        self.values = values
        self._seen, self._places, counts = np.unique(
            values, return_inverse=True, return_counts=True
        )
        self._seen = self._seen[present(self._seen)]
        self.repeats = counts[self._places] > 1
        below, above = np.diff(self._seen, prepend=np.nan), np.diff(self._seen, append=np.nan)
        # So the last ordinary value does not stray towards an outlier.
        rooms = np.minimum(below, np.fmin(_LOPSIDED * above, most))
        self._below = np.nan_to_num(rooms).take(self._places, mode="clip") if len(rooms) else values
        rooms = np.minimum(above, np.fmin(_LOPSIDED * below, most))
        self._above = np.nan_to_num(rooms).take(self._places, mode="clip") if len(rooms) else values

    def bounds(self, donors: Array, width: int) -> tuple[Array, Array]:
        """Each step of `width` takes in four times as many neighbours."""
        if width:
            places, reach = self._places.take(donors), 4 ** (width - 1)
            low, high = (self._seen.take(places + by, mode="clip") for by in (-reach, reach))
            return low, high
        values, moves = self.values.take(donors), ~self.repeats.take(donors)
        return values - moves * self._below.take(donors), values + moves * self._above.take(donors)


class Smoothed(Donated):
    """A quantity near the donor's, or as far from its anchor as the donor's is.

    Up to the width `held_until` it is the donor's own. A long identifier changes only its last
    `tail` digits at first, since the others may say who issued it.
    """

    def __init__(self, predictors: Predictors, field: Field, held_until: int, tail: int) -> None:
        super().__init__(predictors, [field], field)
        self._held_until = held_until
        self._tail = 10.0**tail
        gaps = filter(completes_a_sum, self._book.likely)
        self.sums = [rule.fields[1] for rule in gaps if rule.fields[0] is field]
        """Sums of other fields that it keeps a gap from. Those fields are drawn before it."""
        self._domain = self._book.domains[field]

    @cached_property
    def donors(self) -> Donors:
        values, anchors = self._real[self._leading], self._anchors
        rows = np.flatnonzero(present(values))
        cells = self._between[anchors[0]].values
        return self._predictors.donors(self.known, rows, cells[rows], False)

    def proposed(
        self, records: Records, donors: Array, rng: np.random.Generator, width: int, turn: int
    ) -> Changes:
        field, step = self._leading, self._domain.step
        values, width = self._real[field].take(donors), width - self._held_until
        # The best anchor has two turns in three.
        anchor = self._anchors[0 if turn % 3 < 2 else (1 + turn // 3) % len(self._anchors)]
        moved = self._near(anchor, donors, rng, width)
        if anchor:
            moved = anchor.values(moved, records)
            # A value such as 0 may come again and again, whatever the anchor is.
            is_fixed = self._between[None].repeats & ~self._between[anchor].repeats
            is_fixed &= anchor.field not in self.sums
            moved = np.where(is_fixed.take(donors) | ~present(moved), values, moved)
        if step and turn % 2:  # a category may have a coarser step than its field
            coarse = self._steps.take(donors)
            moved = values + np.round((moved - values) / coarse) * coarse
        elif step:
            moved = values + np.round((moved - values) / step) * step
        return {field: _where_filled(field.rounded(keep_nulls(moved, values)), records[field])}

    def _near(
        self, anchor: GapAnchor | None, donors: Array, rng: np.random.Generator, width: int
    ) -> Array:
        between, domain = self._between[anchor], self._domain
        if width < 0:
            return between.values.take(donors)
        low, high = between.bounds(donors, width)
        if not anchor and self._tail > 1 and width < 2:
            low = div(between.values.take(donors), self._tail) * self._tail
            high = low + self._tail - 1
        if not anchor and domain.unbounded and width:
            least, most = self._book.span(self._leading)
            high = np.minimum(most + max(most - least, domain.step) * 2**width, domain.high)
        return low + (high - low) * rng.random(len(donors))

    @cached_property
    def _steps(self) -> Array:
        """For each example, the field's step, times ten for each zero that the value ends in."""
        step = self._domain.step
        units = np.round(self._real[self._leading] / step)
        return step * 10.0 ** (units[:, None] % [10, 100, 1000] == 0).sum(axis=1)

    @cached_property
    def _between(self) -> dict[GapAnchor | None, Between]:
        field, values = self._leading, self._real[self._leading]
        most = _WITHIN_THE_HOUR if field.kind is Kind.SECOND else np.inf
        return {
            anchor: Between(anchor.offsets(values, self._real).round(9) if anchor else values, most)
            for anchor in {*self._anchors, None}
        }

    @cached_property
    def _anchors(self) -> list[GapAnchor | None]:
        """The closest first, where None stands for the plain value."""
        field, rules = self._leading, self._book.active + self._book.likely
        rows = np.flatnonzero(present(self._real[field]))
        sample = self._real.some(rows[:: 1 + len(rows) // _COMPARED])
        ruled = {
            other
            for r in rules
            if r.family is Family.GAP and field in r.fields
            for other in r.fields
        }
        ways = (False, True) if field.kind is Kind.NUMBER else (False,)
        anchors = (
            GapAnchor(other, way)
            for other in self.known
            if other.kind is field.kind
            for way in ways
        )
        looseness = {anchor: _looseness(anchor, sample[field], sample) for anchor in anchors}
        ranked = sorted(looseness, key=looseness.__getitem__)
        close = [anchor for anchor in ranked if looseness[anchor] < _CLOSE][:1]
        bound = [anchor for anchor in ranked if anchor.field in ruled and not anchor.is_ratio][:2]
        close = [GapAnchor(view, False) for view in self.sums[:1]] or close
        if field in self._book.endless:
            endless = (anchor for anchor in [*bound, *ranked] if anchor.field in self._book.endless)
            return [next(endless, None)]
        return list(dict.fromkeys([*close, *([None] if not close else []), *bound, None]))


class Character(FieldDraw):
    """One character of a code, from an example that has letters and digits at the same places.

    When draws have widened, it is any character that its place allows.
    """

    def __init__(self, book: Rulebook, code: Code, char: Field, least_width: int) -> None:
        self.bases, self.least_width, self._real = [char], least_width, book.records[char]
        self._allowed = np.array(book.domains[char].values or book.counts(char)[0])
        # In a hexadecimal code, it is chance which places have letters.
        is_hex = "".join(map(chr, self._allowed.astype(int))).lower() == "0123456789abcdef"
        self._kinds = book.code(code.kinds[0]) if code.kinds and not is_hex else None
        rows = np.flatnonzero(present(self._real))
        self._filled = self._real[rows]
        if self._kinds:
            self._pools = Pools(rows, book.records[self._kinds][rows], self._kinds.size)

    def proposed(self, records: Records, rng: np.random.Generator, width: int) -> Changes:
        [char] = self.bases
        if width > self.least_width or not self._kinds:
            choices = self._allowed if width > self.least_width else self._filled
            drawn = choices.take(rng.integers(len(choices), size=records.count))
            is_always_there = len(self._filled) == len(self._real)
            return {char: drawn if is_always_there else keep_nulls(drawn, records[char])}
        groups = records[self._kinds]
        drawn = self._real.take(self._pools.picked(groups, rng))
        return {
            char: np.where(
                self._pools.counts[groups], keep_nulls(drawn, records[char]), records[char]
            )
        }


def _where_filled(new: Array, old: Array) -> Array:
    """The new values, except that a blank stays blank."""
    return np.where(np.isnan(new + old), old, new)


def _looseness(anchor: GapAnchor, values: Array, records: Records) -> float:
    """How much of the values' spread, or of their variety, is left in their offsets."""
    offsets = anchor.offsets(values, records)
    usable = offsets > 0 if anchor.is_ratio else present(offsets)
    if usable.sum() < max(0.7 * len(values), 2):
        return np.inf
    both = np.sort([offsets[usable], values[usable]], axis=1)
    both = np.log(both) if anchor.is_ratio else both
    tenth = both.shape[1] // 10
    spreads = both[:, -1 - tenth] - both[:, tenth]
    varieties = 1 + (np.diff(both) > 1e-9).sum(axis=1)
    return float(min(spreads[0] / spreads[1] if spreads[1] else 1, 2 * varieties[0] / varieties[1]))
