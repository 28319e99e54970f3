"""Whether the other rows are too unlike the real ones, or too like them."""

from collections.abc import Iterator

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import template
from unseen.expressions.tree import Column as Named
from unseen.expressions.tree import Expr
from unseen.model.audit_finding import AuditFinding, Form
from unseen.synthesis.auditing.columns import ComparedColumn
from unseen.synthesis.auditing.comparison import Comparison, Region
from unseen.synthesis.auditing.predicates import containing
from unseen.synthesis.auditing.significance import LEVEL, log_chance

_SHIFTED, _COPIED = 0.15, 0.1  # smaller differences between shares are not worth telling
_VARIED, _LEAST_VARIETY = 20, 1 / 3
_MOST_VALUES = 12
_PROBED = 300  # rows of each side, whose nearest real row is sought
_NEAR = 1 / 3  # of the cells in which a real row usually differs from its nearest one


def shifts(comparison: Comparison) -> Iterator[Region]:
    """For each column, the share that differs most."""
    everyone = np.ones(comparison.count, bool)
    sizes = np.array(comparison.counts(everyone))
    for has in containing(comparison):
        real, other = np.array(comparison.counts(has.yes)) / sizes
        if real - other >= _SHIFTED:
            yield Region(Form.SHARE, has.columns, has.yes, everyone)
    for column in comparison.columns:
        exprs, rows = zip(*_shares(comparison, column), strict=True)
        real, other = np.array(comparison.counts(np.array(rows))) / sizes[:, None]
        comparison.tested += len(rows)
        if abs(other - real)[at := int(abs(other - real).argmax())] >= _SHIFTED:
            yield Region(Form.SHARE, (column.name,), rows[at], everyone, lambda own=exprs[at]: own)  # type: ignore[misc]


def lost_variety(comparison: Comparison) -> Iterator[AuditFinding]:
    """The shares are those of distinct cells, among as many rows of each side."""
    rng, real_count = np.random.Generator(np.random.PCG64(0)), comparison.real_count
    size = min(real_count, comparison.count - real_count)
    sides = [
        rng.permutation(own)[:size] for own in np.split(np.arange(comparison.count), [real_count])
    ]
    for column in comparison.columns:
        real, other = (len(np.unique(column.whole.codes[rows])) for rows in sides)
        if real >= _VARIED and other < _LEAST_VARIETY * real:
            yield AuditFinding(Form.VARIETY, (column.name,), real / size, other / size)


def copies(comparison: Comparison) -> Iterator[AuditFinding]:
    """Rows that are far nearer to a real row than real rows are to each other. Ids do not count."""
    columns = [own for own in comparison.columns if not own.goes_on and own.distinct > 1]
    real_count = comparison.real_count
    sides = [
        own[:: 1 + (len(own) - 1) // _PROBED]
        for own in np.split(np.arange(comparison.count), [real_count])
    ]
    probed = np.concatenate(sides)
    distances = np.zeros((len(probed), real_count), np.uint8)
    for column in (own for own in columns if not own.is_unique or own.is_measure):
        codes = column.whole.codes.astype(np.int16)
        distances += codes[probed, None] != codes[:real_count]
    distances[np.arange(len(sides[0])), sides[0]] = np.iinfo(np.uint8).max
    real, other = np.split(distances.min(axis=1), [len(sides[0])])
    real, other = (own <= _NEAR * np.median(real) for own in (real, other))
    is_sure = log_chance(real.sum(), len(real), other.sum(), len(other)) < LEVEL
    if is_sure and other.mean() - real.mean() >= _COPIED:
        names = tuple(own.name for own in columns if not own.is_unique or own.is_measure)
        yield AuditFinding(Form.COPY, names, float(real.mean()), float(other.mean()))


def _shares(comparison: Comparison, column: ComparedColumn) -> Iterator[tuple[Expr, Array]]:
    yield template("x IS NULL", x=Named(column.name)), column.is_null
    if column.goes_on or (comparison.is_later and column.quantity):
        return
    whole, real = column.whole, column.whole.codes[: comparison.real_count]
    counts = np.bincount(real[real >= 0])
    for code in np.argsort(-counts, kind="stable")[:_MOST_VALUES].tolist():
        if counts[code] >= _VARIED / 4:
            yield whole.equal_to(code), whole.codes == code
    if (own := column.quantity) and column.distinct > _MOST_VALUES:
        values = own.values[present(own.values) & comparison.is_real]
        for cut in np.quantile(values, np.arange(1, 10) / 10, method="lower").tolist():
            cut = float(f"{cut:.2g}") if own.expr == own.number and abs(cut) < 1e3 else cut
            yield template("x <= cut", x=own.expr, cut=own.constant(cut)), own.values <= cut
