"""Filling: batch after batch of new rows, after the real rows of the tables that are copied."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.arrays import Array
from unseen.findings import Cause, Finding
from unseen.messages import visible
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import sources_of
from unseen.synthesis.related.batch import RelatedBatch
from unseen.synthesis.related.links import shared_links
from unseen.synthesis.related.maker import Maker, makers_of
from unseen.synthesis.related.marking import marked_families
from unseen.synthesis.related.templates import Families
from unseen.synthesis.run import Run
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.linked import Cells, Rows, marks

_BATCH_ROWS = 250_000

Additions = dict[str, Cells]
"""Rows for some tables, parents first. They refer only to each other and to earlier ones."""


class Filling:
    def __init__(self, rules: DatabaseModel, seed: int, run: Run) -> None:
        assert run.destination
        self._rules, self._destination, self._real = rules, run.destination, rules.real.rows
        self._run, self._closed, self._tally = run, run.closed, run.tally
        self._rng = np.random.Generator(np.random.PCG64(seed % (1 << 128)))
        self._tally.fixed.update(rules.fixed)
        self._makers = makers_of(rules, run.destination, run)
        empty = (name for name, size in self._real.sizes.items() if not size)
        self._standing = {name: self._real.cells[name] for name in empty}
        self._real_written: dict[str, Array] = {}

    def _expected(self, scale: float) -> int:
        return round(scale * sum(self._real.sizes[name] for name in self._makers))

    def additions(self, scale: float) -> Iterator[Additions]:
        def progress(table: str) -> None:
            stage, made = f"Filling {visible(table)}", self._tally.made.total()
            self._run.progress(stage, made, self._expected(scale))

        yield self._real_rows()
        if not self._makers:
            return
        families = Families(self._rules, self._makers, self._rng)
        links, done = shared_links(self._rules, self._makers), 0
        self._find_kept_rows()
        # A kept row is written with the first batch, so that must have all that it counts.
        is_totalled = any(own.kept.any() and own.table.binding for own in self._makers.values())
        most = math.ceil(scale) if is_totalled else max(_BATCH_ROWS // self._expected(1), 1)
        while done < scale:
            count = min(most, math.ceil(scale - done))
            copies = [families.templates(min(scale - done - at, 1), not at) for at in range(count)]
            batch = RelatedBatch(
                self._rules, self._makers, self._standing, copies, self._rng, links
            )
            settled = partial(batch.settled, progress)
            if self._run.watermark:
                kept, lacking = marked_families(batch, settled, self._rng)
                self._tally.unmarked.update(lacking)
            else:
                batch.moved_in_time(kept := settled(), self._rng)
            yield self._added(batch, kept)
            done += count

    def _find_kept_rows(self) -> None:
        """One that the target has already, as from its migrations, is left alone and used."""
        rows = Rows(dict(self._real.cells), self._real.sizes, self._real.parents)
        for name, maker in (own for own in self._makers.items() if own[1].kept.any()):
            if (asked := self._run.unchanged.get(name)) is not None and self._run.originals:
                rows.cells[name] = {
                    column: np.where(asked, self._run.originals[name][column], own)
                    for column, own in rows.cells[name].items()
                }
            rows.cells[name], absent, _ = self._as_in_destination(rows, name, maker.kept)
            maker.kept_cells = rows.cells[name]
            self._written(name)[maker.kept & ~absent] = True
            maker.settled = self._written(name) | self._run.unchanged.get(name, False)
            if maker.table.binding and (maker.kept & self._written(name)).any():
                self._tally.outgrown.append(name)

    def _added(self, batch: RelatedBatch, made: dict[str, Array]) -> Additions:
        additions, tally = {}, self._tally
        tally.last_batch = batch.unmoved
        for name, draft in batch.drafts.items():
            maker, are_new = self._makers[name], made[name] & ~draft.are_kept
            once = made[name] & draft.are_kept & ~self._written(name)[draft.templates]
            self._written(name)[draft.templates[once]] = True
            places = _in_order(batch, name, np.flatnonzero(are_new | once))
            additions[name] = {
                column: own[places] for column, own in batch.rows.cells[name].items()
            }
            tally.made[name] += int(are_new.sum())
            tally.kept[name] += int(once.sum())
            tally.keys[name], tally.are_new[name] = maker.keys, are_new
            tally.renamed[name] += int((_renamed(batch, maker) & are_new).sum())
            draft.record(are_new)
            if lost := int(draft.pending.sum()):
                tally.left_out[name, draft.cause] += lost
        tally.lost.update({name: int((~marks).sum()) for name, marks in made.items()})
        return additions

    def _carrying(self, rows: Rows, name: str) -> Cells:
        """A table's cells, with those of its parents that its children use."""
        carried = [
            source.carried
            for table in self._rules.tables.values()
            for join in [*table.joins, *table.inherited.values()]
            for source in sources_of(join)
            if len(source.path) > 1 and source.foreign_key.parent == name
        ]
        cells = rows.cells[name] | {source.name: source.cells(rows) for source in carried}
        return {column: own.copy() for column, own in cells.items()}

    def _real_rows(self) -> Additions:
        """The real rows to copy: those of tables that do not grow, and whatever they refer to."""
        rules, real = self._rules, self._real
        needed = {
            name: np.full(
                size,
                name in self._tally.fixed and name not in self._closed,
            )
            for name, size in real.sizes.items()
        }
        # A closed table gets no rows, so it needs no parents.
        foreign_keys = [
            foreign_key for foreign_key in real.parents if foreign_key.child not in self._closed
        ]
        growing = (
            foreign_key
            for foreign_key in rules.real.foreign_keys
            if foreign_key in foreign_keys and foreign_key.parent in self._makers
        )
        real.spread(needed, up=foreign_keys, down=filter(rules.is_family, growing))
        rows, additions = Rows(dict(real.cells), real.sizes, real.parents), {}
        for name in (name for name in rules.tables if needed[name].any() or name in self._closed):
            rows.cells[name], absent, is_empty = self._as_in_destination(rows, name, True)
            if name in self._closed or (is_frameworks_own(name) and not is_empty):
                absent &= self._referred_to(name)
            if name in self._closed and absent.any():
                raise UnseenError(
                    f"other tables need rows of {visible(name)} that the target lacks, so nothing "
                    f"was written; {self._closed[name]}"
                )
            new = needed[name] & absent & ~self._written(name)
            self._written(name)[new] = True
            additions[name] = {column: own[new] for column, own in rows.cells[name].items()}
            self._tally.copied[name] = int(self._written(name).sum())
            if name in self._tally.fixed and name not in self._standing:
                self._standing[name] = self._carrying(rows, name)
        return additions

    def _referred_to(self, name: str) -> Array:
        foreign_keys = (
            foreign_key
            for foreign_key in self._rules.real.foreign_keys
            if foreign_key.parent == name != foreign_key.child
        )
        counts = (
            self._real.child_counts(foreign_key)
            for foreign_key in foreign_keys
            if foreign_key.child not in self._closed
        )
        return sum(counts, np.zeros(self._real.sizes[name], int)) > 0

    def _written(self, name: str) -> Array:
        return self._real_written.setdefault(name, np.zeros(self._real.sizes[name], bool))

    def _as_in_destination(
        self, rows: Rows, name: str, among: Array | bool
    ) -> tuple[Cells, Array, bool]:
        """A row that is there already, under any of its keys, stands in for the real one.

        Also gives which rows are not there, and whether none at all is.
        """
        table, cells = self._rules.tables[name], dict(rows.cells[name])
        for foreign_key in table.foreign_keys:
            for column, target in zip(foreign_key.columns, foreign_key.key, strict=True):
                linked = rows.parents[foreign_key] >= 0
                cells[column] = np.where(linked, rows.of_parent(foreign_key, target), cells[column])
        existing = self._destination.cells(name, table.schema.columns)
        found = np.full(table.size, -1)
        # Two databases may give the same row different ids, so any other key tells more.
        natural = [
            key
            for key in table.keys.declared
            if not table.profiles[key[0]].is_serial or len(key) > 1
        ]
        keys = [*natural, *table.keys.declared] or [(*table.schema.columns,)]
        for key, own in product(keys, filter(None, [cells, self._run.originals.get(name)])):
            theirs, ours = (
                marks(side, key, nulls=not table.keys.declared) for side in (existing, own)
            )
            places = dict(zip(theirs, range(len(theirs)), strict=True)) | {None: -1}
            found = np.where(found < 0, [places.get(mark, -1) for mark in ours], found)
        if ((found := np.where(among, found, -1)) >= 0).any():
            theirs_all = {
                c: np.where(found < 0, own, existing[c][found]) for c, own in cells.items()
            }
            is_other = all(
                any((theirs_all[c] != own)[found >= 0].any() for c, own in side.items())
                for side in (cells, self._run.originals.get(name, cells))
            )
            if is_other and not is_frameworks_own(name):
                self._run.report(Finding(Cause.OTHER_ROWS_IN_TARGET, tables=(name,)))
            cells = theirs_all
        return cells, found < 0, not len(next(iter(existing.values())))


def _in_order(batch: RelatedBatch, name: str, places: Array) -> Array:
    """Rows that have exchanged their ids are written in that order, and so are their children."""
    draft = batch.drafts[name]
    if draft.exchangeable and draft.table.keys.counters:
        return places[np.argsort(draft.ids[places], kind="stable")]
    owner = draft.table.owner
    parent = batch.drafts.get(owner.parent) if owner else None
    if owner and parent and parent.exchangeable and not draft.table.keys.counters:
        return places[np.argsort(parent.ids[batch.rows.parents[owner][places]], kind="stable")]
    return places


def _renamed(batch: RelatedBatch, maker: Maker) -> Array | bool:
    """Words and categories are real in every row, so only amounts and dates count."""
    name = maker.table.name
    fine = [own for own in map(maker.table.profiles.__getitem__, maker.contents) if own.is_fine]
    if not fine or len(maker.contents) < 2:
        return False
    has_amounts = any(not own.is_time for own in fine)
    return maker.are_real((batch.unmoved if has_amounts else batch.rows).cells[name])
