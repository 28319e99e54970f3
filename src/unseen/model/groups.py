"""A table whose rows depend on each other, as a parent table of its groups and their children."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells
from unseen.expressions.tree import Aggregate, Parent
from unseen.model.related.conditions import words_in
from unseen.model.related.database import DatabaseModel
from unseen.model.related.series import LastRows, advanced
from unseen.model.related.table import RelatedTable
from unseen.model.rules.keys import Key
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.shapes import Shapes, breaches_by_shape
from unseen.model.rules.written import other_rows_in
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.tables.dataset import Dataset, ForeignKey, TableSchema
from unseen.tables.linked import Rows
from unseen.tables.table import Columns, Row, TextTable, chosen, columns_of

GROUP, ROWS = "group", "rows"
"""The names of those two tables."""


@dataclass(frozen=True)
class Grouping:
    """How a table is split into those two, and joined again."""

    names: Sequence[str]
    key: str | None
    """None where the whole table is one group, in time order."""
    shared: Sequence[str] = ()
    """The other columns on which the rows of a group agree."""
    always_shared: Sequence[str] = ()
    """Those of them on which no example disagrees."""
    has_kinds: bool = False
    """Whether the key's letters tell kinds of group apart, as a C may mark a credit note."""

    @property
    def heads(self) -> list[str]:
        """The columns of the parent table."""
        return [] if self.key is None else [self.key, *self.shared]

    @property
    def foreign_key(self) -> ForeignKey | None:
        return None if self.key is None else ForeignKey(ROWS, (self.key,), GROUP, (self.key,))

    def dataset(self, table: TextTable) -> Dataset:
        rows = self.split(table.columns)
        schemas = {
            name: TableSchema(name, list(cells), declared=table.declared)
            for name, cells in rows.cells.items()
        }
        if foreign_key := self.foreign_key:
            schemas[ROWS].foreign_keys.append(foreign_key)
            schemas[GROUP].keys.append(foreign_key.key)
        return replace(Dataset.of_columns(rows.cells), schemas=schemas, parents=rows.parents)

    def split(self, columns: Columns, owners: Array | None = None) -> Rows:
        """`owners` numbers the group of each row. By default its key does."""
        cells = {name: np.array(own, object) for name, own in zip(self.names, columns, strict=True)}
        own = {name: cells[name] for name in self.names if name not in self.shared}
        rows = Rows({ROWS: own}, {ROWS: len(columns[0])}, {})
        if foreign_key := self.foreign_key:
            keys = cells[foreign_key.key[0]]
            owners = rows.parents[foreign_key] = numbered_cells(keys) if owners is None else owners
            firsts = np.unique(owners, return_index=True)[1]
            rows.cells[GROUP] = {name: cells[name][firsts] for name in self.heads}
            rows.sizes[GROUP] = len(firsts)
            if self.has_kinds:
                rows.cells[GROUP][f"letters of {self.key}"] = letters_in(keys[firsts])
        return rows

    def joined(self, rows: Rows, places: Array) -> list[list[str]]:
        """The columns of these of its rows."""
        foreign_key, heads = self.foreign_key, self.heads
        columns = (
            rows.of_parent(foreign_key, name)
            if foreign_key and name in heads
            else rows.cells[ROWS][name]
            for name in self.names
        )
        return [cells[places].tolist() for cells in columns]

    def splits_a_tie(self, options: Options) -> bool:
        """Whether cells that must come together lie partly in a group and partly in its rows."""
        ties = map(self._columns, options.together)
        return any(len({name in self.heads for name in names}) > 1 for names in ties)

    def by_table(self, options: Options) -> dict[str, Options]:
        """The conditions and ties of each of the two tables."""

        def of(table: str) -> Options:
            def is_here(names: Sequence[str]) -> bool:
                return (names[0] in self.heads) == (table == GROUP)

            return Options(
                rules=[text for text in options.rules if self.table_of(text) == table],
                where=[text for text in options.where if self.table_of(text) == table],
                together=list(filter(is_here, map(self._columns, options.together))),
                free=[name for name in self._columns(options.free) if is_here([name])],
            )

        return {table: of(table) for table in ([GROUP, ROWS] if self.foreign_key else [ROWS])}

    def table_of(self, condition: str) -> str:
        """One with an aggregate is the group's, and so is one that names only its columns."""
        if nodes := [node for node in other_rows_in(condition) if not isinstance(node, Parent)]:
            return GROUP if self.foreign_key and isinstance(nodes[0], Aggregate) else ROWS
        words = words_in(condition)
        named = {name for name in self.names if name.casefold() in words}
        return GROUP if self.foreign_key and named <= {*self.heads} else ROWS

    def _columns(self, names: Sequence[str]) -> list[str]:
        return [self.names[at] for at in chosen(self.names, names, "the table")]


@dataclass(frozen=True, eq=False)
class GroupedTable:
    """The parts of a model that such a table has."""

    grouping: Grouping
    flat: TableModel
    """The rules of single rows, which have the last word on a user's conditions."""
    rules: DatabaseModel

    @property
    def lines(self) -> RelatedTable:
        return self.rules.tables[ROWS]

    @property
    def keys(self) -> list[Key]:
        """The key of the groups, as a ledger knows it."""
        columns = self.flat.encoder.columns
        return [Key((column,)) for column in columns if column.name == self.grouping.key]

    def after(self, last: LastRows, rows: Sequence[Row]) -> LastRows:
        """Where the whole table is in time order, what follows once these rows are given."""
        if not (last and rows and self.lines.series):
            return last
        cells = self.grouping.split(columns_of(rows, len(self.grouping.names))).cells[ROWS]
        return advanced(last, self.lines.series, cells)

    def unmet(self, columns: Columns, shapes: Shapes) -> dict[str, Array]:
        """By condition on a single row, or by stated rule of a file, the rows that break it."""
        book, counting, names = self.flat.book, self.counting, self.grouping.names
        rules: list[Rule] = [
            rule
            for rule in book.active
            if rule.family is Family.WRITTEN
            or (rule.stated and counting.isdisjoint(names[at] for at in rule.columns))
        ]
        if not rules and not book.filters:
            return {}
        return dict(breaches_by_shape(book, (book.encoder.read(columns)[0], {}), rules, shapes))

    @cached_property
    def counting(self) -> set[str]:
        """The columns that go on beyond the examples."""
        return {
            *self.grouping.heads[:1],
            *(reference.column for reference in self.lines.references),
        } | {
            profile.name
            for table in self.rules.tables.values()
            for profile in table.own_in(table.learnt.unbounded | table.learnt.endless)
        }


def letters_in(keys: Iterable[str]) -> Array:
    return np.array([re.sub(r"[\W\d_]", "", key) or "none" for key in keys], object)
