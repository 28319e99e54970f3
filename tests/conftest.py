import compileall
import gc
import os
import sys
from pathlib import Path

import pytest

import unseen

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already use every core


def pytest_sessionstart(session):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(Path(unseen.__file__).parent, quiet=2)


def pytest_sessionfinish():
    if systems := sys.modules.get("systems"):
        systems.RUNNING.close()


def pytest_collection_finish():
    """Thousands of collected tests would otherwise be walked by every full collection."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a server or a child process, so one more worker keeps the cores busy."""
    return (os.cpu_count() or 1) + 1
