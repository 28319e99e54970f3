"""Plain patterns as trees of tokens, read in a fraction of the time that parsing takes.

The patterns of a catalogue share most of their tokens, and each token is parsed only once.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from unseen.errors import PatternError
from unseen.theory.languages.regular.syntax.charset import CharSet
from unseen.theory.languages.regular.syntax.parser import MAX_LENGTH, chars_of

_LITERALS = re.compile(r"[^\\\[(){}|*+?^$.]+(?![*+?{])")
_ATOM = r"\[\^?+\]?+(?:\\.|[^\]\\])*+\]|\\x\w\w|\\u\w{4}|\\[\W_dDsSwWtnr]|[^\\\[({}|*+?^$]"
_COUNT = r"[*+?]|\{\d{1,6}(?:,\d{0,6})?\}"
_COUNTED = re.compile(rf"({_ATOM})({_COUNT})?", re.ASCII | re.DOTALL)
# A class that never closes takes the rest, or each later bracket would be scanned to the end again.
_TOKEN = re.compile(
    rf"{_LITERALS.pattern}|(?:{_ATOM})(?:{_COUNT})?|\(\?:|\[.*|.", re.ASCII | re.DOTALL
)
_SIGNS = {"": (1, 1), "?": (0, 1), "*": (0, math.inf), "+": (1, math.inf)}
_MOST_NESTED = 6
_MOST_COPIES = MAX_LENGTH // 10**6  # since a count has at most six digits


class Counted(NamedTuple):
    low: int
    high: float
    body: "CharSet | Branches"


Branches = list[list[Counted | str]]
"""A string is an anchor, ^ or $, or else literal text."""


def plain_tree(pattern: str) -> Branches | None:
    """None unless the pattern is surely valid and supported."""
    branches: Branches = [[]]
    outer: list[Branches] = []
    copies = len(pattern)
    for text in _TOKEN.findall(pattern):
        if text in ("(", "(?:"):
            outer.append(branches)
            branches = [[]]
        elif text == "|":
            branches.append([])
        elif (token := _token(text)) is None:
            return None
        elif isinstance(token, str) or token.body != []:
            branches[-1].append(token)
        elif 0 < len(outer) <= _MOST_NESTED:
            copies *= int(max(token.low, token.high if token.high < math.inf else 0, 1))
            group, branches = Counted(token.low, token.high, branches), outer.pop()
            branches[-1].append(group)
        else:
            return None
    return None if outer or copies > _MOST_COPIES else branches


@lru_cache(maxsize=1 << 14)
def _token(text: str) -> Counted | str | None:
    """The end of a group has no branches yet."""
    if text in ("^", "$") or _LITERALS.fullmatch(text):
        return text
    if not (match := _COUNTED.fullmatch(text)):
        return None
    count = match[2] or ""
    ends = count.strip("{}").split(",")
    low, high = _SIGNS.get(count) or (int(ends[0]), float(ends[-1] or "inf"))
    try:
        return (
            Counted(low, high, [] if match[1] == ")" else chars_of(match[1]))
            if low <= high
            else None
        )
    except PatternError:
        return None
