"""The rules of related tables, and what they ask of each other."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from unseen.findings import Cause, Finding
from unseen.model.related.table import RelatedTable
from unseen.model.related.tables import LinkedTables
from unseen.tables.dataset import Link


@dataclass(frozen=True, eq=False)
class DatabaseModel:
    real: LinkedTables
    tables: Mapping[str, RelatedTable]
    """Those that have rows, parents first."""
    fixed: Mapping[str, Finding]
    """The tables that can have no new rows, with the reason."""
    enough_up_to: float = math.inf
    """The scale from which its keys would have too little room."""

    def stalled(self, fixed: Mapping[str, Finding]) -> dict[str, Finding]:
        """These tables, and those that cannot grow without them."""
        for name, table in self.tables.items():
            if name not in fixed and (why := why_stalled(table, self.tables.values(), fixed)):
                return self.stalled({**fixed, name: why})
        return dict(fixed)

    def is_vital(self, link: Link) -> bool:
        """Whether a parent needs all its children by this link, and is wrong without one."""
        if link.child not in self.tables or link.parent not in self.tables:
            return False
        ruled = link in self.tables[link.child].ruled_links
        return ruled or any(link in table.binding for table in self.tables.values())

    def is_family(self, link: Link) -> bool:
        """Whether a parent that is copied takes these children along."""
        is_owner = link.child in self.tables and link == self.tables[link.child].owner
        return self.is_vital(link) or (is_owner and bool(self.real.rows.child_counts(link).all()))


def why_stalled(
    table: RelatedTable, tables: Iterable[RelatedTable], fixed: Collection[str]
) -> Finding | None:
    """Why it must stop growing when the `fixed` tables do, or None."""
    stopped = [link for link in table.links if link.parent in fixed]
    for link in table.binding:
        if link.child in fixed:
            return Finding(Cause.TOTALS_OF_CHILDREN, tables=(link.child,))
    for link in stopped:
        if any(link in one.binding for one in tables):
            return Finding(Cause.TOTALS_IN_PARENT, tables=(link.parent,))
    for link in (link for link in table.ruled_links if link in stopped):
        return Finding(Cause.DEPENDENT_SIBLINGS, link.columns)
    settled = {name for link in stopped for name in link.columns}
    settled -= {name for link in table.links if link not in stopped for name in link.columns}
    for key in table.keys.drawn:
        if settled >= {*key} or settled >= {*table.outline.columns}:
            parents = sorted({link.parent for link in stopped})
            return Finding(Cause.ONLY_FOREIGN_KEYS, tables=tuple(parents))
    return None
