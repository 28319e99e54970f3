"""Finding a table's delimiter and its header, which may stand below a title.

`csv.Sniffer` knows nothing of titles, and takes any character that recurs for the delimiter, so
it would split a column of values such as `a|b` or `12,50`.
"""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import pairwise

from unseen.connectors.files.csv_reader import UNDELIMITED, CsvReader, CsvRow, column_name
from unseen.errors import UnseenError, warn
from unseen.messages import listed, quoted

DELIMITERS = (",", "\t", ";")
_MOST_TITLES = 20
_NUMERIC = re.compile(r"\W*\d")
_RUNS = re.compile(r"(\d+)|([A-Z]+)|([^\W\d_]+)")


def header_of(table: CsvReader, wanted: Sequence[str] | None, headed: bool) -> CsvRow:
    """The row that names the `wanted` columns, or else the likeliest.

    Unless the table is `headed`, that is its first row, and columns are wanted by their numbers.
    """
    if headed:
        named = named_header(table, {*map(column_name, wanted)}) if wanted else None
        return named or likely_header(table)
    first = first_row(table)
    widest = max((row.reach for row in table.head(first.delimiter)), default=0)
    if wanted and (widest > len(first.cells) or (widest == 1 and {*wanted} != {"1"})):
        return first_row(table, ("|", *DELIMITERS))
    return first


def named_header(table: CsvReader, names: Set[str]) -> CsvRow | None:
    """The row with these names. A bar is the delimiter only if no other gives them."""
    for delimiters in DELIMITERS, "|":
        rows = [row for mark in delimiters for row in table.head(mark) if names <= {*row.names}]
        if rows:
            break
    else:
        return None
    split = [row for row in rows if len(row.cells) > 1]
    if not split:
        return replace(rows[0], delimiter=UNDELIMITED)
    delimiter = min(split, key=lambda row: (row.line, -len(row.cells))).delimiter
    head = table.head(delimiter)
    header = head[count_titles(head)]
    rows = [row for row in split if row.delimiter == delimiter]
    # A row that names the column is trusted over a mere guess, unless it is plainly too narrow.
    narrow = header.reach - (_is_wordy(rows[0]) or not _follows_a_gap(header, head))
    rows = [row for row in rows if row.line >= header.line] or (
        rows if rows[0].reach >= narrow else []
    )
    for row in rows[1:]:
        if _follows_a_gap(row, head) and not _has_digits(row) and {*row.names} != {*rows[0].names}:
            raise UnseenError(
                f"{table.source}: lines {rows[0].line} and {row.line} could both be the header "
                f"with {listed(sorted(names))}; remove the title or the second table"
            )
    return next(iter(rows), None)


def first_row(table: CsvReader, delimiters: tuple[str, ...] = DELIMITERS) -> CsvRow:
    """The first row below any title, by the delimiter that splits most lines alike."""

    def agreement(delimiter: str) -> tuple[int, int]:
        lines = (
            (row, line)
            for row in table.head(delimiter)
            for line in range(row.line, row.last_line + 1)
        )
        widths = Counter(len(row.cells) for row, _ in lines)
        rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
        return (rows, width) if width > 1 else (0, 0)

    delimiter = max([UNDELIMITED, *delimiters[1:], delimiters[0]], key=agreement)
    head = table.head(delimiter)
    full = (row for row in head[count_titles(head) :] if len(row.cells) >= agreement(delimiter)[1])
    return next(full, CsvRow(1, 1, [], delimiter))


def likely_header(table: CsvReader) -> CsvRow:
    """The header, where no name is known. That of one column has the delimiter `UNDELIMITED`."""
    first, lines = first_row(table), table.head(UNDELIMITED)
    above = [row for row in lines if row.line < first.line]
    # Signs and points for thousands come and go among numbers.
    texts = (re.sub(r"^-|(?<=\d)\.(?=\d)", "", row.cells[0]) for row in lines[len(above) :])
    outlines = list(map(outline, texts))
    # Under a name such as Amount, 12,50 is a value like those below it, and not two names.
    named = above and first.delimiter == "," and "," not in above[-1].cells[0]
    if named and not _is_wordy(first) and set(outlines[:1]) <= set(outlines[1:] or outlines):
        first = lines[0]
    if first.delimiter != UNDELIMITED and any(row.reach > 1 for row in table.head(first.delimiter)):
        return first
    return _below_title(table, first)


def outline(text: str) -> str:
    """The text with each run of digits, of capitals or of other letters as one mark."""
    return _RUNS.sub(lambda run: str(run.lastindex), text.strip())


def count_titles(rows: list[CsvRow]) -> int:
    """The rows above the first that has two of three signs of a header below a title.

    Under lone phrases, a full row needs no other sign.
    """
    for count, (row, below) in enumerate(pairwise([*rows[: _MOST_TITLES + 1], *rows[-1:]])):
        titles = rows[:count]
        is_widest = row.reach >= max(2, *(row.reach for row in rows[count:]))
        if titles and is_widest and _count_filled(row) > 2 and all(map(_is_one_phrase, titles)):
            return count
        if titles and is_widest and _is_wordy(row):
            narrower = all(title.reach < row.reach for title in titles)
            # A header may lack its last name, so one cell less is no proof of a title.
            enough = max(2, row.reach - 1)
            unlike = not any(_is_wordy(title) and title.reach >= enough for title in titles)
            stands_out = not _is_wordy(below) or (_has_digits(below) and not _has_digits(row))
            set_off = _follows_a_gap(row, rows)
            if narrower + stands_out + (unlike and set_off) >= 2:
                return count
    return 0


def _below_title(table: CsvReader, first: CsvRow) -> CsvRow:
    """In one column, a title is set off or has spaces, and its header is a word above codes."""
    rows = [row for row in table.head(first.delimiter) if row.line >= first.line]
    outlines = [outline(row.cells[0]) for row in rows]
    for count in range(1, min(_MOST_TITLES, len(rows) - 1)):
        title, header, value = rows[count - 1 : count + 2]
        if not _follows_a_gap(header, rows) and " " not in title.cells[0].strip():
            break
        if not _has_digits(header) and _has_digits(value):
            if {*outlines[: count + 1]} & {*outlines[count + 1 :]}:
                break
            warn(
                f"{table.source}: took line {header.line}, {quoted(header.cells[0])}, for the "
                "header, and what is above it for a title; --column names the header"
            )
            return header
    return first


def _count_filled(row: CsvRow) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _is_one_phrase(row: CsvRow) -> bool:
    return _count_filled(row) == 1 and " " in "".join(row.cells).strip()


def _is_wordy(row: CsvRow) -> bool:
    return not any(map(_NUMERIC.match, row.cells))


def _has_digits(row: CsvRow) -> bool:
    return bool(re.search("[0-9]", "".join(row.cells)))


def _follows_a_gap(row: CsvRow, filled: list[CsvRow]) -> bool:
    return row.line > 1 and all(other.last_line != row.line - 1 for other in filled)
