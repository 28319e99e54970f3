"""Check digits of an unknown scheme: the null space of the examples' features, modulo a prime."""

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.check_digits.weighted import FEATURES, FITTED, WeightedSums, aligned
from unseen.learning.facts import Facts
from unseen.model.rules.conditions import check_digit
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.column import Column

_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 43, 89, 97
_SPARE = 12  # examples beyond the rank: a false sum then survives 1 time in 4,096 at most
_SHORTEST, _LONGEST = 5, 34
_FEWEST_TERMS = 4  # places that a sum must involve to count as a check digit


def learn(facts: Facts) -> None:
    for column in facts.encoder.columns:
        for number in column.identifier_layouts:
            if rule := weighted_check(facts, column, number):
                facts.judge(rule, 0)


def weighted_check(facts: Facts, column: Column, layout: int) -> Rule | None:
    texts, width = facts.texts(column, layout), list(column.layouts.values())[layout].tail
    if len(texts) <= _SPARE or not _SHORTEST <= width <= _LONGEST + width // 4:
        return None
    if not (scheme := _fitted(aligned(texts, width), facts.slack)):
        return None
    moduli = sorted({*scheme.moduli.tolist()})
    modulus = "10" if moduli == [2, 5] else " and ".join(map(str, moduli))
    text = f"{column.text.name} has a check digit: a weighted sum modulo {modulus}"
    return check_digit(column, layout, str(scheme), text)


def _fitted(chars: Array, slack: int) -> WeightedSums | None:
    blocks = [chars[:FITTED]]
    if slack:  # under tolerance, at least one of these samples has no wrong example
        blocks += (chars[start :: slack + 1][:FITTED] for start in range(slack + 1))
    for block in blocks:
        while found := _null_spaces(block):
            weights = np.concatenate([space for _, space in found], axis=1)
            moduli = np.concatenate([[prime] * space.shape[1] for prime, space in found])
            scheme = WeightedSums(weights, moduli)
            wrong = np.flatnonzero(scheme.sums(chars).any(axis=1))
            if len(wrong) <= slack:
                return scheme
            # Too few examples were fitted, or some sum held for them by chance.
            block = np.concatenate([block, chars[wrong[-1:]]])
    return None


def _null_spaces(chars: Array) -> list[tuple[int, Array]]:
    """For each prime, a column for each sum over several places: weights, then a constant."""
    features = FEATURES.take(chars, axis=0, mode="clip").reshape(len(chars), -1)
    varying = np.flatnonzero(np.ptp(features, axis=0))
    places = varying // FEATURES.shape[1]
    matrix = np.column_stack([np.ones(len(chars), int), features[:, varying]])
    # What holds among the features as integers is no check digit, so such features go first.
    free, _ = _eliminated(matrix[: 2 * matrix.shape[1] + _SPARE], 32_749)
    if len(chars) < len(free) + _SPARE - 2:
        return []
    found = []
    for prime in _PRIMES:
        pivots, reduced = _eliminated(matrix[:, free][: len(free) + 3 * _SPARE], prime)
        sums = []
        for own in sorted({*range(len(free))} - {*pivots}):
            weights = np.zeros(matrix.shape[1], int)
            weights[np.array(free)[pivots]] = -reduced[: len(pivots), own] % prime
            weights[free[own]] = 1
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
    kind = np.int16 if prime**2 < 2**15 else np.int32
    columns: Array = (matrix.T % prime).astype(kind, order="C")
    pivots: list[int] = []
    for at, column in enumerate(columns):
        row, rest = len(pivots), columns[at:]
        if row < len(column) and column[found := row + column[row:].argmax()]:
            pivot = rest[:, found] * pow(int(column[found]), -1, prime) % prime
            rest[:, found] = rest[:, row]
            rest -= pivot[:, None] * column
            rest -= rest // prime * prime  # several times as fast as %
            rest[:, row] = pivot
            pivots.append(at)
    return pivots, columns.T
