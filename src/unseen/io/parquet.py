"""Parquet files, through PyArrow."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.io.extras import required
from unseen.messages import visible

NamedColumns = Mapping[str, Sequence[Any]]


def read_parquet(data: bytes, source: str) -> Any:
    arrow, parquet = _libraries()
    try:
        return parquet.ParquetFile(arrow.BufferReader(data)).read()
    except (arrow.ArrowException, OSError) as error:
        raise UnseenError(f"{source} cannot be read as Parquet: {visible(str(error))}") from None


def write_parquet(path: Path, batches: Iterable[NamedColumns], like: Any) -> None:
    """With the types of an Arrow table, or those that Arrow finds in some columns."""
    arrow, parquet = _libraries()
    try:
        schema = arrow.table(like).schema
        with parquet.ParquetWriter(path, schema) as writer:
            for columns in batches:
                writer.write_table(arrow.table(columns, schema=schema))
    except (arrow.ArrowException, OverflowError) as error:
        raise UnseenError(f"the rows have no form in Parquet: {visible(str(error))}") from None


def _libraries() -> list[Any]:
    return [required(name, "parquet", "a Parquet file") for name in ("pyarrow", "pyarrow.parquet")]
