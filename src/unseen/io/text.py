"""Bytes to text, with errors that say where."""

from pathlib import Path

from unseen.errors import UnseenError
from unseen.phrasing import visible


def read_text(path: Path) -> str:
    name = visible(str(path))
    try:
        return decode(path.read_bytes(), name)
    except OSError as error:
        raise UnseenError(f"cannot read {name}: {error.strerror}") from None


def decode(data: bytes, source: str, first_line: int = 1) -> str:
    try:
        return data.decode("utf-8-sig" if first_line == 1 else "utf-8")
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise UnseenError(f"{source}, line {line}: not UTF-8 text; save it as UTF-8") from None
