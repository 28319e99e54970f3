"""Which tables can have new rows."""

import re
from collections.abc import Callable, Collection

from unseen.findings import Cause, Finding
from unseen.model.related.database import keys_on
from unseen.model.related.keys import KeyColumns, TableKeys
from unseen.model.related.table import RelatedTable
from unseen.tables.encoders.pieces import Words
from unseen.tables.linked import is_unique, marks

_CODE = re.compile("[A-Z]{2,3}|[a-z]{2,3}")
_OPEN = 0.75  # of the templates, which must lead to a new key
_FEW_ROWS, _FEW_NAMES = 20, 12  # a table with fewer rows, or with fewer names, is taken for a list
_ENTITY = 3  # columns beside its names, from which a table is more than a list

Trial = Callable[[RelatedTable, Collection[str]], Callable[[KeyColumns], float]]
"""Draws rows for a table, widely in these columns. It then gives the share of a key that is new."""


def keys_to_grow(
    table: RelatedTable, fixed: Collection[str], may_be_lookup: bool, trial: Trial
) -> TableKeys | Finding:
    """Its keys, of which one in the way takes numbers or is given up. Or why it cannot grow."""
    growing = [
        foreign_key
        for foreign_key in table.foreign_keys
        if foreign_key.parent not in {*fixed, table.name}
    ]
    if may_be_lookup and not growing and not table.binding and _lists_codes(table):
        return Finding(Cause.LOOKUP_TABLE)
    table = table.with_keys(table.keys.giving_up([*keys_on(table, fixed)]))
    keys = [
        key
        for key in table.keys.drawn
        if not any({*foreign_key.columns} <= {*key} for foreign_key in growing)
        and {*key} & {*table.own}
        if key not in table.schema.partial_keys and not table.series
        if any(marks(table.real.rows.cells[table.name], key))
    ]
    counting = {counter.column.name for counter in table.keys.counters}
    contents = tuple(name for name in table.own if name not in counting)
    # Among a few rows no key is learnt, though a column of names is plainly one.
    keys += [
        (name,)
        for name in contents
        if (name,) not in keys and table.profiles[name].distinct == table.size
        if not table.profiles[name].quantity
    ]
    if not keys and (table.foreign_keys or not contents):
        return table.keys
    share_new = trial(table, {name for key in keys for name in key})
    closed = [key for key in keys if share_new(key) < _OPEN or _are_few_names(table, key)]
    declared = [key for key in closed if key in table.keys.declared]
    names = [key[0] for key in closed if len(key) <= 1 and not table.profiles[key[0]].is_date]
    others = [table.profiles[name] for name in contents if name not in names]
    others = [profile for profile in others if not profile.is_bookkeeping]
    is_narrow, is_small = len(others) < _ENTITY, table.size < _FEW_ROWS
    listlike = is_narrow and not any(
        profile.quantity and profile.distinct > 1 for profile in others
    )
    if may_be_lookup and not growing and not table.binding:
        if (names or declared) and (listlike or (is_small and (is_narrow or not declared))):
            return Finding(Cause.LOOKUP_TABLE)
        is_plain_list = (
            listlike
            and not table.foreign_keys
            and is_unique(table.real.rows.cells[table.name], contents)
        )
        if is_plain_list and not share_new(contents):
            return Finding(Cause.LOOKUP_TABLE)
    found = table.keys
    unique = [key for key in closed if key in declared or key in found.texts]
    for key in unique:
        if not (numbering := found.numbering(key)):
            return Finding(Cause.NO_NEW_KEY, key)
        found = numbering
    return found.giving_up([key for key in closed if key not in unique])


def _are_few_names(table: RelatedTable, key: KeyColumns) -> bool:
    """Mixing the words of so few would only give nonsense."""
    pieces = [piece for name in key if name in table.own for piece in table.own[name].pieces]
    words = all(isinstance(piece, Words) for piece in pieces if piece.fields)
    return words and table.size < _FEW_NAMES and len(key) <= 1


def _lists_codes(table: RelatedTable) -> bool:
    """As one of countries or currencies does. Nothing happens in it, so it has no date."""
    primary = next(iter(table.keys.declared), ())
    cells = table.profiles[primary[0]].cells if len(primary) == 1 else [""]
    dates = (own for own in table.profiles.values() if own.is_date and not own.is_bookkeeping)
    return all(map(_CODE.fullmatch, cells)) and not any(dates)
