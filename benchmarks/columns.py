"""How valid new values are, from 200 examples and no catalogue, beside two other ways."""

import random
import re
import warnings
from contextlib import suppress
from statistics import median

from rstr.xeger import Xeger
from tdda import rexpy

import unseen
from benchmarks import fresh
from benchmarks.judges import column_cases, reported_cases
from benchmarks.measure import table, timed

EXAMPLES, WANTED, HELD_OUT = 200, 1000, 300


def share(values, judge):
    """Of `WANTED`, so a value that is missing counts as an invalid one."""
    valid = 0
    for value in values:
        with suppress(Exception):  # each parser has its own way to say no
            valid += bool(judge(value))
    return valid / WANTED


def ours(examples, formats):
    try:
        return unseen.generate(examples, formats, WANTED, seed=0)
    except unseen.Exhausted as shortage:
        return unseen.generate(examples, formats, shortage.available, seed=0)


def by_rexpy(examples):
    """Each pattern is sampled as often as it fits the examples. Only new values count."""
    rng, patterns = random.Random(0), rexpy.extract(examples, seed=0)
    weights = [sum(bool(re.match(one, example)) for example in examples) for one in patterns]
    drawn = map(Xeger(rng).xeger, rng.choices(patterns, weights, k=4 * WANTED))
    taken = set(examples)
    return [value for value in dict.fromkeys(drawn) if value not in taken][:WANTED]


def measured(name, columns):
    values = column_cases.examples(name, EXAMPLES + HELD_OUT, columns=columns)
    examples, others, judge = values[:EXAMPLES], values[EXAMPLES:], columns[name].valid
    seconds, new = timed(lambda: ours(examples, None))
    return {
        "rules": share(new, judge),
        "older": share(ours(examples, unseen.default_class()), judge),
        "rexpy": share(by_rexpy(examples), judge),
        "passed": len(list(unseen.guard(examples, others))) / HELD_OUT,
        "seconds": seconds,
    }


def main():
    warnings.simplefilter("ignore", unseen.UnseenWarning)
    sets = {
        "tuned on": column_cases.COLUMNS,
        "reported": reported_cases.COLUMNS,
        "fresh": fresh.COLUMNS,
    }
    row = table(
        "columns",
        "`rules`",
        "`default_class()`",
        "rexpy",
        "`guard` passes",
        "longest",
        "missed by `rules`",
    )
    for title, columns in sets.items():
        results = {name: measured(name, columns) for name in columns}
        counts = (
            sum(one[way] >= 0.99 for one in results.values()) for way in ("rules", "older", "rexpy")
        )
        missed = (
            f"{name} {one['rules']:.0%}" for name, one in results.items() if one["rules"] < 0.99
        )
        row(
            f"{len(columns)} {title}",
            *counts,
            f"{median(one['passed'] for one in results.values()):.0%}",
            f"{max(one['seconds'] for one in results.values()):.1f} s",
            ", ".join(missed) or "none",
        )
