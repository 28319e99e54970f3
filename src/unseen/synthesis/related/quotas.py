"""How many more rows each table is to get, counted in copies of its real rows.

Most tables follow their owner. The others each have a quota: those that have no owner, those that
a user gave a size, and those of which a sample took another share than of their owner.
"""

import math
from collections.abc import Collection, Mapping

import numpy as np

from unseen.errors import UnseenError
from unseen.messages import counted, visible
from unseen.model.related.database import DatabaseModel
from unseen.synthesis.run import Run

_ALIKE = 1.5  # the ratio up to which two tables have the same share in a sample
_ROUNDING = 1e-9


class Quotas:
    def __init__(
        self, rules: DatabaseModel, growing: Collection[str], scale: float, run: Run
    ) -> None:
        self._rules, self._growing, self._run = rules, growing, run
        self._left: dict[str, float] = {}
        self.owners: dict[str, str] = {}
        """Of the tables that follow theirs, while that gets rows."""
        sized, weights = {*run.exact}, {name: run.weights.get(name, 1) for name in growing}
        for name in growing:
            key = rules.tables[name].owner
            if key and key.parent in {*self.owners, *self._left, *run.exact} - {name}:
                is_alike = 1 / _ALIKE < weights[name] / weights[key.parent] < _ALIKE
                if is_alike or rules.is_vital(key) or sized & {name, key.parent}:
                    self.owners[name] = key.parent
                    sized |= {name} if key.parent in sized else set()
            if name not in self.owners and name not in run.exact:
                self._left[name] = scale * weights[name]
        self.expected = round(
            sum(run.exact.get(name, self.copies(name) * self._size(name)) for name in growing)
        )

    @property
    def limits(self) -> dict[str, int]:
        """For the tables that have an exact size, the new rows that they still lack."""
        tally, found = self._run.tally, {}
        for name, count in self._run.exact.items():
            real = int(np.sum(self._rules.kept.get(name, 0))) + tally.copied.get(name, 0)
            if real > count:
                raise UnseenError(
                    visible(
                        f"{name} needs {counted(real, 'row')} of the source, "
                        f"so it cannot have just {count}"
                    )
                )
            found[name] = count - real - tally.made[name]
        return found

    def copies(self, name: str) -> float:
        """How many more it is to get."""
        if name in self._run.exact:
            return self.limits[name] / self._size(name)
        return self._left[name] if name in self._left else self.copies(self.owners[name])

    @property
    def open(self) -> list[str]:
        """The tables that still lack rows."""
        return [name for name in self._growing if self.copies(name) > _ROUNDING]

    @property
    def is_topping_up(self) -> bool:
        """Whether just exact sizes are still to be reached."""
        return self._left.keys().isdisjoint(self.open) and any(self._run.tally.made.values())

    def active(self, finished: Collection[str]) -> list[str]:
        """The open tables, those that are not finished, and those that totals bind to them."""
        names, keys = {*self.open}, self._rules.real.foreign_keys
        names |= {*self._growing} - {*finished}
        vital = [{key.child, key.parent} for key in keys if self._rules.is_vital(key)]
        while more := {own for pair in vital if pair & names for own in pair} - names:
            names |= more
        return [name for name in self._growing if name in names]

    def next_count(self, most: float) -> int:
        """The copies of a batch. It ends when a table has all its rows."""
        return math.ceil(min(most, *map(self.copies, self.open)) - _ROUNDING)

    def shares(self, copy: int) -> Mapping[str, float]:
        return {name: max(min(self.copies(name) - copy, 1), 0) for name in self._growing}

    def spend(self, count: int) -> None:
        self._left = {name: max(left - count, 0) for name, left in self._left.items()}

    def _size(self, name: str) -> int:
        return max(self._rules.tables[name].size - int(np.sum(self._rules.kept.get(name, 0))), 1)
