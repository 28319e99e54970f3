"""`guard` for rows in groups. A group passes whole or not at all."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import groupby

import numpy as np

from unseen.grouped.table import GROUP, ROWS, GroupedTable
from unseen.grouped.taken import TakenGroups
from unseen.issuing.issued import Issued
from unseen.issuing.proposals import Counts
from unseen.related.judging import breaches
from unseen.related.maker import Maker
from unseen.text_table import Row, columns_of

_TAKEN = "in a group that is not new"


class GroupFilter:
    def __init__(
        self, groups: GroupedTable, shown: Sequence[Row], ledger: Issued[str] | None
    ) -> None:
        self._groups, self._ledger, names = groups, ledger, groups.table.names
        self._taken, self.tally = TakenGroups(groups, shown, ledger), Counts()
        self._key = None if groups.key is None else names.index(groups.key)
        self._heads = [names.index(name) for name in groups.heads]
        self._last = Maker(groups.rules, ROWS, self._taken).last

    def ended(self, rows: Sequence[Row]) -> int:
        """How many of these rows are in groups that have ended, since another has begun."""
        if self._key is None:
            return len(rows)
        keys = [row[self._key] for row in rows]
        return next((at for at in range(len(rows), 0, -1) if keys[at - 1] != keys[-1]), 0)

    def release(self, rows: Sequence[Row]) -> list[bool]:
        """Which of them pass. The rows of a group stand together, in their order."""
        if (key := self._key) is None:
            return [self._passes([row], self._causes([[row]])[0]) for row in rows]
        groups = [list(group) for _, group in groupby(rows, lambda row: row[key])]
        causes = self._causes(groups) if groups else []
        passed = map(self._passes, groups, causes)
        return [passes for group, passes in zip(groups, passed, strict=True) for _ in group]

    def _passes(self, group: Sequence[Row], cause: str | None) -> bool:
        with self._ledger.transaction() if self._ledger is not None else nullcontext():
            cause = cause or (None if self._taken.claim(group) else _TAKEN)
        if cause:
            self.tally.dropped[cause] += len(group)
            return False
        self.tally.released += len(group)
        self._last = {name: group[-1][self._groups.table.names.index(name)] for name in self._last}
        return True

    def _causes(self, groups: Sequence[Sequence[Row]]) -> list[str | None]:
        """For each group, the first rule that it breaks."""
        table, link = self._groups, self._groups.link
        columns = columns_of([row for group in groups for row in group], len(table.table.names))
        owners = np.arange(len(groups)).repeat(list(map(len, groups)))
        rows, causes = table.split(columns, owners), dict[int, str]()
        for number, group in enumerate(groups):
            for at in (at for at in self._heads if len({row[at] for row in group}) > 1):
                causes.setdefault(number, f"the rows of a group share {table.table.names[at]}")
        found = [*table.unmet(columns).items(), *breaches(table.lines, rows, self._last)]
        if link:
            found += (
                (rule, own[owners]) for rule, own in breaches(table.rules.tables[GROUP], rows)
            )
        for rule, broken in found:
            causes = dict.fromkeys(owners[broken].tolist(), rule) | causes
        return [f"break: {causes[at]}" if at in causes else None for at in range(len(groups))]
