"""Handing out rows: making a batch of them, and filtering those of another source."""

import secrets
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from itertools import compress

import numpy as np

from unseen.errors import Exhausted, UnseenWarning, warn
from unseen.expressions.arrays import Array
from unseen.issuing.coincidences import Coincidences
from unseen.issuing.counters import Counters
from unseen.issuing.issued import Issued
from unseen.issuing.proposals import ISSUED, REPEATED, SHOWN, Counts
from unseen.issuing.taken import Taken
from unseen.languages.protocols import Bookmarks
from unseen.messages import counted, listed, quoted
from unseen.records.fields import Field, Records
from unseen.rulebook.keys import Key
from unseen.rulebook.rows import RowBook
from unseen.rulebook.rulebook import Rulebook
from unseen.sampling.sampler import Sampler, Sieve
from unseen.sampling.shifts import shifts
from unseen.sampling.steering import steered
from unseen.sampling.widths import NARROW, Widths
from unseen.text_table import ByColumn, Columns, Row

MADE_FIRST = 100_000  # rows; up to here all are made before any is given
_SMALLEST_BATCH, _LARGEST_BATCH = 1024, 16_384
# The share of a batch that is new: below the first, draws widen, and below the second it is empty.
_POOR_YIELD, _SPENT_YIELD = 0.4, 0.002
_EMPTY_BATCHES = 4  # so many in a row mean that the rows have run out
_SKEWING = 0.1  # dropping more than this share as repeats would skew the distribution
_PROBED = 256  # rows that are drawn first, to see how many are examples


