"""Membership with no automaton, for a plain pattern that is asked about only a few texts.

The places in the text that a match can have reached are the bits of one integer.
"""

from functools import lru_cache

from unseen.theory.languages.regular.syntax.charset import CharSet
from unseen.theory.languages.regular.syntax.plain import Branches, Counted

_LONGEST = 4096  # characters
_MOST_STEPS = 20_000


class _TooSlow(Exception):
    """Nested repeats can take many passes, which an automaton does not."""


def matches(tree: Branches, text: str) -> bool | None:
    """None where an automaton has to tell."""
    if len(text) > _LONGEST or not text.isascii() or "\n" in text:
        return None
    try:
        return bool(_Walk(text).through(tree, 1) >> len(text))
    except _TooSlow:
        return None


class _Walk:
    def __init__(self, text: str) -> None:
        self._text, self._steps = text, 0

    def through(self, branches: Branches, starts: int) -> int:
        self._spend(sum(map(len, branches)))
        ends = 0
        for branch in branches:
            places = starts
            for node in branch:
                if not places:
                    break
                if isinstance(node, Counted):
                    places = self._repeated(node, places)
                elif node in ("^", "$"):
                    places &= 1 if node == "^" else 1 << len(self._text)
                else:
                    places = self._after(node, places)
            ends |= places
        return ends

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise _TooSlow

    def _after(self, literal: str, places: int) -> int:
        if literal not in self._text:
            return 0
        self._spend(len(literal))
        for char in literal:
            places = (places & _places_of(char, self._text)) << 1
        return places

    def _repeated(self, node: Counted, places: int) -> int:
        low, high, body = node
        fitting = _places_of(body, self._text) if isinstance(body, CharSet) else 0

        def once(starts: int) -> int:
            self._spend(1)
            return self.through(body, starts) if isinstance(body, list) else (starts & fitting) << 1

        for _ in range(low):
            if places == (places := once(places)):
                break
        if isinstance(body, CharSet) and high - low >= len(self._text):
            return places | ((fitting + (places & fitting)) ^ fitting)  # a carry runs to the end
        newest = places
        while newest and low < high:
            newest, low = once(newest) & ~places, low + 1
            places |= newest
        return places


@lru_cache(maxsize=4096)
def _places_of(chars: CharSet | str, text: str) -> int:
    marks = {ord(char): "1" if char in chars else "0" for char in set(text)}
    return int(text[::-1].translate(marks) or "0", 2)
