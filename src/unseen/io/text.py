"""Bytes to text, with errors that say what a file is instead."""

import math
import re
from pathlib import Path

from unseen.errors import UnseenError, warn
from unseen.messages import quoted, visible

# UTF-16 and UTF-32 are known by their byte-order mark. Nearly anything reads as Windows-1252.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_SIGNATURES = {
    rb"PK\x03\x04": "a workbook or a zip archive",
    rb"\xd0\xcf\x11\xe0": "an old Excel workbook or Office document",
    rb"PAR1\x15": "a Parquet file",
    rb"ARROW1\0": "an Arrow file",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd": "a compressed file",
    rb"%PDF-\d\.\d\s+%": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff": "an image",
}


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnseenError(f"cannot read {visible(str(path))}: {error.strerror}") from None


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, data):
            raise UnseenError(f"{source} is {kind}, not text; save it as CSV")
    if encoding is not None:
        return decode_as(encoding, data, source)
    from charset_normalizer import from_bytes

    # Identifiers are no language and declare no charset, so the library is to judge by neither.
    reading = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if reading is None or "\0" in str(reading):
        raise UnseenError(_not_text(data, source))
    if reading.encoding == "cp1252":
        warn(
            f"{source} is not UTF-8, so it was read as Windows-1252; if it is neither, "
            "save it as UTF-8, or for examples give --encoding"
        )
    return str(reading)


def decode_as(encoding: str, data: bytes, source: str, first_line: int = 1) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise UnseenError(f"{source}, line {line}: not {visible(encoding)} text") from None
    except (LookupError, ValueError):
        raise UnseenError(f"{source}: cannot read text as {quoted(encoding)}") from None
    return text.removeprefix("\ufeff") if first_line == 1 else text


def lines_of(text: str) -> list[str]:
    """`splitlines` would also split at characters that a value may hold."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def _not_text(data: bytes, source: str) -> str:
    wide = re.match(rb"\0?(?:[^\0]\0){3}|\0{0,3}(?:[^\0]\0\0\0){2}", data)  # as in UTF-16 or UTF-32
    if b"\0" in data and not wide:
        line = 1 + data.count(b"\n", 0, data.index(0))
        return f"{source}, line {line}: a NUL byte, so the file is binary or damaged, and not text"
    return (
        f"{source} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark; "
        f"save it as UTF-8, or for examples give --encoding{', such as utf-16-le' * bool(wide)}"
    )
