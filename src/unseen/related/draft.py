"""One table's rows in a batch. Each starts as a real row, its *template*, and is then varied."""

from collections import Counter
from collections.abc import Collection
from typing import TypeVar

import numpy as np

from unseen.expressions.arrays import Array, or_zero, present
from unseen.expressions.gregorian import DAY
from unseen.records.fields import Field, Kind, Records
from unseen.related.givens import Given, Source, quantity_of
from unseen.related.keys import Names
from unseen.related.maker import Maker, folded
from unseen.related.tables import Cells, Rows
from unseen.sampling.sampler import Sampler
from unseen.sampling.widths import Widths
from unseen.text_table import NULL

Key = TypeVar("Key")

CAREFUL = 3  # times that a row is blamed before it keeps all that others depend on
_ATTEMPTS, _CAUTIOUS = 10, 7  # in all, and of those that keep the likely rules
_CHOOSY = 3  # attempts, in which a row must also keep the cautions and be no real row
_FEWEST, _MOST, _MOST_TRIES = 512, 16_384, 64
_CLASHING, _SHORT = 0.6, 0.02  # shares of rows whose key is taken
_WEEKS = 8
_PER_DAY = {Kind.DAY: 1, Kind.SECOND: DAY}


class Spent(Exception):
    """A table can make no more rows."""

    def __init__(self, table: str, why: str) -> None:
        self.table, self.why = table, why


