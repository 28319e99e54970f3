"""Calendars across fields: a date in three columns, an age, and arithmetic on the clock."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import permutations, product

from unseen.records.fields import Array, Field, Kind, Records, div, mod
from unseen.records.gregorian import DAY, first_day, month_of, show_day, show_second
from unseen.rules.base import Facts, Rule, apart

_MINUTES = 24 * 60
_SUPPORT = 8
_LEAP_YEAR = 2000


@dataclass(eq=False)
class RealDate(Rule):
    year: Field | None
    month: Field
    day: Field

    def __post_init__(self) -> None:
        self.fields = tuple(one for one in (self.year, self.month, self.day) if one)

    def holds(self, records: Records) -> Array:
        year = records[self.year] if self.year else _LEAP_YEAR
        month = records[self.month]
        return ~(_days(year, month, records[self.day]) >= _days(year, month + 1, 1))

    def __str__(self) -> str:
        return f"{', '.join(one.name for one in self.fields)} make a real date"


def _whole_years(start: Array, end: Array) -> Array:
    def position(days: Array) -> Array:
        return 32 * month_of(days) + days - first_day(month_of(days))

    return (position(end) - position(start)) // (12 * 32)


_AGES: Mapping[str, Callable[[Array, Array], Array]] = {
    "whole years": _whole_years,
    "whole years of 365.25 days": lambda start, end: (end - start) // 365.25,
    "whole years of 365 days": lambda start, end: (end - start) // 365,
    "whole months": lambda start, end: month_of(end) - month_of(start),
}


@dataclass(eq=False)
class Age(Rule):
    age: Field
    start: Field
    end: Field
    way: str

    def __post_init__(self) -> None:
        self.fields, self.target = (self.age, self.start, self.end), self.age

    def solved(self, records: Records) -> dict[Field, Array]:
        return {self.age: _AGES[self.way](records[self.start], records[self.end])}

    def holds(self, records: Records) -> Array:
        return ~(abs(self.solved(records)[self.age] - records[self.age]) > 0)

    def __str__(self) -> str:
        return f"{self.age.name} = {self.way} from {self.start.name} to {self.end.name}"


@dataclass(eq=False)
class ClockFace(Rule):
    field: Field

    def __post_init__(self) -> None:
        self.fields = (self.field,)

    def holds(self, records: Records) -> Array:
        return ~(mod(records[self.field], 100) >= 60)

    def __str__(self) -> str:
        return f"{self.field.name} is a time hhmm"


@dataclass(eq=False)
class ClockSum(Rule):
    end: Field
    start: Field
    minutes: Field

    def __post_init__(self) -> None:
        self.fields, self.target = (self.end, self.start, self.minutes), self.end

    def solved(self, records: Records) -> dict[Field, Array]:
        minutes = mod(_minutes(self.start, records) + records[self.minutes], _MINUTES)
        clock = minutes + 40 * div(minutes, 60) if self.end.kind is Kind.NUMBER else 60 * minutes
        return {self.end: clock}

    def holds(self, records: Records) -> Array:
        gap = _minutes(self.end, records) - _minutes(self.start, records) - records[self.minutes]
        return ~(mod(gap, _MINUTES) > 0)

    def __str__(self) -> str:
        return f"{self.end.name} = {self.start.name} + {self.minutes.name} minutes, by the clock"


def learn(facts: Facts) -> None:
    numbers = [one for one in facts.related(Kind.NUMBER) if not one.places]
    _dates(facts, numbers)
    dates = facts.related(Kind.DAY)
    ages = [one for one in numbers if facts.span(one)[0] >= 0 and facts.width(one) < 1500]
    for age, (start, end) in product(ages, permutations(dates, 2)):
        if apart(age, start, end):
            next((way for way in _AGES if _holds(facts, Age(age, start, end, way))), None)
    clocks = [one for one in facts.related(Kind.SECOND) if _within(facts, one, 0, DAY)]
    for one in numbers:
        plausible = _within(facts, one, 0, 2400) and facts.width(one) >= 300
        if plausible and facts.distinct(one) >= 12 and _holds(facts, ClockFace(one)):
            clocks.append(one)
    for (end, start), minutes in product(permutations(clocks, 2), numbers):
        if apart(end, start, minutes):
            _holds(facts, ClockSum(end, start, minutes))


def _dates(facts: Facts, numbers: list[Field]) -> None:
    whole = (one for one in facts.schema.fields if one.kind is Kind.NUMBER and not one.places)
    years = [one for one in whole if one.related and _within(facts, one, 1700, 2200)]
    months = [one for one in numbers if _within(facts, one, 1, 12)]
    days = [one for one in numbers if _within(facts, one, 1, 31) and facts.span(one)[1] >= 28]
    hours = [one for one in numbers if _within(facts, one, 0, 23)]
    for month, day in product(months, days):
        year = next(
            (one for one in [*years, None] if facts.judge(RealDate(one, month, day), 1)), None
        )
        if year and facts.span(month)[1] >= 10:
            name = f"{year.name}-{month.name}-{day.name}"
            date = Field(
                name, Kind.DAY, day.column, show_day, sources=(year, month, day), compute=_days
            )
            facts.views.append(date)
            for hour in hours if facts.related(Kind.SECOND) else ():
                if apart(hour, date):
                    facts.views.append(
                        Field(
                            f"{name} {hour.name}",
                            Kind.SECOND,
                            day.column,
                            show_second,
                            sources=(date, hour),
                            compute=_seconds,
                        )
                    )


def _holds(facts: Facts, rule: Rule) -> bool:
    """A few rows rule out most proposals."""
    head = Records(0, {one: facts.records[one][:40] for one in rule.fields})
    return (~rule.holds(head)).sum() <= facts.slack and facts.judge(rule, _SUPPORT)


def _within(facts: Facts, one: Field, least: float, most: float) -> bool:
    low, high = facts.span(one)
    return least <= low <= high <= most


def _days(year: Array | int, month: Array, day: Array | int) -> Array:
    return first_day(12 * (year - 1970) + month - 1) + day - 1


def _seconds(days: Array, hours: Array) -> Array:
    return DAY * days + 3600 * hours


def _minutes(clock: Field, records: Records) -> Array:
    values = records[clock]
    return div(values, 100) * 60 + mod(values, 100) if clock.kind is Kind.NUMBER else values / 60
