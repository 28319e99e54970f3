"""Members of a closure by choice and not by chance, so that a search can simplify them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from unseen.errors import Exhausted
from unseen.expressions.arrays import or_zero, present
from unseen.pinned.rows import PinnedRows
from unseen.pinned.values import PinnedValues
from unseen.records.fields import QUANTITIES, Field, Kind, Records
from unseen.records.pieces import Domain
from unseen.rulebook.plan import Plan
from unseen.rulebook.rule import Family, Rule
from unseen.rulebook.rulebook import Rulebook
from unseen.sampling.draws import Changes
from unseen.sampling.sampler import Sampler
from unseen.sampling.steering import steered
from unseen.sampling.widths import Widths

_DRAWN, _MOST_STARTS = 2048, 256
_MOST_STEERED = 16  # fields of one record
_NEAR = 0, 1, -1, 2, -2
_FLOAT_STEPS = 1 << 20


@dataclass
class Choice:
    """A field takes the value at a place in its domain."""

    field: Field
    domain: Domain
    partners: Sequence[tuple[Rule, Field, Domain]] = ()
    """Fields that keep a gap from it and are chosen later. They follow it, within their range."""
    place: int = 0

    def __post_init__(self) -> None:
        width = self.domain.high - self.domain.low
        self._step = self.domain.step or width / _FLOAT_STEPS or 1
        values = self.domain.values
        self.last = int(width / self._step + 1e-6) if values is None else len(values) - 1

    def proposed(self, records: Records) -> Changes:
        values = self.domain.values
        value = self.domain.low + self.place * self._step if values is None else values[self.place]
        changes = {self.field: self.field.rounded(value + 0 * records[self.field])}
        for gap, other, domain in self.partners:
            low, high = gap.bounds if other is gap.fields[0] else (-gap.bounds[1], -gap.bounds[0])
            moved = records[other] + or_zero(changes[self.field] - records[self.field])
            near = moved.clip(domain.low, domain.high).clip(value + low, value + high)
            changes[other] = other.rounded(np.where(present(records[self.field]), near, moved))
        return changes


class Steering:
    """`allows` has the last word on a value's text, or on a row's cells."""

    def __init__(self, rules: PinnedRows | PinnedValues, allows: Callable[[Any], bool]) -> None:
        self._allows, self._whole_rows = allows, isinstance(rules, PinnedRows)
        self._rng = np.random.Generator(np.random.PCG64(0))
        self.starts: list[tuple[Any, tuple[Sampler, Records, list[Choice]] | None]] = []
        for book in [rules.book] if isinstance(rules, PinnedRows) else rules.models.values():
            with suppress(Exhausted):
                self._add_starts(steered(book))
        words = sorted(rules.unsplit) if isinstance(rules, PinnedValues) else []
        self.starts += ((word, None) for word in words if allows(word))
        if not self.starts:
            raise Exhausted("nothing keeps all the rules; look for two that contradict each other")

    def steered(self, start: int, choose: Callable[[int], int]) -> Any:
        """`choose(last)` gives each field's place from 0. One that breaks a rule is passed over."""
        plain, way = self.starts[start]
        if not way:
            return plain
        sampler, records, choices = way
        first = start % len(choices) if len(choices) > _MOST_STEERED else 0
        refused = []
        for choice in [*choices[first:], *choices[:first]][:_MOST_STEERED]:
            choice.place, before = choose(choice.last), records
            records = sampler.moved(records, choice.proposed(records))
            refused += [choice] * (records is before)
        for choice in refused:  # a later field may have been in the way, or a near place may do
            wanted, before = choice.place, records
            for step in (one for one in _NEAR if 0 <= wanted + one <= choice.last):
                choice.place = wanted + step
                if (records := sampler.moved(records, choice.proposed(records))) is not before:
                    break
        [item] = self._items(sampler.spell(records, cautious=False)[0])
        return item if self._allows(item) else plain

    def _add_starts(self, book: Rulebook) -> None:
        sampler, choices, found = Sampler(book), list(_choices(book)), 0
        records = sampler.draw(_DRAWN, self._rng, Widths())
        table, obeying = sampler.spell(records)
        for at, item in enumerate(self._items(table)):
            if found < _MOST_STARTS and obeying[at] and self._allows(item):
                self.starts.append((item, (sampler, records.rows(np.array([at])), choices)))
                found += 1

    def _items(self, table: list[list[str]]) -> list[Any]:
        return list(zip(*table, strict=True)) if self._whole_rows else table[0]


def _choices(book: Rulebook) -> Iterator[Choice]:
    solved, domains = Plan(book).solved, book.domains
    free = [
        one
        for one in book.schema.fields
        if not one.is_view and one not in solved and one in domains
        if one.kind in (*QUANTITIES, Kind.WORD) and domains[one].values != []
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
