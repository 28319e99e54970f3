"""Text that is made of other parts of the record, as a login is of a name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.encoders.blocks import texts_of
from unseen.tables.encoders.fields import Records
from unseen.tables.encoders.pieces import Domains, Piece, Strings

_CASES: Mapping[str, Callable[[str], str]] = {
    "{}": str,
    "lower({})": str.lower,
    "upper({})": str.upper,
    "capitalised({})": str.capitalize,
}
_CUTS = None, 1, 2, 3, 4
_MOST_PARTS = 3


@dataclass(frozen=True)
class Part:
    source: Piece
    case: str
    length: int | None
    start: int = 0

    def of(self, texts: Strings) -> list[str]:
        case = _CASES[self.case]
        return [case(text[self.start :][: self.length]) for text in texts]

    def __str__(self) -> str:
        name = self.source.name
        if self.start:
            return self.case.format(f"substr({name}, {self.start + 1}, {self.length})")
        return self.case.format(f"left({name}, {self.length})" if self.length else name)


class Copy(Piece):
    """It has no field. The schema checks it, once its sources have been read."""

    noun = "text"

    def __init__(self, slots: Sequence[int], name: str, parts: Sequence[Part]) -> None:
        self.slots, self.name, self.parts = tuple(slots), name, parts

    def made_of(self, texts: Mapping[Piece, Any]) -> list[str]:
        return list(
            map("".join, zip(*(part.of(texts[part.source]) for part in self.parts), strict=True))
        )

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        return [], np.ones(len(columns[0]), bool)

    def format(self, records: Records) -> list[Array]:
        texts = {part.source: texts_of(part.source.format(records)[0]) for part in self.parts}
        return [np.array(self.made_of(texts), object)]

    def describe(self, domains: Domains) -> str:
        return " + ".join(map(str, self.parts))

    def __str__(self) -> str:
        return f"{self.name} = {self.describe({})}"

    def patterns(self, domains: Domains) -> list[str]:
        [first, *others] = self.parts
        if others or first.length:
            return [".+"]
        return [
            f"(?i:{first.source.patterns(domains)[0]})"
            if first.case != "{}"
            else first.source.patterns(domains)[0]
        ]

    def is_exact(self, domains: Domains) -> bool:
        return False


def _cuts(target: str, source: str) -> list[tuple[int | None, int]]:
    """Lengths and starts: all of the source, its first letters, or the target within it."""
    target, source = target.lower(), source.lower()
    within = [(len(target), at) for at in range(len(source)) if source.startswith(target, at)]
    starts = [(length, 0) for length in _CUTS] if source and source[0] in target else []
    return list(dict.fromkeys([*starts, *within]))


def recipes(target: Strings, sources: Mapping[Piece, Strings]) -> Iterator[list[Part]]:
    """Ways to make these few texts of the same rows of the sources, the simplest first."""
    options: dict[tuple[str, ...], list[Part]] = {}
    for source, given in sources.items():
        for (length, start), case in product(_cuts(target[0], given[0]), _CASES):
            texts = (*(part := Part(source, case, length, start)).of(given),)
            if all(texts) and all(map(str.__contains__, target, texts)):
                options.setdefault(texts, []).append(part)

    def extended(rest: Strings, room: int) -> Iterator[list[tuple[str, ...]]]:
        if not any(rest):
            yield []
        elif room:
            for texts in options:
                if all(map(str.startswith, rest, texts)):
                    left = list(map(str.removeprefix, rest, texts))
                    yield from ([texts, *more] for more in extended(left, room - 1))

    for room in range(1, _MOST_PARTS + 1):
        for way in (way for way in extended(target, room) if len(way) == room):
            yield from map(list, product(*(options[texts] for texts in way)))
