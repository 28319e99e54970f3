"""Codes, with a field for each character, and how they are told from words."""

import math
import re
import string
from collections.abc import Sequence
from itertools import islice, zip_longest

import numpy as np

from unseen.expressions.arrays import Array, char_matrix, present
from unseen.messages import counted
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.pieces import Domains, Piece, Strings
from unseen.tables.encoders.slots import Slot
from unseen.theory.languages.regular.printing.writer import write_class
from unseen.theory.languages.regular.syntax.charset import SCALARS, CharSet

KINDS_OF_CHAR = string.digits, string.ascii_uppercase, string.ascii_lowercase
FEWEST_CODES = 12  # fewer distinct strings of letters are taken for words
SHORT = 8  # in a code up to this long, the pattern of letters and digits is a field of its own

_UNSPEAKABLE = re.compile(r"^[^aeiouy]*$|[^aeiouy]{4}|q[^u]", re.IGNORECASE)


class Code(Piece):
    noun = "code"

    def __init__(self, index: int, form: str, longest: int) -> None:
        """`form` is that of its slot."""
        self.slots, self.form, self.digital = (index,), form, form == "9"
        self.length = Field("", Kind.FLAG, related=False)
        self.chars = [
            Field("", Kind.CHAR, show=lambda code: chr(int(code)), related=False)
            for _ in range(longest)
        ]
        self.kinds: list[Field] = []
        if longest <= SHORT and form == "w":
            self.kinds = [
                Field(
                    "",
                    Kind.PART,
                    size=2**longest,
                    related=False,
                    sources=(*self.chars,),
                    compute=_kinds,
                )
            ]
        self.fields = [self.length, *self.chars, *self.kinds]

    def duplicate(self) -> "Code":
        return Code(self.slots[0], self.form, len(self.chars))

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        lengths = np.fromiter(map(len, columns[0]), float, len(columns[0]))
        chars = char_matrix(columns[0], len(self.chars)).T.astype(float, order="C")
        chars[chars == 0] = np.nan
        return [lengths, *chars], lengths <= len(self.chars)

    def read_blocks(self, blocks: Sequence[Array]) -> tuple[list[Array], Array]:
        [block] = blocks
        if len(block) != len(self.chars):
            return super().read_blocks(blocks)
        lengths = np.full(block.shape[1], float(len(block)))
        return [lengths, *block.astype(float, order="C")], lengths > 0

    def format(self, records: Records) -> list[Array]:
        return [np.array([np.fmax(records[char], 0).astype(np.uint8) for char in self.chars])]

    def reads_back(self, records: Records) -> Array | None:
        filled = np.array([present(records[char]) for char in self.chars])
        return (filled == (np.arange(len(filled))[:, None] < records[self.length])).all(axis=0)

    def describe(self, domains: Domains) -> str:
        lengths = domains[self.length].values or [0]
        size = f"{min(lengths):.0f} to " if len(lengths) > 1 else ""
        used = {code for char in self.chars for code in domains[char].values or ()}
        longest, chars = int(max(lengths)), _written(sorted(used))
        if chars == r"\d":
            return f"a code of {size}{counted(longest, 'digit')}"
        return f"a code of {size}{counted(longest, 'character')} from {chars}"

    def patterns(self, domains: Domains) -> list[str]:
        classes = [_written(domains[char].values or ()) for char in self.chars]
        options = ("".join(classes[: int(size)]) for size in domains[self.length].values or ())
        return [f"(?:{'|'.join(options) or '(?!)'})"]


def code_in(index: int, slot: Slot) -> Code:
    return Code(index, slot.form, slot.width or max(map(len, slot.counts)))


def is_code(slot: Slot, alone: bool) -> bool:
    """Whether new values may be made up. `alone` says that nothing else in the value varies.

    Words stay words under replay, since no output adds one. Only real examples can show a code.
    """
    words = [word for word in slot.counts if word]
    marks = slot.form == "w" and slot.width > SHORT  # may have punctuation, as base64 does
    if slot.form == "z" or not all(word.isascii() and (marks or word.isalnum()) for word in words):
        return False
    longest = max(map(len, words), default=0)
    places = islice(zip_longest(*words), 12)
    choices = (len({*chars}) if len(words) >= FEWEST_CODES else 36 for chars in places)
    if repeat_often(len(slot.texts), len(words), math.prod(choices)):
        return False
    if slot.form != "a":
        return len(words) >= FEWEST_CODES or slot.width > 4 or slot.form == "9"
    if len(words) < FEWEST_CODES or (alone and longest <= 3):
        return False
    named = longest > 1 and sum(map(str.istitle, words)) >= 0.8 * len(words)
    return not named and sum(bool(_UNSPEAKABLE.search(word)) for word in words) > len(words) / 4


def repeat_often(count: int, distinct: int, possible: float) -> bool:
    """Whether values repeat far more than random draws would. More repeats never undo this."""
    if distinct >= possible:
        return False
    by_chance = -possible * math.log1p(-distinct / possible) - distinct
    return count - distinct >= 6 + 4 * max(by_chance, 0)


def _kinds(*chars: Array) -> Array:
    """One bit for each character, set for a letter."""
    bits = [(char > ord("9")) * np.uint8(1 << index) for index, char in enumerate(chars)]
    return np.bitwise_or.reduce(bits).astype(float)


def _written(codes: Sequence[float]) -> str:
    return write_class(CharSet((int(code), int(code) + 1) for code in codes), SCALARS)
