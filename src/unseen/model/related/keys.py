"""The keys of a related table, declared or learnt, and how each comes to be new."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, keep_nulls
from unseen.expressions.gregorian import DAY
from unseen.parts import Part
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import Field, Kind

KeyColumns = tuple[str, ...]

_WEEK = {Kind.DAY: 7, Kind.SECOND: 7 * DAY}


@dataclass(frozen=True, eq=False)
class KeyCounter:
    """Each copy of the table takes the next span of values."""

    column: Column
    field: Field
    real: Array
    step: float

    @property
    def highest(self) -> float:
        return float(np.nanmax(self.real))

    def values(self, templates: Array, copies: Array, highest: float, in_turn: bool) -> Array:
        """They lie above `highest`. If `in_turn`, ids follow the rows and not their templates."""
        low, offsets, span = self._layout
        offsets = copies * span + offsets[templates]
        if in_turn and self.field.kind is Kind.NUMBER and span == len(self.real) * self.step:
            offsets = np.arange(len(templates))
        if self.field.kind is Kind.NUMBER:  # a part of a copy leaves no gaps
            offsets = np.unique(offsets, return_inverse=True)[1] * self.step
        return keep_nulls(low + self._above(highest - low) + offsets, self.real[templates])

    def in_turns(self, values: Array, part: Part) -> Array:
        """These values, spread out so that other parts have those between them."""
        low, stride = (
            self._layout[0],
            self._above(0) if self.field.kind is not Kind.NUMBER else self.step,
        )
        turns, rests = np.divmod(values - low, stride)
        first = float(np.fmin.reduce(turns, initial=np.inf))
        return low + rests + stride * (part.first_turn(first) + (turns - first) * part.total)

    @cached_property
    def _layout(self) -> tuple[float, Array, float]:
        """The lowest real value, each row's offset within a copy, and the span of a copy."""
        values, ranks = np.unique(self.real, return_inverse=True)
        if self.field.kind is Kind.NUMBER:
            return values[0], ranks * self.step, len(values) * self.step
        return values[0], self.real - values[0], self._above(self.highest - values[0])

    def _above(self, offset: float) -> float:
        """Dates move by whole weeks, so that working days stay so."""
        stride = self.step
        if self.field.kind is not Kind.NUMBER:
            stride = math.lcm(_WEEK.get(self.field.kind, 1), round(self.step))
        return (offset // stride + 1) * stride


@dataclass(frozen=True)
class TableKeys:
    declared: Sequence[KeyColumns]
    all: Sequence[KeyColumns]
    drawn: Sequence[KeyColumns]
    """Those that have no counter, so that new values must be drawn and checked."""
    counters: Sequence[KeyCounter]
    evident: Sequence[KeyColumns]
    """Those that are surely not unique by chance."""
    dense: Sequence[KeyColumns]
    """Those in which new cells would often clash."""
    texts: Mapping[KeyColumns, str]
    """For keys that must not repeat, the column of text that could take numbers."""
    numbered: Mapping[KeyColumns, str] = field(default_factory=dict)
    """Those of `texts` that have too few new values, and so do take numbers, as acme-2 does."""
    given_up: Sequence[KeyColumns] = ()

    def giving_up(self, keys: Sequence[KeyColumns]) -> "TableKeys":
        """The same, but that these may repeat."""
        given_up = [*self.given_up, *(key for key in keys if key in self.drawn)]
        return replace(
            self, given_up=given_up, drawn=[other for other in self.drawn if other not in keys]
        )

    def numbering(self, key: KeyColumns) -> "TableKeys | None":
        """The same, but that this key takes numbers. None if it cannot, or does already."""
        if key not in self.texts or key in self.numbered:
            return None
        return replace(self, numbered={**self.numbered, key: self.texts[key]})

    def without_measure(self, name: str) -> "TableKeys":
        """This number measures something, so if it never repeats, that is by chance."""
        if (key := (name,)) not in self.drawn or key not in self.all or key in self.declared:
            return self
        every, drawn = (
            [other for other in keys if other != key] for keys in (self.all, self.drawn)
        )
        return replace(self, all=every, drawn=drawn)
