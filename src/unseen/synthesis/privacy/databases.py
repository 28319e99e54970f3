"""The masks of related tables."""

from collections.abc import Mapping

import numpy as np

from unseen.model.related.database import DatabaseModel
from unseen.options import Options
from unseen.synthesis.privacy.masks import Mask
from unseen.tables.dataset import place_named
from unseen.tables.frameworks import is_frameworks_own


def masks_of(rules: DatabaseModel, options: Options) -> dict[str, Mask]:
    """A column that refers to a masked one, or repeats it, is masked alike."""
    real = rules.real
    own = [(place_named(name, list(real.schemas.values())), kind) for name, kind in options.masked]
    masks = {}
    for table, cells in real.rows.cells.items():
        wanted = {column: kind for (name, column), kind in own if name == table}
        columns = {name: column.tolist() for name, column in cells.items()}
        masks[table] = Mask.of(
            table, columns, wanted, options.private and not is_frameworks_own(table)
        )
    # A random id looks like a token, but one that other rows refer to is no secret.
    chosen = {place for place, _ in own}
    for table, column in {
        (foreign_key.parent, name) for foreign_key in real.foreign_keys for name in foreign_key.key
    } - chosen:
        if masks[table].kinds.get(column) == "password" and column.casefold() == "id":
            del masks[table].kinds[column]
    for name, learnt in rules.tables.items():
        sources = {
            column: (source.profile.table, source.profile.name)
            for column, source in learnt.inherited.items()
        }
        sources |= {
            column: (foreign_key.parent, key)
            for foreign_key in learnt.foreign_keys
            for column, key in zip(foreign_key.columns, foreign_key.key, strict=True)
        }
        for column, (parent, theirs) in sources.items():
            if not np.any(learnt.departing.get(column, False)):
                masks[name].kinds.pop(column, None)
            if kind := masks[parent].kinds.get(theirs):
                masks[name].kinds[column] = kind
    return masks


def kinds_of(masks: Mapping[str, Mask]) -> dict[str, str]:
    return {
        f"{table}.{name}": kind
        for table, mask in masks.items()
        for name, kind in mask.kinds.items()
    }
