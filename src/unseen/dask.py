"""Rules as a partitioned frame of Dask, whose partitions have no key in common."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from unseen.api.jobs import as_rules
from unseen.api.learnt_rules import LearntRules
from unseen.connectors.extras import required
from unseen.errors import UnseenError
from unseen.parts import Part

__all__ = ["frame"]

# These can hold a null, so every partition has the same types, whatever its rows.
_TYPES = {bool: "boolean", int: "Int64", float: "float64", str: "string"}


def frame(
    rules: "Iterable[Any] | LearntRules", rows: int, partitions: int, *, seed: int | None = None
) -> Any:
    """A lazy frame of so many new rows, from rules or examples. Workers get only the rules."""
    dataframe, learnt = required("dask.dataframe", "dask", "unseen.dask"), as_rules(rules)
    if not learnt.table:
        raise UnseenError(
            "a frame needs the rules of a table, and not those of values or a database"
        )
    parts = [Part.of((number, partitions)) for number in range(1, max(partitions, 1) + 1)]
    sizes = [rows // partitions + (at < rows % partitions) for at in range(partitions)]
    seeds = list(map(learnt.value, learnt.table.text.rows))
    types = {name: _type_of(row.get(name) for row in seeds) for name in learnt.table.text.names}
    # A partition that is computed again must have the same rows.
    shared = [learnt.text, types, secrets.randbits(128) if seed is None else seed]
    meta = _typed([], types)
    return dataframe.from_map(
        _partition, list(map(tuple, parts)), sizes, args=shared, meta=meta, label="unseen"
    )


def _partition(
    part: tuple[int, int], size: int, text: str, types: dict[str, str], seed: int
) -> Any:
    return _typed(LearntRules(text).generate(size, seed=seed, part=part), types)


def _typed(rows: list[dict[str, Any]], types: dict[str, str]) -> Any:
    pandas = required("pandas", "dask", "unseen.dask")
    return pandas.DataFrame(rows, columns=list(types), dtype=object).astype(types)


def _type_of(values: Iterable[Any]) -> str:
    filled = [value for value in values if value is not None and value == value]
    kinds = {*map(type, filled)}
    if kinds == {datetime}:
        return "datetime64[us, UTC]" if filled[0].tzinfo else "datetime64[us]"
    return _TYPES.get(kinds.pop(), "object") if len(kinds) == 1 else "object"
