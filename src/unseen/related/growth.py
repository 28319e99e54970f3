"""Which tables can have new rows."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from unseen.expressions.arrays import Array
from unseen.messages import listed_plainly
from unseen.records.pieces import Words
from unseen.related.keys import Names
from unseen.related.table_rules import TableRules
from unseen.related.tables import is_unique, marks
from unseen.sampling.sampler import Sampler
from unseen.sampling.widths import Widths

_TRIED, _TRIES = 150, 6  # templates, and draws from each
_WIDE = 5  # in those draws, key columns may stray further from the template than others
_OPEN = 0.75  # of the templates, which must lead to a new key
_FEW_ROWS, _FEW_NAMES = 20, 12  # a table with fewer rows, or with fewer names, is taken for a list
_ENTITY = 3  # columns beside its names, from which a table is more than a list
_OF_A_FRAMEWORK = re.compile(
    r"(\w+_)?_*(ef)?migrations?(_?(history|lock|versions))?|\w*schema_(history|version)"
    r"|alembic_version|databasechangelog(lock)?|sequelizemeta|goose_db_version"
    r"|ar_internal_metadata|django_(content_type|site)|auth_permission|spatial_ref_sys"
)


def is_frameworks_own(name: str) -> bool:
    """Such a table says what the application's code is like, so one more row would break it."""
    return bool(_OF_A_FRAMEWORK.fullmatch(name.rpartition(".")[2].casefold()))


def why_fixed(table: TableRules, fixed: Collection[str], may_be_list: bool) -> str | None:
    """Why it can have no new rows, or None. A key in the way takes numbers, or is given up."""
    growing = [link for link in table.links if link.parent not in {*fixed, table.name}]
    keys = [
        key
        for key in table.keys.drawn
        if not any({*link.columns} <= {*key} for link in growing) and {*key} & {*table.own}
        if key not in table.outline.partial_keys and not table.series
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
    if not keys and (table.links or not contents):
        return None
    trial = _Trial(table, {name for key in keys for name in key})
    closed = [key for key in keys if trial.share_new(key) < _OPEN or _are_few_names(table, key)]
    declared = [key for key in closed if key in table.keys.declared]
    names = [key[0] for key in closed if len(key) <= 1]
    others = [table.profiles[name] for name in contents if name not in names]
    others = [profile for profile in others if not profile.is_bookkeeping]
    is_narrow, is_small = len(others) < _ENTITY, table.size < _FEW_ROWS
    listlike = is_narrow and not any(
        profile.quantity and profile.distinct > 1 for profile in others
    )
    if may_be_list and not growing and not table.binding:
        if (names or declared) and (listlike or (is_small and (is_narrow or not declared))):
            return f"{listed_plainly([*declared, names[:1]][0])} cannot be new"
        is_plain_list = (
            listlike and not table.links and is_unique(table.real.rows.cells[table.name], contents)
        )
        if is_plain_list and not trial.share_new(contents):
            return "every possible row is there"
    for key in declared:
        if not table.keys.number(key):
            return f"{listed_plainly(key)} cannot be new"
    table.keys.give_up([key for key in closed if key not in declared])
    return None


def why_stalled(
    table: TableRules, tables: Iterable[TableRules], fixed: Collection[str]
) -> str | None:
    """Why it must stop growing when the `fixed` tables do, or None."""
    stopped = [link for link in table.links if link.parent in fixed]
    for link in table.binding:
        if link.child in fixed:
            return f"it holds totals of {link.child}"
    for link in stopped:
        if any(link in one.binding for one in tables):
            return f"{link.parent} holds its totals"
    for link in (link for link in table.ruled_links if link in stopped):
        return f"its rows for each {', '.join(link.columns)} depend on each other"
    settled = {name for link in stopped for name in link.columns}
    settled -= {name for link in table.links if link not in stopped for name in link.columns}
    for key in table.keys.drawn:
        if settled >= {*key} or settled >= {*table.outline.columns}:
            return f"it only links {listed_plainly(sorted({link.parent for link in stopped}))}"
    return None


class _Trial:
    """New rows for the real parents."""

    def __init__(self, table: TableRules, keyed: Collection[str]) -> None:
        rng, columns = np.random.Generator(np.random.PCG64(0)), table.own.items()
        self._templates = np.tile(rng.permutation(table.size)[:_TRIED], _TRIES)
        wider = [column for name, column in columns if name in keyed]
        keys, plan = [base for column in wider for base in column.bases], table.plan
        # To save time, a child's fields that have nothing to do with its keys are not drawn.
        moving = plan.needed_for(plan.after(plan.needed_for(keys))[1])
        others = (base for column in table.own.values() for base in column.bases)
        held = {*others} - moving - plan.solved if table.links and keys else ()
        sampler = Sampler(table.book, keys, held)
        records = sampler.varied(
            sampler.real(self._templates), rng, Widths(1, {one.index: _WIDE for one in wider})
        )
        spelt, self._obeying = sampler.spell(records)
        self._real = {name: profile.cells for name, profile in table.profiles.items()}
        self._new = {name: cells[self._templates] for name, cells in self._real.items()}
        self._new |= {name: np.array(spelt[column.index], object) for name, column in columns}

    def share_new(self, key: Names) -> float:
        real = set(marks(self._real, key))
        new: Array = np.array([mark not in real for mark in marks(self._new, key)]) & self._obeying
        filled = np.array([mark is not None for mark in marks(self._new, key)])
        return len(set(self._templates[new])) / max(len(set(self._templates[filled])), 1)


def _are_few_names(table: TableRules, key: Names) -> bool:
    """Mixing the words of so few would only give nonsense."""
    pieces = [piece for name in key if name in table.own for piece in table.own[name].pieces]
    words = all(isinstance(piece, Words) for piece in pieces if piece.fields)
    return words and table.size < _FEW_NAMES and len(key) <= 1
