"""A job's examples, with where each came from, so that a message can point at it."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from os import PathLike
from typing import Any, Generic

from unseen.errors import NoCandidate, UnseenError
from unseen.messages import quoted
from unseen.tables.table import NULL
from unseen.theory.languages.base import Item, all_of_type

MAX_VALUE_LENGTH = 20_000


class Examples(Generic[Item]):
    """As given in Python. Those from a file override what reading adds."""

    source, name = "the examples", "value"
    as_lines: bool = False
    """Whether the outputs are to be written as lines and read back."""
    raw: bool = True
    """Whether reading keeps outer spaces and empty lines."""

    def __init__(self, given: Iterable[Item], nulls: bool = False) -> None:
        """With `nulls` they are a frame's column as text, whose nulls are no examples."""
        self.given, self._nulls = listed_items(given, "examples"), nulls

    @cached_property
    def values(self) -> list[Item]:
        """Each example once, in order."""
        values = dict.fromkeys(self.given)
        return [value for value in values if value != NULL] if self._nulls else list(values)

    @property
    def repeat(self) -> bool:
        """Whether an example comes twice, as no counter's value does."""
        counts = Counter(self.given)
        return any(counts[value] > 1 for value in self.values)

    @property
    def headings(self) -> Collection[Item]:
        """What was taken for a header or a title, but might have been an example."""
        return ()

    def untrimmed(self) -> Mapping[Item, str]:
        """The examples as they were written, with their places, if reading changed any."""
        return {}

    def changed(self, new: Mapping[Item, Item]) -> "Examples[Item]":
        """With these values in the places of those that they stand for."""
        other = copy(self)
        other.given = [new.get(value, value) for value in self.given]
        vars(other).pop("values", None)
        return other

    def place(self, index: int) -> str:
        return f"index {index:,}"

    def places(self, values: Iterable[Item]) -> dict[Item, str]:
        """Where each of these first stands."""
        wanted: dict[Item, int] = dict.fromkeys(values, -1)
        if wanted:
            for index, value in enumerate(self.given):
                if wanted.get(value) == -1:
                    wanted[value] = index
        return {value: self.place(index) for value, index in wanted.items() if index >= 0}

    def check(self, item_type: type | tuple[type, ...]) -> None:
        """Refuse an example of another type, or one past the limit on length."""
        given: Sequence[Any] = self.given
        only_text = issubclass(str, item_type) and all_of_type(given, str)
        if only_text and max(map(len, given), default=0) <= MAX_VALUE_LENGTH:
            return
        for index, example in enumerate(given):
            if fault := _fault(example, item_type):
                raise NoCandidate(f"{self.source}, {self.place(index)}: {fault}", example)


def _fault(example: object, item_type: type | tuple[type, ...]) -> str | None:
    if isinstance(example, str) and len(example) > MAX_VALUE_LENGTH:
        return (
            f"the example {quoted(example[:20] + '...')} has {len(example):,} characters, and the "
            f"limit is {MAX_VALUE_LENGTH:,}"
        )
    if not isinstance(example, item_type):
        wanted = "strings" if issubclass(str, item_type) else "other types"
        return f"{_typed(example)}, and the class holds only {wanted}"
    try:
        hash(example)
    except TypeError:
        return f"{_typed(example)}, which is not hashable"
    return None


def _typed(example: object) -> str:
    return f"the example {quoted(example)} is of type {type(example).__name__}"


def listed_items(items: Iterable[Item], role: str) -> list[Item]:
    return list(checked_iterable(items, role))


def checked_iterable(items: Iterable[Item], role: str) -> Iterable[Item]:
    if isinstance(items, str | bytes):
        raise UnseenError(f"{role} come in a list: write [{quoted(items)}] for one")
    if isinstance(items, PathLike):
        raise UnseenError(
            f"the {role} are given as {quoted(items)}; read the file first, as with "
            "path.read_text().splitlines()"
        )
    try:
        return iter(items)
    except TypeError:
        raise UnseenError(f"{role} come in a list or other iterable, not {quoted(items)}") from None


def excluded_items(items: Iterable[Item]) -> set[Item]:
    excluded = listed_items(items, "values to exclude")
    if not all_of_type(excluded, Hashable):
        index, odd = next(pair for pair in enumerate(excluded) if not isinstance(pair[1], Hashable))
        raise UnseenError(f"the values to exclude, index {index:,}: {quoted(odd)} is not hashable")
    return set(excluded)
