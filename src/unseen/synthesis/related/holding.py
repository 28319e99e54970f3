"""Which columns keep their template's cell in every new row, since others could not follow them.

Any column could be drawn, and go back to its template only when some row fails. Holding it from
the start saves those rounds, and keeps the rules that no single row can show.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import product

import numpy as np

from unseen.model.related.joins import Join, Source, Total, sources_of
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import LISTS, Rule
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.profile import Profile

_OFTEN, _MOSTLY = 0.05, 0.98  # shares of the rows


def shared_columns(tables: Collection[RelatedTable]) -> set[Profile]:
    """The columns that some other table joins."""
    return {*_profiles(join for table in tables for join in table.joins)}


def read_columns(tables: Collection[RelatedTable], but_by_next_row: bool) -> set[Profile]:
    """The columns on which any other row depends, by a rule, a copy or a foreign key."""
    found = set[Profile]()
    for table in tables:
        joins = [*table.joins, *table.inherited.values()]
        found.update(
            _profiles(own for own in joins if own.foreign_key.columns or not but_by_next_row)
        )
        profiles = table.real.profiles
        found.update(profiles[key.parent][name] for key in table.foreign_keys for name in key.key)
        found.update(table.profiles[name] for name in table.shared)
        found.update(table.profiles[path.part] for path in table.paths)
        found.update(filter(None, [table.rising_date]))
    return found


def held_columns(tables: Collection[RelatedTable], fixed: Collection[str]) -> set[Profile]:
    """`fixed` names the tables that do not grow."""
    held: set[Profile] = set()
    for table in tables:
        held.update(
            _in_ties(table), _across_rows(table), _in_keys(table, fixed), _paid_in_full(table)
        )
        held.update(_shared_and_bound(table, shared_columns(tables)))
        for rule in table.book.active:  # a real date points to its row, so it is always drawn first
            held.update(own for own in _for_rule(table, rule) if not own.is_date)
    while True:  # if a column keeps its real value, so must its inputs
        before = len(held)
        for table in tables:
            own = [profile for profile in held if profile.table == table.name]
            joins = [join for profile in own for join in table.behind(profile)]
            held.update(_profiles([*joins, *_bounding(table, held)]))
        if len(held) == before:
            return held


def _in_ties(table: RelatedTable) -> Iterator[Profile]:
    """Both ends of a tie to another table, and the ties that the audit asked for."""
    yield from (table.profiles[name] for tie in table.mends.ties for name in tie)
    for tie in (tie for tie in table.ties if tie.is_joined):
        bases = [base for column in tie.columns for base in column.bases]
        yield from table.own_in(bases)
        yield from _profiles(table.joins_in(bases))


def _across_rows(table: RelatedTable) -> Iterator[Profile]:
    """The columns of the rules that are kept by copying, and not by checking."""
    real = table.real
    for join in (
        join for join in table.joins if isinstance(join, Source) and join.foreign_key.columns
    ):
        # Only some kinds of parent may have such children at all.
        if join.profile.is_category and real.unused(join):
            yield join.profile
    yield from (source.profile for pair in table.agreeing for source in pair)
    yield from (source.profile for rule in table.siblings for source in rule.sources)
    yield from (table.profiles[name] for name in table.schema.frozen)
    yield from filter(None, [table.series and table.series.within])


def _shared_and_bound(table: RelatedTable, read: Collection[Profile]) -> Iterator[Profile]:
    """A cell can be taken from a sibling only if nothing else has to fit it."""
    quoted = {part.column for own in table.references for part in own.parts}
    quoted.update(name for key in table.keys.all for name in key)
    places = {table.own[name].index for name in table.shared}
    is_bound = len({*table.shared.values()}) > 1 or any(
        places & {*rule.columns} and not places >= {*rule.columns} for rule in table.book.active
    )
    for name in table.shared:
        is_bound |= name in quoted or table.profiles[name] in read
        is_bound |= table.own[name] not in table.book.encoder.plain
    yield from (table.profiles[name] for name in table.shared if is_bound)


def _in_keys(table: RelatedTable, fixed: Collection[str]) -> Iterator[Profile]:
    """The columns of keys that a new parent or counter makes new, and that draws would spoil."""
    keys, growing = (
        table.keys,
        [foreign_key for foreign_key in table.foreign_keys if foreign_key.parent not in fixed],
    )
    for key in (key for key in keys.all if key not in keys.drawn):
        if all(table.profiles[name].distinct < table.size for name in key):  # its counter repeats
            yield from (table.profiles[name] for name in key)
    for key in (
        key
        for key in keys.drawn
        if any({*foreign_key.columns} <= {*key} for foreign_key in growing)
    ):
        if key in keys.dense and not (table.series and table.series.keeps_unique(key)):
            yield from (table.profiles[name] for name in key)


def _paid_in_full(table: RelatedTable) -> Iterator[Profile]:
    """A column and its children's, if their sum often equals it, as payments in full do.

    The rules only keep the sum below it, so it takes the templates' cells to reach it.
    """
    sums = [join for join in table.joins if isinstance(join, Total) and join.way == "sum"]
    sums = [total for total in sums if total.foreign_key in table.totalled]
    numbers = (table.profiles[name] for name in table.own if table.profiles[name].is_number)
    for total, own in product(sums, numbers):
        values = total.values(table.real.rows)
        reached = np.unique(values[np.isclose(values, own.real, rtol=1e-12)])
        if len(reached) > max(FEW_VALUES, _OFTEN * table.size) and total not in table.behind(own):
            yield from (own, *_profiles([total]))


def _for_rule(table: RelatedTable, rule: Rule) -> Iterator[Profile]:
    """The joined columns that the row could not fit itself to, if they changed."""
    own, behind = {*table.own_in(rule.bases)}, table.plan.needed_for(rule.bases)
    joins = _varying(table, rule.bases)
    if is_list := rule.family in LISTS:
        # If a computed value must be one that was seen, changing its inputs would break the rule.
        # Dates are exempt: related dates all shift alike, so their differences stay the same.
        inputs = {field for field in behind if field.kind not in (Kind.DAY, Kind.SECOND)}
        joins = _varying(table, rule.bases | inputs)
    for join in (join for join in joins if join.foreign_key != table.chain):
        if isinstance(join, Total):
            yield from _profiles([join]) if rule.target and not own else ()
        elif is_list or join.profile.is_category or (not own and join.foreign_key != table.owner):
            yield join.profile


def _bounding(table: RelatedTable, held: set[Profile]) -> Iterator[Join]:
    """The parents' columns in a rule whose own columns are all held.

    If random parents seldom break the rule, it is cheaper to draw those again.
    """
    for rule in (rule for rule in table.book.active if not rule.target):
        is_stuck = (own := {*table.own_in(rule.bases)}) and own <= held
        if is_stuck and rule.holds(table.learnt.shuffled(rule.fields[-1])).mean() < _MOSTLY:
            yield from (join for join in _varying(table, rule.bases) if isinstance(join, Source))


def _varying(table: RelatedTable, fields: Iterable[Field]) -> list[Join]:
    """The joins of these fields, less those of which only blankness counts. A draw keeps that."""
    return table.joins_in({*fields} - {column.form for column in table.joins.values()})


def _profiles(joins: Iterable[Join]) -> Iterator[Profile]:
    return (source.profile for join in joins for source in sources_of(join))
