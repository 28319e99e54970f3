"""Bytes to text, and text files that may be compressed."""

import gzip
import math
import re
import zlib
from io import BytesIO
from pathlib import Path, PurePath
from typing import TextIO, cast

from unseen.errors import TooLarge, UnseenError, warn
from unseen.messages import quoted, visible

# UTF-16 and UTF-32 are known by their byte-order mark. Nearly anything reads as Windows-1252.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
MAX_EXPANSION = 100
_ALWAYS_READ, _CHUNK = 20_000_000, 1 << 20  # bytes
_GZIP = re.compile(r"\.gz$", re.IGNORECASE)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnseenError(f"cannot read {visible(str(path))}: {error.strerror}") from None


def unpacked(data: bytes, source: str) -> bytes:
    """The same, or what it holds if it is compressed with gzip."""
    try:
        if not data.startswith(b"\x1f\x8b"):
            return data
        with gzip.open(BytesIO(data)) as file:
            content = bytearray()
            while chunk := file.read(_CHUNK):
                content += chunk
                check_expansion(data, len(content), source)
        return bytes(content)
    except (OSError, EOFError, zlib.error) as error:
        raise UnseenError(f"{source} is a damaged gzip file: {visible(str(error))}") from None


def check_expansion(data: bytes, expanded: int, source: str) -> None:
    """A small compressed file could otherwise take all the memory."""
    if expanded > max(MAX_EXPANSION * len(data), _ALWAYS_READ):
        raise TooLarge(
            f"{source} expands to more than {MAX_EXPANSION} times its size, which is the limit. "
            "Give a sample of its rows, or save it as plain CSV"
        )


def suffix_of(name: str) -> str:
    """
    >>> suffix_of("Orders.CSV.gz"), stem_of("Orders.CSV.gz")
    ('.csv', 'Orders')
    """
    return PurePath(_GZIP.sub("", name)).suffix.lower()


def stem_of(name: str) -> str:
    return PurePath(_GZIP.sub("", name)).stem


def open_text(path: Path, mode: str, encoding: str) -> TextIO:
    """Line endings stay as they are. A name that ends in .gz is compressed."""
    opener = gzip.open if _GZIP.search(path.name) else open
    return cast(TextIO, opener(path, f"{mode}t", encoding=encoding, newline=""))


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    return decoded(data, source, encoding)[0]


def decoded(data: bytes, source: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding in which to write more like it."""
    is_named = bool(encoding)
    text, encoding = (decode_as(encoding, data, source), encoding) if encoding else _detected(data)
    if text is None or "\0" in text:
        raise UnseenError(
            f"{source} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark; save "
            "it as CSV in UTF-8, or for examples give --encoding"
        )
    if encoding == "cp1252" and not is_named:
        warn(
            f"{source} is not UTF-8, so it was read as Windows-1252; if it is neither, "
            "save it as UTF-8, or for examples give --encoding"
        )
    return text, encoding


def _detected(data: bytes) -> tuple[str | None, str]:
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
    return (None, "") if reading is None else (str(reading), reading.encoding)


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
