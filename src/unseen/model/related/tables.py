"""The rows that new ones start from, and what a rule calls each table that a row is related to."""

from collections.abc import Collection
from dataclasses import replace

from unseen.model.related.joins import Source, Total
from unseen.tables.dataset import Dataset, ForeignKey, parents_first
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile
from unseen.tables.table import Declared


class RelatedTables:
    def __init__(
        self, data: Dataset, skipped: Collection[str] = (), is_split: bool = False
    ) -> None:
        """The `skipped` tables get no rows, so no other table holds totals of them.

        If the data `is_split` from one table, its columns need no table before their names.
        """
        self.skipped, self.is_split = skipped, is_split
        self.schemas = {table.name: table for table in parents_first(list(data.schemas.values()))}
        self.rows, self.foreign_keys = Rows.of(data), list(data.parents)
        self.profiles = {
            table: {
                name: Profile(
                    table, name, column, self.schemas[table].declared.get(name, Declared())
                )
                for name, column in cells.items()
            }
            for table, cells in self.rows.cells.items()
        }

    def at(self, path: tuple[ForeignKey, ...], column: str, whole: bool = False) -> Source:
        """A column of the ancestor at the end of this path."""
        labels = () if self.is_split else tuple(map(self.parent_label, path))
        return Source(self.profiles[path[-1].parent][column], path, labels, whole)

    def through(self, foreign_key: ForeignKey, total: Total) -> Total:
        """A total that these children have over theirs, as one of their parent's."""
        labels = *self.child_labels(foreign_key), *total.labels
        return replace(total, foreign_key=foreign_key, through=total.foreign_key, labels=labels)

    def unused(self, source: Source) -> set[str]:
        """The cells that only parents without such children have."""
        return {*source.possible_cells(self.rows)} - {*source.cells(self.rows).tolist()}

    def child_labels(self, foreign_key: ForeignKey) -> tuple[str, ...]:
        return () if self.is_split else (self.child_label(foreign_key),)

    def child_label(self, foreign_key: ForeignKey) -> str:
        by = f" by {', '.join(foreign_key.columns)}" if self._is_ambiguous(foreign_key) else ""
        return foreign_key.child + by

    def parent_label(self, foreign_key: ForeignKey) -> str:
        return (
            "+".join(foreign_key.columns) if self._is_ambiguous(foreign_key) else foreign_key.parent
        )

    def _is_ambiguous(self, foreign_key: ForeignKey) -> bool:
        same = [
            other
            for other in self.schemas[foreign_key.child].foreign_keys
            if other.parent == foreign_key.parent
        ]
        return len(same) > 1 or foreign_key.parent == foreign_key.child
