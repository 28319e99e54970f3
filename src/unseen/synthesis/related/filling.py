"""Filling: batch after batch of new rows, after the real rows of the tables that are copied."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.arrays import Array
from unseen.findings import Cause, Finding
from unseen.messages import visible
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import sources_of
from unseen.synthesis.related.batch import MOSTLY, RelatedBatch, Standing
from unseen.synthesis.related.draft import Spent
from unseen.synthesis.related.links import shared_links
from unseen.synthesis.related.maker import Maker, makers_of
from unseen.synthesis.related.marking import marked_families
from unseen.synthesis.related.quotas import Quotas
from unseen.synthesis.related.templates import Copy, Families
from unseen.synthesis.run import Run
from unseen.tables.dataset import ForeignKey
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.linked import Cells, Rows, marks

_BATCH_ROWS = 250_000
_MOST_IDLE = 8  # batches in a row that bring an exact size no nearer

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
        self._standing = {
            name: Standing(cells, [np.arange(self._real.sizes[name])])
            for name, cells in self._real.cells.items()
            if name not in self._makers
        }
        self._real_written: dict[str, Array] = {}

    def additions(self, scale: float) -> Iterator[Additions]:
        yield self._real_rows()
        if not self._makers:
            return
        quotas = Quotas(self._rules, self._makers, scale, self._run)
        families = Families(self._rules, self._makers, self._rng)
        links, idle = shared_links(self._rules, self._makers), 0
        self._find_kept_rows()
        # Kept rows are written in the first batch. If one holds a total of its children, all of
        # those must be in that batch too.
        is_totalled = any(own.kept.any() and own.table.binding for own in self._makers.values())
        most = max(_BATCH_ROWS // sum(self._real.sizes[name] for name in self._makers), 1)

        def progress(table: str) -> None:
            self._run.progress(
                f"Filling {visible(table)}", self._tally.made.total(), quotas.expected
            )

        while quotas.open:
            makers = {name: self._makers[name] for name in quotas.active(self._standing)}
            standing = {name: own for name, own in self._standing.items() if name not in makers}
            count = quotas.next_count(math.inf if is_totalled and not self._run.unsampled else most)
            copies = list(self._copies(families, quotas, standing, count))
            batch = RelatedBatch(self._rules, makers, standing, copies, self._rng, links)
            # Among the last few rows of an exact size, most may fail by chance.
            settled = partial(batch.settled, progress, 0 if quotas.is_topping_up else MOSTLY)
            if self._run.watermark:
                kept, lacking = marked_families(batch, settled, self._rng)
                self._tally.unmarked.update({} if quotas.is_topping_up else lacking)
            else:
                batch.moved_in_time(kept := settled(), self._rng)
            before = quotas.limits
            additions = self._added(batch, kept)
            idle = idle + 1 if quotas.is_topping_up and before == quotas.limits else 0
            quotas.spend(count)
            if idle > _MOST_IDLE:
                short = next(name for name, left in before.items() if left)
                raise Spent(short, batch.drafts[short].cause)
            for name in (
                makers.keys() - {*quotas.open} - self._standing.keys() if quotas.open else ()
            ):
                self._standing[name] = Standing(
                    self._carrying(batch.rows, name), batch.places(name, kept[name])
                )
            yield additions

    def _copies(
        self, families: Families, quotas: Quotas, standing: Mapping[str, Standing], count: int
    ) -> Iterator[Copy]:
        limits = quotas.limits
        for at in range(count):
            finished = {
                name: own.places[at % len(own.places)] >= 0
                for name, own in standing.items()
                if name in self._makers
            }
            yield (
                copy := families.copy(quotas.shares(at), quotas.owners, limits, finished, not at)
            )
            for name in limits.keys() - finished.keys():
                limits[name] -= int((~self._makers[name].kept[copy.templates[name]]).sum())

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

    def _added(self, batch: RelatedBatch, made: dict[str, Array]) -> Additions:
        additions, tally = {}, self._tally
        tally.last_batch = batch.unmoved
        were_there = {
            name: self._written(name)[own.templates] & own.are_kept
            for name, own in batch.drafts.items()
        }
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
        for name in (name for name, own in were_there.items() if own.any()):
            for key in self._rules.tables[name].binding:
                if key.child in made:
                    parents = batch.rows.parents[key][made[key.child] & ~were_there[key.child]]
                    self._raise_count(
                        batch.rows, key, parents[np.append(were_there[name], False)[parents]]
                    )
        return additions

    def _raise_count(self, rows: Rows, key: ForeignKey, parents: Array) -> None:
        """A row that was there already must count its new children, or code would miss them."""
        table, counts = self._rules.tables[key.parent], self._real.child_counts(key)
        columns = [
            name for name in table.own if (table.profiles[name].cells == counts.astype(str)).all()
        ]
        if len(parents) and (not columns or len(key.key) > 1):
            self._tally.outgrown.append(key.parent)
        elif len(parents):
            for name in columns:
                raised = self._tally.raised.setdefault((key.parent, name, key.key[0]), Counter())
                raised.update(rows.cells[key.parent][key.key[0]][parents].tolist())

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
            if name in self._tally.fixed:
                self._standing[name] = self._standing[name]._replace(
                    cells=self._carrying(rows, name)
                )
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
