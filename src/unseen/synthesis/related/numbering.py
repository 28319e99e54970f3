"""More names from those there are, for a key whose words have run out."""

import re
import string
from collections import Counter
from collections.abc import Container

import numpy as np

_CODE = re.compile(r"[A-Z0-9][A-Z0-9_-]{1,11}")
_UUID = re.compile(r"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_TRIES = 50


class Numbering:
    def __init__(self, longest: int | None, rng: np.random.Generator, is_ruled: bool) -> None:
        """If `is_ruled`, a rule relates the text to other columns, so it is never scrambled."""
        self._is_ruled = is_ruled
        self._longest, self._rng, self._counts = longest, rng, Counter[str]()

    def next(self, text: str, *used: Container[object]) -> str:
        """Each of the `used` has texts in lower case."""

        def is_free(new: str) -> bool:
            return all(new.casefold() not in used_cells for used_cells in used)

        if _UUID.fullmatch(text):  # it keeps its version and its variant
            new = scrambled(text, self._rng)
            return f"{new[:14]}{text[14]}{new[15:19]}{text[19]}{new[20:]}"
        if _CODE.fullmatch(text) and not self._is_ruled:
            for _ in range(_TRIES):
                if is_free(code := scrambled(text, self._rng)):
                    return code
        while True:
            self._counts[text] += 1
            new = numbered(text, self._counts[text] + 1, self._longest)
            if is_free(new):
                return new


def numbered(text: str, number: int, longest: int | None = None) -> str:
    """
    >>> [numbered(one, 2) for one in ("acme-corp", "Acme Corp", "ann@acme.org")]
    ['acme-corp-2', 'Acme Corp 2', 'ann2@acme.org']
    """
    stem, at, domain = text.partition("@")
    marks = (mark for mark in " -_" if mark in stem)
    separator = "" if at else next(marks, " " if stem.istitle() else "")
    ending = f"{separator}{number}{at}{domain}"
    return stem[: longest and max(longest - len(ending), 0)] + ending


def scrambled(text: str, rng: np.random.Generator) -> str:
    """Random letters and digits at the same places."""
    is_hex = re.fullmatch(r"[0-9a-f-]{8,}|[0-9A-F-]{8,}", text)
    lower = "abcdef" if is_hex else string.ascii_lowercase
    kinds = (
        string.digits
        if char.isdigit()
        else lower.upper()
        if char.isupper()
        else lower
        if char.isalpha()
        else char
        for char in text
    )
    shares = rng.random(len(text)).tolist()
    return "".join(own[int(share * len(own))] for own, share in zip(kinds, shares, strict=True))
