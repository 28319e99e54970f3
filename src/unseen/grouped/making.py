"""So many new rows in whole groups, or the most that whole groups allow."""

import secrets
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from unseen.errors import Exhausted, UnseenWarning, warn
from unseen.grouped.sizes import GroupSizes
from unseen.grouped.table import GROUP, ROWS, GroupedTable
from unseen.grouped.taken import TakenGroups, mark_of
from unseen.issuing.issued import Issued
from unseen.languages.protocols import Bookmarks
from unseen.messages import counted, quoted
from unseen.related.batch import Batch, Copy
from unseen.related.draft import Spent
from unseen.related.maker import Maker
from unseen.text_table import Row

_BATCH_ROWS, _BATCH_IN_ORDER = 50_000, 250
_TRIED_GROUPS, _TRIED_BATCHES = 12, 2
_EMPTY_BATCHES = 6  # so many in a row mean that the groups have run out


def can_be_made(groups: GroupedTable) -> bool:
    """Whether a short trial gives any new group."""
    real = groups.rules.real.rows
    size = int(np.sort(real.child_counts(groups.link))[:_TRIED_GROUPS].sum()) if groups.link else 1
    batches = GroupBatch(groups, groups.table.rows, None).batches(size, 0, {})
    with suppress(Exhausted), warnings.catch_warnings(action="ignore", category=UnseenWarning):
        return any(islice(batches, _TRIED_BATCHES))
    return False


class GroupBatch:
    def __init__(
        self, groups: GroupedTable, shown: Sequence[Row], ledger: Issued[str] | None
    ) -> None:
        self._groups, self._ledger = groups, ledger
        self._taken, self._real = TakenGroups(groups, shown, ledger), groups.rules.real.rows
        series = groups.lines.series
        self._ranks = series.ranks if series else np.arange(self._real.sizes[ROWS])
        self._dropped = Counter[str]()
        self._next = 0
        """In a table in time order, the place of the next template."""

    def batches(self, n: int, seed: int | None, marks: Bookmarks) -> Iterator[Sequence[Row]]:
        rules, ledger = self._groups.rules, self._ledger
        if seed is None:
            seed = secrets.randbits(128) if ledger is None else ledger.seed
        self._taken.marks = marks
        makers = {name: Maker(rules, name, self._taken) for name in rules.tables}
        link = self._groups.link
        sizes = GroupSizes(self._real.child_counts(link) if link else np.ones(1, int), n)
        if (most := sizes.most_within(n)) < n:
            warn(f"no whole groups make {counted(n, 'row')}, so there are {most:,}")
        made, empty_left, n = 0, _EMPTY_BATCHES, most
        while made < n:
            if not empty_left or rules.fixed:
                raise Exhausted(
                    f"asked for {counted(n, 'row')}, but found only {made:,}: {self._cause}", made
                )
            turn = marks["rows"] = marks.get("rows", 0) + 1
            rng = np.random.Generator(np.random.PCG64([seed % (1 << 128), turn]))
            self._dropped.clear()
            rows = self._claimed(self._made(makers, sizes, n - made, rng), sizes, n - made)
            for maker in makers.values():
                counters = zip(maker.counting, maker.table.keys.counters, strict=True)
                marks.update({mark_of(name): int(counter.highest) for name, counter in counters})
            made, empty_left = made + len(rows), _EMPTY_BATCHES if rows else empty_left - 1
            yield rows

    @property
    def _cause(self) -> str:
        causes = [*self._groups.rules.fixed.values(), *dict(self._dropped.most_common())]
        return causes[0] if causes else "the rules leave no more"

    def _made(
        self, makers: dict[str, Maker], sizes: GroupSizes, wanted: int, rng: np.random.Generator
    ) -> list[list[Row]]:
        """Groups, each with its rows in order."""
        groups, link = self._groups, self._groups.link
        copies = (
            self._copies(sizes.chosen(wanted, _BATCH_ROWS, rng))
            if link
            else [self._stretch(wanted)]
        )
        batch = Batch(groups.rules, makers, {}, copies, rng)
        try:
            kept = batch.settled({}, least=0)
        except Spent as spent:
            self._dropped[spent.why] += wanted
            return []
        for name, draft in batch.drafts.items():
            draft.record(kept[name])
            self._dropped[f"few rows keep to {quoted(draft.cause)}"] += int(draft.pending.sum())
        owners = batch.rows.parents[link] if link else np.arange(len(kept[ROWS]))
        order = np.lexsort((self._ranks[batch.drafts[ROWS].templates], owners))
        if not len(places := order[kept[ROWS][order]]):
            return []
        columns, is_good = groups.joined(batch.rows, places), np.ones(len(owners), bool)
        for text, broken in groups.unmet(columns).items():
            self._dropped[f"almost none meets the rule {quoted(text)}"] += int(broken.sum())
            is_good[owners[places[broken]]] = False
        by_owner: dict[int, list[Row]] = {}
        for owner, row in zip(owners[places].tolist(), zip(*columns, strict=True), strict=True):
            by_owner.setdefault(owner, []).append(row)
        # In time order, a row that is left out takes all the later ones with it.
        is_good = is_good if link else np.logical_and.accumulate(is_good)
        return [rows for owner, rows in by_owner.items() if is_good[owner]]

    def _claimed(self, groups: Sequence[list[Row]], sizes: GroupSizes, wanted: int) -> list[Row]:
        """A group that has lost a row must leave a rest that whole groups can make."""
        rows: list[Row] = []
        for group in groups:
            if not sizes.make(wanted - len(rows) - len(group)):
                continue
            if self._taken.claim(group):
                rows += group
            else:
                self._dropped["the rest are examples or have been given"] += len(group)
        return rows

    def _copies(self, templates: Sequence[int]) -> list[Copy]:
        """A copy has each template at most once."""
        assert self._groups.link
        owners = self._real.parents[self._groups.link]
        times = np.bincount(templates, minlength=owners.max() + 1)
        return [
            {GROUP: np.flatnonzero(times > at), ROWS: np.flatnonzero(times[owners] > at)}
            for at in range(times.max())
        ]

    def _stretch(self, wanted: int) -> Copy:
        """The next templates in time order. The first real row has no previous one, so skip it."""
        order = np.argsort(self._ranks)[1:]
        places = order[self._next : self._next + min(wanted, _BATCH_IN_ORDER)]
        self._next = (self._next + len(places)) % len(order)
        return {ROWS: places}
