"""Examples, from plain lines, a table or JSON Lines."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from pathlib import PurePath

from unseen.errors import UnseenError
from unseen.io.columns import Column, table_column
from unseen.io.json_values import record_column
from unseen.io.tables import Table, column_name
from unseen.io.text import decode
from unseen.languages.regular.language import Regular, constraint

_TRIMMED = " \t"
_TABLES, _RECORDS = (".csv", ".tsv"), (".jsonl", ".ndjson")


@dataclass(frozen=True)
class Dialect:
    """What the user says of how a file is written."""

    column: str | None = None
    no_header: bool = False
    encoding: str | None = None
    raw: bool = False


@dataclass(frozen=True)
class Examples:
    source: str
    column: Column
    raw: bool

    @cached_property
    def values(self) -> list[str]:
        """Each example once, in order."""
        values = dict.fromkeys(self._trimmed)
        if not self.raw:
            values.pop("", None)
        return list(values)

    @property
    def headings(self) -> dict[str, int]:
        headings = self.column.headings
        return headings | {text.strip(_TRIMMED): line for text, line in headings.items()}

    def lines(self, values: list[str]) -> dict[str, int]:
        """Where each of these first stands."""
        wanted, found = set(values), {}
        for value, line in zip(reversed(self._trimmed), reversed(self.column.lines), strict=True):
            if value in wanted:
                found[value] = line
        return {value: found[value] for value in values}

    def untrimmed(self) -> dict[str, int]:
        """The examples as they were written, if any lost outer spaces or tabs."""
        if self._trimmed == self.column.values:
            return {}
        rows = zip(self.column.values, self._trimmed, self.column.lines, strict=True)
        written: dict[str, int] = {}
        for text, value, line in rows:
            if value:
                written.setdefault(text, line)
        return written

    @cached_property
    def _trimmed(self) -> list[str]:
        values = self.column.values
        return values if self.raw else list(map(str.strip, values, repeat(_TRIMMED)))


def read_examples(data: bytes, source: str, dialect: Dialect) -> Examples:
    """`source` names the file, and how it ends says what kind it is."""
    return _parsed(decode(data, source, dialect.encoding), source, dialect)


def read_taken(data: bytes, source: str, dialect: Dialect) -> set[str]:
    """Values to exclude. The examples' column is used where this file has it too."""
    text = decode(data, source, dialect.encoding)
    try:
        taken = _parsed(text, source, dialect)
    except UnseenError as error:
        name = dialect.column
        if name is None or Table(text, source).find({column_name(name)}.issubset):
            raise
        try:
            taken = _parsed(text, source, replace(dialect, column=None))
        except UnseenError:
            raise error from None
    return {*taken.values, *taken.headings}


def surviving(raw: bool) -> Regular:
    """The values that read back unchanged once they are written as lines."""
    pattern = r"[^\r\n]*" if raw else r"[^ \t\r\n\ufeff](?:[^\r\n]*[^ \t\r\n])?"
    return constraint(pattern)


def _parsed(text: str, source: str, dialect: Dialect) -> Examples:
    suffix, name = PurePath(source).suffix.lower(), dialect.column
    if suffix in _RECORDS or (name is not None and suffix not in _TABLES and text.startswith("{")):
        column = record_column(_lines(text), source, name)
    elif suffix == ".json" and text.lstrip().startswith(("[", "{")):
        raise UnseenError(f"{source} is JSON; save it as JSON Lines (.jsonl), CSV or plain lines")
    elif suffix in _TABLES or name is not None:
        column = table_column(Table(text, source), name, headed=not dialect.no_header)
    else:
        lines = _lines(text)
        column = Column(lines, range(1, len(lines) + 1))
    return Examples(source, column, dialect.raw)


def _lines(text: str) -> list[str]:
    """`splitlines` would also split at characters that a value may hold."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines
