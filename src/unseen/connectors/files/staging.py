"""Writing all or nothing: files are made in a scratch folder, and one writer goes at a time."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from unseen.errors import UnseenError
from unseen.messages import visible

_SCRATCH = re.compile(r"\.unseen-\w{8}", re.ASCII)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of this one only if all goes well.

    Another writer of the same path is waited for. If nothing is made there, nothing is replaced.
    """
    with naming(path, "write"):
        if path.exists() and not path.is_file():  # a device or a pipe, which cannot be replaced
            yield path
            return
        target = path.resolve()
        with scratch_folder(target.parent, target.name) as folder:
            yield (scratch := folder / target.name)
            if scratch.exists():
                put_in_place(scratch, target)


@contextmanager
def scratch_folder(parent: Path, purpose: str) -> Iterator[Path]:
    """An empty folder, which only one run at a time can have for this purpose."""
    folder = parent / f".unseen-{hashlib.sha256(os.fsencode(purpose)).hexdigest()[:8]}"
    parent.stat()  # the lock would make a parent that is missing
    with _locked(folder, wait=True):
        _clear_abandoned(parent, folder)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def put_in_place(scratch: Path, target: Path) -> None:
    """It is on the disk before it takes the target's name, and keeps the target's permissions."""
    for path in scratch.iterdir() if scratch.is_dir() else [scratch]:
        with path.open("ab") as file:
            os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, scratch)
    scratch.replace(target)


@contextmanager
def naming(path: Path, verb: str) -> Iterator[None]:
    """A failure of the file system becomes an error that names this path."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise UnseenError(f"cannot {verb} {visible(str(path))}: {cause}") from None


@contextmanager
def _locked(folder: Path, wait: bool) -> Iterator[None]:
    """The system lifts the lock if the process is killed."""
    from filelock import FileLock  # imported late, since most runs write to standard output

    path = folder.with_name(f"{folder.name}.lock")
    with FileLock(path, timeout=-1 if wait else 0):
        try:
            yield
        finally:
            # A waiter that then gets the deleted file tries again. Windows deletes it on release.
            with suppress(OSError):
                path.unlink()


def _clear_abandoned(parent: Path, own: Path) -> None:
    """A scratch folder whose lock is free was left by a run that was killed."""
    shutil.rmtree(own, ignore_errors=True)
    for name in {path.name.removesuffix(".lock") for path in parent.glob(".unseen-*")}:
        if name != own.name and _SCRATCH.fullmatch(name):
            with suppress(OSError), _locked(parent / name, wait=False):
                shutil.rmtree(parent / name)
