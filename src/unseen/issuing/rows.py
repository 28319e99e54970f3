"""Handing out rows: none that is an example or a repeat, and none that reuses a key."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import compress
from typing import Any

import numpy as np

from unseen.errors import Exhausted, warn
from unseen.issuing import conditions
from unseen.issuing.issued import Issued
from unseen.issuing.proposals import ISSUED, REPEATED, SHOWN, Counts
from unseen.languages.protocols import Bookmarks
from unseen.messages import counted, quoted
from unseen.records.fields import Array, Field, Kind, Records
from unseen.rules.base import TextRule
from unseen.rules.keys import Key
from unseen.rules.rows import RowRules
from unseen.rules.sampler import MOST_DARING, Sampler
from unseen.text_table import Row, columns_of, ledger_entry

_SMALLEST_BATCH, _LARGEST_BATCH = 1024, 16_384
_POOR_YIELD, _SPENT_YIELD = 0.4, 0.002
_BATCHES_OF_GRACE = 4
_NONE = np.array(None)


class Taken:
    """The rows and keys that may not come again."""

    def __init__(self, rules: RowRules, shown: Sequence[Row], ledger: Issued[str] | None) -> None:
        self._ledger, self._known, self.keys = ledger, rules.known, list(rules.keys)
        columns = columns_of(shown, len(rules.table.names))
        self._shown, self._given = set(map(hash, shown)), set[Any]()
        self._real = {key: {*key.cells(columns)} - {None} for key in self.keys}
        self._used: dict[Key, set[Any]] = {key: set() for key in self.keys}
        self._repeating: set[Key] = set()
        """Keys that need only differ from the examples'."""

    def causes(
        self, table: Sequence[Sequence[str]], counted_on: bool = False, most: int | None = None
    ) -> Array:
        """For each row of these columns, why it is not new, or None.

        The new ones are taken from now on. The result ends with the last of `most` of them.
        Counters that have `counted_on` are new already, and make their rows so.
        """
        keys = [key for key in self.keys if not (counted_on and key.counter)]
        whole, cells = len(keys) == len(self.keys), [key.cells(table) for key in keys]
        rows = list(zip(*table, strict=True)) if whole or self._ledger is not None else []
        hashes = list(map(hash, rows)) if whole else []
        firm = [pair for pair in zip(keys, cells, strict=True) if pair[0] not in self._repeating]
        # Each has a cause, the marks of the rows, and the marks that are taken.
        growing = [(REPEATED, hashes, self._given)] * whole
        growing += ((f"break: {key}", own, self._used[key]) for key, own in firm)
        real = [
            (f"break: {key}", own, self._real[key]) for key, own in zip(keys, cells, strict=True)
        ]
        causes = np.full(len(table[0]), None, object)
        among = None if self._ledger is None else self._ledger.among
        causes[list(self._found(among, rows, *zip(*firm, strict=True)))] = ISSUED
        for at, cause in self._found(self._known, rows * whole, keys, cells).items():
            causes[at] = cause
        for cause, marks, taken in [*real, *reversed(growing), (SHOWN, hashes, self._shown)]:
            if not taken.isdisjoint(marks):
                causes[np.fromiter(map(taken.__contains__, marks), bool, len(marks))] = cause
        _mark_repeats(causes, [(cause, marks) for cause, marks, _ in growing])
        new = np.equal(causes, _NONE)
        if most is not None and new.sum() >= most:
            causes = causes[: np.flatnonzero(new)[most - 1] + 1]
        for _, marks, taken in growing:
            taken.update(compress(marks, new[: len(causes)].tolist()))
            taken.discard(None)
        return causes

    def let_repeat(self, key: Key) -> bool:
        """False if it may already."""
        known = key in self._repeating
        self._repeating.add(key)
        self._used[key].clear()
        return not known

    def record(self, rows: Sequence[Row]) -> None:
        if self._ledger is not None and rows:
            self._ledger.claim(entries_of(rows, self.keys))

    @staticmethod
    def _found(
        among: Callable[[Sequence[str]], set[str]] | None,
        rows: Sequence[Row],
        keys: Sequence[Key] = (),
        cells: Sequence[list[Any]] = (),
    ) -> dict[int, str]:
        """The places of the rows that have an entry, or whose key has, with the cause."""
        if among is None:
            return {}
        entries = {
            f"break: {key}": [_key_entry(key, cell) for cell in own]
            for key, own in zip(keys, cells, strict=False)
        } | {SHOWN: list(map(ledger_entry, rows))}
        found = among([entry for some in entries.values() for entry in some])
        return {
            at: why for why, some in entries.items() for at, one in enumerate(some) if one in found
        }


