"""The key values that the rows of one table have used within a batch."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.keys import KeyColumns
from unseen.synthesis.related.maker import Maker
from unseen.tables.linked import Cells


class Claims:
    """A row that is made again may keep its key, so each value is recorded with its row's place."""

    def __init__(self, maker: Maker, keys: Iterable[KeyColumns]) -> None:
        self._maker = maker
        self._owners: dict[KeyColumns, dict[str | None, int]] = {key: {} for key in keys}
        self.clashes = Counter[KeyColumns]()
        """By key, how many rows were refused since this was last cleared."""

    @property
    def keys(self) -> list[KeyColumns]:
        return list(self._owners)

    def give_up(self, key: KeyColumns) -> None:
        del self._owners[key]

    def granted(self, places: Array, cells: Cells) -> Array:
        """For each place, the first row whose keys are free. They are its own from now on."""
        if not self._owners:
            return np.unique(places, return_index=True)[1]
        for key in self._owners:
            self._maker.look_up(cells, key)
        keys = [(key, self._maker.used(key), owners) for key, owners in self._owners.items()]
        marks = (self._maker.marks(cells, key) for key in self._owners)
        done: dict[int, int] = {}
        for at, (place, *own) in enumerate(zip(places.tolist(), *marks, strict=True)):
            if place in done:
                continue
            for (key, used, owners), mark in zip(keys, own, strict=True):
                if mark is not None and (mark in used or owners.get(mark, place) != place):
                    self.clashes[key] += 1
                    break
            else:
                done[place] = at
                for (_, _, owners), mark in zip(keys, own, strict=True):
                    owners[mark] = place
        return np.array(list(done.values()), int)
