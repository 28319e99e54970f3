"""A family that still has a real date is moved in time, as a whole.

Orders and gaps within it survive that. A move that breaks a rule is taken back.
"""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.gregorian import DAY
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import sources_of
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import Family, Rule
from unseen.synthesis.related.draft import Draft
from unseen.tables.dataset import ForeignKey
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile, quantity_of

_SECOND = 1000  # moves are in milliseconds
_MINUTE, _WEEK = 60 * _SECOND, 7 * DAY * _SECOND
_SURVIVING = Family.ORDER, Family.GAP, Family.BETWEEN, Family.DIFFER, Family.FORMULA
_WITHIN_A_WEEK = {"weekday", "hour", "minute"}
_MONTH, _TELLING = 30, 6  # a pattern shows only over so many months, or for those parts days
_OF_THE_CALENDAR = Family.REAL_DATE, Family.AGE, Family.CLOCK, Family.ZONE, Family.LABEL


Rules = Mapping[str, Sequence[Rule]]
ByTable = Mapping[str, Array]


class _Move(NamedTuple):
    unit: int
    low: int
    high: int
    is_loose: bool = False
    """Whether it may go beyond the real dates. That is only ever into the past."""


# A family makes the first of each list that it can. Whole weeks keep its weekdays.
_MOVES = (
    [_Move(_WEEK, 1, 8), _Move(_WEEK, -8, -1), _Move(_WEEK, 1, 1), _Move(_WEEK, -1, -1)],
    [_Move(1, _MINUTE, 40 * _MINUTE), _Move(_MINUTE, -40, -1)],
)
_LOOSE_MOVES = (
    [_Move(_WEEK, -8, -1, True), _Move(_WEEK, -1, -1, True)],
    [
        _Move(1, -40 * _MINUTE, -_MINUTE, True),
        _Move(_SECOND, -600, -60, True),
        _Move(_MINUTE, -40, -1, True),
    ],
)


def move_families(
    rules: DatabaseModel,
    rows: Rows,
    drafts: Mapping[str, Draft],
    kept: ByTable,
    rng: np.random.Generator,
) -> bool:
    """Whether any had a real date."""
    stuck: ByTable = {name: draft.has_real_dates() & kept[name] for name, draft in drafts.items()}
    if not any(own.any() for own in stuck.values()):
        return False
    every = {
        name: [rule for rule in [*own.table.book.active, *own.table.book.likely] if not rule.check]
        for name, own in drafts.items()
    }
    firm = {
        name: [own for own in every[name] if _is_firm(own, drafts[name].table)] for name in every
    }

    def still_stuck(families: ByTable, some: ByTable, move: _Move) -> ByTable:
        count = sum(map(len, families.values()))
        offsets = np.zeros(count, int)
        for name, own in some.items():
            offsets[families[name][own]] = move.unit
        offsets *= rng.integers(move.low, move.high + 1, count)
        moved = _moved(rows, drafts, families, offsets, firm if move.is_loose else every)
        return {name: own & ~moved[families[name]] for name, own in some.items()}

    links = [key for key in rows.parents if key.parent in drafts]
    close = [key for key in links if _binds(rules, key)]
    # Those that cannot move alone take all their relatives along.
    for keys, moves in (close, _MOVES), (close, _LOOSE_MOVES), (links, _LOOSE_MOVES):
        families = _families(rows, drafts, keys)
        by_weeks, by_minutes = (reduce(partial(still_stuck, families), own, stuck) for own in moves)
        stuck = {name: by_weeks[name] & by_minutes[name] for name in stuck}
        if not any(own.any() for own in stuck.values()):
            break
    return True


def _is_firm(rule: Rule, table: RelatedTable) -> bool:
    """Not so the first and last real date, nor the days and hours of a short stretch of time."""
    if rule not in table.book.active:
        return False
    bases = table.plan.needed_for(rule.bases)
    joined = (own.profile for join in table.joins_in(bases) for own in sources_of(join))
    dates = [own for own in [*table.own_in(bases), *joined] if own.is_time]
    if not dates or rule.family in (Family.AUDITED, Family.WRITTEN):
        return True
    parts = {field.part for field in rule.fields} - {"", "date"}
    if parts or rule.family in _OF_THE_CALENDAR:
        period = 1 if parts <= _WITHIN_A_WEEK else _MONTH
        return all(own.is_date and _periods_in(own, period) >= _TELLING for own in dates)
    return rule.family in _SURVIVING


