"""`Shapes` against its definition, and the safe generator's promises on the built-in classes."""

import itertools
import math
import pickle
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from support import fits, random_pattern, strings

import unseen
from unseen import (
    BurnIn,
    Catalogue,
    Checks,
    Exhausted,
    NoCandidate,
    Regular,
    SafeGenerator,
    Shapes,
    Union,
    UnseenError,
)

LETTERS = "ab1-\u00e9"
UNIVERSE = strings(LETTERS, 4)


def features(value, window):
    layout = "".join("_" if char != "-" else char for char in value)
    windows = ((layout, at, value[max(at + 1 - window, 0) : at + 1]) for at in range(len(value)))
    return {layout, *windows}


def brute_closure(examples, window, tolerance):
    counts = Counter(one for example in set(examples) for one in features(example, window))
    common = {feature for feature, count in counts.items() if count > tolerance}
    return [value for value in UNIVERSE if features(value, window) <= common]


@pytest.mark.parametrize("seed", range(60))
def test_the_closure_is_that_of_the_definition(seed):
    rng = Random(seed)
    window, tolerance = rng.choice([1, 2, 2, 3, 9]), rng.choice([0, 0, 1, 2])
    examples = rng.choices(UNIVERSE, k=rng.choice([3, 40, 200])) + [""] * rng.randrange(2)
    closure = Shapes(window).closure(examples, tolerance)
    expected, pattern = brute_closure(examples, window, tolerance), random_pattern(rng)
    matching = [value for value in expected if fits(pattern, value)]
    for language, members in (closure, expected), (Regular(pattern) & closure, matching):
        assert list(language) == members
        assert (language.size, bool(language)) == (len(members), bool(members))
        assert [value for value in UNIVERSE if value in language] == members
        assert [value for value in UNIVERSE if fits(language.pattern, value)] == members
        assert sorted(language.sample(seed, examples)) == sorted(members)
    assert set(closure - Regular(pattern)) == set(expected) - set(matching)


def test_tolerance_means_every_hypothesis_that_misses_so_few():
    """From the hypotheses themselves: each subset of the features of two-letter words."""
    words = ["aa", "ab", "ba", "bb"]
    every = sorted({one for word in words for one in features(word, 1)}, key=str)
    subsets = (set(itertools.compress(every, bits)) for bits in itertools.product([0, 1], repeat=5))
    hypotheses = [{word for word in words if features(word, 1) <= subset} for subset in subsets]
    for size, tolerance in itertools.product(range(5), range(3)):
        for examples in itertools.combinations(words, size):
            candidates = [one for one in hypotheses if len(set(examples) - one) <= tolerance]
            assert set(Shapes(1).closure(examples, tolerance)) == set.intersection(*candidates)


def test_a_closure_is_a_regular_language_like_any_other():
    closure, same = Shapes(1).closure(["A12", "B13", "B24"]), Regular("[AB][12][234]")
    assert closure == same == pickle.loads(pickle.dumps(closure))
    assert hash(closure) == hash(same)
    assert (closure | Regular("x")).size == 13
    assert Shapes(2).closure(["A12", "B13", "B24"]) < closure


def test_the_dimension():
    assert Shapes().dimension == unseen.default_class().sample_complexity == math.inf
    finite = Union(Catalogue({"a": "[abc]|x+"}), Catalogue({"a": "[abc]|y+"}))
    assert (finite.dimension, finite.analyze().witness_formats) == (3, ("a", "a'"))
    bound = Union(finite, Checks()).analyze()
    assert (bound.dimension, bound.exact) == (3, False)
    with pytest.raises(UnseenError, match="validator"):
        _ = Checks().dimension


def even_ones(text):
    return text.count("1") % 2 == 0


def random_game(rng, kind):
    """A class, and a target in it."""
    window = rng.choice([1, 2])
    allowed = {one for word in rng.sample(UNIVERSE, 60) for one in features(word, window)}
    patterns = {f"h{i}": f"[{''.join(rng.sample('ab1', 2))}-]{{0,{i + 2}}}" for i in range(3)}
    options = {
        "shapes": (Shapes(window), lambda word: features(word, window) <= allowed),
        "checks": (Checks([even_ones, str.islower], builtin=False, alphabet="[ab1-]"), even_ones),
        "catalogue": (Catalogue(patterns), lambda word: fits(patterns["h2"], word)),
    }
    if kind != "union":
        return options[kind]
    target = rng.choice([holds for _, holds in options.values()])
    return Union(*(formats for formats, _ in options.values())), target


@pytest.mark.parametrize("tolerance", [0, 1, 2])
@pytest.mark.parametrize("kind", ["shapes", "checks", "catalogue", "union"])
def test_outputs_are_valid_and_replaying_them_changes_nothing(kind, tolerance):
    fresh = 0
    for seed in range(8):
        rng = Random(f"{kind} {seed}")
        formats, holds = random_game(rng, kind)
        pool = strings("ab1-", 4)
        members = [word for word in pool if holds(word)]
        wrong = rng.sample([word for word in pool if not holds(word)], tolerance)
        generator = SafeGenerator(formats, seed, tolerance=tolerance)
        shown, real, outputs = [], [], []
        for _ in range(40):
            replay = outputs and rng.random() < 0.4
            shown.append(rng.choice(outputs if replay else rng.choice([members, wrong or members])))
            real += shown[-1:] * (not replay)
            with suppress(Exhausted):
                outputs.append(generator.step(shown[-1]))
                assert holds(outputs[-1])
                if not generator.exhausted:
                    fresh += 1
                    assert outputs[-1] not in shown + outputs[:-1]
        assert formats.candidates(shown, tolerance) == formats.candidates(real, tolerance)
        with_replays, without = (formats.closure(some, tolerance) for some in (shown, real))
        assert [word in with_replays for word in pool] == [word in without for word in pool]
    assert fresh > 5


def test_under_tolerance_nothing_is_echoed_and_the_example_is_kept():
    generator = SafeGenerator(Catalogue({"digit": "[123]", "word": "[a-z]+"}), tolerance=1)
    for example in "oops", "1":
        with pytest.raises(Exhausted):
            generator.step(example)
    assert generator.step("2") == "3"
    with pytest.raises(NoCandidate, match="tolerance"):
        generator.step("again")
    with pytest.raises(UnseenError, match="no tolerance"):
        BurnIn(generator, 2)


def test_a_union_takes_classes_and_closures_of_any_kind():
    class Intervals:
        def closure(self, examples):
            return range(min(examples), max(examples) + 1) if min(examples) > 0 else None

    formats = Union(Catalogue({"even": unseen.Integers.multiples(2)}), Intervals())
    assert sorted(formats.closure([2, 8])) == [2, 4, 6, 8]
    assert list(formats.closure([2, 5])) == [2, 3, 4, 5]
    assert 100 in formats.closure([0, 2])
    with pytest.raises(NoCandidate):
        formats.closure([0, 1])
    with pytest.raises(UnseenError, match="no tolerance"):
        formats.closure([2], tolerance=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Shapes(0), "window"),
        (lambda: Shapes().closure([7]), "strings"),
        (lambda: Shapes().closure(["a\tb"], tolerance=1), "alphabet"),
        (lambda: Shapes().closure(["a"], tolerance=-1), "tolerance"),
        (lambda: unseen.generate(["a"], Shapes), "call it"),
        (lambda: Checks(["luhn"]), "function"),
        (lambda: Union(), "at least one"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(UnseenError, match=message):
        call()
