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
from unseen.synthesis.coincidences import Coincidences
from unseen.synthesis.counters import Counters
from unseen.synthesis.run import Run
from unseen.synthesis.sampling.sampler import Sampler, Sieve
from unseen.synthesis.sampling.shifts import shifts
from unseen.synthesis.sampling.steering import steered
from unseen.synthesis.sampling.widths import NARROW, Widths
from unseen.synthesis.used_keys import clash_of
from unseen.tables.encoders.fields import Field, Records
from unseen.tables.table import ByColumn, Columns, Row

_SMALLEST_BATCH, _LARGEST_BATCH = 1024, 16_384
_BATCH_CHARACTERS = 1 << 21  # of one column, so that long cells come in smaller batches
# The share of a batch that is new: below the first, draws widen, and below the second it is empty.
_POOR_YIELD, _SPENT_YIELD = 0.4, 0.002
_EMPTY_BATCHES = 4  # so many in a row mean that the rows have run out
_SKEWING = 0.1  # dropping more than this share as repeats would skew the distribution
_REPEATS = Cause.EXAMPLE, Cause.REPEATED, Cause.ISSUED
_PROBED = 256  # rows that are drawn first, to see how many are examples


class RowMaker:
    def __init__(self, rules: TableModel, run: Run, smallest: int = _SMALLEST_BATCH) -> None:
        """`smallest` is how many records the first batch draws."""
        self._rules, self._run, self._used, self._smallest = rules, run, run.used, smallest
        self._widths = Widths()
        self._scarce: Key | None = None
        # What a ledger has issued is no evidence.
        watched = rules.keys if run.may_come_back and run.used.ledger is None else []
        self._coincidences = Coincidences(watched, rules.table.columns)
        self._due: Key | None = None
        """The key that the next row must repeat."""
        self._shifts_sought = False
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
        sampler, counters = Sampler(self.book, keyed), Counters(rules, run.used.shown, run.marks)
        if not rules.keys and not rules.next:
            self._widen_past_examples(sampler)
        longest = max(map(len, chain.from_iterable(rules.table.rows[:_PROBED])), default=0)
        largest = min(_LARGEST_BATCH, _BATCH_CHARACTERS // (1 + longest))
        made, empty_left, count = 0, _EMPTY_BATCHES, min(self._smallest, largest)
        while made < n:
            rng = run.next_generator(seed)
            self._dropped.clear()
            if self._due:
                yield (rows := self._repeat(self._due, keyed, counters, rng))
                made += len(rows)
                continue
            records = self._drawn(sampler, count, rng)
            rows, tried = self._batch(sampler, counters, records, n - made)
            tried += count - records.count  # those that were dropped early
            self._used.record(rows)
            made += len(rows)
            yield rows
            if self._due:  # the batch was cut short, so it says nothing of the yield
                continue
            if len(rows) < _POOR_YIELD * tried and not run.may_widen():
                return
            is_empty = len(rows) <= _SPENT_YIELD * tried
            is_spent = not self._widen(tried, is_empty) and is_empty
            if (empty_left := empty_left - 1 if is_spent else _EMPTY_BATCHES) <= 0 and made < n:
                raise Shortage(self._cause(counters), made)
            # It does not depend on n, so that a seed gives as many rows as its shortage reported.
            count = min(
                2 * count, largest, largest if len(rows) > tried / 20 else 4 * self._smallest
            )

    def _cause(self, counters: Counters) -> Finding:
        for key in filter(counters.is_spent, self._rules.keys):
            return Finding(Cause.SPENT_COUNTER, tuple(key.names))
        return max(self._dropped, key=self._dropped.__getitem__, default=Finding(Cause.LEARNT_RULE))

    def _drawn(self, sampler: Sampler, count: int, rng: np.random.Generator) -> Records:
        """Where a key is scarce, the records whose key is used are dropped early."""
        key = self._scarce
        if not key or key.counter or not {*key.columns} <= {*self._rules.encoder.plain}:
            return sampler.draw(count, rng, self._widths)

        def is_free(records: Records) -> Array:
            return self._used.are_free(
                key, {column.index: column.format(records) for column in key.columns}
            )

        bases = {base for column in key.columns for base in column.bases}
        records = sampler.draw(count, rng, self._widths, Sieve(bases, is_free))
        self._dropped[clash_of(key)] = count - records.count
        return records

    def _repeat(
        self, key: Key, keyed: list[Field], counters: Counters, rng: np.random.Generator
    ) -> Sequence[Row]:
        """One new row with an example's key, or none if the rules leave no such row."""
        held = [base for column in key.columns for base in column.bases]
        sampler = Sampler(self.book, keyed, held)
        records = sampler.draw(_SMALLEST_BATCH, rng, self._widths)
        rows, _ = self._batch(sampler, counters, records, 1)
        self._coincidences.forget(key)
        self._due = None
        return rows

    def _batch(
        self, sampler: Sampler, counters: Counters, records: Records, most: int
    ) -> tuple[Sequence[Row], int]:
        records = sampler.with_fields(records, counters.values(records))
        formatted, obeying = sampler.format(records, self._widths.keep_likely)
        for cause, count in sampler.rejected.items():
            self._dropped[self._named(cause)] += count
        self._report_shifts(sampler, records, obeying)
        by_name = dict(zip(self._rules.table.names, formatted, strict=True))
        obeying &= ~self._run.withheld.are_in(by_name, len(obeying))
        places, table = np.flatnonzero(obeying), kept_rows(formatted, obeying)
        renumbering = counters.can_renumber
        strict_keys = self._due is None
        if strict_keys:
            room, self._due = self._coincidences.room(table)
            places, table = places[:room], [cells[:room] for cells in table]
        new, causes = self._used.claim(table, renumbering, most, strict_keys)
        self._dropped.update(causes)
        cut_short = self._due or len(new) < len(places)
        tried = int(places[: len(new)].max(initial=-1)) + 1 if cut_short else records.count
        table = kept_rows(table, new)
        if renumbering and new.any():  # so that the rows which were dropped leave no gaps
            again = records.rows(places[: len(new)][new])
            again = again.changed(counters.values(again))
            for column in counters.columns:
                table[column.index] = column.format(again)
        rows = ByColumn(table)
        self._coincidences.add(table)
        counters.advance(len(rows) if renumbering else tried)
        return rows, tried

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
            if sum(row in examples for row in zip(*table, strict=True)) <= _SKEWING * _PROBED:
                return
            self._widths.widen()

    def _widen(self, tried: int, is_empty: bool) -> bool:
        """Where most rows were not new, draw their cause more widely. False if that cannot help."""
        clashes = {key: self._dropped[clash_of(key)] for key in self._rules.keys}
        repeats = sum(self._dropped[Finding(cause)] for cause in _REPEATS)
        key = max(self._rules.keys, key=lambda key: clashes[key], default=None)
        if repeats > _SKEWING * tried and self._widths.overall < NARROW:
            return self._widths.widen()
        if sum(clashes.values()) + repeats <= (1 - _POOR_YIELD) * tried:
            return is_empty and bool(repeats) and self._widths.widen()
        if key is None or repeats >= clashes[key]:
            return self._widths.widen()
        columns, self._scarce = [column.index for column in key.columns], key
        for other, count in clashes.items():  # they stop most of the rows that pass this key
            if other is not key and count > (1 - _POOR_YIELD) * (tried - clashes[key]):
                self._widths.widen(column.index for column in other.columns)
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
