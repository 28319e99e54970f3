"""Ids that begin with the time of their making: UUIDs of version 7, ULIDs and MongoDB's ids."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, or_zero, present
from unseen.expressions.gregorian import show_second
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.pieces import Domains, Piece, Strings

_HEX, _CROCKFORD = "0123456789abcdef", "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_FEWEST = 12  # fewer random codes may all look like recent times by chance
_EARLIEST, _LATEST = 1_104_537_600, 2_524_608_000  # 2005 and 2050


class Scheme(NamedTuple):
    pattern: str
    stamp: str
    """The form of the time, with # for each digit."""
    digits: str
    ticks: int
    """In a second."""


SCHEMES = {
    "uuid": Scheme(r"#{8}-#{4}-7#{3}-[89abAB]#{3}-#{12}", "########-####", _HEX, 1000),
    "ulid": Scheme(r"#{26}", "#" * 10, _CROCKFORD, 1000),
    "object id": Scheme(r"#{24}", "#" * 8, _HEX, 1),
}


class Stamp(Piece):
    """The time is a field like any other, so it can keep its gap from the row's other times."""

    noun = "time"

    def __init__(self, index: int, scheme: str, is_upper: bool) -> None:
        self.slots, self.scheme, self.is_upper = (index,), scheme, is_upper
        _, self.form, digits, self._ticks = SCHEMES[scheme]
        self._digits = digits.upper() if is_upper else digits.lower()
        self._pattern = re.compile(self.form.replace("#", f"[{self._digits}]"))
        self.fields = [Field("", Kind.SECOND, show=show_second)]
        if self._ticks > 1:
            self.fields.append(Field("milliseconds()", Kind.NUMBER, related=False))

    def duplicate(self) -> "Stamp":
        return Stamp(self.slots[0], self.scheme, self.is_upper)

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        plain = str.maketrans(
            self._digits, "0123456789abcdefghijklmnopqrstuv"[: len(self._digits)], "-"
        )
        ticks = np.array(
            [
                int(text.translate(plain), len(self._digits))
                if self._pattern.fullmatch(text)
                else np.nan
                for text in columns[0]
            ],
            float,
        )
        return [*np.divmod(ticks, self._ticks)][: len(self.fields)], present(ticks)

    def format(self, records: Records) -> list[Array]:
        seconds, *rest = (or_zero(records[field]).astype(np.int64) for field in self.fields)
        ticks, rows = seconds * self._ticks + sum(rest), []
        digits = np.frombuffer(self._digits.encode(), np.uint8)
        for char in reversed(self.form):
            if char == "#":
                ticks, last = np.divmod(ticks, len(digits))
            rows.append(digits[last] if char == "#" else np.full(len(ticks), ord(char), np.uint8))
        return [np.array(rows[::-1])]

    def describe(self, domains: Domains) -> str:
        domain = domains[self.fields[0]]
        return f"a time from {show_second(domain.low)[:10]} to {show_second(domain.high)[:10]}"

    def patterns(self, domains: Domains) -> list[str]:
        return [self._pattern.pattern]

    def is_exact(self, domains: Domains) -> bool:
        return False


def stamp_in(texts: Strings) -> Stamp | None:
    """If all the texts are ids of one scheme, and of likely times."""
    if len({*texts[: 4 * _FEWEST]}) < _FEWEST:
        return None
    for name in SCHEMES:
        for is_upper in False, True:
            digits = SCHEMES[name].digits.upper() if is_upper else SCHEMES[name].digits.lower()
            if all(
                map(re.compile(SCHEMES[name].pattern.replace("#", f"[{digits}]")).fullmatch, texts)
            ):
                stamp = Stamp(0, name, is_upper)
                seconds = stamp.read([[text[: len(stamp.form)] for text in texts]])[0][0]
                if seconds.min() >= _EARLIEST and seconds.max() <= _LATEST:
                    return stamp
    return None
