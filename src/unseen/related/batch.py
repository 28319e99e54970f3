"""A batch is some copies of the real links, with new cells in every row.

The real rows obey every rule, so a row that cannot be made to fit can always ask its neighbours to
go back towards their templates.
"""

from collections.abc import Mapping, Sequence
from operator import is_

import numpy as np

from unseen.expressions.arrays import Array
from unseen.related.database_rules import DatabaseRules
from unseen.related.draft import CAREFUL, Draft, Spent
from unseen.related.givens import Given, Total
from unseen.related.maker import Maker
from unseen.related.table_rules import sources_of
from unseen.related.tables import Cells, Link, Rows

_ROUNDS = 16
_MOSTLY = 0.5  # of a table's rows

Copy = Mapping[str, Array]
"""For each table, the real rows that serve as templates."""


class Batch:
    """`standing` has a row for each template of the tables that do not grow."""

    def __init__(
        self,
        rules: DatabaseRules,
        makers: Mapping[str, Maker],
        standing: Mapping[str, Cells],
        copies: Sequence[Copy],
        first: int,
        rng: np.random.Generator,
    ) -> None:
        real, self._rules = rules.real.rows, rules
        self.rows = Rows(dict(standing), dict(real.sizes), {})
        self.drafts: dict[str, Draft] = {}
        templates = {name: np.concatenate([copy[name] for copy in copies]) for name in makers}
        for name, own in templates.items():
            self.rows.cells[name] = {one: cells[own] for one, cells in real.cells[name].items()}
            self.rows.sizes[name] = len(own)
        for link in (one for one in real.parents if one.child in makers):
            self.rows.parents[link] = _copied_link(real, link, copies, link.parent in makers)
        for name, maker in makers.items():
            numbers = np.repeat(
                first + np.arange(len(copies)), [len(copy[name]) for copy in copies]
            )
            self.drafts[name] = Draft(maker, self.rows, templates[name], numbers, standing, rng)

    def settled(self, missing: Mapping[str, Array]) -> dict[str, Array]:
        """For each table, which rows are kept. `missing` marks standing rows that are not there."""
        drafts = self.drafts
        for turn in range(_ROUNDS):
            before = [cells for name in drafts for cells in self.rows.cells[name].values()]
            failures = {name: draft.settle() for name, draft in drafts.items()}
            after = (cells for name in drafts for cells in self.rows.cells[name].values())
            if not any(map(len, failures.values())) and all(map(is_, before, after)):
                break
            for name, places in failures.items() if turn < _ROUNDS - 2 else ():
                if len(places):
                    self._blame(drafts[name], places)
        lost = {name: draft.unsettled() for name, draft in drafts.items()}
        for name, marks in lost.items():
            if marks.sum() > _MOSTLY * len(marks):
                raise Spent(name, "few new rows keep its rules and checks")
        links = [link for link in self.rows.parents if link.parent in {*lost, *missing}]
        vital = [link for link in links if link.parent in drafts and self._rules.is_vital(link)]
        self.rows.spread(lost | dict(missing), up=vital, down=links)
        return {name: ~marks for name, marks in lost.items()}

    def _blame(self, draft: Draft, places: Array) -> None:
        """Each failure reaches one link further, and the last ones restore the templates."""
        draft.blame[places] += 1
        obstructed = np.zeros(len(places), bool)
        for given, marks in draft.obstacles(places).items():
            obstructed |= marks
            for reach in np.unique(draft.blame[places[marks]]).tolist():
                some = places[marks & (draft.blame[places] == reach)]
                self._remake(given, some, reach if reach < CAREFUL else len(self.drafts), reach)
        hopeless = draft.blame[places] > (0 if draft.clashes else CAREFUL)
        draft.abandoned[places[hopeless & ~obstructed]] = True
        draft.steady_families(places)

    def _remake(self, given: Given, places: Array, reach: int, blame: int) -> None:
        """The rows that a given of these rows comes from, and in turn those that theirs do."""
        if isinstance(given, Total):
            places = np.flatnonzero(np.isin(given.owners(self.rows), places))
        for source in sources_of(given):
            theirs = places
            for link in source.path:
                theirs = np.unique(
                    self.rows.parents.get(link, np.full(1, -1)).take(theirs, mode="clip")
                )
                theirs = theirs[theirs >= 0]
            if not (draft := self.drafts.get(source.profile.table)) or not len(theirs):
                continue
            draft.pending[theirs] |= draft.blame[theirs] < CAREFUL
            draft.blame[theirs] = np.maximum(draft.blame[theirs], blame)
            for further in draft.table.behind(source.profile) if reach > 1 else ():
                if self.rows.parents.keys() >= {*further.links}:
                    self._remake(further, theirs, reach - 1, blame)


def _copied_link(real: Rows, link: Link, copies: Sequence[Copy], growing: bool) -> Array:
    parts, start = [], 0
    for copy in copies:
        parents = real.parents[link][copy[link.child]]
        if growing:
            places = np.full(real.sizes[link.parent] + 1, -1)
            places[copy[link.parent]] = start + np.arange(len(copy[link.parent]))
            parents, start = places[parents], start + len(copy[link.parent])
        parts.append(parents)
    return np.concatenate(parts)
