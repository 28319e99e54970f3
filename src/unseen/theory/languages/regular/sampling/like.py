"""The `like` order: every string once, at random, those most like the examples first."""

import heapq
import string
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, repeat

from unseen.theory.languages.protocols import Bookmarks
from unseen.theory.languages.regular.sampling.draws import shuffled
from unseen.theory.languages.regular.sampling.ranking import Ranking
from unseen.theory.languages.regular.sampling.word_graph import WordGraph
from unseen.theory.languages.regular.syntax.build import both, either, negate, run_of, sequence
from unseen.theory.languages.regular.syntax.charset import (
    DIGIT,
    LOWER,
    PRINTABLE_ASCII,
    UPPER,
    CharSet,
    union,
)
from unseen.theory.languages.regular.syntax.terms import NOTHING, Term

# A string's mask has 0, A and a in place of its digits, capitals and small letters.
# Examples of one length with more masks than this, such as hashes, mix their kinds freely.
MAX_MASKS = 16

_KINDS = {"0": DIGIT, "A": UPPER, "a": LOWER}
_TO_MASK = bytes.maketrans(
    (string.digits + string.ascii_uppercase + string.ascii_lowercase).encode(),
    b"0" * 10 + b"A" * 26 + b"a" * 26,
)


def like_order(
    term: Term,
    examples: Sequence[str],
    seed: str,
    new_ranking: Callable[[], Ranking],
    bookmarks: Bookmarks,
) -> Iterator[list[str]]:
    """The tiers are disjoint languages, so no draw is wasted and none stalls near the end.

    Each tier has its own tables and budget, which go when it is used up.
    """
    masks = _masks_by_length(examples)
    weights = Counter(map(len, examples))
    mixed = cache(lambda length: _kinds_by_position(masks[length]) if weights[length] else NOTHING)

    @cache
    def exact(length: int) -> Term:
        if len(masks[length]) > MAX_MASKS:
            return mixed(length)
        return either(_kinds_by_position([mask]) for mask in masks[length])

    def tier(
        pool: Callable[[int], list[Term]], weights: Mapping[int, int], ranking: Ranking
    ) -> Iterator[list[str]]:
        def graphs_of(length: int) -> list[WordGraph]:
            return ranking.graphs(term, length, both(pool(length)))

        return shuffled(graphs_of, weights, seed, bookmarks)

    yield from tier(lambda n: [exact(n)], weights, new_ranking())
    yield from tier(lambda n: [mixed(n), negate(exact(n))], weights, new_ranking())
    printable = run_of(PRINTABLE_ASCII)
    for kind in printable, negate(printable):
        ranking = new_ranking()
        for lengths in _by_distance(both([term, kind]), sorted(masks) or [0], ranking):
            pools = {n: [kind, negate(mixed(n))] for n in lengths}
            yield from tier(pools.__getitem__, dict.fromkeys(lengths, 1), ranking)


def _masks_by_length(examples: Sequence[str]) -> dict[int, list[str]]:
    """By way of bytes, which translate several times as fast."""
    encoded = map(str.encode, examples, repeat("utf-8"), repeat("replace"))
    masks = defaultdict(list)
    for mask in map(bytes.decode, set(map(bytes.translate, encoded, repeat(_TO_MASK)))):
        masks[len(mask)].append(mask)
    return dict(masks)


def _kinds_by_position(masks: Iterable[str]) -> Term:
    columns = (frozenset(column) for column in zip(*masks, strict=True))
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
