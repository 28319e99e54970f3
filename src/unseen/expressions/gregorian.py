"""The calendar and the clock on arrays of months, days and seconds from 1970. NaN stays NaN."""

from collections.abc import Callable, Mapping

import numpy as np

from unseen.expressions.arrays import Array, div, indices, mod

DAY = 86_400
# The calendar repeats every 400 years, so tables of one cycle serve for all time.
_CYCLE_MONTHS, _CYCLE_DAYS = 4800, 146_097
_FIRST_DAYS = np.arange(_CYCLE_MONTHS + 1).astype("M8[M]").astype("M8[D]").astype(np.int32)
_MONTHS = np.arange(_CYCLE_MONTHS, dtype=np.int16).repeat(np.diff(_FIRST_DAYS))


def first_day(months: Array) -> Array:
    cycles = div(months, _CYCLE_MONTHS)
    return cycles * _CYCLE_DAYS + _FIRST_DAYS.take(indices(months - cycles * _CYCLE_MONTHS))


def month_of(days: Array) -> Array:
    cycles = div(days, _CYCLE_DAYS)
    return cycles * _CYCLE_MONTHS + _MONTHS.take(indices(days - cycles * _CYCLE_DAYS))


def days_of(year: Array | int, month: Array, day: Array | int) -> Array:
    return first_day(12 * (year - 1970) + month - 1) + day - 1


def month_start(days: Array, months: Array) -> Array:
    """The first day of the month that is so many later."""
    return first_day(month_of(days) + months)


def add_months(days: Array, months: Array) -> Array:
    """The same day of that month, or its last if it is shorter."""
    return np.minimum(month_start(days, months) + _day(days), month_start(days, months + 1)) - 1


def whole_years(start: Array, end: Array) -> Array:
    def position(days: Array) -> Array:
        return 32 * month_of(days) + days - first_day(month_of(days))

    return div(position(end) - position(start), 12 * 32)


def weekday(days: Array) -> Array:
    return mod(days + 3, 7)


def show_second(second: float | Array) -> str:
    return str(np.datetime64(int(second), "s")).replace("T", " ")


def show_day(day: float) -> str:
    return str(np.datetime64(int(day), "D"))


def _year(days: Array) -> Array:
    return div(month_of(days), 12) + 1970


def _day(days: Array) -> Array:
    return days - first_day(month_of(days)) + 1


def _day_of_year(days: Array) -> Array:
    return days - first_day(div(month_of(days), 12) * 12) + 1


ORDINALS = np.array([day % 10 * (day % 10 < 4 and day // 10 != 1) for day in range(32)])
"""For each day of a month, which of th, st, nd and rd it takes."""
OF_DAYS: Mapping[str, Callable[[Array], Array]] = {
    "Y": _year,
    "y": lambda days: mod(_year(days), 100),
    "m": lambda days: mod(month_of(days), 12) + 1,
    "b": lambda days: mod(month_of(days), 12),
    "d": _day,
    "o": _day,
    "e": lambda days: first_day(month_of(days) + 1) - days - 1,
    "j": _day_of_year,
    "w": weekday,
    "u": lambda days: weekday(days) + 1,
    # A week belongs to the year of its Thursday.
    "G": lambda days: _year(days + 3 - weekday(days)),
    "V": lambda days: div(_day_of_year(days + 3 - weekday(days)) - 1, 7) + 1,
}
OF_SECONDS: Mapping[str, Callable[[Array], Array]] = {
    "H": lambda seconds: div(seconds, 3600),
    "I": lambda seconds: mod(div(seconds, 3600) - 1, 12) + 1,
    "M": lambda seconds: mod(div(seconds, 60), 60),
    "S": lambda seconds: mod(seconds, 60),
    "p": lambda seconds: div(seconds, DAY / 2),
}
