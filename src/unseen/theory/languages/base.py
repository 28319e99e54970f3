"""Operations on a language of any kind, each with a fallback where it offers no quicker way."""

from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from itertools import compress, filterfalse, islice
from typing import TypeVar

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.theory.languages.protocols import (
    Algebra,
    Batched,
    Bookmarks,
    Language,
    Measured,
    Resumable,
    Sampled,
    Size,
)

Item = TypeVar("Item", bound=Hashable)

_BEYOND_CACHES = 500_000  # items, from which nearly each look-up in a dictionary waits for memory


def known_size(language: Language[Item]) -> Size | None:
    if isinstance(language, Measured):
        return language.size
    return len(language) if isinstance(language, Sized) else None


def size_of(language: Language[Item]) -> Size:
    if (size := known_size(language)) is None:
        raise UnseenError(f"{type(language).__name__} needs a size or a len() to be counted")
    return size


def is_empty(language: Language[Item]) -> bool:
    """Its own `bool()` may be quicker, but an object that defines none is always true."""
    return not (language if hasattr(type(language), "__bool__") else list(islice(language, 1)))


def lacking(language: Language[Item], items: Sequence[Item]) -> list[Item]:
    """Those of the items that are not members."""
    if isinstance(language, Batched):
        return language.lacking(items)
    return list(filterfalse(language.__contains__, items))


def all_of_type(items: Iterable[object], kind: type | tuple[type, ...]) -> bool:
    return all(issubclass(found, kind) for found in set(map(type, items)))


def distinct(examples: Iterable[Item]) -> list[Item]:
    """Each example once, in order of first appearance."""
    if isinstance(examples, str | bytes):
        raise UnseenError(f"values come in a list: write [{quoted(examples)}] for one")
    if isinstance(examples, list) and len(examples) >= _BEYOND_CACHES:
        return _distinct_by_sorting(examples)
    return list(dict.fromkeys(examples))


def _distinct_by_sorting(items: list[Item]) -> list[Item]:
    """Only the items that share a hash with another go through a dictionary."""
    import numpy as np

    hashes = np.fromiter(map(hash, items), np.int64, len(items))
    ordered = np.sort(hashes)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(shared) > len(items) // 10:
        return list(dict.fromkeys(items))
    kept, first = ~np.isin(hashes, shared), dict[Item, int]()
    for place in np.flatnonzero(~kept).tolist():
        kept[first.setdefault(items[place], place)] = True
    return list(compress(items, kept.tolist()))


def seeded_order(
    language: Language[Item], seed: int | None, like: Iterable[Item]
) -> Iterator[Item]:
    """Each item once: shuffled if the language knows how, else in its own order."""
    return iter(language.sample(seed, like) if isinstance(language, Sampled) else language)


def resumed(
    language: Language[Item], bookmarks: Bookmarks, seed: int | None, like: Sequence[Item]
) -> Iterator[Item]:
    """The seeded order, or its own for no seed, from the bookmarks if the language keeps any."""
    if isinstance(language, Resumable):
        return language.resume(bookmarks, seed, like)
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
    strays: list[Item] = []  # items outside the goal; a language that has one is larger than it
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
