"""Data to standard output, messages and progress to standard error."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from unseen.connectors.databases.addresses import masked
from unseen.messages import visible

if TYPE_CHECKING:
    from rich.live import Live

NEGATIVE_ANSWER, BAD_INPUT, INTERRUPTED = 1, 2, 130
BATCH = 4096
QUIET_SECONDS = 0.5


def write(*lines: str) -> None:
    write_text(["".join(f"{line}\n" for line in lines)])


def write_text(chunks: Iterable[str]) -> None:
    for chunk in chunks:
        sys.stdout.buffer.write(chunk.encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()


def batches(values: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(values)
    while batch := list(islice(rest, BATCH)):
        yield batch


def say(message: str) -> None:
    lines = without_passwords(message).split("\n")
    print("unseen: " + "\n".join(map(visible, lines)), file=sys.stderr, flush=True)


def without_passwords(message: str) -> str:
    """A URL may have been given in any place, and any message may quote it."""
    for argument in sys.argv[1:]:
        message = masked(message, argument)
    return message


class Status:
    """The stage of the work. Calling it costs next to nothing; the display reads it when drawn."""

    def __init__(self, stage: str) -> None:
        self(stage)

    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._state = stage, done, total

    def __str__(self) -> str:
        stage, done, total = self._state
        if total:
            return f"{stage}: {done:,} of {total:,} ({100 * done // total}%)"
        return f"{stage}: {done:,}" if done else stage


@contextmanager
def progress(stage: str, wanted: bool = True) -> Iterator[Status]:
    """Show the status on a terminal once the work has gone on for a while, and erase it after."""
    status = Status(stage)
    if not (wanted and sys.stderr.isatty()):
        yield status
        return
    shown: list[Live] = []
    timer = threading.Timer(QUIET_SECONDS, lambda: shown.append(_display(status)))
    timer.start()
    try:
        yield status
    finally:
        timer.cancel()
        timer.join()
        for display in shown:
            display.stop()


def _display(status: Status) -> "Live":
    # Imported late, since most runs end before it is needed.
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("line")

    def current() -> Spinner:
        spinner.update(text=Text(str(status)))
        return spinner

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    live = Live(console=console, get_renderable=current, transient=True, redirect_stdout=False)
    live.start(refresh=True)
    return live
