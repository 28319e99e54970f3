"""Keys and foreign keys that no schema declares, from the values.

Every small whole number is some row's id. So such a column is a foreign key only if it spreads over
the ids as one would, or if its name points to the table.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations, product

from unseen.errors import UnseenError
from unseen.expressions.arrays import ignoring_overflow
from unseen.messages import quoted
from unseen.options import Options
from unseen.tables.dataset import (
    PARENT_PATH,
    ForeignKey,
    QualifiedColumn,
    TableSchema,
    place_named,
    trees_in,
)
from unseen.tables.frameworks import lists_migrations
from unseen.tables.linked import NO_PARENT, Cells, is_unique, marks
from unseen.tables.naming import is_named_like_a_foreign_key, letters, names_table, naming
from unseen.tables.table import MISSING, NULL

_FEWEST_NUMBERS = 10  # distinct values that show a foreign key with no help from names
_SPARSE = 4  # times its count that the range of a key must be, for chance to be ruled out
_CONTAINED = 0.98  # of a named column's rows; the rest are orphans
_MOST_KINDS, _FEW_PARENTS = 60, 2
_A_MEASURE = re.compile(
    r"(^|[\W_])(age|amount|count|days|duration|hours|length|level|min(ute)?s|months|num|percent"
    r"|depth|le?ft|ri?gh?t|price"
    r"|qty|quantity|rank|rating|score|sec(ond)?s|size|total|weeks|weight|years?)([\W_]|$)"
)


@ignoring_overflow
def find_foreign_keys(
    schemas: Sequence[TableSchema], cells: Mapping[str, Cells], options: Options
) -> None:
    """Add them to the schemas, with the keys that they lead to."""
    by_name = {schema.name: schema for schema in schemas}
    is_declaring = any(key.child != key.parent for schema in schemas for key in schema.foreign_keys)
    rejected = {place_named(text, schemas) for text in options.no_link}
    for given in (_given_foreign_key(text, schemas, cells) for text in options.link):
        if given not in by_name[given.child].foreign_keys:
            by_name[given.child].foreign_keys.append(given)
    values = {
        (schema.name, column): set(cells[schema.name][column]) - {NULL, MISSING}
        for schema in schemas
        for column in schema.columns
    }
    unique = [
        place for place, own in values.items() if len(own) == len(cells[place[0]][place[1]]) > 0
    ]
    unique = [place for place in unique if not lists_migrations(place[0])]
    unique.sort(key=lambda place: (place[1],) not in by_name[place[0]].keys[:1])
    for child in (schema for schema in schemas if not lists_migrations(schema.name)):
        child.foreign_keys += (
            own
            for own in trees_in(child)
            if (child.name, *own.columns) not in rejected
            if own not in child.foreign_keys
        )
        linking = {name for foreign_key in child.foreign_keys for name in foreign_key.columns}
        for column in child.columns:
            if column.endswith(PARENT_PATH):
                continue
            if column in linking and (child.name, column) in rejected:
                raise UnseenError(
                    f"the foreign key of {child.name}.{column} is declared, so it must be kept"
                )
            is_own_key = is_declaring and [(column,)] == child.keys[:1]
            if column in linking or is_own_key or (child.name, column) in rejected:
                continue
            foreign_keys = [
                ForeignKey(child.name, (column,), parent, (key,)) for parent, key in unique
            ]
            scored = [
                (_score(foreign_key, values, cells, unique, by_name), foreign_key)
                for foreign_key in foreign_keys
            ]
            score, foreign_key = max(scored, key=lambda pair: pair[0], default=((), None))
            # Only chance makes a column with no telling name fit two tables equally well.
            is_tied = sum(own == score for own, _ in scored) > 1
            if is_tied and score[:1] == (0,) and not is_named_like_a_foreign_key(column):
                continue
            if score < (2,) and (
                several := _foreign_keys_by_kind(child, column, values, cells, unique)
            ):
                child.foreign_keys += several
                child.frozen.update(
                    {foreign_key.when[0] for foreign_key in several if foreign_key.when} - linking
                )
                continue
            # Where a schema declares foreign keys, one that it omits is usually no foreign key.
            if (
                score
                and foreign_key
                and not _leads_back(foreign_key, by_name)
                and (score[0] > 1 or not is_declaring)
            ):
                child.foreign_keys.append(foreign_key)
    for child, parent in permutations(schemas, 2):
        child.foreign_keys += () if is_declaring else _double_foreign_keys(child, parent, cells)
        repeated = _repeated_rows(child, parent, cells)
        child.foreign_keys += (
            own for own in repeated if (child.name, own.columns[-1]) not in rejected
        )
    for foreign_key in (foreign_key for schema in schemas for foreign_key in schema.foreign_keys):
        if all({*key} != {*foreign_key.key} for key in by_name[foreign_key.parent].keys):
            by_name[foreign_key.parent].keys.append(foreign_key.key)


def _given_foreign_key(
    text: str, schemas: Sequence[TableSchema], cells: Mapping[str, Cells]
) -> ForeignKey:
    if text.count("=") != 1:
        raise UnseenError(
            f"a foreign key is written as orders.buyer=customers.id, not {quoted(text)}"
        )
    (child, column), (parent, key) = (place_named(end, schemas) for end in text.split("="))
    if not is_unique(cells[parent], [key]):
        raise UnseenError(f"no foreign key can lead to {parent}.{key}, since it is not unique")
    return ForeignKey(child, (column,), parent, (key,))


def _foreign_keys_by_kind(
    child: TableSchema,
    column: str,
    values: Mapping[QualifiedColumn, set[str]],
    cells: Mapping[str, Cells],
    unique: Sequence[QualifiedColumn],
) -> list[ForeignKey]:
    """To one of several tables, where another column says which."""
    own, keys = cells[child.name], dict(reversed(unique))
    are_numbers = all(cell.isdigit() for cell in values[child.name, column])
    if (child.name, column) in unique and (column,) in child.keys:
        return []
    if not values[child.name, column] or (are_numbers and not is_named_like_a_foreign_key(column)):
        return []
    kinds = [
        other
        for other in child.columns
        if other != column and len(values[child.name, other]) <= _MOST_KINDS
    ]
    for kind in kinds:
        foreign_keys = []
        for word in sorted(values[child.name, kind]):
            wanted = set(own[column][own[kind] == word]) - {NULL, MISSING}
            holding = [
                table
                for table, key in keys.items()
                if len(wanted & values[table, key]) >= _CONTAINED * len(wanted)
                and (table, key) != (child.name, column)
            ]
            labels = _labels(child, kind, word, cells) if wanted and holding else []
            named = [
                table for table in holding if any(names_table(label, table) for label in labels)
            ]
            found = named or (holding if not are_numbers and len(holding) == 1 else [])
            if wanted and not found:
                break
            foreign_keys += [
                ForeignKey(child.name, (column,), table, (keys[table],), (kind, word))
                for table in found[: len(wanted) and 1]
            ]
        else:
            parents = {foreign_key.parent for foreign_key in foreign_keys}
            is_generic = are_numbers and not any(
                naming(foreign_key, True, False) for foreign_key in foreign_keys
            )
            if foreign_keys and (len(parents) > 1 or is_generic):
                return foreign_keys
    return []


def _labels(child: TableSchema, kind: str, word: str, cells: Mapping[str, Cells]) -> list[str]:
    """The word, or if it refers to a list of kinds, the cells of its row there."""
    for foreign_key in (
        foreign_key for foreign_key in child.foreign_keys if foreign_key.columns == (kind,)
    ):
        rows = cells[foreign_key.parent][foreign_key.key[0]] == word
        columns = cells[foreign_key.parent].values()
        return [
            cell for own in columns for cell in own[rows] if (own == cell).sum() < len(own) / 2 + 1
        ]
    return [word]


def _score(
    foreign_key: ForeignKey,
    values: Mapping[tuple[str, str], set[str]],
    cells: Mapping[str, Cells],
    unique: Sequence[tuple[str, str]],
    schemas: Mapping[str, TableSchema],
) -> tuple[float, ...]:
    """Higher for a likelier foreign key, and empty for none."""
    [column], [key] = foreign_key.columns, foreign_key.key
    own, keys = values[foreign_key.child, column], values[foreign_key.parent, key]
    if is_named_like_a_foreign_key(column) and NO_PARENT not in keys:
        own = own - {NO_PARENT}
    if not own or (foreign_key.child, column) == (foreign_key.parent, key) or own.isdisjoint(keys):
        return ()
    one_to_one = (foreign_key.child, column) in unique
    first = next(name for table, name in unique if table == foreign_key.parent) == key
    named = naming(foreign_key, first, one_to_one)
    if foreign_key.child == foreign_key.parent and not _has_roots(
        cells[foreign_key.child], column, key
    ):
        return ()
    if not own <= keys:
        inside = sum(cell in keys or cell not in own for cell in cells[foreign_key.child][column])
        if named < 2 or inside < _CONTAINED * len(cells[foreign_key.child][column]):
            return ()
    if all(re.fullmatch(r"-?\d{1,18}", key) for key in keys):
        is_measure = bool(_A_MEASURE.search(column.casefold())) and not is_named_like_a_foreign_key(
            column
        )
        evident = _spreads(own & keys, keys, foreign_key, one_to_one) and first and not is_measure
        # Under a table's bare name, small numbers are a count of its rows.
        is_count = letters(column) == letters(foreign_key.parent) and column.casefold().endswith(
            "s"
        )
        named *= not is_measure and (evident or not is_count)
    else:  # a copy of the parent's name or date is no second foreign key
        leading = schemas[foreign_key.parent].columns.index(key) <= 1 or first
        amounts = re.fullmatch(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d.*", min(keys))
        evident = leading and not amounts and (first or not _is_linked(foreign_key, schemas))
    return (named, first, len(own) / len(keys)) if evident or (named and first) else ()


def _has_roots(cells: Cells, column: str, key: str) -> bool:
    """And rows below them. A constant names some row too, and that row itself by chance."""
    pairs = zip(cells[column], cells[key], strict=True)
    are_roots = [own in (NULL, MISSING, NO_PARENT, its) for own, its in pairs]
    is_varied = len(own := {*cells[column]}) > _FEW_PARENTS or not own.isdisjoint([NULL, MISSING])
    return any(are_roots) and not all(are_roots) and is_varied


def _spreads(own: set[str], keys: set[str], foreign_key: ForeignKey, one_to_one: bool) -> bool:
    numbers = sorted(map(int, own))
    ranks = {key: at for at, key in enumerate(sorted(map(int, keys)))}
    if max(ranks) - min(ranks) >= _SPARSE * len(ranks):
        return len(own) >= _FEWEST_NUMBERS / 2
    if one_to_one or len(own) < _FEWEST_NUMBERS:
        return False
    low, high = ranks[numbers[0]] / len(ranks), (ranks[numbers[-1]] + 1) / len(ranks)
    margin = min(5 / len(own), 0.1)
    return low <= margin and (
        high >= 1 - margin or (foreign_key.child == foreign_key.parent and high >= 0.7)
    )


def _is_linked(foreign_key: ForeignKey, schemas: Mapping[str, TableSchema]) -> bool:
    return any(
        other.parent == foreign_key.parent for other in schemas[foreign_key.child].foreign_keys
    )


def _leads_back(foreign_key: ForeignKey, schemas: Mapping[str, TableSchema]) -> bool:
    """Two tables with the same keys each hold the other's. The first foreign key found stands."""
    return any(
        (other.columns, other.parent, other.key)
        == (foreign_key.key, foreign_key.child, foreign_key.columns)
        for other in schemas[foreign_key.parent].foreign_keys
    )


