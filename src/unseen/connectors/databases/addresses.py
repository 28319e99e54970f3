"""What kind of database an address names, and how to show one. This loads nothing heavy."""

import re
from os import PathLike
from pathlib import Path
from typing import cast
from urllib.parse import unquote

Address = str | PathLike[str]

_URL = re.compile(r"([A-Za-z][\w.-]+)(?:\+\w+)?://")
_SQLITE_HEADER = b"SQLite format 3\0"


def scheme_of(address: Address) -> str | None:
    match = _URL.match(address) if isinstance(address, str) else None
    return match[1].lower() if match else None


def is_duckdb(address: object) -> bool:
    is_path = isinstance(address, str | PathLike) and not scheme_of(address)
    return is_path and Path(cast(Address, address)).suffix.lower() == ".duckdb"


def is_database(address: Address) -> bool:
    path = Path(address)
    if is_duckdb(address):
        return True
    try:
        if scheme_of(address) or path.is_dir() or not path.is_file():  # a pipe must stay unread
            return bool(scheme_of(address)) or path.is_dir()
        with path.open("rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError:
        return False


def without_password(text: str, address: str) -> str:
    """A password with an unescaped @ or / is misread in pieces, which a driver may then quote.

    >>> without_password("no host 'ss@db'", "postgresql://ann:pa@ss@db/shop")
    "no host '***@db'"
    """
    text = masked(text, address)
    if not _URL.match(text):
        for secret in _passwords(address):
            for piece in filter(None, [secret, *re.split(r"[@/:?#]", secret)]):
                text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", text)
    return text


def masked(text: str, address: str) -> str:
    """Wherever the text quotes the address, as typed or as Python prints it, the password goes."""
    for secret in _passwords(address):
        for formatted in secret, repr(secret)[1:-1]:
            text = re.sub(rf"(?<=[:=]){re.escape(formatted)}(?![^@&\s)'\"])", "***", text)
    return text


def _passwords(address: str) -> list[str]:
    written = re.findall(r"://[^:/]*:(.+)@", address)
    written += re.findall(r"(?i)password=([^&\s]+)", address)
    return [form for secret in written for form in (secret, unquote(secret))]
