"""A batch is some copies of the real links, with new cells in every row.

The real rows obey every rule, so a row that cannot be made to fit can always ask its neighbours to
go back towards their templates.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from unseen.records.fields import Array
from unseen.related.database_rules import DatabaseRules
from unseen.related.draft import CAREFUL, Draft, Spent
from unseen.related.maker import Maker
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
            if not any(map(len, failures.values())) and all(
                map(lambda a, b: a is b, before, after)
            ):
                break
            for name, places in failures.items() if turn < _ROUNDS - 2 else ():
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
        """First the children that make up its totals, then its owner, then all its parents."""
        table, parents = draft.table, self.rows.parents
        if not len(places):
            return
        draft.blame[places] += 1
        children = [link for link in table.binding if link in parents]
        for link in children:
            theirs = np.flatnonzero(np.isin(parents[link], places))
            self._ask(link.child, theirs)
            child = self.drafts[link.child]
            self._ask_parents(child, theirs[child.blame[theirs] > CAREFUL], but=link)
        self._ask_parents(draft, places[draft.blame[places] > CAREFUL * bool(children)])
        if draft.has_series and table.owner:
            families = parents[table.owner][places]
            draft.drift[families] = 0
            draft.pending |= np.isin(parents[table.owner], families)

    def _ask_parents(self, draft: Draft, places: Array, but: Link | None = None) -> None:
        for link in draft.table.informing:
            if link.parent in self.drafts and link != but:
                asking = places if link == draft.table.owner else places[draft.blame[places] > 1]
                parents = np.unique(self.rows.parents[link][asking])
                parents = parents[parents >= 0]
                self._ask(link.parent, parents)
                # Its own parents may keep it from its template.
                above = self.drafts[link.parent]
                if but is None and above is not draft:
                    self._ask_parents(above, parents[above.blame[parents] > CAREFUL], link)

    def _ask(self, table: str, places: Array) -> None:
        self.drafts[table].pending[places] = True
        self.drafts[table].blame[places] += 1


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
