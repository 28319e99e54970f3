"""Check digits of an unknown scheme: weighted sums that vanish modulo a prime.

They are the null space of the examples' *features*. Those of a character are its value, whether it
is a digit from 5 up, which gives Luhn's doubling, and which third of the alphabet it is in, which
gives the usual ways to turn letters into digits.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unseen.records.blocks import char_matrix, matrix_texts
from unseen.records.column import Column
from unseen.records.fields import Array, Field
from unseen.rules.base import Facts, TextRule

_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 43, 89, 97
_SPARE = 12  # examples beyond the rank: a false sum then survives 1 time in 4,096 at most
_SHORTEST, _LONGEST = 5, 34
_FEWEST_TERMS = 4
_MOST_TRIED = 20_000
_FITTED = 400  # examples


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


_FEATURES = _features()


class WeightedSums(TextRule):
    """Texts are aligned at their ends, where check digits stand."""

    def __init__(
        self, text: Field, form: Field, number: int, weights: Array, moduli: Array, chars: Array
    ) -> None:
        super().__init__(text, form, number)
        self._moduli = moduli
        self._constants, self._chars, self._width = weights[-1], chars, chars.shape[1]
        # For each place and character, what it adds to each sum.
        self._shares = (
            _FEATURES @ weights[:-1].reshape(self._width, _FEATURES.shape[1], -1) % moduli
        ).astype(np.int16)

    def passing(self, texts: list[str]) -> Array:
        return self._sums(_aligned(texts, self._width)).sum(axis=1) == 0

    def mended(self, texts: list[str]) -> list[str]:
        """The check characters are looked up by what the others add up to."""
        places, fillings, keys = self._fillings
        chars = _aligned(texts, self._width).copy()
        wanted = _key(-self._sums(chars, skipped=places) % self._moduli)
        # Where no filling gives the sum, a wrong one keeps a doubtful spelling from passing.
        chars[:, places] = fillings.take(keys.searchsorted(wanted), axis=0, mode="clip")
        if {*map(len, texts)} == {self._width}:
            return matrix_texts(chars)
        ends = zip(texts, matrix_texts(chars), strict=True)
        return [text[: -self._width] + end[-len(text) :] for text, end in ends]

    def __str__(self) -> str:
        moduli = sorted({*self._moduli.tolist()})
        modulus = "10" if moduli == [2, 5] else " and ".join(map(str, moduli))
        return f"{self.fields[0].name} has a check digit: a weighted sum modulo {modulus}"

    def _sums(self, chars: Array, skipped: Sequence[int] = ()) -> Array:
        sums = np.tile(self._constants.astype(np.int16), (len(chars), 1))
        for place, column in enumerate(np.ascontiguousarray(chars.T)):
            if place not in skipped:
                sums += self._shares[place].take(column, axis=0, mode="clip")
        return sums % self._moduli

    @cached_property
    def _fillings(self) -> tuple[list[int], Array, Array]:
        """Places from the end, for as long as they reach more sums; and a filling for each sum."""
        places: list[int] = []
        fillings, sums = np.zeros((1, 0), int), np.zeros((1, len(self._moduli)), int)
        keys = _key(sums)
        for place in reversed(range(self._width)):
            seen = np.unique(self._chars[:, place])
            if not 1 < len(seen) <= _MOST_TRIED // len(sums) or seen.min() <= ord(" "):
                continue
            shares = self._shares[place].take(seen, axis=0, mode="clip")
            wider = ((sums[:, None] + shares) % self._moduli).reshape(-1, len(self._moduli))
            options = np.column_stack([fillings.repeat(len(seen), 0), np.tile(seen, len(sums))])
            known = np.isin(_key(options), _key(self._chars[:, [*places, place]]))
            order = np.argsort(~known, kind="stable")
            reached, first, ways = np.unique(_key(wider)[order], True, return_counts=True)
            if len(reached) >= 1.15 * len(sums):
                # Modulo 97, 00 and 97 are one sum, and only an example can say which is written.
                sure = (ways == 1) | known[order[first]] | ((ways > 1).mean() > 0.2)
                chosen = order[first[sure]]
                places.append(place)
                fillings, sums, keys = options[chosen], wider[chosen], reached[sure]
        return places, fillings, keys


def learn(facts: Facts) -> None:
    for column in facts.schema.columns:
        for number in column.identifier_layouts:
            texts = facts.records[column.text][facts.records[column.form] == number].tolist()
            width = list(column.layouts.values())[number].tail
            if len(texts) > _SPARE and _SHORTEST <= width <= _LONGEST + width // 4:
                _fit(facts, column, number, _aligned(texts, width))


def _fit(facts: Facts, column: Column, number: int, chars: Array) -> None:
    blocks = [chars[:_FITTED]]
    if facts.slack:  # one of these has no wrong example
        blocks += (chars[start :: facts.slack + 1][:_FITTED] for start in range(facts.slack + 1))
    for block in blocks:
        while found := _null_spaces(block):
            weights = np.concatenate([space for _, space in found], axis=1)
            moduli = np.concatenate([[prime] * space.shape[1] for prime, space in found])
            rule = WeightedSums(column.text, column.form, number, weights, moduli, block)
            wrong = np.flatnonzero(rule._sums(chars).any(axis=1))
            if len(wrong) <= facts.slack and facts.judge(rule, 0):
                return
            # Too few examples were fitted, or some sum held for them by chance.
            block = np.concatenate([block, chars[wrong[-1:]]])


def _null_spaces(chars: Array) -> list[tuple[int, Array]]:
    """For each prime, a column for each sum over several places: weights, then a constant."""
    features = _FEATURES.take(chars, axis=0, mode="clip").reshape(len(chars), -1)
    varying = np.flatnonzero(np.ptp(features, axis=0))
    places = varying // _FEATURES.shape[1]
    matrix = np.column_stack([np.ones(len(chars), int), features[:, varying]])
    # What holds among the features as integers is no check digit, so such features go first.
    free, _ = _eliminated(matrix[: 2 * matrix.shape[1] + _SPARE], 32_749)
    found = []
    for prime in _PRIMES if len(chars) >= len(free) + _SPARE - 2 else ():
        pivots, reduced = _eliminated(matrix[:, free][: len(free) + 3 * _SPARE], prime)
        sums = []
        for own in sorted({*range(len(free))} - {*pivots}):
            weights = np.zeros(matrix.shape[1], int)
            weights[np.array(free)[pivots]], weights[free[own]] = (
                -reduced[: len(pivots), own] % prime,
                1,
            )
            spread = len({*places[weights[1:] > 0]}) >= _FEWEST_TERMS
            if (
                spread
                and len(chars) >= len(pivots) + _SPARE
                and not (matrix @ weights % prime).any()
            ):
                sums.append(full := np.zeros(features.shape[1] + 1, int))
                full[varying], full[-1] = weights[1:], weights[0]
        if sums:
            found.append((prime, np.array(sums).T))
    return found


def _eliminated(matrix: Array, prime: int) -> tuple[list[int], Array]:
    """Gauss-Jordan: the pivot columns, and the reduced matrix."""
    matrix, pivots = (matrix % prime).astype(np.int32), list[int]()
    for column in range(matrix.shape[1]):
        row = len(pivots)
        if row < len(matrix) and matrix[found := row + matrix[row:, column].argmax(), column]:
            pivot = matrix[found] * pow(int(matrix[found, column]), -1, prime) % prime
            matrix[found] = matrix[row]
            matrix[:, column:] -= matrix[:, column, None] * pivot[column:]
            matrix[:, column:] %= prime
            matrix[row] = pivot
            pivots.append(column)
    return pivots, matrix


def _key(rows: Array) -> Array:
    odd = np.random.PCG64(0).random_raw(rows.shape[1]) | np.uint64(1)
    return (rows.astype(np.uint64) * odd).sum(axis=1)


def _aligned(texts: Sequence[str], width: int) -> Array:
    even = {*map(len, texts)} == {width}
    return char_matrix(texts if even else [text.rjust(width)[-width:] for text in texts], width)
