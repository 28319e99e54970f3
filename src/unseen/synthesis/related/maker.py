"""What one table needs from batch to batch: its samplers, its counters, and the keys in use."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence, Set
from functools import cached_property
from itertools import filterfalse, product

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.filters import verdicts
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import Join, Source, Total
from unseen.model.related.keys import KeyColumns
from unseen.model.related.series import LastRows
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.text_formula import TextFormula
from unseen.synthesis.related.holding import held_columns, read_columns, shared_columns
from unseen.synthesis.related.numbering import Numbering
from unseen.synthesis.related.strides import Strides
from unseen.synthesis.related.tree_paths import TreePaths
from unseen.synthesis.run import Destination, Run
from unseen.synthesis.sampling.donors import Pools
from unseen.synthesis.sampling.sampler import Sampler
from unseen.synthesis.sampling.steering import steered
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.encoders.fields import EXACT_DIGITS, Field
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.linked import Cells, Rows, marks
from unseen.tables.profile import Profile
from unseen.tables.table import NULL

# New rows avoid equalling a real one only if this share of the real rows are distinct.
_VARIED = 0.5
_TRIED, _SELDOM = 200, 0.02  # after so many valid rows, this share of them must be preferred


def makers_of(rules: DatabaseModel, destination: Destination, run: Run) -> "dict[str, Maker]":
    """For the tables that grow."""
    tables = rules.tables.values()
    held, shared = held_columns(tables, rules.fixed), shared_columns(tables)
    return {
        name: Maker(rules, name, held, shared, destination, run)
        for name in rules.tables
        if name not in rules.fixed
    }


def last_rows(table: RelatedTable, destination: Destination) -> LastRows:
    """Where the whole table is in time order, the rows that the next ones follow."""
    if not (series := table.series) or series.group:
        return {}
    names = [profile.name for profile in filter(None, [*series.columns, series.within])]
    theirs = destination.cells(table.name, names)
    ours = {name: table.profiles[name].cells[np.argsort(series.ranks)] for name in names}
    both = {name: np.r_[ours[name], theirs[name]] for name in names}
    members = series.members(both)
    order = np.arange(len(members))
    if series.order:
        dates = series.order.values(both[series.order.name])
        order = np.argsort(np.nan_to_num(dates, nan=-np.inf), kind="stable")
    places = dict(zip(members[order].tolist(), order.tolist(), strict=True))
    return {own: {name: cells[at] for name, cells in both.items()} for own, at in places.items()}


class Maker:
    """The `held` columns keep their template's cell, and other tables join the `shared` ones."""

    def __init__(
        self,
        rules: DatabaseModel,
        name: str,
        held: Set[Profile],
        shared: Set[Profile],
        destination: Destination,
        run: Run,
    ) -> None:
        self.table = table = rules.tables[name]
        self._rules, self.destination, self.run = rules, destination, run
        self._held, self._shared = held, shared
        self.keys = table.keys
        """Those of the model, until one runs out."""
        self.highest = {counter: counter.highest for counter in table.keys.counters}
        self.real = rules.real.rows.cells[name]
        self.real_texts = {
            join: join.cells(rules.real.rows)
            for join, column in table.joins.items()
            if not isinstance(column.scalar, Number | Moment)
            or (isinstance(join, Source) and join.path == (table.chain,))
        }
        """The joined columns that are passed on as text. Numbers and dates are passed as values."""
        self.widths = Widths()
        self.valid_count = self.preferred_count = 0
        """How many valid rows were drawn, and how many of those were also preferred."""
        self._used: dict[KeyColumns, set[str | None]] = {}
        self._marking: dict[bool, Sampler] = {}
        self._numberings: dict[str, tuple[Numbering, set[str]]] = {}
        self.last = last_rows(table, destination)
        self.counting = [str(counter.column.name) for counter in table.keys.counters]
        self._pass_existing_rows()
        self.repeats = rules.repeats.get(name, ())
        self.kept = rules.kept.get(name, np.zeros(table.size, bool))
        self.settled = np.zeros(table.size, bool)
        """The kept rows that the target has already, or that a user wants unchanged."""
        self.kept_cells = self.real
        """What the kept rows are to hold, which the target may have already."""

    @cached_property
    def tree_paths(self) -> TreePaths | None:
        if not (tree := self.table.tree):
            return None
        return TreePaths(tree, self.real[tree.key[0]], self._existing(tree.key)[tree.key[0]])

    @cached_property
    def free(self) -> Sampler:
        return self._sampler(self._held)

    @cached_property
    def strides(self) -> Strides | None:
        return Strides.of(self.table, self.free)

    @cached_property
    def careful(self) -> Sampler:
        """A sampler that keeps the template's cells wherever another row depends on them."""
        return self._sampler(self._held | self._shared)

    def marking(self, are_last: bool) -> Sampler:
        """A sampler that changes no cell which another row reads.

        If the rows `are_last` in their series, it may change what only a next row would read.
        """
        if are_last not in self._marking:
            table = self.table
            read = read_columns(self._rules.tables.values(), are_last)
            held = [
                *table.fields_of(read | self._held),
                *(own.field for own in table.keys.counters),
            ]
            self._marking[are_last] = Sampler(table.book, table.fields_of(self._keyed), held)
        return self._marking[are_last]

    @cached_property
    def exchangeable(self) -> list[str]:
        """The columns of its key, if any new row may as well have any new value of those."""
        table, tables = self.table, self._rules.tables.values()
        names = self.counting or [*next((key for key in table.keys.declared if len(key) < 2), ())]
        if not names or not table.own.keys() >= {*names}:
            return []
        columns, book = {table.own[name].index for name in names}, table.book
        is_ordered = (
            table.rising_date
            or table.series
            or table.paths
            or table.name in {key.parent for key in table.foreign_keys}
        )
        is_ruled = any(
            columns & {*rule.columns} and not columns >= {*rule.columns} for rule in book.active
        )
        quoted = {
            part.source.fields[0].column for _, copy in book.encoder.copies for part in copy.parts
        }
        quoted |= {column.index for column, _ in book.encoder.copies}
        is_quoted = columns & quoted or any(
            part.column in names for own in table.references for part in own.parts
        )
        profiles = {table.profiles[name] for name in names}
        is_read = profiles & (shared_columns(tables) | {*table.steered})
        is_unique = all(profile.distinct == table.size for profile in profiles)
        return names if is_unique and not (is_ordered or is_ruled or is_quoted or is_read) else []

    @cached_property
    def donors(self) -> Rulebook:
        """Its records are the real rows that meet the conditions, or new ones if those are few."""
        return steered(self.table.book, self.run.report) if self.table.steered else self.table.book

    @cached_property
    def held(self) -> list[Profile]:
        """The columns that no draw changes."""
        table = self.table
        copied = self.free.held - table.plan.solved
        return [table.profiles[name] for name, own in table.own.items() if copied >= {*own.bases}]

    @cached_property
    def shared(self) -> set[Field]:
        """The fields that other rows depend on."""
        return {*self.table.fields_of(self._shared)}

    @property
    def keeps_preferences(self) -> bool:
        """Whether to keep preferring rows that differ from real ones and keep the likely rules.

        That is given up when many valid rows were drawn and almost none did both.
        """
        return self.preferred_count >= _SELDOM * (self.valid_count - _TRIED)

    @cached_property
    def contents(self) -> KeyColumns:
        """The columns beside keys and foreign keys."""
        table = self.table
        names = (column for column in [*table.own, *table.inherited] if column not in self.counting)
        return tuple(name for name in names if (name,) not in table.keys.all)

    def lacks_children(self, join: Join, rows: Rows, templates: Array) -> bool:
        """Whether these rows have other children than their templates, where no formula minds."""
        if not isinstance(join, Total) or join.is_extreme or join.foreign_key in self.table.binding:
            return False
        real, new = (own.child_counts(join.foreign_key) for own in (self._rules.real.rows, rows))
        return bool((real[templates] != new).any())

    def other_templates(self, templates: Array, rng: np.random.Generator) -> Array:
        """Any of the `donors`. In a panel, each is of its template's member, and follows a row."""
        series = self.table.series
        if not (series and series.within) or self.table.steered:
            return rng.integers(self.donors.records.count, size=len(templates))
        members = series.within.numbered
        rows = np.flatnonzero(self.table.real.rows.parents[series.foreign_key] >= 0)
        return Pools(rows, members[rows], members.max() + 1).picked(members[templates], rng)

    def may_swap(self, templates: Array, others: Array) -> Array:
        """Where another real row has the template's blanks, which may depend on its children."""
        same, records = np.ones(len(templates), bool), self.table.book.records
        if any(
            foreign_key.parent == self.table.name for foreign_key in self._rules.real.foreign_keys
        ):
            for column in self.table.own.values():
                is_blank = records[column.form] >= len(column.layouts)
                same &= is_blank[templates] == is_blank[others]
        return same

    def are_real(self, cells: Cells) -> Array:
        """Which rows are real ones but for their keys and foreign keys."""
        count = len(next(iter(cells.values())))
        if not (real := self._real_contents):
            return np.zeros(count, bool)
        rows = zip(*(cells[name].tolist() for name in self.contents), strict=True)
        return np.fromiter(map(real.__contains__, rows), bool, count)

    @cached_property
    def _real_contents(self) -> set[tuple[str, ...]]:
        real = set(zip(*(self.real[name].tolist() for name in self.contents), strict=True))
        return real if len(real) >= _VARIED * self.table.size else set()

    def marks(self, cells: Cells, key: KeyColumns) -> list[str | None]:
        """Each row's key. A database may ignore case, accents and trailing spaces in one."""
        schema = self.table.schema
        for name in schema.prefixes.keys() & {*key}:
            starts = [own if own == NULL else own[: schema.prefixes[name]] for own in cells[name]]
            cells = cells | {name: np.array(starts, object)}
        own = marks(cells, key, nulls=key in schema.keys_with_nulls)
        if own and (condition := schema.partial_keys.get(key)):
            covered = self.destination.meeting(schema.name, cells, condition)
            own = [mark if counts else None for mark, counts in zip(own, covered, strict=True)]
        return [mark and _folded(mark) for mark in own]

    def are_in_part(self, cells: Cells, keys: Iterable[KeyColumns]) -> Array:
        """A key with a foreign key in it is in its parent's part."""
        linking = {name for own in self.table.foreign_keys for name in own.columns}
        good = np.ones(len(next(iter(cells.values()))), bool)
        for key in (key for key in keys if self.run.part.total > 1 and linking.isdisjoint(key)):
            good &= np.fromiter(map(self.run.part.has, self.marks(cells, key)), bool)
        return good

    def look_up(self, cells: Cells, key: KeyColumns) -> None:
        """Ask the source which of these keys it has outside the sample. Those have an index."""
        source, table = self.run.unsampled.get(self.table.name), self.table
        is_new = any(
            {*own.columns} <= {*key}
            for own in table.foreign_keys
            if own.parent not in self._rules.fixed
        )
        if source and key in table.schema.keys and not is_new and len(cells[key[0]]):
            self.used(key).update(
                filter(None, self.marks(source.sharing(table.name, key, cells), key))
            )

    def used(self, key: KeyColumns) -> set[str | None]:
        if key not in self._used:
            schema = self.table.schema
            needed = schema.columns if key in schema.partial_keys else key
            existing = self._existing(needed)
            self._used[key] = {*self.marks(self.real, key), *self.marks(existing, key)} - {None}
        return self._used[key]

    def keys_to_check(self, fixed: Collection[str]) -> list[KeyColumns]:
        """The keys that could clash. A new parent with the template's other cells cannot."""
        table = self.table
        growing = [
            {*foreign_key.columns}
            for foreign_key in table.foreign_keys
            if foreign_key.parent not in fixed
        ]
        free = {name for name in table.own if table.profiles[name] not in self._held}
        free -= {name for name in free if table.counts_its_siblings(name)}
        return [
            key
            for key in self.keys.drawn
            if free & {*key} or not any(columns <= {*key} for columns in growing)
        ]

    def counted(self, templates: Array, copies: Array) -> dict[Field, Array]:
        """A kept row has its real ids."""
        found, are_new = {}, ~self.kept[templates]
        for counter, highest in self.highest.items():
            found[counter.field] = own = counter.real[templates]
            own[are_new] = counter.values(
                templates[are_new], copies[are_new], highest, self.table.may_be_shuffled
            )
            if (part := self.run.part).total > 1:
                found[counter.field] = counter.in_turns(own, part)
        return found

    def number(self, cells: Cells, key: KeyColumns, rng: np.random.Generator) -> None:
        """Give a number to each cell whose key is used, and to its copies in the row."""
        name, used = self.keys.numbered[key], self.used(key)
        self.look_up(cells, key)
        if name not in self._numberings:
            longest = (self.table.schema.lengths | self.table.schema.prefixes).get(name)
            self._numberings[name] = Numbering(longest, rng, self._is_ruled(name)), set()
        (numbering, handed_out), before = self._numberings[name], cells[name].copy()
        handed_out.update(() if handed_out else map(str.casefold, self.real[name].tolist()))
        for at, mark in enumerate(self.marks(cells, key)):
            if mark is not None and (mark in used or mark in handed_out):
                cells[name][at] = numbering.next(before[at], handed_out, used)
            handed_out.add(cells[name][at].casefold())
        formulas = [formula for formula in self.table.text_formulas if formula.target == name]
        for formula in formulas:
            _number_input(formula, cells, np.flatnonzero(cells[name] != before))
        for changed, other in product(
            [name, *(own.columns[-1] for own in formulas)], self.table.own
        ):
            if (self.real[other] == self.real[changed]).all():
                cells[other] = cells[changed]

    def record(self, cells: Cells, keys: Iterable[KeyColumns]) -> None:
        """Remember these rows' keys and counters, so that later rows go on from them."""
        for key in keys:
            self.used(key).update(filter(None, self.marks(cells, key)))
        for counter, name in zip(self.table.keys.counters, self.counting, strict=True):
            values = counter.column.read(cells[name].tolist()).arrays[counter.field]
            self.highest[counter] = float(np.fmax.reduce(values, initial=self.highest[counter]))

    def _is_ruled(self, name: str) -> bool:
        """Whether a rule or a copy relates this column to another."""
        column, book = self.table.own[name], self.table.book
        return column not in book.encoder.plain or any(
            column.index in rule.columns and len(rule.columns) > 1 for rule in book.active
        )

    @property
    def _keyed(self) -> list[Profile]:
        return [self.table.profiles[key[0]] for key in self.keys.drawn if len(key) <= 1]

    def _existing(self, columns: Sequence[str]) -> Cells:
        """The cells in the target, and those of the source that were not learnt from."""
        cells = self.destination.cells(self.table.name, columns)
        more = self.run.set_aside.get(self.table.name)
        return {name: np.r_[own, more[name]] for name, own in cells.items()} if more else cells

    def _sampler(self, held: Collection[Profile]) -> Sampler:
        table, keyed = self.table, self._keyed
        moving = [*keyed, *table.steered]
        kept = [
            profile
            for profile in table.profiles.values()
            if profile in held and profile not in moving
        ]
        counters = [counter.field for counter in table.keys.counters]
        return Sampler(table.book, table.fields_of(keyed), [*table.fields_of(kept), *counters])

    def _pass_existing_rows(self) -> None:
        counters, name = self.table.keys.counters, self.table.name
        existing = self._existing(self.counting)
        for counter, column in zip(counters, self.counting, strict=True):
            outside = (
                source.highest(name, column) if (source := self.run.unsampled.get(name)) else ()
            )
            values = counter.column.read([*existing[column], *outside]).arrays[counter.field]
            last = self.destination.last_used(name, column)
            if last and last >= 10**EXACT_DIGITS:  # the counter has only the last digits of that
                last = counter.column.read([str(last)]).arrays[counter.field][0]
            highest = np.nanmax([self.highest[counter], *values, *filter(None, [last])])
            # An id and the number that repeats it stay in step.
            for other in counters:
                if other.column is counter.column or np.array_equal(other.real, counter.real, True):
                    self.highest[other] = max(self.highest[other], highest)


def _number_input(formula: TextFormula, cells: Cells, rows: Array) -> None:
    """A title gets the number that its slug was given, where that keeps the formula true."""
    own = {name: cells[name][rows].tolist() for name in formula.columns}
    last = formula.columns[-1]
    numbers = (re.search(r"\d+$", text) for text in own[formula.target])
    own[last] = [
        f"{text} {number[0]}" if number else text
        for text, number in zip(own[last], numbers, strict=True)
    ]
    [(_, holds)] = verdicts([formula.sql], own)
    cells[last][rows[holds]] = np.array(own[last], object)[holds]


def _folded(text: str) -> str:
    if not text.isascii():
        text = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text)))
    return text.casefold().rstrip(" ")
