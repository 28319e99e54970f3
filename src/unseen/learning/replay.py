"""Which examples are our own output, by its watermark. Learning sets those aside.

Where far more are marked than chance gives, only the unmarked ones are evidence. That also sets
aside one real example in eight, but always the same ones, whatever else has come back.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import log

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells
from unseen.learning.groups import ranks_in_series
from unseen.tables.dataset import Dataset, ForeignKey, parents_first
from unseen.tables.linked import Cells, Rows
from unseen.tables.table import TextTable
from unseen.tables.watermark import ONE_IN, are_marked, fingerprints, sums_by, surprise

NOTICED = log(1e6)  # real examples are taken for output less than once in a million times
_FEWEST_UNMARKED = 10  # rows of a table that can stand for its families
_EVEN = 0.25  # fills enlarge all tables alike, so each keeps about the share that the others keep


def output_among(
    table: TextTable, tolerance: int, may_be_series: bool = False
) -> tuple[Array, int]:
    """Which rows to set aside, if enough are left to learn from, and about how many are output."""
    prints = fingerprints(table.columns)
    groupings = list(map(numbered_cells, table.columns)) if len(table.names) > 1 else []
    marked = np.zeros(len(prints), bool)
    while len(more := _noticed(np.flatnonzero(~marked), prints, groupings)):
        marked[more] = True
    count = _estimate(int(marked.sum()), int((~marked).sum()))
    if len(np.unique(prints[~marked])) <= max(2 * tolerance, 1):
        return np.zeros_like(marked), count
    # A series would break at each real row that is set aside. Its output all comes after those.
    if count and may_be_series and (ranks := ranks_in_series(table)) is not None:
        marked = ranks > ranks[~marked].max()
        count = int(marked.sum())
    return marked, count


def _noticed(places: Array, prints: Array, groupings: Sequence[Array]) -> Array:
    """Those that are marked, alone or in the groups of some column, if far too many are."""
    found, most = places[:0], NOTICED
    if (own := surprise(prints[places])) > most:
        found, most = places[are_marked(prints[places])], own
    for owners in (own[places] for own in groupings):
        sums = sums_by(owners, prints[places])
        if (own := surprise(sums)) > max(most, NOTICED + log(len(groupings))):
            found, most = places[are_marked(sums)[owners]], own
    return found


def _estimate(set_aside: int, alone: int) -> int:
    """How many of the rows that were set aside are output.

    For every seven real rows that were judged `alone` and kept, chance has set one aside.
    """
    return set_aside and max(round(set_aside - alone / (ONE_IN - 1)), 0)


@dataclass(frozen=True)
class Replayed:
    """A database, parted into its evidence and the rest."""

    evidence: Dataset
    set_aside: Mapping[str, Cells] = field(default_factory=dict)
    count: int = 0
    """An estimate of the rows that are output."""
    growth: float = 1
    """How many times as large the tables are with the rows that were set aside."""

    @property
    def sizes(self) -> dict[str, int]:
        """By table, how many rows were set aside."""
        return {name: len(next(iter(own.values()))) for name, own in self.set_aside.items()}


def without_output(data: Dataset, copied: Collection[str]) -> Replayed:
    """New rows refer only to each other and to look-up tables, so a family is ours or real whole.

    It is ours if most of its rows are marked, in the highest tables that have output. The rows of
    the `copied` tables all stay.
    """
    rows = Rows.of(data)
    if not (marked := _highest_with_output(data, rows, copied)):
        return Replayed(data)
    tables, marks = set[str](), np.concatenate([*marked.values()])
    more = {*marked}
    while more:
        tables = _with_descendants(rows, tables | more)
        families = _families(rows, [key for key in rows.parents if key.parent in tables])
        judged = np.concatenate([families[name] for name in marked])
        sizes = np.bincount(judged, minlength=sum(rows.sizes.values()))
        is_ours = 2 * np.bincount(judged, marks, len(sizes)) > sizes
        ours = {name: is_ours[own] for name, own in families.items()}
        parents = {key.parent for key in rows.parents if key.child in tables} - tables - {*copied}
        more = {name for name in parents if _has_grown(name, rows, ours, tables)}
    needed = {name: ~own | (name in copied) for name, own in ours.items()}
    rows.spread(needed, up=rows.parents, down=())
    if not (parted := [name for name, own in needed.items() if not own.all()]):
        return Replayed(data)

    # Real rows that refer to ours make one family of both, and then only stray rows are left.
    shares = {name: needed[name].mean() for name in [*parted, *marked]}
    if min(shares.values()) <= _EVEN * min(shares[name] for name in marked):
        return Replayed(data)

    real = rows.keeping({name: np.flatnonzero(own) for name, own in needed.items()})
    kept = Dataset.of_columns(real.cells).tables
    whole, left = (sum(own.sizes[name] for name in parted) for own in (rows, real))
    alone = sum(int((sizes[families[name][needed[name]]] == 1).sum()) for name in parted)
    return Replayed(
        replace(data, tables=kept, parents=real.parents),
        {
            name: {column: own[~needed[name]] for column, own in rows.cells[name].items()}
            for name in parted
        },
        _estimate(whole - left, alone),
        whole / max(left, 1),
    )


def _highest_with_output(data: Dataset, rows: Rows, copied: Collection[str]) -> dict[str, Array]:
    """The marks of each table that has output, unless all its rows have an ancestor in another."""
    found, covered = dict[str, Array](), set[str]()
    for name in (schema.name for schema in parents_first([*data.schemas.values()])):
        if rows.has_parents_in(name, covered):
            covered.add(name)
        elif name not in copied:
            prints = fingerprints(cells.tolist() for cells in rows.cells[name].values())
            marked = are_marked(prints)
            if surprise(prints) > NOTICED and (~marked).sum() >= _FEWEST_UNMARKED:
                found[name] = marked
                covered.add(name)
    return found


def _with_descendants(rows: Rows, tables: Collection[str]) -> set[str]:
    found = {*tables}
    while more := {key.child for key in rows.parents if key.parent in found} - found:
        found |= more
    return found


def _families(rows: Rows, links: Collection[ForeignKey]) -> dict[str, Array]:
    """By table, a number for each row, which all the rows that these links connect share."""
    starts = dict(zip(rows.sizes, np.cumsum([0, *rows.sizes.values()]).tolist(), strict=False))
    numbers, ends = np.arange(sum(rows.sizes.values())), [np.zeros((2, 0), int)]
    for key in links:
        children = np.flatnonzero(rows.parents[key] >= 0)
        parents = rows.parents[key][children]
        ends.append(np.array([starts[key.child] + children, starts[key.parent] + parents]))
    pairs = np.hstack(ends)
    while np.ptp(own := numbers[pairs], axis=0).any():
        np.minimum.at(numbers, own.max(axis=0), own.min(axis=0))
        while (numbers != numbers[numbers]).any():
            numbers = numbers[numbers]
    return {name: numbers[at : at + rows.sizes[name]] for name, at in starts.items()}


def _has_grown(name: str, rows: Rows, ours: Mapping[str, Array], tables: Collection[str]) -> bool:
    """Whether our rows in these tables mostly have parents of their own in this one.

    In a look-up table they share them with real rows.
    """
    links = [key for key in rows.parents if key.parent == name and key.child in tables]
    of_ours, of_real = (
        np.concatenate([rows.parents[key][ours[key.child] == side] for key in links])
        for side in (True, False)
    )
    of_ours = of_ours[of_ours >= 0]
    return bool(2 * np.isin(of_ours, of_real).sum() < len(of_ours))
