"""What a file, a frame and a database have in common."""

from collections.abc import Iterable
from typing import Protocol

from unseen.tables.dataset import Dataset


class Connector(Protocol):
    def read(self) -> Dataset:
        """The examples."""

    def write(self, batches: Iterable[Dataset]) -> None:
        """New rows, in the form of the examples. If this fails, none of them is kept."""
