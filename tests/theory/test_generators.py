"""The theorem and the safe generator's promises, on random classes and legal replay sequences."""

import itertools
import random

import pytest
from support import Periodic, as_integers, brute_dimension, common, random_class, take, trials

from unseen import (
    BudgetExceeded,
    BurnIn,
    Catalogue,
    ClosureGenerator,
    FromHistory,
    NoCandidate,
    SafeGenerator,
    UnseenError,
    generate,
)

ROUNDS = 40


def play(generator, target, rng):
    """Yield the examples so far and the output. Examples are members, repeats or replays."""
    members = take(target, 30)
    replay_rate = rng.choice([0, 0.5, 0.7, 0.9])
    # Opening with small members only keeps the closure finite, which tempts a generator to guess.
    opening, small = rng.choice([0, 10, 20]), [x for x in members if x < 6]
    examples, outputs = [], []
    for _ in range(ROUNDS):
        if outputs and rng.random() < replay_rate:
            examples.append(rng.choice([outputs[-1], rng.choice(outputs)]))
        else:
            examples.append(rng.choice(small if len(examples) < opening else members))
        outputs.append(generator.step(examples[-1]))
        yield examples, outputs[-1]


class Unary:
    """Plays a game of integers with a generator of strings."""

    def __init__(self, generator):
        self.generator = generator

    def step(self, example):
        return len(self.generator.step("x" * example))


def setting(seed, make, finite=False):
    """Odd seeds play on patterns. Even ones play on integer sets, or a kind of our own."""
    rng = random.Random(seed)
    languages = random_class(rng, finite=finite)
    if seed % 2:
        generator = Unary(make(Catalogue({name: it.pattern for name, it in languages.items()})))
    elif seed % 4:
        generator = make(Catalogue({name: as_integers(it) for name, it in languages.items()}))
    else:
        generator = make(Catalogue(languages))
    languages = list(languages.values())
    return rng, languages, rng.choice(languages), brute_dimension(languages) + 1, generator


def candidates(languages, examples):
    return [language for language in languages if all(x in language for x in examples)]


@pytest.mark.parametrize("seed", trials(100, 300))
def test_burn_in_is_correct_from_the_threshold_and_echoes_before_it(seed):
    def make(formats):
        return BurnIn(ClosureGenerator(formats, seed % 3 or None), formats.sample_complexity)

    rng, _, target, threshold, generator = setting(seed, make)
    for examples, output in play(generator, target, rng):
        if len(set(examples)) >= threshold:
            assert output in target
            assert output not in examples
        else:
            assert output == examples[0]


@pytest.mark.parametrize("seed", range(100))
def test_burn_in_mends_any_uniform_generator_however_wild_before_its_threshold(seed):
    rng = random.Random(seed)
    languages = list(random_class(rng).values())
    target, threshold = rng.choice(languages), brute_dimension(languages) + 1

    def uniform(examples):
        if len(set(examples)) < threshold:
            return rng.randrange(100)
        return next(x for x in common(candidates(languages, examples)) if x not in examples)

    class BlackBox:
        def __init__(self):
            self.history = []

        def step(self, example):
            self.history.append(example)
            return uniform(self.history)

    for inner in BlackBox(), FromHistory(uniform):
        for examples, output in play(BurnIn(inner, threshold), target, rng):
            assert output in target
            assert (output not in examples) == (len(set(examples)) >= threshold)


def test_these_games_are_hard_enough_to_poison_a_generator_without_burn_in():
    mistakes = past_threshold = 0
    for seed in range(0, 300, 2):
        rng, _, target, threshold, generator = setting(seed, ClosureGenerator)
        judged = [
            output in target and output not in examples
            for examples, output in play(generator, target, rng)
            if len(set(examples)) >= threshold
        ]
        past_threshold += bool(judged)
        mistakes += not all(judged)
    assert past_threshold > 120
    assert mistakes > 10


def test_repeats_do_not_count_toward_the_threshold():
    generator = BurnIn(FromHistory(lambda examples: max(examples) + 1), threshold=3)
    examples = [4, 4, 4, 9, 9, 4, 9, 2, 4, 20]
    assert [generator.step(x) for x in examples] == [4, 4, 4, 4, 4, 4, 4, 10, 10, 21]


@pytest.mark.parametrize("seed", range(30))
def test_the_inner_generator_sees_the_whole_history(seed):
    rng = random.Random(seed)
    examples, threshold = rng.choices(range(6), k=20), rng.randint(1, 4)
    steps, calls = [], []

    class Recorder:
        step = staticmethod(steps.append)

    for inner in Recorder(), FromHistory(calls.append):
        generator = BurnIn(inner, threshold)
        for example in examples:
            generator.step(example)
    assert steps == examples
    prefixes = [examples[: t + 1] for t in range(20)]
    assert calls == [prefix for prefix in prefixes if len(set(prefix)) >= threshold]


def test_a_history_is_a_sequence():
    generator = FromHistory(lambda xs: (xs[0], xs[-1], xs[-2:], xs[::-1], len(xs), xs.count(1)))
    assert [generator.step(x) for x in (1, 1, 2)][-1] == (1, 2, [1, 2], [2, 1, 1], 3, 2)


def test_burn_in_does_not_spend_items_that_it_never_releases():
    generator = BurnIn(ClosureGenerator(Catalogue({"f": "[a-d]"})), threshold=2)
    assert [generator.step(x) for x in "dddc"] == ["d", "d", "d", "a"]


