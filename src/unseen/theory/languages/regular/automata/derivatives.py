"""A term's automaton, one state at a time.

The derivative of a term by a character is the term for what may follow that character. So
matching never backtracks, and no state is built until something reaches it.
"""

import math
import re
from functools import lru_cache, reduce

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.syntax.build import (
    after,
    ahead,
    both,
    concat,
    either,
    negate,
    repeat,
)
from unseen.theory.languages.regular.syntax.charset import CharSet, blocks, union
from unseen.theory.languages.regular.syntax.terms import (
    ANYTHING,
    EMPTY,
    NOTHING,
    START,
    After,
    Ahead,
    Anchor,
    Before,
    Both,
    Chars,
    Concat,
    Either,
    Not,
    Place,
    Repeat,
    Term,
    alternatives,
    factors,
    split,
)

END = ""  # in place of a character, at the end of the input
EDGE_STEPS = 40  # what any transition costs, however simple its term
_EMPTY_IS_NO_BOUNDARY = bool(re.fullmatch(r"\B", ""))  # true from Python 3.14
_covered = lru_cache(maxsize=4096)(union)


def accepts(term: Term) -> bool:
    """Whether the term matches the empty string."""
    return _passes(term, END, START) is ANYTHING


def derive(term: Term, char: str) -> Term:
    return _derive(term, char, START)


def transitions(term: Term, meter: Meter) -> list[tuple[CharSet, Term]]:
    """Disjoint sets of characters, in order, each with the state that it leads to."""
    front = blocks(_telling(term))
    meter.spend(EDGE_STEPS + len(front) * (EDGE_STEPS + term.weight))
    moves = [(block, _derive(term, block.first, START)) for block in front]
    return [move for move in moves if move[1] is not NOTHING]


def _telling(term: Term) -> frozenset[CharSet]:
    """The sets that decide the next state. In an intersection, only what all parts take counts."""
    if not isinstance(term, Both):
        return term.front
    used = reduce(CharSet.__and__, map(_covered, {part.front for part in term.parts}))
    return frozenset(chars & used for chars in term.front)


def _step(term: Term, char: str, before: Before) -> Term:
    """`_derive`, without filling its cache with trivial or repeated entries."""
    head, tail = split(term)
    if isinstance(head, Chars):
        return tail if char in head.chars else NOTHING
    return _derive(term, char, before if term.behind else START)


@lru_cache(maxsize=1 << 16)
def _derive(term: Term, char: str, before: Before) -> Term:
    match term:
        case Concat():
            return _derive_sequence(term, char, before)
        case Repeat(body, low, high):
            begun = _step(body, char, before)
            if begun is NOTHING:
                return NOTHING
            options = _continued(ANYTHING, begun, repeat(body, max(low - 1, 0), high - 1))
            if low > 1:  # rounds that match nothing can make up the least count
                idle = _passes(body, char, before)
                options += _continued(idle, begun, repeat(body, 0, high - 1))
            return either(options)
        case Either(parts):
            return either([_step(part, char, before) for part in parts])
        case Both(parts):
            return both(_step(part, char, before) for part in parts)
        case Not(inner):
            return negate(_step(inner, char, before))
        case After(before, inner):
            holding = frozenset(chars for chars in inner.behind if char in chars)
            return after(holding, _step(inner, char, before))
        case Chars(chars) if char in chars:
            return EMPTY
    return NOTHING


def _derive_sequence(term: Term, char: str, before: Before) -> Term:
    """Any factor may take the character, if all those in front of it match nothing."""
    options: list[Term] = []
    condition = ANYTHING
    while term is not EMPTY and condition is not NOTHING:
        head, term = split(term)
        options += _continued(condition, _step(head, char, before), term)
        passed = _passes(head, char, before)
        condition = condition if passed is ANYTHING else both([condition, passed])
    return either(options)


def _continued(condition: Term, begun: Term, rest: Term) -> list[Term]:
    """Alternatives stay flat, each with its own pending lookahead, so states are finitely many."""
    return [concat(ahead(condition), concat(part, rest)) for part in alternatives(begun)]


def _passes(term: Term, char: str, before: Before) -> Term:
    """What must follow `char` for the term to match the empty string just in front of it."""
    if term.shortest > 0:
        return NOTHING
    if term.plain:
        return ANYTHING
    match term:
        case Concat():
            return both(_passes(factor, char, before) for factor in factors(term))
        case Repeat(body, low, _):
            return _passes(body, char, before) if low else ANYTHING
        case Either(parts):
            return either([_passes(part, char, before) for part in parts])
        case Both(parts):
            return both(_passes(part, char, before) for part in parts)
        case Not(inner):
            return negate(_passes(inner, char, before))
        case After(before, inner):
            return _passes(inner, char, before)
        case Ahead(condition):
            return _step(condition, char, before) if char else _passes(condition, END, before)
        case Anchor(Place.END_OR_LAST_NEWLINE) if char == "\n":
            return EMPTY
        case Anchor(place, chars) if _holds(place, chars, char, before):
            return ANYTHING
    return NOTHING


def _holds(place: Place, chars: CharSet, char: str, before: Before) -> bool:
    on_left, on_right = chars in before, char != END and char in chars
    match place:
        case Place.START:
            return not before
        case Place.LINE_START:
            return not before or on_left
        case Place.END | Place.END_OR_LAST_NEWLINE:
            return char == END
        case Place.LINE_END:
            return char == END or on_right
        case Place.BOUNDARY:
            return on_left != on_right
        case Place.NO_BOUNDARY:
            return on_left == on_right and (_EMPTY_IS_NO_BOUNDARY or bool(before or char))


@lru_cache(maxsize=1 << 16)
def fitted(term: Term, length: int) -> Term:
    """A simpler term with the same matches of exactly this length.

    Alternatives that cannot finish on time go, and so do counts that cannot be reached. This
    merges states that would differ only on strings of other lengths.
    """
    if not term.shortest <= length <= term.longest:
        return NOTHING
    match term:
        case Either(parts):
            return either([fitted(part, length) for part in parts])
        case Both(parts):
            return both(fitted(part, length) for part in parts)
        case Not(inner):
            return negate(fitted(inner, length))
        case After(before, inner):
            return after(before, fitted(inner, length))
        case Concat(Ahead(condition), tail):
            return concat(ahead(fitted(condition, length)), tail)
        case Repeat(Chars() as body):
            return repeat(body, 0, math.inf)
    head, tail = split(term)
    if (
        isinstance(head, Repeat)
        and head.high != math.inf
        and (head.high + 1) * head.body.shortest > length - tail.shortest
    ):
        return concat(repeat(head.body, head.low, math.inf), tail)
    return term
