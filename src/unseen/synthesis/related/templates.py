"""Which real rows give their shape to the new ones, and in which order those get their ids."""

from collections.abc import Collection, Mapping

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.database import DatabaseModel
from unseen.model.related.table import RelatedTable
from unseen.tables.linked import Rows

Templates = Mapping[str, Array]
"""For each table, the real rows that serve as templates."""


class Families:
    def __init__(self, rules: DatabaseModel, growing: Collection[str], rng: np.random.Generator):
        self._rules, self._rng, real = rules, rng, rules.real.rows
        self._tables = [rules.tables[name] for name in growing]
        self._kept = {
            name: rules.kept.get(name, np.zeros(real.sizes[name], bool)) for name in growing
        }
        # A row that is written once is shared, as a look-up table's is, and heads no family.
        self._parents = {
            key: np.where(np.append(self._kept[key.parent], True)[parents], -1, parents)
            for key in rules.real.foreign_keys
            if {key.child, key.parent} <= {*growing}
            for parents in [real.parents[key]]
        }

    def templates(self, share: float, with_kept_rows: bool) -> Templates:
        """For one copy of the source, or for a share of its families and what they refer to."""
        chosen = {table.name: self._some(table, share) for table in self._tables}
        for table in self._tables:
            if (owner := table.owner) in self._parents and owner and owner.parent != table.name:
                parents = self._parents[owner]
                own = chosen[table.name]
                chosen[table.name] = np.where(parents < 0, own, chosen[owner.parent][parents])
        for name, kept in self._kept.items():
            chosen[name][kept] = with_kept_rows
        down = filter(self._rules.is_family, self._parents)
        Rows({}, {}, self._parents).spread(chosen, up=self._parents, down=down)
        for name, kept in self._kept.items():
            chosen[name][kept] = with_kept_rows
        ranks: dict[str, Array] = {}
        for table in self._tables:
            ranks[table.name] = self._shuffled(table, ranks).argsort()
        return {name: (order := own.argsort())[chosen[name][order]] for name, own in ranks.items()}

    def _some(self, table: RelatedTable, share: float) -> Array:
        found: Array = self._rng.permutation(table.size) < round(share * table.size)
        return found

    def _shuffled(self, table: RelatedTable, ranks: Mapping[str, Array]) -> Array:
        """Families change places, so no id leads to its template. Siblings keep their order."""
        counters, owner = table.keys.counters, table.owner
        order = counters[0].real.argsort().argsort() if counters else np.arange(table.size)
        if not table.may_be_shuffled:
            return order.argsort()
        heads = np.arange(table.size)
        for key in (key for key in self._parents if key.child == key.parent == table.name):
            for places in Rows({}, {}, self._parents).generations(key)[1:]:
                heads[places] = heads[self._parents[key][places]]
        places = self._rng.random(table.size)
        if owner in self._parents and owner and owner.parent in ranks:
            theirs, parents = ranks[owner.parent], table.real.rows.parents[owner]
            places = np.where(parents < 0, places * len(theirs), theirs[parents])
        return np.lexsort((order, places[heads]))
