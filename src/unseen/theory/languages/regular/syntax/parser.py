"""From Python's pattern syntax to terms. The only module that touches the internals of `re`."""

import math
import re
import warnings
from functools import cache, lru_cache
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from unseen.errors import PatternError, UnsupportedPattern
from unseen.messages import quoted, visible
from unseen.theory.languages.regular.syntax.build import (
    after,
    ahead,
    concat,
    either,
    negate,
    one_of,
    repeat,
    sequence,
)
from unseen.theory.languages.regular.syntax.charset import (
    CODE_POINTS,
    DEFAULT_ALPHABET,
    DIGIT,
    EVERY,
    LOWER,
    NEWLINE,
    SCALARS,
    SPACE,
    UPPER,
    WORD,
    CharSet,
    union,
)
from unseen.theory.languages.regular.syntax.terms import (
    ANYTHING,
    EMPTY,
    MAX_DEPTH,
    NOTHING,
    START,
    Anchor,
    Chars,
    Place,
    Term,
)

MAX_LENGTH = 10**18  # lengths are added to math.inf, so they must fit a float

_REFUSED = {
    "GROUPREF": "a backreference",
    "GROUPREF_EXISTS": "a conditional",
    "ASSERT": "a lookbehind",
    "ASSERT_NOT": "a negative lookbehind",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
}
_CATEGORIES = {
    "CATEGORY_DIGIT": DIGIT,
    "CATEGORY_NOT_DIGIT": ~DIGIT,
    "CATEGORY_WORD": WORD,
    "CATEGORY_NOT_WORD": ~WORD,
    "CATEGORY_SPACE": SPACE,
    "CATEGORY_NOT_SPACE": ~SPACE,
}
_MODES = int(re.ASCII | re.UNICODE)
_WORD_CLASS = ((_constants.CATEGORY, _constants.CATEGORY_WORD),)

ClassItems = tuple[tuple[Any, Any], ...]


def parse(pattern: str, alphabet: CharSet) -> Term:
    """The strings over the alphabet that `re.fullmatch(pattern, s, re.ASCII)` accepts."""
    if not isinstance(pattern, str):
        raise PatternError(f"a pattern must be a string, not {quoted(pattern)}")
    try:
        with warnings.catch_warnings(action="ignore"):  # of what later Pythons may read otherwise
            tree = _parser.parse(pattern, re.ASCII.value)
        return after(START, _translate(tree, _Scope(alphabet, int(tree.state.flags))))
    except (re.error, ValueError, OverflowError) as error:
        raise PatternError(f"bad pattern {quoted(pattern)}: {visible(str(error))}") from None
    except (RecursionError, UnsupportedPattern) as error:
        too_deep = f"nesting past {MAX_DEPTH} levels is not supported"
        reason = too_deep if isinstance(error, RecursionError) else error
        raise UnsupportedPattern(f"{reason}, in the pattern {quoted(pattern)}") from None


@lru_cache(maxsize=4096)
def chars_of(pattern: str) -> CharSet:
    """Those of a pattern for one character."""
    if not isinstance(term := parse(pattern, SCALARS), Chars):
        raise PatternError(f"{quoted(pattern)} is not one character")
    return term.chars


@lru_cache(maxsize=64)
def parse_alphabet(alphabet: str | None) -> CharSet:
    if alphabet is None:
        return DEFAULT_ALPHABET
    problem = f"the alphabet must be one character class, such as [ -~], not {quoted(alphabet)}"
    try:
        term = parse(alphabet, SCALARS)
    except PatternError as error:
        raise PatternError(f"{problem} ({error})") from None
    if not isinstance(term, Chars):
        raise PatternError(problem)
    return term.chars


class _Scope(NamedTuple):
    alphabet: CharSet
    flags: int
    at_start: bool = True  # where these are certain, ^ and $ say nothing
    at_end: bool = True

    def within(self, at_start: bool = False, at_end: bool = False) -> "_Scope":
        return _Scope(self.alphabet, self.flags, self.at_start and at_start, self.at_end and at_end)


def _translate(tree: Any, scope: _Scope) -> Term:
    nodes = tree.data
    if len(nodes) < 2:
        return _node(nodes[0], scope) if nodes else EMPTY
    first, inner, last = scope.within(at_start=True), scope.within(), scope.within(at_end=True)
    scopes = [first, *[inner] * (len(nodes) - 2), last]
    return sequence(map(_node, nodes, scopes))


