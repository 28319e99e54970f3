"""Sets of characters, as intervals of code points."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

CODE_POINTS = 0x110000


class CharSet:
    """An immutable set of characters. Intervals are half-open, sorted and never touch."""

    __slots__ = ("_bounds", "_hash")

    def __init__(self, intervals: Iterable[tuple[int, int]] = ()) -> None:
        bounds: list[int] = []
        for start, stop in sorted(intervals):
            if bounds and start <= bounds[-1]:
                bounds[-1] = max(bounds[-1], stop)
            elif start < stop:
                bounds += start, stop
        self._bounds = tuple(bounds)
        self._hash = hash(self._bounds)

    @classmethod
    def of(cls, *spans: str) -> "CharSet":
        """Each span is one character, or the first and last of a range: `of("az", "_")`."""
        return cls((ord(span[0]), ord(span[-1]) + 1) for span in spans)

    @classmethod
    def _between(cls, bounds: list[int]) -> "CharSet":
        chars = cls.__new__(cls)
        chars._bounds, chars._hash = tuple(bounds), hash(tuple(bounds))
        return chars

    def intervals(self) -> Iterator[tuple[int, int]]:
        return zip(self._bounds[::2], self._bounds[1::2], strict=True)

    @property
    def first(self) -> str:
        return chr(self._bounds[0])

    @property
    def size(self) -> int:
        return sum(self._bounds[1::2]) - sum(self._bounds[::2])

    def lacking(self, text: str) -> set[str]:
        """The characters of a text that are not in the set. Most go at once, as ASCII bytes."""
        rest = text.encode(errors="surrogatepass").translate(None, _ascii_bytes(self))
        return {char for char in set(rest.decode(errors="surrogatepass")) if char not in self}

    def __contains__(self, char: str) -> bool:
        return bisect_right(self._bounds, ord(char)) % 2 == 1

    def __bool__(self) -> bool:
        return bool(self._bounds)

    def __or__(self, other: "CharSet") -> "CharSet":
        return union([self, other])

    def __invert__(self) -> "CharSet":
        return self._between(sorted({*self._bounds} ^ {0, CODE_POINTS}))

    def __and__(self, other: "CharSet") -> "CharSet":
        return _common(self, other)

    def __sub__(self, other: "CharSet") -> "CharSet":
        return self & ~other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CharSet) and self._bounds == other._bounds

    def __hash__(self) -> int:
        return self._hash


def union(sets: Iterable[CharSet]) -> CharSet:
    return CharSet(interval for chars in sets for interval in chars.intervals())


@lru_cache(maxsize=64)
def _ascii_bytes(chars: CharSet) -> bytes:
    return bytes(code for code in range(128) if chr(code) in chars)


@lru_cache(maxsize=4096)
def _common(left: CharSet, right: CharSet) -> CharSet:
    return ~(~left | ~right)


@lru_cache(maxsize=4096)
def blocks(sets: frozenset[CharSet]) -> tuple[CharSet, ...]:
    """Their union, split into the blocks that none of them tells apart, in code point order."""
    toggles: dict[int, int] = defaultdict(int)
    for index, chars in enumerate(sets):
        for start, stop in chars.intervals():
            toggles[start] ^= 1 << index
            toggles[stop] ^= 1 << index
    by_owners: dict[int, list[tuple[int, int]]] = defaultdict(list)
    owners = start = 0
    for point in sorted(toggles):
        if owners:
            by_owners[owners].append((start, point))
        owners, start = owners ^ toggles[point], point
    return tuple(map(CharSet, by_owners.values()))


EVERY = ~CharSet()
SCALARS = ~CharSet.of("\ud800\udfff")
DEFAULT_ALPHABET = SCALARS - CharSet.of("\x00\x1f", "\x7f\x9f", "\u2028\u2029")
PRINTABLE_ASCII = CharSet.of(" ~")
NEWLINE = CharSet.of("\n")
DIGIT = CharSet.of("09")
UPPER = CharSet.of("AZ")
LOWER = CharSet.of("az")
WORD = CharSet.of("09", "AZ", "_", "az")
SPACE = CharSet.of("\t\r", " ")
