"""Text that has other cells within it, as the id 10248-11 has an order's key and a product's, or
as a search vector has the words of its row.

Such a cell is not drawn. A new row takes its template's, with the new cells in place of the old.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.messages import listed_plainly
from unseen.tables.linked import Cells
from unseen.tables.table import OPAQUE

_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
OF_A_DATE: Mapping[str, Callable[[str], str]] = {
    "date": lambda text: text[:10].replace("-", ""),
    "year and month": lambda text: text[:7].replace("-", ""),
    "year": lambda text: text[:4],
    "short year": lambda text: text[2:4],
    "month": lambda text: text[5:7],
    "day": lambda text: text[8:10],
}

IN_JSON: Mapping[str, Callable[[str], str]] = {
    "as it is": lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    "lower": lambda text: json.dumps(text.lower(), ensure_ascii=False)[1:-1],
}
"""How a cell stands within one of a type of its own, such as JSON."""
CASES = {**IN_JSON, "plainly": lambda text: text if has_text(text) else ""}

Span = tuple[int, int]


class ReferencePart(NamedTuple):
    column: str
    way: str = ""
    """A key of `OF_A_DATE` or of `CASES`, a number to add such as +1000, a member of JSON that
    has the cell such as :id, or nothing.
    """

    def texts(self, cells: Cells) -> Array:
        own = cells[self.column]
        if self.way.startswith("+"):
            return np.array([str(int(cell) + int(self.way)) for cell in own], object)
        return (
            np.array([*map({**OF_A_DATE, **CASES}[self.way], own)], object)
            if self.way[:1].isalpha()
            else own
        )

    def __str__(self) -> str:
        if self.way[:1] in ("+", ":"):
            return f"{self.column} {'+' if self.way[0] == '+' else 'as'} {self.way[1:]}"
        return f"the {self.way} of {self.column}" if self.way in OF_A_DATE else self.column


@dataclass(frozen=True, eq=False)
class Reference:
    column: str
    parts: list[ReferencePart]
    """The keys that it contains, and whatever else of its row."""
    formats: Array
    """For each real row, its cell as a format string that takes the `parts`."""

    @classmethod
    def of(cls, column: str, parts: Sequence[ReferencePart], cells: Cells) -> "Reference":
        """With those of the parts that all these rows have at one place."""
        if parts and all(part.way in CASES or part.way[:1] in ("+", ":") for part in parts):
            rows_of = zip(cells[column], *(part.texts(cells) for part in parts), strict=True)
            found = [_anywhere(cell, parts, texts) for cell, *texts in rows_of]
            return cls(column, list(parts), np.array(found, object))
        rows = np.flatnonzero(list(map(has_text, cells[column])))
        filled = {name: own[rows] for name, own in cells.items()}
        texts = {part: part.texts(filled) for part in parts}
        spans = {part: located(filled[column], texts[part]) for part in parts}
        kept = [part for part in parts if spans[part] and len({*texts[part]}) > 1]
        formats = np.array(list(map(_escaped, cells[column])), object)
        formats[rows] = _formats(filled[column], [(texts[part], spans[part]) for part in kept])
        return cls(column, kept, formats)

    def cells(self, new: Cells, templates: Array) -> Array:
        texts = (part.texts(new) for part in self.parts)
        return np.array(list(map(str.format, self.formats[templates], *texts)), object)

    def broken(self, cells: Cells) -> Array:
        rows = zip(cells[self.column], *(part.texts(cells) for part in self.parts), strict=True)
        return np.array(
            [
                has_text(cell) and not all(t == cell or _spans(cell, t) for t in own if t)
                for cell, *own in rows
            ],
            bool,
        )

    def __str__(self) -> str:
        return f"{self.column} contains {listed_plainly(list(map(str, self.parts)))}"


def located(cells: Array, keys: Array) -> list[Span]:
    """Where each cell has its key, if that is the same place in all of them. Else nothing."""
    found: list[dict[int, Span]] = []
    places: set[int] = set()
    for cell, key in zip(cells, keys, strict=True):
        found.append(_spans(cell, key))
        if not (places := places & found[-1].keys() if places else {*found[-1]}):
            return []
    return [spans[max(places)] for spans in found]


def _spans(cell: str, key: str) -> dict[int, Span]:
    """By place, which counts tokens from the start and, below zero, from the end."""
    if key not in cell or key == cell:
        return {}
    tokens, size = _TOKEN.findall(cell), len(_TOKEN.findall(key))
    spans, start = {}, 0
    for at, token in enumerate(tokens):
        text = "".join(tokens[at : at + size])
        if key and text == key.rjust(len(text), "0"):
            spans[at] = spans[at + size - 1 - len(tokens)] = start, start + len(text)
        start += len(token)
    return spans


def _formats(cells: Array, parts: list[tuple[Array, list[Span]]]) -> list[str]:
    """Each part has its text in each row, and where the cell has that."""
    # A key that is padded with zeros somewhere has that width everywhere.
    widths = [
        max((b - a for key, (a, b) in zip(*part, strict=True) if b - a > len(key)), default=1)
        for part in parts
    ]
    formats = []
    for row, cell in enumerate(cells):
        text, done = "", 0
        for (start, end), at in sorted((spans[row], at) for at, (_, spans) in enumerate(parts)):
            if start >= done:
                text, done = f"{text}{_escaped(cell[done:start])}{{{at}:0>{widths[at]}}}", end
        formats.append(text + _escaped(cell[done:]))
    return formats


def _anywhere(cell: str, parts: Sequence[ReferencePart], texts: Sequence[str]) -> str:
    """The cell as a format string that takes the parts, wherever it has them as whole words."""
    members = {at: part.way[1:] for at, part in enumerate(parts) if part.way.startswith(":")}
    words = ["" if at in members else text for at, text in enumerate(texts)]
    longest_first = "|".join(map(re.escape, sorted(filter(None, words), key=len)[::-1])) or "(?!)"
    pieces = re.split(rf"(?<![\w.@])({longest_first})(?![\w@]|\.\w)", cell)
    # If two parts have the same text, its occurrences are given to each of them in turn.
    turns = {text: cycle([at for at, own in enumerate(words) if own == text]) for text in words}
    found = "".join(
        f"{{{next(turns[own])}}}" if at % 2 else _escaped(own) for at, own in enumerate(pieces)
    )
    for at, name in members.items():
        found = re.sub(member_with(re.escape(name), texts[at]), rf"\1{{{at}}}", found, count=1)
    return found


def member_with(name: str, value: str) -> str:
    """A pattern for a member of JSON that is itself quoted. It captures all before the value."""
    return rf'(\\"({name})\\": ?(?:\\")?){re.escape(value)}(?![\w.-])'


def has_text(cell: str) -> bool:
    return bool(cell) and cell[0] != OPAQUE


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
