"""Dates of birth. Each moves to another day of its month, so that ages and codes still fit it."""

from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from random import Random

import numpy as np

from unseen.expressions.gregorian import DAY
from unseen.privacy.members import Member
from unseen.tables.encoders.column import Column, column_for
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.moments import Moment

_EPOCH = date(1970, 1, 1)
_NEARLY_ALL = 0.9
_FEWEST = 8  # rows that can show a date within a number
_DAYS = -700_000, 2_900_000  # since 1970: about those that Python's dates hold


def dates_in(texts: Sequence[str]) -> dict[str, int]:
    """For the texts that are dates or timestamps, the days since 1970."""
    column, found = column_for("", 0, texts, 0), dict[str, int]()
    arrays = column.read(texts).arrays if _date_fields(column) else {}
    for field, unit in _date_fields(column):
        days = zip(texts, (arrays[field] // unit).tolist(), strict=True)
        found |= {text: int(day) for text, day in days if _DAYS[0] < day < _DAYS[1]}
    return found


def _date_fields(column: Column) -> list[tuple[Field, int]]:
    """Those that make up a cell, each with how many of its units a day has."""
    found = []
    for layout in column.layouts.values():
        [first, *others] = [piece for piece in layout.pieces if piece.fields] or layout.pieces[:1]
        if isinstance(first, Moment) and first.reading.dated and first.field.kind is not Kind.MONTH:
            # A fraction or a zone may follow a time. After a bare date, digits may make it an id.
            if first.field.kind is Kind.SECOND:
                found.append((first.field, DAY))
            elif not others:
                found.append((first.field, 1))
    return found


class Births:
    """Of one member. `others` are the rest of its table."""

    def __init__(self, member: Member, others: Sequence[Member]) -> None:
        self._member, days = member, dates_in(member.distinct)
        self._old = {text: _EPOCH + timedelta(day) for text, day in days.items()}
        self.shifts: dict[str, int] = {}
        """By how many days each has moved."""
        self._limits = defaultdict[str, set[int]](set)
        """For each, the days of its month on which an age changes. It may not cross one."""
        for other in (other for other in others if other is not member and not other.kind):
            self._note_ages(other)

    def move(self, random_for: Callable[[str], Random]) -> None:
        real = {*self._old.values()}
        for text, old in self._old.items():
            days = [
                day
                for day in range(1, monthrange(old.year, old.month)[1] + 1)
                if all((day <= limit) == (old.day <= limit) for limit in self._limits[text])
            ]
            unused = [day for day in days if old.replace(day=day) not in real]
            others = unused or [day for day in days if day != old.day] or [old.day % 28 + 1]
            self.shifts[text] = random_for(text).choice(others) - old.day
            real.add(old + timedelta(self.shifts[text]))
        texts = self._member.distinct
        column, shifts = (
            column_for("", 0, texts, 0),
            np.array([self.shifts.get(text, 0) for text in texts]),
        )
        arrays = column.read(texts).arrays
        arrays |= {field: arrays[field] + shifts * unit for field, unit in _date_fields(column)}
        moved = zip(texts, column.format(Records(len(texts), arrays)), strict=True)
        self._member.new |= {text: new for text, new in moved if text in self.shifts}

    def within(self, numbers: Member) -> dict[str, tuple[str, set[int]]]:
        """If those hold the date: for each, itself with the new day, and the places of the date."""
        pairs = {
            number: born
            for row, number in numbers.by_row.items()
            if (born := self._member.by_row.get(row, "")) in self._old
        }
        tested = list(pairs.items())[:300]

        def places(modulus: int, part: Callable[[date], int]) -> list[int]:
            counts = Counter(
                at
                for number, born in tested
                for at in range(len(number) - 1)
                if number[at : at + 2].isdecimal()
                and int(number[at : at + 2]) % modulus == part(self._old[born])
            )
            return [
                at
                for at, count in counts.items()
                if count >= max(_FEWEST, _NEARLY_ALL * len(tested))
            ]

        # Some countries add 40 to a woman's day, or 20 or 50 to a month.
        days = places(40, lambda born: born.day)
        starts = days + places(20, lambda born: born.month) + places(50, lambda born: born.month)
        starts += places(100, lambda born: born.year % 100) + places(
            100, lambda born: born.year // 100
        )
        held, found = {at + offset for at in starts for offset in (0, 1)}, {}
        for number, born in pairs.items() if starts else ():
            new = number
            for at in (at for at in days if number[at : at + 2].isdecimal()):
                day = (int(number[at : at + 2]) + self.shifts[born]) % 100
                new = f"{new[:at]}{day:02}{new[at + 2 :]}"
            found[number] = new, held
        return found

    def _note_ages(self, other: Member) -> None:
        """An age is counted up to another date of the row, or up to one day for all rows."""
        pairs = [
            (born, text)
            for row, text in other.by_row.items()
            if (born := self._member.by_row.get(row, "")) in self._old
        ]
        if all(text.isdecimal() and len(text) <= 3 for _, text in pairs):
            self._note_one_day({born: self._old[born].year + int(text) for born, text in pairs})
        elif len(dates_in(other.sample(20))) > len(other.sample(20)) / 2:
            days = dates_in(other.distinct)
            for born, text in (pair for pair in pairs if pair[1] in days):
                if (then := _EPOCH + timedelta(days[text])).month == self._old[born].month:
                    self._limits[born].add(then.day)

    def _note_one_day(self, years: Mapping[str, int]) -> None:
        """The year of birth plus the age is one more for those whose birthday has passed."""
        if not years or max(years.values()) - min(years.values()) != 1:
            return
        latest = max(years.values())
        month, day = max(
            (self._old[born].month, self._old[born].day) for born in years if years[born] == latest
        )
        first = min(
            (self._old[born].month, self._old[born].day) for born in years if years[born] < latest
        )
        for born in years:
            if self._old[born].month == month:
                self._limits[born].add(day)
            if self._old[born].month == first[0]:
                self._limits[born].add(first[1] - 1)
