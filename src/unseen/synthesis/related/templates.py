"""Which real rows give their shape to the new ones, and in which order those get their ids."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.database import DatabaseModel
from unseen.model.related.table import RelatedTable
from unseen.synthesis.related.links import relinked
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows, by_depth

Templates = Mapping[str, Array]
"""For each table, the real rows that serve as templates."""


class Copy(NamedTuple):
    templates: Templates
    parents: Mapping[ForeignKey, Array] = {}
    """For the real children, the templates of their parents, where those are not the real ones."""


class Families:
    def __init__(self, rules: DatabaseModel, growing: Collection[str], rng: np.random.Generator):
        self._rules, self._rng, real = rules, rng, rules.real.rows
        self._tables = [rules.tables[name] for name in growing]
        self._kept = {
            name: rules.kept.get(name, np.zeros(real.sizes[name], bool)) for name in growing
        }
        # A kept row is written once and shared by all, so each of its children starts a family.
        self._parents = {
            key: np.where(np.append(self._kept[key.parent], True)[parents], -1, parents)
            for key in rules.real.foreign_keys
            if {key.child, key.parent} <= {*growing}
            for parents in [real.parents[key]]
        }

    def copy(
        self,
        shares: Mapping[str, float],
        following: Collection[str],
        limits: Mapping[str, int],
        finished: Mapping[str, Array],
        with_kept_rows: bool,
    ) -> Copy:
        """That share of each table's rows, with their families and what they refer to.

        The tables that are `following` take the rows of their owners. None passes its limit. The
        `finished` ones get no rows, and have new ones for these templates already.
        """
        chosen = {table.name: self._some(table, shares[table.name]) for table in self._tables}
        for table in (table for table in self._tables if table.name in following):
            if (owner := table.owner) and shares[owner.parent]:
                parents, own = self._parents[owner], chosen[table.name]
                chosen[table.name] = np.where(parents < 0, own, chosen[owner.parent][parents])
        for name, kept in self._kept.items():
            chosen[name][kept] = with_kept_rows
        links = [
            key for key in self._parents if finished.keys().isdisjoint([key.child, key.parent])
        ]
        up = [key for key in links if key.parent not in limits or not self._may_relink(key)]
        drawn = {name: own.copy() for name, own in chosen.items()}
        Rows({}, {}, self._parents).spread(chosen, up, filter(self._rules.is_family, links))
        for name, kept in self._kept.items():
            chosen[name][kept] = with_kept_rows
        chosen |= {name: own.copy() for name, own in finished.items()}
        for name, limit in limits.items():
            if name not in finished:
                self._trim(name, chosen, drawn[name], limit)
        relinked = self._relinked(chosen, finished, limits) if limits or finished else {}
        ranks: dict[str, Array] = {}
        for table in self._tables:
            ranks[table.name] = self._shuffled(table, ranks).argsort()
        orders = {name: own.argsort() for name, own in ranks.items() if name not in finished}
        return Copy({name: own[chosen[name][own]] for name, own in orders.items()}, relinked)

    def _may_relink(self, key: ForeignKey) -> bool:
        """Whether a child could have another parent by it."""
        table = self._rules.tables[key.child]
        is_own = key == table.owner or key.child == key.parent or key in table.ruled_foreign_keys
        return not is_own and self._rules.real.rows.child_counts(key).max() > 1

    def _trim(self, name: str, chosen: dict[str, Array], drawn: Array, limit: int) -> None:
        """The last rows go: those low in a tree, then those that were only referred to."""
        table, places = self._rules.tables[name], np.flatnonzero(chosen[name] & ~self._kept[name])
        order = [self._rng.random(table.size), ~drawn]
        if (owner := table.owner) in self._parents and owner and self._rules.is_family(owner):
            # Whole families stay, and of the last one its first rows.
            family = self._rng.random(self._rules.real.rows.sizes[owner.parent])[
                self._parents[owner]
            ]
            order = [table.series.ranks if table.series else np.arange(table.size), family]
        for key in (key for key in self._parents if key.child == key.parent == name):
            order.append(depths := np.zeros(table.size, int))
            for depth, generation in enumerate(by_depth(self._parents[key])):
                depths[generation] = depth
        chosen[name][places[np.lexsort([own[places] for own in order])][limit:]] = False

    def _relinked(
        self, chosen: dict[str, Array], finished: Collection[str], limits: Collection[str]
    ) -> dict[ForeignKey, Array]:
        """A row whose parent is left out gets another, or is left out too."""
        keys = [key for key in self._parents if key.child not in finished]
        found: dict[ForeignKey, Array] = {}
        left_out = -1
        while (count := sum(int((~own).sum()) for own in chosen.values())) > left_out:
            left_out = count
            for key in keys:
                real, there = (
                    self._rules.real.rows.parents[key],
                    chosen[key.parent] | self._kept[key.parent],
                )
                parents, rows = found.get(key, real), chosen[key.child]
                if (lacking := rows & ~np.append(there, True)[parents]).any() and self._may_relink(
                    key
                ):
                    found[key] = parents = relinked(
                        self._rules, key, parents, lacking, there, self._rng
                    )
                rows &= np.append(there, True)[parents] | self._kept[key.child]
                if self._rules.is_family(key) and key.parent not in {*finished, *limits, key.child}:
                    counts = np.bincount(parents[rows & (parents >= 0)], minlength=len(there))
                    is_childless = self._rules.real.rows.child_counts(key) == 0
                    chosen[key.parent] &= (counts > 0) | is_childless | self._kept[key.parent]
        return found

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
