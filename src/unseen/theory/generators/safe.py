"""The generator that never leaves the closure."""

from collections.abc import Iterable
from typing import Generic

from unseen.errors import Exhausted
from unseen.theory.classes.base import LanguageClass
from unseen.theory.classes.evidence import Evidence
from unseen.theory.issuing.issued import Issued, checked_ledger
from unseen.theory.issuing.unused import UnusedItems
from unseen.theory.languages.base import Item, distinct


class SafeGenerator(Generic[Item]):
    """Output a new item of the closure, or x_1 when none is left.

    If the target is in the class, every output is valid under any replay, and the generator is
    uniform with threshold d* without computing it. With a seed, items come at random and
    resemble the examples; without one, in the closure's own order.

    With a `tolerance`, x_1 may be wrong, so `Exhausted` is raised in its place. Nothing in
    `exclude` or the `ledger` is output as new, and what the ledger issued is no evidence.

    `exhausted` is true after a round in which it had nothing new. Under tolerance, that round's
    example is kept. An example that leaves no candidate raises `NoCandidate` and is forgotten. The
    seeded order is modelled on the examples that changed the closure, so replays do not steer it.

    >>> from unseen import Catalogue
    >>> generator = SafeGenerator(Catalogue({"x": "[abc]|x+", "y": "[abc]|y+"}))
    >>> [generator.step(example) for example in ("a", "b", "c", "y")]
    ['b', 'c', 'a', 'yy']
    """

    def __init__(
        self,
        formats: LanguageClass[Item],
        seed: int | None = None,
        *,
        tolerance: int = 0,
        exclude: Iterable[Item] = (),
        ledger: Issued[Item] | None = None,
    ) -> None:
        self._evidence = Evidence(formats, tolerance)
        self._seed, self._ledger = seed, checked_ledger(ledger)
        self._used = set(distinct(exclude))
        self._unused = UnusedItems(frozenset(), self._used, seed, ())
        self.tolerance = tolerance
        self.exhausted = False
        """Whether the last round had nothing new to output."""

    def step(self, example: Item) -> Item:
        """Raises `NoCandidate`, and forgets the example, if it leaves no hypothesis."""
        self.step_silently(example)
        return self._own_output()

    def step_silently(self, example: Item) -> None:
        evidence = self._evidence
        if (self._ledger is None or not self._ledger.among([example])) and evidence.add(example):
            self._unused = UnusedItems(evidence.closure, self._used, self._seed, evidence.examples)
        self._used.add(example)

    def _own_output(self) -> Item:
        self.exhausted = False
        for item in self._unused:
            if self._ledger is None or self._ledger.claim([item]):
                return item
        self.exhausted = True
        if self.tolerance or not self._evidence.examples:
            raise Exhausted("the closure has no fresh value, and no example is sure to be valid")
        return next(iter(self._evidence.examples))
