"""Exactly so many new rows, in whole groups."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from unseen.errors import Exhausted, warn
from unseen.expressions.arrays import Array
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
_EMPTY_BATCHES = 6  # so many in a row mean that the groups have run out
_EXACT_BELOW = 2000  # rows that are still wanted, which are made up exactly of whole groups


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
        made, empty_left = 0, _EMPTY_BATCHES
        while made < n:
            if not empty_left or rules.fixed:
                raise Exhausted(
                    f"asked for {counted(n, 'row')}, but found only {made:,}: {self._cause}", made
                )
            turn = marks["rows"] = marks.get("rows", 0) + 1
            rng = np.random.Generator(np.random.PCG64([seed % (1 << 128), turn]))
            self._dropped.clear()
            rows = self._claimed(self._made(makers, n - made, rng), n - made)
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
        self, makers: dict[str, Maker], wanted: int, rng: np.random.Generator
    ) -> list[list[Row]]:
        """Groups, each with its rows in order."""
        groups, link = self._groups, self._groups.link
        copies = self._copies(wanted, rng) if link else [self._stretch(wanted)]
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

    def _claimed(self, groups: Sequence[list[Row]], wanted: int) -> list[Row]:
        rows: list[Row] = []
        for group in groups:
            room = wanted - len(rows)
            if room and self._taken.claim(group[:room]):
                rows += group[:room]
                if room < len(group):
                    warn(
                        f"no whole groups make that many rows, so the last has only {room} of its "
                        f"{len(group)}; ask for {len(group) - room} more to have them all"
                    )
            elif room:
                self._dropped["the rest are examples or have been given"] += len(group)
        return rows

    def _copies(self, wanted: int, rng: np.random.Generator) -> list[Copy]:
        """A copy has each template at most once."""
        assert self._groups.link
        owners = self._real.parents[self._groups.link]
        times = np.bincount(
            _making_up(np.bincount(owners), wanted, rng), minlength=owners.max() + 1
        )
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


def _making_up(sizes: Array, wanted: int, rng: np.random.Generator) -> list[int]:
    """Random groups whose sizes add up to `wanted`. If none do, to a little more."""
    reachable = np.zeros(min(wanted, _EXACT_BELOW) + 1, bool)
    reachable[0], distinct = True, np.unique(sizes)
    for total in range(1, len(reachable)):
        reachable[total] = reachable[total - distinct[distinct <= total]].any()
    found, left = list[int](), wanted
    while left > 0 and wanted - left < _BATCH_ROWS:
        before, order = left, rng.permutation(len(sizes)).tolist()
        for group in order:
            rest = left - int(sizes[group])
            if rest >= len(reachable) or (rest >= 0 and reachable[rest]):
                found.append(group)
                left = rest
        if left == before:
            found.append(order[0])
            left -= int(sizes[order[0]])
    return found
