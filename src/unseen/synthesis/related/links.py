"""New links to the rows that families share, such as products.

With the real links, the set of films that a new viewer has seen would be a real viewer's. So rows
exchange their parents, wherever those agree in all that a rule reads of them.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import Source, Total, sources_of
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import LISTS, Rule
from unseen.synthesis.related.holding import held_columns
from unseen.synthesis.sampling.donors import Pools
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile

_AGREEING = 0.9  # of the rows, for which two paths of foreign keys lead to the same row
_EXPECTED = 3  # such rows, which chance would give, for none to be a rule
_PASSES, _TRIES = 2, 12

Path = tuple[ForeignKey, ...]


@dataclass(frozen=True, eq=False)
class SharedLink:
    foreign_key: ForeignKey
    classes: Array
    """For each real row, a number that it shares with those whose parent it could have."""
    beside: list[ForeignKey]
    """The table's other foreign keys with which no real row repeats it."""

    def exchange(
        self, rows: Rows, templates: Array, copies: Array, rng: np.random.Generator
    ) -> None:
        """Each parent keeps its number of children."""
        parents = rows.parents[self.foreign_key].tolist()
        classes = self.classes[templates] + copies * len(self.classes)
        others = [rows.parents[key].tolist() for key in self.beside]
        pairs = [set(zip(own, parents, strict=True)) for own in others]
        for _ in range(_PASSES):
            order = np.lexsort((rng.random(len(classes)), classes))
            ones, twos = order[:-1:2], order[1::2]
            are_alike = classes[ones] == classes[twos]
            for one, two in zip(ones[are_alike].tolist(), twos[are_alike].tolist(), strict=True):
                first, second = parents[one], parents[two]
                sides = list(zip(others, pairs, strict=True))
                if any({(own[one], second), (own[two], first)} & used for own, used in sides):
                    continue
                for own, used in sides:
                    used -= {(own[one], first), (own[two], second)}
                    used |= {(own[one], second), (own[two], first)}
                parents[one], parents[two] = second, first
        rows.parents[self.foreign_key] = np.array(parents, int)


def shared_links(rules: DatabaseModel, growing: Collection[str]) -> list[SharedLink]:
    linked = [path for name in growing for path in _linked_paths(rules.tables[name])]
    found, held = [], held_columns(rules.tables.values(), rules.fixed)
    for table in (rules.tables[name] for name in growing):
        for key in (key for key in table.foreign_keys if _is_free(rules, table, key)):
            ends = [path[path.index(key) :] for path in linked if key in path]
            found.append(SharedLink(key, _classes(rules, key, ends, held), _beside(table, key)))
    return found


def relinked(
    rules: DatabaseModel,
    key: ForeignKey,
    parents: Array,
    lacking: Array,
    there: Array,
    rng: np.random.Generator,
) -> Array:
    """The `lacking` children get parents that are `there`, wherever one leads to the same rows."""
    rows, parents = rules.real.rows, parents.copy()
    paths = (
        path for table in rules.tables.values() for path in _linked_paths(table) if key in path
    )
    ends = [_reached(rows, path[path.index(key) + 1 :], len(there)) for path in paths]
    classes = np.unique([there * 0, *ends], axis=1, return_inverse=True)[1].ravel()
    pools = Pools(np.flatnonzero(there), classes[there], classes.max() + 1)
    others = [rows.parents[own] for own in _beside(rules.tables[key.child], key)]
    places = np.flatnonzero(lacking & np.isin(classes, classes[there])[parents])
    for _ in range(_TRIES):
        if not len(places):
            break
        drawn, is_free = pools.picked(classes[parents[places]], rng), np.ones(len(places), bool)
        for own in others:  # no two rows may come to have the same pair of parents
            pairs = own[places] * len(there) + drawn
            is_free &= ~np.isin(pairs, own * len(there) + parents)
            is_free &= np.isin(np.arange(len(pairs)), np.unique(pairs, return_index=True)[1])
        parents[places[is_free]], places = drawn[is_free], places[~is_free]
    return parents


def _is_free(rules: DatabaseModel, table: RelatedTable, key: ForeignKey) -> bool:
    """Whether a row could have another parent by it, and stay in its family."""
    others = [other for other in table.foreign_keys if other != key]
    is_entangled = any(
        other.parent == key.parent or {*other.columns, *(other.when or ())[:1]} & {*key.columns}
        for other in others
    )
    linking = {name for other in table.foreign_keys for name in other.columns}
    keys = [own for own in [*table.keys.drawn, *table.schema.partial_keys] if key.columns[0] in own]
    is_keyed = any(own in table.keys.declared and not linking >= {*own} for own in keys)
    parent = rules.tables.get(key.parent)
    totals = (join for join in parent.joins if isinstance(join, Total)) if parent else ()
    return bool(table.owner) and not (
        key == table.owner
        or key.when
        or key.parent == key.child
        or is_entangled
        or is_keyed
        or key.columns[0] in table.schema.frozen
        or rules.is_vital(key)
        or any(total.foreign_key == key and total.way != "count" for total in totals)
    )