@pytest.mark.parametrize("threshold", [0, -1, 2.5, float("inf"), None])
def test_a_threshold_is_a_positive_integer(threshold):
    with pytest.raises(UnseenError, match="threshold"):
        BurnIn(FromHistory(max), threshold)


@pytest.mark.parametrize("seed", trials(100, 300))
def test_the_safe_generators_three_promises(seed):
    rng, languages, target, threshold, generator = setting(
        seed, lambda formats: SafeGenerator(formats, seed % 3 or None), finite=True
    )
    outputs = []
    for examples, output in play(generator, target, rng):
        assert output in target
        if len(set(examples)) >= threshold:
            assert output not in examples
        left = candidates(languages, examples)
        assert candidates(languages, [*examples, *outputs, output]) == left
        unused = take((x for x in common(left) if x not in examples + outputs), 1)
        assert output not in examples + outputs if unused else output == examples[0]
        outputs.append(output)


@pytest.mark.parametrize("seed", trials(100, 200))
def test_the_closure_generator_against_its_definition(seed):
    rng, languages, target, _, generator = setting(seed, ClosureGenerator, finite=True)
    outputs = []
    for examples, output in play(generator, target, rng):
        left = candidates(languages, examples)
        items = itertools.chain(common(left), left[0]) if left else []
        assert output == next((x for x in items if x not in examples + outputs), examples[0])
        outputs.append(output)


@pytest.mark.parametrize(
    ("make", "outputs"),
    [
        (ClosureGenerator, ["b", "c", "x0", "x1", "x2"]),
        (lambda formats: BurnIn(ClosureGenerator(formats), 4), ["a"] * 5),
        (SafeGenerator, ["b", "c", "a", "a", "a"]),
    ],
)
def test_against_an_echo(make, outputs):
    generator = make(Catalogue({"x": r"[abc]|x\d+", "y": r"[abc]|y\d+"}))
    assert [generator.step(example) for example in ["a", *outputs[:-1]]] == outputs


def test_the_closure_generator_plays_on_without_a_candidate():
    generator = ClosureGenerator(Catalogue({"f": "[a-c]"}))
    assert [generator.step(x) for x in ["\n", "a"]] == ["\n", "\n"]


def test_a_refused_example_leaves_no_trace():
    generator = BurnIn(SafeGenerator(Catalogue({"f": "[a-d]"})), threshold=2)
    for bad, good, output in [("x", "b", "b"), ("y", "b", "b"), ("z", "a", "c")]:
        with pytest.raises(NoCandidate):
            generator.step(bad)
        assert generator.step(good) == output


def test_a_passed_budget_is_never_taken_for_a_used_up_closure():
    generator = SafeGenerator(Catalogue({"long": "a|b{1000}"}, budget=10_000))
    for _ in range(2):
        with pytest.raises(BudgetExceeded, match="'long'"):
            generator.step("a")


class Supersets:
    """Every set that holds the multiples of 6: uncountably many, and no candidates to list."""

    def closure(self, examples):
        extra = frozenset(examples)

        class Closure:
            def __contains__(self, item):
                return item % 6 == 0 or item in extra

            def __iter__(self):
                return filter(self.__contains__, itertools.count())

        return Closure()


@pytest.mark.parametrize("make", [SafeGenerator, ClosureGenerator])
@pytest.mark.parametrize("seed", [None, 0])
def test_a_class_needs_only_a_closure(make, seed):
    generator = make(Supersets(), seed)
    assert [generator.step(x) for x in (5, 0, 18, 7)] == [0, 6, 12, 24]


def test_a_closure_without_a_size_can_be_drawn_from_but_not_counted():
    assert generate([5, 6], Supersets(), n=2) == [0, 12]
    with pytest.raises(UnseenError, match="size"):
        generate([5], Supersets(), n=None)


def test_a_closure_of_none_means_no_candidate():
    class Nothing:
        def closure(self, examples):
            return None

    assert ClosureGenerator(Nothing()).step(3) == 3
    with pytest.raises(NoCandidate):
        SafeGenerator(Nothing()).step(3)


class Counted(int):
    """An item that counts each look at it, which measures work without a clock."""

    looks = 0

    def __hash__(self):
        Counted.looks += 1
        return int.__hash__(self)

    def __lt__(self, other):
        Counted.looks += 1
        return int(self) < other


class CountedPeriodic(Periodic):
    def __iter__(self):
        return map(Counted, super().__iter__())


@pytest.mark.parametrize(
    "make",
    [
        SafeGenerator,
        ClosureGenerator,
        lambda formats: BurnIn(ClosureGenerator(formats), 1),
        lambda formats: BurnIn(SafeGenerator(formats), 10**9),
        lambda formats: BurnIn(FromHistory(lambda examples: Counted(examples[-1] + 1)), 1),
    ],
)
def test_a_late_round_costs_no_more_than_an_early_one(make):
    generator = make(Catalogue({"all": CountedPeriodic(frozenset(range(6)), frozenset(range(6)))}))
    costs, example = [], Counted(0)
    for _ in range(3000):
        before = Counted.looks
        example = generator.step(example)
        costs.append(Counted.looks - before)
    assert 0 < max(costs[-100:]) <= max(costs[10:20])
