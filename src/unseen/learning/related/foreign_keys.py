"""Keys and links that no schema declares, from the values.

Every small whole number is some row's id. So such a column is a link only if it spreads over the
ids as a link would, or if its name points to the table.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from unseen.errors import UnseenError
from unseen.expressions.arrays import ignoring_overflow
from unseen.messages import quoted
from unseen.options import Options
from unseen.tables.dataset import Link, Outline, Place, place_named
from unseen.tables.linked import Cells, is_unique, marks
from unseen.tables.table import MISSING, NULL

_FEWEST_NUMBERS = 10  # distinct values that show a link with no help from names
_SPARSE = 4  # times its count that the range of a key must be, for chance to be ruled out
_CONTAINED = 0.98  # of a named column's rows; the rest are orphans
_MOST_KINDS = 12
_AN_ID = re.compile(r"(^|[\W_]|(?<=[a-z])(?=[A-Z]))(?i:id|key|fk|ref)$")
_A_MEASURE = re.compile(
    r"(^|[\W_])(age|amount|count|days|duration|hours|length|level|min(ute)?s|months|percent|price"
    r"|qty|quantity|rank|rating|score|sec(ond)?s|size|total|weeks|weight|years?)([\W_]|$)"
)


def is_named_like_a_link(column: str) -> bool:
    return bool(_AN_ID.search(column)) and len(column) > len("ref")


@ignoring_overflow
def find_links(outlines: Sequence[Outline], cells: Mapping[str, Cells], options: Options) -> None:
    """Add them to the outlines, with the keys that they lead to."""
    by_name = {outline.name: outline for outline in outlines}
    is_declaring = any(outline.links for outline in outlines)
    rejected = {place_named(text, outlines) for text in options.no_link}
    for given in (_given_link(text, outlines, cells) for text in options.link):
        if given not in by_name[given.child].links:
            by_name[given.child].links.append(given)
    values = {
        (outline.name, column): set(cells[outline.name][column]) - {NULL, MISSING}
        for outline in outlines
        for column in outline.columns
    }
    unique = [
        place for place, own in values.items() if len(own) == len(cells[place[0]][place[1]]) > 0
    ]
    unique.sort(key=lambda place: (place[1],) not in by_name[place[0]].keys[:1])
    for child in outlines:
        linking = {name for link in child.links for name in link.columns}
        for column in child.columns:
            if column in linking and (child.name, column) in rejected:
                raise UnseenError(
                    f"the link of {child.name}.{column} is declared, so it must be kept"
                )
            is_own_key = is_declaring and [(column,)] == child.keys[:1]
            if column in linking or is_own_key or (child.name, column) in rejected:
                continue
            links = [Link(child.name, (column,), parent, (key,)) for parent, key in unique]
            scored = [(_score(link, values, cells, unique, by_name), link) for link in links]
            score, link = max(scored, key=lambda pair: pair[0], default=((), None))
            if score < (2,) and (several := _links_by_kind(child, column, values, cells, unique)):
                child.links += several
                child.frozen.update({link.when[0] for link in several if link.when} - linking)
                continue
            # A schema that declares links has mostly left one out on purpose.
            if (
                score
                and link
                and not _leads_back(link, by_name)
                and (score[0] > 1 or not is_declaring)
            ):
                child.links.append(link)
    if not is_declaring:
        for child, parent in product(outlines, repeat=2):
            child.links += _double_links(child, parent, cells) if child is not parent else ()
    for link in (link for outline in outlines for link in outline.links):
        if all({*key} != {*link.key} for key in by_name[link.parent].keys):
            by_name[link.parent].keys.append(link.key)


def _given_link(text: str, outlines: Sequence[Outline], cells: Mapping[str, Cells]) -> Link:
    if text.count("=") != 1:
        raise UnseenError(f"a link is written as orders.buyer=customers.id, not {quoted(text)}")
    (child, column), (parent, key) = (place_named(end, outlines) for end in text.split("="))
    if not is_unique(cells[parent], [key]):
        raise UnseenError(f"no link can lead to {parent}.{key}, since it is not unique")
    return Link(child, (column,), parent, (key,))


def _links_by_kind(
    child: Outline,
    column: str,
    values: Mapping[Place, set[str]],
    cells: Mapping[str, Cells],
    unique: Sequence[Place],
) -> list[Link]:
    """To one of several tables, where another column says which."""
    own, keys = cells[child.name], dict(reversed(unique))
    are_numbers = all(cell.isdigit() for cell in values[child.name, column])
    if (child.name, column) in unique and (column,) in child.keys:
        return []
    if not values[child.name, column] or (are_numbers and not is_named_like_a_link(column)):
        return []
    kinds = [
        one
        for one in child.columns
        if one != column and len(values[child.name, one]) <= _MOST_KINDS
    ]
    for kind in kinds:
        links = []
        for word in sorted(values[child.name, kind]):
            wanted = set(own[column][own[kind] == word]) - {NULL, MISSING}
            holding = [
                table
                for table, key in keys.items()
                if len(wanted & values[table, key]) >= _CONTAINED * len(wanted)
                and (table, key) != (child.name, column)
            ]
            labels = _labels(child, kind, word, cells) if wanted and holding else []
            named = [table for table in holding if any(_names_table(one, table) for one in labels)]
            found = named or (holding if not are_numbers and len(holding) == 1 else [])
            if wanted and not found:
                break
            links += [
                Link(child.name, (column,), table, (keys[table],), (kind, word))
                for table in found[: len(wanted) and 1]
            ]
        else:
            parents = {link.parent for link in links}
            is_generic = are_numbers and not any(_naming(link, True, False) for link in links)
            if links and (len(parents) > 1 or is_generic):
                return links
    return []


def _labels(child: Outline, kind: str, word: str, cells: Mapping[str, Cells]) -> list[str]:
    """The word, or if it refers to a list of kinds, the cells of its row there."""
    for link in (link for link in child.links if link.columns == (kind,)):
        rows = cells[link.parent][link.key[0]] == word
        return [cell for own in cells[link.parent].values() for cell in own[rows]]
    return [word]


def _names_table(label: str, table: str) -> bool:
    """As Ticket, or App\\Models\\Ticket, does saas_tickets."""
    word = _stem(re.sub("_", "", re.split(r"\W+", label.casefold())[-1]))
    return bool(word) and word in map(_stem, _short_names(table))


def _short_names(table: str) -> list[str]:
    """Its letters, and those after a prefix such as that of its application."""
    names = [table.casefold(), re.split(r"[_.]", table.casefold(), maxsplit=1)[-1]]
    return list(map(_letters, names))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _stem(word: str) -> str:
    return re.sub("(ies|es|s|y|e)$", "", word)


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
    if link.child == link.parent and not _has_roots(cells[link.child], column, key):
        return ()
    if not own <= keys:
        inside = sum(cell in keys or cell in (NULL, MISSING) for cell in cells[link.child][column])
        if named < 2 or inside < _CONTAINED * len(cells[link.child][column]):
            return ()
    if all(re.fullmatch(r"-?\d{1,18}", one) for one in keys):
        is_measure = bool(_A_MEASURE.search(column.casefold())) and not is_named_like_a_link(column)
        evident = _spreads(own & keys, keys, link, one_to_one) and first and not is_measure
        # Under a table's bare name, small numbers are a count of its rows.
        is_count = _letters(column) == _letters(link.parent) and column.casefold().endswith("s")
        named *= not is_measure and (evident or not is_count)
    else:  # a copy of the parent's name or date is no second link
        leading = outlines[link.parent].columns.index(key) <= 1 or first
        amounts = re.fullmatch(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d.*", min(keys))
        evident = leading and not amounts and (first or not _is_linked(link, outlines))
    return (named, first, len(own) / len(keys)) if evident or (named and first) else ()


def _has_roots(cells: Cells, column: str, key: str) -> bool:
    return any(
        own in (NULL, MISSING, its) for own, its in zip(cells[column], cells[key], strict=True)
    )


def _naming(link: Link, first: bool, one_to_one: bool) -> int:
    """2 if the column is named for the parent, 1 if it shares the name of its key, else 0."""
    column, key, parent = (
        re.sub(r"[\W_]", "", re.sub(r"^[a-z]{1,2}_", "", name.casefold()))
        for name in (link.columns[0], link.key[0], link.parent)
    )
    stem = _stem(parent)
    if link.child == link.parent:
        return int(not one_to_one and column.endswith(key)) * (1 + column.startswith("parent"))
    short, ending = _stem(_short_names(link.parent)[1]), f"(id|key|no|code|{re.escape(key)})"
    for named in (
        f"{re.escape(stem)}(ies|es|s|y|e)?{ending}?",
        f"{re.escape(short)}(ies|es|s|y|e)?{ending}",
    ):
        if re.fullmatch(f".*{named}", column) and (len(short) > 1 or named.endswith("?")):
            return 2
    return int(column == key and first and not one_to_one and len(key) > 2)


def _spreads(own: set[str], keys: set[str], link: Link, one_to_one: bool) -> bool:
    numbers = sorted(map(int, own))
    ranks = {key: at for at, key in enumerate(sorted(map(int, keys)))}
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
    for pair in combinations([link for link in parent.links if len(link.columns) <= 1], 2):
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