class RowBatch:
    """Makes new rows. `shown` has all the examples and the excluded rows.

    `replayed` says that the new rows may come back among the examples.
    """

    def __init__(
        self,
        rules: RowBook,
        shown: Sequence[Row],
        ledger: Issued[str] | None,
        replayed: bool = False,
    ) -> None:
        self._rules, self._shown, self._ledger = rules, shown, ledger
        self._taken, self.ties = Taken(rules, shown, ledger), rules.ties
        self._widths = Widths()
        self._scarce: Key | None = None
        # What a ledger has issued is no evidence.
        watched = rules.keys if replayed and ledger is None else []
        self._coincidences = Coincidences(watched, rules.table.columns)
        self._due: Key | None = None
        """The key that the next row must repeat."""
        self._shifts_sought = False
        self.spent_counter: Key | None = None
        self.dropped: Counter[str] = Counter()
        """What stopped rows in the last batch, to explain a shortage."""

    @cached_property
    def book(self) -> Rulebook:
        return steered(self._rules.book)

    def batches(
        self,
        n: int,
        seed: int | None,
        marks: Bookmarks,
        may_widen: Callable[[], bool] = lambda: True,
    ) -> Iterator[Sequence[Row]]:
        """`n` rows in all. Raises `Exhausted` once next to nothing new can be found.

        They end early where it would have to draw more widely and `may_widen` says not to.
        """
        rules, ledger = self._rules, self._ledger
        if seed is None:
            seed = secrets.randbits(128) if ledger is None else ledger.seed
        keyed = [
            base for key in rules.keys if len(key.columns) <= 1 for base in key.columns[0].bases
        ]
        sampler, counters = Sampler(self.book, keyed), Counters(rules, self._shown, marks)
        if not rules.keys:
            self._widen_past_examples(sampler)
        made, empty_left, count = 0, _EMPTY_BATCHES, _SMALLEST_BATCH
        while made < n:
            turn = marks["rows"] = marks.get("rows", 0) + 1
            rng = np.random.Generator(np.random.PCG64([seed % (1 << 128), turn]))
            self.dropped.clear()
            if self._due:
                yield (rows := self._repeat(self._due, keyed, counters, rng))
                made += len(rows)
                continue
            records = self._drawn(sampler, count, rng)
            rows, tried = self._batch(sampler, counters, records, n - made)
            tried += count - records.count  # those that were dropped early
            self._taken.record(rows)
            made += len(rows)
            yield rows
            if self._due:  # the batch was cut short, so it says nothing of the yield
                continue
            if len(rows) < _POOR_YIELD * tried and not may_widen():
                return
            spent = not self._widen(tried) and len(rows) <= _SPENT_YIELD * tried
            if (empty_left := empty_left - 1 if spent else _EMPTY_BATCHES) <= 0 and made < n:
                self.spent_counter = next(filter(counters.is_spent, rules.keys), None)
                raise Exhausted(f"asked for {counted(n, 'row')}, but found only {made:,}", made)
            # It does not depend on n, so that a seed gives as many rows as its shortage reported.
            largest = _LARGEST_BATCH if len(rows) > tried / 20 else 4 * _SMALLEST_BATCH
            count = min(2 * count, largest)

    @property
    def cause(self) -> str:
        """What stopped most rows in the last batch."""
        return max(self.dropped, key=self.dropped.__getitem__, default="the rules")

    @property
    def spent_key(self) -> Key | None:
        return next((key for key in self._rules.keys if self.cause == f"break: {key}"), None)

    def _drawn(self, sampler: Sampler, count: int, rng: np.random.Generator) -> Records:
        """Where a key is scarce, the records whose key is taken are dropped early."""
        key = self._scarce
        if not key or key.counter or not {*key.columns} <= {*self._rules.schema.plain}:
            return sampler.draw(count, rng, self._widths)

        def is_free(records: Records) -> Array:
            return self._taken.are_free(key, {one.index: one.spell(records) for one in key.columns})

        bases = {base for column in key.columns for base in column.bases}
        records = sampler.draw(count, rng, self._widths, Sieve(bases, is_free))
        self.dropped[f"break: {key}"] = count - records.count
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
        spelt, obeying = sampler.spell(records, self._widths.keep_likely)
        for cause, count in sampler.rejected.items():
            self.dropped[self._named(cause)] += count
        self._warn_of_shifts(sampler, records, obeying)
        places, table = np.flatnonzero(obeying), _kept(spelt, obeying)
        renumbering = counters.can_renumber
        strict_keys = self._due is None
        if strict_keys:
            room, self._due = self._coincidences.room(table)
            places, table = places[:room], [cells[:room] for cells in table]
        new, causes = self._taken.claim(table, renumbering, most, strict_keys)
        self.dropped.update(causes)
        cut_short = self._due or len(new) < len(places)
        tried = int(places[: len(new)].max(initial=-1)) + 1 if cut_short else records.count
        table = _kept(table, new)
        if renumbering and new.any():  # so that the rows which were dropped leave no gaps
            again = records.rows(places[: len(new)][new])
            again = again.changed(counters.values(again))
            for column in counters.columns:
                table[column.index] = column.spell(again)
        rows = ByColumn(table)
        self._coincidences.add(table)
        counters.advance(len(rows) if renumbering else tried)
        return rows, tried

    def _named(self, cause: str) -> str:
        """Only a rule that a person can change is worth naming."""
        stated = {*self.book.filters, *(rule.text for rule in self.book.active if rule.stated)}
        return f"the rule {quoted(cause)}" if cause in stated else "the rules"

    def _warn_of_shifts(self, sampler: Sampler, records: Records, kept: Array) -> None:
        """SQL that only SQLite can read drops finished rows, and not at random."""
        filters = [text for text in self.book.filters if sampler.rejected[text]]
        if filters and not self._shifts_sought:
            self._shifts_sought = True
            if found := shifts(self.book, records, records.rows(np.flatnonzero(kept))):
                warn(
                    f"the rule {listed(filters)} can only drop rows, and among those that are left "
                    f"{'; '.join(found)}. A rule of the form column = formula drops none"
                )

    def _widen_past_examples(self, sampler: Sampler) -> None:
        """Widen the draws until few of them are examples.

        The likeliest rows are the first to repeat, so dropping many would skew the shares.
        """
        rng = np.random.Generator(np.random.PCG64(0))
        examples = set(self._rules.table.rows[:_LARGEST_BATCH])
        while self._widths.overall < NARROW:
            table = self.book.schema.spell(sampler.draw(_PROBED, rng, self._widths))
            if sum(row in examples for row in zip(*table, strict=True)) <= _SKEWING * _PROBED:
                return
            self._widths.widen()

    def _widen(self, tried: int) -> bool:
        """Where most rows were not new, draw their cause more widely. False if that cannot help."""
        clashes = {key: self.dropped[f"break: {key}"] for key in self._rules.keys}
        repeats = sum(self.dropped[cause] for cause in (SHOWN, REPEATED, ISSUED))
        key = max(self._rules.keys, key=lambda key: clashes[key], default=None)
        if repeats > _SKEWING * tried and self._widths.overall < NARROW:
            return self._widths.widen()
        if sum(clashes.values()) + repeats <= (1 - _POOR_YIELD) * tried:
            return False
        if key is None or repeats >= clashes[key]:
            return self._widths.widen()
        columns, self._scarce = [column.index for column in key.columns], key
        for other, count in clashes.items():  # they stop most of the rows that pass this key
            if other is not key and count > (1 - _POOR_YIELD) * (tried - clashes[key]):
                self._widths.widen(column.index for column in other.columns)
        is_wide = self._widths.of_columns.get(columns[0], 0) >= 2 * len(columns) ** 2
        if key.by_chance and is_wide and self._taken.let_repeat(key):
            warn(
                f"{key} in the examples, perhaps by chance. Few such values are left, so new rows "
                "may share one, though never a real one"
            )
            self._scarce = None
            self._widths.of_columns |= dict.fromkeys(columns, 0)
            return True
        return self._widths.widen(columns)


