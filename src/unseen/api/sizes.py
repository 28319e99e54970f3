"""How many rows a fill is asked for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import geometric_mean

from unseen.api.advice.findings import described
from unseen.api.advice.wording import Wording
from unseen.errors import UnseenError
from unseen.messages import quoted, visible
from unseen.model.related.database import DatabaseModel
from unseen.options import Options
from unseen.tables.dataset import table_named

MAX_ROWS = 100_000_000


@dataclass(frozen=True)
class Sizes:
    scale: float
    exact: Mapping[str, int]
    weights: Mapping[str, float]
    """For each table, how many of the source's rows one that was read stands for."""

    @classmethod
    def asked(
        cls,
        scale: float | None,
        options: Options,
        whole: Mapping[str, int],
        read: Mapping[str, int],
    ) -> "Sizes":
        """The source's tables have the `whole` sizes, and so many of their rows were `read`."""
        exact = dict(_exact(text, whole) for text in options.rows)
        if scale is None:
            scale = geometric_mean([count / whole[name] for name, count in exact.items()] or [1])
        if not isinstance(scale, int | float) or not 0 < scale < math.inf:
            raise UnseenError(f"the scale must be a number above 0, not {quoted(scale)}")
        if (count := sum(exact.get(name, scale * size) for name, size in whole.items())) > MAX_ROWS:
            raise UnseenError(
                f"that scale asks for {count:,.0f} rows, and the limit is {MAX_ROWS:,}"
            )
        return cls(scale, exact, {name: whole[name] / size for name, size in read.items() if size})

    def most_copies(self, read: Mapping[str, int]) -> float:
        """How many times the rows that were read may be needed."""
        exact = (count / read[name] for name, count in self.exact.items() if read[name])
        return max([self.scale * max(self.weights.values(), default=1), *exact])

    def check(self, rules: DatabaseModel, wording: Wording) -> None:
        flag = wording.flag("rows")
        for name in (name for name in self.exact if name in rules.fixed):
            raise UnseenError(
                visible(
                    f"{name} gets no new rows, since {described(rules.fixed[name])}; "
                    f"take it out of {flag}"
                )
            )
        for key in filter(rules.is_vital, rules.real.foreign_keys):
            if key.child != key.parent and {key.child, key.parent} <= self.exact.keys():
                raise UnseenError(
                    visible(
                        f"a row of {key.parent} is right only with all its rows of {key.child}, so "
                        f"one size follows from the other; name only one of them in {flag}"
                    )
                )


def _exact(text: str, whole: Mapping[str, int]) -> tuple[str, int]:
    table, _, count = str(text).rpartition("=")
    count = count.strip().replace(",", "").replace("_", "")
    if not (table and count.isdecimal() and int(count)):
        raise UnseenError(
            f"a size is a table and a number above 0, as users=500, not {quoted(text)}"
        )
    name = table_named(table.strip(), list(whole))
    if not whole[name]:
        raise UnseenError(
            f"{visible(name)} has no rows in the source, so none can be made like them"
        )
    return name, int(count)
