"""Keys and links that no schema declares, from the values.

Every small whole number is some row's id. So such a column is a link only if it spreads over the
ids as a link would, or if its name points to the table.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from unseen.related.tables import Cells, Link, Outline, is_unique, marks
from unseen.text_table import NULL

_FEWEST_NUMBERS = 10  # distinct values that show a link with no help from names
_SPARSE = 4  # times its count that the range of a key must be, for chance to be ruled out
_CONTAINED = 0.98  # of a named column's rows; the rest are orphans


def find_links(outlines: Sequence[Outline], cells: Mapping[str, Cells]) -> None:
    """Add them to the outlines, with the keys that they lead to."""
    values = {
        (one.name, column): set(cells[one.name][column]) - {NULL}
        for one in outlines
        for column in one.columns
    }
    unique = [
        place for place, own in values.items() if len(own) == len(cells[place[0]][place[1]]) > 0
    ]
    by_name = {one.name: one for one in outlines}
    for child in outlines:
        for column in child.columns:
            links = [Link(child.name, (column,), parent, (key,)) for parent, key in unique]
            scored = [(_score(link, values, cells, unique, by_name), link) for link in links]
            score, link = max(scored, key=lambda pair: pair[0], default=((), None))
            if score and link and not _leads_back(link, by_name):
                child.links.append(link)
    for child, parent in product(outlines, repeat=2):
        child.links += _double_links(child, parent, cells) if child is not parent else ()
    for link in (link for one in outlines for link in one.links):
        if link.key not in (keys := by_name[link.parent].keys):
            keys.append(link.key)


def _score(
    link: Link,
    values: Mapping[tuple[str, str], set[str]],
    cells: Mapping[str, Cells],
    unique: Sequence[tuple[str, str]],
    outlines: Mapping[str, Outline],
) -> tuple[float, ...]:
    """Higher for a likelier link, and empty for none."""
    [column], [key] = link.columns, link.key
    own, keys = values[link.child, column], values[link.parent, key]
    if not own or (link.child, column) == (link.parent, key) or own.isdisjoint(keys):
        return ()
    one_to_one = (link.child, column) in unique
    first = next(name for table, name in unique if table == link.parent) == key
    named = _naming(link, first, one_to_one)
    if not own <= keys:
        inside = sum(cell in keys or cell == NULL for cell in cells[link.child][column])
        if named < 2 or inside < _CONTAINED * len(cells[link.child][column]):
            return ()
    if all(re.fullmatch(r"-?\d{1,18}", one) for one in keys):
        evident = _spreads(own & keys, keys, link, one_to_one) and first
    else:  # a copy of the parent's name or date is no second link
        leading = outlines[link.parent].columns.index(key) <= 1 or first
        amounts = re.fullmatch(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d.*", min(keys))
        evident = leading and not amounts and (first or not _is_linked(link, outlines))
    return (named, first, len(own) / len(keys)) if evident or (named and first) else ()


def _naming(link: Link, first: bool, one_to_one: bool) -> int:
    """2 if the column is named for the parent, 1 if it shares the name of its key, else 0."""
    column, key, parent = (
        re.sub(r"[\W_]", "", re.sub(r"^[a-z]{1,2}_", "", name.casefold()))
        for name in (link.columns[0], link.key[0], link.parent)
    )
    stem = re.sub("(ies|es|s|y|e)$", "", parent)
    if link.child == link.parent:
        return int(not one_to_one and column.endswith(key))
    if re.fullmatch(
        rf".*{re.escape(stem)}(ies|es|s|y|e)?(id|key|no|code|{re.escape(key)})?", column
    ):
        return 2
    return int(column == key and first and not one_to_one and len(key) > 2)


def _spreads(own: set[str], keys: set[str], link: Link, one_to_one: bool) -> bool:
    numbers, ranks = (
        sorted(map(int, own)),
        {key: at for at, key in enumerate(sorted(map(int, keys)))},
    )
    if max(ranks) - min(ranks) >= _SPARSE * len(ranks):
        return len(own) >= _FEWEST_NUMBERS / 2
    if one_to_one or len(own) < _FEWEST_NUMBERS:
        return False
    low, high = ranks[numbers[0]] / len(ranks), (ranks[numbers[-1]] + 1) / len(ranks)
    margin = min(5 / len(own), 0.1)
    return low <= margin and (high >= 1 - margin or (link.child == link.parent and high >= 0.7))


def _is_linked(link: Link, outlines: Mapping[str, Outline]) -> bool:
    return any(one.parent == link.parent for one in outlines[link.child].links)


def _leads_back(link: Link, outlines: Mapping[str, Outline]) -> bool:
    """Two tables with the same keys each hold the other's. The first link found stands."""
    return any(
        (one.columns, one.parent, one.key) == (link.key, link.child, link.columns)
        for one in outlines[link.parent].links
    )


def _double_links(child: Outline, parent: Outline, cells: Mapping[str, Cells]) -> Iterator[Link]:
    """To a table whose key is two links, from one that has the same two."""
    for pair in combinations([link for link in parent.links if not link.columns[1:]], 2):
        key = tuple(link.columns[0] for link in pair)
        options = (
            [one.columns[0] for one in child.links if (one.parent, one.key) == (to.parent, to.key)]
            for to in pair
        )
        for columns in product(*options):
            link = Link(child.name, columns, parent.name, key)
            if len({*columns}) == 2 and is_unique(cells[parent.name], key):
                held = {None, *marks(cells[parent.name], key)}
                if held.issuperset(marks(cells[child.name], columns)) and not _leads_back(
                    link, {parent.name: parent}
                ):
                    yield link
