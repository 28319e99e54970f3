"""Rules that one or two examples alone break. Those examples may well be mistakes."""

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.learning.learner import Learner
from unseen.learning.notable import is_calendar, priority
from unseen.learning.worth import is_on_a_layout
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.layout import NEAR_MISS, NEAR_MISS_SUPPORT

_REPEATED = 4  # a lookup counts if it has this many examples for each key


@ignoring_overflow
def near_misses(model: Learner) -> dict[str, Array]:
    """Rules that one or two examples break, with those examples' places."""
    found = {text: rows for text, _, rows in model.encoder.near_misses}
    for column in model.encoder.columns:
        for text, odd in (near for layout in column.layouts.values() for near in layout.near_dates):
            places = [at for at, cell in enumerate(model.records[column.text]) if cell in odd]
            found[f"{column.name or 'the value'} is {text}"] = model.readable[places]
    for column in model.encoder.columns:
        forms, counts = model.counts(column.form)
        filled = forms < len(column.layouts)
        rare = forms[filled & (counts <= NEAR_MISS)]
        odd_rows = np.flatnonzero(np.isin(model.records[column.form], rare))
        # Names have no usual layout: a hyphen in one is no mistake.
        usual = next(iter(column.layouts.values())).pieces if len(odd_rows) else []
        has_format = any(field.kind is not Kind.WORD for piece in usual for field in piece.fields)
        if has_format and len(odd_rows) <= NEAR_MISS and counts[filled].sum() >= NEAR_MISS_SUPPORT:
            found[f"{column.name} has its usual layout"] = model.readable[odd_rows]
    if len(sparse := _sparse_rows(model)):
        found["most cells are filled"] = model.readable[sparse]
    misses = [miss for miss in model.near_misses if _surprises(model, miss[0])]
    covered: set[tuple[frozenset[Field], bytes]] = set()
    for rule, rows in sorted(misses, key=lambda miss: priority(miss[0])):
        if not any(
            rows.tobytes() == same and not bases.isdisjoint(rule.bases) for bases, same in covered
        ):
            covered.add((rule.bases, rows.tobytes()))
            found[str(rule)] = model.readable[rows]
    return found


def _sparse_rows(model: Learner) -> Array:
    """Those that alone leave most columns blank, as a line of units or of totals does."""
    records = model.records
    columns = [column for column in model.encoder.own if column.name and column.layouts]
    blanks = (records[column.form] >= len(column.layouts) for column in columns)
    rare = [blank for blank in blanks if blank.sum() <= NEAR_MISS]
    if not rare or records.count < NEAR_MISS_SUPPORT:
        return np.zeros(0, int)
    return np.flatnonzero(np.sum(rare, axis=0) > max(len(columns) / 2, 1))


def _surprises(model: Learner, rule: Rule) -> bool:
    """Whether the rule holds more often than chance would explain."""
    if any(is_on_a_layout(model, field) for field in rule.fields):
        return False
    if rule.family is Family.CLOCK:
        return bool(np.nanmedian(model.records[rule.fields[0]]) >= 100)
    if rule.family in (Family.CHECK_DIGIT, Family.REAL_DATE):
        return bool(rule.check) or is_calendar(model, rule)
    if all(field.kind is Kind.PART for field in rule.fields):
        return False  # as the months of two dates often agree
    if rule.family is Family.LOOKUP and (
        len(rule.fields) > 2 or rule.support < _REPEATED * rule.looseness
    ):
        return False  # a key that seldom repeats seems to fix every column
    probe = model.shuffled(rule.fields[-1])
    return bool((~rule.holds(probe)).sum() >= max(0.3 * rule.scope(probe).sum(), 15))
