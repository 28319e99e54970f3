"""A program in any language, as a generator."""

import os
import selectors
import shlex
import signal
import subprocess
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NoReturn, Self, cast

from unseen.errors import GeneratorFailed, UnseenError
from unseen.messages import quoted, shortened

DEFAULT_TIMEOUT = 10
MAX_LINE_BYTES = 1 << 20
_CHUNK = 1 << 16
_LAST_WORDS_BYTES = 4096
_STRAGGLER_SECONDS = 0.03  # the wait for a surplus line after the last round
_EXIT_SECONDS = 1


class Program:
    """Writes each example to a child process as a line, and reads one line back.

    A string is split into words as a shell would, and run without one. The child and whatever it
    started are ended by `close`, by any error, and when Python exits. `quiet` holds back its
    standard error, except to explain a failure.
    """

    def __init__(
        self, command: str | Sequence[str], timeout: float = DEFAULT_TIMEOUT, quiet: bool = False
    ) -> None:
        if not isinstance(timeout, int | float) or not timeout > 0:
            raise UnseenError(f"the timeout must be a positive number, not {quoted(timeout)}")
        self._timeout = timeout
        self._child = _started(_words(command), quiet)
        self._end = weakref.finalize(self, _kill, self._child)
        self._input = cast(IO[bytes], self._child.stdin)
        self._output = cast(IO[bytes], self._child.stdout)
        self._logs = [self._child.stderr] if self._child.stderr else []
        self._last_words = b""
        self._round = 0

    def step(self, example: str) -> str:
        if not isinstance(example, str) or "\n" in example:
            raise UnseenError(f"a program takes one line of text, not {quoted(example)}")
        if not self._end.alive:
            raise GeneratorFailed(f"round {self._round + 1}: the program has been stopped")
        try:
            self._expect_silence(0)
            self._round += 1
            return self._decoded(self._exchange(example.encode() + b"\n"))
        except BaseException:
            self._end()
            raise

    def close(self) -> None:
        """Give the child the end of its input and a moment to finish, and then kill it."""
        if not self._end.alive:
            return
        try:
            self._expect_silence(_STRAGGLER_SECONDS)
            self._input.close()
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_EXIT_SECONDS)
        finally:
            self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error:
            self._end()
        self.close()

    def _exchange(self, unsent: bytes) -> bytes:
        """Writes and reads at once, since either pipe may fill while the child works the other."""
        deadline, received = time.monotonic() + self._timeout, b""
        while unsent or b"\n" not in received:
            if (left := deadline - time.monotonic()) <= 0:
                if self._child.poll() is not None:  # a child of its own holds the pipe open
                    self._died()
                self._fail(
                    f"gave no line in {self._timeout:g} s; it must flush its output after each "
                    "line, and --timeout (timeout= in Python) allows it longer"
                )
            ready = self._ready(min(left, _EXIT_SECONDS), writing=bool(unsent))
            # After status 0 a child of its own may yet answer, as behind a launcher.
            if not ready and self._child.poll():
                self._died()
            if self._input in ready:
                try:
                    unsent = unsent[os.write(self._input.fileno(), unsent[:_CHUNK]) :]
                except BrokenPipeError:
                    self._died()
            if self._output in ready:
                received += os.read(self._output.fileno(), _CHUNK) or self._died()
            if received.partition(b"\n")[2]:
                self._flooded(received.partition(b"\n")[2])
            if len(received) > MAX_LINE_BYTES:
                self._fail(f"wrote a line of more than {MAX_LINE_BYTES:,} bytes")
        return received

    def _expect_silence(self, seconds: float) -> None:
        speaking = self._round and self._output in self._ready(seconds, writing=False)
        if speaking and (surplus := os.read(self._output.fileno(), _CHUNK)):
            self._flooded(surplus)

    def _ready(self, seconds: float, writing: bool) -> list[object]:
        """The pipes that can be used, after taking in any of the child's standard error."""
        with selectors.PollSelector() as selector:
            for pipe in self._output, *self._logs:
                selector.register(pipe, selectors.EVENT_READ)
            if writing:
                selector.register(self._input, selectors.EVENT_WRITE)
            ready: list[object] = [key.fileobj for key, _ in selector.select(seconds)]
        if self._logs and self._logs[0] in ready:
            self._listen()
        return ready

    def _listen(self) -> None:
        with suppress(BlockingIOError):
            words = os.read(self._logs[0].fileno(), _CHUNK)
            self._last_words = (self._last_words + words)[-_LAST_WORDS_BYTES:]
            if not words:
                self._logs.clear()

    def _decoded(self, line: bytes) -> str:
        try:
            text = line.decode("utf-8-sig" if self._round == 1 else "utf-8")
        except UnicodeDecodeError:
            self._fail(f"wrote {quoted(line)}, which is not UTF-8")
        return text.removesuffix("\n").removesuffix("\r")

    def _flooded(self, surplus: bytes) -> NoReturn:
        line = surplus.decode(errors="replace").partition("\n")[0]
        self._fail(
            f"wrote more than one line for an example, such as {quoted(line)}; "
            "anything but its outputs belongs on standard error"
        )

    def _died(self) -> NoReturn:
        try:
            status = self._child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._fail("closed its input or output before it had written a line")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        self._fail(f"{how} before it had written a line")

    def _fail(self, what: str) -> NoReturn:
        if self._logs:
            self._listen()
        message = f"round {self._round}: the program {what}"
        if said := self._last_words.decode(errors="replace").strip().splitlines()[-5:]:
            message += "\nIts standard error ended with:"
            message += "".join(f"\n  {shortened(line, 200)}" for line in said)
        raise GeneratorFailed(message)


def _words(command: str | Sequence[str]) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
    except ValueError as error:
        raise UnseenError(f"cannot split the command {quoted(command)}: {error}") from None
    if not words:
        raise UnseenError("the command is empty")
    return words


def _started(words: list[str], quiet: bool) -> "subprocess.Popen[bytes]":
    if os.name != "posix":
        raise UnseenError("running a program as a generator needs Linux, macOS or WSL")
    try:
        child = subprocess.Popen(
            words,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if quiet else None,
            start_new_session=True,  # a group of its own, so that its children can be killed too
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise UnseenError(
            f"cannot run {quoted(words[0])}: {reason}; the command is run without a shell"
        ) from None
    for pipe in filter(None, [child.stdin, child.stderr]):
        os.set_blocking(pipe.fileno(), False)
    return child


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    for pipe in filter(None, [child.stdin, child.stdout, child.stderr]):
        pipe.close()
