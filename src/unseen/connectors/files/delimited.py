"""Whole rows of CSV or TSV, and the dialect in which to write more."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

from unseen.connectors.files.csv_reader import CsvReader, cells_as_written, cells_of
from unseen.connectors.files.headers import (
    header_of,
)
from unseen.connectors.files.thousands import grouped_columns
from unseen.errors import UnseenError
from unseen.tables.table import (
    BLOB,
    MISSING,
    NULL,
    OPAQUE,
    ByColumn,
    Declared,
    Row,
    TextTable,
    chosen,
    columns_of,
    told_apart,
)

_TRIMMED = " \t"
_NEEDS_PARSING = re.compile(r'["\r\n\0 \t]')
_LOOKED_AT = 50  # rows, for the way that each column is quoted and padded


@dataclass(frozen=True)
class Style:
    quoted: bool = False
    width: int = 0
    """Filled with spaces on the left, or if negative on the right."""
    lead: str = ""


@dataclass(frozen=True)
class CsvDialect:
    names: Sequence[str]
    styles: Sequence[Style] = ()
    delimiter: str = ","
    newline: str = "\n"
    header: str | None = None
    """As it was written. Empty where there was none."""
    raw: bool = False
    variants: Sequence[Mapping[str, str]] = ()
    """For each column, the cells that are written otherwise than they are learnt."""
    gaps: Sequence[int] = ()
    """The places of the file's empty columns."""

    def head(self) -> str:
        if self.header is not None:
            return self.header + self.newline if self.header else ""
        return replace(self, styles=(), variants=()).lines([tuple(self.names)])

    def as_written(self, column: int, cells: Sequence[Any]) -> Sequence[Any]:
        variants = self.variants[column] if self.variants else {}
        if any(map(BLOB.match, variants)):  # invented bytes have no entry
            return [variants.get(cell) or _in_hex(cell) for cell in cells]
        return list(map(variants.get, cells, cells)) if variants else cells

    def lines_in_place(self, rows: Sequence[Row]) -> str:
        """To be appended to its file, so with that file's empty columns."""
        names, styles = list(self.names), list(self.styles or [Style()] * len(self.names))
        columns = list(columns_of(rows, len(names)))
        for at in self.gaps:
            names.insert(at, "")
            styles.insert(at, Style())
            columns.insert(at, [""] * len(rows))
        return replace(self, names=names, styles=styles, variants=()).lines(ByColumn(columns))

    def lines(self, rows: Sequence[Row]) -> str:
        if any(self.variants):
            rows = ByColumn(
                list(starmap(self.as_written, enumerate(columns_of(rows, len(self.names)))))
            )
        if all(style == Style() for style in self.styles):
            text = "\n".join([*map(self.delimiter.join, rows), ""])
            counts = text.count("\n"), text.count(self.delimiter)
            marked = any(char in text for char in f'"\r{OPAQUE}')
            if counts == (len(rows), len(rows) * (len(self.names) - 1)) and not marked:
                return text.replace("\n", self.newline)
        special = re.compile(f'[{re.escape(self.delimiter)}"\r\n{OPAQUE}]')

        def written(cells: Sequence[str], style: Style) -> Iterable[str]:
            if style == Style() and not special.search("".join(cells)):
                return cells
            texts = ("" if cell in (NULL, MISSING) else cell.removeprefix(OPAQUE) for cell in cells)
            texts = (
                _quoted(text) if special.search(text) or (style.quoted and text) else text
                for text in texts
            )
            return (style.lead + text.rjust(style.width).ljust(-style.width) for text in texts)

        columns = map(written, zip(*rows, strict=True), self.styles or [Style()] * len(self.names))
        return "".join(
            line + self.newline for line in map(self.delimiter.join, zip(*columns, strict=True))
        )

    def are_plain(self, lines: Sequence[str]) -> bool:
        """Whether splitting at each delimiter gives their cells."""
        delimiter = self.delimiter
        text = delimiter.join(lines)
        gaps = [gap for gap in _TRIMMED if gap != delimiter and gap in text]
        padded = any(
            gap in (text[0], text[-1]) or gap + delimiter in text or delimiter + gap in text
            for gap in gaps
        )
        return not padded and not any(char in text for char in '"\r\n\0')

    def cells(self, line: str) -> list[str] | None:
        if not _NEEDS_PARSING.search(line):
            return line.split(self.delimiter)
        spaced = any(style.lead for style in self.styles)
        if (cells := cells_of(line, self.delimiter, spaced)) is None:
            return None
        return cells if self.raw else [cell.strip(_TRIMMED) for cell in cells]