def _node(node: tuple[Any, Any], scope: _Scope) -> Term:
    opcode, argument = node
    match opcode.name, argument:
        case "LITERAL", code:
            return _one_of(((opcode, code),), scope)
        case "NOT_LITERAL", code:
            return _one_of(((_constants.NEGATE, None), (_constants.LITERAL, code)), scope)
        case "IN", items:
            return _one_of(tuple(items), scope)
        case "ANY", _:
            return one_of(scope.alphabet if scope.flags & re.DOTALL else scope.alphabet - NEWLINE)
        case "BRANCH", (_, branches):
            return either([_translate(branch, scope) for branch in branches])
        case "SUBPATTERN", (_, added, removed, body):
            flags = scope.flags & ~(_MODES if added & _MODES else 0)
            return _translate(body, scope._replace(flags=(flags | added) & ~removed))
        case "MAX_REPEAT" | "MIN_REPEAT", (low, high, body):
            body = _translate(body, scope.within())
            term = repeat(body, low, math.inf if high is _constants.MAXREPEAT else high)
            if term.shortest > MAX_LENGTH or MAX_LENGTH < term.longest < math.inf:
                raise UnsupportedPattern("a length past 10^18 is not supported")
            return term
        case "ASSERT" | "ASSERT_NOT", (1, body):
            condition = concat(_translate(body, scope.within(at_start=True)), ANYTHING)
            return ahead(condition if opcode.name == "ASSERT" else negate(condition))
        case "AT", where:
            return _anchor(where.name, scope)
        case "FAILURE", _:
            return NOTHING
    raise _unsupported(opcode.name)


def _anchor(name: str, scope: _Scope) -> Term:
    by_line = scope.flags & re.MULTILINE
    match name:
        case "AT_BEGINNING" | "AT_BEGINNING_STRING" if scope.at_start:
            return EMPTY
        case "AT_END" | "AT_END_STRING" if scope.at_end:
            return EMPTY
        case "AT_BEGINNING":
            return Anchor.of(Place.LINE_START if by_line else Place.START, NEWLINE)
        case "AT_BEGINNING_STRING":
            return Anchor.of(Place.START, NEWLINE)
        case "AT_END":
            return Anchor.of(Place.LINE_END if by_line else Place.END_OR_LAST_NEWLINE, NEWLINE)
        case "AT_END_STRING":
            return Anchor.of(Place.END, NEWLINE)
        case "AT_BOUNDARY":
            return Anchor.of(Place.BOUNDARY, _charset(_WORD_CLASS, scope.flags))
        case "AT_NON_BOUNDARY":
            return Anchor.of(Place.NO_BOUNDARY, _charset(_WORD_CLASS, scope.flags))
    raise _unsupported(name)


@lru_cache(maxsize=4096)
def _one_of(items: ClassItems, scope: _Scope) -> Term:
    return one_of(_charset(items, scope.flags) & scope.alphabet)


@lru_cache(maxsize=4096)
def _charset(items: ClassItems, flags: int) -> CharSet:
    negated = items[0][0] is _constants.NEGATE
    chars = union(_class_item(*item) for item in items[negated:])
    if flags & re.UNICODE or (flags & re.IGNORECASE and chars - CharSet.of("\x00\x7f")):
        return _ask_re(items, flags)
    if flags & re.IGNORECASE:
        letters = (chars & (UPPER | LOWER)).intervals()
        chars |= CharSet((start ^ 0x20, ((stop - 1) ^ 0x20) + 1) for start, stop in letters)
    return EVERY - chars if negated else chars


def _class_item(opcode: Any, argument: Any) -> CharSet:
    match opcode.name, argument:
        case "LITERAL", code:
            return CharSet([(code, code + 1)])
        case "RANGE", (first, last):
            return CharSet([(first, last + 1)])
        case "CATEGORY", category if category.name in _CATEGORIES:
            return _CATEGORIES[category.name]
    raise _unsupported(opcode.name)


def _ask_re(items: ClassItems, flags: int) -> CharSet:
    """Beyond ASCII, categories and case follow tables that vary with the version of Python."""
    state = _parser.State()
    state.flags = flags
    lone_literal = len(items) == 1 and items[0][0] is _constants.LITERAL
    one = _parser.SubPattern(state, [items[0] if lone_literal else (_constants.IN, list(items))])
    run = _parser.SubPattern(state, [(_constants.MAX_REPEAT, (1, _constants.MAXREPEAT, one))])
    return CharSet(match.span() for match in _compiler.compile(run).finditer(_every_character()))


@cache
def _every_character() -> str:
    return "".join(map(chr, range(CODE_POINTS)))


def _unsupported(name: str) -> UnsupportedPattern:
    return UnsupportedPattern(f"{_REFUSED.get(name, f'the construct {name}')} is not supported")
