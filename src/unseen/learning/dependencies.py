"""Dependencies: one or two categories fix a field, or a few come only in the combinations seen."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.parsing import template
from unseen.expressions.tree import Lookup
from unseen.learning.facts import NEVER, Facts, apart
from unseen.learning.words import WordTally, is_complete
from unseen.messages import listed_plainly
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import FEW_VALUES, SAMPLE
from unseen.tables.encoders.codes import repeat_often
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind, bases_of, defined

# How many examples must repeat an earlier key, for an active lookup and for a likely one.
_REPEATS, _THIN_REPEATS = 10, 3
_SPARSE_PAIRS = 4  # a lookup on two keys needs one repeat for every so many distinct pairs
_MOST_PAIRED, _MOST_IN_TRIPLES = 60, 24  # categories among which pairs are tried, and triples
_FEW_EXAMPLES = 200
_SMALL_COUNT = 24  # the most distinct values of a number that is treated as a category
# Combinations count as forbidden once this many times more are missing than chance explains. Those
# seen just once tell how many chance explains.
_MISSED = 3


def lookup(facts: Facts, keys: Sequence[Field], result: Field) -> tuple[Rule, WordTally]:
    """The result is a function of the keys, which take only the combinations seen."""
    tally, width = WordTally(facts, [*keys, result], least=0), facts.code(result).size
    # Of several results for one key, the commonest is kept.
    order = np.lexsort((-tally.counts, tally.allowed // width))
    known, first = np.unique(tally.allowed[order] // width, return_index=True)
    tally.allowed, tally.counts = tally.allowed[order[first]], tally.counts[order[first]]
    names = listed_plainly(list(map(_named, keys)))
    rule = tally.rule(
        Family.LOOKUP, f"{names} {'fix' if len(keys) > 1 else 'fixes'} {_named(result)}"
    )
    if result.kind is Kind.CELL or (not result.is_view and result.kind is not Kind.FLAG):
        keyed, rows = np.unique(tally.keys(facts.records), return_index=True)
        chosen, whole = rows[keyed.searchsorted(tally.allowed)], tally.lookup()
        listed = Lookup(whole.keys[:-1], whole.axes[:-1], known)
        bases = result.sources or (result,)
        tables = {base: replace(listed, results=facts.records[base][chosen]) for base in bases}
        sql = "iif(listed, value, base)" if len(bases) > 1 else "value"
        rule.target = result
        rule.formulas = {
            base: template(sql, listed=listed, value=table, base=base)
            for base, table in tables.items()
        }
    return rule, tally


def combinations_of(tally: WordTally) -> Rule:
    names = listed_plainly(list(map(_named, tally.fields)))
    text = f"{names} come in only the {len(tally.allowed):,} combinations seen"
    return tally.rule(Family.COMBINATIONS, text)


def zero_view(field: Field) -> Field:
    name, sign = f"whether {field.name} is 0", template("sign(x)", x=field)
    return defined(name, Kind.FLAG, field.column, sign, show=_show_zero, related=field.related)


def learn(facts: Facts) -> None:
    for field in facts.related(Kind.NUMBER):
        if facts.span(field)[0] == 0 and facts.distinct(field) > 2:
            facts.views.append(zero_view(field))
    # Even where a field could take new values, the rules here allow only seen ones.
    categories = facts.categories + facts.likely_categories
    fixed = _lookups(facts, categories)
    for pair in combinations(categories[:_MOST_PAIRED], 2):
        if apart(*pair) and fixed.isdisjoint([pair, pair[::-1]]):
            _pair(facts, WordTally(facts, pair))
    _triples(facts, categories)


def _triples(facts: Facts, categories: Sequence[Field]) -> None:
    """Three fields that avoid some combinations, though each two of them come together."""
    few = [
        field for field in categories if facts.distinct(field) <= FEW_VALUES and not field.is_view
    ]
    # Weekdays and small counts take new values, so their combinations are at most likely.
    others = [field for field in facts.related(Kind.PART) if field.part == "weekday"]
    others += (
        field
        for field in facts.related(Kind.NUMBER)
        if field not in few and not field.places and facts.distinct(field) <= _SMALL_COUNT
    )
    for triple in combinations([*few, *others][:_MOST_IN_TRIPLES], 3):
        if not apart(*triple) or bases_of(triple) <= facts.joined:
            continue
        tally = WordTally(facts, triple)
        counts = np.zeros([facts.code(field).size for field in triple])
        counts.flat[tally.allowed] = tally.counts
        pairs = [counts.sum(axis, keepdims=True) for axis in range(3)]
        possible = pairs[0] * pairs[1] * pairs[2] > 0
        if len(tally.allowed) == possible.sum():
            continue
        # Among few examples the pairs fit almost anything, so only single shares are compared.
        is_few = tally.support < _FEW_EXAMPLES
        missing = _missing(tally) if is_few else _expected(pairs, possible)[counts == 0].sum()
        if missing >= _MISSED * (tally.lone + 1):
            is_firm = {*triple} <= {*few} and is_complete(tally, possible.sum(), 0.001, lone=1)
            (facts.active if is_firm else facts.likely).append(combinations_of(tally))


def _expected(pairs: Sequence[Array], possible: Array) -> Array:
    """The count of each triple if only pairs of fields mattered, by proportional fitting."""
    counts = possible.astype(float)
    for axis, pair in enumerate(pairs):
        counts *= pair / np.maximum(counts.sum(axis, keepdims=True), 1e-12)
    return counts


def _pair(facts: Facts, tally: WordTally) -> None:
    possible = math.prod(len({*codes}) for codes in tally.combinations())
    if len(tally.allowed) >= possible or not tally.support:
        return
    if is_complete(tally, possible, lone=1):
        facts.active.append(combinations_of(tally))
    elif _missing(tally) >= _MISSED * (tally.lone + 1):
        facts.likely.append(combinations_of(tally))


def _missing(tally: WordTally) -> float:
    """How many examples the other combinations would have, if the fields were independent."""
    shares = (
        np.bincount(codes, tally.counts)[codes] / tally.support for codes in tally.combinations()
    )
    return float(tally.support * (1 - np.prod(list(shares), axis=0).sum()))


def _lookups(facts: Facts, categories: list[Field]) -> set[tuple[Field, ...]]:
    """Learn the lookups. Returns the keys and the result of each active one."""
    results = [
        field
        for field in facts.related(*QUANTITIES)
        if not field.is_view and field not in categories
    ]
    results = [field for field in results if field not in facts.joined] + categories
    if not results:
        return set()
    parts = [field for field in facts.related(Kind.PART) if facts.distinct(field) <= FEW_VALUES]
    singles = [(field,) for field in parts + categories]
    wide = [field for field in categories if not field.is_view or field.kind is Kind.CELL][
        :_MOST_IN_TRIPLES
    ]
    # Two keys fix a field of two values too easily.
    choices = {1: results, 2: [field for field in results if facts.distinct(field) > 2]}
    samples = {count: facts.sample(own) for count, own in choices.items() if own}
    fixed: set[tuple[Field, ...]] = {
        (source, rule.target)
        for rule in facts.active
        if rule.target and len(rule.fields) == 2
        for source in rule.fields
    }
    for keys in [*singles, *combinations(wide if 2 in samples else [], 2)]:
        if len(keys) > 1 and (keys in fixed or keys[::-1] in fixed or not apart(*keys)):
            continue
        for result in _agreeing(facts, keys, choices[len(keys)], samples[len(keys)]):
            new = apart(*keys, result) and fixed.isdisjoint((key, result) for key in keys)
            if new and _conflicts(facts, keys, result) <= facts.slack:
                rule, tally = lookup(facts, keys, result)
                repeats, distinct = tally.support - len(tally.allowed), len(tally.allowed)
                varied = len({*tally.combinations()[-1]}) > len(keys)
                possible = distinct * facts.distinct(result)
                enough = repeats >= max(_REPEATS, distinct) and repeat_often(
                    rule.support, distinct, possible
                )
                # Where most pairs come just once, keeping to those seen would copy the examples.
                fewest = max(_THIN_REPEATS, distinct / _SPARSE_PAIRS if len(keys) > 1 else 0)
                if varied and repeats >= fewest:
                    facts.judge(rule, 0 if enough else NEVER)
                    if rule in facts.active[-1:]:
                        fixed.add((*keys, result))
    return fixed


def _conflicts(facts: Facts, keys: Sequence[Field], result: Field) -> int:
    """A lower bound on how many examples break a lookup, counted on all of them.

    A sample would miss these if the result is rare.
    """
    combinations = WordTally(facts, [*keys, result], least=0).allowed
    return int((np.diff(combinations // facts.code(result).size) == 0).sum())


def _agreeing(
    facts: Facts, keys: Sequence[Field], results: list[Field], data: Array
) -> list[Field]:
    """The results that rows with equal keys nearly always share."""
    results = [results[at] for at in _agreement(facts, facts.sample(keys), data)]
    if results and facts.records.count > SAMPLE:  # a sample may have too few equal keys to tell
        more = facts.sample(keys, 10 * SAMPLE), facts.sample(results, 10 * SAMPLE)
        results = [results[at] for at in _agreement(facts, *more)]
    return results


def _agreement(facts: Facts, keys: Array, results: Array) -> Array:
    order = np.lexsort(keys.T)
    same = (keys[order[1:]] == keys[order[:-1]]).all(axis=1)
    pairs = np.flatnonzero(same)[:: 1 + same.sum() // SAMPLE]
    gaps = results[order[pairs + 1]] - results[order[pairs]]
    differing, equal = (abs(gaps) > 0).sum(axis=0), (gaps == 0).sum(axis=0)
    return np.flatnonzero((differing <= 2 * facts.slack) & (equal >= _THIN_REPEATS + 4 * differing))


def _named(field: Field) -> str:
    return (
        field.name
        if field.is_view or field.kind is not Kind.FLAG
        else f"whether {field.name} is blank"
    )


def _show_zero(sign: float) -> str:
    return "not 0" if sign else "0"
