"""What is said of a table whose rows depend on each other."""

from collections.abc import Iterator
from dataclasses import replace

from unseen.api.advice.databases import statements_of
from unseen.messages import counted, listed_plainly
from unseen.model.groups import GroupedTable
from unseen.model.rules.statements import Statement
from unseen.model.rules.ties import Tie


def summary(groups: GroupedTable) -> str:
    key, foreign_key = groups.grouping.key, groups.grouping.foreign_key
    if not foreign_key:
        series = groups.lines.series
        order = f" of {series.order.name}" if series and series.order else ""
        rows = f"rows of each {series.within.name}" if series and series.within else "rows"
        return f"the {rows} follow one another in order{order}, and new ones go on from the last"
    sizes = groups.rules.real.rows.child_counts(foreign_key)
    return (
        f"the rows of each {key} belong together ({counted(len(sizes), 'group')} of "
        f"{sizes.min():,} to {sizes.max():,}), and new groups get a new {key}"
    )


def manner(groups: GroupedTable) -> str:
    """The summary in a few words."""
    if key := groups.grouping.key:
        return f"in groups by {key}"
    within = groups.lines.series and groups.lines.series.within
    return "in time order" + (f" for each {within.name}" if within else "")


def statements(groups: GroupedTable) -> Iterator[Statement]:
    size = groups.lines.size
    if shared := groups.grouping.heads[1:]:
        text = f"the rows of each {groups.grouping.key} share {listed_plainly(shared, width=200)}"
        yield Statement(text, groups.grouping.heads, size)
    for table in groups.rules.tables.values():
        for said, _ in statements_of(table):
            is_of_groups = table is not groups.lines and said.text.endswith(" is unique")
            yield replace(said, text=f"{said.text} to its group") if is_of_groups else said


def near_ties(groups: GroupedTable) -> list[Tie]:
    return [tie for table in groups.rules.tables.values() for tie in table.near_ties]


def ties(groups: GroupedTable) -> list[Tie]:
    return [tie for table in groups.rules.tables.values() for tie in table.ties]
