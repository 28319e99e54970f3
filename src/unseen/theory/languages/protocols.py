"""What a language must offer, and what it may. The built-in ones offer nothing else."""

from collections.abc import Hashable, Iterable, Iterator, MutableMapping, Sequence
from typing import Any, Protocol, TypeVar, runtime_checkable

Item_co = TypeVar("Item_co", bound=Hashable, covariant=True)

Size = int | float
"""An exact count, or `math.inf`."""

Bookmarks = MutableMapping[str, int]
"""How far each order has been used. An order starts at its bookmark, and keeps it up to date."""


class Language(Protocol[Item_co]):
    """A set of items, perhaps infinite. Iteration gives each once, in the language's own order."""

    def __contains__(self, item: object, /) -> bool: ...

    def __iter__(self) -> Iterator[Item_co]: ...


@runtime_checkable
class Algebra(Language[Item_co], Protocol[Item_co]):
    """It can go in a catalogue. An operator returns `NotImplemented` for a kind it cannot take."""

    def __and__(self, other: Any, /) -> "Algebra[Item_co]": ...

    def __sub__(self, other: Any, /) -> "Algebra[Item_co]": ...


@runtime_checkable
class Measured(Protocol):
    """It knows its size, even one that is too large for `len()`."""

    @property
    def size(self) -> Size: ...


@runtime_checkable
class Counted(Protocol):
    """It can tell whether it has so many items without listing them."""

    def size_up_to(self, limit: int, /) -> int: ...


@runtime_checkable
class Sampled(Protocol[Item_co]):
    """It has a seeded order, in which items that resemble those in `like` come first."""

    def sample(self, seed: int | None, like: Iterable[Any], /) -> Iterable[Item_co]: ...


@runtime_checkable
class Resumable(Protocol[Item_co]):
    """Its seeded order, and for no seed its own, can go on where an earlier run stopped."""

    def resume(
        self, bookmarks: Bookmarks, seed: int | None, like: Sequence[Any], /
    ) -> Iterator[Item_co]: ...


@runtime_checkable
class Batched(Protocol):
    """It tests many items at once for less than each would cost."""

    def lacking(self, items: Sequence[Any], /) -> list[Any]: ...
