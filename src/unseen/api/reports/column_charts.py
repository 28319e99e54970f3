"""One column's distribution on both sides: a histogram for a quantity, and bars for a category."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from unseen.api.reports.html import element
from unseen.expressions.arrays import Array, present
from unseen.expressions.gregorian import DAY, show_second
from unseen.messages import shortened
from unseen.synthesis.auditing.columns import ComparedColumn, Quantity, Unit

_BARS, _BINS, _TICKS = 8, 24, 4
_CROWD = 5  # real rows; a rarer value may tell of someone
_TAIL = 0.01  # so many values at each end may lie beyond the axis, and count in its outer bins
_WIDTH, _HEIGHT, _MARGIN = 320, 90, 30
_SECONDS = 1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY


def is_id(column: ComparedColumn, real_count: int) -> bool:
    """Or any other cell that names a thing, and has no distribution."""
    if column.is_measure:
        return False
    is_named = column.name.casefold().endswith(("_id", " id", ".id")) or column.name.endswith(
        ("Id", "ID")
    )
    is_many = column.distinct > _BARS
    is_dense = False
    if column.quantity:
        values = column.quantity.values[:real_count]
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        is_dense = high - low < 100 * column.distinct or low > high / 10
    return is_many and (
        is_named or column.goes_on or (column.is_unique and (column.is_text or is_dense))
    )


def column_chart(column: ComparedColumn, real_count: int) -> str:
    """Empty where there is nothing to see."""
    if is_id(column, real_count) or column.distinct < 2:
        return ""
    if column.quantity and column.distinct > _BARS:
        blanks = [own.mean() if len(own) else 0 for own in np.split(column.is_null, [real_count])]
        note = element("p", "Blank in {:.0%} and {:.0%}.".format(*blanks)) * bool(any(blanks))
        return _histogram(column.quantity, real_count) + note
    return _bars(column, real_count)


def _histogram(quantity: Quantity, real_count: int) -> str:
    sides = [own[present(own)] for own in np.split(quantity.values, [real_count])]
    ends = [np.quantile(own, [_TAIL, 1 - _TAIL]) for own in sides if len(own)]
    low, high = float(np.min(ends)), float(np.max(ends))
    width = max(_round_step((high - low) / _BINS, quantity.unit), quantity.step)
    start = math.floor(low / width) * width
    count = int((high - start) // width) + 1
    bins = (np.floor((own - start) / width + 1e-9).clip(0, count - 1).astype(int) for own in sides)
    real, other = (np.bincount(own, minlength=count) / max(len(own), 1) for own in bins)
    tallest, inner = max(real.max(), other.max()), _WIDTH - 2 * _MARGIN

    def steps(shares: Array) -> str:
        tops = (_HEIGHT - (_HEIGHT - 2) * shares / tallest).tolist()
        path = "".join(f"V{top:.1f}h{inner / count:.2f}" for top in tops)
        return f"M{_MARGIN} {_HEIGHT}{path}V{_HEIGHT}"

    ticks = "".join(
        f'<path class="axis" d="M{x:.1f} {_HEIGHT}v4"/>'
        f'<text x="{x:.1f}" y="{_HEIGHT + 15}">{text}</text>'
        for value, text in _ticks(start, start + count * width, quantity)
        for x in [_MARGIN + inner * (value - start) / (count * width)]
    )
    return (
        f'<svg class="histogram" viewBox="0 0 {_WIDTH} {_HEIGHT + 20}" role="img" '
        f'aria-label="histogram"><path class="real" d="{steps(real)}"/>'
        f'<path class="other" d="{steps(other)}"/>'
        f'<path class="axis" d="M{_MARGIN} {_HEIGHT}h{inner}"/>{ticks}</svg>'
    )


def _round_step(least: float, unit: Unit) -> float:
    if unit is not Unit.NUMBER:
        return next((float(own) for own in _SECONDS if own >= least), 0) or DAY * _round_step(
            least / DAY, Unit.NUMBER
        )
    power = 10.0 ** math.floor(math.log10(least or 1))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _ticks(low: float, high: float, quantity: Quantity) -> list[tuple[float, str]]:
    is_long = quantity.unit is Unit.DATE and high - low > 70 * DAY
    if is_long:  # on the first of a month
        first, last = (
            int(np.datetime64(int(end), "s").astype("M8[M]").astype(int)) for end in (low, high)
        )
        every = next((own for own in (1, 2, 3, 6) if own * _TICKS >= last - first), 0)
        every = every or int(12 * _round_step(max((last - first) / 12 / _TICKS, 1), Unit.NUMBER))
        months = np.array(
            [own for own in range(first + 1, last + 1) if (own + 1970 * 12) % every == 0]
        )
        values, step = (
            months.astype("M8[M]").astype("M8[s]").astype(float).tolist(),
            every * 30.0 * DAY,
        )
    else:
        step = max(_round_step((high - low) / _TICKS, quantity.unit), quantity.step)
        values = (np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step).tolist()
    label = _label(quantity.unit, step)
    return [(value, label(value)) for value in values]


def _label(unit: Unit, step: float) -> Callable[[float], str]:
    if unit is Unit.NUMBER:
        return lambda value: f"{value:,.12g}" if abs(value) < 1e9 else f"{value:.3g}"
    if unit is Unit.TIME:
        return lambda value: show_second(value)[11 : 16 if step >= 60 else 19]
    shown = (
        slice(4)
        if step >= 360 * DAY
        else slice(7)
        if step >= 30 * DAY
        else slice(10)
        if step >= DAY
        else slice(5, 16)
    )
    return lambda value: show_second(value)[shown]


def _bars(column: ComparedColumn, real_count: int) -> str:
    whole = column.whole
    real, other = (
        np.bincount(own + 1, minlength=len(whole.values) + 1)
        for own in np.split(whole.codes, [real_count])
    )
    common = [
        at for at in np.argsort(-real[1:], kind="stable")[:_BARS].tolist() if real[at + 1] >= _CROWD
    ]
    if not common:
        return ""
    if column.quantity:
        values = column.quantity.values
        common.sort(key=lambda at: np.nan_to_num(values[(whole.codes == at).argmax()], nan=np.inf))
    rows = [(_shown(column, at), real[at + 1], other[at + 1]) for at in common]
    rest = [counts[1:].sum() - counts[1:][common].sum() for counts in (real, other)]
    more = ("other", rest[0], rest[1]), ("blank", real[0], other[0])
    rows += (own for own in more if own[1] or own[2])
    return _listed(
        [(label, first / real.sum(), second / max(other.sum(), 1)) for label, first, second in rows]
    )


def _shown(column: ComparedColumn, code: int) -> str:
    return shortened(column.text_of(int((column.whole.codes == code).argmax())), 40)


def _listed(rows: Sequence[tuple[str, float, float]]) -> str:
    longest = max(share for _, *pair in rows for share in pair)
    bars = (
        element("dt", label) + f'<dd title="{real:.1%} and {other:.1%}">'
        f'<i style="width: {real / longest:.1%}"></i>'
        f'<b style="width: {other / longest:.1%}"></b></dd>'
        for label, real, other in rows
    )
    return f"<dl>{''.join(bars)}</dl>"
