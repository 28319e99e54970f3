"""A scheme from its name: a module of python-stdnum, or the weights of some sums.

After a module may come the first and the last run of letters and digits that it takes, and how many
characters it skips. Sums are written `mod 11 WEIGHTS CONSTANT`, with semicolons between them.
"""

import re
from functools import lru_cache

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.check_digits.published import CodePart, Published, stdnum
from unseen.expressions.check_digits.validator_lengths import ANY_LENGTH, BY_LENGTH
from unseen.expressions.check_digits.weighted import FEATURES, WeightedSums
from unseen.expressions.values import Unsupported

_TEXTS_AT_ONCE = 50_000
_MODULES = {*ANY_LENGTH.split(), *" ".join(BY_LENGTH.values()).split()}


@lru_cache(maxsize=64)
def scheme_of(name: str) -> Published | WeightedSums:
    if re.fullmatch(r"\S+(?: \d{1,3}){0,3}", name) and name.split()[0] in _MODULES:
        module, *part = name.split()
        if stdnum(module):
            return Published(module, CodePart(*map(int, part)))
    if all(
        re.fullmatch(r"mod [1-9]\d?(?: \d\d?){6,}", check_name) for check_name in name.split("; ")
    ):
        sums = [list(map(int, check_name.split()[1:])) for check_name in name.split("; ")]
        if {len(weights) % FEATURES.shape[1] for weights in sums} == {2} and len(
            {*map(len, sums)}
        ) == 1:
            return WeightedSums(np.array(sums).T[1:], np.array(sums).T[0])
    raise Unsupported(f"there is no check digit called {name}")


def passing(name: str, texts: list[str]) -> Array:
    scheme, starts = scheme_of(name), range(0, len(texts), _TEXTS_AT_ONCE)
    verdicts = (scheme.passing(texts[at : at + _TEXTS_AT_ONCE]) for at in starts)
    return np.concatenate([np.zeros(0, bool), *verdicts])
