"""A flat table, split into its groups and their rows, with the rules of both."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells
from unseen.grouped.finding import Grouping
from unseen.related.asking import words_in
from unseen.related.database_rules import DatabaseRules
from unseen.related.sources import RealRows
from unseen.related.table_rules import TableRules
from unseen.related.tables import Link, Outline, Rows
from unseen.rulebook.keys import Key
from unseen.rulebook.rows import RowBook
from unseen.rulebook.rule import Family, Rule
from unseen.text_table import Asked, Columns, TextTable, chosen

GROUP, ROWS = "group", "rows"
"""The two tables, as rules name them."""

_MOST_KINDS = 4
_SCALE = 100  # a key counts on unless there is room for so many times its values


class GroupedTable:
    """`flat` has the rules of single rows, which have the last word on what a user asked."""

    def __init__(self, table: TextTable, grouping: Grouping, flat: RowBook, asked: Asked) -> None:
        self.table, self.key, self.flat, self._asked = table, grouping.key, flat, asked
        self.heads = [] if self.key is None else [self.key, *grouping.shared]
        """The columns of the parent table."""
        self.link = None if self.key is None else Link(ROWS, (self.key,), GROUP, (self.key,))
        # A condition on both a group and its rows needs the group's cells in each row.
        mixed = [text for text in [*asked.rules, *asked.where] if not self._is_on_groups(text)]
        repeated = {self.key, *(name for text in mixed for name in self._named_in(text))}
        self._own = [name for name in table.names if name not in self.heads or name in repeated]

    @cached_property
    def rules(self) -> DatabaseRules:
        rows = self.split(self.table.columns)
        outlines = [Outline(ROWS, self._own, declared=self.table.declared)]
        if self.link:
            outlines[0].links.append(self.link)
            outlines.append(
                Outline(GROUP, [*rows.cells[GROUP]], [self.link.key], declared=self.table.declared)
            )
        real = RealRows(outlines, rows)
        asked = {outline.name: self._asked_of(outline.name == GROUP) for outline in outlines}
        return DatabaseRules(real, {}, _SCALE, asked=asked, has_lists=False)

    @property
    def lines(self) -> TableRules:
        return self.rules.tables[ROWS]

    @property
    def keys(self) -> list[Key]:
        """The key of the groups, as a ledger knows it."""
        return [Key((column,)) for column in self.flat.schema.columns if column.name == self.key]

    @property
    def splits_a_tie(self) -> bool:
        """Whether cells that must come together lie partly in a group and partly in its rows."""
        groups = map(self._columns, self._asked.together)
        return any(len({name in self.heads for name in names}) > 1 for names in groups)

    def split(self, columns: Columns, owners: Array | None = None) -> Rows:
        """`owners` numbers the group of each row. By default its key does."""
        cells = {
            name: np.array(own, object) for name, own in zip(self.table.names, columns, strict=True)
        }
        rows = Rows({ROWS: {name: cells[name] for name in self._own}}, {ROWS: len(columns[0])}, {})
        if self.link:
            owners = numbered_cells(cells[self.link.key[0]]) if owners is None else owners
            rows.parents[self.link] = owners
            firsts = np.unique(owners, return_index=True)[1]
            rows.cells[GROUP] = {name: cells[name][firsts] for name in self.heads}
            rows.sizes[GROUP] = len(firsts)
            if self._has_kinds:
                rows.cells[GROUP][f"letters of {self.key}"] = _letters(cells[self.heads[0]][firsts])
        return rows

    def joined(self, rows: Rows, places: Array) -> list[list[str]]:
        """The columns of these of its rows."""
        return [
            (
                rows.of_parent(self.link, name)
                if self.link and name in self.heads
                else rows.cells[ROWS][name]
            )[places].tolist()
            for name in self.table.names
        ]

    def unmet(self, columns: Columns) -> dict[str, Array]:
        """By condition, or by stated rule of a file, the rows that break it."""
        book, counting = self.flat.book, self.counting
        rules: list[Rule] = [
            rule
            for rule in book.active
            if rule.family is Family.WRITTEN
            or (rule.stated and counting.isdisjoint(self.table.names[at] for at in rule.columns))
        ]
        if not rules and not book.filters:
            return {}
        return dict(book.breaches(book.schema.read(columns)[0], {}, rules))

    @cached_property
    def counting(self) -> set[str]:
        """The columns that go on beyond the examples."""
        return {*self.heads[:1], *(one.column for one in self.lines.references)} | {
            profile.name
            for table in self.rules.tables.values()
            for profile in table.own_in(table.model.unbounded | table.model.endless)
        }

    @cached_property
    def _has_kinds(self) -> bool:
        """Whether the key's letters tell kinds of group apart, as a C may mark a credit note."""
        keys = self.table.columns[self.table.names.index(self.heads[0])]
        return 1 < len({*_letters(keys)}) <= min(_MOST_KINDS, len({*keys}) / _MOST_KINDS)

    def _asked_of(self, of_groups: bool) -> Asked:
        def is_here(names: Sequence[str]) -> bool:
            return (names[0] in self.heads) == of_groups

        asked = self._asked
        return replace(
            asked,
            rules=[text for text in asked.rules if self._is_on_groups(text) == of_groups],
            where=[text for text in asked.where if self._is_on_groups(text) == of_groups],
            together=list(filter(is_here, map(self._columns, asked.together))),
            free=[name for name in self._columns(asked.free) if is_here([name])],
        )

    def _is_on_groups(self, text: str) -> bool:
        return bool(self.heads) and {*self._named_in(text)} <= {*self.heads}

    def _named_in(self, text: str) -> list[str]:
        words = words_in(text)
        return [name for name in self.table.names if name.casefold() in words]

    def _columns(self, names: Sequence[str]) -> list[str]:
        return [self.table.names[at] for at in chosen(self.table.names, names, self.table.source)]


def _letters(keys: Iterable[str]) -> Array:
    return np.array([re.sub(r"[\W\d_]", "", key) or "none" for key in keys], object)
