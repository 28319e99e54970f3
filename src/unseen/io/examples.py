"""Examples, one a line."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import BinaryIO

from unseen.errors import UnseenError
from unseen.io.text import decode, read_text
from unseen.languages.regular.language import Regular, sieve
from unseen.phrasing import visible

STANDARD_INPUT = "standard input"
_TABLES = (".csv", ".tsv", ".jsonl")


@dataclass(frozen=True)
class Examples:
    source: str = ""
    lines: dict[str, int] = field(default_factory=dict)
    """Each distinct example, with the line where it first stands."""
    written: dict[str, int] = field(default_factory=dict)
    """The same, before any lost its outer spaces and tabs."""


def read_examples(path: Path, raw: bool) -> Examples:
    name = visible(str(path))
    if path.suffix.lower() in _TABLES:
        raise UnseenError(
            f"{name}: examples are read as plain lines, and a table's header or other columns "
            "would be taken for examples; save the values alone, one a line, in a .txt file"
        )
    return parse_examples(read_text(path), name, raw)


def parse_examples(text: str, source: str, raw: bool) -> Examples:
    examples = Examples(source)
    for number, line in enumerate(StringIO(text, newline=None), start=1):
        written = line.removesuffix("\n")
        value = written if raw else written.strip(" \t")
        if value or raw:
            examples.lines.setdefault(value, number)
            examples.written.setdefault(written, number)
    return examples


def stream_examples(stream: BinaryIO) -> Iterator[str]:
    """Each line as it is, as soon as it ends."""
    for number, line in enumerate(stream, start=1):
        yield decode(line, STANDARD_INPUT, number).removesuffix("\n").removesuffix("\r")


def surviving(raw: bool) -> Regular:
    """The values that read back unchanged once they are written as lines."""
    pattern = r"[^\r\n]*" if raw else r"[^ \t\r\n\ufeff](?:[^\r\n]*[^ \t\r\n])?"
    return sieve(pattern)
