"""Letting through the proposals that are certain to be valid, and new."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Generic, TypeVar

from unseen.messages import counted
from unseen.theory.issuing.issued import Issued
from unseen.theory.languages.base import Item

OUTSIDE, REPEATED, ISSUED = "outside the closure", "repeated", "already issued"
SHOWN = "among the examples"

Proposal = TypeVar("Proposal")


@dataclass
class Counts:
    released: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        causes = [f"{count:,} {cause}" for cause, count in self.dropped.most_common()]
        total = counted(self.released + self.dropped.total(), "proposal")
        # Rules have commas of their own, so they get a line each.
        listed = (
            "".join(f"\n  {line}" for line in causes)
            if any(":" in cause for cause in causes)
            else " " + ", ".join(causes)
        )
        return f"released {self.released:,} of {total}; dropped{listed if causes else ' none'}"


class Guarded(Iterator[Proposal]):
    """The proposals that pass, as they arrive. Its `str()` sums up what has happened so far."""

    def __init__(self, batches: Iterable[list[Proposal]], tally: Counts) -> None:
        self.batches, self._tally = iter(batches), tally
        self._passed = chain.from_iterable(self.batches)

    @property
    def released(self) -> int:
        return self._tally.released

    @property
    def dropped(self) -> Counter[str]:
        """The other proposals, by cause."""
        return self._tally.dropped

    def mapped(self, function: Callable[[Proposal], Any]) -> "Guarded[Any]":
        return Guarded((list(map(function, batch)) for batch in self.batches), self._tally)

    def __next__(self) -> Proposal:
        return next(self._passed)

    def __str__(self) -> str:
        return str(self._tally)


class ProposalFilter(Generic[Item]):
    """Releases each item once, adding it to `used`. `taken` holds others to drop, by cause."""

    def __init__(
        self, used: set[Item], taken: Mapping[str, Container[Item]], ledger: Issued[Item] | None
    ) -> None:
        self._used, self._ledger = used, ledger
        self._taken = {**taken, REPEATED: used}
        self.tally = Counts()

    def release(
        self, proposals: Sequence[Item], lacking: Callable[[list[Item]], list[Item]]
    ) -> list[Item]:
        """`lacking` gives those of some items that are outside the closure."""
        dropped, passed = self.tally.dropped, []
        items = list(filter(_is_hashable, proposals))
        outside = set(lacking([item for item in items if not self._cause(item)]))
        for item in items:
            if cause := self._cause(item) or (OUTSIDE if item in outside else ""):
                dropped[cause] += 1
            else:
                self._used.add(item)
                passed.append(item)
        claimed = passed if self._ledger is None or not passed else self._ledger.claim(passed)
        dropped += Counter(
            {OUTSIDE: len(proposals) - len(items), ISSUED: len(passed) - len(claimed)}
        )
        self.tally.released += len(claimed)
        return claimed

    def _cause(self, item: Item) -> str | None:
        return next((cause for cause, items in self._taken.items() if item in items), None)


def _is_hashable(item: object) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True
