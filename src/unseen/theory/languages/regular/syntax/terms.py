"""The syntax of regular languages, with the facts that each kind of term knows about itself.

Terms are interned, so equal structure means the same object and a term can serve as the state
of an automaton. Make them through `build`, which simplifies.

`Both`, `Not` and `After` describe the whole rest of a string. They stand only at the top of a
term or of an `Ahead` condition, never inside a `Concat` or `Repeat`.
"""

import math
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any, Self
from weakref import WeakValueDictionary

from unseen.errors import UnsupportedPattern
from unseen.theory.languages.regular.syntax.charset import EVERY, CharSet

MAX_DEPTH = 120  # every walk over a term recurses once a level
_OPTION_WEIGHT = 12  # of making one alternative and merging it with the others

Before = frozenset[CharSet]
"""The sets that anchors ask about and that hold the previous character. Empty at the start."""

START: Before = frozenset()

_interned: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


class Term:
    __slots__ = (
        "__weakref__",
        "behind",
        "depth",
        "front",
        "longest",
        "plain",
        "shortest",
        "weight",
    )

    shortest: int
    longest: int | float
    """Bounds on the length of a match, exact if the term is plain."""
    plain: bool
    """Whether the term is free of anchors, lookaheads, intersections and complements."""
    front: frozenset[CharSet]
    """The sets that the next character is tested against."""
    behind: frozenset[CharSet]
    """The sets that some anchor tests a previous character against."""
    weight: int
    """About how much work one derivative takes."""
    depth: int

    @classmethod
    def of(cls, *fields: object) -> Self:
        key = (cls, *fields)
        term: Self | None = _interned.get(key)
        if term is None:
            term = cls(*fields)
            if term.depth > MAX_DEPTH:
                raise UnsupportedPattern(f"nesting past {MAX_DEPTH} levels is not supported")
            _interned[key] = term
        return term

    def _leaf(self, length: int, front: Iterable[CharSet]) -> None:
        self.shortest = self.longest = length
        self.plain, self.front, self.behind = True, frozenset(front), START
        self.weight = self.depth = 1

    def _around(self, inner: "Term") -> None:
        self.shortest, self.longest = inner.shortest, inner.longest
        self.plain, self.front, self.behind = inner.plain, inner.front, inner.behind
        self.weight, self.depth = inner.weight, inner.depth + 1

    def _among(self, parts: frozenset["Term"]) -> None:
        self.front = START.union(*[part.front for part in parts])
        self.behind = START.union(*[part.behind for part in parts]) or START
        self.weight = 1 + sum([part.weight for part in parts])
        self.depth = 1 + max([part.depth for part in parts], default=0)


class Empty(Term):
    """The empty string."""

    __slots__ = ()

    def __init__(self) -> None:
        self._leaf(0, [])


class Chars(Term):
    """One character of a set."""

    __slots__ = __match_args__ = ("chars",)

    def __init__(self, chars: CharSet) -> None:
        self._leaf(1, [chars])
        self.chars = chars


class Concat(Term):
    """One term and then another. Sequences nest to the right, so suffixes are shared."""

    __slots__ = __match_args__ = ("head", "tail")

    def __init__(self, head: Term, tail: Term) -> None:
        self._around(head)
        self.head, self.tail = head, tail
        self.shortest += tail.shortest
        self.longest += tail.longest
        self.plain &= tail.plain
        self.depth = max(self.depth, tail.depth + (type(tail) is not Concat))
        if tail.behind:
            self.behind |= tail.behind
        if head.shortest == 0:
            self.front |= tail.front
            self.weight += tail.weight + _OPTION_WEIGHT


class Repeat(Term):
    """From `low` to `high` matches of a term. The counts are never unrolled."""

    __slots__ = __match_args__ = ("body", "low", "high")

    def __init__(self, body: Term, low: int, high: int | float) -> None:
        self._around(body)
        self.body, self.low, self.high = body, low, high
        self.shortest *= low
        self.longest = body.longest and body.longest * high


class Either(Term):
    """The union of its parts."""

    __slots__ = __match_args__ = ("parts",)

    def __init__(self, parts: frozenset[Term]) -> None:
        self._among(parts)
        self.parts = parts
        self.shortest = min([part.shortest for part in parts], default=1)
        self.longest = max([part.longest for part in parts], default=0)
        self.plain = all(part.plain for part in parts)
        # An alternative that begins with a plain character is settled by one test.
        self.weight += sum(
            [3 if type(split(part)[0]) is Chars else _OPTION_WEIGHT for part in parts]
        )


class Both(Term):
    """The intersection of its parts."""

    __slots__ = __match_args__ = ("parts",)

    def __init__(self, parts: frozenset[Term]) -> None:
        self._among(parts)
        self.parts = parts
        self.shortest = max([part.shortest for part in parts])
        self.longest = min([part.longest for part in parts])
        self.plain = False


class Not(Term):
    """Every string that a term rejects."""

    __slots__ = __match_args__ = ("inner",)

    def __init__(self, inner: Term) -> None:
        self._around(inner)
        self.inner = inner
        self.shortest, self.longest, self.plain = 0, math.inf, False
        self.front |= {EVERY}


class Ahead(Term):
    """The empty string, where the whole rest of the input matches a condition."""

    __slots__ = __match_args__ = ("condition",)

    def __init__(self, condition: Term) -> None:
        self._around(condition)
        self.condition = condition
        self.shortest, self.longest, self.plain = 0, 0, False


class Place(Enum):
    """Where an anchor holds, and how `re` spells it."""

    START = "^"
    LINE_START = "(?m:^)"
    END = r"\Z"
    END_OR_LAST_NEWLINE = "$"
    LINE_END = "(?m:$)"
    BOUNDARY = r"\b"
    NO_BOUNDARY = r"\B"


class Anchor(Term):
    """The empty string, at certain places. `chars` is what it looks for on either side."""

    __slots__ = __match_args__ = ("place", "chars")

    def __init__(self, place: Place, chars: CharSet) -> None:
        self._leaf(0, [chars])
        self.place, self.chars, self.plain = place, chars, False
        if place not in (Place.END, Place.END_OR_LAST_NEWLINE, Place.LINE_END):
            self.behind = frozenset([chars, EVERY])


class After(Term):
    """A term with anchors, together with what they need to know of the previous character."""

    __slots__ = __match_args__ = ("before", "inner")

    def __init__(self, before: Before, inner: Term) -> None:
        self._around(inner)
        self.before, self.inner = before, inner
        self.front, self.behind = inner.front | inner.behind, START


EMPTY: Term = Empty.of()
NOTHING: Term = Either.of(frozenset())
ANYTHING: Term = Repeat.of(Chars.of(EVERY), 0, math.inf)


def split(term: Term) -> tuple[Term, Term]:
    """The first factor of a sequence, and the rest."""
    return (term.head, term.tail) if isinstance(term, Concat) else (term, EMPTY)


def factors(term: Term) -> Iterator[Term]:
    while term is not EMPTY:
        head, term = split(term)
        yield head


def alternatives(term: Term) -> Iterable[Term]:
    return term.parts if isinstance(term, Either) else (term,)


def as_repeat(term: Term) -> tuple[Term, int, int | float]:
    return (term.body, term.low, term.high) if isinstance(term, Repeat) else (term, 1, 1)
