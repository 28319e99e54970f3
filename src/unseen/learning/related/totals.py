"""The totals over its children that one table joins.

Children have too many possible totals to join them all, so least squares first picks those that
explain some column.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.learning.related import choosing
from unseen.learning.related.sources import Sources
from unseen.model.related.joins import Source, Total
from unseen.tables.dataset import ForeignKey
from unseen.tables.profile import Profile

_FEW_ROWS = 20
_MOST_CAPS = 4  # totals that are joined only because some column bounds them


def totals_of(
    real: Sources, table: str, quantities: Mapping[Profile, Array], from_parents: Sequence[Source]
) -> tuple[list[Total], set[ForeignKey]]:
    """Each count that varies, and the totals that the table's own `quantities` record or cap.

    Also returns the foreign keys of those totals, whose children are right only as a whole.
    """
    rows, found = real.rows, list[Total]()
    if rows.sizes[table] < _FEW_ROWS:  # among so few, a flag follows some total by chance
        quantities = {own: values for own, values in quantities.items() if own.distinct > 2}
    known = [
        source.values(rows)
        for source in from_parents
        if source.profile.is_number and not source.whole
    ]
    foreign_keys = [
        foreign_key
        for foreign_key in real.foreign_keys
        if foreign_key.parent == table
        and foreign_key.child not in real.skipped
        and rows.child_counts(foreign_key).any()
    ]
    plain: dict[Total, Array] = {}
    results = dict(quantities)
    for foreign_key in foreign_keys:
        # A parent's price that each line uses also equals their total over their quantity. It
        # is an input, so seek no formula for it.
        inputs = real.passed_down(foreign_key) if quantities else []
        results = {profile: values for profile, values in results.items() if profile not in inputs}
        own = [values for profile, values in quantities.items() if profile not in inputs]
        totals = [
            Total(foreign_key, real.child_labels(foreign_key)),
            *(real.totals(foreign_key) if own else ()),
        ]
        offered = {
            total: total.values(rows)
            for total in totals
            if not any(own.child in real.skipped for own in total.foreign_keys)
        }
        plain |= {total: values for total, values in offered.items() if total.is_plain}
        found += choosing.recorded(rows, own, offered, known)
    # A balance adds the children of one foreign key and subtracts another's.
    if len(foreign_keys) > 1 and not found:
        found += choosing.telling([*results.values()], plain, known)
    totalled = {foreign_key for total in found for foreign_key in total.foreign_keys}
    caps = [
        total
        for total, values in plain.items()
        if not totalled >= {*total.foreign_keys} and choosing.bounded([*results.values()], values)
    ]
    totalled.update(
        foreign_key for total in caps[:_MOST_CAPS] for foreign_key in total.foreign_keys
    )
    counts = (
        total
        for total, values in plain.items()
        if not (total.factors or total.through) and np.ptp(values)
    )
    return list(dict.fromkeys([*counts, *found, *caps[:_MOST_CAPS]])), totalled
