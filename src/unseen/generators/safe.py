"""The generator that never leaves the closure."""

from typing import Generic

from unseen.classes.base import LanguageClass
from unseen.classes.evidence import Evidence
from unseen.generators.supply import Supply
from unseen.languages.base import Item


class SafeGenerator(Generic[Item]):
    """Output a new item of the closure, or x_1 when none is left.

    If the target is in the class, every output is valid under any replay, and the generator is
    uniform with threshold d* without computing it. With a seed, items come at random and
    resemble the examples; without one, in the closure's own order.

    >>> from unseen import Catalogue
    >>> generator = SafeGenerator(Catalogue({"x": "[abc]|x+", "y": "[abc]|y+"}))
    >>> [generator.step(example) for example in ("a", "b", "c", "y")]
    ['b', 'c', 'a', 'yy']
    """

    def __init__(self, formats: LanguageClass[Item], seed: int | None = None) -> None:
        self._evidence = Evidence(formats)
        self._seed = seed
        self._used: set[Item] = set()
        self._supply = Supply(frozenset(), self._used, seed, ())
        self.exhausted = False
        """Whether the last output was x_1, for want of anything new."""

    def step(self, example: Item) -> Item:
        """Raises `NoCandidate`, and forgets the example, if it leaves no hypothesis."""
        self.step_silently(example)
        first = self._evidence.examples[0]
        output = next(self._supply, first)
        self.exhausted = output is first
        return output

    def step_silently(self, example: Item) -> None:
        evidence = self._evidence
        if evidence.add(example):
            self._supply = Supply(evidence.closure, self._used, self._seed, evidence.examples)
        self._used.add(example)
