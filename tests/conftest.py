import compileall
import gc
from pathlib import Path

import unseen


def pytest_sessionstart(session):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(Path(unseen.__file__).parent, quiet=2)


def pytest_collection_finish():
    """Thousands of collected tests would otherwise be walked by every full collection."""
    gc.freeze()
    gc.set_threshold(20_000)
