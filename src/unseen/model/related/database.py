"""The rules of related tables, and what they ask of each other."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unseen.expressions.arrays import Array
from unseen.findings import Cause, Finding
from unseen.model.related.joins import Source
from unseen.model.related.keys import KeyColumns
from unseen.model.related.table import RelatedTable
from unseen.model.related.tables import RelatedTables
from unseen.tables.dataset import ForeignKey


class Repeat(NamedTuple):
    """Where the `label` column has the `word`, the `column` repeats a cell of a parent."""

    column: str
    source: Source
    label: str
    word: str


@dataclass(frozen=True, eq=False)
class DatabaseModel:
    real: RelatedTables
    tables: Mapping[str, RelatedTable]
    """Those that have rows, parents first."""
    fixed: Mapping[str, Finding]
    """The tables that can have no new rows, with the reason."""
    enough_up_to: float = math.inf
    """The scale from which its keys would have too little room."""
    kept: Mapping[str, Array] = field(default_factory=dict)
    """In tables that grow, the rows that are written once, with their real keys."""
    repeats: Mapping[str, Sequence[Repeat]] = field(default_factory=dict)

    def stalled(self, fixed: Mapping[str, Finding]) -> dict[str, Finding]:
        """These tables, and those that cannot grow without them."""
        for name, table in self.tables.items():
            if name not in fixed and (why := why_stalled(table, self.tables.values(), fixed)):
                return self.stalled({**fixed, name: why})
        return dict(fixed)

    def is_vital(self, foreign_key: ForeignKey) -> bool:
        """Whether a parent needs all its children by this foreign key, and is wrong without one."""
        if foreign_key.child not in self.tables or foreign_key.parent not in self.tables:
            return False
        ruled = foreign_key in self.tables[foreign_key.child].ruled_foreign_keys
        return ruled or any(foreign_key in table.binding for table in self.tables.values())

    def is_family(self, foreign_key: ForeignKey) -> bool:
        """Whether a parent that is copied takes these children along."""
        is_owner = (
            foreign_key.child in self.tables and foreign_key == self.tables[foreign_key.child].owner
        )
        return self.is_vital(foreign_key) or (
            is_owner and bool(self.real.rows.child_counts(foreign_key).all())
        )


def why_stalled(
    table: RelatedTable, tables: Iterable[RelatedTable], fixed: Collection[str]
) -> Finding | None:
    """Why it must stop growing when the `fixed` tables do, or None."""
    stopped = [foreign_key for foreign_key in table.foreign_keys if foreign_key.parent in fixed]
    for foreign_key in table.binding:
        if foreign_key.child in fixed:
            return Finding(Cause.TOTALS_OF_CHILDREN, tables=(foreign_key.child,))
    for foreign_key in stopped:
        if any(foreign_key in table.binding for table in tables):
            return Finding(Cause.TOTALS_IN_PARENT, tables=(foreign_key.parent,))
    for foreign_key in (
        foreign_key for foreign_key in table.ruled_foreign_keys if foreign_key in stopped
    ):
        return Finding(Cause.DEPENDENT_SIBLINGS, foreign_key.columns)
    # With a parent that grows, a key that nobody has declared may be unique by chance.
    is_binding = len(stopped) + bool(table.tree) == len(table.foreign_keys)
    if any(is_binding or key in table.keys.declared for key in keys_on(table, fixed)):
        parents = sorted({foreign_key.parent for foreign_key in stopped})
        return Finding(Cause.ONLY_FOREIGN_KEYS, tables=tuple(parents))
    return None


def keys_on(table: RelatedTable, fixed: Collection[str]) -> Iterator[KeyColumns]:
    """Its keys that have nothing but foreign keys to the `fixed` tables, and so cannot be new."""
    settled = {name for key in table.foreign_keys for name in key.columns}
    settled -= {
        name for key in table.foreign_keys if key.parent not in fixed for name in key.columns
    }
    return (key for key in table.keys.drawn if settled >= {*key})