def _classes(
    rules: DatabaseModel, key: ForeignKey, ends: Collection[Path], held: Collection[Profile]
) -> Array:
    """`ends` are paths that begin with the key, and must lead to the same rows as before."""
    rows, table = rules.real.rows, rules.tables[key.child]
    kept = [rules.kept.get(key.child), rules.kept.get(key.parent)]
    parts = [rows.parents[key] < 0, *(_reached(rows, path) for path in ends)]
    parts += [np.arange(1, table.size + 1) * kept[0]] if kept[0] is not None else []
    readers = (own for own in rules.tables.values() if own is table or key in _followed(own))
    for source in (own for other in readers for own in _read_by(rules, other, key, held)):
        if key in source.path:
            rest = Source(source.profile, source.path[source.path.index(key) :])
            parts.append(numbered_cells(rest.cells(rows)))
    return np.unique(np.array(parts, int), axis=1, return_inverse=True)[1].ravel()


def _followed(table: RelatedTable) -> set[ForeignKey]:
    joins = [
        *table.joins,
        *table.inherited.values(),
        *(own for two in table.agreeing for own in two),
    ]
    return {key for join in joins for source in sources_of(join) for key in source.path}


def _read_by(
    rules: DatabaseModel, table: RelatedTable, link: ForeignKey, held: Collection[Profile]
) -> Iterator[Source]:
    """The other rows' cells that it must fit, and cannot just be computed from."""
    plan, forms = table.plan, {column.form for column in table.own.values()}

    def binds(rule: Rule) -> bool:
        inputs = plan.needed_for(rule.bases) - plan.solved - forms
        goes_along = not table.own_in(inputs) and all(
            isinstance(join, Source) and join.foreign_key == link for join in table.joins_in(inputs)
        )
        # A soft rule about a copied parent does not pin the link, or no link could be exchanged.
        is_drawn = rule in plan.formulas or (rule.soft and link.parent in rules.fixed)
        return not goes_along and (rule.family in LISTS or not is_drawn)

    # A held column keeps its real cell, so the joined columns that it depends on must not change.
    kept = (own for own in table.profiles.values() if own in held)
    yield from (own for one in kept for join in table.behind(one) for own in sources_of(join))
    for key in table.foreign_keys if table.mends.ties else ():
        parent = rules.tables.get(key.parent)
        tied = (name for tie in parent.mends.ties for name in tie) if parent else ()
        yield from (table.real.at((key,), name) for name in tied)
    binding = (rule for rule in table.book.active if len(rule.columns) > 1 and binds(rule))
    bases = [base for rule in binding for base in rule.bases]
    bases += (base for tie in table.ties for column in tie.columns for base in column.bases)
    yield from (own for join in table.joins_in(bases) for own in sources_of(join))
    yield from (own for pair in table.agreeing for own in pair)
    yield from (own for own in table.joins if isinstance(own, Source) and table.real.unused(own)
                and own.profile.is_category)  # fmt: skip
    yield from (own for name, own in table.inherited.items() if table.departing[name].any())


def _linked_paths(table: RelatedTable) -> Iterator[Path]:
    """Those that lead to one row, as to an order's buyer, or never do, as to seller and bidder."""
    schemas, rows = table.real.schemas, table.real.rows
    paths: list[Path] = [(key,) for key in table.foreign_keys]
    for length in 1, 2:
        last = [path for path in paths if len(path) == length]
        paths += [(*path, key) for path in last for key in schemas[path[-1].parent].foreign_keys]
    for one, other in combinations([(), *paths], 2):
        if (one[-1].parent if one else table.name) == other[-1].parent and one[:1] != other[:1]:
            first, second = _reached(rows, one, table.size), _reached(rows, other)
            both = (first >= 0) & (second >= 0)
            if both.any() and _is_no_chance(first[both], second[both]):
                yield from (one, other)


def _is_no_chance(first: Array, second: Array) -> bool:
    size, same = max(first.max(), second.max()) + 1, int((first == second).sum())
    expected = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size) / len(first)
    return same >= _AGREEING * len(first) or (not same and float(expected) >= _EXPECTED)


def _reached(rows: Rows, path: Path, size: int = 0) -> Array:
    places = np.arange(rows.sizes[path[0].child] if path else size)
    for key in path:
        places = np.append(rows.parents[key], -1)[places]
    return places


def _beside(table: RelatedTable, key: ForeignKey) -> list[ForeignKey]:
    parents = table.real.rows.parents
    return [
        other
        for other in table.foreign_keys
        if other != key
        and max(Counter(zip(parents[other], parents[key], strict=True)).values()) == 1
    ]
