"""The texts of every step of a field within some range, so that each is written only once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.encoders.fields import Field, Records
from unseen.tables.table import Repeating

_MOST_STEPS = 1 << 17


class Grid:
    def __init__(self, field: Field, format: Callable[[Records], list[str]]) -> None:
        self.field, self._format = field, format
        self._asked = 0
        """How many cells there have been since it was last laid out."""
        self._table: tuple[Array, Array, dict[str, Any]] = np.zeros(0), np.zeros(0, object), {}

    def cells(self, values: Array) -> Repeating | None:
        """None if the values are off the steps, or have not yet been enough to pay for those."""
        field, (steps, texts, memo) = self.field, self._table
        self._asked += len(values)
        low, high = values.min(), values.max()
        if not (len(steps) and steps[0] <= low and high <= steps[-1]):
            if len(steps) and max(high, steps[-1]) - min(low, steps[0]) < _MOST_STEPS * field.unit:
                low, high = min(low, steps[0]), max(high, steps[-1])
            if not (count := (high - low) / field.unit) < min(self._asked / 2, _MOST_STEPS):
                return None
            steps = field.rounded(low + field.unit * np.arange(round(count) + 1))
            texts, memo = np.array(self._format(Records(len(steps), {field: steps})), object), {}
            self._table, self._asked = (steps, texts, memo), 0
        places = np.rint((values - steps[0]) / field.unit).astype(np.intp)
        # Compare bytes, since -0 equals 0 but is written differently.
        is_exact = steps.take(places, mode="clip").tobytes() == values.tobytes()
        return Repeating(texts, places, memo) if is_exact else None
