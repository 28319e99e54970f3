"""The one way from a model to new data."""

import secrets
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from unseen.errors import Exhausted
from unseen.findings import Shortage
from unseen.model.model import Model
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.rules.keys import Key
from unseen.synthesis.groups.making import GroupMaker
from unseen.synthesis.related.filling import Filling
from unseen.synthesis.rows import RowMaker
from unseen.synthesis.run import Run
from unseen.synthesis.used_keys import UsedKeys
from unseen.synthesis.values import drawn_values
from unseen.tables.dataset import Dataset
from unseen.tables.table import ByColumn, Row

MADE_FIRST = 100_000  # rows; up to here all are made before any is given
_TRIED_GROUPS, _TRIED_BATCHES = 12, 2


def sample(model: Model, size: float, seed: int | None, run: Run) -> Iterator[Dataset]:
    """Batches with `size` rows in all, or for a database, that many for each of the model's.

    It raises `Shortage` where the rows of a table run out. Single values have no size: they come
    until next to none is left.
    """
    if seed is None:
        seed = secrets.randbits(128) if run.used.ledger is None else run.used.ledger.seed
    if model.column:
        for values in drawn_values(model.column, seed, run):
            yield Dataset.of_rows([SINGLE_VALUE], ByColumn([values]))
    elif model.table:
        maker = GroupMaker(model.groups, run) if model.groups else RowMaker(model.table, run)
        for rows in maker.batches(int(size), seed):
            yield Dataset.of_rows(model.table.table.names, rows)
    else:
        assert model.database
        yield from map(Dataset.of_columns, Filling(model.database, seed, run).additions(size))


def spent_keys(model: Model, shown: Sequence[Row], n: int, spent: Sequence[Key] = ()) -> list[Key]:
    """The keys that run out within `n` rows, after those known to. Each is lifted in its turn."""
    assert model.table
    spent = list(spent)
    while True:
        freer = Model(table=model.table.without(spent))
        try:
            deque(sample(freer, min(n, MADE_FIRST), 0, Run(UsedKeys(freer, shown))), maxlen=0)
        except Shortage as shortage:
            if (key := model.table.key_of(shortage.finding)) and not key.counter:
                spent.append(key)
                continue
        except Exhausted:
            pass
        return spent


def has_new_groups(model: Model) -> bool:
    """Whether a short trial gives any."""
    assert model.groups
    real, foreign_key = model.groups.rules.real.rows, model.groups.grouping.foreign_key
    size = int(np.sort(real.child_counts(foreign_key))[:_TRIED_GROUPS].sum()) if foreign_key else 1
    batches = sample(model, size, 0, Run(UsedKeys(model, model.groups.flat.table.rows)))
    with suppress(Exhausted):
        return any(batch.table.rows for batch in islice(batches, _TRIED_BATCHES))
    return False
