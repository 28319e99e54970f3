"""Rules among the children of one parent, which new rows keep by keeping the templates' cells."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.related.choosing import totals_over
from unseen.related.givens import Source, Total
from unseen.related.sources import RealRows
from unseen.related.tables import Link, Rows

_PAIRS = 5  # of neighbouring siblings, below which a rule may be chance
_ORDERED_PAIRS = 15
_FEW_WORDS = 6


@dataclass(frozen=True)
class SiblingRule:
    link: Link
    text: str
    sources: tuple[Source, ...]
    support: int


def sibling_rules(real: RealRows, link: Link, own: Sequence[Source]) -> Iterator[SiblingRule]:
    rows = real.rows
    parents, each = rows.parents[link], f"for each {', '.join(link.columns)}"
    values = {one: one.values(rows) for one in own if one.profile.quantity}
    numbers = [one for one in values if one.profile.is_number]
    dates = [one for one in values if one.profile.is_date]
    earlier, later = _neighbours(parents, np.arange(len(parents)))
    if len(later) < 2:
        return
    for number in numbers:
        if text := _numbering(parents, values[number]):
            earlier, later = _neighbours(parents, values[number])
            yield SiblingRule(link, f"{number} counts {text} {each}", (number,), len(parents))
            for one in values:
                steps = values[one][later] - values[one][earlier]
                if (
                    one is not number
                    and not (steps < 0).any()
                    and (steps > 0).sum() >= _ORDERED_PAIRS
                ):
                    yield SiblingRule(link, f"{one} rises with {number}", (one,), len(later))
            own = [one for one in own if one is not number]
            break
    for balance, change in permutations(numbers, 2):
        steps = values[balance][later] - values[balance][earlier]
        if len(np.unique(steps)) >= _PAIRS and np.allclose(abs(steps), abs(values[change][later])):
            # Its sign may turn on any category.
            kinds = (one for one in own if one.profile.is_category and (steps < 0).any())
            text = f"{balance} is a running total of {change} {each}"
            yield SiblingRule(link, text, (balance, change, *kinds), len(later))
    others = np.random.Generator(np.random.PCG64(0)).permutation(parents)
    for date, number in product(dates, numbers):  # as bids and mileages do
        if (
            number in own
            and _rises(parents, values[date], values[number])
            and not _rises(others, values[date], values[number])
        ):
            yield SiblingRule(
                link, f"{number} rises with {date} {each}", (date, number), len(later)
            )
    for start, end in permutations(dates, 2):
        spans = values[start], values[end]
        apart = _is_span(*spans) and not _overlaps(parents, *spans)
        if apart and _overlaps(others, *spans) >= _PAIRS:
            text = f"{start} to {end} never overlap {each}"
            yield SiblingRule(link, text, (start, end), len(later))
    yield from _balances(rows, link, totals_over(link, real.child_label(link), own, ()))
    yield from _summaries(real, link, own)


def _summaries(real: RealRows, link: Link, own: Sequence[Source]) -> Iterator[SiblingRule]:
    """An order is done when all its lines are, and partly done when some are."""
    parents, linked = real.rows.parents[link], real.rows.parents[link] >= 0
    for kind in (one for one in own if _has_few_words(one)):
        words = np.unique(kind.profile.cells, return_inverse=True)[1]
        sets = np.zeros(real.rows.sizes[link.parent], int)
        np.bitwise_or.at(sets, parents[linked], 1 << words[linked])
        mixed, distinct = int((sets & sets - 1 > 0).sum()), len(np.unique(sets[sets > 0]))
        for theirs in filter(_has_few_words, real.own(link.parent)) if mixed >= _PAIRS else ():
            pairs = set(zip(sets[sets > 0].tolist(), theirs.profile.cells[sets > 0], strict=True))
            varied = len({word for _, word in pairs}) > 1
            if len(pairs) == distinct <= (sets > 0).sum() / _PAIRS and varied:
                summary = real.at((link,), theirs.profile.name)
                text = f"{summary} follows from which {kind} its rows have"
                yield SiblingRule(link, text, (kind, summary), int(linked.sum()))


def _has_few_words(source: Source) -> bool:
    return source.profile.is_category and source.profile.distinct <= _FEW_WORDS


def _balances(rows: Rows, link: Link, totals: Iterable[Total]) -> Iterator[SiblingRule]:
    """Shares that make 100, one main address, or debits that equal credits."""
    counts = rows.child_counts(link)
    filled, several = counts > 0, int((counts > 1).sum())
    simple = {
        total: total.values(rows)[filled].round(6)
        for total in totals
        if total.way in ("sum", "count") and not total.factors[1:] and several >= _PAIRS
        if all(one.profile.distinct > 1 for one in total.sources)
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
            yield SiblingRule(link, f"{total.name} = {values[0]:g}", (*total.sources,), several)
    varied = [total for total, values in simple.items() if len(np.unique(values)) >= _PAIRS]
    for one, other in combinations(varied, 2):
        [ours, *kind], [theirs, *_] = one.sources, other.sources
        sides = bool(kind) and one.sources == other.sources
        columns = (
            not (one.where or other.where) and (ours.profile.cells != theirs.profile.cells).any()
        )
        if (sides or columns) and (simple[one] == simple[other]).all():
            yield SiblingRule(link, f"{one.name} = {other.name}", (*one.sources, theirs), several)


def _neighbours(parents: Array, by: Array) -> tuple[Array, Array]:
    """The places of each two siblings that follow each other."""
    order = np.lexsort((by, parents))
    same = (np.diff(parents[order]) == 0) & (parents[order[1:]] >= 0)
    return order[:-1][same], order[1:][same]


def _numbering(parents: Array, values: Array) -> str:
    earlier, later = _neighbours(parents, values)
    firsts = np.setdiff1d(np.flatnonzero(parents >= 0), later)
    steps, starts = np.unique(values[later] - values[earlier]), np.unique(values[firsts])
    if len(steps) == len(starts) == 1 and steps[0] > 0 and len(firsts) > 1 and present(starts)[0]:
        return ", ".join(f"{starts[0] + steps[0] * at:g}" for at in range(3)) + " and so on"
    return ""


def _rises(parents: Array, by: Array, values: Array) -> bool:
    earlier, later = _neighbours(parents, by)
    steps = (values[later] - values[earlier])[by[later] > by[earlier]]
    return not (steps < 0).any() and (steps > 0).sum() >= max(_ORDERED_PAIRS, 0.9 * len(steps))


def _is_span(starts: Array, ends: Array) -> bool:
    return not (ends < starts).any() and bool((ends > starts).any())


def _overlaps(parents: Array, starts: Array, ends: Array) -> int:
    earlier, later = _neighbours(parents, starts)
    return int((starts[later] < ends[earlier]).sum())
