"""The `like` order: every string once, at random, those most like the examples first."""

import heapq
import string
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from random import Random

from unseen.budget import Meter
from unseen.languages.regular.build import both, either, negate, run_of, sequence
from unseen.languages.regular.charset import DIGIT, LOWER, PRINTABLE_ASCII, UPPER, CharSet, union
from unseen.languages.regular.ranking import Ranking
from unseen.languages.regular.terms import NOTHING, Term

# Examples of one length with more shapes than this, such as hashes, mix their kinds freely.
MAX_SHAPES = 16

_KINDS = {"0": DIGIT, "A": UPPER, "a": LOWER}
_TO_SHAPE = str.maketrans(
    string.digits + string.ascii_uppercase + string.ascii_lowercase,
    "0" * 10 + "A" * 26 + "a" * 26,
)


def like_order(
    term: Term, examples: Iterable[str], rng: Random, new_meter: Callable[[], Meter]
) -> Iterator[str]:
    """The tiers are disjoint languages, so no draw is wasted and none stalls near the end.

    Each tier has its own tables and budget, which go when it is used up.
    """
    shapes: dict[int, set[str]] = defaultdict(set)
    weights: Counter[int] = Counter()
    for example in examples:
        shapes[len(example)].add(example.translate(_TO_SHAPE))
        weights[len(example)] += 1
    mixed = {length: _kinds_by_position(group) for length, group in shapes.items()}
    exact = {
        length: either(_kinds_by_position([shape]) for shape in group)
        if len(group) <= MAX_SHAPES
        else mixed[length]
        for length, group in shapes.items()
    }

    def tier(
        pools: Mapping[int, Term], weights: Mapping[int, int], ranking: Ranking
    ) -> Iterator[str]:
        draws = {length: _shuffled(pools[length], length, rng, ranking) for length in sorted(pools)}
        return _interleaved(draws, weights, rng)

    yield from tier({n: both([term, exact[n]]) for n in shapes}, weights, Ranking(new_meter()))
    yield from tier(
        {n: both([term, mixed[n], negate(exact[n])]) for n in shapes}, weights, Ranking(new_meter())
    )
    printable = run_of(PRINTABLE_ASCII)
    for rest in both([term, printable]), both([term, negate(printable)]):
        ranking = Ranking(new_meter())
        for lengths in _by_distance(rest, sorted(shapes) or [0], ranking):
            pools = {n: both([rest, negate(mixed.get(n, NOTHING))]) for n in lengths}
            yield from tier(pools, dict.fromkeys(lengths, 1), ranking)


def _kinds_by_position(shapes: Iterable[str]) -> Term:
    columns = (frozenset(column) for column in zip(*shapes, strict=True))
    runs = ((kinds, len(list(run))) for kinds, run in groupby(columns))
    return sequence(
        run_of(union(_KINDS.get(kind) or CharSet.of(kind) for kind in kinds), count, count)
        for kinds, count in runs
    )


def _by_distance(term: Term, centres: Sequence[int], ranking: Ranking) -> Iterator[list[int]]:
    """The lengths of the term's matches, in groups that are equally far from the nearest centre."""

    def distance(length: int) -> int:
        index = bisect_left(centres, length)
        return min(abs(length - centre) for centre in centres[max(index - 1, 0) : index + 1])

    within = sorted(range(term.shortest, centres[-1] + 1), key=distance)
    beyond = ranking.lengths(term, centres[-1] + 1)
    for _, lengths in groupby(heapq.merge(within, beyond, key=distance), key=distance):
        yield list(lengths)


def _interleaved(
    draws: dict[int, Iterator[str]], weights: Mapping[int, int], rng: Random
) -> Iterator[str]:
    """Choose a length by weight for each string, until all lengths are used up."""
    while len(draws) > 1:
        lengths = list(draws)
        totals = list(accumulate(weights[length] for length in lengths))
        while True:
            [length] = rng.choices(lengths, cum_weights=totals)
            if (value := next(draws[length], None)) is None:
                break
            yield value
        del draws[length]
    for last in draws.values():
        yield from last


def _shuffled(term: Term, length: int, rng: Random, ranking: Ranking) -> Iterator[str]:
    """A Fisher-Yates shuffle of the ranks, which stores only those that it has moved."""
    strings = ranking.slice(term, length)
    moved: dict[int, int] = {}
    for last in reversed(range(strings.size)):
        pick = rng.randrange(last + 1)
        rank = moved.get(pick, pick)
        moved[pick] = moved.get(last, last)
        moved.pop(last, None)
        yield strings.unrank(rank)
