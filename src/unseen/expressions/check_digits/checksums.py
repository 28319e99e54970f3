"""The commonest check digits on whole arrays, since python-stdnum takes one text at a time."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from stdnum.util import get_cc_module

from unseen.expressions.arrays import Array, ascii_matrix

_FEWEST = 256  # texts, from which arrays pay
_LENGTHS = range(5, 65)  # a shape has a bit for each place


def _luhn(values: Array) -> Array:
    doubled = 2 * values[-2::-2]
    return (values[::-2].sum(axis=0) + (doubled - 9 * (doubled > 9)).sum(axis=0)) % 10 == 0


def _ean(values: Array) -> Array:
    return (values[::-2].sum(axis=0) + 3 * values[-2::-2].sum(axis=0)) % 10 == 0


def _iban(values: Array) -> Array:
    rest = np.zeros(values.shape[1], np.int16)
    for own in np.roll(values, -4, axis=0):
        rest = rest * (10 + np.int16(90) * (own > 9)) + own
        rest -= rest // 97 * 97
    return rest == 1


_SUMS: Mapping[str, Callable[[Array], Array]] = {"luhn": _luhn, "ean": _ean, "iban": _iban}
"""Each takes a row for each place, with 0 to 9 for digits and 10 to 35 for letters."""


def passing(module: str, bares: Sequence[str], passes: Callable[[str], bool]) -> Array:
    """As `passes` on each. Where the sum is right, one text speaks for all of its shape."""
    pays = module in _SUMS and len(bares) >= _FEWEST and len(bares[0]) in _LENGTHS
    if not pays or (matrix := ascii_matrix(bares, len(bares[0]))) is None:
        return np.fromiter(map(passes, bares), bool, len(bares))
    codes = matrix.T.astype(np.int16, order="C")
    letters = codes > ord("9")
    right = _SUMS[module](np.where(letters, (codes | 32) - ord("a") + 10, codes - ord("0")))
    shapes = np.zeros(len(bares), np.uint64)
    for own in letters:
        shapes = shapes << np.uint64(1) | own
    if module == "iban":  # its country sets its shape, and 00 is never issued
        starts = np.ravel_multi_index(tuple(codes[:4]), [128] * 4)
        shapes = np.unique(shapes, return_inverse=True)[1] * 128**4 + starts
    rows = np.flatnonzero(right)
    _, firsts, kinds = np.unique(shapes[rows], return_index=True, return_inverse=True)
    samples = [bares[at] for at in rows[firsts]]
    if module == "iban" and any(
        get_cc_module(country, "iban") for country in {s[:2] for s in samples}
    ):
        return np.fromiter(map(passes, bares), bool, len(bares))  # it has a national check too
    right[rows] = np.fromiter(map(passes, samples), bool, len(samples))[kinds]
    return right
