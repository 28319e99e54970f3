"""Letting through the proposals that are certain to be valid, and new."""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Mapping
from typing import Generic

from unseen.issuing.issued import Issued
from unseen.languages.base import Item
from unseen.messages import counted

OUTSIDE, REPEATED, ISSUED = "outside the closure", "repeated", "already issued"


class ProposalFilter(Generic[Item]):
    """Releases each item once, adding it to `used`. `taken` holds others to drop, by cause."""

    def __init__(
        self, used: set[Item], taken: Mapping[str, Container[Item]], ledger: Issued[Item] | None
    ) -> None:
        self._used, self._ledger = used, ledger
        self._taken = {**taken, REPEATED: used}
        self.released = 0
        self.dropped: Counter[str] = Counter()

    def release(self, proposals: Iterable[Item], closure: Container[Item]) -> list[Item]:
        passed = []
        for proposal in proposals:
            if cause := self._objection(proposal, closure):
                self.dropped[cause] += 1
            else:
                self._used.add(proposal)
                passed.append(proposal)
        claimed = passed if self._ledger is None or not passed else self._ledger.claim(passed)
        self.dropped += Counter({ISSUED: len(passed) - len(claimed)})
        self.released += len(claimed)
        return claimed

    def __str__(self) -> str:
        dropped = ", ".join(f"{count:,} {cause}" for cause, count in self.dropped.most_common())
        total = counted(self.released + self.dropped.total(), "proposal")
        return f"released {self.released:,} of {total}; dropped {dropped or 'none'}"

    def _objection(self, proposal: Item, closure: Container[Item]) -> str | None:
        if not isinstance(proposal, Hashable):
            return OUTSIDE
        cause = next((cause for cause, items in self._taken.items() if proposal in items), None)
        return cause or (None if proposal in closure else OUTSIDE)
