"""The rows that an application's code asks for, such as a root page. Each is written only once."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.database import DatabaseModel
from unseen.model.related.table import RelatedTable
from unseen.tables.dataset import Dataset, QualifiedColumn, TableSchema
from unseen.tables.linked import until_settled
from unseen.tables.naming import is_named_like_a_type, letters

_A_SUBCLASS = re.compile(r"(contenttype|polymorphicctype)id")  # where other tables inherit its key
_ROWS_OF_A_TYPE = 2  # on average, or most rows would be one of a kind


def type_columns(data: Dataset) -> set[QualifiedColumn]:
    """Those that say which class of the application's code a row is of, and have a lone one."""
    return {
        (table, name)
        for table, schema in data.schemas.items()
        for name in _named_like_types(schema, data)
        for counts in [Counter(data.columns(table)[name])]
        if 1 in counts.values() and _ROWS_OF_A_TYPE * len(counts) <= counts.total()
    }


def _named_like_types(schema: TableSchema, data: Dataset) -> Iterator[str]:
    links = (key for key in data.parents if key.parent == schema.name)
    has_heirs = any([key.columns] == data.schemas[key.child].keys[:1] for key in links)
    choosing = {key.when[0] for key in schema.foreign_keys if key.when}
    for name in (name for name in schema.columns if name not in choosing):
        if is_named_like_a_type(schema.name, name) or (
            has_heirs and _A_SUBCLASS.fullmatch(letters(name))
        ):
            yield name


def kept_rows(
    model: DatabaseModel,
    types: Collection[QualifiedColumn],
    asked: Mapping[str, Array],
) -> dict[str, Array]:
    """For each table that grows, which real rows they are, with those that a user `asked` for."""
    rows = model.real.rows
    tables = {name: own for name, own in model.tables.items() if name not in model.fixed}
    kept = {
        name: _one_of_a_kind(table, types) | asked.get(name, False)
        for name, table in tables.items()
    }
    # Of a kept row's parents, only those in its tree are kept. Other links go to new rows.
    up = [table.tree for table in tables.values() if table.tree]
    down = [key for own in tables.values() for key in own.ruled_foreign_keys if key.parent in kept]
    for _ in until_settled(kept):
        rows.spread(kept, up=up, down=down)
        for name, table in tables.items():
            kept[name] |= _bound_to(kept, table)
    return kept


def _one_of_a_kind(table: RelatedTable, types: Collection[QualifiedColumn]) -> Array:
    found = np.zeros(table.size, bool)
    for name in (name for name in table.profiles if (table.name, name) in types):
        codes = table.profiles[name].numbered
        found |= np.bincount(codes)[codes] == 1
    if table.tree:
        roots = table.real.rows.parents[table.tree] < 0
        found |= roots & (roots.sum() == 1)
    return found


def _bound_to(kept: Mapping[str, Array], table: RelatedTable) -> Array:
    """The rows that have a key of which only a new parent could make a new value, and have none."""
    parents, found = table.real.rows.parents, np.zeros(table.size, bool)
    growing = [key for key in table.foreign_keys if key.parent in kept and key.parent != table.name]
    for key in [*table.keys.drawn, *[table.schema.columns] * (table.size == 1)]:
        if own := [link for link in growing if {*link.columns} <= {*key}]:
            are_kept = [np.append(kept[link.parent], False)[parents[link]] for link in own]
            are_absent = [parents[link] < 0 for link in own]
            found |= np.any(are_kept, axis=0) & np.all(np.logical_or(are_kept, are_absent), axis=0)
    return found
