"""Words and codes: a field, or a few together, take only the values that were seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.tree import Column, Lookup, joined
from unseen.learning.facts import Facts
from unseen.messages import listed_plainly
from unseen.model.rules.conditions import MOST_NAMED, among
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.tables.encoders.codes import KINDS_OF_CHAR, SHORT, Code, repeat_often
from unseen.tables.encoders.fields import EXACT_DIGITS, Field, Kind, Records
from unseen.tables.encoders.pieces import Domain

_HEX_LETTERS = "abcdef", "ABCDEF"
_CONSTANT_SUPPORT = 3  # examples that must agree before a field counts as constant


class WordTally:
    """The combinations of some fields' values that more than `least` examples have."""

    def __init__(self, facts: Facts, fields: Sequence[Field], least: int | None = None) -> None:
        self.fields, self._codes = tuple(fields), list(map(facts.code, fields))
        keys = self.keys(facts.records)
        if any(facts.counts(field)[1].sum() < len(keys) for field in fields):
            keys = keys[np.logical_and.reduce([present(facts.records[field]) for field in fields])]
        if math.prod(code.size for code in self._codes) <= 8 * len(keys):
            counts = np.bincount(keys)
            self.allowed, self.counts = np.flatnonzero(counts), counts[counts > 0]
        else:
            self.allowed, self.counts = np.unique(keys, return_counts=True)
        self.distinct = len(self.allowed)
        """The combinations seen, with those that tolerance sets aside."""
        self._tolerance = facts.tolerance
        kept = self.counts > (facts.tolerance if least is None else least)
        if facts.is_table and self.counts[~kept].sum() > facts.tolerance:
            kept[:] = True  # too many values are rare for all of them to be mistakes
        self.allowed, self.counts = self.allowed[kept], self.counts[kept]
        self.support = len(keys)
        self._axes = tuple(facts.counts(field)[0] for field in fields)

    @property
    def lone(self) -> int:
        """How many examples have a combination that was seen just once.

        Their share estimates how often a further row would bring a new one (Good-Turing).
        """
        set_aside = self.support - self.counts.sum()
        return int((self.counts == 1).sum() + max(set_aside - self._tolerance, 0))

    def keys(self, records: Records) -> Array:
        keys = records[self._codes[0]]
        for code in self._codes[1:]:
            keys = keys * code.size + records[code]
        return keys

    def combinations(self) -> list[Array]:
        """For each field, its code in each allowed combination."""
        return list(np.unravel_index(self.allowed, [code.size for code in self._codes]))

    def values(self) -> list[float]:
        return self._axes[0][self.combinations()[0]].tolist()

    def lookup(self, results: Array | None = None) -> Lookup:
        return Lookup(tuple(map(Column, self.fields)), self._axes, self.allowed, results)

    def rule(self, family: Family = Family.SEEN, text: str = "", soft: bool = False) -> Rule:
        """It allows only these combinations."""
        rule = Rule(family, self.lookup(), self.fields, text or self._text(), soft=soft)
        rule.support, rule.looseness = self.support, len(self.allowed)
        return rule

    def _text(self) -> str:
        [first, *others], count = self.fields, len(self.allowed)
        if others:
            names = listed_plainly(list(dict.fromkeys(field.name for field in self.fields)))
            return f"{names} come in only the {count:,} combinations seen"
        coded = first.kind is Kind.CELL or (first.kind is Kind.PART and len(first.sources) > 1)
        if count > MOST_NAMED or coded:
            return f"{first.name} is one of the {count:,} seen"
        return f"{first.name} is {listed_plainly(list(map(first.show, self.values())), 'or')}"


def learn(facts: Facts) -> None:
    for field in facts.encoder.fields:
        # A parent's number comes again with each child, which does not make it a word.
        repeated = field.bases <= facts.joined and field.kind in (Kind.NUMBER, Kind.PART)
        if field.kind is not Kind.CHAR and facts.unbounded.isdisjoint(field.bases) and not repeated:
            _single(facts, field)
    few = (field for field in facts.related(Kind.NUMBER) if facts.distinct(field) <= FEW_VALUES)
    few = (field for field in few if not facts.encoder.columns[field.column].declared.measured)
    facts.likely_categories += [field for field in few if facts.domains[field].values is None]
    for column in facts.encoder.own:
        for piece in column.pieces:
            if isinstance(piece, Code):
                _code(facts, piece)


def is_complete(tally: WordTally, possible: float, share: float = 0.01, lone: int = 0) -> bool:
    """Whether values repeat so often, and so few came just once, that a new one is unlikely."""
    often = repeat_often(tally.support, tally.distinct, possible)
    return often and tally.lone <= max(lone, share * tally.support)


