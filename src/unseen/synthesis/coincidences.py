"""Keys that may be unique by chance, and the point at which output would make them look real."""

from bisect import bisect_left
from collections.abc import Sequence

from unseen.model.rules.keys import Key, is_real_pair
from unseen.tables.table import Columns


class Coincidences:
    """Output keeps such a key unique, in case it is a real one. Fed back, that would prove it real.

    So just before that point, one new row must repeat the key of an example.
    """

    def __init__(self, keys: Sequence[Key], examples: Columns) -> None:
        self._spare = {key: key.spare for key in keys if key.by_chance and len(key.columns) <= 1}
        self._pairs = {
            key: [list(examples[column.index]) for column in key.columns]
            for key in keys
            if key.by_chance and len(key.columns) > 1
        }

    def room(self, table: Columns) -> tuple[int, Key | None]:
        """How many of these rows can be added, and the key that one more would make look real."""
        rooms = self._spare | {key: self._room_for_pair(key, table) for key in self._pairs}
        key = min(rooms, key=rooms.__getitem__, default=None)
        return (rooms[key], key) if key and rooms[key] < len(table[0]) else (len(table[0]), None)

    def add(self, table: Columns) -> None:
        for key, spare in self._spare.items():
            self._spare[key] = max(spare - len(table[0]), 0)
        for key, pair in self._pairs.items():
            for cells, column in zip(pair, key.columns, strict=True):
                cells.extend(table[column.index])

    def forget(self, key: Key) -> None:
        """It has been repeated, so no amount of output can make it look real."""
        self._spare.pop(key, None)
        self._pairs.pop(key, None)

    def _room_for_pair(self, key: Key, table: Columns) -> int:
        def looks_real(count: int) -> bool:
            one, other = (
                [*cells, *table[column.index][:count]]
                for cells, column in zip(self._pairs[key], key.columns, strict=True)
            )
            return is_real_pair(one, other)

        return bisect_left(range(1, len(table[0]) + 1), True, key=looks_real)
