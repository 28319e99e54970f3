"""The rules of some records, and the examples that new records start from.

An *active* rule bounds the closure, so `guard` enforces it. A *likely* rule has less support: the
sampler keeps to it, but it is no part of the closure.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from unseen.expressions import filters
from unseen.expressions.arrays import Array, present
from unseen.findings import Finding
from unseen.model.rules.cells import Namespace
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.column import Column, Faults
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import EXACT_DIGITS, QUANTITIES, Field, Kind, Records
from unseen.tables.encoders.moments import YEAR, Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Domain, Strings

SAMPLE = 2000  # rows that propose rules, which are then tested on all
MOST_CATEGORIES = 2000
FEW_VALUES = 12  # up to so many distinct values, a number may serve as a category
_EXTENDED_YEARS = 100


@dataclass(frozen=True)
class Change:
    """A function that changes records so that they use what an edit or a condition allows."""

    propose: Callable[[Records, np.random.Generator], dict[Field, Array]]
    former: Rule | None = None
    """If it is to widen a range, the range that there was."""
    parted: frozenset[Field] = frozenset()
    """If it is to undo a deleted rule, that rule's base fields."""


class Rulebook:
    def __init__(self, encoder: Encoder, records: Records, tolerance: int = 0) -> None:
        self.encoder, self.records, self.tolerance = encoder, records, tolerance
        self.examples = records
        """With their text, and as they were even if `records` has been steered."""
        self.active: list[Rule] = []
        self.likely: list[Rule] = []
        self.filters: list[str] = []
        """Conditions in SQL that only SQLite can evaluate."""
        self.waived: set[str] = set()
        """Faults of format that an edit has allowed."""
        self.changes: list[Change] = []
        self.findings: list[Finding] = []
        """What conditions have done that a user should hear of."""
        self.together: list[list[Column]] = []
        """Groups of columns whose cells come from one example. Ties that overlap are one group."""
        self.ties: list[set[Column]] = []
        self.are_ties_apart = False
        """If so, those of a group may come from several examples that agree where they meet."""
        self.near: list[Column] = []
        """Those whose donor is the example that a record starts from."""
        self.trees: dict[Hashable, Any] = {}
        """The sampler's, which a trial batch and the real run share."""
        self.generated = False
        """Whether the records are output that stands for the examples, as in a rules file."""
        self.views: list[Field] = []
        """Fields that are derived from others, such as the date in three columns."""
        self.domains: dict[Field, Domain] = {}
        self.unbounded: set[Field] = set()
        """Fields that may go on past their largest example."""
        self.endless: set[Field] = set()
        """Fields that go on from the previous row, beyond all examples."""
        self.likely_categories: list[Field] = []
        """Fields with few values, which no rule yet keeps to those."""
        self.joined = {
            base for column in encoder.columns if column.origin is not None for base in column.bases
        }
        """The base fields that come from other tables. No rule of this table may compute one."""
        self.names = Namespace(encoder)
        self._counts: dict[Field, tuple[Array, Array]] = {}
        self._related: dict[Hashable, list[Field]] = {}
        self._spans: dict[Field, tuple[float, float]] = {}

    def copy(self, records: Records | None = None) -> "Rulebook":
        """One that can be amended, perhaps with other records to start from."""
        book = Rulebook(self.encoder, self.records if records is None else records, self.tolerance)
        book.examples, book.names, book.generated = self.examples, self.names, self.generated
        book.are_ties_apart, book.trees = self.are_ties_apart, self.trees
        for name in (
            "active",
            "likely",
            "filters",
            "waived",
            "changes",
            "findings",
            "together",
            "ties",
            "near",
            "views",
            "domains",
            "unbounded",
            "endless",
            "likely_categories",
        ):
            setattr(book, name, copy(getattr(self, name)))
        return book

    def broken(self, table: Sequence[Strings], soft: bool = True) -> Iterator[tuple[str, Array]]:
        """Each rule that some rows break, with the rows that no earlier rule had rejected."""
        rules = [rule for rule in self.active if soft or not rule.soft]
        return self.breaches(*self.encoder.read(table), rules)

    def breaches(
        self, records: Records, faults: Faults, rules: Sequence[Rule], every: bool = False
    ) -> Iterator[tuple[str, Array]]:
        """With `every`, a record comes under each rule that it breaks, not just the first."""
        left = np.ones(records.count, bool)
        for cause, rows in faults.items():
            if cause not in self.waived and (rows := rows & left).any():
                left &= ~rows
                yield cause, rows
        if not left.any():
            return
        for text, holds in self._verdicts(records, rules):
            if (rows := left & ~holds).any():
                left = left if every else left & holds
                yield text, rows
                if not left.any():
                    return

    def allows(self, table: Sequence[Strings], soft: bool = True) -> Array:
        allowed = np.ones(len(table[0]), bool)
        for _, rows in self.broken(table, soft):
            allowed &= ~rows
        return allowed

    def records_at(self, rows: Array) -> Records:
        """These records without their text, which would be stale after a change."""
        bases = (base for column in self.encoder.columns for base in column.bases)
        return Records(len(rows), {base: self.records[base].take(rows) for base in bases})

    def shuffled(self, field: Field) -> Records:
        """The first examples, with this field's values shuffled among them."""
        order = np.random.Generator(np.random.PCG64(0)).permutation(self.first.count)
        return self.first.changed({base: self.first[base][order] for base in field.bases})

    @cached_property
    def first(self) -> Records:
        """A sample for quick tests. A rule that fails here fails on all the examples too."""
        return self.records.rows(np.arange(min(self.records.count, SAMPLE)))

    def texts(self, column: Column, layout: int) -> list[str]:
        return self.examples[column.text][self.examples[column.form] == layout].tolist()

    def counts(self, of: Field) -> tuple[Array, Array]:
        """Its distinct values in order, and how often each comes."""
        if of not in self._counts:
            values = self.records[of]
            self._counts[of] = np.unique(values[present(values)], return_counts=True)
        return self._counts[of]

    def distinct(self, of: Field) -> int:
        return len(self.counts(of)[0])

    def span(self, of: Field) -> tuple[float, float]:
        if of not in self._spans:
            self._spans[of] = trimmed(*self.counts(of), self.tolerance)
        return self._spans[of]

    def width(self, of: Field) -> float:
        low, high = self.span(of)
        return high - low

    def density(self, of: Field) -> float:
        """The share of its range that the examples fill."""
        step = self.domains[of].step
        return self.distinct(of) / (self.width(of) / step + 1) if step else 0

    def ceiling(self, field: Field) -> float:
        """The highest value that a counter in this field could reach."""
        high = self.span(field)[1]
        for piece in (piece for column in self.encoder.columns for piece in column.pieces):
            if not piece.fields or piece.fields[0] is not field:
                continue
            if isinstance(piece, Number):
                digits = piece.notation.width or EXACT_DIGITS - field.places
                highest = self.encoder.columns[field.column].declared.highest
                return max(high, min(10.0**digits - field.unit, highest))
            if isinstance(piece, Moment) and {*piece.reading.roles} & {*"YG"}:
                return high + _EXTENDED_YEARS * YEAR[field.kind]
        return high

    def code(self, of: Field) -> Field:
        """A view: a value's place among the d seen, d for an unknown one, d + 1 for none."""
        return of.coded(self.counts(of)[0])

    @property
    def fields(self) -> list[Field]:
        return [*self.encoder.fields, *self.views]

    def related(self, *kinds: Kind) -> list[Field]:
        """The fields that vary, and among which rules are looked for."""
        fields = self.fields
        if (key := (kinds, len(fields), frozenset(self.unbounded))) not in self._related:
            self._related[key] = [
                field
                for field in fields
                if field.kind in kinds and field.related and self.unbounded.isdisjoint(field.bases)
                if self.distinct(field) > 1
            ]
        return list(self._related[key])

    @property
    def quantities(self) -> list[Field]:
        return self.related(*QUANTITIES)

    @property
    def categories(self) -> list[Field]:
        """The fields that take only seen values."""
        listed = (field for field in self.related(*Kind) if field.kind is not Kind.PART)
        return [
            field
            for field in listed
            if field.kind is Kind.FLAG or self.domains.get(field, Domain()).values is not None
            if self.distinct(field) <= MOST_CATEGORIES
        ]

    def _verdicts(self, records: Records, rules: Sequence[Rule]) -> Iterator[tuple[str, Array]]:
        for rule in rules:
            yield rule.text, rule.holds(records)
        if self.filters:
            yield from filters.verdicts(self.filters, self.names.typed(records))


def trimmed(values: Array, counts: Array, tolerance: int) -> tuple[float, float]:
    """The tightest bounds that each leave out at most so many examples."""
    if counts.sum() <= tolerance:
        return np.inf, -np.inf
    low = counts.cumsum().searchsorted(tolerance, "right")
    high = counts[::-1].cumsum().searchsorted(tolerance, "right")
    return float(values[low]), float(values[-1 - high])
