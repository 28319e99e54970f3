"""Numbers: a quantity keeps its range and its step."""

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.values import MOST_PLACES
from unseen.learning.facts import Facts
from unseen.model.rules.conditions import in_range
from unseen.tables.encoders.fields import EXACT_DIGITS, QUANTITIES, Field
from unseen.tables.encoders.pieces import Domain

_STEP_SUPPORT = 6  # distinct values; among fewer, only a round step is believed
# Steps that people choose, in the field's smallest unit, such as seconds or cents.
_ROUND_STEPS = 86_400, 3600, 1000, 900, 100, 60, 50, 25, 10, 5


def step_of(of: Field, values: Array, counts: Array, tolerance: int) -> float:
    """The largest that the distinct values keep to, less a few. 0 for a float, which has none."""
    if of.digits > EXACT_DIGITS or np.abs(values).max(initial=0) / of.unit >= 10**EXACT_DIGITS:
        return 0
    if of.places > MOST_PLACES:  # a rule could not test a step exactly
        return of.unit
    units, step = np.round(values / of.unit).astype(np.int64), 1
    for start in range(min(tolerance + 1, len(units))):  # one of these sets has no wrong example
        some = units[start :: tolerance + 1]
        found = int(np.gcd.reduce(some - some[0]))
        if found > step and counts[(units - some[0]) % found > 0].sum() <= tolerance:
            step = found
    if len(units) < _STEP_SUPPORT + 3 * tolerance:
        rounds = (value for value in _ROUND_STEPS if not step % value and not units[0] % value)
        step = next(rounds, 1) if len(units) > 2 else 1
    return round(step * of.unit, of.places)


def learn(facts: Facts) -> None:
    for field in facts.encoder.fields:
        if field.kind in QUANTITIES and not field.is_view:
            (low, high), (values, counts) = facts.span(field), facts.counts(field)
            step = step_of(field, values, counts, facts.tolerance)
            if facts.tolerance and step and low <= high:  # a wrong example must not set the phase
                phases = np.round(values / field.unit) % round(step / field.unit)
                usual = phases == np.median(np.repeat(phases, counts))
                low = float(values[usual & (values >= low)].min(initial=high))
            facts.domains[field] = Domain(low, high, step)
            rule = in_range(field, low, high, step)
            rule.support = int(present(facts.records[field]).sum())
            facts.active.append(rule)
