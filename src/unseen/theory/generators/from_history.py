"""The paper's G(x_1 ... x_t): a generator written as a function of the history."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Generic, overload

from unseen.theory.languages.base import Item


class FromHistory(Generic[Item]):
    """Calls `function` with every example so far, in order and with repeats.

    >>> generator = FromHistory(lambda examples: max(examples) + len(examples))
    >>> generator.step(10), generator.step(10)
    (11, 12)
    """

    def __init__(self, function: Callable[[Sequence[Item]], Item]) -> None:
        self.function = function
        self._history: list[Item] = []

    def step(self, example: Item) -> Item:
        self.step_silently(example)
        return self.function(_Prefix(self._history))

    def step_silently(self, example: Item) -> None:
        self._history.append(example)


class _Prefix(Sequence[Item]):
    """A growing list as it stands now, read-only. A copy would cost more with every round."""

    def __init__(self, items: list[Item]) -> None:
        self._items = items
        self._indices = range(len(items))

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...

    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self._items[position] for position in self._indices[index]]
        return self._items[self._indices[index]]

    def __iter__(self) -> Iterator[Item]:
        return islice(self._items, len(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple | _Prefix) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
