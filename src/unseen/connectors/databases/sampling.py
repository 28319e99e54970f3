"""Reading a source: whole if it is small, and else a sample of whole families.

A table's *owner* is the largest of its parents that a sample leaves enough rows of. The database
draws rows from the tables that have none. Each brings the rows that it owns or refers to.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, product
from typing import Any

from unseen.connectors.databases.nested_sets import may_have_nested_sets
from unseen.connectors.databases.store import Definition, Store, Values
from unseen.messages import visible
from unseen.progress import Progress
from unseen.tables.dataset import ForeignKey
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.naming import is_named_like_a_foreign_key, naming

SAMPLED_ROWS = 20_000
"""Of the largest table. Unless a sample is asked for, four times as many are still read whole."""
_READ_WHOLE = 4 * SAMPLED_ROWS
_FEWEST = 30  # rows of a table in the sample, or it is read whole
_PROBED = 500  # rows of each table, from which undeclared foreign keys are found
_MOST_GROWTH = 3  # times the sample, up to which a row that is referred to brings its family

Contents = dict[str, Values]


@dataclass(frozen=True)
class Sample:
    contents: Contents
    sizes: Mapping[str, int]
    """Of the whole tables."""

    def size(self, table: str) -> int:
        return len(next(iter(self.contents[table].values())))

    @property
    def partial(self) -> list[str]:
        return [name for name, count in self.unread.items() if count]

    @property
    def unread(self) -> dict[str, int]:
        return {name: size - self.size(name) for name, size in self.sizes.items()}


@dataclass(frozen=True)
class Sampling:
    """`rows` is None unless a user gave it. It is 0 for all."""

    rows: int | None
    whole: Collection[str]
    conditions: Mapping[str, Sequence[str]]
    """By table, the rows that must be among them."""
    linked: Collection[str]
    """The columns that a user has called foreign keys, as table.column in lower case."""
    foreign_keys_in: Callable[[Sample], Sequence[ForeignKey]]
    progress: Progress

    def read(self, store: Store) -> Sample:
        with store.snapshot():
            self.progress("Counting the source's rows", 0, None)
            sizes = {name: store.size(name) for name in store.definitions}
            largest = max(sizes.values(), default=0)
            if self.rows == 0 or largest <= (self.rows or _READ_WHOLE):
                reader = _Reader(store, sizes, sum(sizes.values()), self.progress)
                for name in sizes:
                    reader.whole(name)
                return reader.sample()
            foreign_keys = self.foreign_keys_in(self._probe(store, sizes))
            return self._families(store, sizes, foreign_keys, (self.rows or SAMPLED_ROWS) / largest)

    def _probe(self, store: Store, sizes: Mapping[str, int]) -> Sample:
        """A few rows of each table, with any that their columns could refer to."""
        reader, tables = _Reader(store, sizes, None, self.progress), store.definitions
        for name, size in sizes.items():
            reader.spread(name, _PROBED / max(size, 1))
        possible = [
            key
            for child, parent in product(tables.values(), repeat=2)
            for column in child.columns
            if (key := self._possible(child, column, parent))
        ]
        return reader.probed(possible)

    def _possible(self, child: Definition, column: str, parent: Definition) -> ForeignKey | None:
        key = ForeignKey(
            child.name, (column,), parent.name, ((parent.primary or parent.columns)[0],)
        )
        is_declared = any(column in own.columns for own in child.foreign_keys)
        ours, theirs = child.types[column], parent.types[key.key[0]]
        # The database would refuse to compare other text with a type such as uuid.
        may_compare = ours == theirs or theirs.is_text or theirs.limit or not theirs.name
        if is_declared or not may_compare or (child is parent and key.key == key.columns):
            return None
        has_kinds = is_named_like_a_foreign_key(column) and any(
            "type" in own.casefold() for own in child.columns
        )
        is_given = f"{child.name}.{column}".casefold() in self.linked
        return key if is_given or has_kinds or naming(key, True, False) else None

    def _families(
        self,
        store: Store,
        sizes: Mapping[str, int],
        foreign_keys: Sequence[ForeignKey],
        share: float,
    ) -> Sample:
        tables = store.definitions
        foreign_keys = [key for key in foreign_keys if _is_stored(key, tables)]
        drawn = {name for name, size in sizes.items() if share * size >= _FEWEST}
        drawn |= {max(sizes, key=sizes.__getitem__)}
        drawn -= {name for name in drawn if name in self.whole or _is_needed_whole(tables[name])}
        owners = _owners([key for key in foreign_keys if {key.child, key.parent} <= drawn], sizes)
        expected = sum(size * (share if name in drawn else 1) for name, size in sizes.items())
        reader = _Reader(store, sizes, round(expected), self.progress)
        for name in sizes:
            if name not in drawn:
                reader.whole(name)
            elif all(key.child != name for key in owners):
                reader.spread(name, share)
            for condition in self.conditions.get(name, ()) if name in drawn else ():
                reader.add(name, store.meeting(name, condition))
        before = -1
        while reader.count > before:
            before = reader.count
            for key in owners if before < _MOST_GROWTH * expected else ():
                reader.children(key)
            for key in (key for key in foreign_keys if key.parent in drawn):
                reader.parents(key)
        return reader.sample()


class _Reader:
    """The rows that have been read so far. None is held twice, and no value is asked for twice."""

    def __init__(
        self, store: Store, sizes: Mapping[str, int], expected: int | None, progress: Progress
    ) -> None:
        self._store, self._sizes, self._expected, self._progress = store, sizes, expected, progress
        self._values: dict[str, dict[str, list[Any]]] = {
            name: {column: [] for column in own.columns} for name, own in store.definitions.items()
        }
        self._whole: set[str] = set()
        self._seen, self._asked = defaultdict[str, set[Any]](set), defaultdict[Any, set[Any]](set)
        self.count = 0

    def sample(self) -> Sample:
        return Sample({name: self._in_order(name) for name in self._values}, self._sizes)

    def whole(self, table: str) -> None:
        self._say(table)
        values = self._store.read(table, list(self._values[table]))
        self._values[table] = {name: list(own) for name, own in values.items()}
        self._whole.add(table)
        self.count += self._sizes[table]

    def spread(self, table: str, share: float) -> None:
        if share >= 1:
            self.whole(table)
        else:
            self._say(table)
            self.add(table, self._store.spread(table, share))

    def children(self, key: ForeignKey) -> None:
        self._linked(key.parent, key.key, key.child, key.columns, (None, key.when))

    def parents(self, key: ForeignKey) -> None:
        self._linked(key.child, key.columns, key.parent, key.key, (key.when, None))

    def probed(self, possible: Sequence[ForeignKey]) -> Sample:
        """The parents' further rows are only there for their keys, so they refer to nothing."""
        first = {name: len(next(iter(own.values()))) for name, own in self._values.items()}
        for key in (key for key in possible if key.parent not in self._whole):
            [column], cells = key.key, self._values[key.child][key.columns[0]][: first[key.child]]
            wanted = {*_as_in(self._values[key.parent][column], cells)}
            self.add(key.parent, self._store.among(key.parent, column, wanted))
        ends = {(key.parent, *key.key) for key in possible}
        for key in (key for key in possible if (key.child, *key.columns) not in ends):
            cells, count = self._values[key.child][key.columns[0]], first[key.child]
            cells[count:] = [None] * (len(cells) - count)
        return self.sample()

    def add(self, table: str, values: Values, chosen: Sequence[bool] | None = None) -> None:
        primary, seen = self._store.definitions[table].primary, self._seen[table]
        marks = list(map(repr, zip(*(values[name] for name in primary or values), strict=True)))
        new = [
            at for at, mark in enumerate(marks) if mark not in seen and (not chosen or chosen[at])
        ]
        seen.update(marks[at] for at in new)
        for name, own in self._values[table].items():
            own.extend(map(values[name].__getitem__, new))
        self.count += len(new)

    def _linked(
        self,
        table: str,
        columns: Sequence[str],
        other: str,
        theirs: Sequence[str],
        kinds: tuple[tuple[str, str] | None, ...],
    ) -> None:
        """The other table's rows that have these cells. The database is asked about one column."""
        held, asked = self._values[other], self._asked[other, *theirs, kinds[1]]
        cells = zip(*(self._values[table][name] for name in columns), strict=True)
        wanted = {
            own
            for own in compress(cells, _of_kind(self._values[table], kinds[0]))
            if None not in own
        } - asked
        asked |= wanted
        if not wanted:
            return
        at = max(range(len(columns)), key=lambda at: len({own[at] for own in wanted}))
        self._say(other)
        found = self._store.among(
            other, theirs[at], {*_as_in(held[theirs[at]], [own[at] for own in wanted])}
        )
        rows = zip(
            zip(*(found[name] for name in theirs), strict=True),
            _of_kind(found, kinds[1]),
            strict=True,
        )
        self.add(other, found, [fits and (len(own) == 1 or own in wanted) for own, fits in rows])

    def _in_order(self, table: str) -> Values:
        values, primary = self._values[table], self._store.definitions[table].primary
        if table in self._whole or not primary:
            return values
        keys = list(zip(*(map(_sortable, values[name]) for name in primary), strict=True))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return {name: [own[at] for at in order] for name, own in values.items()}

    def _say(self, table: str) -> None:
        total = self._expected and max(self._expected, self.count)
        self._progress(f"Reading {visible(table)}", self.count, total)