def spent_keys(
    rules: RowBook, shown: Sequence[Row], n: int, spent: Sequence[Key] = ()
) -> list[Key]:
    """The keys that run out within `n` rows, after those known to. Each is lifted in its turn."""
    spent = list(spent)
    while freer := rules.reusing(spent) if spent else rules:
        batch = RowBatch(freer, shown, None)
        with suppress(Exhausted), warnings.catch_warnings(action="ignore", category=UnseenWarning):
            deque(batch.batches(min(n, MADE_FIRST), 0, {}), maxlen=0)
            break
        if not (key := batch.spent_key) or key.counter:
            break
        spent.append(key)
    return spent


class RowFilter:
    """`guard` for rows."""

    def __init__(
        self,
        rules: RowBook,
        shown: Sequence[Row],
        ledger: Issued[str] | None,
    ) -> None:
        self._rules, self._ledger = rules, ledger
        self._taken = Taken(rules, shown, ledger)
        self._shown = shown
        self._doubtful = [
            key for key in rules.keys if not key.by_chance and rules.key_beside([key])
        ]
        """Keys that our own output would repeat if they ran out."""
        self.tally = Counts()

    def release(self, table: Columns) -> list[bool]:
        """Which rows pass."""
        rules, left = self._rules, np.ones(len(table[0]), bool)
        if not len(left):
            return []
        for rule, broken in rules.closure.broken(table):
            self.tally.dropped += Counter({f"break: {rule}": int(left[broken].sum())})
            left[broken] = False
        table = _kept(table, left)
        if any(self._taken.clashes(key, table) for key in self._doubtful):
            self._lift_spent_keys()
        with self._ledger.transaction() if self._ledger is not None else nullcontext():
            new, causes = self._taken.claim(table, strict_keys=False)
            self._taken.record(compress(zip(*table, strict=True), new))
        self.tally.dropped += causes
        self.tally.released += int(new.sum())
        left[left] = new
        return left.tolist()

    def _lift_spent_keys(self) -> None:
        """It takes a long trial run, so it waits until some proposal repeats such a key."""
        spent = [key.names for key in spent_keys(self._rules, self._shown, MADE_FIRST)]
        for key in (key for key in self._doubtful if key.names in spent):
            self._taken.keys.remove(key)
        self._doubtful = []


def _kept(table: Columns, kept: Array) -> list[Sequence[str]]:
    """`kept` may end before the table does."""
    if kept.all():
        return [column[: len(kept)] for column in table]
    marks = kept.tolist()
    return [list(compress(column, marks)) for column in table]
