"""From terms back to Python's pattern syntax, exact over an alphabet."""

import math
from functools import lru_cache

from unseen.messages import visible
from unseen.theory.languages.regular.syntax.build import either, sequence
from unseen.theory.languages.regular.syntax.charset import DIGIT, NEWLINE, SPACE, WORD, CharSet
from unseen.theory.languages.regular.syntax.terms import (
    ANYTHING,
    EMPTY,
    NOTHING,
    After,
    Ahead,
    Anchor,
    Both,
    Chars,
    Concat,
    Either,
    Not,
    Place,
    Repeat,
    Term,
    factors,
)

_SHORTHANDS = {r"\w": WORD, r"\d": DIGIT, r"\s": SPACE}
_COUNTS = {(0, 1): "?", (0, math.inf): "*", (1, math.inf): "+"}


def write(term: Term, alphabet: CharSet) -> str:
    match term:
        case Either(parts) if parts and EMPTY not in parts:
            return "|".join(sorted(write(part, alphabet) for part in parts))
        case After(_, inner):
            return write(inner, alphabet)
        case Both(parts):
            ordered = sorted(parts, key=lambda part: write_lookahead(part, alphabet))
            body = next((part for part in ordered if not isinstance(part, Not)), ANYTHING)
            checks = (write_lookahead(part, alphabet) for part in ordered if part is not body)
            return "".join(checks) + _factor(body, alphabet)
    return "".join(_factor(factor, alphabet) for factor in factors(term))


def _factor(term: Term, alphabet: CharSet) -> str:
    """A pattern that can stand beside others."""
    if term is NOTHING:
        return "(?!)"
    match term:
        case Chars(chars):
            return write_class(chars & alphabet, alphabet)
        case Repeat(body, low, high):
            return _repeat(body, low, high, alphabet)
        case Either(parts) if EMPTY in parts:
            return _repeat(either(parts - {EMPTY}), 0, 1, alphabet)
        case Either():
            return f"(?:{write(term, alphabet)})"
        case Ahead(condition):
            return write_lookahead(condition, alphabet)
        case Anchor(Place.BOUNDARY | Place.NO_BOUNDARY as place, chars) if chars != WORD:
            return f"(?u:{place.value})"
        case Anchor(place):
            return str(place.value)
        case After(_, inner):
            return _factor(inner, alphabet)
    return write(term, alphabet)


def _repeat(body: Term, low: int, high: int | float, alphabet: CharSet) -> str:
    unit = write(body, alphabet)
    if not isinstance(body, Chars):
        unit = f"(?:{unit})"
    elif low == high <= 3 and len(unit) == 1 and unit != ".":
        return unit * low
    if low == high:
        return f"{unit}{{{low}}}"
    return unit + _COUNTS.get((low, high), f"{{{low},{'' if high == math.inf else high}}}")


def write_lookahead(condition: Term, alphabet: CharSet) -> str:
    sign = "="
    if isinstance(condition, Not):
        sign, condition = "!", condition.inner
    if isinstance(condition, Concat) and (steps := list(factors(condition)))[-1] is ANYTHING:
        return f"(?{sign}{write(sequence(steps[:-1]), alphabet)})"
    return rf"(?{sign}{_factor(condition, alphabet)}\Z)"


@lru_cache(maxsize=1024)
def write_class(chars: CharSet, alphabet: CharSet) -> str:
    """The characters as they are, unless naming the rest of the alphabet is much shorter."""
    if not chars:
        return r"[^\s\S]"
    if chars.size == 1:
        return _escaped(chars.first, r"\.^$*+?{}[]()|")
    members = _members(chars)
    positive = members if members in _SHORTHANDS else f"[{members}]"
    others = alphabet - chars
    if others == alphabet & NEWLINE:
        negative = "."
    elif not others:
        negative = r"[\s\S]"
    else:
        opposites = (name for name, kind in _SHORTHANDS.items() if others == kind & alphabet)
        negative = next(map(str.upper, opposites), None) or f"[^{_members(others)}]"
    return negative if len(positive) > len(negative) + 8 else positive


def _members(chars: CharSet) -> str:
    """What goes between the brackets of a class."""
    spellings = [_ranges(chars)]
    spellings += (
        name + _ranges(chars - kind) for name, kind in _SHORTHANDS.items() if not kind - chars
    )
    return min(spellings, key=len)


def _ranges(chars: CharSet) -> str:
    text, dash = "", ""
    for start, stop in chars.intervals():
        if stop - start > 3:
            text += "-".join(_escaped(chr(code), r"\^-[]") for code in (start, stop - 1))
            continue
        for char in map(chr, range(start, stop)):
            if char == "-":
                dash = char  # needs no escape at the end
            else:
                text += _escaped(char, r"\^[]")
    return text + dash


def _escaped(char: str, special: str) -> str:
    return "\\" + char if char in special else visible(char)
