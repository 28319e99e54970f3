"""What is said of a table whose rows depend on each other."""

from collections.abc import Iterator

from unseen.advice.databases import statements_of
from unseen.grouped.table import GroupedTable
from unseen.messages import counted, listed_plainly
from unseen.rulebook.statements import Statement
from unseen.rulebook.ties import Tie


def summary(groups: GroupedTable) -> str:
    if not groups.link:
        series = groups.lines.series
        order = f" of {series.order.name}" if series and series.order else ""
        return f"the rows follow one another in order{order}, and new ones go on from the last"
    sizes = groups.rules.real.rows.child_counts(groups.link)
    return (
        f"the rows of each {groups.key} belong together ({counted(len(sizes), 'group')} of "
        f"{sizes.min():,} to {sizes.max():,}), and new groups get a new {groups.key}"
    )


def statements(groups: GroupedTable) -> Iterator[Statement]:
    size = len(groups.table.rows)
    if shared := groups.heads[1:]:
        text = f"the rows of each {groups.key} share {listed_plainly(shared, width=200)}"
        yield Statement(text, groups.heads, size)
    for table in groups.rules.tables.values():
        for said, across in statements_of(table):
            # One row cannot show a rule that spans several, so it has no expression.
            yield Statement(said.text, said.columns, said.support) if across else said


def near_ties(groups: GroupedTable) -> list[Tie]:
    return [tie for table in groups.rules.tables.values() for tie in table.near_ties]


def ties(groups: GroupedTable) -> list[Tie]:
    return [tie for table in groups.rules.tables.values() for tie in table.ties]
