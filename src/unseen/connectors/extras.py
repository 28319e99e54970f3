"""Heavy libraries, which are extras and load on use."""

from importlib import import_module
from typing import Any

from unseen.errors import UnseenError


def required(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise UnseenError(
            f"{purpose} needs {package}: pip install {package}, or in a clone pip install "
            f"'.[{extra}]'"
        ) from None
