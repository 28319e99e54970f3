"""What a filling did, and what it could not do."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from unseen.api.advice.databases import Filled, doubts
from unseen.api.advice.findings import described
from unseen.api.advice.privacy import some
from unseen.api.advice.wording import Wording
from unseen.connectors.databases.reader import Sample
from unseen.errors import Exhausted
from unseen.findings import Cause, Finding
from unseen.messages import counted, listed_plainly, visible
from unseen.model.related.database import DatabaseModel
from unseen.synthesis.related.batch import MOST_RENAMED
from unseen.synthesis.run import FillTally
from unseen.tables.dataset import ForeignKey
from unseen.tables.naming import is_named_like_a_foreign_key

_MOST_DOUBTS, _MOST_NAMED = 2, 5
_NOTABLE = 0.01  # of a table's rows


_STUCK = (
    Cause.NO_NEW_KEY,
    Cause.TOTALS_OF_CHILDREN,
    Cause.TOTALS_IN_PARENT,
    Cause.DEPENDENT_SIBLINGS,
)


def check_growing(fixed: Mapping[str, Finding], wording: Wording) -> None:
    """Real rows are never copied just because no new ones can be made."""
    if stuck := {name: why for name, why in fixed.items() if why.kind in _STUCK}:
        raise cannot_grow(stuck, wording)


def check_renamed(
    rules: DatabaseModel, tally: FillTally, about_people: Collection[str], wording: Wording
) -> None:
    """With a real person's numbers, an invented name hides no one."""
    for name, share in _renamed_shares(tally).items():
        if name in about_people:
            table = rules.tables[name]
            fine = [own for own in [*table.own, *table.inherited] if table.profiles[own].is_fine]
            fine = [own for own in fine if (own,) not in table.keys.all]
            masks = wording.option("mask", *(f"{name}.{own}" for own in fine))
            raise Exhausted(
                visible(
                    f"nothing was written, since {share} would have a real person's "
                    f"{listed_plainly(fine)}, which the rules leave no room to change. To replace "
                    f"those, give {masks}"
                ),
                0,
            )


def cannot_grow(stuck: Mapping[str, Finding], wording: Wording) -> Exhausted:
    (first, why), *others = stuck.items()
    more = f" Nor can {listed_plainly([name for name, _ in others])}." * bool(others)
    return Exhausted(
        visible(
            f"nothing was written, since {first} cannot grow: {_reason(why, wording)}.{more} "
            f"To take the real rows, give {wording.option('copy', *stuck)}"
        ),
        0,
    )


def summary(
    rules: DatabaseModel,
    tally: FillTally,
    found: Sequence[ForeignKey],
    wording: Wording,
) -> Filled:
    names = list(rules.real.schemas)
    reasons = dict.fromkeys(tally.copied, Finding(Cause.NEEDED_BY_COPIES)) | tally.fixed
    reasons = dict.fromkeys(+tally.kept, Finding(Cause.KEPT_ONCE)) | reasons
    reasons |= {name: Finding(Cause.EMPTY) for name in names if name not in rules.tables}
    notes = [
        *islice(doubts(rules), _MOST_DOUBTS),
        *_of_foreign_keys(rules, tally, found, wording),
        *_of_rows(rules, tally, wording),
    ]
    copied = {name: count for name, count in tally.copied.items() if name not in rules.real.skipped}
    copied |= {name: copied.get(name, 0) + count for name, count in (+tally.kept).items()}
    worded = {name: _reason(why, wording) for name, why in reasons.items()}
    return Filled({name: tally.made[name] for name in names}, copied, worded, notes)


def sample_notes(sample: Sample, wording: Wording) -> Iterator[str]:
    if sample.partial:
        name = max(sample.partial, key=sample.sizes.__getitem__)
        yield (
            f"learnt from a sample, with {sample.size(name):,} of the {sample.sizes[name]:,} rows "
            f"of {name}; for all, give {wording.setting('sample', 0)}"
        )