def _periods_in(profile: Profile, days: int) -> int:
    assert profile.quantity
    units = {Kind.SECOND: days * DAY, Kind.DAY: days}.get(profile.quantity.kind, 1)
    return len(np.unique(profile.real // units))


def _moved(
    rows: Rows,
    drafts: Mapping[str, Draft],
    families: ByTable,
    offsets: Array,
    rules: Rules,
) -> Array:
    """Makes those moves that break no rule, and says which families made one."""
    before = {name: draft.state() for name, draft in drafts.items()}
    while offsets.any():
        for name, draft in drafts.items():
            own = offsets[families[name]]
            places = np.flatnonzero((own != 0) & (~draft.are_kept | draft.may_move & (own < 0)))
            draft.change(places, _shifted(draft, places, own[places]), rules[name])
        broken = {
            name: draft.broken_since(before[name], rules[name]) for name, draft in drafts.items()
        }
        if not any(own.any() for own in broken.values()):
            break
        failed = _blamed(rows, families, broken, offsets != 0)
        offsets = offsets * ~failed if failed.any() else offsets * 0
        for name, draft in drafts.items():
            draft.go_back(before[name])
    return offsets != 0


def _blamed(
    rows: Rows, families: Mapping[str, Array], broken: Mapping[str, Array], moved: Array
) -> Array:
    """The moved families of the broken rows. For a row that did not move, those of its nearest."""
    failed, unexplained = np.zeros(len(moved), bool), {}
    for name, own in broken.items():
        failed[families[name][own]] = True
        unexplained[name] = own & ~moved[families[name]]
    links = [key for key in rows.parents if {key.child, key.parent} <= families.keys()]
    rows.spread(ancestors := {name: own.copy() for name, own in unexplained.items()}, links, ())
    rows.spread(unexplained, (), links)
    for name, own in families.items():
        failed[own[ancestors[name] | unexplained[name]]] = True
    return failed & moved


def _shifted(draft: Draft, places: Array, offsets: Array) -> dict[Field, Array]:
    records, counted = draft.records_at(places), {own.field for own in draft.table.keys.counters}
    return {
        field: values
        for name, column in draft.table.own.items()
        for field, values in _of_column(
            draft.table.profiles[name], column, records, offsets
        ).items()
        if field not in counted
    }


def _of_column(
    profile: Profile, column: Column, records: Records, offsets: Array
) -> dict[Field, Array]:
    if (units := profile.units_in_a_second) and (field := quantity_of(column)):
        return {field: records[field] + np.trunc(offsets * units / _SECOND) * (records[field] > 0)}
    found = {}
    for pieces in (layout.pieces for layout in column.layouts.values()):
        numbers = (own for own in pieces if isinstance(own, Number))
        fraction = next((own for own in numbers if own.field in column.fractions), None)
        for field in (own.field for own in pieces if isinstance(own, Moment) and own.reading.dated):
            if field.kind is Kind.DAY:
                found[field] = records[field] + np.trunc(offsets / (DAY * _SECOND))
            elif field.kind is Kind.SECOND and fraction:
                per_second = 10**fraction.width
                total = records[fraction.field] + offsets % _SECOND * per_second // _SECOND
                found[fraction.field] = total % per_second
                found[field] = records[field] + offsets // _SECOND + total // per_second
            elif field.kind is Kind.SECOND:
                found[field] = records[field] + np.trunc(offsets / _SECOND)
    return found


def _binds(rules: DatabaseModel, key: ForeignKey) -> bool:
    """Whether a child is in its parent's family."""
    child, parent = rules.tables[key.child], rules.tables[key.parent]
    are_tied = all(
        any(own.profiles[name].is_time for tie in own.mends.ties for name in tie)
        for own in (child, parent)
    )
    return key == child.owner or key.child == key.parent or are_tied or rules.is_vital(key)


def _families(rows: Rows, drafts: Mapping[str, Draft], keys: Sequence[ForeignKey]) -> ByTable:
    """For each row, a number that it shares with those to which these keys connect it."""
    starts = np.cumsum([0, *(rows.sizes[name] for name in drafts)])
    labels = {
        name: at + np.arange(rows.sizes[name]) for name, at in zip(drafts, starts, strict=False)
    }
    ones, others = [np.zeros(0, int)], [np.zeros(0, int)]
    for key in keys:
        linked = rows.parents[key] >= 0
        ones.append(labels[key.child][linked])
        others.append(labels[key.parent][rows.parents[key][linked]])
    roots = _components(starts[-1], np.concatenate(ones), np.concatenate(others))
    return {name: roots[own] for name, own in labels.items()}


def _components(count: int, ones: Array, others: Array) -> Array:
    """For each node of a graph with these edges, the lowest that it is connected to."""
    roots = np.arange(count)
    while (roots[ones] != roots[others]).any():
        ends = roots[ones], roots[others]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots
