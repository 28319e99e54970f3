"""The audit's verdict, a table's rules, and the distributions of both sides, as one page."""

from collections.abc import Iterator, Mapping, Sequence

from unseen.api.advice.audits import Audit
from unseen.api.advice.privacy import as_sentence
from unseen.api.advice.saved import SavedExplanation
from unseen.api.advice.tables import TableExplanation
from unseen.api.reports.column_charts import column_chart, is_id
from unseen.api.reports.html import element, page, row, table
from unseen.api.reports.pair_charts import pair_charts
from unseen.expressions.arrays import ignoring_overflow
from unseen.messages import counted, listed_plainly, shortened
from unseen.model.rules.ties import described_ties
from unseen.model.table import TableModel
from unseen.synthesis.auditing.auditor import MOST_ROWS, Auditor
from unseen.tables.table import OPAQUE, Row, TextTable

MAX_CHARTED = MOST_ROWS  # new rows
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
svg.real, svg.new { width: 47%; margin-right: 2%; border: 1px solid #ddd; stroke: #6b7078;
                    stroke-width: 1.8; stroke-linecap: round; stroke-opacity: .75 }
svg.new { stroke: #0b62a4 }
svg.histogram { width: 100%; max-width: 24rem; font-size: 11px; text-anchor: middle }
path.real { fill: #c3c7ce } path.axis { stroke: #555 }
path.other { fill: none; stroke: #0b62a4; stroke-width: 1.6 }
"""


@ignoring_overflow
def table_report(
    explanation: TableExplanation | SavedExplanation,
    learnt: TableModel,
    new: Sequence[Row],
    total: int,
) -> str:
    """`new` has the first of `total` new rows."""
    real, made = learnt.table, TextTable.of(learnt.table.names, new)
    near = [
        f"{rule}, but for {listed_plainly(places)}" for rule, places in explanation.lost.items()
    ]
    tied = described_ties(explanation.tied) or [
        listed_plainly(tie["columns"]) for tie in explanation.ties
    ]
    notes = {said.columns[0]: said.text for said in explanation.learnt.descriptions()}
    auditor = Auditor(real, {})
    ids = {own.name for own in auditor.columns(made) if is_id(own, auditor.real_count)}
    real_records, new_records = (learnt.encoder.read(side.columns)[0] for side in (real, made))
    shown = [
        row("td", [shortened(cell.removeprefix(OPAQUE), 40) for cell in cells])
        for cells in new[:_ROWS_SHOWN]
    ]
    charted = f"the first {len(new):,}" if total > len(new) else f"{len(new):,}"
    body = [
        *_verdict(explanation.audit),
        element("p", f"{counted(total, 'new row')}, {explanation.assumption}."),
        *_listed("Rules", list(map(str, explanation.statements))),
        *_listed("Cells that come together from real rows", tied),
        *_listed("Rules that nearly hold", near),
        *_columns("Columns", auditor, made, f"{charted} new rows", notes),
        *_pairs(list(pair_charts(learnt.book, real_records, new_records, ids))),
        element("h2", "The first new rows"),
        table(real.names, shown),
    ]
    return page(f"New rows for {real.source}", _STYLE, body)


@ignoring_overflow
def audit_report(audit: Audit) -> str:
    body = list(_verdict(audit))
    for name, (real, other) in audit.compared.items():
        if real.rows and other.rows:
            body += _columns(name or "Columns", Auditor(real, {}), other, "the other rows", {})
    return page("Audit", _STYLE, body)


def _verdict(audit: Audit | None) -> Iterator[str]:
    verdict = audit.verdict if audit else "these rows were not audited in this run"
    yield f"<p>{element('strong', as_sentence(verdict))}</p>"
    for title, lines in audit.lines.items() if audit else ():
        yield from _listed(title.rstrip(":"), lines)


def _columns(
    title: str, auditor: Auditor, other: TextTable, legend: str, notes: Mapping[str, str]
) -> Iterator[str]:
    sections = [
        f"<section>{element('h3', column.name)}"
        + (element("p", shortened(notes[column.name], 160)) if column.name in notes else "")
        + f"{chart}</section>"
        for column in auditor.columns(other)
        if (chart := column_chart(column, auditor.real_count))
    ]
    if sections:
        yield element("h2", title)
        yield f'<p>Shares of <span></span> the examples and <span class="new"></span> {legend}.</p>'
        yield from ["<main>", *sections, "</main>"]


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
