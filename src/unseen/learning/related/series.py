"""Rows that follow one another. Each is linked to its previous row, whose cells are joined to it.

The rules are then found as any others are. This module only tells which order and which columns are
worth joining: those where real neighbours keep to something that shuffled ones do not.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from unseen.expressions.arrays import Array, misses_of_fit, or_zero, present, quantile
from unseen.learning.facts import DIRT
from unseen.model.related.series import Pairs, Series, neighbours
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile

_FEWEST_PAIRS, _MOST_ROWS, _MOST_COLUMNS = 8, 4000, 16
_EVIDENT = 6  # times as many exceptions among shuffled neighbours as among real ones
_FEW_GAPS = 3  # a running total changes by more than this many different amounts
_MANY_VALUES = 12  # a running total takes more than this many different values
_EXACT, _CLOSE = 0.02, 0.4  # of a step's usual size


def series_of(
    rows: Rows,
    table: str,
    groups: Sequence[ForeignKey | None],
    own: Sequence[Profile],
    fixed: Collection[str] = (),
) -> Series | None:
    """The series with the most evidence among these groups. None stands for the whole table.

    A series would keep the children of a `fixed` table from growing, so there it must be strict.
    """
    usable = [
        profile
        for profile in own
        if profile.distinct > 1 and (profile.quantity or profile.is_category)
    ]
    usable = [profile for profile in usable if not profile.numbers_the_rows][:_MOST_COLUMNS]
    trials = (
        _Trial(table, group, owners, ranks, usable)
        for group in groups
        for owners in [rows.parents[group] if group else np.zeros(rows.sizes[table], int)]
        for ranks in _orders(owners, usable, bool(group))
    )
    # What holds from each row to the next also seems to hold within any long runs of them.
    best = max(
        (
            trial
            for trial in trials
            if trial.is_strict
            or (trial.evidence and trial.group and trial.group.parent not in fixed)
        ),
        key=lambda trial: (not trial.group, trial.is_strict, trial.counts_on, len(trial.evidence)),
        default=None,
    )
    return best.series() if best else None


def _orders(owners: Array, own: Sequence[Profile], may_sort: bool) -> Iterator[Array]:
    """As stored, newest first, or by a date or a number that does not repeat in a group."""
    stored = np.arange(len(owners))
    earlier, later = neighbours(owners, stored)
    if len(later) < _FEWEST_PAIRS:
        return
    dates = [profile.real for profile in own if profile.is_date and present(profile.real).all()]
    if may_sort or any((values[later] >= values[earlier]).all() for values in dates):
        yield stored
    if any((values[later] <= values[earlier]).all() for values in dates):
        yield stored[::-1]
    # A whole table can be put back in order only by a date that never repeats.
    sorting = (one for one in own if may_sort or (one.is_date and one.distinct == len(owners)))
    for profile in (one for one in sorting if one.quantity and present(one.real).all()):
        steps = np.subtract(*profile.real[np.array(neighbours(owners, profile.real))[::-1]])
        counts = profile.is_number and not np.ptp(steps) and steps[0] > 0
        is_sorted = (profile.real[later] >= profile.real[earlier]).all()
        if (counts or (profile.is_date and (steps > 0).mean() > 0.5)) and not is_sorted:
            yield np.argsort(np.argsort(profile.real, kind="stable"))


class _Trial:
    def __init__(
        self,
        table: str,
        group: ForeignKey | None,
        owners: Array,
        ranks: Array,
        own: Sequence[Profile],
    ) -> None:
        self._table, self.group, self._ranks, self._own = table, group, ranks, own
        self._all = neighbours(owners, ranks)
        rng = np.random.Generator(np.random.PCG64(0))
        # Other groups show what the order alone brings about, and other orders what the group does.
        self._real, self._regrouped, self._reordered = (
            (earlier[:_MOST_ROWS], later[:_MOST_ROWS])
            for earlier, later in (
                self._all,
                neighbours(rng.permutation(owners), ranks),
                neighbours(owners, rng.permutation(ranks)),
            )
        )

    @cached_property
    def evidence(self) -> dict[tuple[Profile, Profile], bool]:
        """For a column of the previous row and one that it bears on, whether that is strict."""
        numbers = [
            profile
            for profile in self._own
            if profile.is_number and profile.distinct > _MANY_VALUES
        ]
        found = {(profile, profile): True for profile in numbers if self._is_running_total(profile)}
        # Once they are sorted, a sample of any short events looks like spans in turn.
        if not found and not self.group and (abs(np.diff(self._ranks)) > 1).any():
            return {}
        for before, one in product(self._own, repeat=2):
            if one.quantity and before.quantity and one.quantity.kind is before.quantity.kind:
                if (before is one or self._is_span(before, one)) and self._is_bound(before, one):
                    found.setdefault((before, one), before is not one)
            elif self.group and (
                self._has_moves(one) if before is one else self._is_handed_on(before, one)
            ):
                found[before, one] = before is not one or self._is_state(one)
        return found

    @property
    def is_strict(self) -> bool:
        return any(self.evidence.values())

    @property
    def counts_on(self) -> bool:
        earlier, later = self._real
        numbers = (
            profile.real
            for before, profile in self.evidence
            if before is profile and profile.is_number
        )
        return any((own[later] - own[earlier] == 1).all() for own in numbers)

    def series(self) -> Series:
        earlier, later = self._all
        rising = [
            profile
            for profile in self._own
            if profile.quantity and (profile.real[later] >= profile.real[earlier]).all()
        ]
        rising = [
            profile for profile in rising if (profile.real[later] > profile.real[earlier]).any()
        ]
        order = max(rising, key=lambda profile: profile.is_date, default=None)
        wanted = {before for before, _ in self.evidence} | {order}
        columns = [profile for profile in self._own if profile in wanted]
        sorted_by = [] if (later > earlier).all() else sorted(rising, key=lambda one: one is order)
        return Series(
            self._table, self.group, order, self._ranks, columns, self.is_strict, sorted_by
        )

    def _is_running_total(self, profile: Profile) -> bool:
        """Its steps, or their sizes, are a sum of the row's other numbers, and not in any order."""
        others = [or_zero(own.real) for own in self._own if own.is_number and own is not profile]

        def misfit(earlier: Array, later: Array) -> float:
            steps = profile.real[later] - profile.real[earlier]
            rows = present(steps) & (steps != 0)
            if rows.sum() < _FEWEST_PAIRS + len(others) or len(np.unique(steps[rows])) <= _FEW_GAPS:
                return np.inf
            inputs = np.column_stack([*(own[later] for own in others), profile.real[earlier]])[rows]
            return min(_misfit(way(inputs), way(steps[rows])) for way in (np.array, abs))

        def is_sum_of_its_row(earlier: Array, later: Array) -> bool:
            """The steps of such a number fit a sum too, but it carries nothing from row to row."""
            own = profile.real[later]
            rows = (
                present(own - profile.real[earlier]) & (own != profile.real[earlier]) & (own != 0)
            )
            inputs = np.column_stack(others)[later][rows]
            return rows.sum() > _FEWEST_PAIRS + len(others) and _misfit(inputs, own[rows]) < 1e-9

        earlier, later = self._real
        if not others or misfit(earlier, later) > _EXACT or is_sum_of_its_row(earlier, later):
            return False
        strangers = np.random.Generator(np.random.PCG64(0)).permutation(earlier)
        return _CLOSE / 2 < misfit(strangers, later) < np.inf  # too few rows show nothing

    def _is_span(self, end: Profile, start: Profile) -> bool:
        """Whether a row's start lies between the previous end and its own."""
        earlier, later = self._real
        own, before = (or_zero(start.real[later] - end.real[rows]) for rows in (later, earlier))
        return bool((own * before > 0).mean() <= DIRT and (own != 0).mean() > 0.5)

    def _is_bound(self, before: Profile, profile: Profile) -> bool:
        """Whether the gap between them has one sign."""
        real, *shuffled = (
            gaps[present(gaps)].round(6)
            for earlier, later in (self._real, self._regrouped, self._reordered)
            for gaps in [profile.real[later] - before.real[earlier]]
        )
        if len(real) < _FEWEST_PAIRS:
            return False
        if not self.group:  # in a table in time order, only what is carried over counts
            is_fine = before is not profile and profile.distinct > _MANY_VALUES
            return is_fine and (real != 0).mean() <= DIRT and (shuffled[1] != 0).mean() > 0.5
        return any(
            (wrong := (sign * real < 0).sum()) <= DIRT * len(real)
            and min((sign * own < 0).sum() for own in shuffled) >= _EVIDENT * (wrong + 1)
            for sign in (1, -1)
        )

    def _has_moves(self, profile: Profile) -> bool:
        """Only some of its words come first, or follow a given one."""
        words = profile.numbered
        real, *shuffled = (
            np.r_[
                words[earlier] * profile.distinct + words[later],
                ~words[np.setdiff1d(earlier, later)],
            ]
            for earlier, later in (self._real, self._regrouped, self._reordered)
        )
        # Moves that were seen just once tell how many unseen ones to expect by chance.
        lone = (np.unique(real, return_counts=True)[1] == 1).sum()
        return all((~np.isin(own, real)).sum() >= _EVIDENT * (lone + 1) for own in shuffled)

    def _is_state(self, profile: Profile) -> bool:
        """It has a usual start and then keeps changing, as the steps of a process do."""
        earlier, later = self._real
        firsts = np.unique(profile.cells[np.setdiff1d(earlier, later)], return_counts=True)[1]
        changes = (profile.cells[earlier] != profile.cells[later]).mean()
        return bool(2 * firsts.max() >= firsts.sum() and changes > _CLOSE)

    def _is_handed_on(self, before: Profile, profile: Profile) -> bool:
        """As a leg of a journey begins where the last one ended."""

        def breaks(pairs: Pairs, count: int | None = None) -> int:
            return int((profile.cells[pairs[1][:count]] != before.cells[pairs[0][:count]]).sum())

        dirt = int(DIRT * len(self._real[0]))
        if breaks(self._real, 2 * dirt + 2) > dirt or (real := breaks(self._real)) > dirt:
            return False
        return breaks(self._reordered) >= _EVIDENT * (real + 1)


def _misfit(inputs: Array, wanted: Array) -> float:
    """Least squares, and again on the closer half of the rows, so that dirt does no harm."""
    rows, least = np.ones(len(wanted), bool), np.inf
    for _ in range(2):
        errors = misses_of_fit(inputs, wanted, rows)
        rows = errors <= quantile(errors, 0.5 if len(wanted) > 10 * inputs.shape[1] else 1)
        least = min(least, float(quantile(errors, 0.95)))
    return least / float(quantile(abs(wanted), 0.5))
