"""The search for counterexamples."""

import json
import random
import shlex

import pytest
from programs.flawed import answer
from support import (
    COMMAND,
    XY,
    XY_PATTERNS,
    as_integers,
    brute_dimension,
    fits,
    needs_posix,
    program,
    random_class,
    run,
)

from unseen import (
    BurnIn,
    Catalogue,
    ClosureGenerator,
    Counterexample,
    FromClosure,
    FromHistory,
    GeneratorFailed,
    Integers,
    NothingTested,
    SafeGenerator,
    Transcript,
    UnseenError,
    Witness,
    check,
    play,
)

FORMATS = Catalogue(XY_PATTERNS)
SHORTEST = {
    "guesses-early": 4,
    "naive-filter": 4,
    "counts-rounds": 5,
    "too-short": 4,
    "too-long": 4,
    "forgets-examples": 4,
}


def assert_ends_in_a_mistake(examples, outputs, in_target, threshold):
    assert all(in_target(x) or x in outputs[:t] for t, x in enumerate(examples))
    assert len(set(examples)) >= threshold
    assert not in_target(outputs[-1]) or outputs[-1] in examples


def found(*arguments, **options):
    with pytest.raises(Counterexample) as caught:
        check(*arguments, **options)
    return caught.value.transcript


@needs_posix
@pytest.mark.parametrize("flaw", SHORTEST)
def test_each_flawed_program_is_caught(flaw):
    result = run("check", *XY, "--exec", program("flawed", flaw), "--json")
    report = json.loads(result.out)
    assert (result.status, report["verdict"]) == (1, "counterexample")
    examples, outputs = report["examples"], []
    for t in range(len(examples)):
        outputs.append(answer(flaw, examples[: t + 1], outputs))
    assert report["outputs"] == outputs
    assert_ends_in_a_mistake(examples, outputs, lambda x: fits(report["target"], x), 4)
    assert len(examples) == SHORTEST[flaw]
    assert Transcript.from_json(report["transcript"]).mistakes == [len(examples)]


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize(
    "options",
    [
        ["--games", 20, "--exec", program("flawed", "none")],
        ["--games", 20, "--exec", program("flawed", "guesses-early"), "--no-replay"],
        ["--games", 8, "--exec", shlex.join([*COMMAND, "stream", *XY])],
        ["--games", 8, "--exec", shlex.join([*COMMAND, "stream", *XY, "--strategy", "burn-in"])],
        [
            "--games=8",
            "--exec",
            shlex.join([*COMMAND, "stream", "--strategy", "burn-in", "--threshold", "4", "--exec"])
            + " "
            + shlex.quote(program("flawed", "guesses-early")),
        ],
    ],
    ids=["sound", "no replay", "safe", "burn-in", "burn-in around a program"],
)
def test_nothing_is_found_against_a_correct_program(options):
    result = run("check", *XY, *options, "--json")
    report = json.loads(result.out)
    assert (result.status, result.err, report["verdict"]) == (0, "", "none-found")
    assert report["targets_tested"] == 2


@needs_posix
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([*XY, "--rounds", 3], "nothing was tested: a threshold of 4 cannot be reached in 3"),
        (["-e", r"\d{30}"], "nothing was tested: a threshold of about 1.00e30"),
        (["-e", "[abc]", "--games", 5], "nothing was tested: no game reached the threshold of 4"),
        ([*XY, "--target", "z"], "no format is named 'z'"),
        ([*XY, "--budget", 50], "needs --threshold"),
        ([*XY, "--alphabet", r"[\s\S]"], "--alphabet must leave out"),
    ],
)
def test_refusals(options, message):
    result = run("check", *options, "--exec", "cat")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def classes_with_a_witness():
    for seed in range(150):
        languages = random_class(random.Random(seed), most=4, finite=seed % 3 == 0)
        dimension = brute_dimension(list(languages.values()))
        if dimension and any(language.remainders for language in languages.values()):
            yield pytest.param(languages, dimension, id=str(seed))


