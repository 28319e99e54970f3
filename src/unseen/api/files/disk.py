"""Rules files on the disk."""

from pathlib import Path

from unseen.connectors.files.staging import replacing
from unseen.connectors.files.text import decode, read_bytes
from unseen.errors import UnseenError
from unseen.messages import visible
from unseen.model.files import document


def read_rules(path: Path) -> str:
    return decode(read_bytes(path), visible(str(path))).replace("\r\n", "\n")


def save(text: str, path: Path, force: bool) -> None:
    with replacing(path) as scratch:
        is_there = path.is_file() and path.stat().st_size
        if is_there and not force and (loss := _loss_in_replacing(path, text)):
            raise UnseenError(
                f"{visible(str(path))} {loss}, so it was left as it is. Give another name, or "
                "replace it with --force"
            )
        scratch.write_bytes(text.encode(errors="backslashreplace"))


def _loss_in_replacing(path: Path, new: str) -> str | None:
    try:
        is_edited = document.is_edited(text := read_rules(path))
    except UnseenError:
        return "is no rules file as learn wrote it"
    if is_edited is False or document.top_checksum(text) == document.top_checksum(new):
        return None
    return "has been edited" if is_edited else "may have been edited"
