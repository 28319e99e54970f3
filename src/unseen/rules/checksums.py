"""The commonest check digits on whole arrays, since python-stdnum takes one text at a time."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from stdnum.util import get_cc_module

from unseen.records.codes import char_matrix
from unseen.records.fields import Array
from unseen.records.splitting import masks_of

_FEWEST = 256  # texts, from which arrays pay


def _luhn(values: Array) -> Array:
    doubled = 2 * values[:, -2::-2]
    return (values[:, ::-2].sum(axis=1) + (doubled - 9 * (doubled > 9)).sum(axis=1)) % 10 == 0


def _ean(values: Array) -> Array:
    return (values[:, ::-2].sum(axis=1) + 3 * values[:, -2::-2].sum(axis=1)) % 10 == 0


def _iban(values: Array) -> Array:
    rest = np.zeros(len(values), int)
    for own in np.roll(values, -4, axis=1).T:
        rest = (rest * np.where(own > 9, 100, 10) + own) % 97
    return rest == 1


_SUMS: Mapping[str, Callable[[Array], Array]] = {"luhn": _luhn, "ean": _ean, "iban": _iban}


def passing(module: str, bares: Sequence[str], passes: Callable[[str], bool]) -> Array:
    """As `passes` on each. Where the sum is right, one text speaks for all of its shape."""
    if module not in _SUMS or len(bares) < _FEWEST or len({*map(len, bares)}) > 1:
        return np.fromiter(map(passes, bares), bool, len(bares))
    codes = char_matrix(bares, len(bares[0])).astype(int)
    right = _SUMS[module](
        np.where(codes > ord("9"), (codes | 32) - ord("a") + 10, codes - ord("0"))
    )
    start = 4 if module == "iban" else 0  # its country sets its shape, and 00 is never issued
    shapes = list(map(str.__add__, (bare[:start] for bare in bares), masks_of(bares)))
    samples = {shapes[at]: bares[at] for at in np.flatnonzero(right).tolist()}
    if start and any(get_cc_module(country, "iban") for country in {one[:2] for one in samples}):
        return np.fromiter(map(passes, bares), bool, len(bares))  # it has a national check too
    good = {shape for shape, sample in samples.items() if passes(sample)}
    return right & np.fromiter(map(good.__contains__, shapes), bool, len(shapes))
