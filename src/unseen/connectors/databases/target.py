"""Where new rows go: what it holds already, what it accepts, and the adding itself."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from unseen.connectors.databases.codec import Codec
from unseen.connectors.databases.source import SourceDatabase
from unseen.connectors.databases.store import Definition, Store, Type, Values, columns_from
from unseen.errors import UnseenError, warn
from unseen.expressions.arrays import Array
from unseen.expressions.filters import verdicts
from unseen.messages import counted, listed_plainly, visible
from unseen.progress import Progress
from unseen.tables.dataset import Dataset, ForeignKey
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.linked import NO_PARENT, Cells
from unseen.tables.profile import Profile
from unseen.tables.table import Declared


class TargetDatabase:
    """The `Destination` of a filling."""

    def __init__(
        self,
        store: Store,
        source: SourceDatabase,
        filters: Mapping[str, Sequence[str]],
        closed: Collection[str],
        replaces: bool,
    ) -> None:
        """`filters` has further conditions for each table. Those that are `closed` get no rows."""
        self._store, self._source, self._filters = store, source, filters
        missing = [name for name, (own, _) in source.names.items() if own not in store.definitions]
        if store.definitions:  # the application may have dropped a table that is skipped
            needed = {
                key.parent
                for own in missing
                for key in source.definitions[own].foreign_keys
                if own not in source.skipped
            }
            missing = [name for name in missing if name not in source.skipped or name in needed]
        if missing:
            store.create(source.store, list(map(self._portable, missing)))
        if missing and source.store.system and store.system not in ("", source.store.system):
            warn(
                f"tables were made with the keys of {source.store.label}, and without "
                "its checks, defaults, generated columns and views, which are in another dialect"
            )
        store.format_like(source.store)
        self._made = missing
        self._limits = {
            table: self._limits_of(table) for table in source.names if table not in closed
        }
        self._raised: list[tuple[str, str, str, dict[Any, int]]] = []
        self._added = Counter[str]()
        self._last_numbers: dict[str, int] = {}
        filled = [
            own
            for table, (own, _) in source.names.items()
            if source.data.tables[table].rows and table not in closed
        ]
        self.removed = self._emptied(filled, closed) if replaces else 0
        store.begin(filled)
        # Only a trigger could change how many rows a table gets.
        self._sizes = {name: store.size(name) for name in store.definitions if store.runs_queries}

    def _emptied(self, filled: Sequence[str], closed: Collection[str]) -> int:
        """With the source's empty tables that refer to them. It gives how many rows they had."""
        store, names = self._store, self._source.names
        tables = [name for name in filled if not is_frameworks_own(name)]
        known = {
            own
            for name, (own, _) in names.items()
            if name not in closed and not is_frameworks_own(name)
        }
        links = [key for table in store.definitions.values() for key in table.foreign_keys]
        for name in tables:  # it grows meanwhile
            tables += sorted({key.child for key in links if key.parent == name} & known - {*tables})
        left = {key.child for key in links if key.parent in tables} - {*tables}
        if blocking := sorted(filter(store.size, left)):
            raise UnseenError(
                visible(
                    f"{store.label}: rows of {listed_plainly(blocking)} may refer to those that "
                    "would be replaced, so nothing was written. First run: "
                    f"DELETE FROM {blocking[0]}"
                )
            )
        count = sum(map(store.size, tables))
        if count:
            store.empty(tables)
        return count

    def raise_counts(self, table: str, column: str, key: str, amounts: Mapping[str, int]) -> bool:
        """In rows that it has already, by the cells of their key. It is done last, if it can be."""
        own, names = self._source.names[table]
        keys = self._source.codecs[table][key].values(np.array(list(amounts), object))
        if can := self._store.runs_queries and {column, key} <= names.keys():
            self._raised.append(
                (own, names[column], names[key], dict(zip(keys, amounts.values(), strict=True)))
            )
        return can

    def cells(self, table: str, columns: Sequence[str]) -> Cells:
        source, (own, names) = self._source, self._source.names[table]
        stored = list(dict.fromkeys(source.stored_as(table, name) for name in columns))
        theirs: Values = {names[name]: () for name in stored}
        if stored and {*theirs} <= {*getattr(self._store.definitions.get(own), "columns", ())}:
            theirs = self._store.read(own, list(theirs))
        values = source.split(table, {name: theirs[names[name]] for name in stored})
        return {name: source.codecs[table][name].texts(values[name]) for name in columns}

    def last_used(self, table: str, column: str) -> int | None:
        own, names = self._source.names[table]
        return self._store.last_used(own, names[column]) if column in names else None

    def accepts(self, table: str, cells: Cells) -> Array:
        source, (own, names) = self._source, self._source.names[table]
        good = np.ones(len(next(iter(cells.values()))), bool)
        for name, kind in self._limits.get(table, ()):
            good &= _fits(cells[name], kind, source.codecs[table][name])
        if conditions := self._filters.get(table):
            for _, holds in verdicts(conditions, source.for_sqlite(table, cells)):
                good &= holds
        checking = [(source.store, table, dict[str, str]())]
        # A table that was made here has the source's checks, or none.
        if table not in self._made or not source.store.runs_queries:
            checking.append((self._store, own, names))
        if not good.all():  # a database may refuse to look at a cell that is out of range
            places = np.flatnonzero(good)
            good[places] = self.accepts(table, {name: own[places] for name, own in cells.items()})
            return good
        for store, name, stored_names in checking:
            # One check reads few columns, so it has few distinct rows to be asked about.
            for check in store.definitions[name].checks if name in store.definitions else ():
                good &= ~self._failing(table, cells, store, name, stored_names, check)
        return good

    def meeting(self, table: str, cells: Cells, condition: str) -> Array:
        check = f"NOT coalesce(({condition}), false)"
        if self._source.store.runs_queries:
            return self._failing(table, cells, self._source.store, table, {}, check)
        return self._failing(table, cells, self._store, *self._source.names[table], check)

    def _failing(
        self,
        table: str,
        cells: Cells,
        store: Store,
        name: str,
        stored_names: Mapping[str, str],
        check: str,
    ) -> Array:
        """Which rows break the check. The store has its own `name`, and `stored_names` columns."""
        source, mentioned = self._source, store.definitions[name].mentioned_in([check])
        stored = {cell: source.stored_as(table, cell) for cell in cells}
        columns = [
            column for column, own in stored.items() if stored_names.get(own, own) in mentioned
        ]
        count = len(next(iter(cells.values())))
        if not count or not 0 < len({stored[column] for column in columns}) == len(mentioned):
            return np.zeros(count, bool)
        lists = [cells[column].tolist() for column in columns]
        distinct = list({*zip(*lists, strict=True)} if len(lists) > 1 else zip({*lists[0]}))
        some = {
            column: np.array(own, object) for column, own in columns_from(distinct, columns).items()
        }
        values = {
            stored_names.get(column, column): own
            for column, own in source.values(table, some).items()
        }
        failing = {distinct[at] for at in store.failing(name, values, check)}
        if not failing:
            return np.zeros(count, bool)
        return np.fromiter(map(failing.__contains__, zip(*lists, strict=True)), bool, count)

    def _limits_of(self, table: str) -> set[tuple[str, Type]]:
        """SQLite lets cells exceed their type, and where real ones do, that type is no limit."""
        source, (own, names) = self._source, self._source.names[table]
        return {
            (name, kind)
            for store, types, stored_names in [
                (source.store, source.definitions[table].types, {}),
                (self._store, self._store.definitions[own].types, names),
            ]
            for name in names
            if (kind := types[stored_names.get(name, name)]).length or kind.limit or kind.unsigned
            if store.enforces_types
            or kind != source.definitions[table].types[name]
            or np.all(_fits(source.data.columns(table)[name], kind, source.codecs[table][name]))
        }

    def orphans(self) -> dict[str, str]:
        """By foreign key, a query for the rows without a parent, unless there can be none."""
        queries, source = {}, self._source
        for foreign_key in filter(
            self._is_plain, source.data.parents if self._store.runs_queries else ()
        ):
            (child, ours), (parent, theirs) = (
                source.names[foreign_key.child],
                source.names[foreign_key.parent],
            )
            own = ForeignKey(
                child,
                (*map(ours.__getitem__, foreign_key.columns),),
                parent,
                (*map(theirs.__getitem__, foreign_key.key),),
            )
            are_there = {child, parent} <= self._store.definitions.keys()
            if query := are_there and self._store.orphans(own):
                queries[f"the foreign key {foreign_key}"] = query
        return queries

    def _is_plain(self, foreign_key: ForeignKey) -> bool:
        """Whether a foreign key could state it."""
        source, child = self._source, foreign_key.child
        if foreign_key.when or not {*foreign_key.columns} <= source.names[child][1].keys():
            return False
        cells = np.asarray(source.data.columns(child)[foreign_key.columns[0]], object)
        return NO_PARENT not in cells[source.data.parents[foreign_key] < 0]

    def add(self, batch: Dataset, progress: Progress) -> None:
        tables = {}
        for table in batch.tables:
            cells, (own, names) = batch.columns(table), self._source.names[table]
            if count := len(next(iter(cells.values()))):
                values = {**self._source.values(table, cells), **self._nested_sets(table, cells)}
                tables[own] = {names[name]: cells for name, cells in values.items()}
                self._added[own] += count
        progress("Writing", self._added.total(), None)
        self._store.add(tables)

    def _nested_sets(self, table: str, cells: Cells) -> Values:
        """Their numbers go on after the target's."""
        if not (sets := self._source.nested_sets.get(table)):
            return {}
        (own, names), codecs = self._source.names[table], self._source.codecs[table]
        if table not in self._last_numbers:
            [held] = self._store.read(own, [names[sets.right]]).values()
            self._last_numbers[table] = max(map(int, filter(None, held)), default=sets.first - 1)
        needed = sets.left, *sets.foreign_key.key, *sets.foreign_key.columns
        values = {name: codecs[name].values(cells[name]) for name in needed}
        numbers = sets.numbered(values, self._last_numbers[table] + 1)
        self._last_numbers[table] = max(numbers[sets.right])
        return numbers

    def finish(self) -> list[str]:
        """Refuses unless the store holds the rows that it was given. Notes what triggers did."""
        self._store.finish()
        notes = [*self._verify_sizes(), *self._verify_cells()]
        for raised in self._raised:
            self._store.increase(*raised)
        return [
            *notes,
            *[f"Removed the {counted(self.removed, 'row')} that those tables had."]
            * bool(self.removed),
        ]

    def advance(self) -> None:
        self._store.advance(self._added.keys())

    def _verify_sizes(self) -> Iterator[str]:
        for table, before in self._sizes.items():
            given, held = self._added[table], (self._store.size(table) or 0) - before
            if held < given:
                raise self._refusal(
                    table, f"kept only {held:,} of the {counted(given, 'row')} for {table}"
                )
            if held > given:
                yield f"Triggers added {counted(held - given, 'more row')} to {table}."

    def _verify_cells(self) -> Iterator[str]:
        """A trigger may set what no rule rests on: a time of last change, or a search vector."""
        source = self._source
        for table, (own, names) in source.names.items():
            rewritten = self._store.rewritten(own)
            ruled = [
                names[column]
                for column in names
                if names[column] in rewritten
                if self._store.definitions[own].types[names[column]].name != "tsvector"
                if not Profile(
                    table, column, source.data.columns(table)[column], Declared()
                ).is_bookkeeping
            ]
            if ruled:
                raise self._refusal(
                    own, f"rewrote {listed_plainly(ruled)} in the new rows of {own}"
                )
            if rewritten:
                yield f"A trigger set {listed_plainly(rewritten)} in {own}."

    def _refusal(self, table: str, deed: str) -> UnseenError:
        way = self._store.without_triggers(table)
        return UnseenError(
            visible(
                f"{self._store.label}: a trigger {deed}, so nothing was written. "
                f"To fill it all the same, {way}"
            )
        )

    def _portable(self, name: str) -> Definition:
        table, values = self._source.definitions[name], self._source.contents[name]
        types = {
            column: Type(kind.portable(values[column])) for column, kind in table.types.items()
        }
        foreign_keys = list(filter(self._is_plain, table.foreign_keys))
        for foreign_key in foreign_keys:  # a column that is all null shows no type of its own
            for column, key in zip(foreign_key.columns, foreign_key.key, strict=True):
                theirs = self._source.contents[foreign_key.parent][key]
                types[column] = Type(
                    self._source.definitions[foreign_key.parent].types[key].portable(theirs)
                )
        primary = table.primary
        if not primary and not self._source.declared_foreign_keys:
            primary = next(iter(table.keys), ())
        return replace(table, types=types, primary=primary, foreign_keys=foreign_keys)


def _fits(texts: Array, kind: Type, codec: Codec) -> Array | bool:
    if kind.length and max(map(len, texts.tolist()), default=0) > kind.length:
        return np.array(
            [len(value) <= kind.length for value in map(_plain, codec.values(texts))], bool
        )
    if kind.unsigned and (negative := np.char.startswith(texts.astype(str), "-")).any():
        return ~negative & _fits(texts, replace(kind, unsigned=False), codec)
    limit = kind.limit
    if limit and max(map(len, texts.tolist()), default=0) >= len(f"{limit - 1:.0f}"):
        values = codec.values(texts)
        return np.array(
            [not isinstance(v, int | float | Decimal) or -limit <= v < limit for v in values], bool
        )
    return True


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else ""
