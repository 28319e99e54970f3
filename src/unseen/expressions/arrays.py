"""Helpers for arrays: of floats in which NaN is an absent value, and of characters."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def div(values: Array, divisor: Array | float) -> Array:
    """As `//` for whole numbers, which is slow on floats."""
    return np.floor(values / divisor)


def mod(values: Array, divisor: Array | float) -> Array:
    return values - divisor * div(values, divisor)


def indices(values: Array) -> Array:
    """Whole numbers as integers, with 0 for one that is absent or negative."""
    return np.fmax(values, 0).astype(np.intp)


def or_zero(values: Array) -> Array:
    return np.where(present(values), values, 0)


def present(values: Array) -> Array:
    found: Array = values == values
    return found


def quantile(values: Array, share: float) -> Array:
    """Along the last axis. On arrays as small as ours, NumPy's own takes ten times as long."""
    ordered, (below, part) = np.sort(values), divmod(share * (values.shape[-1] - 1), 1)
    low, high = ordered[..., int(below)], ordered[..., int(below) + (part > 0)]
    return low + part * (high - low)


def ascii_matrix(texts: Sequence[str], width: int) -> Array | None:
    """A row of bytes for each text, if all are single lines of ASCII that have this width.

    It looks only at the joined text, which is several times as fast as looking at each.
    """
    joined = "\n".join(texts) + "\n"
    if len(joined) != len(texts) * (width + 1) or not joined.isascii():
        return None
    lines = np.frombuffer(joined.encode(), np.uint8).reshape(len(texts), width + 1)
    ends = lines == ord("\n")
    return lines[:, :-1] if np.count_nonzero(ends) == len(texts) and ends[:, -1].all() else None


def char_matrix(texts: Sequence[str], width: int) -> Array:
    """A row of code points for each text, cut or filled with zeros."""
    if width and (matrix := ascii_matrix(texts, width)) is not None:
        return matrix
    return np.array(texts, f"<U{max(width, 1)}").view("<u4").reshape(len(texts), max(width, 1))


def matrix_texts(matrix: Array) -> list[str]:
    return np.ascontiguousarray(matrix, "<u4").view(f"<U{matrix.shape[1]}")[:, 0].tolist()


def distinct_cells(cells: Sequence[str] | Array) -> tuple[list[str], Array]:
    """The distinct cells in the order in which they first come, and each cell's index in those."""
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, cells), np.intp, len(cells))


def numbered_cells(cells: Sequence[str] | Array) -> Array:
    """Equal cells get the same number."""
    return distinct_cells(cells)[1]


def misses_of_fit(columns: Array, wanted: Array, rows: Array) -> Array:
    """By how much a least-squares fit to some `rows` misses in each row."""
    scales = abs(columns[rows]).max(axis=0, initial=0)
    scales[scales == 0] = 1
    return abs(columns @ (least_squares(columns[rows] / scales, wanted[rows]) / scales) - wanted)


def least_squares(columns: Array, wanted: Array) -> Array:
    """The factors of the best fit. They are all 0 if a product has overflowed."""
    if not (np.isfinite(columns).all() and np.isfinite(wanted).all()):
        return np.zeros((columns.shape[1], *wanted.shape[1:]))
    return np.linalg.lstsq(columns, wanted, rcond=None)[0]


def ignoring_overflow(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a stage of the work, in which an infinity or a NaN just fails every test."""

    @wraps(function)
    def quiet(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with np.errstate(all="ignore"):
            return function(*arguments, **keywords)

    return quiet


def keep_nulls(values: Array | float, like: Array) -> Array:
    """The values, but NaN wherever `like` is."""
    return values + 0 * like
