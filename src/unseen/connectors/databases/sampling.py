"""Reading a source: whole if it is small, and else a sample of whole families.

A table's *owner* is the largest of its parents that a sample leaves enough rows of. The database
draws rows from the tables that have none. Each brings the rows that it owns or refers to.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import Any

from unseen.connectors.databases.nested_sets import may_have_nested_sets
from unseen.connectors.databases.reader import Reader, Sample
from unseen.connectors.databases.store import Definition, Store, Values, totals_of
from unseen.progress import Progress
from unseen.tables.dataset import ForeignKey
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.naming import is_named_like_a_foreign_key, is_named_like_a_type, naming

SAMPLED_ROWS = 20_000
"""Of the largest table. Unless a sample is asked for, four times as many are still read whole."""
_READ_WHOLE = 4 * SAMPLED_ROWS
_FEWEST = 30  # rows of a table in the sample, or it is read whole
_PROBED = 500  # rows of each table, from which undeclared foreign keys are found
_MOST_GROWTH = 3  # times the sample, up to which a row that is referred to brings its family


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
                reader = Reader(store, sizes, sum(sizes.values()), self.progress)
                for name in sizes:
                    reader.whole(name)
                return reader.sample()
            foreign_keys = self.foreign_keys_in(self._probe(store, sizes))
            return self._families(store, sizes, foreign_keys, (self.rows or SAMPLED_ROWS) / largest)

    def _probe(self, store: Store, sizes: Mapping[str, int]) -> Sample:
        """A few rows of each table, with any that their columns could refer to."""
        reader, tables = Reader(store, sizes, None, self.progress), store.definitions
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
        reader = Reader(store, sizes, round(expected), self.progress)
        for name in sizes:
            if name not in drawn:
                reader.whole(name)
            elif all(key.child != name for key in owners):
                reader.spread(name, share)
            for condition in self.conditions.get(name, ()) if name in drawn else ():
                reader.add(name, store.meeting(name, condition))
        for name in sorted(drawn):
            for column in (own for own in tables[name].columns if is_named_like_a_type(name, own)):
                reader.rare_types(name, column)
        before = -1
        while reader.count > before:
            before = reader.count
            for key in owners if before < _MOST_GROWTH * expected else ():
                reader.children(key)
            for key in (key for key in foreign_keys if key.parent in drawn):
                reader.parents(key)
        sample = reader.sample()
        for key in (
            key for key in foreign_keys if key.child in drawn and len(key.key) == 1 and not key.when
        ):
            sample.contents[key.parent] = {
                **sample.contents[key.parent],
                **dict(_recounted(store, sample, key)),
            }
        return sample


def _recounted(store: Store, sample: Sample, key: ForeignKey) -> Iterator[tuple[str, list[Any]]]:
    """The parent's columns that count or sum all its children, for those in the sample alone."""
    parents, children = sample.contents[key.parent], sample.contents[key.child]
    [column], keys, summed = (
        key.columns,
        parents[key.key[0]],
        _amounts(children, store.definitions[key.child]),
    )
    amounts, ours = (
        _amounts(parents, store.definitions[key.parent]),
        totals_of(children, column, summed),
    )
    rows = [at for at, own in enumerate(keys) if own in ours]
    rows = rows[:: 1 + len(rows) // _FEWEST]
    if not (amounts and rows):
        return
    theirs = store.totals(key.child, column, [keys[at] for at in rows], summed)
    for name, which in product(amounts, range(1 + len(summed))):
        pairs = [
            (parents[name][at] or 0, theirs.get(keys[at], [0] * (which + 1))[which]) for at in rows
        ]
        if len({own for own, _ in pairs}) > 1 and all(math.isclose(*pair) for pair in pairs):
            kind = type(pairs[0][0])
            yield (
                name,
                [kind(round(ours[own][which], 8)) if own in ours else kind(0) for own in keys],
            )


def _amounts(values: Values, table: Definition) -> list[str]:
    keys = {*table.primary, *(name for key in table.foreign_keys for name in key.columns)}
    kinds = {
        name: {*map(type, own)} - {type(None)} for name, own in values.items() if name not in keys
    }
    return [
        name for name, own in kinds.items() if own and (own <= {int, float} or own == {Decimal})
    ]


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
