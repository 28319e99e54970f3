"""The rows that new ones start from, and what a rule calls each table that a row is related to."""

from collections.abc import Collection
from dataclasses import replace

from unseen.model.related.joins import Source, Total
from unseen.tables.dataset import Dataset, Link, parents_first
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile
from unseen.tables.table import Declared


class LinkedTables:
    def __init__(
        self, data: Dataset, skipped: Collection[str] = (), is_split: bool = False
    ) -> None:
        """The `skipped` tables get no rows, so no other table holds totals of them.

        If the data `is_split` from one table, its columns need no table before their names.
        """
        self.skipped, self.is_split = skipped, is_split
        self.outlines = {one.name: one for one in parents_first(list(data.schemas.values()))}
        self.rows, self.links = Rows.of(data), list(data.parents)
        self.profiles = {
            table: {
                name: Profile(
                    table, name, column, self.outlines[table].declared.get(name, Declared())
                )
                for name, column in cells.items()
            }
            for table, cells in self.rows.cells.items()
        }

    def at(self, path: tuple[Link, ...], column: str, whole: bool = False) -> Source:
        """A column of the ancestor at the end of this path."""
        labels = () if self.is_split else tuple(map(self.parent_label, path))
        return Source(self.profiles[path[-1].parent][column], path, labels, whole)

    def through(self, link: Link, total: Total) -> Total:
        """A total that these children have over theirs, as one of their parent's."""
        labels = *self.child_labels(link), *total.labels
        return replace(total, link=link, through=total.link, labels=labels)

    def unused(self, source: Source) -> set[str]:
        """The cells that only parents without such children have."""
        return {*source.possible_cells(self.rows)} - {*source.cells(self.rows).tolist()}

    def child_labels(self, link: Link) -> tuple[str, ...]:
        return () if self.is_split else (self.child_label(link),)

    def child_label(self, link: Link) -> str:
        by = f" by {', '.join(link.columns)}" if self._is_ambiguous(link) else ""
        return link.child + by

    def parent_label(self, link: Link) -> str:
        return "+".join(link.columns) if self._is_ambiguous(link) else link.parent

    def _is_ambiguous(self, link: Link) -> bool:
        same = [one for one in self.outlines[link.child].links if one.parent == link.parent]
        return len(same) > 1 or link.parent == link.child
