"""A few new rows for one table under its real parents, which show whether its keys can be new."""

from collections.abc import Callable, Collection

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.keys import KeyColumns
from unseen.model.related.table import RelatedTable
from unseen.synthesis.sampling.sampler import Sampler
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.linked import marks

_TRIED, _TRIES = 150, 6  # templates, and draws from each
_WIDE = 5  # in those draws, key columns may stray further from the template than others


def trial(table: RelatedTable, keyed: Collection[str]) -> Callable[[KeyColumns], float]:
    return _Trial(table, keyed).share_new


class _Trial:
    def __init__(self, table: RelatedTable, keyed: Collection[str]) -> None:
        rng, columns = np.random.Generator(np.random.PCG64(0)), table.own.items()
        self._templates = np.tile(rng.permutation(table.size)[:_TRIED], _TRIES)
        wider = [column for name, column in columns if name in keyed]
        keys, plan = [base for column in wider for base in column.bases], table.plan
        # To save time, a child's fields that have nothing to do with its keys are not drawn.
        moving = plan.needed_for(plan.after(plan.needed_for(keys))[1])
        others = (base for column in table.own.values() for base in column.bases)
        held = {*others} - moving - plan.solved if table.foreign_keys and keys else ()
        sampler = Sampler(table.book, keys, held)
        records = sampler.varied(
            sampler.real(self._templates), rng, Widths(1, {field.index: _WIDE for field in wider})
        )
        formatted, self._obeying = sampler.format(records)
        self._real = {name: profile.cells for name, profile in table.profiles.items()}
        self._new = {name: cells[self._templates] for name, cells in self._real.items()}
        self._new |= {name: np.array(formatted[column.index], object) for name, column in columns}

    def share_new(self, key: KeyColumns) -> float:
        real = set(marks(self._real, key))
        new: Array = np.array([mark not in real for mark in marks(self._new, key)]) & self._obeying
        filled = np.array([mark is not None for mark in marks(self._new, key)])
        # A key that is always null never clashes.
        return len({*self._templates[new]}) / len({*self._templates[filled]}) if filled.any() else 1
