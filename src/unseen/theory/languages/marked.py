"""Sets of integers and of the markers m1, m2, ..."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile

from unseen.theory.languages.integers import Integers


def marker_number(item: object) -> int:
    """0 for what is no marker."""
    return (
        int(item[1:]) if isinstance(item, str) and re.fullmatch("m[1-9][0-9]{0,999}", item) else 0
    )


@dataclass(frozen=True)
class Marked:
    """So many first markers, perhaps `math.inf`, and then some integers."""

    markers: float
    integers: Integers

    @property
    def size(self) -> float:
        return self.markers + self.integers.size

    def __contains__(self, item: object) -> bool:
        return 0 < marker_number(item) <= self.markers or item in self.integers

    def __iter__(self) -> Iterator[str | int]:
        yield from (f"m{number}" for number in takewhile(lambda n: n <= self.markers, count(1)))
        yield from self.integers

    def __repr__(self) -> str:
        markers = "every marker" if self.markers == math.inf else f"markers up to m{self.markers}"
        return f"<{markers}, and {self.integers!r}>"
