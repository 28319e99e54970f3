"""The rows that stand for the examples in a rules file.

They are generated, so they obey every rule of the examples and are none of them.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from unseen.errors import Exhausted
from unseen.model.column import ColumnModel
from unseen.model.model import Model
from unseen.model.table import TableModel
from unseen.synthesis.run import Run
from unseen.synthesis.sample import sample
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.table import ByColumn, Row

FEWEST_SEEDS, _MOST_SEEDS = 300, 2000
SPARE = 4000  # further ones that may be drawn, to choose among
_TELLING = 0.9  # of the rows, which must differ in more than their keys


def seed_count(examples: int) -> int:
    return min(max(examples, FEWEST_SEEDS), _MOST_SEEDS)


def seed_values(column: ColumnModel, seed: int, count: int) -> list[str]:
    model, values = Model(column), list[str]()
    used = UsedKeys(model, ByColumn([column.examples]))
    run = Run(used, may_widen=lambda: len(values) < FEWEST_SEEDS)
    for batch in sample(model, count, seed, run):
        values.extend(batch.table.columns[0])
        if len(values) >= count:
            break
    return values


def seed_rows(table: TableModel, seed: int) -> list[Row]:
    model, real, rows = Model(table=table), table.table.rows, list[Row]()
    keyed = {key.columns[0].index for key in table.keys if len(key.columns) <= 1}

    def content(row: Row) -> Row:
        return tuple(cell for at, cell in enumerate(row) if at not in keyed)

    # Where the rest of a row tells who it is, a new key alone would not hide it.
    telling = set(map(content, real))
    if len(telling) <= _TELLING * len(real) or table.only_keys_vary:
        telling.clear()
    count = seed_count(len(real))
    run = Run(UsedKeys(model, real), may_widen=lambda: len(rows) < FEWEST_SEEDS)
    with suppress(Exhausted):
        for batch in sample(model, count + SPARE, seed, run):
            rows += (row for row in batch.table.rows if content(row) not in telling)
            if len(rows) >= count:
                break
    return rows[:count]


def seed_groups(model: Model, seed: int, shown: Sequence[Row]) -> list[Row]:
    """About as many rows as for a flat table, in whole groups."""
    assert model.groups
    groups, foreign_key = model.groups, model.groups.grouping.foreign_key
    sizes = (
        groups.rules.real.rows.child_counts(foreign_key)
        if foreign_key
        else np.ones(groups.lines.size, int)
    )
    whole = sizes.cumsum()[sizes.cumsum() <= max(_MOST_SEEDS, sizes[0])][-1]
    count = int(whole * -(-FEWEST_SEEDS // whole))
    batches = sample(model, count, seed, Run(UsedKeys(model, shown)))
    return [row for batch in batches for row in batch.table.rows]
