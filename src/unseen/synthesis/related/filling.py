"""Filling: batch after batch of new rows, and the real rows of the tables that cannot grow."""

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
from unseen.synthesis.related.batch import RelatedBatch, Templates
from unseen.synthesis.related.draft import Spent
from unseen.synthesis.related.maker import makers_of
from unseen.synthesis.related.marking import marked_families
from unseen.synthesis.run import Run
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.linked import Cells, Rows, marks

_BATCH_ROWS = 250_000
_LAST_SHARE = 2  # a table stops once not even half as many rows again would fit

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
        self._latest: dict[str, Cells] = {}
        """The last new row for each template, for children to use if the table stops growing."""
        self._missing = {name: np.ones(self._real.sizes[name], bool) for name in self._makers}

    def _expected(self, scale: float) -> int:
        return round(scale * sum(self._real.sizes[name] for name in self._makers))

    def additions(self, scale: float) -> Iterator[Additions]:
        def progress(table: str) -> None:
            stage, made = f"Filling {visible(table)}", self._tally.made.total()
            self._run.progress(stage, made, self._expected(scale))

        done, most = 0, _BATCH_ROWS
        yield self._real_rows()
        while done < scale and self._makers:
            count = max(min(most // self._expected(1), int(np.ceil(scale - done))), 1)
            copies = [self._copy(min(scale - done - at, 1)) for at in range(count)]
            batch = RelatedBatch(self._rules, self._makers, self._standing, copies, self._rng)
            stopped = {
                name: gone for name, gone in self._missing.items() if name in self._tally.fixed
            }
            try:
                settled = partial(batch.settled, stopped, progress)
                if self._run.watermark:
                    kept, lacking = marked_families(batch, settled, self._rng)
                    self._tally.unmarked.update(lacking)
                else:
                    kept = settled()
                yield self._kept(batch, kept)
                done += count
            except Spent as spent:
                most = self._expected(count // 2)  # fewer copies may still fit
                if count == 1 or (self._tally.made[spent.table] and count * _LAST_SHARE < done):
                    most = _BATCH_ROWS
                    self._stop(spent)
                    yield self._real_rows()

    def _copy(self, share: float) -> Templates:
        """The templates for one copy of the source, or for a share of one.

        A share takes whole families of parents and children, with whatever they refer to.
        """
        real, tables = self._real, [maker.table for maker in self._makers.values()]
        if share == 1:
            return {table.name: np.arange(table.size) for table in tables}
        chosen = {name: np.zeros(size, bool) for name, size in real.sizes.items()}
        foreign_keys = [
            foreign_key
            for table in tables
            for foreign_key in table.foreign_keys
            if foreign_key.parent in self._makers
        ]
        owners = [
            foreign_key
            for foreign_key in foreign_keys
            if foreign_key == self._rules.tables[foreign_key.child].owner
            and foreign_key.parent != foreign_key.child
        ]
        for table in tables:
            if table.owner not in owners:
                chosen[table.name][
                    self._rng.permutation(table.size)[: round(share * table.size)]
                ] = True
        for table in tables:
            if table.owner in owners:
                parents = real.parents[table.owner]
                alone = self._rng.random(table.size) < share
                chosen[table.name] = np.where(
                    parents < 0, alone, chosen[table.owner.parent][parents]
                )
        real.spread(
            chosen,
            up=foreign_keys,
            down=[
                foreign_key for foreign_key in foreign_keys if self._rules.is_family(foreign_key)
            ],
        )
        return {table.name: np.flatnonzero(chosen[table.name]) for table in tables}

    def _kept(self, batch: RelatedBatch, kept: dict[str, Array]) -> Additions:
        additions = {}
        for name, draft in batch.drafts.items():
            cells, templates = batch.rows.cells[name], draft.templates[kept[name]]
            places = _in_order(batch, name, np.flatnonzero(kept[name]))
            additions[name] = {column: own[places] for column, own in cells.items()}
            self._tally.made[name] += len(templates)
            maker = self._makers[name]
            self._tally.keys[name] = maker.keys
            self._tally.clones[name, maker.contents] += int(maker.are_real(additions[name]).sum())
            self._missing[name][templates] = False
            self._tally.copies[name] = draft.copies[places]
            draft.record(kept[name])
            if lost := int(draft.pending.sum()):
                self._tally.left_out[name, draft.cause] += lost
            latest = self._latest.setdefault(name, self._carrying(self._real, name))
            for column, own in self._carrying(batch.rows, name).items():
                latest[column][templates] = own[kept[name]]
        self._tally.lost.update({name: int((~marks).sum()) for name, marks in kept.items()})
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

    def _stop(self, spent: Spent) -> None:
        self._tally.fixed[spent.table] = spent.why
        self._tally.fixed.update(self._rules.stalled(self._tally.fixed))
        for name in [name for name in self._makers if name in self._tally.fixed]:
            del self._makers[name]
            if self._tally.made[name]:
                self._standing[name] = self._latest[name]
            else:
                del self._missing[name]

    def _real_rows(self) -> Additions:
        """The real rows to copy: those of tables that do not grow, and whatever they refer to."""
        rules, real, self._tally.copies = self._rules, self._real, {}
        needed = {
            name: np.full(
                size,
                name in self._tally.fixed
                and not self._tally.made[name]
                and name not in self._closed,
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
            rows.cells[name], absent, is_empty = self._as_in_destination(rows, name)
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

    def _as_in_destination(self, rows: Rows, name: str) -> tuple[Cells, Array, bool]:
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
        if (found >= 0).any():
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
