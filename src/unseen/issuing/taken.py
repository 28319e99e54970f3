"""What makes a row new: it is no example and no repeat, and it reuses no key."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, count
from operator import ne, or_
from typing import Any, NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.issuing.issued import Issued
from unseen.issuing.proposals import ISSUED, REPEATED, SHOWN
from unseen.rulebook.keys import Key
from unseen.rulebook.rows import RowBook
from unseen.text_table import Columns, Row, columns_of, ledger_entry


class _Marks(NamedTuple):
    """What tells the rows of a batch apart: their hashes, or their cells in one key."""

    each: Sequence[Any]
    distinct: set[Any]

    @property
    def repeat(self) -> bool:
        return len(self.distinct) < len(self.each)


class Taken:
    """The rows and keys that may not come again."""

    def __init__(self, rules: RowBook, shown: Sequence[Row], ledger: Issued[str] | None) -> None:
        self._ledger, self._known, self.keys = ledger, rules.known, list(rules.keys)
        columns = columns_of(shown, len(rules.table.names))
        self._shown, self._given = set(map(hash, shown)), set[Any]()
        self._real = {key: {*key.cells(columns)} - {None} for key in self.keys}
        self._used: dict[Key, set[Any]] = {key: set() for key in self.keys}
        self._repeating: set[Key] = set()
        """Keys that need only differ from the examples'."""

    def claim(
        self,
        table: Columns,
        counted_on: bool = False,
        most: int | None = None,
        strict_keys: bool = True,
    ) -> tuple[Array, Counter[str]]:
        """Which rows are new, and why the others are not. The new ones are taken from now on.

        It stops after `most` new rows. With `counted_on`, counters have fresh values already, which
        makes every row new. Without `strict_keys`, a column may repeat if its examples could have
        been unique by chance.
        """
        keys = [key for key in self.keys if not (counted_on and key.counter)]
        whole = len(keys) == len(self.keys)
        keys = [key for key in keys if strict_keys or not key.by_chance]
        cells = [key.cells(table) for key in keys]
        entered = self._ledger is not None or self._known is not None
        rows = list(zip(*table, strict=True)) if entered else []
        hashes = list(map(hash, zip(*table, strict=True))) if whole else []
        firm = [pair for pair in zip(keys, cells, strict=True) if pair[0] not in self._repeating]
        by_row = _Marks(hashes, {*hashes})
        by_key = {key: _Marks(own, {*own}) for key, own in zip(keys, cells, strict=True)}
        # Each has a cause, the marks of the rows, and the marks that are taken.
        growing = [(REPEATED, by_row, self._given)] if whole else []
        growing += ((f"break: {key}", by_key[key], self._used[key]) for key, _ in firm)
        real = [(f"break: {key}", by_key[key], self._real[key]) for key in keys]
        causes: dict[int, str] = {}
        among = None if self._ledger is None else self._ledger.among
        issued = self._found(among, rows, *zip(*firm, strict=True))
        # A generator must learn which key is running out, as it would within one run.
        causes |= {
            at: why if strict_keys and why != SHOWN else ISSUED for at, why in issued.items()
        }
        causes |= self._found(self._known, rows if whole else [], keys, cells)
        for cause, marks, taken in [*real, *reversed(growing), (SHOWN, by_row, self._shown)]:
            if clashing := marks.distinct & taken:
                places = compress(count(), map(clashing.__contains__, marks.each))
                causes |= dict.fromkeys(places, cause)
        _mark_repeats(causes, [(cause, one.each) for cause, one, _ in growing if one.repeat])
        new = np.ones(len(table[0]), bool)
        new[list(causes)] = False
        if most is not None and new.sum() >= most:
            new = new[: np.flatnonzero(new)[most - 1] + 1]
        for _, marks, taken in growing:
            is_all = new.sum() == len(marks.each)
            taken.update(marks.distinct if is_all else compress(marks.each, new.tolist()))
            taken.discard(None)
        return new, Counter(cause for at, cause in causes.items() if at < len(new))

    def are_free(self, key: Key, table: Mapping[int, Sequence[str]]) -> Array:
        """False where these cells, by their column's index, are known to reuse the key."""
        cells = key.cells(table)
        real, used = (map(one[key].__contains__, cells) for one in (self._real, self._used))
        return ~np.fromiter(map(or_, real, used), bool, len(cells))

    def clashes(self, key: Key, table: Columns) -> bool:
        """Whether one of these rows reuses the key of an example, an earlier row or each other."""
        cells = [cell for cell in key.cells(table) if cell is not None]
        distinct = {*cells}
        return len(distinct) < len(cells) or bool(
            distinct & self._real[key] or distinct & self._used[key]
        )

    def let_repeat(self, key: Key) -> bool:
        """False if it may already."""
        known = key in self._repeating
        self._repeating.add(key)
        self._used[key].clear()
        return not known

    def record(self, rows: Iterable[Row]) -> None:
        if self._ledger is not None and (rows := list(rows)):
            self._ledger.claim(entries_of(rows, self.keys))

    @staticmethod
    def _found(
        among: Callable[[Sequence[str]], set[str]] | None,
        rows: Sequence[Row],
        keys: Sequence[Key] = (),
        cells: Sequence[Sequence[Any]] = (),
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


def _mark_repeats(causes: dict[int, str], trackers: Sequence[tuple[str, Sequence[Any]]]) -> None:
    """Among the rows that have no cause yet, those that share a mark with an earlier one."""
    doubtful = set[int]()
    for _, marks in trackers:
        lasts = dict(zip(marks, count()))
        again = [*compress(count(), map(ne, map(lasts.__getitem__, marks), count()))]
        doubtful.update(again, (lasts[marks[at]] for at in again))
    doubtful -= causes.keys()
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
    return f"key {ledger_entry(key.names)} {ledger_entry(cell if len(key.columns) > 1 else [cell])}"
