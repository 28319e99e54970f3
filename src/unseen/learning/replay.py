"""How many of the examples can be trusted as evidence when output may have been appended to them.

Output stays close to the examples, so it repeats their coincidences. Counted as evidence, it would
turn them into rules. But it never goes past a range or brings a new word, and real rows go on doing
both. So the rows up to the last one that did are real, and appending output never moves that point.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.tree import Call, Expr, Lookup, joined, operands, transformed, walk
from unseen.learning.facts import Facts
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.statements import TRUSTED
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind

_ROOMY = 0.5  # a range that is filled less than this would soon be widened by more real rows
# Later rows are taken for our own output, fed back in, only if they pass two tests.
_UNLIKE = 0.25  # each field's distribution is within about this distance of the earlier rows'
_CHANCE = 0.05  # real rows would have less than this chance of setting no new minimum or maximum


def count_of_evidence(facts: Facts, counters: Collection[Field]) -> int | None:
    """How many of the first examples are surely real.

    None if the examples fill every range so densely that real rows would not extend one either.
    """
    records = facts.records
    fields = [
        base
        for column in facts.encoder.own
        for base in column.bases
        if base not in counters and facts.distinct(base)
    ]
    count = max([TRUSTED, *(_last_novelty(field, records[field]) + 1 for field in fields)])
    telling = any(
        _is_roomy(records[field][:count], facts.domains[field].step)
        for field in fields
        if field.kind in QUANTITIES
    )
    return min(count, records.count) if telling else None


def count_before_output(facts: Facts, evidence: int | None) -> int | None:
    """As `count_of_evidence`, but None unless the later rows are many and like the earlier ones.

    Sorted real rows may also stay within the earlier ranges, and must not be taken for output.
    """
    records = facts.records
    if evidence is None or evidence >= records.count:
        return None
    fields = [
        base
        for column in facts.encoder.own
        for base in column.bases
        if base not in facts.unbounded and facts.distinct(base) > 1
    ]
    lone_ends = 0
    for field in fields:
        early, late = np.sort(records[field][:evidence]), np.sort(records[field][evidence:])
        if _distance(early, late) > _UNLIKE + 1 / np.sqrt(min(len(early), len(late))):
            return None
        if field.kind in QUANTITIES:
            counts = np.unique(early[present(early)], return_counts=True)[1]
            lone_ends += int((counts[:1] == 1).sum() + (counts[-1:] == 1).sum())
    # Among real rows, each such end is as likely to be in one row as in another.
    return evidence if (evidence / records.count) ** lone_ends < _CHANCE else None


def rests_on_repeats(rule: Rule) -> bool:
    """Whether it lists what was seen, and became active since that came again and again."""
    only_words = len(rule.fields) == 1 and rule.fields[0].kind in (Kind.WORD, Kind.FLAG)
    return rule.family in (*LISTS, Family.RANGE_BY_CATEGORY) and not only_words


def limited_to(rule: Rule, early: Rule) -> Rule:
    """The rule, cut down to the lists and categories that the earlier examples support."""
    if rule.family not in (Family.GAP, Family.RANGE_BY_CATEGORY):
        return rule
    theirs = {_shape(part): _lookups(part) for part in operands(early.condition, "and")}

    def limited(part: Expr) -> Expr:
        known = [lookup.combinations()[0] for lookup in theirs[_shape(part)]]

        def change(node: Expr) -> Expr:
            if not isinstance(node, Lookup) or node.results is None:
                return node
            kept = np.isin(node.combinations()[0], known[0])
            return replace(node, entries=node.entries[kept], results=node.results[kept])

        return transformed(part, change)

    parts = [
        limited(part) if _lookups(part) else part
        for part in operands(rule.condition, "and")
        if _shape(part) in theirs or not _lookups(part)
    ]
    return replace(rule, condition=joined("and", parts))


def _shape(part: Expr) -> str:
    """Which bound of a rule this is."""
    return part.name if isinstance(part, Call) else "list"


def _lookups(part: Expr) -> list[Lookup]:
    return [node for node in walk(part) if isinstance(node, Lookup)]


def _last_novelty(field: Field, values: Array) -> int:
    """The place of the last value that no output could have had, given those before it."""
    if field.kind in QUANTITIES:
        return int(max(np.nanargmin(values), np.nanargmax(values)))
    if field.kind in (Kind.WORD, Kind.FLAG):
        return int(np.unique(values, return_index=True)[1].max())
    return 0


def _distance(one: Array, other: Array) -> float:
    """The Kolmogorov-Smirnov distance between two sorted samples."""
    points = np.concatenate([one, other])
    below = [own.searchsorted(points, "right") / len(own) for own in (one, other)]
    return float(abs(below[0] - below[1]).max())


def _is_roomy(values: Array, step: float) -> bool:
    distinct = np.unique(values[present(values)])
    return len(distinct) * step < _ROOMY * np.ptp(distinct)
