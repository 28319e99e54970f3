"""The columns that each table can reach by its foreign keys, and which of them are of use."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.learning.related import choosing
from unseen.model.related.joins import FORMS, Source, Total
from unseen.model.related.tables import RelatedTables
from unseen.tables.dataset import ForeignKey
from unseen.tables.naming import is_named_like_a_foreign_key
from unseen.tables.profile import Profile
from unseen.tables.table import NULL

_USUALLY, _SAMPLED = 0.6, 500  # the share of a sample in which a cell must repeat its parent's
_CODE = 8  # digits, at least
_COPIES = 4  # rows that must agree before a column is taken for a copy of another
_NUMBERED = 10  # the fewest parents from which a column can be seen to number them
_REPEATING = 0.9  # ids repeat if less than this share of them are distinct
_MOST_JOINED, _MOST_FAR = 24, 120  # columns that are joined, and distant ones that are tried
_FARTHEST = 4  # foreign keys, by which a column may still be joined
_MOST_LISTED = 50  # rows of a fixed list, up to which its key is a category


class Sources(RelatedTables):
    def own(self, table: str) -> list[Source]:
        """The columns that say something of a row, as its ids and foreign keys do not."""
        schema = self.schemas[table]
        linking = {name for foreign_key in schema.foreign_keys for name in foreign_key.columns}
        return [
            Source(profile)
            for name, profile in self.profiles[table].items()
            if name not in linking and (name,) not in schema.keys and not profile.is_serial
            if name not in self.numbering_parents[table]
        ]

    @cached_property
    def numbering_parents(self) -> dict[str, list[str]]:
        """By table, the columns that give each parent a number of its own, as a tree's id does."""
        found: dict[str, list[str]] = {name: [] for name in self.schemas}
        for foreign_key in self.foreign_keys:
            parents, linking = (
                self.rows.parents[foreign_key],
                self.schemas[foreign_key.child].foreign_keys,
            )
            count = len(np.unique(parents))
            for name, one in self.profiles[foreign_key.child].items():
                if _NUMBERED <= one.distinct == count <= len(parents) / 2 and one.is_dense:
                    is_own = all(name not in other.columns for other in linking)
                    is_alike = len({*zip(parents.tolist(), one.cells, strict=True)}) == count
                    theirs = (
                        self.rows.of_parent(foreign_key, own)
                        for own in self.profiles[foreign_key.parent]
                    )
                    if is_own and is_alike and not any((own == one.cells).all() for own in theirs):
                        found[foreign_key.child].append(name)
        return found

    def refers_elsewhere(self, profile: Profile) -> bool:
        """Whether it seems to hold the ids of a table that is not here, so that none may be new."""
        keyed = {name for key in self.schemas[profile.table].keys for name in key}
        if profile.name in {*keyed, *self.numbering_parents[profile.table]}:
            return False
        repeats = profile.is_number and profile.distinct < _REPEATING * present(profile.real).sum()
        return bool(repeats) and is_named_like_a_foreign_key(profile.name)

    def paths(self, table: str, most: int = 2) -> list[tuple[ForeignKey, ...]]:
        """The paths of foreign keys to its ancestors, the nearest first."""
        foreign_keys = [
            foreign_key
            for foreign_key in self.schemas[table].foreign_keys
            if (self.rows.parents[foreign_key] >= 0).any()
        ]
        paths: list[tuple[ForeignKey, ...]] = [(foreign_key,) for foreign_key in foreign_keys]
        for length in range(1, most):
            reached = {table, *(path[-1].parent for path in paths)}
            paths += [
                (*path, above)
                for path in paths
                if len(path) == length and path[0].parent != table
                for above in self.schemas[path[-1].parent].foreign_keys
                if above.parent not in reached
            ]
        return paths[: len(foreign_keys) + _MOST_FAR]

    def inherited(self, table: str, linking: Collection[str]) -> dict[str, Source]:
        """The columns that repeat an ancestor's. A quantity that does is left to the formulas.

        Names and addresses need only do so in most rows, as where some orders go to a friend.
        """
        found: dict[str, Source] = {}
        usual: dict[str, Source] = {}
        # What others refer to is the row's own, and so is an id that happens to keep step.
        keys = {
            name
            for foreign_key in self.foreign_keys
            if foreign_key.parent == table
            for name in foreign_key.key
        }
        free = [
            name
            for name, profile in self.profiles[table].items()
            if name not in {*linking, *keys}
            and not (profile.is_serial and (name,) in self.schemas[table].keys)
        ]
        keyed = {name for key in self.schemas[table].keys for name in key}
        for path in self.paths(table):
            linked = self.rows.parents[path[0]] >= 0
            amounts = {
                source.profile
                for source in self.own(path[-1].parent)
                if source.profile.quantity and not _is_a_code(source.profile)
            }
            for name, profile in self.profiles[path[-1].parent].items():
                if profile not in amounts and path[0].parent != table and linked.sum() >= _COPIES:
                    theirs = (source := self.at(path, name)).cells(self.rows)[linked]
                    for own in free:
                        if _are_copies(ours := self.rows.cells[table][own][linked], theirs):
                            # Of two that are alike, the one of the same name is meant.
                            if own not in found or own == name != found[own].profile.name:
                                found[own] = source
                        elif (
                            own not in keyed
                            and _are_mostly_copies(ours, theirs)
                            and _is_free_text(profile)
                        ):
                            usual.setdefault(own, source)
        return usual | found

    def agreeing(self, table: str) -> Iterator[tuple[Source, Source]]:
        """Words that a row's parents share, or that it shares with a parent of its own kind."""
        paths = [path for path in self.paths(table) if len(path) <= 1]
        if any(path[0].parent == table for path in paths):
            paths.append(())  # the row itself
        sources = [
            self.at(path, source.profile.name) if path else source
            for path in paths
            for source in self.own(path[0].parent if path else table)
            if not source.profile.quantity
        ]
        cells = [source.cells(self.rows) for source in sources]
        for at, one in enumerate(sources):
            for other, theirs in zip(sources[at + 1 :], cells[at + 1 :], strict=True):
                if one.path != other.path and (other.path or one.foreign_key.parent == table):
                    linked = np.all(
                        [self._has(foreign_key) for foreign_key in one.path + other.path], axis=0
                    )
                    if _are_copies(cells[at][linked], theirs[linked]):
                        yield one, other

    def from_parents(
        self,
        table: str,
        own: Sequence[Array],
        fixed: Collection[str],
        unusable: Collection[Profile],
    ) -> list[Source]:
        """The ancestors' quantities and categories that are worth joining, less the `unusable`."""
        near, far = list[Source](), dict[Source, Array]()
        for path in self.paths(table, _FARTHEST):
            last = path[-1]
            is_list = last.parent in fixed and self.rows.sizes[last.parent] <= _MOST_LISTED
            if is_list and len(last.key) == 1 and len(path) <= 2:
                near.append(self.at(path, last.key[0], whole=True))
            for profile in (source.profile for source in self.own(last.parent)):
                source = self.at(path, profile.name)
                if profile in unusable or profile.distinct < 2 or profile.is_bookkeeping:
                    continue
                if len(path) <= 1 and (profile.quantity or profile.is_category):
                    near.append(source)
                elif (
                    len(path) > 1
                    and profile.is_date
                    and not (len(path) > 2 or self._has_date(path[0].parent))
                ):
                    near.append(source)  # it is the nearest date on this path
                elif len(path) > 1 and profile.quantity and len(far) < _MOST_FAR:
                    far[source] = source.values(self.rows)
        near.sort(
            key=lambda source: (len(source.path), not source.profile.quantity or source.whole)
        )
        return [*self._of_use(own, far, near), *near][:_MOST_JOINED]

    def _of_use(
        self, own: Sequence[Array], far: Mapping[Source, Array], near: Sequence[Source]
    ) -> list[Source]:
        """Those of the `far` columns that explain what the `near` ones do not."""
        known = {
            source: source.values(self.rows)
            for source in near
            if source.profile.quantity and not source.whole
        }
        numbers = {source: values for source, values in far.items() if source.profile.is_number}
        near_numbers = (values for source, values in known.items() if source.profile.is_number)
        chosen = choosing.telling([*own, *near_numbers], numbers) if numbers else []
        rest = {source: values for source, values in far.items() if source not in chosen}
        chosen += choosing.bearing_on(own, rest, [*known.values(), *map(far.__getitem__, chosen)])
        # A date that follows an ancestor's start may well be bound by its end too.
        dated = {source.path for source in chosen if source.profile.is_date}
        dates = (source for source in far if source.profile.is_date and source.path in dated)
        return list(dict.fromkeys([*chosen, *dates]))

    def _has_date(self, table: str) -> bool:
        return any(source.profile.is_date for source in self.own(table))

    def passed_down(self, foreign_key: ForeignKey) -> list[Profile]:
        """The parent's numbers from which each child computes one of its own."""
        child = [source for source in self.own(foreign_key.child) if source.profile.is_number]
        offered = (
            self.at((foreign_key,), source.profile.name) for source in self.own(foreign_key.parent)
        )
        return [
            source.profile
            for source in choosing.telling(
                [source.values(self.rows) for source in child if source.profile.distinct > 1],
                {
                    source: source.values(self.rows)
                    for source in offered
                    if source.profile.is_number
                },
                [
                    FORMS[form](source.profile.real)
                    for source in child
                    for form in choosing.rate_forms(source)
                ],
            )
        ]

    def totals(self, foreign_key: ForeignKey) -> list[Total]:
        """The possible totals over the children, and sums over the grandchildren."""
        below = [
            other
            for other in self.foreign_keys
            if other.parent == foreign_key.child != other.child != foreign_key.parent
        ]
        further = (
            self.through(foreign_key, total)
            for through in below
            if foreign_key.child != foreign_key.parent
            for total in [Total(through, self.child_labels(through)), *self._totals(through)]
            if total.way in ("sum", "count") and not total.where
        )
        return [*self._totals(foreign_key), *further]

    def _totals(self, foreign_key: ForeignKey) -> list[Total]:
        others = [
            self.at(path, source.profile.name)
            for path in self.paths(foreign_key.child)
            if path != (foreign_key,) and len(path) <= 1 and foreign_key.child != foreign_key.parent
            for source in self.own(path[0].parent)
        ]
        labels = self.child_labels(foreign_key)
        return list(choosing.totals_over(foreign_key, labels, self.own(foreign_key.child), others))

    def _has(self, foreign_key: ForeignKey) -> Array:
        return self.rows.parents[foreign_key] >= 0


def _are_copies(one: Array, other: Array) -> bool:
    if len(one) < _COPIES or (one[:_COPIES] != other[:_COPIES]).any() or (one != other).any():
        return False
    _, counts = np.unique(one[: 1 << 12], return_counts=True)
    return bool(counts.sum() - counts.max() >= _COPIES - 1)


def _are_mostly_copies(one: Array, other: Array) -> bool:
    step = 1 + len(one) // _SAMPLED
    same = one[::step][one[::step] == other[::step]]
    return len(same) >= _USUALLY * len(one[::step]) and len({*same}) > _NUMBERED


def _is_free_text(profile: Profile) -> bool:
    """Text such as an address. Rules never join it, so only inheriting keeps a child's copy."""
    return _is_a_code(profile) or not (profile.is_category or profile.is_serial or profile.quantity)


def _is_a_code(profile: Profile) -> bool:
    """Digits that name a thing, as a bar code does."""
    cells = [cell for cell in profile.cells.tolist() if cell != NULL]
    codes = {cell for cell in cells if cell.isdigit() and len(cell) >= _CODE}
    return len(codes) > _REPEATING * len(cells)
