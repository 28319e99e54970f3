"""A tree that is kept as nested sets: each row has two numbers, which enclose its descendants'.

Only the parent and the place among siblings are learnt. The numbers are counted from the new tree.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import Any

from unseen.connectors.databases.store import Definition, Values
from unseen.tables.dataset import ForeignKey

_LEFT, _RIGHT = (re.compile(rf"(?i)(.*_)?(?:{own})(_.*)?") for own in ("le?ft", "ri?gh?t"))


def may_have_nested_sets(table: Definition) -> bool:
    return all(any(map(own.fullmatch, table.columns)) for own in (_LEFT, _RIGHT))


@dataclass(frozen=True)
class NestedSets:
    left: str
    right: str
    foreign_key: ForeignKey
    members: list[str]
    """The column of parents, unless the table has one."""
    first: int
    is_per_tree: bool
    """Whether each tree's numbers begin at the first."""

    @classmethod
    def of(cls, table: Definition, values: Values) -> "NestedSets | None":
        if len(table.primary) != 1:
            return None
        [key], ends = table.primary, (filter(own.fullmatch, values) for own in (_LEFT, _RIGHT))
        for left, right in product(*ends):
            numbers = [*values[left], *values[right]]
            if {*map(type, numbers)} != {int}:
                continue
            implied = f"{left}.(above)"
            given = {**values, implied: _enclosing(values[key], values[left], values[right])}
            for name, is_per_tree in product(given, (False, True)):
                link = ForeignKey(table.name, (name,), table.name, (key,))
                sets = cls(left, right, link, [name] * (name == implied), min(numbers), is_per_tree)
                if name != key and sets._describes(given):
                    return sets
        return None

    def split(self, values: Values) -> Values:
        """The left column gets the place among siblings, and the right one the next number."""
        [key], [above] = self.foreign_key.key, self.foreign_key.columns
        if not values.keys() >= {key, self.left, self.right}:
            return {
                name: [None] * len(values[self.left])
                for name in self.members
                if self.left in values
            }
        keys, lefts = values[key], values[self.left]
        parents = values.get(above) or _enclosing(keys, lefts, values[self.right])
        places = [0] * len(keys)
        for parent, rows in _children(keys, parents, lefts).items():
            for place, row in enumerate(rows, 1):
                places[row] = 1 if parent is None and self.is_per_tree else place
        found = {self.left: places, self.right: [place + 1 for place in places]}
        return found | {name: list(parents) for name in self.members}

    def numbered(self, values: Values, first: int) -> Values:
        """For rows that have their parents among them, with no number below the `first`."""
        [key], [above] = self.foreign_key.key, self.foreign_key.columns
        children = _children(values[key], values[above], values[self.left])
        lefts, rights = ([0] * len(values[key]) for _ in range(2))
        numbers = count(first)
        for root in children[None]:
            numbers = count(self.first) if self.is_per_tree else numbers
            for row, is_entered in _walk(root, children):
                (lefts if is_entered else rights)[row] = next(numbers)
        return {self.left: lefts, self.right: rights}

    def _describes(self, values: Values) -> bool:
        if not {*map(type, values[self.foreign_key.columns[0]])} <= {int, str, type(None)}:
            return False
        counted = self.numbered(values, self.first)
        has_children = any(high > low + 1 for low, high in zip(*counted.values(), strict=True))
        return has_children and all(own == list(values[name]) for name, own in counted.items())


def _children(
    keys: Sequence[Any], parents: Sequence[Any], order: Sequence[int]
) -> dict[int | None, list[int]]:
    """By row, its children in order. The roots are under None."""
    rows, found = {key: at for at, key in enumerate(keys)}, defaultdict[int | None, list[int]](list)
    for row in sorted(range(len(keys)), key=order.__getitem__):
        parent = rows.get(parents[row])
        found[None if parent == row else parent].append(row)
    return found


def _walk(root: int, children: dict[int | None, list[int]]) -> Iterator[tuple[int, bool]]:
    """Each row as it is entered, and again as it is left."""
    stack = [(root, True)]
    while stack:
        row, is_entered = stack.pop()
        yield row, is_entered
        if is_entered:
            stack += [(row, False), *((child, True) for child in reversed(children[row]))]


def _enclosing(keys: Sequence[Any], lefts: Sequence[int], rights: Sequence[int]) -> list[Any]:
    """For each row, the key of the nearest whose numbers enclose its own."""
    parents: list[Any] = [None] * len(keys)
    open_rows: list[int] = []
    for row in sorted(range(len(keys)), key=lefts.__getitem__):
        while open_rows and rights[open_rows[-1]] < lefts[row]:
            open_rows.pop()
        parents[row] = keys[open_rows[-1]] if open_rows else None
        open_rows.append(row)
    return parents