def _double_foreign_keys(
    child: TableSchema, parent: TableSchema, cells: Mapping[str, Cells]
) -> Iterator[ForeignKey]:
    """To a table whose key is two foreign keys, from one that has the same two."""
    for pair in combinations(
        [foreign_key for foreign_key in parent.foreign_keys if len(foreign_key.columns) <= 1], 2
    ):
        key = tuple(foreign_key.columns[0] for foreign_key in pair)
        options = (
            [
                foreign_key.columns[0]
                for foreign_key in child.foreign_keys
                if (foreign_key.parent, foreign_key.key) == (to.parent, to.key)
            ]
            for to in pair
        )
        for columns in product(*options):
            foreign_key = ForeignKey(child.name, columns, parent.name, key)
            if len({*columns}) == 2 and is_unique(cells[parent.name], key):
                held = {None, *marks(cells[parent.name], key)}
                if held.issuperset(marks(cells[child.name], columns)) and not _leads_back(
                    foreign_key, {parent.name: parent}
                ):
                    yield foreign_key


def _repeated_rows(
    child: TableSchema, parent: TableSchema, cells: Mapping[str, Cells]
) -> Iterator[ForeignKey]:
    """To the row that each row repeats under the same names, as a cache of the latest one does."""
    alike = {*child.columns} & {*parent.columns}
    if _is_linked(ForeignKey(child.name, (), parent.name, ()), {child.name: child}):
        return
    for key in (key for key in parent.keys if len(key) > 1 and {*key} <= alike):
        foreign_key = ForeignKey(child.name, key, parent.name, key)
        linking = {name for own in child.foreign_keys for name in own.columns}
        for name in sorted(alike - {*key} or alike - linking):
            ours, theirs = (marks(cells[own.name], [*key, name]) for own in (child, parent))
            is_varied = len({*cells[child.name][name]}) >= _FEWEST_NUMBERS
            is_part = is_varied and None not in ours and len(ours) < len(theirs)
            if is_part and {*ours} <= {*theirs}:
                yield foreign_key
                return
