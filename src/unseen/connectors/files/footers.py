"""The lines of totals that a spreadsheet or a report puts under its rows. They are no examples."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from unseen.errors import warn
from unseen.messages import listed_plainly

_AMOUNT = re.compile(r"([^\w.,]*|[A-Z]{3} )(\d[\d.,' \u00a0\u202f]*)([^\w]*| ?[A-Z]{3})")
_LABELS = frozenset(
    formatted + ending
    for label in ("total", "totals", "subtotal", "grand total", "sum")
    for formatted in (label, label.upper(), label.title(), label.capitalize())
    for ending in ("", ":")
)
_LABELLED_CELLS = 3  # a label is among the first so many cells of its row
_MOST_MISSES = 3  # after so many labelled rows that are no totals, the label is a mere word
_SAMPLED = 100  # rows, with which the last is compared before any column is added up
_FEWEST_ADDENDS, _EVIDENT_ADDENDS = 2, 5  # with a label or a blank beside the total, and without


def without_totals(
    rows: Sequence[Sequence[Any]], source: str, place: Callable[[int], str]
) -> Sequence[int]:
    """The places of the other rows. Only a labelled line of totals is found before the last row."""
    labelled = [at for at, row in enumerate(rows) if _has_label(row)]
    totals, misses = list[int](), 0
    for at in dict.fromkeys([*labelled, len(rows) - 1]):
        if misses >= _MOST_MISSES and at < len(rows) - 1:
            continue
        section = rows[totals[-1] + 1 if totals else 0 : at + 1]
        if _ends_in_totals(section) or (
            totals and _ends_in_totals([rows[row] for row in _others(at + 1, totals)])
        ):
            totals.append(at)
        else:
            misses += 1
    if not totals:
        return range(len(rows))
    warn(f"{source}: left out the totals in {listed_plainly(list(map(place, totals)))}")
    return _others(len(rows), totals)


def _has_label(row: Sequence[Any]) -> bool:
    return any(type(cell) is str and cell in _LABELS for cell in row[:_LABELLED_CELLS])


def _others(count: int, places: Sequence[int]) -> list[int]:
    return sorted({*range(count)}.difference(places))


def _ends_in_totals(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether the last row has the sum of a column, and not by chance."""
    if len(rows) <= _FEWEST_ADDENDS or len(last := list(map(_text, rows[-1]))) < 2:
        return False
    sample = rows[-2 :: -max(len(rows) // _SAMPLED, 1)]
    columns = [[_cell(row, at) for row in sample] for at in range(len(last))]
    stands_out = any(map(_stands_out, last, columns))
    for at, cell in enumerate(last):
        for point in ".,":
            total, some = _amount(cell, point), [_amount(cell, point) or 0 for cell in columns[at]]
            if not total or not (stands_out or abs(total) >= 0.99 * sum(map(abs, some))):
                continue
            addends = [own for row in rows[:-1] if (own := _amount(_cell(row, at), point))]
            is_evident = len(addends) >= _EVIDENT_ADDENDS and abs(total) > max(map(abs, addends))
            places = re.search(rf"[{point}](\d+)", cell)
            # Each addend may have been rounded for display.
            slack = len(addends) ** 0.5 / 2 / 10 ** len(places[1]) if places else 0
            is_sum = abs(sum(addends) - total) <= slack + 1e-12 * abs(total)
            if is_sum and (is_evident or (stands_out and len(addends) >= _FEWEST_ADDENDS)):
                return True
    return False


def _stands_out(cell: str, above: Sequence[str]) -> bool:
    """A label, a blank in a column that has none, or words under numbers or dates."""
    if cell in _LABELS:
        return True
    if not cell:
        return all(above)
    return not re.search(r"\d", cell) and all(re.search(r"\d", other) for other in above)


def _amount(cell: str, point: str) -> float | None:
    if not (match := _AMOUNT.fullmatch(cell)) or match[2].count(point) > 1:
        return None
    sign = -1 if re.search(r"[-(\u2212]", match[1] + match[3]) else 1
    return sign * float(re.sub(rf"[^\d{point}]", "", match[2]).replace(point, "."))


def _cell(row: Sequence[Any], at: int) -> str:
    return _text(row[at]) if at < len(row) else ""


def _text(value: Any) -> str:
    return (
        "" if value is None or (isinstance(value, float) and value != value) else str(value).strip()
    )
