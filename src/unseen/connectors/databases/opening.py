"""From an address to an open store."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from urllib.parse import unquote

from unseen.connectors.databases import duckdb, folder, mysql, postgres, sqlite
from unseen.connectors.databases.addresses import Address, is_duckdb, scheme_of, without_password
from unseen.connectors.databases.store import Store, identity_of
from unseen.connectors.files.row_files import KINDS
from unseen.connectors.files.text import suffix_of
from unseen.errors import UnseenError
from unseen.messages import quoted, visible

# An SQLite file may have any extension but these, which belong to other formats.
_OTHER_FORMATS = re.compile(
    r"\.(ddb|mdb|accdb|fdb|mdf|dbf|sql|dump|xlsm?|ods|arrow|feather|avro|orc"
    r"|txt|xml|html|toml|ya?ml|zip|tar|gz|bz2|xz|zst)"
)


def opened(address: Address, writing: bool = False) -> AbstractContextManager[Store]:
    """A target that is missing is a folder if it has no extension, and else an SQLite file."""
    if not isinstance(address, str | os.PathLike):
        raise UnseenError(f"a database is named by a path or a URL, not a {type(address).__name__}")
    text, scheme = os.fspath(address), scheme_of(address)
    shown = visible(without_password(text, text))
    if scheme in ("postgresql", "postgres"):
        return postgres.opened(text, writing)
    if scheme in ("mysql", "mariadb"):
        return mysql.opened(text, writing)
    if scheme not in (None, "sqlite"):
        raise UnseenError(
            f"{shown}: a URL begins with postgresql, mysql or sqlite, not {quoted(scheme)}"
        )
    if scheme:
        text = unquote(text.partition(":///")[2].partition("?")[0])
    path = Path(text)
    if text in ("", ":memory:") or not os.path.exists(path.parent if writing else path):  # noqa: PTH110
        raise UnseenError(
            f"cannot {'write' if writing else 'read'} {shown}: no such file or folder"
        )
    if path.is_dir() or not (scheme or path.exists() or (path.suffix and text[-1] != os.sep)):
        return folder.opened(path, writing)
    if suffix_of(path.name) in KINDS:
        raise UnseenError(f"{shown} is one table; give its folder, or use generate")
    if is_duckdb(address):
        return duckdb.opened(path, writing)
    is_new = not (path.exists() and path.stat().st_size)
    if is_new and not scheme and _OTHER_FORMATS.fullmatch(path.suffix.lower()):
        raise UnseenError(
            f"{shown}: {path.suffix} is no format of a database here. Name an SQLite file, such as "
            f"{visible(path.stem)}.db, a .duckdb file, a folder or a URL"
        )
    return sqlite.opened(path, writing)


@contextmanager
def opened_both(source: Address, target: Address) -> Iterator[tuple[Store, Store]]:
    """DuckDB cannot have one file open twice, once to read it and once to write."""
    are_files = is_duckdb(source) and is_duckdb(target)
    if are_files and identity_of(Path(source)) & identity_of(Path(target)):
        with opened(target, writing=True) as both:
            yield both, both
    else:
        with opened(source) as reading, opened(target, writing=True) as writing:
            yield reading, writing
