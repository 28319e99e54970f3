"""Filling: batch after batch of new rows, and the real rows of the tables that cannot grow."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from unseen.errors import UnseenError, warn
from unseen.expressions.arrays import Array
from unseen.messages import visible
from unseen.related.batch import Batch, Copy
from unseen.related.database_rules import DatabaseRules
from unseen.related.draft import Spent
from unseen.related.growth import is_frameworks_own
from unseen.related.keys import Names
from unseen.related.maker import Destination, Maker
from unseen.related.table_rules import sources_of
from unseen.related.tables import Cells, Rows, marks

_BATCH_ROWS = 250_000
_LAST_SHARE = 2  # a table stops once not even half as many rows again would fit

Additions = dict[str, Cells]
"""Rows for some tables, parents first. They refer only to each other and to earlier ones."""


class Filling:
    def __init__(
        self,
        rules: DatabaseRules,
        destination: Destination,
        seed: int | None,
        closed: Mapping[str, str] = {},
    ) -> None:
        """The tables in `closed` get no rows. Each has advice to show if other tables need some."""
        self._closed = closed
        self._rules, self._destination, self._real = rules, destination, rules.real.rows
        seed = secrets.randbits(128) if seed is None else seed
        self._rng = np.random.Generator(np.random.PCG64(seed % (1 << 128)))
        self.fixed = dict(rules.fixed)
        """The tables that do not grow, or have stopped, with the reason."""
        self.made, self.copied = Counter[str](), dict[str, int]()
        self.copies: dict[str, Array] = {}
        """For the last additions of new rows, the number of each row's copy."""
        self.left_out = Counter[tuple[str, str]]()
        """By table and cause, the rows that could not be made."""
        self.lost = Counter[str]()
        """For each table, how many rows were left out, counting those that lost a parent."""
        self.clones = Counter[tuple[str, Names]]()
        """For each table and its columns other than keys, how many rows equal a real one."""
        self._makers = {
            name: Maker(rules, name, destination) for name in rules.tables if name not in self.fixed
        }
        empty = (name for name, size in self._real.sizes.items() if not size)
        self._standing = {name: self._real.cells[name] for name in empty}
        self._real_written: dict[str, Array] = {}
        self._latest: dict[str, Cells] = {}
        """The last new row for each template, for children to use if the table stops growing."""
        self._missing = {name: np.ones(self._real.sizes[name], bool) for name in self._makers}

    def expected(self, scale: float) -> int:
        return round(scale * sum(self._real.sizes[name] for name in self._makers))

    def additions(self, scale: float, progress: Callable[[str], None]) -> Iterator[Additions]:
        done, most = 0, _BATCH_ROWS
        yield self._real_rows()
        while done < scale and self._makers:
            count = max(min(most // self.expected(1), int(np.ceil(scale - done))), 1)
            copies = [self._copy(min(scale - done - at, 1)) for at in range(count)]
            batch = Batch(self._rules, self._makers, self._standing, copies, self._rng)
            stopped = {name: gone for name, gone in self._missing.items() if name in self.fixed}
            try:
                yield self._kept(batch, batch.settled(stopped, progress))
                done += count
            except Spent as spent:
                most = self.expected(count // 2)  # fewer copies may still fit
                if count == 1 or (self.made[spent.table] and count * _LAST_SHARE < done):
                    most = _BATCH_ROWS
                    self._stop(spent)
                    yield self._real_rows()

    def _copy(self, share: float) -> Copy:
        """The templates for one copy of the source, or for a share of one.

        A share takes whole families of parents and children, with whatever they refer to.
        """
        real, tables = self._real, [maker.table for maker in self._makers.values()]
        if share == 1:
            return {table.name: np.arange(table.size) for table in tables}
        chosen = {name: np.zeros(size, bool) for name, size in real.sizes.items()}
        links = [link for table in tables for link in table.links if link.parent in self._makers]
        owners = [
            link
            for link in links
            if link == self._rules.tables[link.child].owner and link.parent != link.child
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
        real.spread(chosen, up=links, down=[one for one in links if self._rules.is_family(one)])
        return {table.name: np.flatnonzero(chosen[table.name]) for table in tables}

    def _kept(self, batch: Batch, kept: dict[str, Array]) -> Additions:
        additions = {}
        for name, draft in batch.drafts.items():
            cells, templates = batch.rows.cells[name], draft.templates[kept[name]]
            additions[name] = {column: own[kept[name]] for column, own in cells.items()}
            self.made[name] += len(templates)
            maker = self._makers[name]
            self.clones[name, maker.contents] += int(maker.are_real(additions[name]).sum())
            self._missing[name][templates] = False
            self.copies[name] = draft.copies[kept[name]]
            draft.record(kept[name])
            if lost := int(draft.pending.sum()):
                self.left_out[name, draft.cause] += lost
            latest = self._latest.setdefault(name, self._carrying(self._real, name))
            for column, own in self._carrying(batch.rows, name).items():
                latest[column][templates] = own[kept[name]]
        self.lost.update({name: int((~marks).sum()) for name, marks in kept.items()})
        return additions

    def _carrying(self, rows: Rows, name: str) -> Cells:
        """A table's cells, with those of its parents that its children use."""
        carried = [
            source.carried
            for table in self._rules.tables.values()
            for join in [*table.joins, *table.inherited.values()]
            for source in sources_of(join)
            if len(source.path) > 1 and source.link.parent == name
        ]
        cells = rows.cells[name] | {one.name: one.cells(rows) for one in carried}
        return {column: own.copy() for column, own in cells.items()}

    def _stop(self, spent: Spent) -> None:
        self.fixed[spent.table] = spent.why
        self._rules.stall(self.fixed)
        for name in [name for name in self._makers if name in self.fixed]:
            del self._makers[name]
            if self.made[name]:
                self._standing[name] = self._latest[name]
            else:
                del self._missing[name]

    def _real_rows(self) -> Additions:
        """The real rows to copy: those of tables that do not grow, and whatever they refer to."""
        rules, real, self.copies = self._rules, self._real, {}
        needed = {
            name: np.full(
                size, name in self.fixed and not self.made[name] and name not in self._closed
            )
            for name, size in real.sizes.items()
        }
        # A closed table gets no rows, so it needs no parents.
        links = [link for link in real.parents if link.child not in self._closed]
        growing = (
            link for link in rules.real.links if link in links and link.parent in self._makers
        )
        real.spread(needed, up=links, down=filter(rules.is_family, growing))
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
            self.copied[name] = int(self._written(name).sum())
            if name in self.fixed and name not in self._standing:
                self._standing[name] = self._carrying(rows, name)
        return additions

    def _referred_to(self, name: str) -> Array:
        links = (link for link in self._rules.real.links if link.parent == name != link.child)
        counts = (self._real.child_counts(link) for link in links if link.child not in self._closed)
        return sum(counts, np.zeros(self._real.sizes[name], int)) > 0

    def _written(self, name: str) -> Array:
        return self._real_written.setdefault(name, np.zeros(self._real.sizes[name], bool))

    def _as_in_destination(self, rows: Rows, name: str) -> tuple[Cells, Array, bool]:
        """A row that is there already, under any of its keys, stands in for the real one.

        Also gives which rows are not there, and whether none at all is.
        """
        table, cells = self._rules.tables[name], dict(rows.cells[name])
        for link in table.links:
            for column, target in zip(link.columns, link.key, strict=True):
                linked = rows.parents[link] >= 0
                cells[column] = np.where(linked, rows.of_parent(link, target), cells[column])
        existing = self._destination.cells(name, table.outline.columns)
        found = np.full(table.size, -1)
        # Two databases may give the same row different ids, so any other key tells more.
        natural = [
            key
            for key in table.keys.declared
            if not table.profiles[key[0]].is_serial or len(key) > 1
        ]
        for key in [*natural, *table.keys.declared] or [(*table.outline.columns,)]:
            theirs, ours = (
                marks(one, key, nulls=not table.keys.declared) for one in (existing, cells)
            )
            places = dict(zip(theirs, range(len(theirs)), strict=True)) | {None: -1}
            found = np.where(found < 0, [places.get(mark, -1) for mark in ours], found)
        if (found >= 0).any():
            theirs_all = {
                c: np.where(found < 0, own, existing[c][found]) for c, own in cells.items()
            }
            is_other = any((theirs_all[c] != own).any() for c, own in cells.items())
            if is_other and not is_frameworks_own(name):
                warn(f"the target has other rows under keys of {visible(name)}, so those are used")
            cells = theirs_all
        return cells, found < 0, not len(next(iter(existing.values())))
