"""Integer sets against Python's own, on a window wide enough to hold all that varies."""

import itertools
import math
import operator
import pickle
import random

import pytest
from support import as_integers, brute_dimension, random_class, take, trials

from unseen import (
    BudgetExceeded,
    Catalogue,
    FromClosure,
    Integers,
    NoCandidate,
    SafeGenerator,
    UnseenError,
    generate,
)

WINDOW = sorted(range(-150, 151), key=lambda x: (abs(x), x < 0))


def random_set(rng, depth=3):
    """Cuts lie within 30 of zero and periods divide 60, so the window decides everything."""
    if depth and rng.random() < 0.85:
        join = rng.choice([operator.and_, operator.or_, operator.or_, operator.sub])
        return tuple(map(join, random_set(rng, depth - 1), random_set(rng, depth - 1)))
    at, step = rng.randint(-25, 25), rng.choice([1, 1, 2, 3, 4, 5, 6])
    some, run = rng.sample(range(-9, 9), 4), range(at, rng.randint(-25, 25), step * (at % 3 or -1))
    aligned = {x for x in WINDOW if (x - at) % step == 0}
    return rng.choice(
        [
            (Integers(some), set(some)),
            (Integers(run), set(run)),
            (Integers.at_least(at, step), {x for x in aligned if x >= at}),
            (Integers.at_most(at, step), {x for x in aligned if x <= at}),
            (Integers.multiples(step, at), aligned),
        ]
    )


@pytest.mark.parametrize("seed", trials(100, 300))
def test_against_python_sets(seed):
    rng = random.Random(seed)
    (ours, plain), (other, other_plain) = random_set(rng), random_set(rng, 1)
    ordered = [x for x in WINDOW if x in plain]
    assert [x for x in WINDOW if x in ours] == ordered
    assert list(itertools.takewhile(lambda x: abs(x) <= 150, ours)) == ordered
    assert ours.size == (math.inf if any(abs(x) > 30 for x in plain) else len(plain))
    assert bool(ours) == bool(plain)
    assert {x for x in WINDOW if x in -ours} == {-x for x in plain}
    for compare in operator.eq, operator.le, operator.lt, operator.ge, operator.gt:
        assert compare(ours, other) == compare(plain, other_plain)
    written = eval(repr(ours))
    assert {x for x in WINDOW if x in written} == plain
    assert (written, hash(written), pickle.loads(pickle.dumps(ours))) == (ours, hash(ours), ours)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("Integers()", None),
        ("Integers({1, 2, 3}) | Integers.at_most(-10)", None),
        ("Integers(range(0, 100, 7))", "Integers(range(0, 99, 7))"),
        ("Integers(list(range(50)))", "Integers(range(0, 50))"),
        ("Integers.multiples(1) - Integers.multiples(2)", "Integers.multiples(2, offset=1)"),
        ("Integers.multiples(2) | Integers.multiples(2, 1)", "Integers.multiples(1)"),
        ("Integers.multiples(2) | Integers.multiples(3)", None),
        ("Integers.multiples(2) - Integers.multiples(1000000000)", None),
        ("Integers.at_least(1) & Integers.multiples(4, 3)", "Integers.at_least(3, step=4)"),
    ],
)
def test_a_repr_reads_as_one_would_write_it(given, shown):
    assert repr(eval(given)) == (shown or given)


def test_large_numbers_are_never_listed():
    huge = 10**5000
    assert (Integers(range(huge)) - Integers.multiples(10**9)).size == huge - huge // 10**9
    assert take(Integers.multiples(huge) & Integers.multiples(3), 3) == [0, 3 * huge, -3 * huge]
    assert len(repr(Integers.at_least(huge))) == 5001 + len("Integers.at_least()")


def test_too_many_coprime_steps_are_refused():
    primes = [n for n in range(2, 80) if all(n % d for d in range(2, n))]
    halves = [Integers(), Integers()]
    for index, prime in enumerate(primes):
        halves[index % 2] |= Integers.multiples(prime)
    with pytest.raises(BudgetExceeded, match="pairs of progressions"):
        halves[0] & halves[1]


@pytest.mark.parametrize("text", ["Integers(5)", "Integers([1.5])", "Integers.multiples(0)"])
def test_bad_arguments(text):
    with pytest.raises(UnseenError):
        eval(text)


def test_other_items_are_not_members():
    assert [x in Integers.multiples(1) for x in (1, "1", 1.5, None)] == [True, False, False, False]


@pytest.mark.parametrize("seed", range(100))
def test_the_dimension_against_brute_force(seed):
    languages = random_class(random.Random(seed), finite=seed % 2)
    formats = Catalogue({name: as_integers(it) for name, it in languages.items()})
    assert formats.dimension == brute_dimension(list(languages.values()))


def test_a_catalogue_may_mix_in_python_sets_but_not_patterns():
    formats = Catalogue({"small": {1, 2, 3, 4}, "even": Integers.multiples(2)})
    assert generate([2], formats, n=None) == [4]
    with pytest.raises(UnseenError, match="different kinds"):
        Catalogue({"digits": r"\d+", "even": Integers.multiples(2)})


def test_a_class_given_by_its_closure():
    supersets = FromClosure(lambda examples: Integers.at_most(0) | set(examples), dimension=0)
    generator = SafeGenerator(supersets)
    assert [generator.step(x) for x in (7, 0, 9, -3)] == [0, -1, -2, -4]
    assert supersets.sample_complexity == 1
    with pytest.raises(NoCandidate):
        FromClosure(lambda examples: None).closure([1])
    with pytest.raises(UnseenError, match="lacks 7"):
        FromClosure(lambda examples: Integers.at_most(0)).closure([7])
    with pytest.raises(UnseenError, match="unknown"):
        _ = FromClosure(set).sample_complexity
