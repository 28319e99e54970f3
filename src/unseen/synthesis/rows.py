"""The loop that makes rows which stand alone, and so single values too: draw, check, widen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress

import numpy as np

from unseen.expressions.arrays import Array
from unseen.findings import Cause, Finding, Shortage
from unseen.model.rules.keys import Key
from unseen.model.rules.rulebook import Rulebook
from unseen.model.table import TableModel
from unseen.synthesis.counters import Counters
from unseen.synthesis.marking import SPARE_ROWS, marked_among, order_of_records, order_of_rows
from unseen.synthesis.redrawing import Redrawing
from unseen.synthesis.run import Run
from unseen.synthesis.sampling.sampler import Sampler, Sieve
from unseen.synthesis.sampling.shifts import shifts
from unseen.synthesis.sampling.steering import steered
from unseen.synthesis.sampling.widths import NARROW, Widths
from unseen.synthesis.used_keys import clash_of
from unseen.tables.encoders.fields import Records
from unseen.tables.table import ByColumn, Columns, Row
from unseen.tables.watermark import ONE_IN

_SMALLEST_BATCH, _LARGEST_BATCH = 1024, 16_384
_BATCH_CHARACTERS = 1 << 21  # of one column, so that long cells come in smaller batches
# The share of a batch that is new: below the first, draws widen, and below the second it is empty.
_POOR_YIELD, _SPENT_YIELD = 0.4, 0.002
_EMPTY_BATCHES = 4  # so many in a row mean that the rows have run out
_SKEWING = 0.1  # dropping more than this share as repeats would skew the distribution
# With this share of repeats, the watermark would cost likeness. Only under replay is it worth that.
_CROWDED = 0.2
_REPEATS = Cause.EXAMPLE, Cause.REPEATED, Cause.ISSUED
_LONG_RUN = 2500  # rows, after which it pays to mark them by drawing some cells again
_PROBED = 256  # rows that are drawn first, to see how many are examples


class RowMaker:
    def __init__(self, rules: TableModel, run: Run, smallest: int = _SMALLEST_BATCH) -> None:
        """`smallest` is how many records the first batch draws."""
        self._rules, self._run, self._used, self._smallest = rules, run, run.used, smallest
        self._widths, self._first_width = Widths(), 0
        self._scarce: Key | None = None
        self._marking = run.watermark and not rules.is_lone_counter
        self._shifts_sought = False
        self._redrawings: dict[Key | None, Redrawing | None] = {}
        self._dropped = Counter[Finding]()
        """What stopped rows in the last batch."""

    @cached_property
    def book(self) -> Rulebook:
        return steered(self._rules.book, self._run.report)

    def batches(self, n: int, seed: int) -> Iterator[Sequence[Row]]:
        """`n` rows in all. Raises `Shortage` once next to nothing new can be found."""
        rules, run = self._rules, self._run
        keyed = [
            base for key in rules.keys if len(key.columns) <= 1 for base in key.columns[0].bases
        ]
        sampler, counters = (
            Sampler(self.book, keyed),
            Counters(rules, run.used.shown, run.marks, run.part),
        )
        if not rules.keys and not rules.next:
            self._widen_past_examples(sampler)
        self._first_width = self._widths.overall
        longest = max(map(len, chain.from_iterable(rules.table.rows[:_PROBED])), default=0)
        largest = min(_LARGEST_BATCH, _BATCH_CHARACTERS // (1 + longest))
        made, empty_left, count = 0, _EMPTY_BATCHES, min(self._smallest, largest)
        while made < n:
            rng = run.next_generator(seed)
            self._dropped.clear()
            run.widened |= self._widths != Widths(self._first_width)
            is_long = made >= _LONG_RUN and run.may_redraw and not self._scarce
            if is_long and self._is_sifting and (redrawing := self._redrawing(sampler)):
                records = self._within_part(sampler, sampler.draw(count, rng, self._widths), rng)
                records = redrawing.marked(records, rng, self._widths)
                dropped, run.has_redrawn = 0, True
            else:
                records, dropped = self._drawn(sampler, count, rng)
            rows, found, tried = self._batch(sampler, counters, records, n - made, rng)
            self._used.record(rows)
            made, tried = made + len(rows), tried + dropped
            yield rows
            if found < _POOR_YIELD * tried and not run.may_widen():
                return
            is_empty = found <= _SPENT_YIELD * tried
            is_spent = not self._widen(sampler, tried, is_empty) and is_empty
            if (empty_left := empty_left - 1 if is_spent else _EMPTY_BATCHES) <= 0 and made < n:
                if not self._stop_sifting():
                    raise Shortage(self._cause(counters), made)
                empty_left = _EMPTY_BATCHES
            # It does not depend on n, so that a seed gives as many rows as its shortage reported.
            count = min(2 * count, largest, largest if found > tried / 20 else 4 * self._smallest)

    def _redrawing(self, sampler: Sampler, key: Key | None = None) -> Redrawing | None:
        """For that key, or else for the watermark."""
        if key not in self._redrawings:
            self._redrawings[key] = (
                Redrawing.of_key(key, sampler)
                if key
                else Redrawing.for_marks(self.book, sampler, self._widths, self._parted_keys)
            )
        return self._redrawings[key]

    @cached_property
    def _parted_keys(self) -> list[Key]:
        """Those whose values are dealt out among parts. One by chance is, only if it is alone."""
        keys = [key for key in self._rules.keys if not key.by_chance] or self._rules.keys
        return [key for key in keys if not key.counter and self._run.part.total > 1]

    def _within_part(self, sampler: Sampler, records: Records, rng: np.random.Generator) -> Records:
        for key in self._parted_keys:
            if records.count and (redrawing := self._redrawing(sampler, key)):
                records = redrawing.within(self._run.part, key, records, rng, self._widths)
        return records

    def _cause(self, counters: Counters) -> Finding:
        for key in filter(counters.is_spent, self._rules.keys):
            return Finding(Cause.SPENT_COUNTER, tuple(key.names))
        return max(self._dropped, key=self._dropped.__getitem__, default=Finding(Cause.LEARNT_RULE))

    @property
    def _is_sifting(self) -> bool:
        """Whether unmarked rows are dropped. With a counter, they get a value that marks them."""
        return self._marking and not self._rules.next

    @property
    def _bearable(self) -> float:
        """The share of repeats that may be dropped. It grows, since wide draws skew shares too."""
        return _SKEWING * (1 + self._widths.overall)

    def _stop_sifting(self) -> bool:
        """The marked rows have run out, so all others may come. False if they may already."""
        if not self._is_sifting:
            return False
        self._marking, self._widths = False, Widths(self._first_width)
        return True

    def _costs_likeness(self, repeats: int, tried: int) -> bool:
        """Whether marked rows repeat too often. With a ledger the mark is worth least."""
        if self._used.ledger is not None:
            return repeats > _SKEWING * tried
        own = repeats - self._dropped[Finding(Cause.EXAMPLE)]
        return own > _CROWDED * tried and not self._used.is_under_replay

    def _drawn(self, sampler: Sampler, count: int, rng: np.random.Generator) -> tuple[Records, int]:
        """Also gives how many more there would be, had none been dropped early for a used key."""
        records = sampler.draw(count, rng, self._widths, self._sieve())
        dropped = count - records.count
        records = self._within_part(sampler, records, rng)
        if self._is_sifting and records.count:
            if (marked := marked_among(sampler.texts(records, self._widths.keep_likely))) is None:
                self._marking = False
            else:
                records, dropped = records.rows(marked), dropped // ONE_IN
        if self._scarce:
            self._dropped[clash_of(self._scarce)] = dropped
        return records, dropped

    def _sieve(self) -> Sieve | None:
        """Where a key is scarce, the records whose key is used are dropped early."""
        key = self._scarce
        if not key or key.counter or not {*key.columns} <= {*self._rules.encoder.plain}:
            return None

        def is_free(records: Records) -> Array:
            return self._used.are_free(
                key, {column.index: column.format(records) for column in key.columns}
            )

        return Sieve({base for column in key.columns for base in column.bases}, is_free)

    def _batch(
        self,
        sampler: Sampler,
        counters: Counters,
        records: Records,
        most: int,
        rng: np.random.Generator,
    ) -> tuple[Sequence[Row], int, int]:
        """At most so many new rows; how many were found; and among how many records."""
        if not records.count:
            return [], 0, 0
        renumbering, pairing = counters.can_renumber, self._marking and not self._is_sifting
        if pairing and not renumbering:
            keep_likely = self._widths.keep_likely
            records = records.rows(order_of_records(counters, records, sampler, keep_likely, rng))
        records = sampler.with_fields(records, counters.values(records))
        formatted, obeying = sampler.format(records, self._widths.keep_likely)
        for cause, count in sampler.rejected.items():
            self._dropped[self._named(cause)] += count
        self._report_shifts(sampler, records, obeying)
        by_name = dict(zip(self._rules.table.names, formatted, strict=True))
        obeying &= ~self._run.withheld.are_in(by_name, len(obeying))
        for key in self._parted_keys:
            obeying &= np.fromiter(map(self._run.part.has, key.cells(formatted)), bool)
        places, table = np.flatnonzero(obeying), kept_rows(formatted, obeying)
        new, causes = self._used.claim(
            table, renumbering, None if pairing and renumbering else most
        )
        self._dropped.update(causes)
        is_cut_short = len(new) < len(places)
        tried = int(places[: len(new)].max(initial=-1)) + 1 if is_cut_short else records.count
        table, found = kept_rows(table, new), int(new.sum())
        if renumbering and found:  # so that the rows which were dropped leave no gaps
            records = records.rows(places[: len(new)][new])
            if pairing:
                are_scarce = found < min(2 * SPARE_ROWS, _POOR_YIELD * tried)
                order = order_of_rows(counters, records, table, are_scarce, rng)[:most]
                self._used.release(_rows_at(table, np.setdiff1d(np.arange(found), order)))
                records, table = records.rows(order), _rows_at(table, order)
            for at, cells in counters.cells(records).items():
                table[at] = cells
        counters.advance(len(table[0]) if renumbering else tried)
        return ByColumn(table), found, tried

    def _named(self, rule: str) -> Finding:
        """Only a rule that a person can change is worth naming."""
        stated = {*self.book.filters, *(rule.text for rule in self.book.active if rule.stated)}
        return (
            Finding(Cause.STATED_RULE, rules=(rule,))
            if rule in stated
            else Finding(Cause.LEARNT_RULE)
        )

    def _report_shifts(self, sampler: Sampler, records: Records, kept: Array) -> None:
        """SQL that only SQLite can read drops finished rows, and not at random."""
        filters = [text for text in self.book.filters if sampler.rejected[text]]
        if filters and not self._shifts_sought:
            self._shifts_sought = True
            if found := shifts(self.book, records, records.rows(np.flatnonzero(kept))):
                self._run.report(
                    Finding(Cause.SHIFTED_BY_FILTER, (), (*filters,), evidence=(*found,))
                )

    def _widen_past_examples(self, sampler: Sampler) -> None:
        """Widen the draws until few of them are examples.

        The likeliest rows are the first to repeat, so dropping many would skew the shares.
        """
        rng = np.random.Generator(np.random.PCG64(0))
        examples = set(self._rules.table.rows[:_LARGEST_BATCH])
        while self._widths.overall < NARROW:
            table = self.book.encoder.format(sampler.draw(_PROBED, rng, self._widths))
            if sum(row in examples for row in zip(*table, strict=True)) <= self._bearable * _PROBED:
                return
            self._widths.widen()

    def _widen(self, sampler: Sampler, tried: int, is_empty: bool) -> bool:
        """Where most rows were not new, draw their cause more widely. False if that cannot help."""
        clashes = {key: self._dropped[clash_of(key)] for key in self._rules.keys}
        repeats = sum(self._dropped[Finding(cause)] for cause in _REPEATS)
        key = max(self._rules.keys, key=lambda key: clashes[key], default=None)
        if self._costs_likeness(repeats, tried) and self._stop_sifting():
            return True
        if repeats > self._bearable * tried and self._widths.overall < NARROW:
            return self._widths.widen()
        if sum(clashes.values()) + repeats <= (1 - _POOR_YIELD) * tried:
            return is_empty and bool(repeats) and (self._stop_sifting() or self._widths.widen())
        if key is None or repeats >= clashes[key]:
            return self._stop_sifting() or self._widths.widen()
        columns, self._scarce = [column.index for column in key.columns], key
        for other, count in clashes.items():  # they stop most of the rows that pass this key
            if other is not key and count > (1 - _POOR_YIELD) * (tried - clashes[key]):
                self._widths.widen(column.index for column in other.columns)
        if is_empty:  # the key may only follow other columns
            bases = sampler.holding_back(base for column in key.columns for base in column.bases)
            if behind := {base.column for base in bases} - {*columns}:
                self._widths.widen(behind)
        is_wide = self._widths.of_columns.get(columns[0], 0) >= 2 * len(columns) ** 2
        if key.by_chance and is_wide and self._used.let_repeat(key):
            self._run.report(replace(clash_of(key), kind=Cause.CHANCE_KEY_REPEATS))
            self._scarce = None
            self._widths.of_columns |= dict.fromkeys(columns, 0)
            return True
        return self._widths.widen(columns)


def kept_rows(table: Columns, kept: Array) -> list[Sequence[str]]:
    """`kept` may end before the table does."""
    if kept.all():
        return [column[: len(kept)] for column in table]
    marks = kept.tolist()
    return [list(compress(column, marks)) for column in table]


def _rows_at(table: Columns, places: Array) -> list[Sequence[str]]:
    wanted = places.tolist()
    return [list(map(cells.__getitem__, wanted)) for cells in table]
