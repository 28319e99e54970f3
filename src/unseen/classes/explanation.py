"""Which candidates make a closure what it is."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from unseen.classes.catalogue import Catalogue
from unseen.classes.evidence import Evidence
from unseen.languages.base import Algebra, Item, Size, distinct, essential, is_empty, size_of


@dataclass(frozen=True)
class Bound(Generic[Item]):
    """A language that shapes the closure, with the names of all the candidates equal to it."""

    language: Algebra[Item]
    names: list[str]


class Explanation(Generic[Item]):
    """What some examples establish. Each part is worked out only when it is asked for."""

    def __init__(self, examples: Iterable[Item], formats: Catalogue[Item]) -> None:
        self.formats = formats
        self.examples = distinct(examples)
        evidence = Evidence(formats)
        for example in self.examples:
            evidence.add(example)
        self.closure: Algebra[Item] = formats.closure(evidence.examples)
        self.candidates = formats.candidates(evidence.examples)

    @property
    def size(self) -> Size:
        return size_of(self.closure)

    @property
    def fresh(self) -> Size:
        return self.size - len(self.examples)

    @cached_property
    def bounds(self) -> list[Bound[Item]]:
        """Candidates that alone intersect in the closure, none of them superfluous."""
        languages = {id(self.formats[name]): self.formats[name] for name in self.candidates}
        bounds = []
        for language in essential(list(languages.values())):
            twins = {key for key, other in languages.items() if _equal(language, other)}
            names = [name for name in self.candidates if id(self.formats[name]) in twins]
            bounds.append(Bound(language, names))
        return bounds

    @property
    def can_grow(self) -> bool:
        """Whether some further example could enlarge the closure."""
        return len(self.bounds[0].names) < len(self.candidates)


def _equal(one: Algebra[Item], other: Algebra[Item]) -> bool:
    return one is other or (is_empty(other - one) and is_empty(one - other))