def _owners(foreign_keys: Sequence[ForeignKey], sizes: Mapping[str, int]) -> list[ForeignKey]:
    """A key to one of several tables goes with its like. None closes a cycle."""
    found: list[ForeignKey] = []
    above: dict[str, ForeignKey] = {}
    for key in sorted(
        foreign_keys, key=lambda own: (sizes[own.parent] > sizes[own.child], -sizes[own.parent])
    ):
        ancestor = key.parent
        while ancestor in above and ancestor != key.child:
            ancestor = above[ancestor].parent
        if ancestor != key.child:
            first = above.setdefault(key.child, key)
            found += [key] * (key is first or bool(key.when and key.columns == first.columns))
    return found


def _is_needed_whole(table: Definition) -> bool:
    """A part of a tree of paths or of nested sets would not be known for one."""
    has_paths = {"path", "depth"} <= {name.casefold() for name in table.columns}
    return has_paths or may_have_nested_sets(table) or is_frameworks_own(table.name)


def _is_stored(key: ForeignKey, tables: Mapping[str, Definition]) -> bool:
    return {*key.columns} <= {*tables[key.child].columns}


def _of_kind(values: Values, kind: tuple[str, str] | None) -> list[bool]:
    return [
        not kind or str(own) == kind[1] for own in values[kind[0] if kind else next(iter(values))]
    ]


def _as_in(known: Sequence[Any], values: Sequence[Any]) -> Iterator[Any]:
    """Those that the known values' column could hold, in its type: an id may be kept as text."""
    like = next((own for own in known if own is not None), None)
    for value in (own for own in values if own is not None and not isinstance(own, list | dict)):
        if like is None or type(value) is type(like):
            yield value
        elif isinstance(like, int) and str(value).removesuffix(".0").isdecimal():
            yield int(str(value).removesuffix(".0"))
        elif isinstance(like, str) and like.isdecimal():
            yield str(value)


def _sortable(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, int | float) else (True, str(value))
