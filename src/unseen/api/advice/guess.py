"""A pattern that the examples suggest. It is a guess, so it is only ever offered."""

import re
from collections.abc import Sequence

from unseen.theory.languages.regular.printing.writer import write
from unseen.theory.languages.regular.syntax.build import literal, run_of, sequence
from unseen.theory.languages.regular.syntax.charset import (
    DIGIT,
    LOWER,
    SCALARS,
    UPPER,
    CharSet,
    union,
)
from unseen.theory.languages.regular.syntax.terms import Term

_KINDS = DIGIT, UPPER, LOWER
_HEX_LETTERS = CharSet.of("af"), CharSet.of("AF")
# From the finest split to the coarsest. The first on which all the examples agree is used.
_SPLITS = r"[0-9]+|[A-Za-z]+|.", r"[0-9A-Za-z]+|.", r".+"


def guessed_pattern(examples: Sequence[str]) -> str:
    r"""Parts that never vary stay as they are, and the others widen to their kinds of character.

    >>> print(guessed_pattern(["INV-2024-000017", "INV-2024-000342"]))
    INV-2024-\d{6}
    """
    for split in _SPLITS:
        rows = [re.findall(split, example, re.DOTALL) or [""] for example in examples]
        if len({tuple(map(_role, row)) for row in rows}) == 1:
            break
    columns = [set(column) for column in zip(*rows, strict=True)]
    varying = {index for index, column in enumerate(columns) if len(column) > 1}
    if not varying:  # a lone example: its last number is the likeliest to change
        numbers = [index for index, part in enumerate(rows[0]) if re.search("[0-9]", part)]
        varying = set(numbers[-1:] or range(len(columns)))
    parts = (
        _widened(column) if index in varying else literal(*column)
        for index, column in enumerate(columns)
    )
    return write(sequence(parts), SCALARS)


def _role(part: str) -> str:
    return part if len(part) == 1 and not (part.isascii() and part.isalnum()) else "word"


def _widened(parts: set[str]) -> Term:
    seen = CharSet.of(*set("".join(parts)))
    letters = seen & (UPPER | LOWER)
    hexadecimal = [kind for kind in _HEX_LETTERS if seen & DIGIT and letters and not letters - kind]
    kinds = [DIGIT, *hexadecimal] if hexadecimal else [kind for kind in _KINDS if kind & seen]
    return run_of(union([seen, *kinds]), min(map(len, parts)), max(map(len, parts)))
