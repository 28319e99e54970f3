"""Transactions on a folder.

New versions of its files are made in a scratch folder. Renaming that to `COMMITTED` is the commit,
after which the files are moved into place. If the run is killed meanwhile, the next one that opens
the folder moves the rest.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from unseen.connectors.files.row_files import is_table_file
from unseen.connectors.files.staging import put_in_place, replacing, scratch_folder
from unseen.errors import UnseenError, warn
from unseen.messages import visible

Contents = TypeVar("Contents")

COMMITTED = ".unseen.committed"


@contextmanager
def transaction(folder: Path) -> Iterator[Path]:
    """A place for files that then take their places in the folder, all of them or none."""
    if not folder.exists():
        target = folder.resolve()
        with scratch_folder(target.parent, target.name) as scratch:
            if not folder.exists():  # or the writer that we waited for has made it
                (staged := scratch / "files").mkdir()
                yield staged
                put_in_place(staged, target)
                return
    with _alone_in(folder) as scratch:
        (staged := scratch / "files").mkdir()
        before = _versions(folder)
        yield staged
        now = _versions(folder)
        if changed := [
            path for path in staged.iterdir() if before.get(path.name) != now.get(path.name)
        ]:
            raise UnseenError(
                f"{visible(str(folder / changed[0].name))} was changed by another program during "
                "the fill, so nothing was written; run it again"
            )
        put_in_place(staged, folder / COMMITTED)
        try:
            _move_committed(folder)
        except (OSError, UnseenError) as error:  # the rows are committed, so this is no failure
            warn(
                f"some of the new files wait in {visible(str(folder / COMMITTED))} ({error}). "
                f"Mend that, and any fill or explain of {visible(str(folder))} moves them in"
            )


def snapshot(folder: Path, read: Callable[[], Contents]) -> Contents:
    """What `read` gives when no commit is half done. It writes only to finish one."""
    while True:
        before = _versions(folder)
        if (folder / COMMITTED).exists():
            with _alone_in(folder):
                return read()
        contents = read()
        if not (folder / COMMITTED).exists() and _versions(folder) == before:
            return contents


@contextmanager
def _alone_in(folder: Path) -> Iterator[Path]:
    with scratch_folder(folder, "") as scratch:
        if (folder / COMMITTED).exists():
            _refuse_later_edits(folder)
            _move_committed(folder)
        yield scratch


def _move_committed(folder: Path) -> None:
    for file in sorted((folder / COMMITTED).iterdir()):
        if (place := folder / file.name).is_symlink():  # which may lead to another disk
            with replacing(place) as scratch:
                shutil.copy2(file, scratch)
            file.unlink()
        else:
            put_in_place(file, place)
    (folder / COMMITTED).rmdir()


def _refuse_later_edits(folder: Path) -> None:
    for file in (folder / COMMITTED).iterdir():
        old = folder / file.name
        if old.exists() and old.stat().st_mtime_ns > file.stat().st_mtime_ns:
            raise UnseenError(
                f"a fill was killed before it could replace {visible(str(old))}, which has been "
                f"changed since. Its version is {visible(str(file))}: merge, then delete that"
            )


def _versions(folder: Path) -> dict[str, tuple[int, int, int]]:
    stats = {path.name: path.stat() for path in folder.iterdir() if is_table_file(path)}
    return {name: (stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}
