"""Check digits as weighted sums that vanish modulo a prime.

The weights are on the *features* of each character: its value, whether it is a digit from 5 up,
which gives Luhn's doubling, and which third of the alphabet it is in, which gives the usual ways to
turn letters into digits.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from unseen.expressions.arrays import Array, ascii_matrix, char_matrix, matrix_texts

FITTED = 400  # examples
_MOST_TRIED = 20_000


def _features() -> Array:
    table = np.zeros((129, 5), np.int64)
    for char in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ":
        value = int(char, 36)
        table[[ord(char), ord(char.lower())]] = (
            value,
            5 <= value < 10,
            value > 9,
            value > 18,
            value > 27,
        )
    return table


FEATURES = _features()


class WeightedSums:
    """Texts are aligned at their ends, where check digits stand.

    `weights` has a column for each sum: the weights of each place in turn, and then a constant.
    """

    def __init__(self, weights: Array, moduli: Array) -> None:
        self._weights, self.moduli = weights, moduli
        self._constants, self._width = weights[-1], len(weights) // FEATURES.shape[1]
        # For each place and character, what it adds to each sum.
        self._shares = (
            FEATURES @ weights[:-1].reshape(self._width, FEATURES.shape[1], -1) % moduli
        ).astype(np.int16)

    def passing(self, texts: list[str]) -> Array:
        return np.logical_not(self.sums(aligned(texts, self._width)).any(axis=1))

    def corrector(self, examples: Sequence[str]) -> Callable[[list[str]], list[str]]:
        return partial(self._mended, *self._fillings(aligned(examples[:FITTED], self._width)))

    def __str__(self) -> str:
        sums = zip(self.moduli.tolist(), self._weights.T.tolist(), strict=True)
        return "; ".join(f"mod {prime} {' '.join(map(str, own))}" for prime, own in sums)

    def _mended(
        self, places: list[int], fillings: Array, keys: Array, texts: list[str]
    ) -> list[str]:
        """The check characters are looked up by what the others add up to."""
        whole = ascii_matrix(texts, self._width)
        chars = (aligned(texts, self._width) if whole is None else whole).astype("<u4")
        wanted = _key(-self.sums(chars, skipped=places) % self.moduli)
        # If no check characters give the sum, wrong ones are written, and the value fails later.
        chars[:, places] = fillings.take(keys.searchsorted(wanted), axis=0, mode="clip")
        if whole is not None:
            return matrix_texts(chars)
        ends = zip(texts, matrix_texts(chars), strict=True)
        return [text[: -self._width] + end[-len(text) :] for text, end in ends]

    def sums(self, chars: Array, skipped: Sequence[int] = ()) -> Array:
        sums = np.tile(self._constants.astype(np.int16), (len(chars), 1))
        for place, column in enumerate(np.ascontiguousarray(chars.T)):
            if place not in skipped:
                sums += self._shares[place].take(column, axis=0, mode="clip")
        return sums % self.moduli

    def _fillings(self, chars: Array) -> tuple[list[int], Array, Array]:
        """Places from the end, for as long as they reach more sums; and a filling for each sum."""
        places: list[int] = []
        fillings, sums = np.zeros((1, 0), int), np.zeros((1, len(self.moduli)), int)
        keys = _key(sums)
        for place in reversed(range(self._width)):
            seen = np.unique(chars[:, place])
            if not 1 < len(seen) <= _MOST_TRIED // len(sums) or seen.min() <= ord(" "):
                continue
            shares = self._shares[place].take(seen, axis=0, mode="clip")
            wider = ((sums[:, None] + shares) % self.moduli).reshape(-1, len(self.moduli))
            options = np.column_stack([fillings.repeat(len(seen), 0), np.tile(seen, len(sums))])
            known = np.isin(_key(options), _key(chars[:, [*places, place]]))
            order = np.argsort(~known, kind="stable")
            reached, first, ways = np.unique(_key(wider)[order], True, return_counts=True)
            if len(reached) >= 1.15 * len(sums):
                # Modulo 97, 00 and 97 are one sum, and only an example can say which is written.
                sure = (ways == 1) | known[order[first]] | ((ways > 1).mean() > 0.2)
                chosen = order[first[sure]]
                places.append(place)
                fillings, sums, keys = options[chosen], wider[chosen], reached[sure]
        return places, fillings, keys


def _key(rows: Array) -> Array:
    odd = np.random.PCG64(0).random_raw(rows.shape[1]) | np.uint64(1)
    return (rows.astype(np.uint64) * odd).sum(axis=1)


def aligned(texts: Sequence[str], width: int) -> Array:
    """The code points of the last `width` characters of each text."""
    if (matrix := ascii_matrix(texts, width)) is not None:
        return matrix
    return char_matrix([text.rjust(width)[-width:] for text in texts], width)