def _single(facts: Facts, field: Field) -> None:
    if facts.encoder.columns[field.column].declared.measured and field.kind is not Kind.FLAG:
        return
    distinct, support = facts.distinct(field), facts.counts(field)[1].sum()
    listed = facts.encoder.columns[field.column].declared.listed and not field.is_view
    always = listed or field.kind in (Kind.WORD, Kind.FLAG)
    if not always and (
        distinct > support * (0.9 if field.kind is Kind.CELL else 0.5)
        or field.kind not in (Kind.NUMBER, Kind.PART, Kind.CELL)
    ):
        return
    possible = _possible(facts, field)
    if not always and distinct >= possible:
        return
    tally = WordTally(facts, [field])
    if field.kind is Kind.CELL:
        active = repeat_often(tally.support, distinct, possible) and distinct <= support / 2
    else:
        constant = len(tally.allowed) == 1 and tally.support >= _CONSTANT_SUPPORT
        active = always or constant or is_complete(tally, possible)
    if active:
        soft = (field.kind is Kind.PART and (not field.related or distinct == 1)) or (
            field.kind is Kind.NUMBER and distinct == 1
        )
        facts.domains[field] = replace(facts.domains.get(field, Domain()), values=tally.values())
        if (
            field.kind is not Kind.FLAG or facts.tolerance or not field.related
        ):  # parsing a cell checks its layout already, so that needs no rule
            facts.active.append(tally.rule(soft=soft))
    elif field.kind is Kind.CELL:
        if len(facts.encoder.columns[field.column].layouts) > 1 and support - distinct >= 3:
            # Parts of different layouts seldom make sense together.
            facts.likely.append(tally.rule())
            facts.likely_categories.append(field)
    elif repeat_often(tally.support, distinct, possible) and tally.lone < 0.05 * tally.support:
        facts.likely.append(tally.rule())


def _possible(facts: Facts, field: Field) -> float:
    """How many values the ranges alone would leave to a field."""
    if field.kind is Kind.CELL:
        return 1e12
    [base, *more] = field.bases
    domain = facts.domains.get(base, Domain())
    if more or not domain.step or domain.low > domain.high:
        return field.size or 1e12
    steps = round((domain.high - domain.low) / domain.step) + 1
    if not field.compute:
        return steps
    if not field.size:
        return 0
    # Evenly spread values, and a run at each end, show what the view can take.
    places = np.concatenate([np.linspace(0, steps - 1, 997).round(), np.arange(min(steps, 400))])
    taken = np.unique(field.compute(domain.low + domain.step * places))
    return len(taken) if field.size <= 100 else float(np.ptp(taken)) + 1


def _code(facts: Facts, code: Code) -> None:
    """Each place has the kinds of character seen there, or just those seen once they repeat."""
    pooled = np.concatenate([facts.records[char] for char in code.chars])
    chars, counts = np.unique(pooled[pooled == pooled], return_counts=True)
    used = set(map(chr, chars[counts > facts.tolerance].astype(int)))
    letters = {char for char in used if char.isalpha()}
    hexadecimal = [
        kind for kind in _HEX_LETTERS if letters and used - letters and letters <= {*kind}
    ]
    kinds = [
        {*kind} for kind in ([KINDS_OF_CHAR[0], *hexadecimal] if hexadecimal else KINDS_OF_CHAR)
    ]
    kinds.append({char for char in used if not char.isalnum()})
    kinds = [kind for kind in kinds if kind & used]
    settled = repeat_often(counts.sum(), len(used), sum(map(len, kinds)))
    allowed = [_at_place(facts, char, kinds, used if settled else None) for char in code.chars]
    is_number = code.digital and len(code.chars) > EXACT_DIGITS
    if is_number and ord("0") not in facts.counts(code.chars[0])[0]:
        allowed[0] = [char for char in allowed[0] if char != ord("0")]
    facts.domains.update(
        {char: Domain(values=own) for char, own in zip(code.chars, allowed, strict=True)}
    )
    condition = joined("and", list(map(among, code.chars, allowed)))
    text = f"{code.name} has only the kinds of character seen at each place"
    alphabet = Rule(Family.ALPHABET, condition, tuple(code.chars), text, soft=True)
    alphabet.support = int(facts.counts(code.length)[1].sum())
    facts.active.append(alphabet)
    if len(code.chars) > 64:
        return
    varying = [char for char in code.chars if facts.distinct(char) > 1]
    prefixes = [varying[:length] for length in range(2, min(len(varying), SHORT) + 1)]
    for fields in prefixes + [varying[at : at + 2] for at in range(1, len(varying) - 1)]:
        tally, possible = WordTally(facts, fields), math.prod(map(facts.distinct, fields))
        if is_complete(tally, possible):
            facts.active.append(tally.rule(soft=True))
        elif repeat_often(tally.support, tally.distinct, possible):
            facts.likely.append(tally.rule())


def _at_place(
    facts: Facts, char: Field, kinds: list[set[str]], only: set[str] | None
) -> list[float]:
    values, counts = facts.counts(char)
    tally = dict(zip(map(chr, values.astype(int)), counts, strict=True))
    support, seen = (
        counts.sum(),
        {value for value, count in tally.items() if count > facts.tolerance},
    )
    present = [
        kind for kind in kinds if sum(tally.get(value, 0) for value in kind) > facts.tolerance
    ]
    wide = set[str]().union(*present)
    # A kind that a place lacks by chance is no rule.
    everything = set[str]().union(*kinds)
    if (len(wide) / max(len(everything), 1)) ** support > 1e-3:
        wide = everything
    constant = len(tally) == 1 and support >= _CONSTANT_SUPPORT
    narrow = constant or repeat_often(support, len(seen), len(wide))
    return sorted(map(float, map(ord, seen if narrow else wide & (only or wide))))
