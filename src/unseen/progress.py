"""How a long task tells where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Told the stage of a long task, how much of it is done, and of how much if that is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""