@pytest.mark.parametrize(("languages", "dimension"), list(classes_with_a_witness())[:40])
def test_burn_in_fails_just_below_the_sample_complexity_and_not_at_it(languages, dimension):
    formats = Catalogue({name: as_integers(it) for name, it in languages.items()})

    def burn_in(threshold):
        return lambda: BurnIn(ClosureGenerator(formats), threshold)

    beaten = play(burn_in(dimension)(), Witness(formats), threshold=dimension)
    for game in beaten, found(burn_in(dimension), formats, threshold=dimension):
        in_target = languages[game.target].__contains__
        assert_ends_in_a_mistake(game.examples, game.outputs, in_target, dimension)
    search = check(burn_in(dimension + 1), formats, games=50, rounds=40, seconds=600)
    assert (search.threshold, search.games) == (dimension + 1, 50)
    assert search.rounds_tested > 50


class Forgetful:
    """Random and correct, except that it does not look at the examples for what is taken."""

    def __init__(self):
        self.values = FORMATS["x"].sample(seed=1, like=["x123456789"])

    def step(self, example):
        return next(self.values)


def test_an_example_that_collides_with_a_random_output_is_found():
    game = found(Forgetful, Catalogue({"x": FORMATS["x"]}))
    assert game.examples == game.outputs == [Forgetful().step("a")]


def test_a_fault_in_one_atom_is_found():
    formats = Catalogue({"word": r"\w+", "rare": r"zq\d{12}x+"})

    class Tripped(SafeGenerator):
        def step(self, example):
            output = super().step(example)
            return "?" if example in formats["rare"] else output

    game = found(lambda: Tripped(formats), formats, targets={"word": formats["word"]})
    assert (game.examples, game.outputs) == (["zq000000000000x"], ["?"])


def test_a_fault_that_needs_an_old_output_replayed_is_found():
    naturals = Integers.at_least(0)

    def make():
        outputs = []

        def generate(examples):
            outputs.append(-1 if examples[-1] in outputs[:-3] else max([*examples, *outputs]) + 1)
            return outputs[-1]

        return FromHistory(generate)

    game = found(make, Catalogue({"naturals": naturals}))
    assert (len(game.rounds), game.examples[-1]) == (5, game.outputs[0])


def test_a_late_fault_is_found_and_its_table_is_cut():
    def make():
        return FromHistory(lambda xs: max(xs) + 1 if len(xs) < 90 else xs[0])

    with pytest.raises(AssertionError, match=r"\.\.\. 30 rounds left out") as caught:
        check(make, Catalogue({"naturals": Integers.at_least(0)}))
    assert caught.value.transcript.mistakes == [90]


def test_a_small_closure_serves_where_the_witness_is_too_large():
    formats = Catalogue({"id": r"\d{20}", "grade": "[A-F]", "word": "[A-Z]+"})
    game = found(lambda: SafeGenerator(formats), formats, threshold=5)
    assert len(game.rounds) == 5


def test_a_class_of_ones_own_needs_targets():
    supersets = FromClosure(lambda examples: Integers.at_most(0) | set(examples), dimension=0)
    targets = {"with 5": Integers.at_most(0) | {5}}
    assert check(lambda: SafeGenerator(supersets), supersets, targets=targets, games=20).games == 20
    game = found(lambda: FromHistory(lambda xs: min(xs) - 1), supersets, targets=targets)
    assert (game.examples, game.outputs) == ([5], [4])
    with pytest.raises(UnseenError, match="targets="):
        check(lambda: SafeGenerator(supersets), supersets)


def test_a_generator_that_changes_its_mind_is_not_reported_as_wrong():
    rng = random.Random(0)
    with pytest.raises(GeneratorFailed, match=r"round 1: .* differently on a rerun"):
        check(lambda: FromHistory(lambda examples: f"z{rng.random()}"), FORMATS)


def test_a_generators_own_error_comes_with_the_examples():
    with pytest.raises(ZeroDivisionError) as caught:
        check(lambda: FromHistory(lambda xs: "a" * (1 // (2 - len(xs)))), FORMATS)
    assert caught.value.__notes__ == ["The examples up to round 2 were: 'a', 'b'"]


def test_a_search_is_repeatable_and_says_that_it_is_no_proof():
    one, other = (check(lambda: SafeGenerator(FORMATS), FORMATS, games=30) for _ in range(2))
    assert one == other
    assert "not a proof" in str(one)


def test_bad_arguments():
    generator = SafeGenerator(FORMATS)
    with pytest.raises(UnseenError, match="needs a function"):
        check(generator, FORMATS)
    with pytest.raises(UnseenError, match="same generator twice"):
        check(lambda: generator, FORMATS)
    with pytest.raises(NothingTested, match="time ran out"):
        check(lambda: SafeGenerator(FORMATS), FORMATS, seconds=1e-9)
