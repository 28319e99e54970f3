"""A column of a CSV file as Python's values, and back in the same format."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from unseen.connectors.files.json_rows import as_text
from unseen.tables.table import Declared

_NUMBER = re.compile(r"(?:0|-?[1-9]\d{0,17})|-?(?:0|[1-9]\d*)\.\d+", re.ASCII)
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+)?[eE][-+]\d\d", re.ASCII)
_SPACES = " \u00a0\u202f'"  # which group thousands whatever the decimal mark is
_NULLS = {"", "NULL", r"\N"}
# Among words these could be words, as NA is Namibia.
_NULLS_AMONG_NUMBERS = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "None"}


@dataclass(frozen=True)
class CsvValues:
    nulls: tuple[str, ...] = ("",)
    """The texts that stand for no value, the commonest first."""
    is_number: bool = False
    point: str = "."
    mark: str = ""
    """Between thousands."""
    places: int = 0
    """The decimals that even a whole number has, as in 13.0."""
    exponent: str = ""
    """In scientific notation, its letter."""

    @classmethod
    def of(cls, cells: Sequence[str], delimiter: str, declared: Declared) -> "CsvValues":
        counts = Counter(cells)

        def nulls(known: set[str]) -> tuple[str, ...]:
            return tuple(text for text, _ in counts.most_common() if text in known) or ("",)

        filled = counts.keys() - _NULLS - _NULLS_AMONG_NUMBERS
        exponent = next(
            (letter for letter in "eE" if filled and all(letter in text for text in filled)), ""
        )
        mantissas = [text.partition(exponent)[0] for text in filled] if exponent else filled
        if filled:
            for point, mark in _styles(delimiter, declared):
                own = cls(nulls(_NULLS | _NULLS_AMONG_NUMBERS), True, point, mark, 0, exponent)
                if all(map(own._is_number, filled)):
                    return replace(
                        own, places=min(len(text.partition(point)[2]) for text in mantissas)
                    )
        return cls(nulls(_NULLS))

    def read(self, cells: Sequence[str]) -> list[Any]:
        parse = self._number if self.is_number else str
        return [None if cell in self.nulls else parse(cell) for cell in cells]

    def written(self, values: Sequence[Any]) -> list[str]:
        plain = self.point == "." and not (self.places or self.mark or self.exponent)

        def text(value: Any) -> str:
            is_number = type(value) in (int, float, Decimal)
            return self._formatted(value) if is_number and not plain else as_text(value)

        return [self.nulls[0] if value is None else text(value) for value in values]

    def _is_number(self, text: str) -> bool:
        """Only if it can be written again as it was, so that 007 stays text."""
        if self.exponent:
            return bool(_SCIENTIFIC.fullmatch(self._plain(text)))
        if not _NUMBER.fullmatch(self._plain(text)):
            return False
        return (self.point, self.mark) == (".", "") or self._formatted(self._number(text)) == text

    def _plain(self, text: str) -> str:
        return (text.replace(self.mark, "") if self.mark else text).replace(self.point, ".")

    def _number(self, text: str) -> int | Decimal:
        plain = f"{Decimal(self._plain(text)):f}" if self.exponent else self._plain(text)
        return Decimal(plain) if "." in plain else int(plain)

    def _formatted(self, value: float | Decimal) -> str:
        number, ending = Decimal(str(value)), ""
        if self.exponent:
            power = number.adjusted() if number else 0
            number, ending = number.scaleb(-power).normalize(), f"{self.exponent}{power:+03}"
        whole, _, decimals = f"{number:,f}".partition(".")
        decimals = decimals.ljust(self.places, "0")
        return whole.replace(",", self.mark) + (self.point + decimals if decimals else "") + ending


def _styles(delimiter: str, declared: Declared) -> list[tuple[str, str]]:
    """The decimal marks that such a file may have, each with a mark between thousands."""
    english = [(".", mark) for mark in ["", *_SPACES, *([","] if delimiter == "," else [])]]
    german = [(",", mark) for mark in ["", *_SPACES, "."]]
    if delimiter != ";":
        return english
    return german if declared.grouped else english + german