class RowBatch:
    """`shown` has all the examples and the excluded rows, evidence or not."""

    def __init__(
        self,
        rules: RowRules,
        shown: Sequence[Row],
        further: Sequence[str],
        ledger: Issued[str] | None,
    ) -> None:
        self._rules, self._shown, self._further, self._ledger = rules, shown, further, ledger
        self._taken = Taken(rules, shown, ledger)
        self._daring, self._bolder = 0, dict[int, int]()
        self.dropped: Counter[str] = Counter()
        """What stopped rows in the last batch, to explain a shortage."""

    def batches(
        self, n: int, seed: int | None, marks: Bookmarks, bold: Callable[[], bool] = lambda: True
    ) -> Iterator[list[Row]]:
        """`n` rows in all. Raises `Exhausted` once next to nothing new can be found.

        They end early where it would have to dare more and `bold` says not to.
        """
        rules, ledger = self._rules, self._ledger
        if seed is None:
            seed = secrets.randbits(128) if ledger is None else ledger.seed
        keyed = [base for key in rules.keys if not key.columns[1:] for base in key.columns[0].bases]
        sampler, counters = Sampler(rules.model, keyed), _Counters(rules, self._shown, marks)
        made, grace, count = 0, _BATCHES_OF_GRACE, _SMALLEST_BATCH
        while made < n:
            turn = marks["rows"] = marks.get("rows", 0) + 1
            rng = np.random.Generator(np.random.PCG64([seed % (1 << 128), turn]))
            records = sampler.draw(count, rng, self._daring, self._bolder)
            rows, tried = self._batch(sampler, counters, records, n - made)
            self._taken.record(rows)
            made += len(rows)
            yield rows
            if len(rows) < _POOR_YIELD * tried and not bold():
                return
            spent = not self._grow_bolder(tried) and len(rows) <= _SPENT_YIELD * tried
            if (grace := grace - 1 if spent else _BATCHES_OF_GRACE) <= 0 and made < n:
                raise Exhausted(f"asked for {counted(n, 'row')}, but found only {made:,}", made)
            count = min(
                2 * count, _LARGEST_BATCH if len(rows) > tried / 20 else 4 * _SMALLEST_BATCH
            )

    def _batch(
        self, sampler: Sampler, counters: "_Counters", records: Records, most: int
    ) -> tuple[list[Row], int]:
        self.dropped.clear()
        records = counters.assigned(records)
        table, obeying = sampler.spell(records, self._daring)
        self.dropped["the rules"] = int((~obeying).sum())
        if self._further:
            for condition, broken in conditions.breaches(
                self._further, self._rules.table.names, self._rules.typed(table)
            ):
                self.dropped[f"the rule {quoted(condition)}"] = int(obeying[broken].sum())
                obeying[broken] = False
        places = np.flatnonzero(obeying)
        table = _kept(table, obeying)
        renumbering = counters.can_renumber and not self._further
        causes = self._taken.causes(table, renumbering, most)
        self.dropped.update(filter(None, causes.tolist()))
        new = np.equal(causes, _NONE)
        tried = records.count if len(causes) == len(places) else int(places[len(causes) - 1]) + 1
        table = _kept(table, new)
        if renumbering and new.any():  # so that the rows which were dropped leave no gaps
            again = counters.assigned(records.rows(places[: len(new)][new]))
            for column in counters.columns:
                table[column.index] = column.spell(again)
        rows = list(zip(*table, strict=True))
        counters.advance(len(rows) if renumbering else tried)
        return rows, tried

    def _grow_bolder(self, tried: int) -> bool:
        """Where most rows were not new, dare more in their cause. False if that cannot help."""
        clashes = {key: self.dropped[f"break: {key}"] for key in self._rules.keys}
        repeats = sum(self.dropped[cause] for cause in (SHOWN, REPEATED, ISSUED))
        key = max(self._rules.keys, key=lambda key: clashes[key], default=None)
        if sum(clashes.values()) + repeats <= (1 - _POOR_YIELD) * tried:
            return False
        if key is None or repeats >= clashes[key]:
            self._daring = min(before := self._daring + 1, MOST_DARING)
            return before <= MOST_DARING
        daring = self._bolder.get(key.columns[0].index, 0) + 1
        if key.by_chance and daring > 2 * len(key.columns) ** 2 and self._taken.let_repeat(key):
            daring = 0
            warn(
                f"{key} in the examples, perhaps by chance. Few such values are left, so new rows "
                "may share one, though never a real one"
            )
        self._bolder.update({column.index: min(daring, MOST_DARING) for column in key.columns})
        return daring <= MOST_DARING


