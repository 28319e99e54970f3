"""Dates and times. A moment is one number: months, days or seconds from 1970, or from midnight.

Each component has a role, mostly named as in `strftime`: Y y m b d o(rdinal suffix) j w(eekday),
G V u of an ISO week, and H I M S p.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, div, indices, mod, or_zero
from unseen.expressions.gregorian import (
    DAY,
    OF_DAYS,
    OF_SECONDS,
    ORDINALS,
    first_day,
    show_day,
    show_second,
    weekday,
)
from unseen.tables.encoders.blocks import block_of, in_a_row, texts_of
from unseen.tables.encoders.calendar_names import CalendarNames
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.pieces import Domains, Piece, Strings, between, looked_up, one_of

YEAR = {Kind.MONTH: 12, Kind.DAY: 365, Kind.SECOND: 365 * DAY}
"""About how many of each unit make one."""
WIDTHS = {"Y": 4, "G": 4, "j": 3, "u": 1}  # the others have 2
_PIVOT = 69  # as in POSIX, years of two digits run from 1969 to 2068
_LABELS = {"Y": "YYYY", "y": "YY", "m": "MM", "b": "Month", "d": "DD", "o": "th", "j": "DDD"}
_LABELS |= {"w": "Weekday", "G": "YYYY", "V": "WW", "u": "D"}
_LABELS |= {"H": "hh", "I": "hh", "M": "mm", "S": "ss", "p": "AM"}
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


@dataclass(frozen=True, eq=False)
class Component:
    role: str
    names: CalendarNames
    """Its format for each number."""

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names) if name is not None}

    @cached_property
    def _block(self) -> Array:
        return block_of([name or "?" for name in self.names])

    def has(self, numbers: Array) -> Array:
        return (numbers < len(self.names)) & self._named.take(numbers.astype(int), mode="clip")

    @cached_property
    def _named(self) -> Array:
        return np.array([name is not None for name in self.names])

    def format(self, numbers: Array) -> Array:
        return self._block.take(indices(numbers), axis=-1, mode="clip")


@dataclass(frozen=True)
class Reading:
    """One way to take some slots for a moment. A packed slot has several components."""

    components: Sequence[Sequence[Component]]
    year: int = 2001
    """Where none is written."""

    @cached_property
    def roles(self) -> str:
        return "".join(component.role for slot in self.components for component in slot)

    @cached_property
    def kind(self) -> Kind:
        if {*self.roles} & {*"HI"}:
            return Kind.SECOND
        return Kind.DAY if {*self.roles} & {*"djV"} else Kind.MONTH

    @property
    def dated(self) -> bool:
        return bool({*self.roles} & {*"mbjV"})

    def read(self, columns: Sequence[Strings]) -> Array:
        """NaN for what is no real moment, or has the wrong weekday."""
        parts: dict[str, Array] = {}
        for components, texts in zip(self.components, columns, strict=True):
            start = 0
            for component in components:
                stop = (
                    None if component is components[-1] else start + WIDTHS.get(component.role, 2)
                )
                own = [text[start:stop] for text in texts] if len(components) > 1 else texts
                parts[component.role], start = looked_up(component.numbers, own), stop or 0
        known = ~np.isnan(list(parts.values())).any(axis=0)
        values = self.joined({role: np.where(known, part, 1) for role, part in parts.items()})
        for role, part in parts.items():
            again = self.part(role, values)
            known &= part == (ORDINALS[again.astype(int)] if role == "o" else again)
        return np.where(known, values, np.nan)

    def format(self, values: Array) -> list[Array]:
        def formatted(component: Component) -> Array:
            numbers = self.part(component.role, values)
            return component.format(
                ORDINALS[numbers.astype(int)] if component.role == "o" else numbers
            )

        return [in_a_row(list(map(formatted, slot))) for slot in self.components]

    def part(self, role: str, values: Array) -> Array:
        if role in OF_SECONDS:
            return OF_SECONDS[role](mod(values, DAY))
        return OF_DAYS[role](self.days(values))

    def days(self, values: Array) -> Array:
        if self.kind is Kind.MONTH:
            return first_day(values)
        return div(values, DAY) if self.kind is Kind.SECOND else values

    def joined(self, parts: Mapping[str, Array]) -> Array:
        zero = np.zeros_like(next(iter(parts.values())))
        year = parts.get("Y", parts.get("G", zero + self.year))
        if "y" in parts:
            year = (parts["y"] - _PIVOT) % 100 + 1900 + _PIVOT
        months = 12 * (year - 1970) + parts.get("b", parts.get("m", zero + 1) - 1)
        if self.kind is Kind.MONTH:
            return months
        days = first_day(months) + parts.get("d", parts.get("j", zero + 1)) - 1
        if "V" in parts:  # the first week is the one with 4 January
            days += 3 - weekday(days + 3) + 7 * (parts["V"] - 1) + parts.get("u", zero + 1) - 1
        if self.kind is Kind.DAY:
            return days
        hours = parts["H"] if "H" in parts else parts["I"] % 12 + 12 * parts["p"]
        return self.dated * DAY * days + 3600 * hours + 60 * parts.get("M", 0) + parts.get("S", 0)


class Moment(Piece):
    """Where the examples allow several readings, a value must be real under them all."""

    def __init__(self, slots: Sequence[int], readings: Sequence[Reading], gaps: Strings) -> None:
        self.slots, self.readings, self.gaps = tuple(slots), readings, gaps
        self.reading = reading = readings[0]
        self.noun = "date" if reading.dated else "time"
        self.field = field = Field("", reading.kind, show=self._show)

        def part(name: str, role: str, size: int, **more: object) -> Field:
            return field.view(name, Kind.PART, lambda x: reading.part(role, x), size=size, **more)

        views = []
        if reading.dated:
            views += [part("year", "Y", 0), part("month", "m", 12)]
        if reading.dated and reading.kind is not Kind.MONTH:
            views += [
                part("day", "d", 31),
                part("day of year", "j", 0),
                part("days left in month", "e", 31),
            ]
            if {*reading.roles} & {*"YyG"}:
                views.append(part("weekday", "w", 7, show=lambda day: _WEEKDAYS[int(day)]))
        if reading.kind is Kind.SECOND:
            views += [part("hour", "H", 24), part("minute", "M", 60)]
            if reading.dated:
                views.append(field.view("date", Kind.DAY, reading.days, show=show_day))
        self.fields = [field, *views]

    def duplicate(self) -> "Moment":
        return Moment(self.slots, self.readings, self.gaps)

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        values = [reading.read(columns) for reading in self.readings]
        return values[:1], ~np.isnan(sum(values[1:], values[0]))

    def format(self, records: Records) -> list[Array]:
        return self.reading.format(records[self.field])

    def reads_back(self, records: Records) -> Array | None:
        """Its format may drop the seconds or the century, or lack the name of a month."""
        reading, values = self.reading, or_zero(records[self.field])
        if len(self.readings) > 1 or not {*reading.roles} <= {*"YmdHMS"}:
            return None
        parts = {role: reading.part(role, values) for role in reading.roles}
        named = (
            component.has(parts[component.role])
            for slot in reading.components
            for component in slot
        )
        return np.logical_and.reduce([reading.joined(parts) == values, *named])

    def notation(self, reading: Reading) -> str:
        labels = (
            "".join(_LABELS[component.role] for component in slot) for slot in reading.components
        )
        return "".join(map(str.__add__, labels, self.gaps))

    @property
    def ambiguity(self) -> str:
        """The formats that the examples leave open, if there are several."""
        variants = list(dict.fromkeys(map(self.notation, self.readings)))
        return " or ".join(variants) if len(variants) > 1 else ""

    def describe(self, domains: Domains) -> str:
        domain = domains[self.field]
        span = f"from {self._show(domain.low)} " + (
            "on" if domain.unbounded else f"to {self._show(domain.high)}"
        )
        return f"a {self.noun} {self.notation(self.reading)} {span}"

    def patterns(self, domains: Domains) -> list[str]:
        domain, reading = domains[self.field], self.reading
        ends = np.array([domain.low, domain.high])

        def pattern(component: Component) -> str:
            if component.role in "YG":
                return between(*texts_of(component.format(reading.part(component.role, ends))))
            numbers = range(len(component.names))
            if component.role == "y":
                first, last = reading.part("Y", ends).astype(int)
                return one_of(
                    texts_of(component.format(np.arange(first, min(last, first + 99) + 1) % 100))
                )
            return one_of([name for number in numbers if (name := component.names[number])])

        patterns = ["".join(map(pattern, slot)) for slot in reading.components]
        low, high = (
            "".join(map(str.__add__, end, self.gaps))
            for end in zip(*map(texts_of, reading.format(ends)), strict=True)
        )
        padded = all(
            len({*map(len, component.numbers)}) == 1
            for slot in reading.components
            for component in slot
        )
        if padded and reading.roles in "YmdHMS" and "\u2026" not in low:  # so it sorts as text
            patterns[0] = f"(?={between(low, high)}){patterns[0]}"
        return patterns

    def is_exact(self, domains: Domains) -> bool:
        return False

    def _show(self, value: float) -> str:
        reading = self.reading
        text = show_second(
            DAY * reading.days(np.array(value)) + (reading.kind is Kind.SECOND) * (value % DAY)
        )
        start = 11 if not reading.dated else 0 if {*reading.roles} & {*"YyG"} else 5
        return text[start : {Kind.MONTH: 7, Kind.DAY: 10}.get(reading.kind)]
