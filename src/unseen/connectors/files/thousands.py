"""Whether the point in 24.680 marks decimals or thousands, in a file split by semicolons.

Spreadsheets use semicolons where the comma is the decimal mark, and there the point groups digits.
"""

import re
from collections.abc import Mapping, Sequence

from unseen.errors import warn
from unseen.messages import listed, quoted

_DIGIT = re.compile("[0-9]")
_GROUPED = re.compile(r"-?(?:0|[1-9]\d{0,2}(?:\.\d{3})*)", re.ASCII)
_WITH_POINT = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"-?\d[\d.]*(?:,\d+)?", re.ASCII)


def grouped_columns(
    columns: Mapping[str, Sequence[str]], wanted: Sequence[str], source: str
) -> list[str]:
    """Those of the wanted whose points group thousands. All of the file's columns are evidence."""
    numbers = {
        name: [cell.strip() for cell in dict.fromkeys(cells) if _DIGIT.search(cell)]
        for name, cells in columns.items()
    }

    def having(pattern: re.Pattern[str], mark: str) -> set[str]:
        return {
            name
            for name, texts in numbers.items()
            if all(map(pattern.fullmatch, texts)) and mark in "".join(texts)
        }

    grouped = having(_GROUPED, ".")
    if not having(_WITH_COMMA, ","):
        decimal_points = having(_WITH_POINT, ".") - grouped
        # A column of decimals has one point in every number but 0.
        evident = {
            name
            for name in grouped
            if any(text.count(".") != 1 for text in {*numbers[name]} - {"0"})
        }
        if decimal_points:
            return []
        if not evident and (doubtful := [name for name in wanted if name in grouped]):
            sample = next(text for text in numbers[doubtful[0]] if "." in text)
            warn(
                f"{source} is split by semicolons, so in {listed(doubtful)} a number such as "
                f"{quoted(sample)} was read as {sample.replace('.', '')}; if it has decimals, "
                f"write it as {sample.replace('.', ',')}"
            )
    return [name for name in wanted if name in grouped]
