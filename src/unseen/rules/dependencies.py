"""Dependencies: one or two categories fix a field, or a few come only in the combinations seen."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from unseen.messages import listed_plainly
from unseen.records.codes import repeat_often
from unseen.records.fields import QUANTITIES, Array, Field, Kind, Records
from unseen.rules.base import NEVER, SAMPLE, Facts, apart
from unseen.rules.words import FEW_VALUES, Seen, is_complete

_REPEATS, _THIN_REPEATS = 10, 3  # examples that agree with an earlier one
_MOST_PAIRED, _MOST_IN_TRIPLES = 60, 24


class Lookup(Seen):
    """The last field is a function of the others, which take only the combinations seen."""

    def __init__(self, facts: Facts, keys: Sequence[Field], result: Field) -> None:
        super().__init__(facts, [*keys, result], least=0)
        self._inputs, width = Seen(facts, keys, least=0), facts.code(result).size
        # Of several results for one key, the commonest is kept.
        order = np.lexsort((-self.counts, self.allowed // width))
        self._known, first = np.unique(self.allowed[order] // width, return_index=True)
        self.allowed, self.counts = self.allowed[order[first]], self.counts[order[first]]
        keyed, rows = np.unique(self.keys(facts.records), return_index=True)
        chosen = rows[keyed.searchsorted(self.allowed)]
        self._results = {base: facts.records[base][chosen] for base in result.bases}
        self.result = result
        if result.kind is Kind.CELL or (not result.is_view and result.kind is not Kind.FLAG):
            self.target = result

    def solved(self, records: Records) -> dict[Field, Array]:
        keys = self._inputs.keys(records)
        places = self._known.searchsorted(keys).clip(0, len(self._known) - 1)
        known = self._known[places] == keys
        return {
            base: np.where(known, own[places], records[base]) for base, own in self._results.items()
        }

    def __str__(self) -> str:
        keys = listed_plainly([_named(one) for one in self.fields[:-1]])
        return f"{keys} {'fix' if self.fields[2:] else 'fixes'} {_named(self.result)}"


class Together(Seen):
    def __str__(self) -> str:
        names = listed_plainly(list(map(_named, self.fields)))
        return f"{names} come in only the {len(self.allowed):,} combinations seen"


def learn(facts: Facts) -> None:
    for one in facts.related(Kind.NUMBER):
        if facts.span(one)[0] == 0 and facts.distinct(one) > 2:
            facts.views.append(
                one.view(
                    "zero", Kind.FLAG, np.sign, name=f"whether {one.name} is 0", show=_show_zero
                )
            )
    # Even where a field could take new values, the rules here allow only seen ones.
    categories = facts.categories + facts.likely_categories
    fixed = _lookups(facts, categories)
    pairs: dict[tuple[Field, ...], Seen] = {}
    for pair in combinations(categories[:_MOST_PAIRED], 2):
        if apart(*pair):
            rule = pairs[pair] = Together(facts, pair)
            if fixed.isdisjoint([pair, pair[::-1]]):
                _file(facts, rule, math.prod(len({*codes}) for codes in rule.combinations()), 0.01)
    few = [one for one in categories if facts.distinct(one) <= FEW_VALUES and not one.is_view]
    for triple in combinations(few[:_MOST_IN_TRIPLES], 3):
        if all(pair in pairs for pair in combinations(triple, 2)):
            rule = Together(facts, triple)
            _file(facts, rule, _by_pairs(facts, triple, pairs), 0.001)


def _file(facts: Facts, rule: Seen, possible: int, share: float) -> None:
    if len(rule.allowed) >= possible or not rule.support:
        return
    if is_complete(rule, possible, share, lone=1):
        facts.active.append(rule)
    elif _missing(facts, rule) >= (3 if len(rule.fields) == 2 else 6) * (rule.lone + 1):
        facts.cautions.append(rule)


def _missing(facts: Facts, rule: Seen) -> float:
    """How many examples the other combinations would have, if the fields were independent."""
    shares = (
        np.bincount(codes, rule.counts)[codes] / rule.support for codes in rule.combinations()
    )
    return float(rule.support * (1 - np.prod(list(shares), axis=0).sum()))


def _by_pairs(facts: Facts, triple: Sequence[Field], pairs: dict[tuple[Field, ...], Seen]) -> int:
    tables = []
    for pair in combinations(triple, 2):
        tables.append(table := np.zeros([facts.distinct(one) for one in pair], int))
        table[tuple(pairs[pair].combinations())] = 1
    return int(np.einsum("ab,ac,bc", *tables))


def _lookups(facts: Facts, categories: list[Field]) -> set[tuple[Field, ...]]:
    """The keys and the result of each."""
    results = [
        one for one in facts.related(*QUANTITIES) if not one.is_view and one not in categories
    ]
    results = [one for one in results if one not in facts.given] + categories
    if not results:
        return set()
    parts = [one for one in facts.related(Kind.PART) if facts.distinct(one) <= FEW_VALUES]
    singles = [(one,) for one in parts + categories]
    wide = [one for one in categories if not one.is_view or one.kind is Kind.CELL][
        :_MOST_IN_TRIPLES
    ]
    # Two keys fix a field of two values too easily.
    choices = {1: results, 2: [one for one in results if facts.distinct(one) > 2]}
    samples = {count: facts.sample(own) for count, own in choices.items() if own}
    fixed: set[tuple[Field, ...]] = {
        (source, rule.target)
        for rule in facts.active
        if rule.target and len(rule.fields) == 2
        for source in rule.fields
    }
    for keys in [*singles, *combinations(wide * (2 in samples), 2)]:
        if keys[1:] and (keys in fixed or keys[::-1] in fixed or not apart(*keys)):
            continue
        for result in _agreeing(facts, keys, choices[len(keys)], samples[len(keys)]):
            new = apart(*keys, result) and fixed.isdisjoint((key, result) for key in keys)
            if new and _conflicts(facts, keys, result) <= facts.slack:
                rule = Lookup(facts, keys, result)
                repeats, distinct = rule.support - len(rule.allowed), len(rule.allowed)
                varied = len({*rule.combinations()[-1]}) > len(keys)
                possible = distinct * facts.distinct(result)
                enough = repeats >= max(_REPEATS, distinct) and repeat_often(
                    rule.support, distinct, possible
                )
                if (
                    varied
                    and repeats >= _THIN_REPEATS
                    and facts.judge(rule, 0 if enough else NEVER)
                ):
                    fixed.update([(*keys, result)] * (rule in facts.active[-1:]))
    return fixed


def _conflicts(facts: Facts, keys: Sequence[Field], result: Field) -> int:
    """At least so many examples break a lookup. A sample misses them if the result is rare."""
    combinations = Seen(facts, [*keys, result], least=0).allowed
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


def _named(one: Field) -> str:
    return one.name if one.is_view or one.kind is not Kind.FLAG else f"whether {one.name} is blank"


def _show_zero(sign: float) -> str:
    return "not 0" if sign else "0"
