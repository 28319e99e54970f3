"""The jobs on related tables."""

import math
from collections.abc import Sequence

from unseen.advice.databases import DatabaseExplanation, Filled, doubts
from unseen.classes.dimension import Progress, silent
from unseen.errors import UnseenError
from unseen.io.databases.addresses import Address
from unseen.io.databases.opening import opened
from unseen.io.databases.transfer import Source, Target
from unseen.messages import listed, listed_plainly, quoted
from unseen.related.database_rules import DatabaseRules
from unseen.related.filling import Filling

MAX_ROWS = 100_000_000


def explained_database(source: Address, progress: Progress = silent) -> DatabaseExplanation:
    with opened(source) as store:
        given = Source(store)
    return DatabaseExplanation(DatabaseRules(given.real, (), 1, progress), given.links_found)


def filled(
    source: Address,
    target: Address,
    scale: float,
    seed: int | None,
    copy: Sequence[str],
    progress: Progress = silent,
) -> Filled:
    if not isinstance(scale, int | float) or not 0 < scale < math.inf:
        raise UnseenError(f"the scale must be a number above 0, not {quoted(scale)}")
    with opened(source) as reading, opened(target, writing=True) as writing:
        progress("Reading the source", 0, None)
        given = Source(reading, writing)
        if (asked := scale * sum(given.real.rows.sizes.values())) > MAX_ROWS:
            raise UnseenError(
                f"that scale asks for {asked:,.0f} rows, and the limit is {MAX_ROWS:,}"
            )
        rules = DatabaseRules(given.real, [_table(one, given) for one in copy], scale, progress)
        destination = Target(writing, given)
        filling = Filling(rules, destination, seed)
        for additions in filling.additions(scale):
            destination.add(additions)
            progress("Filling", filling.made.total(), filling.expected(scale))
        writing.finish(destination.added)
    return _summary(given, rules, filling)


def _table(name: str, source: Source) -> str:
    names = list(source.definitions)
    alike = [one for one in names if one.casefold() == str(name).casefold()]
    if not alike:
        raise UnseenError(
            f"{source.store.label} has no table {quoted(name)}; it has {listed(names, 20)}"
        )
    return name if name in names else alike[0]


def _summary(source: Source, rules: DatabaseRules, filling: Filling) -> Filled:
    names, notes = list(source.real.outlines), list(doubts(rules))
    reasons = dict.fromkeys(filling.copied, "rows that were copied need them") | filling.fixed
    reasons |= {name: "the source has none" for name in names if name not in rules.tables}
    if source.links_found and source.real.links:
        links = listed_plainly(list(map(str, source.real.links)), width=200)
        notes.append(f"Links found from the values: {links}.")
    if repeating := [
        f"{name}.{'+'.join(key)}"
        for name, table in rules.tables.items()
        for key in table.keys.given_up
        if filling.made[name]
    ]:
        notes.append(
            f"Unique in the source, but too few values are new: {listed_plainly(repeating)}."
        )
    if crowded := dict.fromkeys(
        link.parent
        for link in source.real.links
        if link.parent in filling.fixed and filling.made[link.child]
    ):
        notes.append(
            f"Rows of {listed_plainly(list(crowded))} have more children than in the source."
        )
    return Filled({name: filling.made[name] for name in names}, filling.copied, reasons, notes)
