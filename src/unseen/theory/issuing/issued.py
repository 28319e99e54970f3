"""The record of issued values, which outlives a run. `Ledger` is the one on disk."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Bookmarks


class Issued(Protocol[Item]):
    @property
    def seed(self) -> int:
        """For runs that name none, so that they all continue one order."""

    def among(self, values: Sequence[Item], /) -> set[Item]:
        """Those of the values that have been issued."""

    def claim(self, values: Iterable[Item], /) -> list[Item]:
        """Record the values that have not been issued, and return them."""

    def transaction(self) -> AbstractContextManager[Bookmarks]:
        """All the claims within are recorded, or none, and no one else claims meanwhile."""

    def __iter__(self) -> Iterator[Item]: ...


def evidence_among(examples: list[Item], ledger: Issued[Item] | None) -> list[Item]:
    """The examples less those that were issued, perhaps under another class than today's."""
    issued = set() if ledger is None else ledger.among(examples)
    return [example for example in examples if example not in issued] if issued else examples


def checked_ledger(ledger: Issued[Item] | None) -> Issued[Item] | None:
    if ledger is not None and not hasattr(ledger, "claim"):
        raise UnseenError(f"a ledger must be opened first, as Ledger({quoted(str(ledger))})")
    return ledger
