"""Bytes to text, with errors that say why not."""

import math
import warnings
from pathlib import Path

from unseen.errors import UnseenError, UnseenWarning
from unseen.messages import quoted, visible

# UTF-16 and UTF-32 are known by their byte-order mark. Nearly anything reads as Windows-1252.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods begin, and how .xls does


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnseenError(f"cannot read {visible(str(path))}: {error.strerror}") from None


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    if data.startswith(_WORKBOOKS):
        raise UnseenError(f"{source} is a workbook or an archive; save it as CSV")
    if encoding is not None:
        return decode_as(encoding, data, source)
    from charset_normalizer import from_bytes

    # Identifiers are no language, so how much they look like one is not asked.
    readings = from_bytes(data, steps=1, chunk_size=16, threshold=math.inf, cp_isolation=_ENCODINGS)
    reading = min(readings, key=lambda one: _ENCODINGS.index(one.encoding), default=None)
    if reading is None or "\0" in str(reading):
        raise UnseenError(
            f"{source} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark; "
            "save it as UTF-8, or for examples give --encoding, such as utf-16-le"
        )
    if reading.encoding == "cp1252":
        warnings.warn(
            f"{source} is not UTF-8, so it was read as Windows-1252; if it is neither, "
            "save it as UTF-8, or for examples give --encoding",
            UnseenWarning,
            stacklevel=1,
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
