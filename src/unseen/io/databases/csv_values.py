"""A column of a CSV file as Python's values, and back in the same spelling."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from unseen.io.json_rows import as_text
from unseen.text_table import Declared

_NUMBER = re.compile(r"(?:0|-?[1-9]\d{0,17})|-?(?:0|[1-9]\d*)\.\d+", re.ASCII)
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

    @classmethod
    def of(cls, cells: Sequence[str], delimiter: str, declared: Declared) -> "CsvValues":
        """It has numbers only where they can be spelt again exactly as they were."""
        counts = Counter(cells)

        def nulls(known: set[str]) -> tuple[str, ...]:
            return tuple(text for text, _ in counts.most_common() if text in known) or ("",)

        filled = counts.keys() - _NULLS - _NULLS_AMONG_NUMBERS
        styles = [(".", "")] * (not declared.grouped) + [(",", ""), (",", ".")] * (delimiter == ";")
        for point, mark in styles if filled else ():
            places = min(len(text.partition(point)[2]) for text in filled)
            numbers = cls(nulls(_NULLS | _NULLS_AMONG_NUMBERS), True, point, mark, places)
            if all(map(numbers._spells, filled)):
                return numbers
        return cls(nulls(_NULLS))

    def read(self, cells: Sequence[str]) -> list[Any]:
        parse = self._number if self.is_number else str
        return [None if cell in self.nulls else parse(cell) for cell in cells]

    def written(self, values: Sequence[Any]) -> list[str]:
        plain = self.point == "." and not self.places
        return [
            self.nulls[0]
            if value is None
            else as_text(value)
            if plain or type(value) not in (int, float, Decimal)
            else self._spelt(value)
            for value in values
        ]

    def _spells(self, text: str) -> bool:
        if self.point == ".":
            return bool(_NUMBER.fullmatch(text))
        readable = _NUMBER.fullmatch(self._plain(text)) and (self.mark or "." not in text)
        return bool(readable) and self._spelt(self._number(text)) == text

    def _plain(self, text: str) -> str:
        return (text.replace(self.mark, "") if self.mark else text).replace(self.point, ".")

    def _number(self, text: str) -> int | Decimal:
        return Decimal(self._plain(text)) if self.point in text else int(self._plain(text))

    def _spelt(self, value: float | Decimal) -> str:
        whole, _, decimals = f"{Decimal(str(value)):,f}".partition(".")
        decimals = decimals.ljust(self.places, "0")
        return whole.replace(",", self.mark) + (self.point + decimals if decimals else "")
