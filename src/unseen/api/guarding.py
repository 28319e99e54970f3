"""`guard` for rows, and `guard --strict` for rows and values."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, compress, groupby
from typing import cast

import numpy as np

from unseen.api.advice.findings import why_dropped
from unseen.api.rows import warn_of_doubts
from unseen.api.table_study import TableStudy
from unseen.model.model import Model
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.validating import Breaches, validate
from unseen.synthesis.groups.shown import ShownGroups
from unseen.synthesis.related.maker import last_rows
from unseen.synthesis.rows import kept_rows
from unseen.synthesis.sample import MADE_FIRST, spent_keys
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset
from unseen.tables.table import ByColumn, Columns, Proposal, Row, read_singly
from unseen.theory.issuing.proposals import Counts, Guarded

NO_ROW = "not a row of this table"
_NOT_NEW = "in a group that is not new"

ReadProposals = Callable[[Sequence[Proposal]], tuple[Sequence[Proposal], Columns]]
"""Gives those of some proposals that are rows of the table, and their cells."""


def guarded_rows(
    found: TableStudy,
    batches: Iterable[Sequence[Proposal]],
    read: ReadProposals[Proposal],
    excluded: Sequence[Row],
) -> Guarded[Proposal]:
    warn_of_doubts(found)
    used, tally = UsedKeys(found.model, [*found.shown, *excluded], found.ledger), Counts()

    def readable() -> Iterator[tuple[Sequence[Proposal], Columns]]:
        for proposals in batches:
            some, table = read(proposals)
            tally.dropped += Counter({NO_ROW: len(proposals) - len(some)})
            yield some, table

    if found.model.groups:
        return Guarded(_GroupFilter(found.model, used, tally).passed(readable()), tally)
    rows = _RowFilter(found.model, used, tally)
    return Guarded((list(compress(some, rows.release(table))) for some, table in readable()), tally)


def checked(
    model: Model, batches: Iterable[Sequence[Proposal]], cells: Callable[[Proposal], Row | None]
) -> Guarded[Proposal]:
    """`guard --strict`. It checks data: an example passes, but no key may come twice."""
    tally, used = Counts(), UsedKeys(model.flat)
    names = model.table.table.names if model.table else [SINGLE_VALUE]

    def release(proposals: Sequence[Proposal]) -> list[Proposal]:
        readable, table = read_singly(cells, len(names), proposals)
        broken = validate(model, Dataset.of_rows(names, ByColumn(table)), strict=True)
        causes = {at: str(key) for at, key in used.repeats(table).items()} | _first_rules(broken)
        tally.dropped.update(f"break: {rule}" for rule in causes.values())
        tally.dropped += Counter({NO_ROW: len(proposals) - len(readable)})
        tally.released += len(readable) - len(causes)
        return [proposal for at, proposal in enumerate(readable) if at not in causes]

    def whole() -> Iterator[list[Proposal]]:
        yield list(chain.from_iterable(batches))

    # The rows of a group may lie far apart, so none is judged before the last has come.
    return Guarded(map(release, whole() if model.groups else batches), tally)


def _first_rules(broken: Breaches) -> dict[int, str]:
    """For each row that breaks any, the first."""
    pairs = reversed(broken.items())
    return {at: rule for rule, rows in pairs for at in np.flatnonzero(rows).tolist()}


def _transaction(used: UsedKeys) -> AbstractContextManager[object]:
    return nullcontext() if used.ledger is None else used.ledger.transaction()


class _RowFilter:
    def __init__(self, model: Model, used: UsedKeys, tally: Counts) -> None:
        assert model.table
        self._model, self._names, self._used, self._tally = (
            model,
            model.table.table.names,
            used,
            tally,
        )
        keys = (key for key in model.table.keys if not key.by_chance)
        self._doubtful = [key for key in keys if model.table.key_beside([key])]
        """Keys that our own output would repeat if they ran out."""

    def release(self, table: Columns) -> list[bool]:
        """Which rows pass."""
        tally, left = self._tally, np.ones(len(table[0]), bool)
        if not len(left):
            return []
        for rule, broken in validate(
            self._model, Dataset.of_rows(self._names, ByColumn(table))
        ).items():
            tally.dropped += Counter({f"break: {rule}": int(left[broken].sum())})
            left[broken] = False
        table = kept_rows(table, left)
        if any(self._used.clashes(key, table) for key in self._doubtful):
            self._lift_spent_keys()
        with _transaction(self._used):
            new, causes = self._used.claim(table, strict_keys=False)
            self._used.record(compress(zip(*table, strict=True), new))
        tally.dropped += Counter({why_dropped(cause): count for cause, count in causes.items()})
        tally.released += int(new.sum())
        left[left] = new
        return cast(list[bool], left.tolist())

    def _lift_spent_keys(self) -> None:
        """It takes a long trial run, so it waits until some proposal repeats such a key."""
        for key in {*self._doubtful} & {*spent_keys(self._model, self._used.shown, MADE_FIRST)}:
            self._used.keys.remove(key)
        self._doubtful = []


class _GroupFilter:
    """A group passes whole or not at all. Its rows stand together, in their order."""

    def __init__(self, model: Model, used: UsedKeys, tally: Counts) -> None:
        assert model.groups
        self._model, self._used, self._tally, grouping = model, used, tally, model.groups.grouping
        self._names = grouping.names
        self._key = None if grouping.key is None else grouping.names.index(grouping.key)
        self._groups = model.groups
        self._last = last_rows(model.groups.lines, ShownGroups(grouping, used.shown, {}))

    def passed(
        self, batches: Iterable[tuple[Sequence[Proposal], Columns]]
    ) -> Iterator[list[Proposal]]:
        waiting, rows = list[Proposal](), list[Row]()
        for proposals, table in batches:
            waiting += proposals
            rows += zip(*table, strict=True)
            count = self._ended(rows)
            yield list(compress(waiting, self._release(rows[:count])))
            del waiting[:count], rows[:count]
        yield list(compress(waiting, self._release(rows)))

    def _ended(self, rows: Sequence[Row]) -> int:
        """How many of these rows are in groups that have ended, since another has begun."""
        if self._key is None:
            return len(rows)
        keys = [row[self._key] for row in rows]
        return next((at for at in range(len(rows), 0, -1) if keys[at - 1] != keys[-1]), 0)

    def _release(self, rows: Sequence[Row]) -> list[bool]:
        if (key := self._key) is None:  # each row must follow the last that passed
            return [self._passes([row], next(iter(self._broken([row])), None)) for row in rows]
        broken, passed = self._broken(rows), list[bool]()
        for _, own in groupby(rows, lambda row: row[key]):
            group = list(own)
            places = slice(len(passed), len(passed) + len(group))
            rule = next((rule for rule, marks in broken.items() if marks[places].any()), None)
            passed += [self._passes(group, rule)] * len(group)
        return passed

    def _broken(self, rows: Sequence[Row]) -> Breaches:
        return validate(self._model, Dataset.of_rows(self._names, rows), last=self._last)

    def _passes(self, group: Sequence[Row], broken: str | None) -> bool:
        with _transaction(self._used):
            is_new = not broken and self._used.claim_group(group)
        if not is_new:
            self._tally.dropped[f"break: {broken}" if broken else _NOT_NEW] += len(group)
            return False
        self._tally.released += len(group)
        self._last = self._groups.after(self._last, group)
        return True
