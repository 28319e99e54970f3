"""What makes a row new: it is no example and no repeat, and it reuses no key."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import compress, count
from operator import ne, or_
from typing import Any, NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.findings import Cause, Finding
from unseen.model.model import Model
from unseen.model.rules.keys import Key
from unseen.tables.table import Columns, Row, columns_of, ledger_entry
from unseen.theory.issuing.issued import Issued


class _Marks(NamedTuple):
    """What tells the rows of a batch apart: their hashes, or their cells in one key."""

    each: Sequence[Any]
    distinct: set[Any]

    @property
    def repeat(self) -> bool:
        return len(self.distinct) < len(self.each)


_EXAMPLE, _REPEATED, _ISSUED = map(Finding, (Cause.EXAMPLE, Cause.REPEATED, Cause.ISSUED))


class UsedKeys:
    """The rows and keys that may not come again: those `shown`, given, in a ledger or in a file."""

    def __init__(
        self,
        model: Model,
        shown: Sequence[Row] = (),
        ledger: Issued[str] | None = None,
        replayed: Set[Row] = frozenset(),
    ) -> None:
        """`replayed` has those of the `shown` that are taken for earlier output."""
        self.shown, self.ledger, self.keys = shown, ledger, list(model.keys)
        self.is_under_replay = bool(replayed)
        self._known = model.known.among if model.known is not None and model.table else None
        columns = columns_of(shown, len(model.table.table.names) if model.table else 1)
        self._shown, self._given = set(map(hash, shown)), set[Any]()
        self._real = {key: {*key.cells(columns)} - {None} for key in self.keys}
        self._used: dict[Key, set[Any]] = {key: set() for key in self.keys}
        # A key that may be unique by chance can repeat our own cells once it has run out.
        for key in (key for key in self.keys if key.by_chance and replayed):
            cells = zip(key.cells(columns), shown, strict=True)
            real = {cell for cell, row in cells if row not in replayed} - {None}
            self._real[key], self._used[key] = real, self._real[key] - real
        self._repeating: set[Key] = set()
        """Keys that need only differ from the examples'."""

    def claim(
        self,
        table: Columns,
        counted_on: bool = False,
        most: int | None = None,
        strict_keys: bool = True,
    ) -> tuple[Array, Counter[Finding]]:
        """Which rows are new, and why the others are not. The new ones are used from now on.

        It stops after `most` new rows. With `counted_on`, counters have fresh values already, which
        makes every row new. Without `strict_keys`, a column may repeat if its examples could have
        been unique by chance.
        """
        keys = [key for key in self.keys if not (counted_on and key.counter)]
        whole = len(keys) == len(self.keys)
        keys = [key for key in keys if strict_keys or not key.by_chance]
        cells = [key.cells(table) for key in keys]
        entered = self.ledger is not None or self._known is not None
        rows = list(zip(*table, strict=True)) if entered else []
        hashes = list(map(hash, zip(*table, strict=True))) if whole else []
        firm = [pair for pair in zip(keys, cells, strict=True) if pair[0] not in self._repeating]
        by_row = _Marks(hashes, {*hashes})
        by_key = {key: _Marks(own, {*own}) for key, own in zip(keys, cells, strict=True)}
        # Each has a cause, the marks of the rows, and the marks that are used.
        growing = [(_REPEATED, by_row, self._given)] if whole else []
        growing += ((clash_of(key), by_key[key], self._used[key]) for key, _ in firm)
        real = [(clash_of(key), by_key[key], self._real[key]) for key in keys]
        causes: dict[int, Finding] = {}
        among = None if self.ledger is None else self.ledger.among
        issued = self._found(among, rows, *zip(*firm, strict=True))
        # A generator must learn which key is running out, as it would within one run.
        causes |= {
            at: why if strict_keys and why != _EXAMPLE else _ISSUED for at, why in issued.items()
        }
        causes |= self._found(self._known, rows if whole else [], keys, cells)
        for cause, marks, used in [*real, *reversed(growing), (_EXAMPLE, by_row, self._shown)]:
            if clashing := marks.distinct & used:
                places = compress(count(), map(clashing.__contains__, marks.each))
                causes |= dict.fromkeys(places, cause)
        _mark_repeats(causes, [(cause, used.each) for cause, used, _ in growing if used.repeat])
        new = np.ones(len(table[0]), bool)
        new[list(causes)] = False
        if most is not None and new.sum() >= most:
            new = new[: np.flatnonzero(new)[most - 1] + 1]
        for _, marks, used in growing:
            is_all = new.sum() == len(marks.each)
            used.update(marks.distinct if is_all else compress(marks.each, new.tolist()))
            used.discard(None)
        return new, Counter(cause for at, cause in causes.items() if at < len(new))

    def release(self, table: Columns) -> None:
        """These rows were claimed with `counted_on`, and are not given after all."""
        for key in (key for key in self.keys if not key.counter):
            self._used[key].difference_update(key.cells(table))

    def claim_group(self, rows: Sequence[Row]) -> bool:
        """Whether this group is new, as a new key makes it. If so, it is used from now on."""
        if is_new := bool(self.claim(columns_of(rows[:1], len(rows[0])))[0].all()):
            self.record(rows)
        return is_new

    def repeats(self, table: Columns) -> dict[int, Key]:
        """The rows whose key an earlier one has. All their keys are used from now on."""
        found: dict[int, Key] = {}
        for key, used in self._used.items():
            for at, cell in enumerate(key.cells(table)):
                if cell is not None and cell in used:
                    found.setdefault(at, key)
                used.add(cell)
        return found

    def __contains__(self, row: Row) -> bool:
        """Whether it was shown or given."""
        return (mark := hash(row)) in self._given or mark in self._shown

    def are_free(self, key: Key, table: Mapping[int, Sequence[str]]) -> Array:
        """False where these cells, by their column's index, are known to reuse the key."""
        cells = key.cells(table)
        real, used = (map(used[key].__contains__, cells) for used in (self._real, self._used))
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
        if self.ledger is not None and (rows := list(rows)):
            self.ledger.claim(dict.fromkeys(entries_of(rows, self.keys)))

    @staticmethod
    def _found(
        among: Callable[[Sequence[str]], set[str]] | None,
        rows: Sequence[Row],
        keys: Sequence[Key] = (),
        cells: Sequence[Sequence[Any]] = (),
    ) -> dict[int, Finding]:
        """The places of the rows that have an entry, or whose key has, with the cause."""
        if among is None:
            return {}
        entries = {
            clash_of(key): [_key_entry(key, cell) for cell in own]
            for key, own in zip(keys, cells, strict=False)
        } | {_EXAMPLE: list(map(ledger_entry, rows))}
        found = among([entry for some in entries.values() for entry in some])
        return {
            at: why
            for why, some in entries.items()
            for at, item in enumerate(some)
            if item in found
        }


def clash_of(key: Key) -> Finding:
    return Finding(Cause.USED_KEY, tuple(key.names), (str(key),))


def _mark_repeats(
    causes: dict[int, Finding], trackers: Sequence[tuple[Finding, Sequence[Any]]]
) -> None:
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
    return [*map(ledger_entry, rows), *key_entries(rows, keys)]


def key_entries(rows: Sequence[Row], keys: Sequence[Key]) -> list[str]:
    columns = columns_of(rows, len(rows[0]))
    return [_key_entry(key, cell) for key in keys for cell in key.cells(columns) if cell]


def _key_entry(key: Key, cell: Any) -> str:
    return f"key {ledger_entry(key.names)} {ledger_entry(cell if len(key.columns) > 1 else [cell])}"
