"""A dataset is some tables of text, with what their schemas say of them.

It is what every connector reads and writes. A table is a dataset of one table, and a column of
values a table of one column.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from unseen.errors import UnseenError
from unseen.messages import listed, quoted
from unseen.tables.table import ByColumn, Declared, Row, TextTable, chosen

QualifiedColumn = tuple[str, str]
"""A table and a column."""

PARENT_PATH = ".(parent)"
"""After the name of a column of paths in a tree, it names that of their parents' paths."""


@dataclass(frozen=True)
class ForeignKey:
    child: str
    columns: tuple[str, ...]
    parent: str
    key: tuple[str, ...]
    when: tuple[str, str] | None = None
    """For a foreign key to one of several tables, the column and the cell that choose this one."""

    def __str__(self) -> str:
        text = f"{_columns(self.child, self.columns)} -> {_columns(self.parent, self.key)}"
        return text + (f" where {self.when[0]} is {self.when[1]}" if self.when else "")


@dataclass
class TableSchema:
    """What a schema says of one table."""

    name: str
    columns: list[str]
    keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    required: set[str] = field(default_factory=set)
    frozen: set[str] = field(default_factory=set)
    """Columns that keep their template's cells, since a constraint that we cannot check has them.
    """
    checks: list[str] = field(default_factory=list)
    postgres: bool = False
    """Whether the checks are in PostgreSQL's dialect."""
    partial_keys: dict[tuple[str, ...], str] = field(default_factory=dict)
    """Keys among only those rows that meet a condition."""
    keys_with_nulls: set[tuple[str, ...]] = field(default_factory=set)
    """Those in which two nulls are equal."""
    caseless: set[str] = field(default_factory=set)
    """The columns that are compared without regard to case."""
    lengths: dict[str, int] = field(default_factory=dict)
    prefixes: dict[str, int] = field(default_factory=dict)
    """The columns of which a key compares only so many characters."""
    declared: Mapping[str, Declared] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    tables: Mapping[str, TextTable]
    schemas: Mapping[str, TableSchema] = field(default_factory=dict)
    """Only a database has them."""
    parents: Mapping[ForeignKey, Any] = field(default_factory=dict)
    """For each foreign key, an array with the place of each row's parent, or -1 for none."""

    @classmethod
    def of(cls, table: TextTable) -> "Dataset":
        return cls({"": table})

    @classmethod
    def of_rows(cls, names: Sequence[str], rows: Sequence[Row]) -> "Dataset":
        return cls.of(TextTable.of(names, rows))

    @classmethod
    def of_columns(cls, tables: Mapping[str, Mapping[str, Any]]) -> "Dataset":
        """From the cells of each table, by column."""
        return cls(
            {
                name: TextTable.of(list(cells), ByColumn(list(cells.values())))
                for name, cells in tables.items()
            }
        )

    @property
    def table(self) -> TextTable:
        """The only one."""
        [table] = self.tables.values()
        return table

    def columns(self, name: str) -> dict[str, Any]:
        table = self.tables[name]
        return dict(zip(table.names, table.columns, strict=True))


def trees_in(schema: TableSchema) -> list[ForeignKey]:
    """The foreign keys that its materialised paths imply."""
    return [
        ForeignKey(schema.name, (name,), schema.name, (name.removesuffix(PARENT_PATH),))
        for name in schema.columns
        if name.endswith(PARENT_PATH)
    ]


def table_named(name: str, names: Sequence[str], source: str = "the source") -> str:
    if not (alike := [other for other in names if other.casefold() == str(name).casefold()]):
        raise UnseenError(f"{source} has no table {quoted(name)}; it has {listed(names, 20)}")
    return name if name in names else alike[0]


def place_named(text: str, schemas: Sequence[TableSchema]) -> QualifiedColumn:
    """From TABLE.COLUMN, either of which may have points of its own."""
    text = text.strip()
    for table in schemas:
        if text.casefold().startswith(f"{table.name.casefold()}."):
            [at, *_] = chosen(table.columns, [text[len(table.name) + 1 :]], quoted(table.name))
            return table.name, table.columns[at]
    if "." in text:
        table_named(text.partition(".")[0], [schema.name for schema in schemas])
    raise UnseenError(f"{quoted(text)} must name its table, as in orders.customer_id")


def parents_first(schemas: Sequence[TableSchema]) -> list[TableSchema]:
    """In a cycle one foreign key is passed over, and if possible one that may be null."""
    graph: dict[str, list[str]] = {schema.name: [] for schema in schemas}
    foreign_keys = [
        (not schema.required >= {*foreign_key.columns}, foreign_key)
        for schema in schemas
        for foreign_key in schema.foreign_keys
        if foreign_key.parent != foreign_key.child and foreign_key.parent in graph
    ]
    for _, foreign_key in sorted(foreign_keys, key=lambda pair: pair[0]):
        graph[foreign_key.child].append(foreign_key.parent)
        try:
            TopologicalSorter(graph).prepare()
        except CycleError:
            graph[foreign_key.child].pop()
    by_name = {schema.name: schema for schema in schemas}
    return [by_name[name] for name in TopologicalSorter(graph).static_order()]


def _columns(table: str, names: Sequence[str]) -> str:
    return f"{table}({', '.join(names)})" if len(names) > 1 else f"{table}.{names[0]}"
