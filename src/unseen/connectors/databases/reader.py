"""The rows of a source that have been read, and the queries that add to them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from unseen.connectors.databases.store import Store, Values
from unseen.messages import visible
from unseen.progress import Progress
from unseen.tables.dataset import ForeignKey

_RARE = 30  # rows that a type is expected to have in the sample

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


class Reader:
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

    def rare_types(self, table: str, column: str) -> None:
        """A type is to have just one row in the sample if it has just one in the source."""
        for value, [count] in self._store.totals(table, column, None).items():
            is_rare = count * len(self._values[table][column]) < _RARE * self._sizes[table]
            if (
                value is not None
                and is_rare
                and self._values[table][column].count(value) < min(count, 2)
            ):
                rows = self._store.among(table, column, [value])
                self.add(table, {name: own[:2] for name, own in rows.items()})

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
