import itertools
import math
import random
import warnings
from functools import reduce
from operator import and_

import pytest
from support import (
    brute_dimension,
    common,
    fits,
    random_class,
    random_pattern,
    strings,
    take,
    trials,
)

from unseen import (
    BudgetExceeded,
    Catalogue,
    NoCandidate,
    PatternError,
    Regular,
    UnseenError,
    UnseenWarning,
    UnsupportedPattern,
    explain,
)
from unseen.theory.budget import Meter
from unseen.theory.classes.intersections import IntersectionSearch
from unseen.theory.languages.base import distinct


def check_analysis(catalogue, languages):
    analysis = catalogue.analyze()
    dimension = brute_dimension(list(languages.values()))
    assert analysis.exact
    assert (catalogue.dimension, catalogue.sample_complexity) == (dimension, dimension + 1)
    witness = [languages[name] for name in analysis.witness_formats]
    assert bool(witness) == bool(dimension)
    if witness:
        assert common(witness).size == dimension
    if len(witness) > 1:
        for fewer in itertools.combinations(witness, len(witness) - 1):
            assert common(fewer).size != dimension


@pytest.mark.parametrize("seed", range(200))
def test_dimension_against_brute_force(seed):
    languages = random_class(random.Random(seed), most=8, finite=seed % 3 == 0)
    check_analysis(Catalogue(languages), languages)
    check_analysis(Catalogue({name: it.pattern for name, it in languages.items()}), languages)


@pytest.mark.parametrize("seed", range(60))
def test_dimension_of_random_patterns_against_every_sub_family(seed):
    rng = random.Random(seed)
    endless = ["a+", "b+", "(ab)+", "a+b", "b-+", "-+", "(aa)+", "a*b*"]
    patterns = [
        "|".join([random_pattern(rng, 2), "[ab-]?" * rng.randrange(4), *rng.sample(endless, 3)])
        for _ in range(5)
    ]
    sizes = [
        Regular("".join(rf"(?=(?:{p})\Z)" for p in family) + ".*", "[ab-]").size
        for count in range(1, 6)
        for family in itertools.combinations(patterns, count)
    ]
    catalogue = Catalogue({p: p for p in patterns}, alphabet="[ab-]")
    assert catalogue.dimension == max((size for size in sizes if size != math.inf), default=0)


@pytest.mark.parametrize("seed", range(100))
def test_the_family_search_against_every_family(seed):
    rng = random.Random(seed)
    atoms = {rng.randrange(1, 512): rng.randint(1, 9) for _ in range(60)}
    atoms |= {1 << index | rng.randrange(512) & rng.randrange(512): math.inf for index in range(9)}
    sizes = [sum(n for atom, n in atoms.items() if atom & f == f) for f in range(1, 512)]
    *_, (found, _) = IntersectionSearch(atoms, Meter(10**9)).improvements(0)
    assert found == max(size for size in sizes if size != math.inf)


def test_only_three_formats_together_meet_finitely():
    formats = {"ab": r"\d|a+|b+", "bc": r"\d|b+|c+", "ac": r"\d|a+|c+", "any": ".+"}
    for pair in itertools.combinations(formats, 2):
        assert Catalogue({name: formats[name] for name in pair}).dimension == 0
    analysis = Catalogue(formats).analyze()
    assert (analysis.dimension, analysis.witness_formats) == (10, ("ab", "bc", "ac"))


@pytest.mark.parametrize("seed", range(100))
def test_candidates_closure_and_bounds_against_re(seed):
    rng = random.Random(seed)
    universe = strings("ab-", 4)
    formats = {f"f{i}": f"{random_pattern(rng, 3)}|{random_pattern(rng, 2)}.*" for i in range(6)}
    catalogue = Catalogue(formats, alphabet="[ab-]")
    members = [text for text in universe if fits(formats["f0"], text)]
    examples = rng.sample(members, min(len(members), rng.randrange(4)))
    names = [name for name, p in formats.items() if all(fits(p, text) for text in examples)]

    def shared(names):
        return [text for text in universe if all(fits(formats[name], text) for name in names)]

    assert catalogue.candidates(iter(examples)) == names
    assert take(catalogue.closure(iter(examples)), len(shared(names))) == shared(names)
    shaping = [bound.names[0] for bound in explain(examples, catalogue).needed]
    assert shared(shaping) == shared(names)
    for name in shaping if len(shaping) > 1 else []:
        others = Catalogue({other: catalogue[other] for other in shaping if other != name})
        assert not fits(formats[name], next(iter(others.closure([]) - catalogue[name])))


