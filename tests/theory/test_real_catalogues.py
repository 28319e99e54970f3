"""The known answers, which come from a separate implementation."""

import math
from functools import cache

import pytest
from support import catalogue_path, catalogue_rows, fits, needs_shared, run, take

from unseen import Exhausted, Regular, SafeGenerator, UnseenWarning, generate, load_catalogue
from unseen.theory.budget import DEFAULT_BUDGET

pytestmark = needs_shared
PRINTABLE = "[ -~]"


@cache
def load(name, alphabet=None):
    """A tenth of the default budget, to show that it is well above what these need."""
    return load_catalogue(catalogue_path(name), alphabet=alphabet, budget=DEFAULT_BUDGET // 10)


def first_examples():
    rows = [row for row in catalogue_rows("bioregistry") if row["examples"]]
    return [(row["name"], row["pattern"], row["examples"].split("|")[0]) for row in rows]


@pytest.mark.parametrize(
    ("name", "formats", "patterns"),
    [("bioregistry", 1001, 307), ("bioregistry_infinite", 558, 188), ("postal_codes", 181, 84)],
)
def test_every_format_loads_and_holds_its_examples(name, formats, patterns):
    catalogue = load(name)
    assert (len(catalogue), catalogue.skipped) == (formats, {})
    assert len(set(map(str, catalogue.values()))) == patterns
    for row in catalogue_rows(name):
        language = catalogue[row["name"]]
        assert all(example in language for example in filter(None, row["examples"].split("|")))


@pytest.mark.parametrize("name", ["bioregistry", "postal_codes"])
def test_every_format_is_drawn_from_and_written_back(name):
    for pattern in {row["pattern"] for row in catalogue_rows(name)}:
        language = Regular(pattern)
        values = take(language.sample(0), 20)
        assert all(fits(pattern, value) and fits(language.pattern, value) for value in values)
        assert Regular(language.pattern) == language


@pytest.mark.parametrize(
    ("name", "dimension", "witness"),
    [
        ("bioregistry", 2**256, ["^[a-f0-9]{64}$"]),
        ("bioregistry_infinite", 261_147_610_656_000, [r"^(\d|\w)+-\d$", r"^(?:\d{9}|[OPQ]"]),
    ],
)
def test_bioregistry_dimensions(name, dimension, witness):
    catalogue = load(name, PRINTABLE)
    assert catalogue.dimension == dimension
    patterns = [str(catalogue[name]) for name in catalogue.analyze().witness_formats]
    assert all(found.startswith(start) for found, start in zip(patterns, witness, strict=True))


def test_postal_dimension():
    analysis = load("postal_codes", PRINTABLE).analyze()
    assert (analysis.dimension, analysis.exact) == (156_728_328_192, True)
    assert analysis.witness_formats == ("IE",)


def test_the_infinite_catalogue_is_the_infinite_formats():
    catalogue = load("bioregistry", PRINTABLE)
    infinite = [name for name, language in catalogue.items() if language.size == math.inf]
    assert infinite == list(load("bioregistry_infinite"))


@pytest.mark.slow
def test_closures_of_first_examples():
    catalogue = load("bioregistry", PRINTABLE)
    closures = [(name, catalogue.closure([example])) for name, _, example in first_examples()]
    assert len(closures) == 963
    assert sum(closure.size - 1 >= 1 for _, closure in closures) == 963
    assert sum(closure.size - 1 >= 1000 for _, closure in closures) == 838
    assert sum(closure.size == math.inf for _, closure in closures) == 152
    assert sum(closure == catalogue[name] for name, closure in closures) == 357


@pytest.mark.parametrize(
    ("example", "size"),
    [("138488", 900_000), ("0032571", 10_000_000), ("Q8WZ42", 26_114_761_065_600)],
)
def test_closure_sizes(example, size):
    assert load("bioregistry", PRINTABLE).closure([example]).size == size


def test_a_closure_reads_like_its_format():
    assert load("bioregistry").closure(["0032571"]).pattern == r"\d{7}"


@pytest.mark.slow
def test_twenty_rounds_of_replay_for_every_format():
    catalogue = load("bioregistry")
    used_up = []
    for name, pattern, first in first_examples():
        generator, shown = SafeGenerator(catalogue, seed=0), [first]
        for _ in range(20):
            value = generator.step(shown[-1])
            assert fits(pattern, value), name
            if generator.exhausted:
                used_up.append(name)
                assert (value, len(shown)) == (first, catalogue.closure([first]).size)
                with pytest.raises(Exhausted, match="no fresh value"):
                    generate(shown, catalogue, n=1)
                break
            assert value not in shown, name
            shown.append(value)
    assert len(used_up) == 5


def test_the_main_job():
    result = run("generate", "-", "-f", catalogue_path("bioregistry"), "-n", 1000, stdin="Q8WZ42\n")
    assert (result.status, result.err, len(set(result.lines) - {"Q8WZ42"})) == (0, "", 1000)
    for row in catalogue_rows("bioregistry"):
        if fits(row["pattern"], "Q8WZ42"):
            assert all(fits(row["pattern"], value) for value in result.lines)


def test_aws_skips_only_what_is_not_supported():
    with pytest.warns(UnseenWarning, match="skipped 20 |ends with a space"):
        catalogue = load_catalogue(catalogue_path("aws"), skip_unsupported=True)
    assert (len(catalogue), len(catalogue.skipped)) == (5115, 20)
    example = "svc-0123456789abcdef0"
    values = generate([example], catalogue, n=20, seed=0)
    assert all(fits("svc-[0-9a-z]{17}", value) for value in values)
    long_words = ["q" * 40, "my-bucket-name-2024-production", "Zz9" * 20]
    names = catalogue.candidates(long_words)
    assert len(names) > 500
    values = generate(long_words, catalogue, n=100, seed=0)
    assert all(value in catalogue[name] for name in names for value in values[:10])


def test_formats_that_match_anywhere_leave_the_dimension_exact():
    anywhere = [f".*{pair}.*" for pair in ["ab", "cd", "ef", "gh", "ij", "kl", "mn", "op"]]
    path = catalogue_path("bioregistry_infinite")
    assert load_catalogue(path, patterns=anywhere).dimension == 261_147_610_656_000
