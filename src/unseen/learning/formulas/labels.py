"""Words that a few thresholds decide, such as a grade, a flag or a winner."""

from collections.abc import Iterator, Sequence

import numpy as np

from unseen.expressions.arrays import present
from unseen.expressions.parsing import as_expr
from unseen.expressions.tree import Column, Constant, Expr, Lookup, call, names_in
from unseen.learning.formulas.branching import Questions
from unseen.learning.formulas.targets import Sample, bits_in
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.model.rules.wording import shown
from unseen.tables.encoders.fields import Field, Kind

_SHORT = 60  # bits
# Many rules are tried, so one must explain this many times its own length in bits.
_MARGIN = 3


def label_rules(
    sample: Sample, questions: Questions, field: Field, excluded: frozenset[Field]
) -> Iterator[tuple[Rule, Sequence[Expr]]]:
    """Rules for a label, each with its variants for the lowest and the highest thresholds.

    A label that categories alone decide is left to the lookups.
    """
    facts, own = sample.facts, sample.records[field]
    words = facts.counts(field)[0].tolist() if facts.distinct(field) <= FEW_VALUES else []
    others = [other for other in facts.related(Kind.WORD) if excluded.isdisjoint(other.bases)]
    copies = [
        copy
        for other in others
        if (copy := _same_word(sample, other, field)) and (sample.values(copy) == own).mean() > 0.2
    ]
    _, counts = np.unique(np.nan_to_num(own, nan=-1), return_counts=True)
    bits = float(-(counts * np.log2(counts / len(own))).sum())
    choices: list[list[Expr]] = [[*map(as_expr, words)], [*copies]]
    for pieces in filter(None, choices):
        fits = [sample.values(piece) == own for piece in pieces]
        if not present(own).all():
            pieces, fits = [*pieces, Constant(None)], [*fits, ~present(own)]
        if len(pieces) < 2 or np.any(fits, axis=0).mean() < 0.9:
            continue
        everywhere = np.ones(len(own), bool)
        trees = questions.choosing(pieces, np.array(fits).T, everywhere, excluded)
        for found in sorted(trees, key=lambda tree: bits_in(tree.formula)):
            rule, length = _rule(field, found.formula), bits_in(found.formula)
            # A long tree that still gets rows wrong only approximates the label, so refuse it.
            is_sound = length <= _SHORT or bool(rule.holds(sample.records).all())
            # With a case for each value of a parent's column, it only tells the parents apart.
            is_sound &= not all(
                own in facts.joined and facts.distinct(own) <= len(pieces)
                for own in rule.fields[1:]
            )
            if found.has_threshold and is_sound and bits >= _MARGIN * length:
                yield rule, found.rivals


def _rule(field: Field, expr: Expr) -> Rule:
    text = f"{field.name} = {shown(expr, field)}"
    fields = field, *names_in(expr)
    return Rule(Family.LABEL, call("is", Column(field), expr), fields, text, field, {field: expr})


def _same_word(sample: Sample, source: Field, field: Field) -> Lookup | None:
    """Each field numbers its words in its own way."""
    theirs, ours = (sample.facts.counts(side)[0] for side in (source, field))
    numbers = {field.show(number): number for number in ours}
    same = np.array([numbers.get(source.show(number), np.nan) for number in theirs])
    if not present(same).any():
        return None
    return Lookup((Column(source),), (theirs,), np.arange(len(theirs)), same)
