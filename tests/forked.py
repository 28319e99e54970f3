"""The command in a process that is forked with its modules loaded, which saves most of its time."""

import multiprocessing
import os
import runpy
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()


@cache
def _context():
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["forked", "preloaded"])
    # The server does not take over sys.path, and silently skips what it cannot import.
    with patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        forkserver.ensure_running()
    return context


def run(arguments, stdin, cwd, timeout):
    """Its status, output and errors."""
    context = _context()
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for path, data in zip(streams, [stdin, b"", b""], strict=True):
            path.write_bytes(data)
        child = context.Process(target=_command, args=(arguments, streams, cwd, dict(os.environ)))
        child.start()
        child.join(timeout)
        if child.exitcode is None:
            child.kill()
            raise TimeoutError(arguments)
        return child.exitcode, streams[1].read_bytes(), streams[2].read_bytes()


def _command(arguments, streams, cwd, environment):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY if number else os.O_RDONLY), number)
    sys.stdin, sys.argv = os.fdopen(0), ["unseen", *arguments]
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd or ".")
    runpy.run_module("unseen", run_name="__main__")
