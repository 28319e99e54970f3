"""Learning related tables, one after another from parents to children."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from unseen.expressions.arrays import ignoring_overflow
from unseen.findings import Cause, Finding
from unseen.learning.related.growth import Trial, keys_to_grow
from unseen.learning.related.sources import Sources
from unseen.learning.related.table import RelatedLearner
from unseen.model.related.database import DatabaseModel, why_stalled
from unseen.model.related.joins import sources_of
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import Family
from unseen.options import Options
from unseen.progress import Progress, silent
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.profile import Profile


@ignoring_overflow
def learn_database(
    real: Sources,
    options: Mapping[str, Options],
    copied: Mapping[str, Finding],
    scale: float,
    trial: Trial,
    progress: Progress = silent,
    private: bool = False,
    growing: Collection[str] = (),
) -> DatabaseModel:
    """`options` are by table, and the `copied` tables get no new rows.

    If `private`, bounds are stated as round ones. No table in `growing` is a look-up table.
    """
    theirs = filter(is_frameworks_own, real.schemas)
    fixed = {**dict.fromkeys(theirs, Finding(Cause.FRAMEWORK_TABLE)), **copied}
    tables, enough_up_to = dict[str, RelatedTable](), math.inf
    for name in (name for name in real.schemas if real.rows.sizes[name]):
        progress(f"Learning {name}", len(tables), len(real.schemas))
        own = replace(options.get(name, Options()), private=private)
        learnt = partial(RelatedLearner, real, name, tables, fixed, scale, own)
        if (learner := learnt()).series and learner.has_spurious_series:
            del real.rows.parents[learner.series.foreign_key]
            learner = learnt(in_series=False)
        tables[name] = learner.table
        enough_up_to = min(enough_up_to, learner.enough_up_to)
        for profile in _compared_numbers(learner.table):
            if owner := tables.get(profile.table):
                tables[owner.name] = owner.with_keys(owner.keys.without_measure(profile.name))
        if name not in fixed:
            table, may_be_lookup = tables[name], not real.is_split and name not in growing
            why = why_stalled(table, tables.values(), fixed)
            if isinstance(
                found := why or keys_to_grow(table, fixed, may_be_lookup, trial), Finding
            ):
                fixed[name] = found
            else:
                tables[name] = table.with_keys(found)
    model = DatabaseModel(real, tables, fixed, enough_up_to)
    return replace(model, fixed=model.stalled(fixed))


def _compared_numbers(table: RelatedTable) -> list[Profile]:
    """The numeric columns, own or joined, that a rule compares or computes. None is an id."""
    families = Family.FORMULA, Family.ORDER, Family.GAP
    bases = [base for rule in table.book.active if rule.family in families for base in rule.bases]
    joined = (source.profile for join in table.joins_in(bases) for source in sources_of(join))
    return [profile for profile in [*table.own_in(bases), *joined] if profile.is_plain_number]
