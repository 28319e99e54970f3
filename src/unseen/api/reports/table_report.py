"""A table's rules, and its examples' distributions beside the new rows', as one page."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from unseen.api.advice.saved import SavedExplanation
from unseen.api.advice.tables import TableExplanation
from unseen.api.reports.html import element, page, row, table
from unseen.api.reports.pair_charts import pair_charts
from unseen.expressions.arrays import ignoring_overflow
from unseen.messages import counted, listed_plainly, shortened
from unseen.model.rules.rounding import round_end
from unseen.model.rules.ties import described_ties
from unseen.model.table import TableModel
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import QUANTITIES, Records
from unseen.tables.table import OPAQUE, Columns, Row, columns_of

MAX_CHARTED = 100_000  # new rows
_BARS = 8
_ROWS_SHOWN = 8
_STYLE = """
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)); gap: 0 2rem }
h3 { margin: 1rem 0 0 }
section p { margin: 0 0 .3rem; color: #555; font-size: 14px }
dl { display: grid; grid-template-columns: minmax(5rem, max-content) 1fr; gap: 3px .6rem; margin: 0;
     font-size: 13px; align-items: center }
dt { max-width: 11rem } dd { margin: 0; min-width: 7rem }
dd i, dd b, span { display: block; height: 7px; background: #8a8f98 }
dd b, span.new { background: #0b62a4 }
span { display: inline-block; width: 1.5rem }
svg { width: 47%; margin-right: 2%; border: 1px solid #ddd; stroke: #6b7078; stroke-width: 1.8;
      stroke-linecap: round; stroke-opacity: .75 }
svg.new { stroke: #0b62a4 }
"""


@ignoring_overflow
def table_report(
    explanation: TableExplanation | SavedExplanation,
    learnt: TableModel,
    new: Sequence[Row],
    total: int,
) -> str:
    """`new` has the first of `total` new rows."""
    names, real = learnt.table.names, learnt.table.columns
    made = columns_of(new, len(names))
    both = [(cells, learnt.encoder.read(cells)[0]) for cells in (real, made)]
    near = [
        f"{rule}, but for {listed_plainly(places)}" for rule, places in explanation.lost.items()
    ]
    tied = described_ties(explanation.tied) or [
        listed_plainly(tie["columns"]) for tie in explanation.ties
    ]
    descriptions = explanation.learnt.descriptions()
    sections = [
        "<section>" + element("h3", str(column.name)) + element("p", shortened(said.text, 160))
        + _bars(*_shares(column, both)) + "</section>"
        for column, said in zip(learnt.encoder.columns, descriptions, strict=True)
    ]  # fmt: skip
    shown = [
        row("td", [shortened(cell.removeprefix(OPAQUE), 40) for cell in cells])
        for cells in new[:_ROWS_SHOWN]
    ]
    charted = f"the first {len(new):,}" if total > len(new) else f"{len(new):,}"
    body = [
        element("p", f"{counted(total, 'new row')}, {explanation.assumption}."),
        *_listed("Rules", list(map(str, explanation.statements))),
        *_listed("Cells that come together from real rows", tied),
        *_listed("Rules that nearly hold", near),
        element("h2", "Columns"),
        "<p>Shares among <span></span> the examples and "
        f'<span class="new"></span> {charted} new rows.</p>',
        "<main>", *sections, "</main>",
        *_pairs(list(pair_charts(learnt.book, both[0][1], both[1][1]))),
        element("h2", "The first new rows"),
        table(names, shown),
    ]  # fmt: skip
    return page(f"New rows for {learnt.table.source}", _STYLE, body)


def _pairs(charts: list[str]) -> Iterator[str]:
    if charts:
        yield element("h2", "The most dependent pairs")
        yield element(
            "p",
            "Examples on the left, and new rows on the right. Each value is placed by its rank.",
        )
        yield from ["<main>", *charts, "</main>"]


def _listed(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield from [element("h2", title), "<ul>", *(element("li", line) for line in lines), "</ul>"]


def _shares(
    column: Column, both: list[tuple[Columns, Records]]
) -> tuple[list[str], list[Counter[str]]]:
    """The labels of the bars, and how many rows of each side have each."""
    sides = [
        [
            "blank" if cell in column.blanks else cell.removeprefix(OPAQUE)
            for cell in cells[column.index]
        ]
        for cells, _ in both
    ]
    labels = [label for label, _ in Counter(sides[0]).most_common()]
    field = column.scalar.fields[0] if column.scalar else None
    if len(labels) > _BARS and field and field.kind in QUANTITIES:
        values = [records[field] for _, records in both]
        quantiles = np.nanquantile(values[0], np.linspace(0, 1, _BARS + 1), method="lower").tolist()
        # An end is some example's own value, so it is rounded.
        width = quantiles[-1] - quantiles[0]
        top = float(field.rounded(np.array(round_end(field, quantiles.pop(), width, 1))))
        ends = np.unique(
            field.rounded(np.array([round_end(field, end, width, -1) for end in quantiles]))
        )
        labels = [*(f"from {field.show(end)}" for end in ends), f"above {field.show(top)}", "blank"]
        places = [
            np.where(own > top, len(ends), ends.searchsorted(own, "right") - 1) for own in values
        ]
        sides = [
            [labels[at] for at in np.where(own == own, found, -1)]
            for own, found in zip(values, places, strict=True)
        ]
    elif len(labels) > _BARS:
        labels = [*(label for label in labels[: _BARS - 1] if sides[0].count(label) > 1), "other"]
        sides = [[cell if cell in labels else "other" for cell in side] for side in sides]
    elif field and field.kind in QUANTITIES:
        order = dict(zip(sides[0], np.nan_to_num(both[0][1][field], nan=np.inf), strict=True))
        labels.sort(key=order.__getitem__)
    counts = list(map(Counter, sides))
    return [
        label
        for label in dict.fromkeys([*labels, *counts[1]])
        if any(tally[label] for tally in counts)
    ][: 2 * _BARS], counts


def _bars(labels: list[str], counts: list[Counter[str]]) -> str:
    shares = [[tally[label] / max(tally.total(), 1) for tally in counts] for label in labels]
    longest = max((share for pair in shares for share in pair), default=1)
    bars = (
        element("dt", shortened(label, 40))
        + f'<dd title="{real:.1%} of the examples, {new:.1%} of the new rows">'
        f'<i style="width: {real / longest:.1%}"></i>'
        f'<b style="width: {new / longest:.1%}"></b></dd>'
        for label, (real, new) in zip(labels, shares, strict=True)
    )
    return f"<dl>{''.join(bars)}</dl>"
