"""New materialised paths. A subtree keeps its steps, and hangs under the next free one."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows


class TreePaths:
    def __init__(self, tree: ForeignKey, real: Array, existing: Iterable[str]) -> None:
        self._tree, self._real, self._width = tree, real, min(map(len, real))
        self.key = tree.key
        paths = [*real, *(own for own in existing if own.isalnum() and own.isascii())]
        self._base = 10 if all(map(str.isdigit, paths)) else 36
        self._last_steps = Counter[str]()
        for path in paths:
            above, step = path[: -self._width], int(path[-self._width :], self._base)
            self._last_steps[above] = max(self._last_steps[above], step)

    def paths(self, rows: Rows, templates: Array, are_kept: Array) -> Array | None:
        """None if the steps have run out."""
        paths, parents = rows.cells[self._tree.child][self._tree.key[0]], rows.parents[self._tree]
        for at in np.concatenate(rows.generations(self._tree)).tolist():
            if are_kept[at]:
                continue
            above = paths[parents[at]] if parents[at] >= 0 else ""
            step = self._real[templates[at]][-self._width :]
            if not above or are_kept[parents[at]]:
                self._last_steps[above] += 1
                step = np.base_repr(self._last_steps[above], self._base).zfill(self._width)
            if len(step) > self._width:
                return None
            paths[at] = above + step
        return paths
