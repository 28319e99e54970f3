"""The active languages up to m, compared pair by pair and kept from round to round.

Sets of indices are bit masks. A *witness* of an active pair j < i is the least item of
L_i[m] - L_j[m] that is not ignored. Neither algorithm ever comes to ignore a witness, so one that
is found stays for as long as its pair is active.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

from unseen.errors import BudgetExceeded
from unseen.messages import quoted
from unseen.theory.budget import positive
from unseen.theory.generators.in_the_limit.oracles import Oracle

ITEM_STEPS, QUERY_STEPS = 4, 2


@dataclass(slots=True)
class _Active:
    index: int
    bit: int
    holds: Oracle
    outside: int = 0
    """The earlier indices against which it has a witness."""
    scanned: int = 0
    unused: list[int] = field(default_factory=list)
    """Its items up to `scanned` that could still be output."""


class Prefixes:
    """No question is asked twice: an active language holds all of S, and the rest is stored."""

    def __init__(
        self, hypothesis: Callable[[int], Oracle | None], ignored: Container[int], budget: int
    ) -> None:
        self._hypothesis, self._ignored = hypothesis, ignored
        self._budget = positive(budget, "the budget")
        self._round = 0
        self._holders = [0]  # for each item up to m, the indices that hold it
        self._active: list[_Active] = []
        self._mask = 0
        self._witnessed: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.sure: dict[int, None] = {}
        """S."""
        self.least_sure = 0
        self.queries = 0

    @property
    def m(self) -> int:
        return len(self._holders) - 1

    @property
    def any_active(self) -> bool:
        return bool(self._active)

    @property
    def active(self) -> list[int]:
        return [rule.index for rule in self._active]

    @property
    def witnesses(self) -> list[int]:
        return list(filter(self.is_witness, self._witnessed))

    def begin_round(self, example: int, sure: bool) -> None:
        """Add a sure example to S, and bring the active indices up to date."""
        if (example - self.m) * self._item_steps(len(self._active) + 1) > self._budget:
            raise self._refusal(
                f"the example {quoted(example)} is too large: asking about every item below it"
            )
        holds = self._hypothesis(self._round + 1)
        if sure and example not in self.sure:
            self._active = [rule for rule in self._active if self._holds(rule, example)]
            self._mask = sum(rule.bit for rule in self._active)
            self.sure[example] = None
            self.least_sure = min(self.least_sure or example, example)
        self._round += 1
        if holds is not None and all(self._ask(holds, item) for item in self.sure):
            self._activate(_Active(self._round, 1 << self._round, holds))

    def raise_m(self, m: int) -> None:
        for item in range(self.m + 1, m + 1):
            holders = self._mask
            if item not in self.sure:
                holders = sum([rule.bit for rule in self._active if rule.holds(item)])
                self.queries += len(self._active)
            self._holders.append(holders)
            if holders != self._mask and item not in self._ignored:
                for hypothesis in self._active:
                    self._compare(hypothesis, item, holders)

    def critical_items(self) -> Iterator[int]:
        """Step 3, for ever: add 1 to m, and give the items of L_n[m] - S that are not ignored."""
        steps = 0
        while True:
            self.raise_m(self.m + 1)
            critical = next(
                rule for rule in reversed(self._active) if not rule.outside & self._mask
            )
            yield from self._unused(critical)
            steps += self._item_steps(len(self._active)) + len(critical.unused)
            if steps > self._budget:
                raise self._refusal(
                    f"L_{critical.index} has no item left up to {self.m:,}, so it may be finite, "
                    "and the algorithm needs infinite languages: looking further"
                )

    def is_witness(self, item: int) -> bool:
        pairs = self._witnessed.get(item, ())
        return any(later & self._mask and earlier & self._mask for later, earlier in pairs)

    def _unused(self, language: _Active) -> Iterator[int]:
        """In order, and scanning no further than is asked."""
        language.unused = list(filter(self._is_unused, language.unused))
        yield from language.unused
        while language.scanned < self.m:
            item = language.scanned = language.scanned + 1
            if self._holders[item] & language.bit and self._is_unused(item):
                language.unused.append(item)
                yield item

    def _is_unused(self, item: int) -> bool:
        return item not in self.sure and item not in self._ignored

    def _activate(self, language: _Active) -> None:
        for item in range(1, self.m + 1):
            if item in self.sure or self._ask(language.holds, item):
                self._holders[item] |= language.bit
                if item not in self._ignored:
                    self._compare(language, item, self._holders[item])
        self._active.append(language)
        self._mask |= language.bit

    def _compare(self, language: _Active, item: int, holders: int) -> None:
        if holders & language.bit:
            earlier = self._mask & (language.bit - 1) & ~holders & ~language.outside
            if earlier:
                language.outside |= earlier
                self._witnessed[item].append((language.bit, earlier))

    def _holds(self, language: _Active, item: int) -> object:
        if item <= self.m:
            return self._holders[item] & language.bit
        return self._ask(language.holds, item)

    def _ask(self, holds: Oracle, item: int) -> object:
        self.queries += 1
        return holds(item)

    def _item_steps(self, languages: int) -> int:
        return ITEM_STEPS + QUERY_STEPS * languages

    def _refusal(self, what: str) -> BudgetExceeded:
        return BudgetExceeded(
            f"{what} would take more than the budget of {self._budget:,} steps a round; "
            "raise it with budget=, at a cost in time and memory"
        )
