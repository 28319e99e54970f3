"""One table's rows in a batch. Each starts as a real row, its *template*, and is then varied."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from operator import eq
from typing import NamedTuple, TypeVar

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.findings import Cause, Finding
from unseen.model.related.joins import Join, Source, Total
from unseen.model.related.keys import KeyColumns
from unseen.model.related.series import advanced, following
from unseen.model.rules.rule import Rule
from unseen.synthesis.related.claims import Claims
from unseen.synthesis.related.maker import Maker
from unseen.synthesis.related.strides import Strides
from unseen.synthesis.sampling.sampler import Nearby, Sampler
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.dataset import ForeignKey
from unseen.tables.encoders.fields import Field, Records
from unseen.tables.linked import Cells, Rows
from unseen.tables.profile import quantity_of
from unseen.tables.table import NULL

_Name = TypeVar("_Name")
Suits = Callable[[Array, Cells], Array]
"""Given places, and the cells that are offered for them, it says which will do."""

# After causing so many failures, a row keeps its template's cells wherever other rows depend on
# them.
FAILURES_BEFORE_RESTORING = 3
_ATTEMPTS, _KEEPING_LIKELY = 10, 7  # attempts in all, and those that also keep the likely rules
_PREFERRING = 3  # the first attempts, in which a row must also differ from every real row
_MOST_IDLE = 3  # give up after more attempts than this in a row have made no progress
# Records drawn at once, at least and at most, and the most that are drawn for one row.
_FEWEST, _MOST, _MOST_TRIES = 512, 16_384, 64
# If over 60% of tries clash on a key, its draws widen. If over 2% of rows still fail, the key has
# run out.
_CLASHING, _SHORT = 0.6, 0.02
_CANDIDATES = 40  # for each row of a stride, of which one all but surely bears the watermark
_ALIKE = 0.06  # cells have few values if two draws give the same ones more often than this
_STUCK = 0.99  # a round that leaves more than this share of the rows has made no progress
_DECLARED = "a declared type or check, or a condition on a foreign key"


class Spent(Exception):
    """A table can make no more rows."""

    def __init__(self, table: str, why: Finding) -> None:
        self.table, self.why = table, why


class State(NamedTuple):
    records: Records
    cells: Cells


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
        self.held, self.exchangeable, self._fixed = maker.held, maker.exchangeable, fixed
        self.templates, self._cells = templates, rows.cells[maker.table.name]
        self.are_kept = maker.kept[templates]
        """Such a row is not drawn. Only its foreign keys and its totals of children change."""
        self.may_move = ~maker.settled[templates]
        self.pending, self.blame = ~self.are_kept, np.zeros(len(templates), int)
        self.abandoned, self._restored = np.zeros((2, len(templates)), bool)
        self._records = maker.free.real(templates)
        self._counted = maker.counted(templates, copies)
        # New ids are written first, or the children of a row that fails would keep its real id.
        for counter, name in zip(self.table.keys.counters, maker.counting, strict=True):
            formatted = counter.column.format(self._records.changed(self._counted))
            self._cells[name] = np.array(formatted, object)
        for name, cells in maker.kept_cells.items():
            self._cells[name][self.are_kept] = cells[templates[self.are_kept]]
        if maker.tree_paths and maker.tree_paths.paths(rows, templates, self.are_kept) is None:
            raise Spent(self.table.name, Finding(Cause.NO_NEW_KEY, maker.tree_paths.key))
        self._wanted = {base: self._records[base].copy() for base in self.table.book.joined}
        # Children that are not copied along leave a row the totals of its template.
        self._readable = {
            join: np.ones(len(templates), bool)
            for join in self.table.joins
            if rows.parents.keys() >= {*join.foreign_keys}
            if not maker.lacks_children(join, rows, templates)
        }
        self._texts = {join: cells[templates] for join, cells in maker.real_texts.items()}
        for name, column in self.table.own.items():
            if quantity := quantity_of(column):
                rows.numbers[self.table.name, name] = self._records[quantity]
        self._claims = Claims(maker, maker.keys_to_check(fixed))
        self.clashes = self._claims.clashes
        """The rows of the last attempt whose key was used."""
        self.rejected = Counter[str]()
        """By cause, the rows of the last attempt that failed."""
        self.wanted: Suits | None = None
        """A further test, such as for the watermark, that rows must pass in the first attempts."""
        self.changes = 0
        """It rises whenever a cell changes."""
        chain = self.table.chain
        self._earlier = [
            source
            for source in self._readable
            if isinstance(source, Source) and source.path == (chain,)
        ]
        self._everywhere = np.arange(len(templates))
        self._generations = (
            rows.generations(chain) if chain and self._earlier else [self._everywhere]
        )

    def settle(self) -> Array:
        """Bring every row in line with its parents and children. Gives the places of failures.

        A row that builds on another of the same table is made after that.
        """
        self.pending &= ~self.are_kept
        self._restore(
            np.flatnonzero(
                self.pending & (self.blame >= FAILURES_BEFORE_RESTORING) & ~self._restored
            )
        )
        refilled, stale = self.refill(), self._take_joined()
        for at, places in enumerate(self._generations):
            changed = refilled[places] | stale[places] | self._take_earlier(places)
            if (strides := self._maker.strides) and self.pending[places].all():
                block = np.concatenate(self._generations[at : at + strides.length])
                if self.pending[block].all() and not self.blame[block].any():
                    self._stride(strides, block)
                    refilled[block] = stale[block] = changed[:] = False
            if not (changed | self.pending[places]).any():
                continue
            if len(some := places[changed & ~(self.pending | self.are_kept)[places]]):
                self._follow(some, refilled[some])
            for sampler, careful in (self._maker.free, False), (self._maker.careful, True):
                is_wanted = (self.blame[places] >= FAILURES_BEFORE_RESTORING) == careful
                self._make(sampler, places[is_wanted & ~self.abandoned[places]])
            self._rename(places[(self.pending & (self.blame >= FAILURES_BEFORE_RESTORING))[places]])
            if (series := self.table.series) and series.within:
                self._pass_over(places[self.pending[places]], series.foreign_key)
        return np.flatnonzero(self.pending & ~self.abandoned)

    @property
    def cause(self) -> Finding:
        """What stopped most rows of the last attempt that failed."""
        causes = {Finding(Cause.LEARNT_RULE, rules=(rule,)): n for rule, n in self.rejected.items()}
        causes |= {Finding(Cause.USED_KEY, key): count for key, count in self.clashes.items()}
        return max(causes, key=causes.__getitem__, default=Finding(Cause.LEARNT_RULE))

    def obstacles(self, places: Array) -> dict[Join, Array]:
        """For each joined column, the rows that it would make fail even with their template's
        cells.
        """
        records, table = self._start(self._maker.careful, places), self.table
        found = {join: ~readable[places] for join, readable in self._readable.items()}
        # A row can fall back on its template only once all that it joins has done so too.
        real = self._maker.free.real(self.templates[places])
        is_last = self.blame[places] > FAILURES_BEFORE_RESTORING
        for join, marks in found.items():
            for base in table.joins[join].bases:
                theirs, wanted = real[base], self._wanted[base][places]
                marks |= is_last & (theirs != wanted) & (present(theirs) | present(wanted))
        for rule in table.book.active:
            if not rule.check and (broken := ~rule.holds(records)).any():
                needed = table.plan.needed_for(rule.bases)
                for join in found.keys() & {*table.joins_in(needed)}:
                    found[join] |= broken
        return found

    def unsettled(self) -> Array:
        """The rows that failed, or whose neighbours changed after them."""
        changed = self.refill() | self._take_joined() | self._take_earlier(self._everywhere)
        self.pending = (self.pending | changed) & ~self.are_kept
        return self.pending.copy()

    def record(self, kept: Array) -> None:
        """Remember the kept rows' keys and counters, so that later batches go on from them."""
        cells = _at(self._cells, np.flatnonzero(kept))
        self._maker.record(cells, self._claims.keys)
        if self._maker.last and (series := self.table.series):
            order = np.concatenate(self._generations)
            self._maker.last = advanced(
                self._maker.last, series, _at(self._cells, order[kept[order]])
            )

    def renumber(self) -> None:
        """Ids that rise with a date in the real rows are dealt out in the new dates' order."""
        if self.table.rising_date:
            date, new = self.table.rising_date, np.flatnonzero(~self.are_kept)
            by_date = np.argsort(date.values(self._cells[date.name])[new], kind="stable")
            by_id = np.argsort(self._counted[self.table.keys.counters[0].field][new])
            self.deal(self._maker.counting, new[by_date], new[by_id])

    def share(self) -> None:
        """Siblings take the first one's cell wherever real siblings all have the same."""
        places = np.flatnonzero(~(self.pending | self.are_kept))
        for name, foreign_key in self.table.shared.items():
            parents = self._rows.parents[foreign_key][places]
            _, firsts, families = np.unique(parents, return_index=True, return_inverse=True)
            self.deal([name], places[parents >= 0], places[firsts[families]][parents >= 0])

    def total_kept_rows(self) -> None:
        """They may have more children than any real row, so no learnt bound is asked."""
        table, sampler, places = self.table, self._maker.free, np.flatnonzero(self.are_kept)
        totals = (own for join, own in table.joins.items() if isinstance(join, Total))
        bases = [base for column in totals for base in column.bases]
        if len(places) and bases:
            changes = {base: self._wanted[base][places] for base in bases}
            texts = sampler.texts(sampler.with_fields(self._records.rows(places), changes))
            for profile in table.own_in(table.plan.computed_from(bases)):
                self._cells[profile.name][places] = texts[table.own[profile.name].index]

    def deal(self, names: Collection[str], places: Array, sources: Array) -> None:
        """In these columns, the rows at the places take the cells of the sources."""
        for name in names:
            self._cells[name][places] = self._cells[name][sources]
            for base in self.table.own[name].bases:
                self._records[base][places] = self._records[base][sources]
                if base in self._counted:
                    self._counted[base][places] = self._counted[base][sources]
        bases = (base for name in names for base in self.table.own[name].bases)
        self._records.replace({base: self._records[base] for base in bases})  # it drops stale views

    def has_real_dates(self) -> Array:
        """The rows that equal a real one and have a date, or have a date that is held."""
        maker, found = self._maker, np.zeros(len(self.templates), bool)
        profiles = (self.table.profiles[name] for name in maker.contents)
        dates = [own.name for own in profiles if own.is_fine and own.is_time]
        for name in dates:
            cells = self._cells[name]
            is_held = self._restored | (self.table.profiles[name] in self.held)
            found |= is_held & (cells == maker.real[name][self.templates]) & (cells != NULL)
        return (found | maker.are_real(self._cells) if dates else found) & ~self.are_kept

    def records_at(self, places: Array) -> Records:
        return self._records.rows(places)

    def state(self) -> State:
        """What `go_back` returns to."""
        self._take_all_joined()
        records = self._records.rows(self._everywhere).changed(_at(self._wanted, self._everywhere))
        return State(records, _at(self._cells, self._everywhere))

    def go_back(self, state: State) -> None:
        self._cells.update(_at(state.cells, self._everywhere))
        self._store(self._everywhere, state.records)

    def change(self, places: Array, fields: dict[Field, Array], rules: Collection[Rule]) -> None:
        """Set these fields of finished rows, and what the rules compute from them, unchecked."""
        if not (len(places) and fields):
            return
        sampler, before = self._maker.free, self._records.rows(places)
        after = before.changed(fields)
        for step in self.table.plan.after(fields)[0]:
            if step.rule.target and step.rule in rules and step.outputs.isdisjoint(fields):
                after = after.changed(step.applied(before, after))
        self._store(places, after)
        old, new = sampler.texts(before), sampler.texts(after)
        for name, column in self.table.own.items():
            # Any other cell may have taken a number since it was drawn.
            texts = np.array(new[column.index], object)
            differing = texts != np.array(old[column.index], object)
            self._cells[name][places[differing]] = texts[differing]

    def broken_since(self, state: State, rules: Iterable[Rule]) -> Array:
        """The finished rows that break one of the rules, a check or a key which they kept then."""
        self.refill()
        self._take_all_joined()
        broken, changed = np.zeros((2, len(self.templates)), bool)
        for name, own in self._cells.items():
            changed |= own != state.cells[name]
        for base, values in self._wanted.items():
            changed |= (values != state.records[base]) & present(values)
        if not len(places := np.flatnonzero(changed & ~self.pending)):
            return broken
        before, cells = state.records.rows(places), _at(self._cells, places)
        after = self._records.rows(places).changed(_at(self._wanted, places))
        good = self._can_read(places) & self._maker.destination.accepts(self.table.name, cells)
        for rule in rules:
            good &= rule.holds(after) | ~rule.holds(before)
        for name, column in self.table.own.items():
            if (differing := cells[name] != state.cells[name][places]).any():
                read = column.read(cells[name].tolist()).arrays  # a format may drop the seconds
                for base in read.keys() & {quantity_of(column)}:
                    good &= ~differing | (read[base] == after[base])
        broken[places] = True
        found = np.flatnonzero(good)
        keys = {name for key in self._claims.keys for name in key}
        if any((cells[name] != state.cells[name][places]).any() for name in keys):
            found = found[self._claims.granted(places[found], _at(cells, found))]
        broken[places[found]] = False
        return broken

    def start_again(self) -> None:
        """The rows that went back to their templates get another chance."""
        self.pending |= self._restored
        self.blame[:] = self._restored[:] = False

    @property
    def restored_share(self) -> float:
        return float(self._restored.sum() / max(len(self._restored), 1))

    @property
    def ids(self) -> Array:
        """The values of its first counter, or else the places of its rows."""
        return next((self._records[field] for field in self._counted), self._everywhere)

    def redraw_until(self, places: Array, suits: Suits, are_last: bool = False) -> Array:
        """Draw the cells of these finished rows again that no other row reads, until they suit.

        It gives the rows that still do not. Cells with few values are left alone, since choosing
        among those would shift their shares.
        """
        if not len(places := places[~suits(places, _at(self._cells, places))]):
            return places
        sampler, idle = self._maker.marking(are_last), 0

        def drawn(some: Array) -> Records:
            widths = Widths(0, dict(self._maker.widths.of_columns))
            return sampler.varied(self._records.rows(some), self._rng, widths)

        def texts(some: Array) -> Iterator[tuple[str, ...]]:
            table = sampler.texts(drawn(some))
            return zip(
                some.tolist(), *(table[own.index] for own in self.table.own.values()), strict=True
            )

        probed = self._rng.choice(places, _FEWEST)
        if sum(map(eq, texts(probed), texts(probed))) > _ALIKE * _FEWEST:
            return places
        self.pending[places] = True
        while idle <= _MOST_IDLE and len(left := places[self.pending[places]]):
            for some in _chunks(np.tile(left, min(max(_FEWEST // len(left), 1), _MOST_TRIES))):
                self._offer(sampler, some, drawn(some), _PREFERRING, suits)
            idle = idle + 1 if self.pending[left].mean() > _STUCK else 0
        left, self.pending[places] = places[self.pending[places]], False
        return left

    def refill(self) -> Array:
        """Copy foreign keys and inherited cells from the parents. Returns the rows that changed.

        A row keeps its template's cell if it has no parent, or if that cell was not inherited.
        """
        rows, changed = self._rows, np.zeros(len(self.templates), bool)
        new = [
            (name, foreign_key, rows.of_parent(foreign_key, key))
            for foreign_key in self.table.foreign_keys
            for name, key in zip(foreign_key.columns, foreign_key.key, strict=True)
        ]
        new += [
            (name, source.foreign_key, source.cells(rows))
            for name, source in self.table.inherited.items()
        ]
        for name, foreign_key, cells in new:
            follows = rows.parents[foreign_key] >= 0
            if name in self.table.departing:
                follows &= ~self.table.departing[name][self.templates]
            follows &= ~self.are_kept | any(name in key.columns for key in self.table.foreign_keys)
            changed |= self._replace(name, np.where(follows, cells, self._cells[name]))
        for name, cells in self._repeated(self._cells, self._everywhere).items():
            self._replace(name, cells)
        for path in self.table.paths:
            self._replace(path.column, path.cells(rows, self.table.real.rows, self.templates))
        for reference in self.table.references:
            changed |= self._replace(reference.column, reference.cells(self._cells, self.templates))
        return changed

    def _repeated(self, cells: Cells, places: Array) -> Cells:
        """The columns of these rows in which some labels ask for a parent's cell."""
        found: Cells = {}
        for name, source, label, word in self._maker.repeats:
            theirs = source.cells(self._rows)[places]
            found[name] = np.where(cells[label] == word, theirs, found.get(name, cells[name]))
        return found

    def _pass_over(self, places: Array, chain: ForeignKey) -> None:
        """A panel may lack a row, so the next one follows the row before."""
        parents, self.abandoned[places] = self._rows.parents[chain], True
        followers = np.isin(parents, places)
        parents[followers] = parents[parents[followers]]

    def _restore(self, places: Array) -> None:
        """Put rows back to their templates now, since others may have to fit a total over them."""
        if len(places):
            maker, templates = self._maker, self.templates[places]
            self._store(places, maker.free.real(templates).changed(_at(self._counted, places)))
            for name in self.table.own.keys() - {*maker.counting}:
                self._cells[name][places] = maker.real[name][templates]
            self._restored[places], self.changes = True, self.changes + 1

    def _replace(self, name: str, cells: Array) -> Array:
        if (differing := cells != self._cells[name]).any():
            self._cells[name], self.changes = cells, self.changes + 1
            self._rows.numbers.pop((self.table.name, name), None)
        return differing

    def _take_all_joined(self) -> None:
        self._take_joined()
        self._take_earlier(self._everywhere)

    def _take_joined(self) -> Array:
        changed = np.zeros(len(self.templates), bool)
        for join in (join for join in self._readable if join not in self._earlier):
            if join in self._texts:
                changed |= self._read(join, self._everywhere, join.cells(self._rows))
                continue
            column = self.table.joins[join]
            [form, quantity], values = column.bases, join.values(self._rows)
            before = self._wanted[quantity]
            places = np.flatnonzero((values != before) & (present(values) | present(before)))
            self._wanted[quantity][places] = values[places]
            self._wanted[form][places] = (1 + column.blanks.index(NULL)) * np.isnan(values[places])
            changed[places] = True
        return changed

    def _take_earlier(self, places: Array) -> Array:
        changed = np.zeros(len(places), bool)
        for join in self._earlier:
            name, parents = join.profile.name, self._rows.parents[join.foreign_key][places]
            cells = self._cells[name][parents]
            cells[firsts := (parents < 0) | (parents == places)] = NULL
            if self._maker.last and (series := self.table.series) and firsts.any():
                own = _at(self._cells, places[firsts])
                cells[firsts] = following(self._maker.last, series, own, name)
            changed |= self._read(join, places, cells)
        return changed

    def _read(self, join: Join, places: Array, cells: Array) -> Array:
        """Set a joined column of these rows to these cells. Returns where that is a change."""
        if (changed := cells != self._texts[join][places]).any():
            places, cells = places[changed], cells[changed]
            parsed = self.table.joins[join].read(cells.tolist())
            self._texts[join][places] = cells
            self._readable[join][places] = ~np.logical_or.reduce(list(parsed.faults.values()))
            for base, own in parsed.arrays.items():
                self._wanted[base][places] = own
        return changed

    def _follow(self, places: Array, refilled: Array) -> None:
        """Recompute the formulas and gaps of the rows that no longer fit their joined columns."""
        sampler, wanted = self._maker.free, _at(self._wanted, places)
        before = self._records.rows(places)
        same = before.changed(wanted)
        fine = sampler.obeying(same, keep_likely=False) & self._can_read(places)
        fine &= sampler.keeps_likely_rules(same) | ~sampler.keeps_likely_rules(before)
        self._store(places[fine], same.rows(np.flatnonzero(fine)))
        self.pending[places := places[~fine | refilled]] = True
        for some in _chunks(places[self.blame[places] < FAILURES_BEFORE_RESTORING]):
            followed = sampler.with_fields(self._records.rows(some), _at(self._wanted, some))
            self._offer(sampler, some, followed, 0, self.wanted)

    def _make(self, sampler: Sampler, wanted: Array) -> None:
        idle, short = 0, _SHORT * len(self.templates)
        for attempt in range(_ATTEMPTS):
            if not len(places := wanted[self.pending[wanted]]) or idle > _MOST_IDLE:
                return
            self.clashes.clear()
            # A row whose joined columns alone break a rule must wait for those to change.
            if attempt == 1 and self.table.joins:
                wanted = places = places[sampler.may_obey(self._start(sampler, places))]
                if not len(places):
                    return
            is_few = len(places) < _MOST_TRIES and len(self._generations) > 1
            tries = 4 if is_few else 1
            if attempt:
                tries = min(max(_FEWEST // len(places), 1), _MOST_TRIES)
            for some in _chunks(np.tile(places, tries)):
                self._attempt(sampler, some, attempt)
            left = int(self.pending[wanted].sum())
            idle = idle + 1 if left == len(places) and not self.clashes else 0
            for key, count in self.clashes.items():
                if (
                    count > _CLASHING * len(places) * tries
                    and left > short
                    and self._columns_in(key)
                ):
                    self._maker.widths.widen(self._columns_in(key))
        if self.clashes and left:
            [(key, _)], keys = self.clashes.most_common(1), self._maker.keys
            # Even one lost row may take many along, so a key that can take numbers does.
            if key in self.table.schema.partial_keys or (left <= short and not keys.numbering(key)):
                return
            if self._ease(key):
                self._make(sampler, wanted)
            elif (self.pending & ~self._awaits_a_parent())[wanted].sum() > short:
                raise Spent(self.table.name, Finding(Cause.NO_NEW_KEY, key))

    def _awaits_a_parent(self) -> Array:
        """A parent that has failed still has its real key, and may be made in a later round."""
        found = np.zeros(len(self.templates), bool)
        for key in (key for key in self.table.foreign_keys if key.parent not in self._fixed):
            is_real = (
                self._cells[key.columns[0]] == self._maker.real[key.columns[0]][self.templates]
            )
            found |= is_real & (self._rows.parents[key] >= 0)
        return found

    def _stride(self, strides: Strides, block: Array) -> None:
        """Make these rows of a series, up to the first that fails."""
        sampler, wanted = self._maker.free, self.wanted
        places = block.repeat(_CANDIDATES if wanted else 1)
        before = {
            base: self._wanted[base][block[:1]].repeat(len(places))
            for join in self._earlier
            for base in self.table.joins[join].bases
        }
        start = sampler.with_fields(self._start(sampler, places), before)
        drawn = sampler.varied(start, self._rng, Widths())

        def would_suit(records: Records) -> Array:
            assert wanted
            texts = sampler.texts(records, columns=[own.index for own in self.table.own.values()])
            cells = {
                name: own[block[:1]].repeat(records.count) for name, own in self._cells.items()
            }
            cells |= {
                name: np.array(own, object) for name, own in zip(self.table.own, texts, strict=True)
            }
            return wanted(block[:1].repeat(records.count), cells)

        def follow_on(some: Array, cells: Cells) -> Array:
            good = (some == block[: len(some)]) & (wanted(some, cells) if wanted else True)
            return np.logical_and.accumulate(good)

        if (records := strides.added_up(drawn, len(block), would_suit if wanted else None)).count:
            self._offer(sampler, block[: records.count], records, 0, follow_on)
            self._take_earlier(block[~self.pending[block]])

    def _rename(self, places: Array) -> None:
        """The last resort is the template with new ids, since it keeps even rules that clash."""
        if not len(places) or self.table.steered or self.table.real.is_split:
            return
        maker, templates = self._maker, self.templates[places]
        real = maker.free.real(templates)
        records = real.changed(_at(self._wanted | self._counted, places))
        names = self.table.own.keys() - {*maker.counting}
        cells = _at(self._cells, places) | {own: maker.real[own][templates] for own in names}
        good = self._can_read(places)
        for rule in (rule for rule in self.table.book.active if not rule.check):
            good &= rule.holds(records) | ~rule.holds(real)
        self.clashes.clear()
        self._accept(places, records, cells, good)
        if any([*map(self._ease, list(self.clashes))]):
            self._rename(places[self.pending[places]])

    def _ease(self, key: KeyColumns) -> bool:
        """Let it take numbers, or else repeat if it is not declared. False if neither may be."""
        if numbering := self._maker.keys.numbering(key):
            self._maker.keys = numbering
        elif key in [*self._maker.keys.declared, *self.table.schema.partial_keys]:
            return False
        else:
            self._maker.keys = self._maker.keys.giving_up([key])
            self._claims.give_up(key)
        return True

    def _attempt(self, sampler: Sampler, places: Array, attempt: int) -> None:
        rng, book = self._rng, self._maker.donors
        records = self._start(sampler, places)
        # Another real row may suit these parents better than the template does. In a series, a row
        # must keep the template that has its position.
        is_placed = self.table.series and self.table.series.group
        donors = self.templates[places]
        if (attempt and not is_placed) or self.table.steered:
            donors = self._maker.other_templates(donors, rng)
            if not self.table.steered:
                own = self.templates[places]
                fits = self._maker.may_swap(own, donors) & (rng.random(len(places)) < 0.5)
                donors = np.where(fits, donors, own)
            imposed = {base: records[base] for base in [*sampler.held, *self._wanted]}
            records = sampler.with_fields(book.records_at(donors), imposed)
        wider = {
            column: self._maker.widths.of(column) + attempt // 2
            for key in self._claims.keys
            for column in self._columns_in(key)
        }
        widths = Widths(attempt // 3, wider, attempt < _KEEPING_LIKELY)
        # One step short of going back to its template, a row only moves a little from it.
        templates = self.templates[places]
        # A table with conditions has other donors, so its templates are not among them.
        is_near = (self.blame[places] == FAILURES_BEFORE_RESTORING - 1) & (not self.table.steered)
        nearby = Nearby(self._maker.shared, np.where(is_near, templates, -1))
        if self.table.series and self.table.series.within:  # one row's steps fit each other
            nearby = Nearby(self.table.learnt.endless, donors, is_exact=True)
        drawn = sampler.varied(records, rng, widths, nearby=nearby)
        self._offer(sampler, places, drawn, attempt, self.wanted if attempt < _PREFERRING else None)

    def _start(self, sampler: Sampler, places: Array) -> Records:
        """The templates with the current joined columns, and with what follows from those
        recomputed.
        """
        records = sampler.real(self.templates[places])
        imposed = {base: records[base] for base in sampler.held - self.table.plan.solved}
        imposed |= _at(self._wanted | self._counted, places)
        return sampler.with_fields(records, imposed)

    def _offer(
        self,
        sampler: Sampler,
        places: Array,
        records: Records,
        attempt: int,
        suits: Suits | None = None,
    ) -> None:
        """Keep the first good record for each place."""
        formatted, good = sampler.format(records, attempt < _KEEPING_LIKELY)
        cells = {name: column[places] for name, column in self._cells.items()}
        cells |= {
            name: np.array(formatted[encoded.index], object)
            for name, encoded in self.table.own.items()
        }
        good &= self._can_read(places) & ~self._maker.run.withheld.are_in(cells, len(good))
        if attempt < _PREFERRING and self._maker.keeps_preferences:
            preferred = good & ~self._maker.are_real(cells) & sampler.keeps_likely_rules(records)
            self._maker.valid_count += int(good.sum())
            self._maker.preferred_count += int(preferred.sum())
            good = preferred
        rejected = sampler.rejected + self._accept(places, records, cells, good, suits)
        self.rejected = rejected if rejected and not suits else self.rejected

    def _accept(
        self, places: Array, records: Records, cells: Cells, good: Array, suits: Suits | None = None
    ) -> Counter[str]:
        """Of the `good` rows, those that the target takes and whose keys are free."""
        cells = _at(cells, found := np.flatnonzero(good))
        for key in self._maker.keys.numbered:
            self._maker.number(cells, key, self._rng)
        cells |= self._repeated(cells, places[found])
        for one in self.table.references:
            cells[one.column] = one.cells(cells, self.templates[places[found]])
        if suits:
            suiting = np.flatnonzero(suits(places[found], cells) & ~self._maker.are_real(cells))
            cells, found = _at(cells, suiting), found[suiting]
        is_ours = self._maker.are_in_part(cells, self._claims.keys)
        accepted = np.flatnonzero(is_ours & self._maker.destination.accepts(self.table.name, cells))
        refused = Counter({_DECLARED: len(found) - len(accepted)})
        chosen = accepted[self._claims.granted(places[found[accepted]], _at(cells, accepted))]
        found = found[chosen]
        self._store(places[found], records.rows(found))
        self.pending[places[found]] = False
        self.changes += bool(len(found))
        for name in [*self.table.own, *(reference.column for reference in self.table.references)]:
            self._cells[name][places[found]] = cells[name][chosen]
        return refused

    def _store(self, places: Array, records: Records) -> None:
        for base, values in self._records.items():
            values[places] = records[base]

    def _can_read(self, places: Array) -> Array:
        good = np.ones(len(places), bool)
        for readable in self._readable.values():
            good &= readable[places]
        return good

    def _columns_in(self, key: KeyColumns) -> list[int]:
        return [self.table.own[name].index for name in key if name in self.table.own]


def _at(arrays: dict[_Name, Array], places: Array) -> dict[_Name, Array]:
    return {name: values[places] for name, values in arrays.items()}


def _chunks(places: Array) -> list[Array]:
    return np.array_split(places, -(-len(places) // _MOST)) if len(places) else []
