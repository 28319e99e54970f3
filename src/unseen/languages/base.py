"""What the layers above ask of a language, whatever its items are."""

from collections.abc import Hashable, Iterable, Iterator, MutableMapping, Sequence, Sized
from itertools import islice
from typing import Any, Protocol, TypeVar, cast

from unseen.errors import UnseenError
from unseen.messages import quoted

Item = TypeVar("Item", bound=Hashable)
Item_co = TypeVar("Item_co", bound=Hashable, covariant=True)

Size = int | float
"""An exact count, or `math.inf`."""

Bookmarks = MutableMapping[str, int]
"""How far each order has been used. An order starts at its bookmark, and keeps it up to date."""


class Language(Protocol[Item_co]):
    """A set of items, perhaps infinite. This much is enough for a generator.

    Iteration gives each item once, in the language's own order. A language may also offer
    `sample(seed, like)`, a seeded order, and `size_up_to(limit)`, a count that stops early.
    """

    def __contains__(self, item: object, /) -> bool: ...

    def __iter__(self) -> Iterator[Item_co]: ...


class Algebra(Language[Item_co], Protocol[Item_co]):
    """A language that a catalogue can hold. It also has a `size` or a `len`, as sets do."""

    def __and__(self, other: Any, /) -> "Algebra[Item_co]": ...

    def __sub__(self, other: Any, /) -> "Algebra[Item_co]": ...


def size_of(language: Language[Item]) -> Size:
    if hasattr(language, "size"):
        return cast(Size, language.size)
    if isinstance(language, Sized):
        return len(language)
    raise UnseenError(f"{type(language).__name__} needs a size or a len() to be counted")


def is_empty(language: Language[Item]) -> bool:
    return not (language if hasattr(language, "__bool__") else list(islice(language, 1)))


def distinct(examples: Iterable[Item]) -> list[Item]:
    """Each example once, in order of first appearance."""
    if isinstance(examples, str | bytes):
        raise UnseenError(f"values come in a list: write [{quoted(examples)}] for one")
    return list(dict.fromkeys(examples))


def seeded_order(
    language: Language[Item], seed: int | None, like: Iterable[Item]
) -> Iterator[Item]:
    """Each item once: shuffled if the language knows how, else in its own order."""
    return iter(language.sample(seed, like) if hasattr(language, "sample") else language)


def resumed(
    language: Language[Item], bookmarks: Bookmarks, seed: int | None, like: Sequence[Item]
) -> Iterator[Item]:
    """The seeded order, or its own for no seed, from the bookmarks if the language keeps any."""
    if hasattr(language, "resume"):
        return cast(Iterator[Item], language.resume(bookmarks, seed, like))
    return iter(language) if seed is None else seeded_order(language, seed, like)


def intersection(languages: Sequence[Algebra[Item]]) -> Algebra[Item]:
    """The items common to one or more languages. Halving keeps the operands small."""
    if len(languages) == 1:
        return languages[0]
    half = len(languages) // 2
    return intersection(languages[:half]) & intersection(languages[half:])


def essential(languages: Sequence[Algebra[Item]]) -> list[Algebra[Item]]:
    """Some of the languages, with the same intersection as all and none superfluous."""
    goal = intersection(languages)
    strays: list[Item] = []  # outside the goal; one test then shows that a language is larger
    for language in languages:
        if language is goal:
            return [language]
        if not any(stray in language for stray in strays):
            if is_empty(excess := language - goal):
                return [language]
            strays.append(next(iter(excess)))
    chosen = [languages[0]]
    while not is_empty(excess := intersection(chosen) - goal):
        stray = next(iter(excess))
        chosen.append(next(language for language in languages if stray not in language))
    for language in list(chosen):
        others = [other for other in chosen if other is not language]
        if is_empty(intersection(others) - language):
            chosen = others
    return [language for language in languages if any(language is kept for kept in chosen)]