def test_plain_sets_are_languages():
    catalogue = Catalogue({"low": {1, 2, 3}, "odd": frozenset({1, 3, 5, 7})})
    assert catalogue.closure([1]) == {1, 3}
    assert catalogue.candidates([2]) == ["low"]
    assert catalogue.analyze().witness_formats == ("odd",)


def test_no_candidate_names_the_example_and_what_was_left():
    catalogue = Catalogue({"digits": r"\d+", "same": r"\d+", "word": "[a-z]+"})
    assert catalogue.candidates(["1", "a"]) == []
    with pytest.raises(NoCandidate, match=r"'a'.*had left 'digits' and 'same'") as caught:
        catalogue.closure(["1", "2", "a", "3"])
    assert (caught.value.example, caught.value.remaining) == ("a", ("digits", "same"))


def test_an_example_outside_the_alphabet_is_an_error():
    with pytest.raises(NoCandidate, match=r"U\+00E9.*alphabet"):
        Catalogue({"any": ".+"}, alphabet="[ -~]").candidates(["caf\u00e9"])
    assert Catalogue({"tab": Regular(r"\t", alphabet=r"\s")}).candidates(["\t\t"]) == []


def test_a_format_is_never_dropped_silently():
    formats = {"twice": r"(\d)\1", "digits": r"\d+", "again": r"(\d)\1"}
    with pytest.raises(UnsupportedPattern, match=r"'twice'.*backreference.*--skip-unsupported"):
        Catalogue(formats)
    with pytest.warns(UnseenWarning, match="'twice' and 'again'.*may be invalid"):
        catalogue = Catalogue(formats, skip_unsupported=True)
    assert (list(catalogue), list(catalogue.skipped)) == (["digits"], ["twice", "again"])
    with pytest.raises(PatternError, match="'broken'"):
        Catalogue({"broken": "(", "digits": r"\d+"}, skip_unsupported=True)


@pytest.mark.parametrize("formats", [{}, {"twice": r"(\d)\1"}, ["a"], {"none": None}])
def test_what_is_no_catalogue(formats):
    with pytest.raises(UnseenError):
        Catalogue(formats, skip_unsupported=True)


@pytest.mark.parametrize(
    "heavy",
    [
        {"heavy": "[ab]{0,40}a[ab]{30}"},
        {"heavy": "[ab]*a[ab]{30}"},
        {
            letter: f"[^{letter}]*({letter}[^{letter}]*{letter}[^{letter}]*)*"
            for letter in "abcdefghijk"
        },
    ],
)
def test_a_lower_bound_is_never_given_as_the_dimension(heavy):
    catalogue = Catalogue({"word": r"\w+", **heavy, "zip": r"\d{5}"}, budget=20_000)
    analysis = catalogue.analyze()
    assert (analysis.exact, analysis.dimension) == (False, 100_000)
    assert analysis.witness_formats == ("zip",)
    with pytest.raises(BudgetExceeded, match="--budget") as caught:
        _ = catalogue.sample_complexity
    assert any(f"'{name}'" in str(caught.value) for name in heavy)
    assert "'word'" not in str(caught.value)


def test_the_family_search_has_a_budget():
    rng = random.Random(0)
    atoms = {rng.getrandbits(30) | rng.getrandbits(30): 1 for _ in range(300)}
    atoms |= {rng.getrandbits(30): math.inf for _ in range(50)}
    with pytest.raises(BudgetExceeded):
        list(IntersectionSearch(atoms, Meter(100_000)).improvements(0))


