"""The model: all that learning gives, and all that sampling and validating take."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from unseen.findings import Finding
from unseen.model.column import ColumnModel
from unseen.model.fingerprints import Fingerprints
from unseen.model.groups import GroupedTable, Grouping
from unseen.model.related.database import DatabaseModel
from unseen.model.rules.keys import Key
from unseen.model.rules.shapes import Shape, Shapes
from unseen.model.table import TableModel
from unseen.tables.table import TextTable


@dataclass(frozen=True, eq=False)
class Model:
    """It has the parts that its data needs.

    Values have `column`, a table has `table`, and a database has `database`. A table whose rows
    depend on each other has a `database` too, of the two tables that its `grouping` splits it into.
    """

    column: ColumnModel | None = None
    table: TableModel | None = None
    database: DatabaseModel | None = None
    grouping: Grouping | None = None
    known: Fingerprints | None = None
    """Where the examples are not at hand, the salted hashes of their rows and keys."""
    by_shape: Collection[str] = ()
    """The columns whose real values were replaced or left out."""

    @cached_property
    def shapes(self) -> Shapes:
        if self.column:
            return {None: Shape(self.column.examples)} if self.by_shape else {}
        table = self.table.table if self.table and self.by_shape else TextTable.of([], [])
        columns = zip(table.names, table.columns, strict=True)
        return {name: Shape(cells) for name, cells in columns if name in self.by_shape}

    @cached_property
    def groups(self) -> GroupedTable | None:
        if self.grouping and self.table and self.database:
            return GroupedTable(self.grouping, self.table, self.database)
        return None

    @property
    def flat(self) -> "Model":
        """The same, with every row standing alone."""
        return replace(self, database=None, grouping=None)

    @property
    def findings(self) -> list[Finding]:
        """What a user's conditions have done to the learnt rules."""
        books = [*(self.column.layouts.values() if self.column else ())]
        books += [self.table.book] if self.table else []
        books += (table.book for table in (self.database.tables.values() if self.database else ()))
        return list(dict.fromkeys(finding for book in books for finding in book.findings))

    @property
    def keys(self) -> Sequence[Key]:
        """Those whose values no run gives twice."""
        return self.groups.keys if self.groups else self.table.keys if self.table else ()
