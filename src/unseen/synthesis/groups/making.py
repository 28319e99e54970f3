"""So many new rows in whole groups, or the most that whole groups allow."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from unseen.findings import Cause, Finding, Shortage
from unseen.model.groups import GROUP, ROWS, GroupedTable
from unseen.synthesis.groups.shown import ShownGroups, mark_of
from unseen.synthesis.groups.sizes import GroupSizes
from unseen.synthesis.related.batch import RelatedBatch
from unseen.synthesis.related.draft import Spent
from unseen.synthesis.related.maker import Maker, makers_of
from unseen.synthesis.related.marking import is_marked_alone, mark_groups
from unseen.synthesis.related.templates import Copy, Templates
from unseen.synthesis.run import Run
from unseen.tables.table import Row

_BATCH_ROWS, _BATCH_IN_ORDER = 50_000, 250
_EMPTY_BATCHES = 6  # so many in a row mean that the groups have run out


class GroupMaker:
    def __init__(self, groups: GroupedTable, run: Run) -> None:
        self._groups, self._run, self._foreign_key = groups, run, groups.grouping.foreign_key
        self._real = groups.rules.real.rows
        series = groups.lines.series
        self._ranks = series.ranks if series else np.arange(self._real.sizes[ROWS])
        self._dropped = Counter[Finding]()
        self._next = 0
        """In a table in time order, the place of the next template."""

    def batches(self, n: int, seed: int) -> Iterator[Sequence[Row]]:
        rules, run, foreign_key = self._groups.rules, self._run, self._foreign_key
        shown = ShownGroups(self._groups.grouping, run.used.shown, run.marks)
        makers = makers_of(rules, shown, run)
        sizes = GroupSizes(
            self._real.child_counts(foreign_key) if foreign_key else np.ones(1, int), n
        )
        if (most := sizes.most_within(n)) < n:
            run.report(Finding(Cause.NO_WHOLE_GROUPS, evidence=(n, most)))
        made, empty_left, n = 0, _EMPTY_BATCHES, most
        while made < n:
            if not empty_left or rules.fixed:
                raise Shortage(self._cause, made)
            rng = run.next_generator(seed)
            self._dropped.clear()
            last = makers[ROWS].last
            rows = self._claimed(self._made(makers, sizes, n - made, rng), sizes, n - made)
            # A series goes on from the last row that was given, and not the last that was made.
            makers[ROWS].last = self._groups.after(last, rows)
            for maker in makers.values():
                counters = zip(maker.counting, maker.highest.values(), strict=True)
                run.marks.update({mark_of(name): int(highest) for name, highest in counters})
            made, empty_left = made + len(rows), _EMPTY_BATCHES if rows else empty_left - 1
            yield rows

    @property
    def _cause(self) -> Finding:
        causes = [*self._groups.rules.fixed.values(), *dict(self._dropped.most_common())]
        return causes[0] if causes else Finding(Cause.LEARNT_RULE)

    def _made(
        self, makers: dict[str, Maker], sizes: GroupSizes, wanted: int, rng: np.random.Generator
    ) -> list[list[Row]]:
        """Groups, each with its rows in order."""
        groups, foreign_key = self._groups, self._foreign_key
        copies = (
            self._copies(sizes.chosen(wanted, _BATCH_ROWS, rng))
            if foreign_key
            else [self._stretch(wanted)]
        )
        batch = RelatedBatch(groups.rules, makers, {}, list(map(Copy, copies)), rng)
        # In a series each row builds on the one before, so none can be changed afterwards.
        if self._run.watermark and not foreign_key:
            batch.drafts[ROWS].wanted = is_marked_alone
        try:
            kept = batch.settled(least=0)
        except Spent as spent:
            self._dropped[spent.why] += wanted
            return []
        owners = batch.rows.parents[foreign_key] if foreign_key else np.arange(len(kept[ROWS]))
        order = np.lexsort((self._ranks[batch.drafts[ROWS].templates], owners))
        places = order[kept[ROWS][order]]
        if self._run.watermark and foreign_key and len(places):
            mark_groups(batch, groups.grouping, places, rng)
            places = places[np.argsort(batch.drafts[GROUP].ids[owners[places]], kind="stable")]
        for name, draft in batch.drafts.items():
            draft.record(kept[name])
            self._dropped[draft.cause] += int(draft.pending.sum())
        if not len(places):
            return []
        columns, is_good = groups.grouping.joined(batch.rows, places), np.ones(len(owners), bool)
        for text, broken in groups.unmet(columns, {}).items():
            self._dropped[Finding(Cause.STATED_RULE, rules=(text,))] += int(broken.sum())
            is_good[owners[places[broken]]] = False
        by_owner: dict[int, list[Row]] = {}
        for owner, row in zip(owners[places].tolist(), zip(*columns, strict=True), strict=True):
            by_owner.setdefault(owner, []).append(row)
        # In time order, a row that is left out takes all the later ones with it.
        is_good = is_good if foreign_key else np.logical_and.accumulate(is_good)
        return [rows for owner, rows in by_owner.items() if is_good[owner]]

    def _claimed(self, groups: Sequence[list[Row]], sizes: GroupSizes, wanted: int) -> list[Row]:
        """A group that has lost a row must leave a rest that whole groups can make."""
        rows: list[Row] = []
        for group in groups:
            if not sizes.make(wanted - len(rows) - len(group)):
                continue
            if self._run.used.claim_group(group):
                rows += group
            else:
                self._dropped[Finding(Cause.REPEATED)] += len(group)
                if not self._foreign_key:  # the later rows of a series build on this one
                    break
        return rows

    def _copies(self, templates: Sequence[int]) -> list[Templates]:
        """A copy has each template at most once."""
        assert self._foreign_key
        owners = self._real.parents[self._foreign_key]
        times = np.bincount(templates, minlength=owners.max() + 1)
        return [
            {GROUP: np.flatnonzero(times > at), ROWS: np.flatnonzero(times[owners] > at)}
            for at in range(times.max())
        ]

    def _stretch(self, wanted: int) -> Templates:
        """The next templates in time order. A real row with no previous one is none."""
        order = np.argsort(self._ranks)
        if series := self._groups.lines.series:
            order = order[self._real.parents[series.foreign_key][order] >= 0]
        places = order[self._next : self._next + min(wanted, _BATCH_IN_ORDER)]
        self._next = (self._next + len(places)) % len(order)
        return {ROWS: places}
