"""Names of months, weekdays and halves of the day. Those beyond English come from Babel."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_HALVES = "am pm", "a p", "上午 下午", "午前 午後", "오전 오후"
_LANGUAGES = "de fr es it pt nl pl sv da nb fi cs ru uk el hu ro tr zh ja ko"

CalendarNames = Sequence[str | None]
"""By number from 0. None stands where the examples leave the format open."""


def names_for(role: str, counts: Counter[str], tolerance: int) -> CalendarNames | None:
    """For the role b (month), w (weekday) or p (half of the day), if the words are such names."""
    if len(counts) > 12 + tolerance:
        return None
    # Babel takes a while to load, which the T or Z of a timestamp is not worth.
    one_letter = re.fullmatch("[A-Z]", "".join(counts))
    for tables in (_english, _foreign)[: 1 if one_letter else 2]:
        strangers = (word for word in counts if word.upper() not in _known(tables, role))
        if sum(map(counts.__getitem__, strangers)) > tolerance:
            continue
        fitting = [
            table
            for names in tables(role)
            for case in (str, str.lower, str.upper, str.capitalize)
            if (table := _fitted([case(name) for name in names], counts, tolerance))
        ]
        if fitting:
            return [part[0] if len(set(part)) == 1 else None for part in zip(*fitting, strict=True)]
    return None


@cache
def _known(tables: Callable[[str], Iterable[list[str]]], role: str) -> set[str]:
    """Every name and stem in capitals, so that most words are ruled out at once."""
    names = {name.upper() for table in tables(role) for name in table}
    return names | {re.split("[.-]", name)[0] for name in names}


def _fitted(names: list[str], counts: Counter[str], tolerance: int) -> CalendarNames | None:
    """A dot, as in janv., makes a layout of its own, which has only the names that take one."""
    if any("-" in word for word in counts) and counts.keys() <= {*names}:
        return names
    stems = [re.split("[.-]", name)[0] for name in names]
    if counts.total() - sum(counts[stem] for stem in set(stems)) > tolerance:
        return None
    endings = [name.removeprefix(stem) for name, stem in zip(names, stems, strict=True)]
    seen = {ending for stem, ending in zip(stems, endings, strict=True) if stem in counts}
    return [stem if end in seen else None for stem, end in zip(stems, endings, strict=True)]


def _english(role: str) -> Iterator[list[str]]:
    if role == "p":
        yield from map(str.split, _HALVES)
        return
    names = (_MONTHS if role == "b" else _WEEKDAYS).split()
    yield names
    yield [name[:3] for name in names]


@cache
def _foreign(role: str) -> list[list[str]]:
    if role == "p":
        return []
    from babel import Locale

    tables = (
        [[name[: 3 + (name == "September")] for name in _MONTHS.split()]] if role == "b" else []
    )
    for locale in map(Locale, _LANGUAGES.split()):
        for context in "format", "stand-alone":
            for width in "wide", "abbreviated":
                names = (locale.months if role == "b" else locale.days)[context][width]
                tables.append([names[number] for number in sorted(names)])
                # C libraries cut names to three letters.
                tables.append([name[:3] for name in tables[-1]])
    return [table for table in tables if len(set(table)) == len(table)]
