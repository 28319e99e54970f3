"""Rules on all the children of one parent. New rows keep them by keeping the templates' cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array
from unseen.related.choosing import totals_over
from unseen.related.joins import Source, Total
from unseen.related.sources import RealRows
from unseen.related.tables import Link, Rows

_PAIRS = 5  # parents with several children, below which a rule may be chance
_FEW_WORDS = 6


@dataclass(frozen=True)
class SiblingRule:
    link: Link
    text: str
    sources: tuple[Source, ...]
    support: int
    broken: Callable[[Rows], Array]
    """Which parents' children break it."""


def sibling_rules(real: RealRows, link: Link, own: Sequence[Source]) -> Iterator[SiblingRule]:
    if np.maximum(real.rows.child_counts(link) - 1, 0).sum() >= 2:
        yield from _balances(real.rows, link, totals_over(link, real.child_label(link), own, ()))
        yield from _summaries(real, link, own)


def _summaries(real: RealRows, link: Link, own: Sequence[Source]) -> Iterator[SiblingRule]:
    """An order is done when all its lines are, and partly done when some are."""
    for kind in filter(_has_few_words, own):
        for theirs in filter(_has_few_words, real.own(link.parent)):
            found = [pair for pair in _summed_up(link, kind, theirs, real.rows) if pair[0]]
            pairs, mixed = set(found), sum(len(words) > 1 for words, _ in found)
            varied = mixed >= _PAIRS and len({word for _, word in pairs}) > 1
            if varied and len(pairs) == len(dict(pairs)) <= len(found) / _PAIRS:
                summary = real.at((link,), theirs.profile.name)
                text = f"{summary} follows from which {kind} its rows have"
                broken = partial(_sum_up_otherwise, dict(pairs), link, kind, theirs)
                support = int((real.rows.parents[link] >= 0).sum())
                yield SiblingRule(link, text, (kind, summary), support, broken)


def _summed_up(
    link: Link, kind: Source, summary: Source, rows: Rows
) -> list[tuple[frozenset[str], str]]:
    """For each parent, the words of its children and its own."""
    words: list[set[str]] = [set() for _ in range(rows.sizes[link.parent] + 1)]
    for parent, word in zip(rows.parents[link].tolist(), kind.cells(rows), strict=True):
        words[parent].add(word)
    return list(zip(map(frozenset, words[:-1]), summary.cells(rows), strict=True))


def _sum_up_otherwise(
    seen: dict[frozenset[str], str], link: Link, kind: Source, summary: Source, rows: Rows
) -> Array:
    return np.array(
        [seen.get(words, own) != own for words, own in _summed_up(link, kind, summary, rows)], bool
    )


def _has_few_words(source: Source) -> bool:
    return source.profile.is_category and source.profile.distinct <= _FEW_WORDS


def _balances(rows: Rows, link: Link, totals: Iterable[Total]) -> Iterator[SiblingRule]:
    """Shares that make 100, one main address, or debits that equal credits."""
    counts = rows.child_counts(link)
    filled, several = counts > 0, int((counts > 1).sum())
    simple = {
        total: total.values(rows)[filled].round(6)
        for total in totals
        if total.way in ("sum", "count") and len(total.factors) <= 1 and several >= _PAIRS
        if all(source.profile.distinct > 1 for source in total.sources)
    }
    settled: set[Source] = set()
    for total, values in simple.items():
        plain = not (total.factors and total.where)
        if (
            plain
            and not np.ptp(values)
            and (values[0] or total.factors)
            and total.sources[0] not in settled
        ):
            settled.update(total.sources)
            text, broken = f"{total.name} = {values[0]:g}", partial(_differ, total, values[0])
            yield SiblingRule(link, text, (*total.sources,), several, broken)
    varied = [total for total, values in simple.items() if len(np.unique(values)) >= _PAIRS]
    for one, other in combinations(varied, 2):
        [ours, *kind], [theirs, *_] = one.sources, other.sources
        sides = bool(kind) and one.sources == other.sources
        columns = (
            not (one.where or other.where) and (ours.profile.cells != theirs.profile.cells).any()
        )
        if (sides or columns) and (simple[one] == simple[other]).all():
            text, broken = f"{one.name} = {other.name}", partial(_differ, one, other)
            yield SiblingRule(link, text, (*one.sources, theirs), several, broken)


def _differ(total: Total, other: Total | float, rows: Rows) -> Array:
    wanted = other.values(rows) if isinstance(other, Total) else other
    return (abs(total.values(rows) - wanted) > 1e-6) & (rows.child_counts(total.link) > 0)
