"""Lines from a pipe, as soon as they end."""

from collections.abc import Iterator
from io import BufferedIOBase
from typing import BinaryIO, cast

from unseen.io.text import decode_as

STANDARD_INPUT = "standard input"
_CHUNK = 1 << 16


def stream_examples(stream: BinaryIO) -> Iterator[str]:
    for number, line in enumerate(stream, start=1):
        yield decode_as("UTF-8", line, STANDARD_INPUT, number).removesuffix("\n").removesuffix("\r")


def arriving_lines(stream: BinaryIO) -> Iterator[list[bytes]]:
    """All that have arrived, so a fast writer gets large batches and a slow one never waits."""
    begun: list[bytes] = []
    while chunk := cast(BufferedIOBase, stream).read1(_CHUNK):
        *ended, rest = chunk.split(b"\n")
        if ended:
            ended[0], begun = b"".join([*begun, ended[0]]), []
            yield [line.removesuffix(b"\r") for line in ended]
        begun.append(rest)
    if any(begun):
        yield [b"".join(begun).removesuffix(b"\r")]