@pytest.mark.parametrize("seed", range(40))
def test_the_dimension_where_formats_come_to_accept_everything(seed):
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices(["a", "b", "c", "[ab]", "."], k=rng.randint(1, 3)))

    patterns = [rng.choice([f".*{word()}.*", f"{word()}.*"]) for _ in range(3)]
    patterns += [f"{word()}{word()}|.{{{rng.randint(2, 4)}}}|{word()}({word()})+" for _ in range(3)]
    formats = Catalogue(dict(zip("uvwxyz", patterns, strict=True)), alphabet="[abc]")
    families = (f for n in range(1, 7) for f in itertools.combinations(formats.values(), n))
    sizes = [reduce(and_, family).size for family in families]
    assert formats.dimension == max(size for size in [0, *sizes] if size != math.inf)


@pytest.mark.parametrize(
    "pattern",
    [
        "(?i)ab",
        "^ab?",
        "ab|c",
        r"a\b-",
        "(?i:a)b",
        "a{0}b",
        "(a)b",
        r"(?x) a b",
        "$a|",
        "(ab)*c",
        "(a|b)+(?!ab)",
    ],
)
def test_a_format_is_not_passed_over_for_its_literals(pattern):
    for text in strings("aAbc-", 2):
        assert (text in Catalogue({"format": pattern})["format"]) == fits(pattern, text)


@pytest.mark.parametrize(
    "pattern", ["x((a{2000000}b){2000000}c){2000000}", "x" + "(a|b" * 99 + ")*" * 99, "x(a|(b++))"]
)
def test_a_format_that_no_example_reaches_is_still_refused_at_once(pattern):
    with pytest.raises(UnsupportedPattern):
        Catalogue({"format": pattern})


TOKENS = r"""
    a ab b - . é \w \- \x61 \xZZ \1 \q \ [ab] [^a] []a] [b-a] [é] [ ] ( ( (?: (?= ) ) | ^ $
    ? * + { } {2} {0} {1,2} {2,} {2,1} {,2} {999999}
"""


@pytest.mark.parametrize("seed", range(10))
def test_a_catalogue_refuses_and_matches_as_a_pattern_does_though_it_parses_late(seed):
    rng, texts = random.Random(seed), strings("ab-é", 3)
    for _ in range(600):
        pattern = "".join(rng.choices(TOKENS.split(), k=rng.randint(1, 7)))
        try:
            Regular(pattern)
        except PatternError as error:
            with pytest.raises(type(error)):
                Catalogue({"it": pattern})
        else:
            check_fresh_formats(pattern, rng.sample(texts, 8))


@pytest.mark.parametrize("seed", trials(4, 10))
def test_a_format_that_is_not_yet_parsed_matches_as_re_does(seed):
    rng, texts = random.Random(seed), strings("ab-B", 5)
    for _ in range(100):
        check_fresh_formats(random_pattern(rng), rng.sample(texts, 8))


def check_fresh_formats(pattern, others):
    with warnings.catch_warnings(action="ignore"):
        members = take(Regular(pattern, "[abB-]") & Regular(".{0,9}"), 30)[::4]
        expected = [fits(pattern, text) for text in members + others]
    language = Catalogue({"it": pattern})["it"]
    assert [text in language for text in members + others] == expected, pattern


def test_a_format_that_is_not_yet_parsed_keeps_to_the_alphabet_and_to_linear_time():
    assert "ab" not in Catalogue({"it": ".+"}, alphabet="[a]")["it"]
    assert "a" * 3000 not in Catalogue({"it": "(((a|aa)+)+)+b"})["it"]
    assert "a" * 3000 + "b" in Catalogue({"it": "(((a|aa)+a?)+a?)+b"})["it"]


def test_counts_that_multiply_past_the_limit_are_refused_at_once():
    with pytest.raises(UnsupportedPattern, match=r"past 10\^18"):
        Catalogue({"it": "((((a{99999}){99999}){99999}){99999})*"})


@pytest.mark.parametrize("repeats", [0, 1000, 200_000])
def test_very_many_examples_count_once_each_in_their_order(repeats):
    rng = random.Random(repeats)
    items = [-1, -2, *range(500_000), *rng.choices(range(500_000), k=repeats)]  # -1 hashes as -2
    rng.shuffle(items)
    assert distinct(items) == list(dict.fromkeys(items))
