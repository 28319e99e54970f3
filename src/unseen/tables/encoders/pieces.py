"""A piece reads some slots of a layout as fields, and writes them again."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, repeat

import numpy as np

from unseen.expressions.arrays import Array, indices, present
from unseen.messages import listed_plainly
from unseen.tables.encoders.blocks import block_of, texts_of
from unseen.tables.encoders.fields import Field, Kind, Records

Strings = Sequence[str]

_ZEROS, _NINES = (str.maketrans("0123456789", digit * 10) for digit in "09")


@dataclass(frozen=True)
class Domain:
    """What the rules on a field alone leave of it."""

    low: float = -np.inf
    high: float = np.inf
    step: float = 0
    values: Sequence[float] | None = None
    unbounded: bool = False
    """Whether `high` is only as far as it can be written."""

    @property
    def size(self) -> float:
        if self.values is not None:
            return float(len(self.values))
        return (self.high - self.low) / self.step + 1 if self.step else np.inf


Domains = Mapping[Field, Domain]


class Piece(ABC):
    noun: str
    name = ""
    slots: tuple[int, ...]
    fields: Sequence[Field] = ()
    """The base fields, and then any views."""

    @abstractmethod
    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        """From the texts of its slots: its base fields, and which texts it could write."""

    def read_blocks(self, blocks: Sequence[Array]) -> tuple[list[Array], Array]:
        """The same, from a block of texts of one length for each slot."""
        return self.read(list(map(texts_of, blocks)))

    @abstractmethod
    def format(self, records: Records) -> list[Array]:
        """A block of texts for each of its slots."""

    def duplicate(self) -> "Piece":
        """The same piece with fields of its own."""
        return self

    def reads_back(self, records: Records) -> Array | None:
        """Which records its texts would give again, or None if only reading them can tell."""
        return None

    @abstractmethod
    def describe(self, domains: Domains) -> str: ...

    @abstractmethod
    def patterns(self, domains: Domains) -> list[str]:
        """For each slot, a regex for at least all that it can hold."""

    def is_exact(self, domains: Domains) -> bool:
        """Whether the patterns hold nothing more."""
        return True

    @property
    def bases(self) -> list[Field]:
        return [field for field in self.fields if not field.is_view]


class Literal(Piece):
    noun = "text"

    def __init__(self, slot: int, text: str) -> None:
        self.slots, self.text = (slot,), text

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        [texts] = columns
        if texts.count(self.text) == len(texts):
            return [], np.ones(len(texts), bool)
        return [], np.fromiter(map(self.text.__eq__, texts), bool, len(texts))

    def read_blocks(self, blocks: Sequence[Array]) -> tuple[list[Array], Array]:
        [block], own = blocks, block_of([self.text])
        if own.ndim == 1 or len(own) != len(block):
            return super().read_blocks(blocks)
        return [], (block == own).all(axis=0)

    def format(self, records: Records) -> list[Array]:
        return [block_of([self.text]).repeat(records.count, axis=-1)]

    def describe(self, domains: Domains) -> str:
        return f"`{self.text}`"

    def patterns(self, domains: Domains) -> list[str]:
        return [re.escape(self.text)]


class Words(Piece):
    """Only what was seen. An unknown word reads as -1, which no rule allows."""

    noun = "word"

    def __init__(self, index: int, words: Iterable[str]) -> None:
        self.slots = (index,)
        self.vocabulary = np.array(sorted(words), object)
        self._numbers = {word: number for number, word in enumerate(self.vocabulary)}
        self.fields = [Field("", Kind.WORD, show=lambda number: self.vocabulary[int(number)])]

    def duplicate(self) -> "Words":
        return Words(self.slots[0], self.vocabulary)

    def numbers_of(self, words: Strings) -> Array:
        """Words that are new to the vocabulary join it."""
        if new := [word for word in dict.fromkeys(words) if word not in self._numbers]:
            self._numbers.update(zip(new, count(len(self.vocabulary))))
            self.vocabulary = np.append(self.vocabulary, np.array(new, object))
        return looked_up(self._numbers, words)

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        numbers = looked_up(self._numbers, columns[0], -1)
        return [numbers], np.ones(len(numbers), bool)

    def format(self, records: Records) -> list[Array]:
        words = self.vocabulary.take(indices(numbers := records[self.fields[0]]))
        words[~present(numbers)] = ""
        return [words]

    def reads_back(self, records: Records) -> Array | None:
        return np.ones(records.count, bool)

    def describe(self, domains: Domains) -> str:
        words = self._allowed(domains)
        if len(words) <= 8 and sum(map(len, words)) <= 80:
            return listed_plainly(words, "or")
        return f"one of {len(words):,} seen, such as {listed_plainly(words[:2], 'or')}"

    def patterns(self, domains: Domains) -> list[str]:
        return [one_of(self._allowed(domains))]

    def _allowed(self, domains: Domains) -> list[str]:
        return list(map(self.fields[0].show, domains[self.fields[0]].values or ()))


def looked_up(numbers: Mapping[str, int], texts: Strings, missing: float = np.nan) -> Array:
    return np.fromiter(map(numbers.get, texts, repeat(missing)), float, len(texts))


def one_of(texts: Strings) -> str:
    return f"(?:{'|'.join(map(re.escape, texts)) if texts else '(?!)'})"


def between(low: str, high: str) -> str:
    r"""The texts from one to the other, which differ only in their digits.

    >>> print(between("1.7", "4.2"))
    (?:1\.[7-9]|[2-3]\.\d|4\.[0-2])
    """
    if low == high:
        return re.escape(low)
    if low[0] == high[0]:
        return re.escape(low[0]) + between(low[1:], high[1:])
    first, last = int(low[0]), int(high[0])
    least, most = low[1:].translate(_ZEROS), low[1:].translate(_NINES)
    below = [f"{low[0]}{between(low[1:], most)}"] if low[1:] != least else []
    above = [f"{high[0]}{between(least, high[1:])}"] if high[1:] != most else []
    first, last = first + len(below), last - len(above)
    middle = [f"[{first}-{last}]" + re.escape(least).replace("0", r"\d")] if first <= last else []
    options = below + middle + above
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"
