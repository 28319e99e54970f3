"""The jobs on related tables."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from unseen.advice.conditions import broken_rule, check_examples
from unseen.advice.databases import DatabaseExplanation, Filled, doubts
from unseen.advice.wording import PYTHON, Wording
from unseen.classes.dimension import Progress, silent
from unseen.errors import UnseenError
from unseen.io.databases.addresses import Address
from unseen.io.databases.opening import opened
from unseen.io.databases.transfer import Source, Target
from unseen.messages import listed, listed_plainly, quoted, visible
from unseen.related.database_rules import DatabaseRules
from unseen.related.filling import Filling
from unseen.related.table_rules import TableRules
from unseen.rulebook.ties import described
from unseen.text_table import Asked

MAX_ROWS = 100_000_000


def explained_database(source: Address, progress: Progress = silent) -> DatabaseExplanation:
    with opened(source) as store:
        given = Source(store)
    return DatabaseExplanation(DatabaseRules(given.real, {}, 1, progress), given.links_found)


def filled(
    source: Address,
    target: Address,
    scale: float,
    seed: int | None,
    copy: Sequence[str],
    asked: Asked,
    progress: Progress = silent,
    wording: Wording = PYTHON,
) -> Filled:
    if not isinstance(scale, int | float) or not 0 < scale < math.inf:
        raise UnseenError(f"the scale must be a number above 0, not {quoted(scale)}")
    with opened(source) as reading, opened(target, writing=True) as writing:
        progress("Reading the source", 0, None)
        given = Source(reading, writing)
        if (count := scale * sum(given.real.rows.sizes.values())) > MAX_ROWS:
            raise UnseenError(
                f"that scale asks for {count:,.0f} rows, and the limit is {MAX_ROWS:,}"
            )
        copied, by_table = {_table(one, given): "as asked" for one in copy}, _by_table(asked, given)
        rules = DatabaseRules(given.real, copied, scale, progress, by_table)
        for name in by_table.keys() & rules.tables.keys():
            _check_source(given, rules.tables[name], by_table[name].rules, wording)
        filters = {name: table.filters for name, table in rules.tables.items()}
        destination = Target(writing, given, filters)
        filling = Filling(rules, destination, seed)

        def show(table: str) -> None:
            progress(f"Filling {visible(table)}", filling.made.total(), filling.expected(scale))

        for additions in filling.additions(scale, show):
            destination.add(additions)
        for name in (
            name for name, own in by_table.items() if own.where and name in filling.copied
        ):
            why = filling.fixed.get(name, "rows that were copied need them")
            raise UnseenError(
                f"{visible(name)} would get real rows ({why}), and those need not meet "
                f"{listed(by_table[name].where)}. Nothing was written; loosen or drop the condition"
            )
        writing.finish(destination.added)
    return _summary(given, rules, filling, wording)


def _by_table(asked: Asked, source: Source) -> dict[str, Asked]:
    def split(text: str, mark: str, form: str) -> tuple[str, str]:
        table, found, rest = text.partition(mark)
        if not found:
            raise UnseenError(f"{quoted(text)} must name its table, as in {form}")
        return _table(table.strip().strip('"'), source), rest.strip()

    rules, where = (
        [split(text, ":", "'orders: total > 0'") for text in texts]
        for texts in (asked.rules, asked.where)
    )
    groups = []
    for names in asked.together:
        tables, columns = zip(*(split(name, ".", "orders.city") for name in names), strict=True)
        if len({*tables}) > 1:
            raise UnseenError(f"{listed(names)} cannot come from one row: their tables differ")
        groups.append((tables[0], columns))

    free = [split(name, ".", "orders.total") for name in asked.free]

    def of(name: str, parts: Sequence[tuple[str, Any]]) -> list[Any]:
        return [part for table, part in parts if table == name]

    return {
        name: Asked(of(name, rules), of(name, where), of(name, groups), of(name, free))
        for name, _ in [*rules, *where, *groups, *free]
    }


def _check_source(
    source: Source, table: TableRules, texts: Sequence[str], wording: Wording
) -> None:
    name, plain = table.name, wording
    wording = replace(
        plain,
        rule=lambda text: plain.rule(f"{name}: {text}"),
        where=lambda text: plain.where(f"{name}: {text}"),
    )

    def place(row: int) -> str:
        return f"row {row + 1}"

    bound = [text for text in texts if text not in table.filters]
    check_examples(table.model, bound, place, visible(name), wording)
    others = [text for text in texts if text in table.filters]
    for text, holds in (
        source.verdicts(name, source.real.rows.cells[name], others) if others else ()
    ):
        if not holds.all():
            raise broken_rule(text, (~holds).nonzero()[0], place, visible(name), wording)


def _table(name: str, source: Source) -> str:
    names = list(source.definitions)
    alike = [one for one in names if one.casefold() == str(name).casefold()]
    if not alike:
        raise UnseenError(
            f"{source.store.label} has no table {quoted(name)}; it has {listed(names, 20)}"
        )
    return name if name in names else alike[0]


def _summary(source: Source, rules: DatabaseRules, filling: Filling, wording: Wording) -> Filled:
    names, notes = list(source.real.outlines), list(doubts(rules))
    reasons = dict.fromkeys(filling.copied, "rows that were copied need them") | filling.fixed
    reasons |= {name: "the source has none" for name in names if name not in rules.tables}
    if source.links_found and source.real.links:
        links = listed_plainly(list(map(str, source.real.links)), width=200)
        notes.append(f"Links found from the values: {links}.")
    for name, table in rules.tables.items():
        if table.ties and filling.made[name]:
            notes.append(
                f"In {visible(name)}, {'; '.join(described(table.ties))} by no formula that was "
                f"found, so they come together from real rows; give one with {wording.rules}, or "
                f"lift a tie with {wording.free(f'{name}.{table.ties[0].follower.name}')}."
            )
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
