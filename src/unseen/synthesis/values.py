"""New single values. Each layout is a table of one column, and has its share of the examples."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from unseen.errors import Exhausted
from unseen.model.column import ColumnModel
from unseen.model.table import TableModel
from unseen.synthesis.rows import RowMaker
from unseen.synthesis.run import Run
from unseen.tables.table import columns_of

_FIRST_BATCH, _LARGEST_BATCH = 256, 16_384


def drawn_values(model: ColumnModel, seed: int, run: Run) -> Iterator[Sequence[str]]:
    """First a counter's next values, in order, and then others until next to none is new."""
    tables = model.tables
    for table in (table for table in tables if table.next):
        yield from _batches(table, seed, run)
    layouts = [
        _batches(replace(table, next={}), seed + number, run) for number, table in enumerate(tables)
    ]
    if len(layouts) == 1:
        yield from layouts[0]
    else:
        weights = [table.book.records.count for table in tables]
        yield from _mixed(dict(zip(map(chain.from_iterable, layouts), weights, strict=True)), seed)


def _mixed(weights: dict[Iterator[str], int], seed: int) -> Iterator[list[str]]:
    rng, count = np.random.Generator(np.random.PCG64(seed % (1 << 128))), _FIRST_BATCH
    while weights:
        shares = rng.multinomial(count, np.array([*weights.values()]) / sum(weights.values()))
        batch: list[str] = []
        for values, share in zip(list(weights), shares, strict=True):
            batch += (some := list(islice(values, share)))
            if len(some) < share:
                del weights[values]
        count = min(2 * count, _LARGEST_BATCH)
        yield rng.permutation(np.array(batch, object)).tolist()


def _batches(table: TableModel, seed: int, run: Run) -> Iterator[Sequence[str]]:
    """A caller may stop within a batch, so the bookmarks stay at its start until the next."""
    described = f"{bool(table.next)} {table.encoder.columns[0].describe(table.book.domains)}"
    prefix = hashlib.blake2b(described.encode(errors="replace"), digest_size=12).hexdigest()
    marks = {name[len(prefix) :]: at for name, at in run.marks.items() if name.startswith(prefix)}
    maker = RowMaker(table, replace(run, marks=marks), _FIRST_BATCH)
    with suppress(Exhausted):
        for rows in maker.batches(sys.maxsize, seed):
            yield columns_of(rows, 1)[0]
            run.marks.update({prefix + name: at for name, at in marks.items()})
