"""A batch is some copies of the real graph of parents and children, with new cells in every row.

Each new row has a real row as its *template*. The real rows obey every rule. So when a row cannot
be made to fit, its parents and children can always go back towards their templates.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import Join, Total, sources_of
from unseen.synthesis.related.draft import FAILURES_BEFORE_RESTORING, Draft, Spent
from unseen.synthesis.related.links import SharedLink
from unseen.synthesis.related.maker import Maker
from unseen.synthesis.related.moving import move_families
from unseen.synthesis.related.templates import Copy
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Cells, Rows, until_settled

_ROUNDS = 24  # the most passes over the tables to remake rows that break a rule
_PATIENT_ROUNDS = 8  # after this many, rows that cause a failure go back to their templates at once
MOST_RENAMED = 0.05  # of the rows of a table about people
_FURTHER_CHANCES = 3
MOSTLY = 0.5  # a table stops growing if less than this share of its rows can be made


class Standing(NamedTuple):
    """The rows of a table that gets no more."""

    cells: Cells
    places: Sequence[Array]
    """For each of its copies, the place of the row that each template has there, or -1."""


class RelatedBatch:
    """Each copy refers to the `standing` rows of the copy that has its number."""

    @ignoring_overflow
    def __init__(
        self,
        rules: DatabaseModel,
        makers: Mapping[str, Maker],
        standing: Mapping[str, Standing],
        copies: Sequence[Copy],
        rng: np.random.Generator,
        links: Sequence[SharedLink] = (),
    ) -> None:
        real, self._rules, self._makers, self._copies = rules.real.rows, rules, makers, copies
        self._personal = [name for name, own in makers.items() if name in own.run.about_people]
        self.rows = Rows({name: own.cells for name, own in standing.items()}, dict(real.sizes), {})
        self.unmoved = self.rows
        """The rows before any family was moved in time."""
        self.drafts: dict[str, Draft] = {}
        templates = {
            name: np.concatenate([own.templates[name] for own in copies]) for name in makers
        }
        for name, own in templates.items():
            self.rows.cells[name] = {
                column: cells[own] for column, cells in real.cells[name].items()
            }
            self.rows.sizes[name] = len(own)
        for foreign_key in (
            foreign_key for foreign_key in rules.real.foreign_keys if foreign_key.child in makers
        ):
            parent = makers.get(foreign_key.parent)
            places = (
                _places(copies, foreign_key.parent, parent.kept)
                if parent
                else cycle(standing[foreign_key.parent].places)
            )
            self.rows.parents[foreign_key] = np.concatenate(
                [
                    np.append(own, -1)[
                        copy.parents.get(foreign_key, real.parents[foreign_key])[
                            copy.templates[foreign_key.child]
                        ]
                    ]
                    for copy, own in zip(copies, places, strict=False)
                ]
            )
        for name, maker in makers.items():
            numbers = np.repeat(
                np.arange(len(copies)), [len(own.templates[name]) for own in copies]
            )
            for link in (link for link in links if link.foreign_key.child == name):
                link.exchange(self.rows, templates[name], numbers, rng)
            if series := maker.table.series:
                ranks = numbers * maker.table.size + series.ranks[templates[name]]
                self.rows.parents[series.foreign_key] = series.previous(self.rows, ranks)
            self.drafts[name] = Draft(maker, self.rows, templates[name], numbers, standing, rng)

    @ignoring_overflow
    def settled(
        self,
        progress: Callable[[str], None] = lambda table: None,
        least: float = MOSTLY,
    ) -> dict[str, Array]:
        """For each table, which rows are kept.

        A table is `Spent` if less than the share `least` of its rows can be made.
        """
        drafts = self.drafts
        for is_last in False, True:
            self._settle(progress)
            for _ in range(_FURTHER_CHANCES):
                if all(drafts[name].restored_share <= MOST_RENAMED / 2 for name in self._personal):
                    break
                for draft in drafts.values():
                    draft.start_again()
                self._settle(progress)
            lost = {name: draft.unsettled() for name, draft in drafts.items()}
            worst = max(lost, key=lambda name: lost[name].sum() / max(len(lost[name]), 1))
            is_failing = lost[worst].sum() > (1 - least) * len(lost[worst])
            cause = drafts[worst].cause
            if not is_failing:
                self._spread(lost)
            if not is_failing and all(own.sum() <= (1 - least) * len(own) for own in lost.values()):
                break
            if is_failing or is_last:
                raise Spent(worst, cause)
            # Dropping the failed rows would drop most others too. So try again, with every row
            # keeping its template's cells wherever other rows depend on them.
            for draft in drafts.values():
                draft.blame[:], draft.pending[:], draft.abandoned[:] = (
                    FAILURES_BEFORE_RESTORING,
                    True,
                    False,
                )
        for draft in drafts.values():
            draft.renumber()
            draft.share()
            draft.total_kept_rows()
        self._refill()
        return {name: ~marks for name, marks in lost.items()}

    @ignoring_overflow
    def moved_in_time(self, kept: Mapping[str, Array], rng: np.random.Generator) -> bool:
        """The last step, since a row that is made again starts from its template's dates."""
        self.unmoved = replace(
            self.rows,
            cells={
                name: {column: cells.copy() for column, cells in own.items()}
                if name in self.drafts
                else own
                for name, own in self.rows.cells.items()
            },
        )
        is_wanted = any(own.run.hides_dates for own in self._makers.values())
        if is_moved := is_wanted and move_families(self._rules, self.rows, self.drafts, kept, rng):
            for draft in self.drafts.values():
                draft.renumber()
            self._refill()
        return is_moved

    def places(self, table: str, made: Array) -> list[Array]:
        """As in `Standing`, for a table of which these rows were made."""
        found = _places(self._copies, table, self._makers[table].kept)
        return [np.where(np.append(made, False)[own], own, -1) for own in found]

    def _refill(self) -> None:
        for draft in self.drafts.values():
            draft.refill()

    def _settle(self, progress: Callable[[str], None]) -> None:
        drafts = self.drafts
        for turn in range(_ROUNDS):
            before, failures = sum(draft.changes for draft in drafts.values()), {}
            for name, draft in drafts.items():
                progress(name)
                failures[name] = draft.settle()
            after = sum(draft.changes for draft in drafts.values())
            if not any(map(len, failures.values())) and before == after:
                return
            if turn >= _ROUNDS - 2:  # the last rounds only let the earlier changes spread
                continue
            for name, places in failures.items():
                draft = drafts[name]
                # In late rounds, a row that fails sends others straight back to their templates.
                if turn >= _PATIENT_ROUNDS:
                    draft.blame[places] = draft.blame[places].clip(
                        min=FAILURES_BEFORE_RESTORING - 1
                    )
                if len(places):
                    self._blame(draft, places)

    def _spread(self, lost: dict[str, Array]) -> None:
        """Also mark as lost the rows that depend on lost ones, or that lack a required child."""
        real = self._rules.real
        foreign_keys = [
            foreign_key for foreign_key in self.rows.parents if foreign_key.parent in lost
        ]
        growing = [
            foreign_key
            for foreign_key in foreign_keys
            if foreign_key.parent in self.drafts and foreign_key.columns
        ]
        needed = [
            foreign_key for foreign_key in growing if real.rows.child_counts(foreign_key).all()
        ]
        for _ in until_settled(lost):
            self.rows.spread(lost, up=filter(self._rules.is_vital, growing), down=foreign_keys)
            for foreign_key in needed:
                parents, size = self.rows.parents[foreign_key], self.rows.sizes[foreign_key.parent]
                left = np.bincount(
                    parents[(parents >= 0) & ~lost[foreign_key.child]], minlength=size
                )
                lost[foreign_key.parent] |= (left == 0) & (self.rows.child_counts(foreign_key) > 0)

    def _blame(self, draft: Draft, places: Array) -> None:
        """Remake the rows whose cells make these rows fail.

        Each further failure reaches one foreign key further. In the end those rows go back to their
        templates.
        """
        draft.blame[places] += 1
        obstructed = np.zeros(len(places), bool)
        for join, marks in draft.obstacles(places).items():
            obstructed |= marks
            for reach in np.unique(draft.blame[places[marks]]).tolist():
                some = places[marks & (draft.blame[places] == reach)]
                self._remake(
                    join,
                    some,
                    reach if reach < FAILURES_BEFORE_RESTORING else len(self.drafts),
                    reach,
                )
        hopeless = draft.blame[places] > (0 if draft.clashes else FAILURES_BEFORE_RESTORING)
        draft.abandoned[places[hopeless & ~obstructed]] = True

    def _remake(self, join: Join, places: Array, reach: int, blame: int) -> None:
        """Mark the rows that supply this joined column for remaking, up to `reach` tables away."""
        if isinstance(join, Total):
            places = np.flatnonzero(np.isin(join.owners(self.rows), places))
        for source in sources_of(join):
            theirs = places
            for foreign_key in source.path:
                theirs = np.unique(
                    self.rows.parents.get(foreign_key, np.full(1, -1)).take(theirs, mode="clip")
                )
                theirs = theirs[theirs >= 0]
            if (
                source.path
                and source.path == (source.foreign_key,)
                and source.foreign_key.parent == source.foreign_key.child
            ):
                theirs = self._with_earlier(source.foreign_key, theirs, blame)
            if not (draft := self.drafts.get(source.profile.table)) or not len(theirs):
                continue
            if source.profile in draft.held:  # making the row again would not change this cell
                continue
            draft.pending[theirs] |= draft.blame[theirs] < FAILURES_BEFORE_RESTORING
            draft.blame[theirs] = np.maximum(draft.blame[theirs], blame)
            if reach > 1:
                for further in draft.table.behind(source.profile):
                    if self.rows.parents.keys() >= {*further.foreign_keys}:
                        self._remake(further, theirs, reach - 1, blame)

    def _with_earlier(self, foreign_key: ForeignKey, places: Array, blame: int) -> Array:
        """These rows and some before them in their series, more at each failure.

        Any earlier row may have led to the dead end, so in the end all are drawn again.
        """
        found, parents = (
            np.zeros(len(self.rows.parents[foreign_key]), bool),
            self.rows.parents[foreign_key],
        )
        for _ in range(len(parents) if blame >= FAILURES_BEFORE_RESTORING else 4**blame // 2):
            if not len(places := np.unique(places[~found[places]])):
                break
            found[places] = True
            places = parents[places][parents[places] >= 0]
        return np.flatnonzero(found)


def _places(copies: Sequence[Copy], table: str, kept: Array) -> Iterator[Array]:
    """For each copy, where its row for each template is. The `kept` ones are in the first."""
    start, places = 0, np.full(len(kept), -1)
    for templates in (copy.templates[table] for copy in copies):
        places = np.where(kept, places, -1)
        places[templates] = start + np.arange(len(templates))
        start += len(templates)
        yield places
