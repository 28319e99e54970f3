"""The audit across a foreign key: each row is compared with its parent's cells beside its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.tree import Constant, walk
from unseen.model.audit_finding import AuditFinding, Form
from unseen.synthesis.auditing.auditor import Auditor
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Cells, Rows
from unseen.tables.table import MAX_COLUMNS, NULL, ByColumn, TextTable

_MOST_JOINED = MAX_COLUMNS // 2


class Side(NamedTuple):
    rows: Rows
    children: Array | slice = slice(None)
    """Those that are compared."""


def broken_across(
    key: ForeignKey, own: Sequence[str], theirs: Sequence[str], sides: tuple[Side, Side]
) -> Iterator[AuditFinding]:
    """The rules between the child's `own` columns and the parent's, named with their tables."""
    label = key.parent if key.parent != key.child else "+".join(key.columns)
    joined = {f"{label}.{column}": column for column in theirs[:_MOST_JOINED]}
    if not (own and joined):
        return

    def table(side: Side) -> TextTable:
        rows = side.rows
        cells = {name: rows.cells[key.child][name] for name in own}
        cells |= {shown: rows.of_parent(key, column) for shown, column in joined.items()}
        cells[""] = np.where(
            rows.parents[key] < 0, NULL, rows.parents[key].astype(str).astype(object)
        )
        return table_of({name: column[side.children] for name, column in cells.items()})

    qualified = {shown: f"{key.parent}.{column}" for shown, column in joined.items()}
    for found in Auditor(table(sides[0]), {"": list(joined)}, hidden="").findings(table(sides[1])):
        names = {*found.columns}
        if found.is_failure and not names <= {*own} and not names <= {*joined}:
            yield found.within(key.child, qualified)


def compares_two_cells(finding: AuditFinding) -> bool:
    """Whether its rule is that one equals the other, holds it, or comes before it."""
    nodes = walk(finding.condition) if finding.condition else ()
    is_plain = not any(isinstance(node, Constant) and node.value != 0 for node in nodes)
    is_a_pair = len({*finding.columns}) == 2
    return is_plain and is_a_pair and finding.form in (Form.CONDITION, Form.CONTAINMENT)


def table_of(cells: Cells) -> TextTable:
    return TextTable.of(list(cells), ByColumn([own.tolist() for own in cells.values()] or [[]]))
