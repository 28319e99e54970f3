"""`unseen.generate`."""

import pytest
from support import fits

from unseen import Catalogue, Exhausted, UnseenError, generate

FORMATS = Catalogue({"order": r"ORD-\d{2}", "sku": r"[A-Z]{3}-\d+"})


def test_values_are_valid_new_and_distinct_down_to_the_last():
    examples = ["ORD-42", "ORD-07", "ORD-42"]
    expected = {f"ORD-{number:02}" for number in range(100)} - set(examples)
    for n in 98, None:
        values = generate(iter(examples), FORMATS, n=n, seed=0)
        assert (len(values), set(values)) == (98, expected)
    assert generate(examples, FORMATS, None, order="shortlex") == sorted(expected)


@pytest.mark.parametrize("n", [99, 30_000, 10**30])
def test_a_shortage_says_how_many_there_are(n):
    with pytest.raises(Exhausted, match="has 98 fresh values") as caught:
        generate(["ORD-42", "ORD-07"], FORMATS, n=n)
    assert caught.value.available == 98


def test_a_large_request_counts_only_the_examples_that_the_lengths_allow():
    formats = Catalogue({"number": r"[1-3]\d{4}|\d"})
    assert len(set(generate(["7", "12345"], formats, n=29_999, min_length=2))) == 29_999
    with pytest.raises(Exhausted):
        generate(["7", "12345"], formats, n=30_000, min_length=2)


def test_lengths_filter_outputs_and_not_examples():
    values = generate(["ABC-1"], FORMATS, n=50, min_length=8, max_length=9)
    assert all(fits(r"[A-Z]{3}-\d{4,5}", value) for value in values)


def test_without_examples_values_fit_every_format():
    assert generate([], FORMATS, n=2, order="shortlex") == ["ORD-00", "ORD-01"]


def test_the_python_function_trims_nothing():
    assert generate([" "], Catalogue({"f": " {0,2}"}), None, order="shortlex") == ["", "  "]


def test_any_kind_of_item():
    assert sorted(generate([1], Catalogue({"a": {1, 2, 3}, "b": {1, 3, 4}}), n=None)) == [3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"examples": "ORD-42"}, r"\['ORD-42'\]"),
        ({"formats": {"order": "ORD"}}, "Catalogue"),
        ({"n": -1}, "0 or more"),
        ({"n": None}, "infinite"),
        ({"order": "random"}, "shortlex"),
        ({"min_length": 5, "max_length": 4}, "above the maximum"),
        ({"max_length": -1}, "from 0"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(UnseenError, match=message):
        generate(**{"examples": ["ABC-1"], "formats": FORMATS, **arguments})
