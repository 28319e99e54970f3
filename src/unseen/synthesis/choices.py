"""Values and rows built from Hypothesis's choices, so that they shrink.

To change one record costs as much as to make a thousand. So many are made beforehand, and most are
given out as they are.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from unseen.errors import Exhausted
from unseen.expressions.arrays import Array, keep_nulls, or_zero, present
from unseen.model.model import Model
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.validating import validate
from unseen.synthesis.sampling.draws import Changes
from unseen.synthesis.sampling.sampler import Sampler
from unseen.synthesis.sampling.steering import steered
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.dataset import Dataset
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind, Records
from unseen.tables.encoders.pieces import Domain
from unseen.tables.table import ByColumn

_DRAWN = 2048  # how many records are prepared
_AT_AN_END = 0.3  # the share of them in which each field is moved to an end of its range
_MOST_STEERED = 16  # fields of one record
_NEAR = 0, 1, -1, 2, -2
_FLOAT_STEPS = 1 << 20


@dataclass(eq=False)
class Choice:
    """A field takes the value at a place in its domain."""

    field: Field
    domain: Domain
    partners: Sequence[tuple[Rule, Field, Domain]] = ()
    """Fields that keep a gap from it and are chosen later. They follow it, within their range."""

    def __post_init__(self) -> None:
        width = self.domain.high - self.domain.low
        self._step = self.domain.step or width / _FLOAT_STEPS or 1
        values = self.domain.values
        self.last = int(width / self._step + 1e-6) if values is None else len(values) - 1

    def proposed(self, records: Records, places: Array | int) -> Changes:
        values = self.domain.values
        value = self.domain.low + places * self._step if values is None else np.take(values, places)
        changes = {self.field: self.field.rounded(keep_nulls(value, records[self.field]))}
        for gap, other, domain in self.partners:
            low, high = gap.bounds if other is gap.fields[0] else (-gap.bounds[1], -gap.bounds[0])
            moved = records[other] + or_zero(changes[self.field] - records[self.field])
            near = moved.clip(domain.low, domain.high).clip(value + low, value + high)
            changes[other] = other.rounded(np.where(present(records[self.field]), near, moved))
        return changes


class Steering:
    def __init__(self, model: Model) -> None:
        self._model, self._whole_rows = model.flat, bool(model.table)
        self._rng = np.random.Generator(np.random.PCG64(0))
        # Hypothesis often varies only choices that have no effect, and so asks for a row again.
        self._moved = lru_cache(_DRAWN)(self._moved_anew)
        self.seed_rows: list[tuple[Any, tuple[Sampler, Records, int, list[Choice]] | None]] = []
        books = model.column.layouts.values() if model.column else ()
        for book in [model.table.book] if model.table else books:
            with suppress(Exhausted):
                self._add_seed_rows(steered(book))
        words = sorted(model.column.unsplit) if model.column else []
        self.seed_rows += ((words[at], None) for at in self._allowed(words))
        if not self.seed_rows:
            raise Exhausted("nothing keeps all the rules; look for two that contradict each other")

    @property
    def width(self) -> int:
        """The most fields of one item that are chosen."""
        return min(
            max((len(way[-1]) for _, way in self.seed_rows if way), default=0), _MOST_STEERED
        )

    def steered(self, start: int, choose: Callable[[int], int | None]) -> Any:
        """`choose(last)` picks the index of a field's value, or None to keep the seed row's.

        A value that breaks a rule is passed over.
        """
        plain, way = self.seed_rows[start]
        if not way:
            return plain
        choices = way[-1]
        first = start % len(choices) if len(choices) > _MOST_STEERED else 0
        offered = [*choices[first:], *choices[:first]][:_MOST_STEERED]
        wanted = [(offer, place) for offer in offered if (place := choose(offer.last)) is not None]
        return self._moved(start, tuple(wanted)) if wanted else plain

    def _moved_anew(self, start: int, wanted: Sequence[tuple[Choice, int]]) -> Any:
        plain, way = self.seed_rows[start]
        assert way
        sampler, prepared, row, _ = way
        records, refused = prepared.rows(np.array([row])), []
        for choice, place in wanted:
            records, moved = sampler.moved(records, choice.proposed(records, place))
            refused += [] if moved[0] else [(choice, place)]
        for choice, place in refused:  # a later field may have been in the way
            for near in (place + step for step in _NEAR if 0 <= place + step <= choice.last):
                records, moved = sampler.moved(records, choice.proposed(records, near))
                if moved[0]:
                    break
        [item] = self._items(sampler.texts(records, keep_likely=False))
        return item if self._allowed([item]) else plain

    def _add_seed_rows(self, book: Rulebook) -> None:
        sampler, choices, rng = Sampler(book), list(_choices(book)), self._rng
        records = sampler.draw(_DRAWN, rng, Widths())
        for choice in choices:
            ends = choice.proposed(records, choice.last * rng.integers(2, size=records.count))
            records, _ = sampler.moved(records, ends, rng.random(records.count) < _AT_AN_END)
        items = self._items(sampler.texts(records, keep_likely=False))
        distinct = {items[at]: at for at in self._allowed(items)}
        self.seed_rows += ((item, (sampler, records, at, choices)) for item, at in distinct.items())

    def _allowed(self, items: Sequence[Any]) -> list[int]:
        rows = items if self._whole_rows else ByColumn([items])
        names = self._model.table.table.names if self._model.table else [SINGLE_VALUE]
        broken = validate(self._model, Dataset.of_rows(names, rows)).values()
        return np.flatnonzero(~np.any([np.zeros(len(items)), *broken], axis=0)).tolist()

    def _items(self, table: list[list[str]]) -> list[Any]:
        return list(zip(*table, strict=True)) if self._whole_rows else table[0]


def _choices(book: Rulebook) -> Iterator[Choice]:
    solved, domains = Plan(book).solved, book.domains
    free = [
        field
        for field in book.encoder.fields
        if not field.is_view and field not in solved and field in domains
        if field.kind in (*QUANTITIES, Kind.WORD) and domains[field].values != []
    ]
    gaps = [rule for rule in book.active if rule.family is Family.GAP]
    for at, one in enumerate(free):
        later = [
            (gap, other)
            for other in free[at + 1 :]
            for gap in gaps
            if {one, other} == {*gap.fields}
        ]
        yield Choice(one, domains[one], [(gap, other, domains[other]) for gap, other in later])
