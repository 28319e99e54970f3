"""How valid the default class's values are on realistic columns, beside rexpy with a sampler."""

import random
import re
from contextlib import suppress

from faker import Faker
from rstr.xeger import Xeger
from tdda import rexpy

import unseen
from benchmarks.judges import COLUMNS, OUTSIDE_THE_CLASS
from benchmarks.measure import table
from unseen.languages.filtered import Filtered

WANTED = 500
SIZES = 50, 1000
TRIED = 20_000


def share(values, judge):
    valid = 0
    for value in values:
        with suppress(Exception):  # each parser has its own way to say no
            valid += bool(judge(value))
    # Rounded down, so that 100% means all.
    return f"{100 * valid // len(values)}%" if values else "none"


def ours(examples):
    try:
        return unseen.generate(examples, n=WANTED, seed=0)
    except unseen.Exhausted:
        return unseen.generate(examples, n=None, seed=0)


def capacity(examples):
    """Exact, or with validators an estimate from the share of a sample that passes them."""
    closure, mark = unseen.default_class().closure(examples), ""
    if isinstance(closure, Filtered):
        sample = [
            value
            for _, value in zip(range(TRIED), closure.superset.sample(0, examples), strict=False)
        ]
        size = closure.superset.size * sum(map(closure.__contains__, sample)) // len(sample)
        mark = "~" if len(sample) == TRIED else ""
    else:
        size = closure.size
    fresh = size - len(set(examples))
    return mark + (
        f"{fresh:,}" if fresh < 10**6 else f"{fresh:.0e}".replace("e+0", "e").replace("+", "")
    )


def theirs(examples):
    """Each pattern is sampled as often as it fits the examples. Only new values count."""
    rng, patterns = random.Random(0), rexpy.extract(examples, seed=0)
    weights = [sum(bool(re.match(one, example)) for example in examples) for one in patterns]
    drawn = map(Xeger(rng).xeger, rng.choices(patterns, weights, k=4 * WANTED))
    taken = set(examples)
    return [value for value in dict.fromkeys(drawn) if value not in taken][:WANTED]


def main():
    for title, columns in ("column", COLUMNS), ("the assumption is false", OUTSIDE_THE_CLASS):
        parts = "valid", "capacity", "rexpy valid"
        row = table(title, *(f"{size:,}: {part}" for size in SIZES for part in parts))
        for name, (make, judge) in columns.items():
            cells = []
            for size in SIZES:
                Faker.seed(0)
                random.seed(0)  # a few of its providers use this one
                examples = [make() if make else str(index + 1) for index in range(size)]
                assert share(examples, judge) == "100%", name
                cells += share(ours(examples), judge), capacity(examples)
                cells.append(share(theirs(examples), judge))
            row(name, *cells)
