"""The extension in C, where it was built. Setting UNSEEN_NO_C leaves it unused."""

import os
from importlib import import_module
from typing import Any


def _loaded() -> Any:
    try:
        return None if os.environ.get("UNSEEN_NO_C") else import_module("unseen._kernels")
    except ImportError:
        return None


kernels = _loaded()
