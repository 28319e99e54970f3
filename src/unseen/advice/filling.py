"""What a filling did, and what it could not do."""

from collections.abc import Iterator, Sequence

from unseen.advice.databases import Filled, doubts
from unseen.advice.tables import near_tie_warning
from unseen.advice.wording import Wording
from unseen.learning.words import FEW_VALUES
from unseen.messages import counted, listed_plainly, quoted
from unseen.related.database_rules import DatabaseRules
from unseen.related.filling import Filling
from unseen.related.finding import is_named_like_a_link
from unseen.related.tables import Link
from unseen.rulebook.ties import described

_NOTABLE, _MANY_CLONES = 0.01, 0.1  # of a table's rows


def summary(
    rules: DatabaseRules, filling: Filling, found: Sequence[Link], wording: Wording, may_quote: bool
) -> Filled:
    """Unless it `may_quote`, no note has a real cell."""
    names = list(rules.real.outlines)
    reasons = dict.fromkeys(filling.copied, "rows that were copied need them") | filling.fixed
    reasons |= {name: "the source has none" for name in names if name not in rules.tables}
    notes = [
        *(doubts(rules) if may_quote else ()),
        *_of_links(rules, filling, found, wording),
        *_of_rows(rules, filling, wording),
    ]
    copied = {
        name: count for name, count in filling.copied.items() if name not in rules.real.skipped
    }
    return Filled({name: filling.made[name] for name in names}, copied, reasons, notes)


def _of_links(
    rules: DatabaseRules, filling: Filling, found: Sequence[Link], wording: Wording
) -> Iterator[str]:
    if found:
        undo = wording.option("no_link", f"{found[0].child}.{found[0].columns[0]}")
        links = listed_plainly(list(map(str, found)), width=200)
        yield f"Links found from the values: {links}. Reject a wrong one as in {undo}."
    if numbers := [
        f"{name}.{column}"
        for name, table in rules.tables.items()
        for column in table.own
        if filling.made[name] and is_named_like_a_link(column) and table.profiles[column].is_number
        if (column,) not in table.keys.declared and not table.profiles[column].is_serial
        if column not in rules.real.numbering_parents[name]
    ]:
        yield (
            f"Named like a link, but taken for a number: {listed_plainly(numbers, width=200)}. "
            f"If it is one, give {wording.option('link', f'{numbers[0]}=TABLE.COLUMN')}."
        )
    if crowded := dict.fromkeys(
        link.parent
        for link in rules.real.links
        if link.parent in filling.fixed and filling.made[link.child]
    ):
        yield f"Rows of {listed_plainly(list(crowded))} have more children than in the source."


def _of_rows(rules: DatabaseRules, filling: Filling, wording: Wording) -> Iterator[str]:
    tables = {name: table for name, table in rules.tables.items() if filling.made[name]}
    for name, table in tables.items():
        if table.ties:
            yield (
                f"In {name}, {'; '.join(described(table.ties))} by no formula that was "
                f"found, so they come together from real rows; give one with {wording.rules}, or "
                f"lift a tie with {wording.free(f'{name}.{table.ties[0].follower.name}')}."
            )
        if table.near_ties:
            yield f"In {name}, {near_tie_warning(table.near_ties, wording, name)}."
    keys = [(name, key) for name, table in tables.items() for key in table.keys.given_up]
    if repeating := [f"{name}.{'+'.join(key)}" for name, key in keys]:
        yield f"Unique in the source, but too few values are new: {listed_plainly(repeating)}."
    if numbered := [
        f"{name}.{one}" for name, own in tables.items() for one in own.keys.numbered.values()
    ]:
        yield f"Too few values are new, so some were invented: {listed_plainly(numbered)}."
    for (name, columns), count in filling.clones.items():
        # Words and categories are real in every row, so only amounts and dates make it notable.
        profiles = [rules.tables[name].profiles[column] for column in columns]
        is_fine = any(one.quantity and one.distinct > FEW_VALUES for one in profiles)
        if count > _MANY_CLONES * filling.made[name] and len(columns) > 1 and is_fine:
            yield (
                f"In {name}, {counted(count, 'new row')} have the "
                f"{listed_plainly(columns, width=200)} of one real row, since the rules leave "
                "those little room."
            )
    # One row may take many along, so the commonest cause is named whenever many are lost.
    are_many = any(count > _NOTABLE * filling.made[name] for name, count in filling.lost.items())
    for rank, ((name, cause), count) in enumerate(filling.left_out.most_common()):
        if count > _NOTABLE * filling.made[name] or (are_many and not rank):
            yield (
                f"Left out {counted(count, 'row')} of {name}, with what depends on them, since "
                f"they did not keep to {quoted(cause, 200)}. If a formula gives that, state it "
                f"with {wording.rules}."
            )