class Draft:
    def __init__(
        self,
        maker: Maker,
        rows: Rows,
        templates: Array,
        copies: Array,
        fixed: Collection[str],
        rng: np.random.Generator,
    ) -> None:
        self.table, self._maker, self._rows, self._rng = maker.table, maker, rows, rng
        self.templates, self._cells = templates, rows.cells[maker.table.name]
        self.pending, self.blame = np.ones(len(templates), bool), np.zeros(len(templates), int)
        self.abandoned = np.zeros(len(templates), bool)
        self._records = maker.free.real(templates)
        self._counted = maker.counted(templates, copies)
        self._wanted = {base: self._records[base].copy() for base in self.table.book.given}
        # Children that are not copied along leave a row the totals of its template.
        self._readable = {
            given: np.ones(len(templates), bool)
            for given in self.table.givens
            if rows.parents.keys() >= {*given.links}
        }
        self._texts = {given: cells[templates] for given, cells in maker.real_texts.items()}
        for name, column in self.table.own.items():
            if quantity := quantity_of(column):
                rows.numbers[self.table.name, name] = self._records[quantity]
        self.claims: dict[Names, dict[str | None, int]] = {
            key: {} for key in maker.keys_to_check(fixed)
        }
        self.clashes = Counter[Names]()
        """The rows of the last attempt whose key was taken."""
        self._series = self._series_of_dates()
        self._anchors = [
            base
            for given, column in self.table.givens.items()
            if isinstance(given, Source) and given.path == (self.table.owner,)
            for base in column.bases
            if base.kind in _PER_DAY
        ][:1]
        owners = rows.sizes[self.table.owner.parent] if self.table.owner else 0
        self._drift = 7 * rng.integers(-_WEEKS, _WEEKS + 1, owners + 1)
        """For each family, the days by which its series of dates moves."""

    def settle(self) -> Array:
        """Bring every row in line with its parents and children. Gives the places of failures."""
        refilled, regiven = self._refill(), self._take_givens()
        if self._series:
            self.pending |= regiven
        if len(stale := np.flatnonzero((refilled | regiven) & ~self.pending)):
            self._follow(stale, refilled[stale])
        for sampler, careful in (self._maker.free, False), (self._maker.careful, True):
            self._make(sampler, ~self.abandoned & ((self.blame >= CAREFUL) == careful))
        return np.flatnonzero(self.pending & ~self.abandoned)

    def obstacles(self, places: Array) -> dict[Given, Array]:
        """For each given, which of these rows it keeps from being like their templates."""
        records, table = self._start(self._maker.careful, places), self.table
        found = {given: ~readable[places] for given, readable in self._readable.items()}
        for rule in table.book.active:
            if not rule.check and (broken := ~rule.holds(records)).any():
                needed = table.plan.needed_for(rule.bases)
                needed.update(() if needed.isdisjoint(self._series) else self._anchors)
                for given in found.keys() & {*table.givens_in(needed)}:
                    found[given] |= broken
        return found

    def steady_families(self, places: Array) -> None:
        """Their series of dates go back to where the templates have them."""
        if self._series and self.table.owner:
            owners = self._rows.parents[self.table.owner]
            self.pending |= np.isin(owners, owners[places]) & (self._drift[owners] != 0)
            self._drift[owners[places]] = 0

    def unsettled(self) -> Array:
        """The rows that failed, or whose neighbours changed after them."""
        return self.pending | self._refill() | self._take_givens()

    def _refill(self) -> Array:
        """Links and inherited cells. A row with no parent keeps its template's."""
        rows, changed = self._rows, np.zeros(len(self.templates), bool)
        new = [
            (name, link, rows.of_parent(link, key))
            for link in self.table.links
            for name, key in zip(link.columns, link.key, strict=True)
        ]
        new += [(name, one.link, one.cells(rows)) for name, one in self.table.inherited.items()]
        for name, link, cells in new:
            if (differing := (rows.parents[link] >= 0) & (cells != self._cells[name])).any():
                self._cells[name] = np.where(differing, cells, self._cells[name])
                rows.numbers.pop((self.table.name, name), None)
                changed |= differing
        return changed

    def _take_givens(self) -> Array:
        changed = np.zeros(len(self.templates), bool)
        for given, readable in self._readable.items():
            column = self.table.givens[given]
            if given in self._texts:
                cells = given.cells(self._rows)
                places, self._texts[given] = np.flatnonzero(cells != self._texts[given]), cells
                parsed = column.read(cells[places].tolist())
                readable[places] = ~np.logical_or.reduce(list(parsed.faults.values()))
                arrays = parsed.arrays
            else:
                [form, quantity], values = column.bases, given.values(self._rows)
                before = self._wanted[quantity]
                places = np.flatnonzero((values != before) & (present(values) | present(before)))
                blank = 1 + column.blanks.index(NULL)
                arrays = {quantity: values[places], form: blank * np.isnan(values[places])}
            for base, own in arrays.items():
                self._wanted[base][places] = own
            changed[places] = True
        return changed

    def _follow(self, places: Array, refilled: Array) -> None:
        """A row stays as it is if it can. Else its formulas and gaps follow the change."""
        sampler, wanted = self._maker.free, _at(self._wanted, places)
        same = self._records.rows(places).changed(wanted)
        fine = sampler.obeying(same, cautious=False) & self._can_read(places)
        self._store(places[fine], same.rows(np.flatnonzero(fine)))
        for some in _chunks(places[~fine | refilled]):
            self.pending[some] = True
            followed = sampler.with_fields(self._records.rows(some), _at(self._wanted, some))
            self._offer(sampler, some, followed, attempt=0)

    def _make(self, sampler: Sampler, wanted: Array) -> None:
        idle = 0
        for attempt in range(_ATTEMPTS):
            if not len(places := np.flatnonzero(wanted & self.pending)) or idle > _CHOOSY:
                return
            self.clashes.clear()
            tries = min(max(_FEWEST // len(places), 1), _MOST_TRIES) if attempt else 1
            for some in _chunks(np.tile(places, tries)):
                self._attempt(sampler, some, attempt)
            left = int((wanted & self.pending).sum())
            idle = idle + 1 if left == len(places) and not self.clashes else 0
            for key, count in self.clashes.items():
                if (
                    count > _CLASHING * len(places) * tries
                    and left > _SHORT * len(wanted)
                    and self._columns_in(key)
                ):
                    self._maker.widths.widen(self._columns_in(key))
        if self.clashes and left > _SHORT * len(wanted):
            [(key, _)] = self.clashes.most_common(1)
            if key in self.table.keys.declared:
                raise Spent(self.table.name, f"{', '.join(key)} has no more new values")
            self.table.keys.give_up([key])
            del self.claims[key]
            self._make(sampler, wanted)

    def _attempt(self, sampler: Sampler, places: Array, attempt: int) -> None:
        rng, book = self._rng, self._maker.donors
        records, size = self._start(sampler, places), book.records.count
        if attempt or self.table.steered:  # another real row may suit these givens better
            donors = rng.integers(size, size=len(places))
            if not self.table.steered:
                donors = np.where(rng.random(len(places)) < 0.5, donors, self.templates[places])
            imposed = {base: records[base] for base in [*sampler.held, *self._wanted]}
            records = sampler.with_fields(book.starts(donors), imposed)
        wider = {
            column: self._maker.widths.of(column) + attempt // 2
            for key in self.claims
            for column in self._columns_in(key)
        }
        widths = Widths(attempt // 3, wider, attempt < _CAUTIOUS)
        self._offer(sampler, places, sampler.varied(records, rng, widths), attempt)

    def _start(self, sampler: Sampler, places: Array) -> Records:
        """The templates under the present givens. What is not held follows those."""
        records = sampler.real(self.templates[places])
        imposed = {base: records[base] for base in sampler.held - self.table.plan.solved}
        imposed |= _at(self._wanted | self._counted, places) | self._moved_series(records, places)
        return sampler.with_fields(records, imposed)

    def _offer(self, sampler: Sampler, places: Array, records: Records, attempt: int) -> None:
        """Keep the first good record for each place."""
        (spelt, good), choosy = sampler.spell(records, attempt < _CAUTIOUS), attempt < _CHOOSY
        cells = {name: column[places] for name, column in self._cells.items()}
        cells |= {name: np.array(spelt[one.index], object) for name, one in self.table.own.items()}
        good &= self._can_read(places)
        names, real = self._maker.contents
        if choosy and real:
            contents = zip(*(cells[name].tolist() for name in names), strict=True)
            good &= ~np.fromiter(map(real.__contains__, contents), bool, len(places))
        if choosy and not self._series:
            good &= sampler.keeps_cautions(records)
        found = np.flatnonzero(good)
        found = found[self._maker.destination.accepts(self.table.name, _at(cells, found))]
        found = found[self._claimed(places[found], _at(cells, found))]
        self._store(places[found], records.rows(found))
        self.pending[places[found]] = False
        for name in self.table.own if len(found) else ():
            self._cells[name] = self._cells[name].copy()  # others keep what they last saw
            self._cells[name][places[found]] = cells[name][found]

    def _claimed(self, places: Array, cells: Cells) -> Array:
        """For each place, the first row whose keys are free. They are its own from now on."""
        if not self.claims:
            return np.unique(places, return_index=True)[1]
        keys = [(key, self._maker.used(key), claims) for key, claims in self.claims.items()]
        done: dict[int, int] = {}
        marked = zip(places.tolist(), *(folded(cells, key) for key in self.claims), strict=True)
        for at, (place, *own) in enumerate(marked):
            if place in done:
                continue
            for (key, used, claims), mark in zip(keys, own, strict=True):
                if mark is not None and (mark in used or claims.get(mark, place) != place):
                    self.clashes[key] += 1
                    break
            else:
                done[place] = at
                for (_, _, claims), mark in zip(keys, own, strict=True):
                    claims[mark] = place
        return np.array(list(done.values()), int)

    def _store(self, places: Array, records: Records) -> None:
        for base, values in self._records.items():
            values[places] = records[base]

    def _can_read(self, places: Array) -> Array:
        good = np.ones(len(places), bool)
        for readable in self._readable.values():
            good &= readable[places]
        return good

    def _columns_in(self, key: Names) -> list[int]:
        return [self.table.own[name].index for name in key if name in self.table.own]

    def _series_of_dates(self) -> list[Field]:
        """Dates that are in order among siblings, and so can only move together."""
        table = self.table
        ordered = [one.profile for rule in table.siblings for one in rule.sources]
        return [one for one in table.fields_of(ordered) if one.kind in _PER_DAY and table.owner]

    def _moved_series(self, templates: Records, places: Array) -> dict[Field, Array]:
        """As far as the owner's date has moved, or where it has none, by the family's drift."""
        if not self._series or not (owner := self.table.owner):
            return {}
        days: Array = self._drift[self._rows.parents[owner][places]]
        for anchor in self._anchors:
            days = or_zero(self._wanted[anchor][places] - templates[anchor]) / _PER_DAY[anchor.kind]
        if any(rule.link != owner for rule in self.table.siblings):
            days = 0 * days
        return {one: templates[one] + np.round(days * _PER_DAY[one.kind]) for one in self._series}


def _at(arrays: dict[Key, Array], places: Array) -> dict[Key, Array]:
    return {name: values[places] for name, values in arrays.items()}


def _chunks(places: Array) -> list[Array]:
    return np.array_split(places, -(-len(places) // _MOST)) if len(places) else []