class _Counters:
    """Each goes on from the largest value that is shown or has been issued."""

    def __init__(self, rules: RowRules, shown: Sequence[Row], marks: Bookmarks) -> None:
        self._marks, self._domains = marks, rules.model.facts.domains
        self.columns = [key.columns[0] for key in rules.keys if key.counter]
        others = list(set(shown) - set(rules.table.rows)) if rules.counters else []
        records, _ = rules.schema.read(columns_of(others, len(rules.table.names)))
        self._next = {
            one: np.nanmax(
                [first, marks.get(f"counter {one.name}", -np.inf), *records[one] + self._step(one)]
            )
            for one, first in rules.next.items()
        }
        checked = {
            rule.fields[0].column for rule in rules.model.rules if isinstance(rule, TextRule)
        }
        tied = {column.index for column, _ in rules.schema.copies} | checked
        # A date that counts on may have to skip weekends, which only reading it back can tell.
        plain = all(one.kind is Kind.NUMBER and one.column not in tied for one in self._next)
        self.can_renumber = bool(self._next) and plain

    def assigned(self, records: Records) -> Records:
        steps: Array = np.arange(records.count)
        return records.changed(
            {
                one: first + self._step(one) * steps + 0 * records[one]
                for one, first in self._next.items()
            }
        )

    def advance(self, count: int) -> None:
        for one in self._next:
            self._next[one] += count * self._step(one)
            self._marks[f"counter {one.name}"] = int(self._next[one])

    def _step(self, one: Field) -> float:
        return self._domains[one].step or 1


class RowFilter:
    """`guard` for rows."""

    def __init__(
        self,
        rules: RowRules,
        shown: Sequence[Row],
        further: Sequence[str],
        ledger: Issued[str] | None,
    ) -> None:
        self._rules, self._further, self._ledger = rules, further, ledger
        self._taken = Taken(rules, shown, ledger)
        self.tally = Counts()

    def release(self, rows: Sequence[Row]) -> list[int]:
        """The places of those that pass."""
        rules, left = self._rules, np.ones(len(rows), bool)
        table = columns_of(rows, len(rules.table.names))
        breaches: list[tuple[str, Any]] = list(rules.model.broken(table)) if rows else []
        if self._further and rows:
            breaches += conditions.breaches(self._further, rules.table.names, rules.typed(table))
        for rule, broken in breaches:
            self.tally.dropped += Counter({f"break: {rule}": int(left[broken].sum())})
            left[broken] = False
        places = np.flatnonzero(left).tolist()
        with self._ledger.transaction() if self._ledger is not None else nullcontext():
            causes = self._taken.causes(_kept(table, left)).tolist()
            passed = [at for at, cause in zip(places, causes, strict=True) if not cause]
            self._taken.record([rows[at] for at in passed])
        self.tally.dropped.update(filter(None, causes))
        self.tally.released += len(passed)
        return passed


def _kept(table: Sequence[Sequence[str]], kept: Array) -> list[list[str]]:
    marks = kept.tolist()
    return [list(compress(column, marks)) for column in table]


def _mark_repeats(causes: Array, trackers: Sequence[tuple[str, Sequence[Any]]]) -> None:
    """Among the rows that have no cause yet, those that share a mark with an earlier one."""
    free, doubtful = np.equal(causes, _NONE).tolist(), set[int]()
    for _, marks in trackers:
        if len({*marks}) < len(marks):
            tally = Counter(compress(marks, free))
            doubtful.update(at for at in compress(range(len(free)), free) if tally[marks[at]] > 1)
    seen: list[set[Any]] = [set() for _ in trackers]
    for at in sorted(doubtful):
        for (cause, marks), earlier in zip(trackers, seen, strict=True):
            if marks[at] is not None and marks[at] in earlier:
                causes[at] = cause
                break
        else:
            for (_, marks), earlier in zip(trackers, seen, strict=True):
                earlier.add(marks[at])


def entries_of(rows: Sequence[Row], keys: Sequence[Key]) -> list[str]:
    """The texts by which a ledger knows these rows and their keys."""
    columns = columns_of(rows, len(rows[0]))
    own = (_key_entry(key, cell) for key in keys for cell in key.cells(columns) if cell)
    return [*map(ledger_entry, rows), *own]


def _key_entry(key: Key, cell: Any) -> str:
    return f"key {ledger_entry(key.names)} {ledger_entry(cell if key.columns[1:] else [cell])}"
