"""Parquet files, through PyArrow."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from unseen.connectors.extras import required
from unseen.connectors.files.text import check_expansion
from unseen.errors import UnseenError
from unseen.messages import visible

NamedColumns = Mapping[str, Sequence[Any]]
_BATCH_ROWS = 256


def read_parquet(data: bytes, source: str) -> Any:
    arrow, parquet = _libraries()
    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        check_expansion(data, file.metadata.num_rows * file.metadata.num_columns, source)
        batches, size = [], 0
        for batch in file.iter_batches(_BATCH_ROWS):  # long texts are stored only once
            batches.append(batch)
            check_expansion(data, size := size + batch.nbytes, source)
        return arrow.Table.from_batches(batches, file.schema_arrow)
    except (arrow.ArrowException, OSError) as error:
        raise UnseenError(f"{source} cannot be read as Parquet: {visible(str(error))}") from None


def write_parquet(path: Path, batches: Iterable[NamedColumns], like: Any, kept: Any) -> None:
    """`like` gives the types: a serialised schema, an Arrow table, or columns to find them in."""
    arrow, parquet = _libraries()
    try:
        if isinstance(like, bytes):
            schema = arrow.ipc.read_schema(arrow.py_buffer(like))
        else:
            schema = arrow.table(like).schema
        with parquet.ParquetWriter(path, schema) as writer:
            if kept is not None:
                writer.write_table(kept)
            for columns in batches:
                writer.write_table(arrow.table(columns, schema=schema))
    except (arrow.ArrowException, OverflowError) as error:
        raise UnseenError(f"the rows have no form in Parquet: {visible(str(error))}") from None


def _libraries() -> list[Any]:
    return [required(name, "parquet", "a Parquet file") for name in ("pyarrow", "pyarrow.parquet")]
