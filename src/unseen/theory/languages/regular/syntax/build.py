"""Constructors of terms. Their simplifications are what keeps automata finite and small."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce

from unseen.theory.languages.regular.syntax.charset import CharSet, union
from unseen.theory.languages.regular.syntax.terms import (
    ANYTHING,
    EMPTY,
    NOTHING,
    After,
    Ahead,
    Before,
    Both,
    Chars,
    Concat,
    Either,
    Not,
    Repeat,
    Term,
    alternatives,
    factors,
    split,
)

_CROWD, _HEADS_LOOKED_PAST = 6, 4


def one_of(chars: CharSet) -> Term:
    return Chars.of(chars) if chars else NOTHING


def run_of(chars: CharSet, low: int = 0, high: int | float = math.inf) -> Term:
    return repeat(one_of(chars), low, high)


def concat(left: Term, right: Term) -> Term:
    if left is NOTHING or right is NOTHING:
        return NOTHING
    if right is EMPTY:
        return left
    if type(left) is not Concat:
        return right if left is EMPTY else Concat.of(left, right)
    for factor in reversed(list(factors(left))):
        right = Concat.of(factor, right)
    return right


def sequence(terms: Iterable[Term]) -> Term:
    return reduce(lambda tail, head: concat(head, tail), reversed(list(terms)), EMPTY)


def literal(text: str) -> Term:
    return sequence(one_of(CharSet.of(char)) for char in text)


def repeat(body: Term, low: int, high: int | float) -> Term:
    if low > high:
        return NOTHING
    if high == 0 or body is EMPTY:
        return EMPTY
    if body is NOTHING:
        return NOTHING if low else EMPTY
    if low == high == 1:
        return body
    if body.plain and body.shortest == 0:
        low = 0
    # Nested counts multiply, unless that would fill a gap, as in (a{2}){1,2}.
    if isinstance(body, Repeat) and (
        low == high or body.low * (low + 1) <= (low and body.high * low) + 1
    ):
        return repeat(body.body, body.low * low, body.high * high)
    return Repeat.of(body, low, high)


def either(terms: Iterable[Term]) -> Term:
    parts = {part for term in terms for part in alternatives(term)}
    if len(parts) > 1:
        if ANYTHING in parts:
            return ANYTHING
        parts = set(_merged_alternatives(parts))
        if len(parts) > _CROWD:
            parts = set(_merged_behind_heads(parts, _HEADS_LOOKED_PAST))
    return parts.pop() if len(parts) == 1 else Either.of(frozenset(parts))


def _merged_alternatives(parts: Iterable[Term]) -> Iterator[Term]:
    """Join single characters, and counts that touch: x{1,3}y | x{4,9}y is x{1,9}y."""
    singles: list[Chars] = []
    counters: dict[tuple[Term, Term], list[tuple[int, int | float, Term]]] = defaultdict(list)
    for part in parts:
        head, tail = split(part)
        if isinstance(part, Chars):
            singles.append(part)
        elif isinstance(head, Repeat):
            counters[head.body, tail].append((head.low, head.high, part))
        else:
            yield part
    yield from singles if len(singles) < 2 else [one_of(union(part.chars for part in singles))]
    for (body, tail), counts in counters.items():
        (low, high, merged), *others = sorted(counts, key=lambda count: count[:2])
        for next_low, next_high, part in others:
            if next_low > high + 1:
                yield merged
                low, high, merged = next_low, next_high, part
            elif next_high > high:
                high = next_high
                merged = concat(repeat(body, low, high), tail)
        yield merged


def _merged_behind_heads(parts: Iterable[Term], depth: int) -> Iterator[Term]:
    """The same for counts further in, which pile up in a nested repeat such as (x+y?){1,999}."""
    by_head: dict[Term, list[Term]] = defaultdict(list)
    for part in parts:
        by_head[split(part)[0]].append(part)
    for head, group in by_head.items():
        if len(group) == 1 or not depth:
            yield from group
        else:
            tails = _merged_alternatives([split(part)[1] for part in group])
            yield from (concat(head, tail) for tail in _merged_behind_heads(tails, depth - 1))


def both(terms: Iterable[Term]) -> Term:
    parts: set[Term] = set()
    for term in terms:
        if term is NOTHING:
            return NOTHING
        parts.update(term.parts if isinstance(term, Both) else (term,))
    parts.discard(ANYTHING)
    if any(isinstance(part, Not) and part.inner in parts for part in parts):
        return NOTHING
    _merge_runs(parts)
    if len(parts) <= 1:
        return parts.pop() if parts else ANYTHING
    term = Both.of(frozenset(parts))
    return term if term.shortest <= term.longest else NOTHING


def _merge_runs(parts: set[Term]) -> None:
    r"""Most formats are one class with a count, and those meet directly: \w+ & \d{7} is \d{7}."""
    runs = {
        part: part.body.chars
        for part in parts
        if isinstance(part, Repeat) and isinstance(part.body, Chars)
    }
    if len(runs) > 1:
        parts.difference_update(runs)
        chars = reduce(CharSet.__and__, runs.values())
        parts.add(run_of(chars, max(run.low for run in runs), min(run.high for run in runs)))


def negate(term: Term) -> Term:
    if term is NOTHING:
        return ANYTHING
    if term is ANYTHING:
        return NOTHING
    return term.inner if isinstance(term, Not) else Not.of(term)


def ahead(condition: Term) -> Term:
    if condition is NOTHING:
        return NOTHING
    return EMPTY if condition is ANYTHING else Ahead.of(condition)


def after(before: Before, term: Term) -> Term:
    return After.of(before & term.behind, term) if term.behind else term
