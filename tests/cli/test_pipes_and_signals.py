"""The command among pipes, signals and terminals."""

import os
import select
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import COMMAND, fits, needs_posix

pytestmark = needs_posix
ENDLESS = ["generate", "-e", r"\d{12}", "-n", "1000000000"]


@contextmanager
def started(*arguments, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *arguments], **pipes | options, bufsize=0) as process:
        try:
            yield process
        finally:
            process.kill()


def readable(file):
    return select.select([file], [], [], 60)[0]


def test_stream_answers_each_line_before_the_next_is_sent():
    with started("stream", "-e", r"ORD-\d{6}", "-e", r"[A-Z]+-\d+") as process:
        lines = [b"ORD-004217\n"]
        for _ in range(20):
            process.stdin.write(lines[-1])
            assert readable(process.stdout)
            lines.append(process.stdout.readline())
        process.stdin.close()
        assert process.wait(60) == 0
    assert len(set(lines)) == 21
    assert all(fits(r"ORD-\d{6}\n", line.decode()) for line in lines)


def test_a_closed_pipe_ends_it_quietly():
    with started(*ENDLESS) as process:
        assert fits(r"\d{12}\n", process.stdout.readline().decode())
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_ctrl_c_ends_it_quietly():
    def as_in_a_foreground_job():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started("stream", "-e", "a+", preexec_fn=as_in_a_foreground_job) as process:
        process.stdin.write(b"a\n")
        assert process.stdout.readline() == b"aa\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error():
    with Path("/dev/full").open("wb") as full, started(*ENDLESS, stdout=full) as process:
        assert process.wait(60) == 2
        assert process.stderr.read() == b"unseen: input or output failed: No space left on device\n"


def test_long_work_shows_progress_on_a_terminal():
    screen, terminal = os.openpty()
    env = {"TERM": "xterm", "PATH": os.environ["PATH"]}
    with started(*ENDLESS, stdout=subprocess.DEVNULL, stderr=terminal, env=env):
        os.close(terminal)
        shown = b""
        while b"of 1,000,000,000" not in shown and readable(screen):
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"Generating: " in shown