def read_delimited(
    text: str, source: str, wanted: Sequence[str] | None, headed: bool, raw: bool
) -> tuple[TextTable, CsvDialect]:
    table = CsvReader(text, source)
    header = header_of(table, wanted, headed)
    given = table.below(header) if headed else table.rows(header, header.line)
    rows = (
        [(line, cells) for line, cells in given if any(map(str.strip, cells))]
        if header.cells
        else []
    )
    width = max([header.reach, *(len(cells) for _, cells in rows if cells[-1].strip())])
    for line, cells in rows:
        if len(cells) < width:
            raise UnseenError(
                f"{source}, line {line}: the row has {len(cells)} cells, and line {header.line} "
                f"has {width}"
            )
    names = [
        cell.strip().strip("\ufeff") if headed else str(at + 1)
        for at, cell in enumerate(header.cells[:width])
    ]
    # A spreadsheet may leave empty columns before or between the others.
    empty = [
        at
        for at, name in enumerate(names)
        if not name and not any(cells[at].strip() for _, cells in rows)
    ]
    labels = told_apart([name or f"column {at + 1}" for at, name in enumerate(names)])
    used = [at for at in range(width) if at not in empty]
    places = [used[at] for at in chosen([labels[at] for at in used], wanted, source)]
    kept = [
        tuple([cells[at] if raw else cells[at].strip(_TRIMMED) for at in places])
        for _, cells in rows
    ]
    kept = kept if raw or text.isascii() else _in_one_form(kept, len(places))
    written = [
        cells_as_written(table.line(line), header.delimiter) for line, _ in rows[:_LOOKED_AT]
    ]
    written = [cells for cells in written if len(cells) >= width]
    styles = [_style([cells[at] for cells in written], raw) for at in places]
    heading = cells_as_written(table.line(header.line), header.delimiter)
    own = header.delimiter.join(heading[at] for at in places) if len(heading) >= width else None
    newline = "\r\n" if table.line(header.line).endswith("\r\n") else "\n"
    chosen_names = [labels[at] for at in places]
    variants = [
        {} if raw else _padded_words([cells[at] for _, cells in rows], style)
        for at, style in zip(places, styles, strict=True)
    ]
    dialect = CsvDialect(
        chosen_names,
        styles,
        header.delimiter,
        newline,
        own if headed else "",
        raw,
        variants,
        empty,
    )
    every = {labels[at]: [cells[at] for _, cells in rows] for at in used if header.delimiter == ";"}
    declared = dict.fromkeys(grouped_columns(every, chosen_names, source), Declared(grouped=True))
    numbers = [line for line, _ in rows]
    return TextTable(chosen_names, kept, source, numbers, declared=declared), dialect


def _style(cells: list[str], raw: bool) -> Style:
    filled = [cell for cell in cells if cell.strip()]
    quoted = bool(filled) and all(cell.strip().startswith('"') for cell in filled)
    if raw or not filled:
        return Style(quoted)
    if len({*map(len, filled)}) == 1 and len({len(cell.strip()) for cell in filled}) > 1:
        return Style(
            quoted, len(filled[0]) * (-1 if any(cell[-1] == " " for cell in filled) else 1)
        )
    return Style(quoted, lead=" " if all(cell[0] == " " for cell in filled) else "")


def _in_one_form(rows: list[Row], width: int) -> list[Row]:
    """An accent may be stored in its letter or after it. A word's commonest form serves both."""
    columns = []
    for cells in columns_of(rows, width):
        commonest: dict[str, str] = {}
        forms = {
            cell: commonest.setdefault(unicodedata.normalize("NFC", cell), cell)
            for cell, _ in Counter(cells).most_common()
        }
        columns.append(map(forms.__getitem__, cells))
    return list(zip(*columns, strict=True))


def _padded_words(cells: list[str], style: Style) -> dict[str, str]:
    """The words that mostly have outer spaces of their own. A join with the source needs those."""
    joined = "\0".join(["", *cells, ""])
    if style.width or not any(f"\0{gap}" in joined or f"{gap}\0" in joined for gap in _TRIMMED):
        return {}
    commonest: dict[str, str] = {}
    for cell, _ in Counter(cell.removeprefix(style.lead) for cell in cells).most_common():
        commonest.setdefault(cell.strip(_TRIMMED), cell)
    return {
        word: cell
        for word, cell in commonest.items()
        if word != cell and any(map(str.isalpha, word))
    }


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _in_hex(cell: str) -> str:
    return f"\\x{cell[4:-2].encode().hex()}" if BLOB.match(cell) else cell