def _reason(why: Finding, wording: Wording) -> str:
    advice = f"; state a formula for it with {wording.rules}" * (why.kind is Cause.LEARNT_RULE)
    return described(why) + advice


def _of_foreign_keys(
    rules: DatabaseModel, tally: FillTally, found: Sequence[ForeignKey], wording: Wording
) -> Iterator[str]:
    if found:
        undo = wording.option("no_link", f"{found[0].child}.{found[0].columns[0]}")
        more = [f"{len(found) - _MOST_NAMED} more, which explain shows"] * (
            len(found) > _MOST_NAMED
        )
        foreign_keys = listed_plainly([*map(str, found[:_MOST_NAMED]), *more], width=200)
        yield f"Foreign keys found from the values: {foreign_keys}. Reject one as in {undo}."
    if numbers := [
        f"{name}.{column}"
        for name, table in rules.tables.items()
        for column in table.own
        if tally.made[name]
        and is_named_like_a_foreign_key(column)
        and table.profiles[column].is_number
        and table.profiles[column].distinct > 1
        if (column,) not in table.keys.declared and not table.profiles[column].is_serial
        if all(counter.column.name != column for counter in table.keys.counters)
    ]:
        yield (
            "Named like a foreign key, but taken for a number: "
            f"{listed_plainly(numbers, width=200)}. If it is one, give "
            f"{wording.option('link', f'{numbers[0]}=TABLE.COLUMN')}."
        )
    if crowded := dict.fromkeys(
        foreign_key.parent
        for foreign_key in rules.real.foreign_keys
        if foreign_key.parent in tally.fixed and tally.made[foreign_key.child]
    ):
        yield f"Each row of {listed_plainly(list(crowded))} is now referred to more often."


def _of_rows(rules: DatabaseModel, tally: FillTally, wording: Wording) -> Iterator[str]:
    tables = {name: table for name, table in rules.tables.items() if tally.made[name]}
    tied = (
        f"{name}.{own}" for name, table in tables.items() for tie in table.ties for own in tie.names
    )
    if names := list(dict.fromkeys(tied)):
        yield f"Tied to real rows, as explain shows: {some(names)}."
    keys = [(name, key) for name in tables for key in tally.keys[name].given_up]
    if repeating := [f"{name}.{'+'.join(key)}" for name, key in keys]:
        yield f"Unique in the source, but too few values are new: {listed_plainly(repeating)}."
    if numbered := [
        f"{name}.{column}" for name in tables for column in tally.keys[name].numbered.values()
    ]:
        yield f"Too few values are new, so some were invented: {listed_plainly(numbered)}."
    if tally.outgrown:
        yield (
            f"Rows that {listed_plainly(sorted({*tally.outgrown}))} had already were left "
            "alone, so their totals lack the new children."
        )
    if tally.unmarked:
        yield (
            f"Too few new rows of {listed_plainly(list(tally.unmarked))} can bear the watermark, "
            "so they would count as real in a source."
        )
    if shares := list(_renamed_shares(tally).values()):
        yield f"Rows with all the numbers of a real one: {listed_plainly(shares, width=200)}."
    # One row may take many along, so the commonest cause is named whenever many are lost.
    are_many = any(count > _NOTABLE * tally.made[name] for name, count in tally.lost.items())
    for rank, ((name, cause), count) in enumerate(tally.left_out.most_common()):
        if count > _NOTABLE * tally.made[name] or (are_many and not rank):
            yield (
                f"Left out {counted(count, 'row')} of {name}, with what depends on them, since "
                f"{_reason(cause, wording)}."
            )


def _renamed_shares(tally: FillTally) -> dict[str, str]:
    return {
        name: f"{count / tally.made[name]:.0%} of {name}"
        for name, count in tally.renamed.items()
        if count > MOST_RENAMED * tally.made[name]
    }
