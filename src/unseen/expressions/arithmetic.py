"""Arithmetic as SQLite does it, except that decimals are exact: 0.1 + 0.2 is 0.3."""

from collections.abc import Callable

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.values import MOST_PLACES, Numbers

NOISE = 4e-15  # of a float's size: how far a few operations can put it off
_NEAR_HALF = 1e-6  # of a last decimal


def add(a: Numbers, b: Numbers) -> Numbers:
    return Numbers(a.values + b.values, a.whole & b.whole, finest(a, b), True)


def subtract(a: Numbers, b: Numbers) -> Numbers:
    return Numbers(a.values - b.values, a.whole & b.whole, finest(a, b), True)


def multiply(a: Numbers, b: Numbers) -> Numbers:
    places = None if a.places is None or b.places is None else a.places + b.places
    exact = places is not None and places <= MOST_PLACES
    return Numbers(a.values * b.values, a.whole & b.whole, places if exact else None, True)


def divide(a: Numbers, b: Numbers) -> Numbers:
    """Between integers it drops the remainder. By zero it is NULL."""
    divisor, whole = b.exact, a.whole & b.whole
    quotient = a.exact / np.where(divisor == 0, np.nan, divisor)
    if whole is not False:
        quotient = np.where(whole, np.trunc(quotient), quotient)
    return Numbers(quotient, whole, 0 if whole is True else None, True)


def remainder(a: Numbers, b: Numbers) -> Numbers:
    """The operator %, which first makes both sides whole."""
    result = modulo(to_whole(np.trunc)(a), to_whole(np.trunc)(b))
    return Numbers(result.values, a.whole & b.whole, 0)


def modulo(a: Numbers, b: Numbers) -> Numbers:
    if (places := finest(a, b)) is None:
        return Numbers(np.fmod(a.values, b.values), computed=True)
    above, below = (
        np.rint(operand.values * 10.0**places) if places else operand.values for operand in (a, b)
    )
    return Numbers((above - below * np.trunc(above / below)) / 10.0**places, False, places)


def keeping_type(function: Callable[[Array], Array]) -> Callable[[Numbers], Numbers]:
    return lambda a: Numbers(function(a.values), a.whole, a.places, a.computed)


def to_whole(function: Callable[[Array], Array]) -> Callable[[Numbers], Numbers]:
    """A float that is a whole number but for noise, as 0.3 / 0.1 is, counts as that number."""

    def apply(a: Numbers) -> Numbers:
        values = a.exact
        if a.places is None:
            nearest = np.rint(values)
            values = np.where(abs(values - nearest) <= NOISE * abs(nearest), nearest, values)
        return Numbers(function(values) + 0.0, a.whole, 0)

    return apply


def rounding(halves: int) -> Callable[..., Numbers]:
    """An exact half goes up for 1, down for -1, and for 0 away from zero, as in SQLite."""

    def apply(a: Numbers, digits: Numbers | None = None) -> Numbers:
        places = np.trunc(digits.values).clip(0, 30) if digits else np.array(0.0)
        scaled = a.exact * 10.0**places
        if halves:
            units = halves * np.floor(halves * scaled + 0.5 + _NEAR_HALF)
        else:
            units = np.copysign(np.floor(abs(scaled) * (1 + NOISE / 4) + 0.5), scaled)
        most = int(np.nan_to_num(places).max(initial=0))
        values = np.where(abs(scaled) > 2.0**50, a.values, units / 10.0**places) + 0.0
        return Numbers(values, False, most if most <= MOST_PLACES else None)

    return apply


def in_floats(function: Callable[..., Array]) -> Callable[..., Numbers]:
    return lambda *numbers: Numbers(function(*(number.exact for number in numbers)), computed=True)


def power(base: Array, exponent: Array) -> Array:
    return np.where(np.isnan(base + exponent), np.nan, base**exponent)  # NumPy has 1 for NaN ** 0


def logarithm(function: Callable[[Array], Array]) -> Callable[..., Numbers]:
    def apply(first: Array, second: Array | None = None) -> Array:
        if second is None:
            return np.where(first > 0, function(first), np.nan)
        return np.where((first > 1) & (second > 0), np.log(second) / np.log(first), np.nan)

    return in_floats(apply)


def finest(*numbers: Numbers) -> int | None:
    places = [number.places for number in numbers]
    return None if None in places else max(count or 0 for count in places)
