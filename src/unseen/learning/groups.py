"""Which column, if any, holds a table's rows together in groups.

New groups get new keys, so a wrong guess would invent postal codes or a thirteenth month. Rows that
merely share some words therefore make no group: those are a list that the rows refer to. A group is
something that happened, with a date of its own or with rows that follow one another.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.learning.facts import DIRT
from unseen.learning.related.database import learn_database
from unseen.learning.related.growth import Trial
from unseen.learning.related.panels import panel_of
from unseen.learning.related.series import series_of
from unseen.learning.related.sources import Sources
from unseen.messages import quoted
from unseen.model.groups import Grouping, letters_in
from unseen.model.related.database import DatabaseModel
from unseen.model.related.series import Series, neighbours
from unseen.options import Options
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile
from unseen.tables.table import Declared, TextTable, chosen

_TRIED_ROWS, _MOST_TRIED = 4000, 8
_FEWEST_GROUPS, _FEWEST_PAIRS = 3, 12
_FOLLOWING = 0.2  # of the rows, which must follow another of their group
_CALENDAR = 60  # whole numbers up to this may be months, days or minutes
_SPARSE = 3  # numbers look like ids if their range is under this many times their count
_LONG_NUMBER = 10_000  # numbers also look like ids if none is below this
_YEARS = 1800, 2200
_MOST_KINDS = 4  # of group, which the letters of a key may tell apart
_SCALE = 100  # a key counts on unless there is room for so many times its values
_AN_EVENT = re.compile(
    "(order|invoice|receipt|transaction|basket|cart|booking|session|ticket|voucher|shipment)"
    r"[\W_]*(id|no|nr|number|key|ref)?\W*$"
)
_A_PERIOD = re.compile(
    r"(?<![a-z])(minute|hour|(week)?day|week|month|quarter|year)[\W_]*(id|no|nr|number|key)?\W*$"
)
_AN_ID = re.compile(r"(id|no|nr|number|key|ref)\W*$")


@ignoring_overflow
def grouping_of(table: TextTable, named: str | None, reused: Sequence[str] = ()) -> Grouping | None:
    """Of several columns that qualify, that with the smallest groups."""
    if named is not None:
        return _named(table, table.names[chosen(table.names, [named], table.source)[0]])
    if len(table.rows) < _FEWEST_PAIRS or len(table.names) < 2:
        return None
    first = _Columns(table.keeping(range(min(len(table.rows), _TRIED_ROWS))))
    if first.series(None):
        return Grouping(table.names, None)
    keys = [name for name in table.names if name not in reused and first.may_be_key(name)]
    keys.sort(key=lambda name: -first.profiles[name].distinct)
    key = next(filter(first.qualifies, keys[:_MOST_TRIED]), None)
    if key is not None:
        return _Columns(table).grouping(key)
    return Grouping(table.names, None) if panel_of("", list(first.profiles.values())) else None


@ignoring_overflow
def ranks_in_series(table: TextTable) -> Array | None:
    """If the whole table is one series, the place of each row in it."""
    if len(table.rows) < _FEWEST_PAIRS or len(table.names) < 2:
        return None
    series = _Columns(table).series(None)
    return series.ranks if series else None


def learn_groups(
    table: TextTable,
    grouping: Grouping,
    options: Mapping[str, Options],
    trial: Trial,
    private: bool = False,
) -> DatabaseModel:
    """`options` are by table."""
    real = Sources(grouping.dataset(table), is_split=True)
    return learn_database(real, options, {}, _SCALE, trial, private=private)


def _named(table: TextTable, key: str) -> Grouping:
    columns = _Columns(table)
    if columns.has_blanks(key) or columns.profiles[key].distinct == len(table.rows):
        fault = "has blank cells" if columns.has_blanks(key) else "is different in every row"
        raise UnseenError(f"{quoted(key)} cannot be the group of {table.source}, since it {fault}")
    return columns.grouping(key)


class _Columns:
    def __init__(self, table: TextTable) -> None:
        self._size = len(table.rows)
        self.profiles = {
            name: Profile("", name, np.array(cells, object), table.declared.get(name, Declared()))
            for name, cells in zip(table.names, table.columns, strict=True)
        }

    def grouping(self, key: str) -> Grouping:
        own, shared = self.profiles[key], self.shared(key)
        pairs = {name: {*zip(own.cells, self.profiles[name].cells, strict=True)} for name in shared}
        always = [name for name in shared if len(pairs[name]) == own.distinct]
        kinds = len({*letters_in({*own.cells})})
        has_kinds = 1 < kinds <= min(_MOST_KINDS, own.distinct / _MOST_KINDS)
        return Grouping(list(self.profiles), key, shared, always, has_kinds)

    def has_blanks(self, name: str) -> bool:
        profile = self.profiles[name]
        return not {*profile.column.blanks}.isdisjoint(profile.cells.tolist())

    def may_be_key(self, name: str) -> bool:
        profile = self.profiles[name]
        pairs = self._size - profile.distinct
        if profile.distinct < _FEWEST_GROUPS or pairs < max(_FEWEST_PAIRS, _FOLLOWING * self._size):
            return False
        is_measure = profile.is_date or bool(profile.quantity and profile.quantity.places)
        return not is_measure and not self.has_blanks(name)

    def qualifies(self, key: str) -> bool:
        is_id = _looks_like_an_id(self.profiles[key])
        if self.profiles[key].is_number and not is_id:
            return False
        owners, series = self.profiles[key].numbered, self.series(key)
        if not is_id or (series and series.is_strict):
            return bool(series and series.is_strict)
        shared = [
            self.profiles[shared]
            for shared in self.shared(key)
            if self.profiles[shared].distinct > 1
        ]
        return (
            any(profile.is_date for profile in shared)
            or bool(series and any(_numbers_lines(profile, owners) for profile in series.columns))
            or bool(series and _has_rising_amount(series, owners))
            or bool(shared and _AN_EVENT.search(key.casefold()))
        )

    def shared(self, key: str) -> list[str]:
        earlier, later = neighbours(self.profiles[key].numbered, np.arange(self._size))

        def is_shared(cells: Array) -> bool:
            differing = (cells[earlier] != cells[later]).mean() if len(later) else 0
            by_chance = 1 - ((np.bincount(cells) / len(cells)) ** 2).sum()
            return bool(differing <= DIRT * by_chance)

        return [
            name
            for name, profile in self.profiles.items()
            if name != key and is_shared(profile.numbered)
        ]

    def series(self, key: str | None) -> Series | None:
        foreign_key, left_out = (
            ForeignKey("", (key or "",), "", ()),
            [key, *self.shared(key)] if key else [],
        )
        rows = Rows({}, {"": self._size}, {foreign_key: self.profiles[key].numbered} if key else {})
        own = [profile for name, profile in self.profiles.items() if name not in left_out]
        return series_of(rows, "", [foreign_key] if key else [None], own)


def _looks_like_an_id(column: Profile) -> bool:
    if column.is_number and len(column.column.pieces) == 1:
        low, high = column.real.min(), column.real.max()
        is_calendar = high <= _CALENDAR or _YEARS[0] <= low <= high <= _YEARS[1]
        is_counted = high - low < _SPARSE * column.distinct or low >= _LONG_NUMBER
        name = column.name.casefold()
        is_named = _AN_ID.search(name) or _AN_EVENT.search(name)
        return bool(is_named or (is_counted and not is_calendar)) and not _A_PERIOD.search(name)
    return all(re.search(r"\d", cell) for cell in set(column.cells.tolist()))


def _has_rising_amount(series: Series, owners: Array) -> bool:
    """As bids and mileages rise with their dates."""
    earlier, later = neighbours(owners, series.ranks)
    amounts = (
        profile.real
        for profile in series.columns
        if profile.is_number and profile.distinct > _CALENDAR
    )
    is_dated = bool(series.order and series.order.is_date)
    return is_dated and any((own[later] > own[earlier]).all() for own in amounts)


def _numbers_lines(column: Profile, owners: Array) -> bool:
    """As 1, 2, 3 does, or 10, 20, 30."""
    if not column.is_number:
        return False
    earlier, later = neighbours(owners, column.real)
    steps = column.real[later] - column.real[earlier]
    return bool(not np.ptp(steps) and 0 <= column.real.min() <= steps[0] > 0)
