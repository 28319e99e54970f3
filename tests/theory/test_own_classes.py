"""A user's class and languages, through the public protocols alone."""

import itertools
from random import Random

import pytest

import unseen
from unseen import Candidate, Catalogue, Findings, Hypotheses, Integers, SafeGenerator, Union


class Intervals(Hypotheses):
    item_type = int

    def fit(self, examples, tolerance):
        kept = sorted(examples)[tolerance : len(examples) - tolerance]
        return Findings([Candidate("intervals", range(kept[0], kept[-1] + 1) if kept else ())])


class Recording(Intervals):
    def fit(self, examples, tolerance):
        self.shown = list(examples)
        return super().fit(examples, tolerance)


@pytest.mark.parametrize("seed", range(20))
def test_it_gets_tolerance_in_a_union(seed):
    rng = Random(seed)
    examples, tolerance = rng.sample(range(12), 5), rng.randrange(3)
    evens = set(range(0, 12, 2))
    hypotheses = [evens, *(set(range(*ends)) for ends in itertools.combinations(range(13), 2))]
    expected = set.intersection(*(h for h in hypotheses if len(set(examples) - h) <= tolerance))
    formats = Union(Intervals(), Catalogue({"even": evens}))
    assert set(formats.closure(examples, tolerance)) == expected
    found = unseen.explain(examples, formats, tolerance)
    assert set(found.set_aside) == set(examples) - expected
    assert "intervals" in str(found)


@pytest.mark.parametrize("join", [lambda own: own, lambda own: Union(own, Intervals())])
@pytest.mark.parametrize(("every", "shown"), [(False, [1, 9]), (True, [1, 9, 5, 2])])
def test_a_class_can_ask_for_every_distinct_example(every, shown, join):
    formats = Recording()
    formats.needs_every_example = every
    generator = SafeGenerator(join(formats))
    for example in 1, 9, 5, 9, 2, 5:
        generator.step(example)
    assert formats.shown == shown


def test_a_class_with_only_a_closure_can_be_explained():
    found = unseen.explain([3], unseen.FromClosure(lambda xs: Integers.at_most(max(xs))))
    assert (found.candidates, found.size, found.pattern) == (["FromClosure"], float("inf"), None)


def test_a_fault_in_an_operator_is_not_swallowed():
    class Faulty(frozenset):
        def __and__(self, other):
            return len(None)

    formats = Union(*[unseen.FromClosure(Faulty)] * 2)
    with pytest.raises(TypeError, match="NoneType"):
        formats.closure([1])


def test_a_filtered_closure_with_no_member_is_false():
    formats = Union(Catalogue({"digit": r"\d"}), unseen.Checks([str.isalpha], builtin=False))
    assert (bool(formats.closure([])), bool(formats.closure(["1"]))) == (False, True)
