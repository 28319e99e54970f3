"""Drawing items that were neither shown nor output before."""

from collections.abc import Iterable, Iterator
from typing import Generic

from unseen.theory.languages.base import Item, seeded_order
from unseen.theory.languages.protocols import Language


class UnusedItems(Generic[Item]):
    """One pass over a language, kept from round to round, so no round starts from the top.

    Iterating gives items that are not in `used`, and adds each to it.
    """

    def __init__(
        self, language: Language[Item], used: set[Item], seed: int | None, like: Iterable[Item]
    ) -> None:
        self._language, self._used, self._seed, self._like = language, used, seed, tuple(like)
        self._items: Iterator[Item] | None = None

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        # A pass that an error broke off must start again, or it would look used up.
        items, self._items = self._items or self._start(), None
        for item in items:
            if item not in self._used:
                self._used.add(item)
                self._items = items
                return item
        self._items = iter(())
        raise StopIteration

    def _start(self) -> Iterator[Item]:
        if self._seed is None:
            return iter(self._language)
        return seeded_order(self._language, self._seed, self._like)
