"""The standard uniform generator, which replay can poison."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Generic, Protocol, runtime_checkable

from unseen.errors import NoCandidate
from unseen.theory.classes.base import LanguageClass
from unseen.theory.classes.evidence import Evidence
from unseen.theory.issuing.unused import UnusedItems
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Language


@runtime_checkable
class _Named(Protocol[Item]):
    """A class whose candidates can be looked up by name."""

    def candidates(self, examples: Iterable[Item], /) -> list[str]: ...

    def __getitem__(self, name: str, /) -> Language[Item]: ...


class ClosureGenerator(Generic[Item]):
    """Output a new item of the closure; failing that, of the first candidate; failing that, x_1.

    Uniform with threshold d* without replay. With replay a guess can come back and rule out the
    target, so wrap it in `BurnIn`. It plays on even with no candidate left. The seed is as for
    `SafeGenerator`.

    >>> from unseen import Catalogue
    >>> generator = ClosureGenerator(Catalogue({"x": "[abc]|x+", "y": "[abc]|y+"}))
    >>> [generator.step(example) for example in ("a", "b", "c", "x", "y")]
    ['b', 'c', 'x', 'xx', 'a']
    """

    def __init__(self, formats: LanguageClass[Item], seed: int | None = None) -> None:
        self._formats = formats
        self._evidence: Evidence[Item] | None = Evidence(formats)  # None once no candidate is left
        self._seed = seed
        self._used: set[Item] = set()
        self._unused: Iterator[Item] = iter(())
        self._first: Item

    def step(self, example: Item) -> Item:
        self.step_silently(example)
        return next(self._unused, self._first)

    def step_silently(self, example: Item) -> None:
        try:
            if self._evidence and self._evidence.add(example):
                self._unused = self._closure_then_guesses(self._evidence)
        except NoCandidate:
            self._evidence, self._unused = None, iter(())
        if not self._used:
            self._first = example
        self._used.add(example)

    def _closure_then_guesses(self, evidence: Evidence[Item]) -> Iterator[Item]:
        languages = [evidence.closure]
        if candidates := [
            candidate for candidate in evidence.findings.candidates if candidate.single
        ]:
            languages.append(candidates[0].language)
        elif isinstance(self._formats, _Named):
            names = self._formats.candidates(list(evidence.examples))
            languages += [self._formats[name] for name in names[:1]]
        return chain(
            *(UnusedItems(each, self._used, self._seed, evidence.examples) for each in languages)
        )
