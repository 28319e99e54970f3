"""Lines from a pipe, as soon as they end."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase
from select import select
from typing import BinaryIO, cast

from unseen.connectors.files.text import decode_as
from unseen.errors import UnseenError
from unseen.theory.issuing.wanted import surviving

STANDARD_INPUT = "standard input"
_BURST, _CHUNK = 1 << 12, 1 << 20  # bytes
_PAUSE = 0.002  # seconds that a fast writer may take to fill the pipe again


def stream_examples(stream: BinaryIO, longest: int | None = None) -> Iterator[str]:
    # A character has at most four bytes, so a line that is far too long is never read whole.
    lines = iter(partial(stream.readline, 4 * longest + 8 if longest else -1), b"")
    for number, line in enumerate(lines, start=1):
        if longest and len(line.decode("utf-8-sig", "ignore").rstrip("\r\n")) > longest:
            raise UnseenError(
                f"{STANDARD_INPUT}, line {number}: the example is longer than the limit of "
                f"{longest:,} characters"
            )
        text = decode_as("UTF-8", line, STANDARD_INPUT, number)
        yield text.removesuffix("\n").removesuffix("\r")


def arriving_proposals(stream: BinaryIO, raw: bool, dropped: Counter[str]) -> Iterator[list[str]]:
    """A model's garbage is counted in `dropped` like any other bad proposal, and ends nothing."""
    readable, encoding = surviving(raw), "utf-8-sig"
    for lines in arriving_lines(stream):
        proposals = []
        for line in lines:
            try:
                proposal = line.decode(encoding)
            except UnicodeDecodeError:
                dropped["not UTF-8 text"] += 1
            else:
                if proposal in readable:
                    proposals.append(proposal)
                else:
                    dropped["empty or with outer spaces"] += 1
            encoding = "utf-8"
        yield proposals


def _waiting(stream: BinaryIO, most: int) -> bytes:
    """What more can be read at once. A pipe holds little, and large batches are checked faster."""
    data = b""
    with suppress(OSError, ValueError):  # not every stream can be asked
        while len(data) < most and select([stream], [], [], _PAUSE)[0]:
            if not (more := cast(BufferedIOBase, stream).read1(_CHUNK)):
                break
            data += more
    return data


def arriving_lines(stream: BinaryIO) -> Iterator[list[bytes]]:
    """All that have arrived, so a fast writer gets large batches and a slow one never waits."""
    begun: list[bytes] = []
    while chunk := cast(BufferedIOBase, stream).read1(_CHUNK):
        chunk += _waiting(stream, _CHUNK - len(chunk)) if len(chunk) >= _BURST else b""
        *ended, rest = chunk.split(b"\n")
        if ended:
            ended[0], begun = b"".join([*begun, ended[0]]), []
            has_returns = b"\r" in chunk or ended[0].endswith(b"\r")
            yield [line.removesuffix(b"\r") for line in ended] if has_returns else ended
        begun.append(rest)
    if any(begun):
        yield [b"".join(begun).removesuffix(b"\r")]
