"""Finding dates and times among a layout's slots.

Each slot gets one character, so that formats can be written as regexes over a layout's *sketch*:
a digit for so many digits (C for 12 and E for 14), n for one or two, # for other numbers; b, w, p
and o for names; T and W for themselves, k for other letters that never vary, and x for the rest.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product

import numpy as np

from unseen.tables.encoders.calendar_names import CalendarNames, names_for
from unseen.tables.encoders.fields import Kind
from unseen.tables.encoders.moments import WIDTHS, Component, Moment, Reading
from unseen.tables.encoders.slots import Slot

_SMALL, _GAP = "([12n])", "[-/.,: k]{1,3}"
_LOOSE = f"(?:{_GAP})?"
_ALONE = r"(?<![\d#n][-/.])"  # so no part of an address or a version is taken for a date
# Each date has its possible roles, one for each group. An absent group's role is dropped.
_DATES = {
    f"(4){_GAP}{_SMALL}{_GAP}{_SMALL}": ["Y m d"],
    f"{_SMALL}{_GAP}{_SMALL}{_GAP}(4)": ["d m Y", "m d Y"],
    rf"{_ALONE}{_SMALL}(?:-(?=.-)|/(?=./)|\.(?=.\.)){_SMALL}.(2)(?!\.[\dn#])": [
        "d m y",
        "m d y",
        "y m d",
    ],
    f"{_SMALL}(o)?(?:{_GAP}){{0,2}}(b)(?:{_GAP}){{0,2}}(4)": ["d o b Y"],
    f"(b){_LOOSE}{_SMALL}(o)?{_GAP}(4)": ["b d o Y"],
    f"(4){_LOOSE}(b){_LOOSE}{_SMALL}": ["Y b d"],
    f"{_SMALL}{_LOOSE}(b){_LOOSE}(2)(?!:)": ["d b y"],
    f"(b){_LOOSE}{_SMALL}[-/, ]+(2)(?!:)": ["b d y"],
    "(4)-?W(2)(?:-(1))?": ["G V u"],
    "(4)W(3)": ["G Vu"],
    "(8)": ["Ymd", "dmY", "mdY"],
    "(6)": ["ymd", "dmy", "mdy", "Ym"],
    "(7)": ["Yj"],
    "(5)": ["yj"],
    "(C)": ["YmdHM", "ymdHMS"],
    "(E)": ["YmdHMS"],
    f"(b){_LOOSE}(4)": ["b Y"],
    f"(4){_LOOSE}(b)": ["Y b"],
    f"{_SMALL}(o)?(?:{_GAP}){{0,2}}(b)": ["d o b"],
    f"(b){_LOOSE}{_SMALL}(o)?": ["b d o"],
    "(b)[-/' ]+(2)": ["b y"],
    f"{_ALONE}(4)[-.](3)": ["Y j"],
    f"{_ALONE}(4)[-/k]{_SMALL}": ["Y m"],
    f"{_ALONE}{_SMALL}[-/.](4)": ["m Y"],
}
_HALF = r"(?:[.,][\d#])?(?: ?(p))?"  # behind any fraction of a second, which is a piece of its own
_CLOCK = f"(?:(p) ?)?{_SMALL}%s(2)(?:%s(2))?{_HALF}"
_TIMES = {_CLOCK % (":", ":"): "p H M S p", f"{_SMALL} ?(p)": "H p"}
_TIMES_AFTER_A_DATE = {
    **_TIMES,
    f"(?:(p) ?)?{_SMALL}(?:[-.]|k ?)([2n])(?:(?:[-.]|k ?)([2n]))?{_HALF}": "p H M S p",
    "(?<=[T_ -])(6)": "HMS",
    "(?<=T)(4)": "HM",
}
_TO_TIME = re.compile(r"[-/.,:_ kT]{0,5}(?:\(w\) ?)?")
_WEEKDAY_BEFORE = re.compile(r"(w)(?:-k)?[., k]{1,5}$")
_WEEKDAY_AFTER = re.compile(r"[., k(\uff08]{1,4}(w)")
_YEAR_AFTER = re.compile(r"(?: [kxz])? (4)")
_EMBEDDED = {"Ymd": 8, "ymd": 6, "dmy": 6}
_RANGES = {
    "Y": (1, 9999), "G": (1, 9999), "y": (0, 99), "m": (1, 12), "d": (1, 31), "j": (1, 366),
    "V": (1, 53), "u": (1, 7), "H": (0, 23), "I": (1, 12), "M": (0, 59), "S": (0, 59),
}  # fmt: skip
_LIKELY_YEARS = 1700, 2200  # for digits that only this marks as a date
_TRIED_FIRST = 12

Roles = dict[int, str]


def with_dates_apart(slots: Sequence[Slot]) -> list[Slot]:
    """A date inside a longer run of digits gets a slot of its own."""
    parted = []
    for slot in slots:
        whole = (["YmdHMS", "YmdHM", "ymdHMS", "Ymd", "dmY", "mdY"]) if slot.form == "9" else []
        span = None
        if whole and slot.width > 8 and not any(_is_packed(slot, roles) for roles in whole):
            span = next(_embedded(slot), None)
        ends = sorted({0, *(span or ()), slot.width})
        parted += [slot.part(*pair, "9") for pair in pairwise(ends)] if span else [slot]
    return parted


def moments_in(slots: Sequence[Slot], tolerance: int) -> list[Moment]:
    """Those that at most `tolerance` examples break."""
    if not any(slot.form == "9" for slot in slots):
        return []
    sketch = "".join(_sketched(slots, index, tolerance) for index in range(len(slots)))
    found, start = [], 0
    while start < len(slots):
        moment = next(
            filter(None, (_moment(slots, ways, tolerance) for ways in _variants(sketch, start))),
            None,
        )
        if moment:
            found.append(moment)
            sketch = "".join("x" if at in moment.slots else part for at, part in enumerate(sketch))
        start += 1
    return found


def _variants(sketch: str, start: int) -> Iterator[list[Roles]]:
    """Each with the ways to read it, and fuller ones first."""
    for pattern, orders in _DATES.items():
        if not (date := re.compile(pattern).match(sketch, start)):
            continue
        for time, end in [*_times_after(sketch, date.end()), ({}, date.end())]:
            ways = [_roles(date, order) | time for order in orders]
            if time and "Y" not in orders[0].upper() and (year := _YEAR_AFTER.match(sketch, end)):
                ways = [way | _roles(year, "Y") for way in ways]
            weekday = _WEEKDAY_BEFORE.search(sketch, 0, start)
            weekday = weekday or _WEEKDAY_AFTER.match(sketch, date.end())
            if weekday and {*"".join(ways[0].values())} & {*"Yy"}:
                yield [way | _roles(weekday, "w") for way in ways]
            yield ways
    for pattern, order in _TIMES.items():
        if match := re.compile(pattern).match(sketch, start):
            yield [_roles(match, order)]


def _times_after(sketch: str, end: int) -> Iterator[tuple[Roles, int]]:
    gap = _TO_TIME.match(sketch, end)
    for pattern, order in _TIMES_AFTER_A_DATE.items():
        if gap and (match := re.compile(pattern).match(sketch, gap.end())):
            yield _roles(match, order), match.end()


def _roles(match: re.Match[str], order: str) -> Roles:
    roles = {match.start(at): role for at, role in enumerate(order.split(), 1) if match[at]}
    return (
        {at: role.replace("H", "I") for at, role in roles.items()}
        if "p" in roles.values()
        else roles
    )


def _moment(slots: Sequence[Slot], ways: list[Roles], tolerance: int) -> Moment | None:
    places = sorted(ways[0])
    own = [slots[place] for place in places]
    if all(slot.constant is not None for slot in own):
        return None
    readings = []
    for way, year in product(ways, (2001, 2000)):
        roles = [way[place] for place in places]
        if year == 2001 or not {*"".join(roles)} & {*"YyG"}:
            reading = Reading(
                [_components(*pair, own, tolerance) for pair in zip(own, roles, strict=True)], year
            )
            if _reads(reading, own, tolerance):
                readings.append(reading)
    if not readings:
        return None
    gaps = [
        "".join(slot.constant or "\u2026" for slot in slots[place + 1 : following])
        for place, following in zip(places, [*places[1:], 0], strict=True)
    ]
    return Moment(places, readings, gaps)


def _reads(reading: Reading, slots: Sequence[Slot], tolerance: int) -> bool:
    if len(set(reading.roles)) < len(reading.roles):
        return False
    for count in _TRIED_FIRST + tolerance, None:
        values = reading.read([slot.texts[:count] for slot in slots])
        real = values[values == values]
        if len(values) - len(real) > tolerance or not len(real):
            return False
    if not reading.dated or "b" in reading.roles or ("d" in reading.roles and len(slots) >= 3):
        return True
    years = reading.part("Y", real)
    # Digits that vary only within a month, or with no day within a year, are as well a number.
    coarse = reading.part("m", real) if "d" in reading.roles else years
    varied = (
        np.ptp(coarse) > 0
        or "V" in reading.roles
        or reading.kind is Kind.SECOND
        or reading.roles == "Ymd"
    )
    return bool(varied and _LIKELY_YEARS[0] <= years.min() and years.max() <= _LIKELY_YEARS[1])


def _components(slot: Slot, roles: str, peers: Sequence[Slot], tolerance: int) -> list[Component]:
    if roles in ("b", "w", "p", "o"):
        return [Component(roles, _names(slot, roles, tolerance) or ())]
    if len(roles) > 1 or roles in WIDTHS:
        return [_numeric(role, "0") for role in roles]
    padding = _padding(slot)
    if padding is None and all(peer.form == "9" and _padding(peer) != "" for peer in peers):
        padding = "0"
    return [_numeric(roles, "0" if roles in "yMS" and padding is None else padding)]


def _padding(slot: Slot) -> str | None:
    """None where no example has a number below ten."""
    short = [
        (count, text[:-1]) for text, count in slot.counts.items() if text[:-1] in ("", "0", " ")
    ]
    return max(short, default=(0, None))[1]


@cache
def _numeric(role: str, padding: str | None) -> Component:
    low, high = _RANGES[role]
    if padding is None:  # no example has a single digit, so its format is unknown
        low = max(low, 10)
    width = WIDTHS.get(role, 2) if padding else 0
    return Component(
        role, [None] * low + [str(n).rjust(width, padding or " ") for n in range(low, high + 1)]
    )


def _names(slot: Slot, role: str, tolerance: int) -> CalendarNames | None:
    if role != "o":
        return names_for(role, slot.counts, tolerance)
    suffixes = (["th", "st", "nd", "rd"], ["TH", "ST", "ND", "RD"])
    return next((suffix for suffix in suffixes if slot.counts.keys() <= {*suffix}), None)


def _sketched(slots: Sequence[Slot], index: int, tolerance: int) -> str:
    slot = slots[index]
    if slot.form == "9":
        if not slot.width:
            return "n" if sum(len(text) > 2 for text in slot.texts) <= tolerance else "#"
        return {12: "C", 14: "E"}.get(slot.width, str(slot.width) if slot.width < 10 else "#")
    if slot.form not in "awz":
        return " " if slot.form.isspace() else slot.form.replace("#", "x")
    if slot.constant in ("T", "W"):
        return slot.constant
    if slot.form == "a" and any(map(_may_be_dated, slots[max(index - 6, 0) : index + 7])):
        # A word that never varies, such as de or the sign for month, is more likely to join parts.
        roles = "bwpo" if slot.constant is None else ("bpo" if len(slot.constant) > 1 else "") + "p"
        for role in roles:
            if _names(slot, role, tolerance):
                return role
    return "k" if slot.constant is not None else "z" if slot.form == "z" else "x"


def _may_be_dated(slot: Slot) -> bool:
    """Whether it could be a day, an hour or a year. Names are looked up only beside one."""
    odd = (
        count
        for text, count in slot.counts.items()
        if not re.fullmatch(r"[ \d]?\d|[12]\d{3}", text)
    )
    return slot.form == "9" and sum(odd) <= slot.tolerance + len(slot.texts) // 10


def _is_packed(slot: Slot, roles: str) -> bool:
    fits = slot.width == sum(WIDTHS.get(role, 2) for role in roles)
    return fits and _reads(
        Reading([[_numeric(role, "0") for role in roles]]), [slot], slot.tolerance
    )


def _embedded(slot: Slot) -> Iterator[tuple[int, int]]:
    """A full year marks a date anywhere. With two digits for it, only the ends are tried."""
    head = Slot(slot.pattern, "9", slot.texts[: _TRIED_FIRST + slot.tolerance], slot.tolerance)
    for roles, width in _EMBEDDED.items():
        last = slot.width - width
        for start in range(last + 1) if "Y" in roles else (0, last):
            months = head.part(start + width - 4, start + width - 2, "9").texts
            if sum(not "01" <= month <= "12" for month in months) <= slot.tolerance:
                part = slot.part(start, start + width, "9")
                if part.constant is None and _is_packed(part, roles):
                    yield start, start + width
