"""The most dependent pairs of columns, real beside new. A missed formula shows here at a glance."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

import numpy as np

from unseen.api.reports.html import element
from unseen.expressions.arrays import Array, present
from unseen.model.rules.rulebook import Rulebook
from unseen.model.trees import ranks
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind, Records

_PAIRS, _POINTS, _BINS, _MOST_FIELDS = 6, 400, 6, 60
_FEW_WORDS = 12
_LEAST_INFORMATION = 0.1  # the least mutual information beyond chance, in nats


def pair_charts(book: Rulebook, real: Records, new: Records, ids: Collection[str]) -> Iterator[str]:
    fields = [
        field
        for column in book.encoder.own
        if column.scalar and (field := column.scalar.fields[0]) not in book.unbounded
        if book.distinct(field) > 1 and column.name not in ids
        if field.kind in QUANTITIES
        or (field.kind is Kind.WORD and book.distinct(field) <= _FEW_WORDS)
    ][:_MOST_FIELDS]
    bins = {field: (ranks(real[field]) * _BINS).astype(int) for field in fields}
    scores = {pair: _information(bins[pair[0]], bins[pair[1]]) for pair in combinations(fields, 2)}
    for across, up in sorted(scores, key=lambda pair: -scores[pair])[:_PAIRS]:
        if scores[across, up] >= _LEAST_INFORMATION:
            charts = (
                _scatter([across, up], real, own, name)
                for own, name in ((real, "real"), (new, "new"))
            )
            yield (
                f"<section>{element('h3', f'{up.name} against {across.name}')}"
                f"{''.join(charts)}</section>"
            )


def _information(one: Array, other: Array) -> float:
    joint = np.bincount(one * _BINS + other, minlength=_BINS**2).reshape(_BINS, -1) / len(one)
    apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    filled = joint > 0
    return float(
        (joint[filled] * np.log(joint[filled] / apart[filled])).sum() - _BINS**2 / (2 * len(one))
    )


def _scatter(fields: Sequence[Field], real: Records, shown: Records, name: str) -> str:
    """A value is placed by its rank among the real ones, so that a few large ones hide nothing."""
    rng = np.random.Generator(np.random.PCG64(0))
    rows = np.flatnonzero(present(shown[fields[0]] + shown[fields[1]]))
    rows, places = rng.permutation(rows)[:_POINTS], []
    for field in fields:
        known = np.sort(real[field][present(real[field])])
        low, high = (known.searchsorted(shown[field][rows], side) for side in ("left", "right"))
        places.append(3 + 94 * (low + (high - low) * rng.uniform(0.2, 0.8, len(rows))) / len(known))
    dots = "".join(f"M{x:.1f} {100 - y:.1f}h0" for x, y in zip(*places, strict=True))
    return (
        f'<svg class="{name}" viewBox="0 0 100 100" role="img" aria-label="{name} rows">'
        f'<path d="{dots}"/></svg>'
    )
