"""The other libraries, each called in its fastest ordinary way."""

import random
from contextlib import suppress
from functools import cache
from itertools import islice

import exrex
import interegular
import re2
import rstr
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from benchmarks.measure import distinct_patterns, timed

CALLS = 3000
PRINTABLE = frozenset(map(chr, range(32, 127)))


def bare(pattern):
    return pattern.removeprefix("^").removesuffix("$")


@cache
def random_rates(pattern, length):
    """Values a second, with the set-up left out and repeats counted as values."""
    dfa = DFA.from_nfa(NFA.from_regex(bare(pattern), input_symbols=PRINTABLE))
    random.seed(0)
    calls = {
        "automata-lib": lambda seed: dfa.random_word(length, seed=seed),
        "exrex": lambda seed: exrex.getone(pattern),
        "rstr": lambda seed: rstr.xeger(pattern),
    }

    def rate(call):
        call(0)
        return CALLS / min(timed(lambda: list(map(call, range(CALLS))))[0] for _ in range(3))

    return {name: rate(call) for name, call in calls.items()}


def ordered_rate(pattern, count):
    runs = (timed(lambda: len(list(islice(exrex.generate(pattern), count)))) for _ in range(3))
    return max(made / seconds for seconds, made in runs)


def matching(examples):
    """The seconds for re2 to say which formats each example has, once it is warm."""
    options = re2.Options()
    options.max_mem = 1 << 30
    matcher = re2.Set.FullMatchSet(options)
    for pattern in distinct_patterns():
        matcher.Add(pattern)
    matcher.Compile()
    assert all(map(matcher.Match, examples[:50_000]))
    return timed(lambda: all(map(matcher.Match, examples)))[0]


def compiling():
    """The seconds for the patterns that interegular can read. Ours is timed on all of them."""
    seconds = 0
    for pattern in map(bare, distinct_patterns()):
        with suppress(interegular.Unsupported, interegular.InvalidSyntax):
            seconds += timed(lambda p=pattern: interegular.parse_pattern(p).to_fsm().reduce())[0]
    return seconds
