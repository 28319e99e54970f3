"""The safe generator's promises, for any black box."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from typing import Any, TypeGuard

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.theory.budget import positive
from unseen.theory.classes.base import LanguageClass
from unseen.theory.generators.base import Generator, checked_generator, step_silently
from unseen.theory.generators.safe import SafeGenerator
from unseen.theory.issuing.issued import Issued
from unseen.theory.issuing.proposals import ProposalFilter
from unseen.theory.languages.base import Item, lacking

DEFAULT_TRIES = 10


class Guard(SafeGenerator[Item]):
    r"""Output the first of `tries` proposals that is in the closure and new, or else a safe item.

    The source is a generator, which is shown the round's example for each try; a function of no
    arguments; or an iterable, which may end.

    `released` and `fallbacks` count the rounds of each kind, and `dropped` counts the proposals by
    cause. The other arguments are those of `SafeGenerator`.

    >>> from unseen import Catalogue
    >>> guard = Guard(["A7", "oops", "A7", "A5"], Catalogue({"code": r"A\d"}), tries=2)
    >>> [guard.step(example) for example in ("A1", "A7", "A0")]
    ['A7', 'A0', 'A5']
    >>> guard.released, guard.fallbacks, dict(guard.dropped)
    (2, 1, {'outside the closure': 1, 'repeated': 1})
    """

    def __init__(
        self,
        source: Generator[Item] | Callable[[], Item] | Iterable[Item],
        formats: LanguageClass[Item],
        tries: int = DEFAULT_TRIES,
        *,
        seed: int | None = None,
        tolerance: int = 0,
        exclude: Iterable[Item] = (),
        ledger: Issued[Item] | None = None,
    ) -> None:
        super().__init__(formats, seed, tolerance=tolerance, exclude=exclude, ledger=ledger)
        self.tries = positive(tries, "the number of tries")
        self._source, self._proposals = source, _proposer(source)
        self._filter = ProposalFilter(self._used, {}, ledger)
        self.fallbacks = 0
        """The rounds in which no proposal was released."""

    @property
    def released(self) -> int:
        """The rounds whose output was a proposal."""
        return self._filter.tally.released

    @property
    def dropped(self) -> Counter[str]:
        """The other proposals, by cause."""
        return self._filter.tally.dropped

    def step(self, example: Item) -> Item:
        super().step_silently(example)
        for proposal in islice(self._proposals(example), self.tries):
            if self._filter.release([proposal], partial(lacking, self._evidence.closure)):
                self.exhausted = False
                return proposal
        self.fallbacks += 1
        return self._own_output()

    def step_silently(self, example: Item) -> None:
        super().step_silently(example)
        if _is_generator(self._source):
            step_silently(self._source, example)


def _proposer(
    source: Generator[Item] | Callable[[], Item] | Iterable[Item],
) -> Callable[[Item], Iterator[Item]]:
    if _is_generator(source):
        step = checked_generator(source).step
        return lambda example: map(step, repeat(example))
    if callable(source):
        return lambda example: (source() for _ in repeat(None))
    if isinstance(source, Iterable) and not isinstance(source, str):
        rest = iter(source)
        return lambda example: rest
    raise UnseenError(
        f"a guard's source is a generator, a function or an iterable, not {quoted(source)}"
    )


def _is_generator(source: object) -> TypeGuard[Generator[Any]]:
    return callable(getattr(source, "step", None))  # a range has a step too
