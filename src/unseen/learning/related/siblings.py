"""Finding the rules on all the children of one parent."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from unseen.learning.related.choosing import totals_over
from unseen.learning.related.sources import Sources
from unseen.model.related.joins import Source, Total
from unseen.model.related.siblings import Balance, SiblingRule, Summary, summed_up
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows

_PAIRS = 5  # parents with several children, below which a rule may be chance
_FEW_WORDS = 6


def sibling_rules(
    real: Sources, foreign_key: ForeignKey, own: Sequence[Source]
) -> Iterator[SiblingRule]:
    if np.maximum(real.rows.child_counts(foreign_key) - 1, 0).sum() >= 2:
        yield from _balances(
            real.rows,
            foreign_key,
            totals_over(foreign_key, real.child_labels(foreign_key), own, ()),
        )
        yield from _summaries(real, foreign_key, own)


def shared_by_siblings(
    rows: Rows, foreign_keys: Sequence[ForeignKey], own: Sequence[Source]
) -> dict[str, ForeignKey]:
    """As one customer's parcels all go to one address. The largest such families count."""
    found = {}
    for foreign_key in sorted(foreign_keys, key=lambda key: -rows.sizes[key.parent]):
        order = np.argsort(parents := rows.parents[foreign_key], kind="stable")
        pairs = np.flatnonzero((np.diff(parents[order]) == 0) & (parents[order][1:] >= 0))
        for profile in (source.profile for source in own):
            cells = profile.numbered[order]
            if (cells[pairs] == cells[pairs + 1]).all() and len({*cells[pairs]}) >= _PAIRS:
                found[profile.name] = foreign_key
    return found


def _summaries(
    real: Sources, foreign_key: ForeignKey, own: Sequence[Source]
) -> Iterator[SiblingRule]:
    """An order is done when all its lines are, and partly done when some are."""
    for kind in filter(_has_few_words, own):
        for theirs in filter(_has_few_words, real.own(foreign_key.parent)):
            found = [pair for pair in summed_up(foreign_key, kind, theirs, real.rows) if pair[0]]
            pairs, mixed = set(found), sum(len(words) > 1 for words, _ in found)
            varied = mixed >= _PAIRS and len({word for _, word in pairs}) > 1
            if varied and len(pairs) == len(dict(pairs)) <= len(found) / _PAIRS:
                support = int((real.rows.parents[foreign_key] >= 0).sum())
                yield Summary(
                    foreign_key,
                    support,
                    kind,
                    real.at((foreign_key,), theirs.profile.name),
                    dict(pairs),
                )


def _has_few_words(source: Source) -> bool:
    return source.profile.is_category and source.profile.distinct <= _FEW_WORDS


def _balances(
    rows: Rows, foreign_key: ForeignKey, totals: Iterable[Total]
) -> Iterator[SiblingRule]:
    """Shares that make 100, one main address, or debits that equal credits."""
    counts = rows.child_counts(foreign_key)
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
            yield Balance(foreign_key, several, total, float(values[0]))
    varied = [total for total, values in simple.items() if len(np.unique(values)) >= _PAIRS]
    for one, other in combinations(varied, 2):
        [ours, *kind], [theirs, *_] = one.sources, other.sources
        sides = bool(kind) and one.sources == other.sources
        columns = (
            not (one.where or other.where) and (ours.profile.cells != theirs.profile.cells).any()
        )
        if (sides or columns) and (simple[one] == simple[other]).all():
            yield Balance(foreign_key, several, one, other)
