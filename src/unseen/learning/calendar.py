"""Calendars across fields: a date or a moment in several columns, an age, and a time hhmm."""

from itertools import compress, permutations, product

import numpy as np

from unseen.expressions.arrays import present
from unseen.expressions.gregorian import add_months, show_day, show_second
from unseen.expressions.parsing import template
from unseen.learning.facts import Facts, apart
from unseen.model.rules.conditions import formula
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.fields import Field, Kind, defined
from unseen.tables.encoders.moments import Moment

AGES = {
    "whole years": "whole_years(a, b)",
    "whole years of 365.25 days": "floor((b - a) / 365.25)",
    "whole years of 365 days": "floor((b - a) / 365.0)",
    "whole months": "month_of(b) - month_of(a)",
}
_SUPPORT = 8  # a rule is enforced once this many examples support it
_FEW_ROWS = 40  # a possible age is compared with the dates on this many rows first
_LEAP_YEAR = 2000


def real_date(year: Field | None, month: Field, day: Field) -> Rule:
    sql = "days_of(y, m, d) < days_of(y, m + 1, 1)"
    fields = tuple(part for part in (year, month, day) if part)
    text = f"{', '.join(field.name for field in fields)} make a real date"
    return Rule(Family.REAL_DATE, template(sql, y=year or _LEAP_YEAR, m=month, d=day), fields, text)


def age(result: Field, start: Field, end: Field, way: str) -> Rule:
    text = f"{result.name} = {way} from {start.name} to {end.name}"
    return formula(Family.AGE, result, [start, end], template(AGES[way], a=start, b=end), text)


def clock_face(field: Field) -> Rule:
    text = f"{field.name} is a time hhmm"
    return Rule(Family.CLOCK, template("x % 100 < 60", x=field), (field,), text)


def date_view(year: Field, month: Field, day: Field) -> Field:
    name = f"{year.name}-{month.name}-{day.name}"
    days = template("days_of(y, m, d)", y=year, m=month, d=day)
    return defined(name, Kind.DAY, day.column, days, show=show_day)


def hour_view(date: Field, hour: Field) -> Field:
    name, seconds = f"{date.name} {hour.name}", template("86400 * d + 3600 * h", d=date, h=hour)
    return defined(name, Kind.SECOND, date.column, seconds, show=show_second)


def moment_view(date: Field, time: Field) -> Field:
    name, seconds = f"{date.name} at {time.name}", template("86400 * d + t", d=date, t=time)
    return defined(name, Kind.SECOND, date.column, seconds, show=show_second)


def learn(facts: Facts) -> None:
    _moments(facts)
    numbers = [field for field in facts.related(Kind.NUMBER) if not field.places]
    _dates(facts, numbers)
    dates = facts.related(Kind.DAY)
    ages = [
        number for number in numbers if facts.span(number)[0] >= 0 and facts.width(number) < 1500
    ]
    values = facts.sample(ages, _FEW_ROWS) if ages else None
    for start, end in permutations(dates if ages else (), 2):
        days = (facts.records[end] - facts.records[start])[:_FEW_ROWS, None]
        # An age is within one of the days over the length of a year, or of a month.
        far = [(abs(days / length - values) > 1.2).sum(axis=0) for length in (365.25, 30.44)]
        for result in compress(ages, np.minimum(*far) <= facts.slack):
            dated = present(facts.records[end] + facts.records[start] + facts.records[result])
            is_age = apart(result, start, end) and facts.records[result][dated].any()
            if is_age and not _is_term(facts, result, start, end):
                for way in AGES:
                    if _holds(facts, age(result, start, end, way)):
                        break
    for field in numbers:
        plausible = _within(facts, field, 0, 2400) and facts.width(field) >= 300
        if plausible and facts.distinct(field) >= 12:
            _holds(facts, clock_face(field))


def _moments(facts: Facts) -> None:
    """A time of day makes one moment with the date beside it, if there is another to compare."""
    pieces = (column.scalar for column in facts.encoder.own)
    moments = [own for own in pieces if isinstance(own, Moment) and facts.distinct(own.field) > 1]
    dates = [own.field for own in moments if own.field.kind is Kind.DAY]
    times = [own.field for own in moments if not own.reading.dated]
    stamps = [own for own in moments if own.reading.dated and own.field.kind is Kind.SECOND]
    if len(dates) == len(times):
        pairs = list(zip(dates, times, strict=True))
    else:
        pairs = [
            (day, time) for day, time in product(dates, times) if time.column == day.column + 1
        ]
    if len(pairs) + len(stamps) > 1:
        facts.views += (moment_view(*pair) for pair in pairs if facts.unbounded.isdisjoint(pair))


def _dates(facts: Facts, numbers: list[Field]) -> None:
    whole = (
        field for field in facts.encoder.fields if field.kind is Kind.NUMBER and not field.places
    )
    years = [field for field in whole if field.related and _within(facts, field, 1700, 2200)]
    months = [field for field in numbers if _within(facts, field, 1, 12)]
    days = [
        field for field in numbers if _within(facts, field, 1, 31) and facts.span(field)[1] >= 28
    ]
    hours = [field for field in numbers if _within(facts, field, 0, 23)]
    for month, day in product(months, days):
        year = next(
            (year for year in [*years, None] if facts.judge(real_date(year, month, day), 1)), None
        )
        if year and facts.span(month)[1] >= 10:
            facts.views.append(date := date_view(year, month, day))
            if facts.related(Kind.SECOND):
                for hour in hours:
                    if apart(hour, date):
                        facts.views.append(hour_view(date, hour))


def _is_term(facts: Facts, length: Field, start: Field, end: Field) -> bool:
    """Whether `end` is `start` plus exactly `length` months or years, as in a lease.

    If so, the end follows from the length, and the length must not be learnt as an age.
    """
    records = facts.first
    ends = (add_months(records[start], months * records[length]) for months in (1, 12))
    misses = min((abs(own - records[end]) > 0).sum() for own in ends)
    return bool(misses <= facts.dirt_among(records.count))


def _holds(facts: Facts, rule: Rule) -> bool:
    """Tests a few rows first, since those rule out most proposals."""
    return (~rule.holds(facts.head)).sum() <= facts.slack and facts.judge(rule, _SUPPORT)


def _within(facts: Facts, field: Field, least: float, most: float) -> bool:
    low, high = facts.span(field)
    return least <= low <= high <= most
