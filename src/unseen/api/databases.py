"""The jobs on related tables."""

import math
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from unseen.advice.conditions import broken_rule, check_examples
from unseen.advice.databases import DatabaseExplanation, Filled
from unseen.advice.filling import summary
from unseen.advice.wording import PYTHON, Wording
from unseen.classes.dimension import Progress, silent
from unseen.errors import UnseenError
from unseen.io.databases.addresses import Address
from unseen.io.databases.opening import opened
from unseen.io.databases.source import Source
from unseen.io.databases.store import Store
from unseen.io.databases.target import Target
from unseen.io.text import decode, read_bytes
from unseen.messages import counted, listed, quoted, visible
from unseen.related.database_rules import DatabaseRules
from unseen.related.filling import Filling
from unseen.related.finding import Hints, table_named
from unseen.related.table_rules import TableRules
from unseen.text_table import Asked

MAX_ROWS = 100_000_000


@dataclass(frozen=True)
class Request:
    """All that a user says of a database."""

    asked: Asked = Asked()  # noqa: RUF009
    hints: Hints = Hints()  # noqa: RUF009
    copy: Sequence[str] = ()
    check: Sequence[str | PathLike[str]] = ()
    wording: Wording = PYTHON


def explained_database(
    source: Address, request: Request, progress: Progress = silent
) -> DatabaseExplanation:
    with opened(source) as store:
        given = Source(store, None, request.hints)
    return DatabaseExplanation(_learnt(given, request, 1, progress), given.found_links)


def filled(
    source: Address,
    target: Address,
    scale: float,
    seed: int | None,
    request: Request,
    progress: Progress = silent,
) -> Filled:
    if not isinstance(scale, int | float) or not 0 < scale < math.inf:
        raise UnseenError(f"the scale must be a number above 0, not {quoted(scale)}")
    with opened(source) as reading, opened(target, writing=True) as writing:
        return fill_store(reading, writing, scale, seed, request, progress)


def fill_store(
    reading: Store,
    writing: Store,
    scale: float,
    seed: int | None,
    request: Request,
    progress: Progress,
) -> Filled:
    progress("Reading the source", 0, None)
    given, checks = Source(reading, writing, request.hints), dict(_queries(request.check))
    if (count := scale * sum(given.real.rows.sizes.values())) > MAX_ROWS:
        raise UnseenError(f"that scale asks for {count:,.0f} rows, and the limit is {MAX_ROWS:,}")
    rules = _learnt(given, request, scale, progress)
    destination = Target(writing, given, {name: one.filters for name, one in rules.tables.items()})
    checks |= destination.orphans()
    offenders = {name: writing.count(query) for name, query in checks.items()}
    filling = Filling(rules, destination, seed, _closed(given, request))

    def show(table: str) -> None:
        progress(f"Filling {visible(table)}", filling.made.total(), filling.expected(scale))

    for additions in filling.additions(scale, show):
        destination.add(additions)
    for name, own in _by_table(request.asked, given).items():
        if own.where and name in filling.copied:
            why = filling.fixed.get(name, "rows that were copied need them")
            raise UnseenError(
                f"{visible(name)} would get real rows ({why}), and those need not meet "
                f"{listed(own.where)}. Nothing was written; loosen or drop the condition"
            )
    writing.finish(destination.added)
    progress("Checking", 0, None)
    _check(writing, checks, offenders, request.wording)
    return summary(rules, filling, given.found_links, request.wording)


def _learnt(source: Source, request: Request, scale: float, progress: Progress) -> DatabaseRules:
    fixed = {
        name: "it is in another schema" for name, one in source.definitions.items() if one.elsewhere
    }
    fixed |= {_table(name, source): "as asked" for name in request.copy}
    fixed |= {_table(name, source): "it is skipped" for name in request.hints.skip}
    by_table = _by_table(request.asked, source)
    rules = DatabaseRules(source.real, fixed, scale, progress, by_table)
    for name in by_table.keys() & rules.tables.keys():
        _check_source(source, rules.tables[name], by_table[name].rules, request.wording)
    return rules


def _closed(source: Source, request: Request) -> dict[str, str]:
    copied = {_table(name, source) for name in request.copy}
    elsewhere = {name for name, one in source.definitions.items() if one.elsewhere} - copied
    return {name: f"give {request.wording.option('copy', name)}" for name in elsewhere} | {
        _table(name, source): "skip those tables too, or do not skip this one"
        for name in request.hints.skip
    }


def _queries(paths: Sequence[str | PathLike[str]]) -> Iterator[tuple[str, str]]:
    """Each statement of these files, under a name for messages."""
    for path in paths:
        source, query = visible(str(path)), ""
        for piece in f"{decode(read_bytes(Path(path)), source)}\n".split(";"):
            if sqlite3.complete_statement(f"{(query := query + piece)};"):
                if any(line.strip()[:2] not in ("", "--") for line in query.splitlines()):
                    yield f"the check {quoted(' '.join(query.split()), 200)} of {source}", query
                query = ""
            else:
                query += ";"
        if query:
            raise UnseenError(f"{source} ends within a quotation or a comment")


def _check(
    store: Store, checks: Mapping[str, str], before: Mapping[str, int], wording: Wording
) -> None:
    for name, query in checks.items():
        if (more := store.count(query) - before[name]) > 0:
            raise UnseenError(
                f"{counted(more, 'more row')} would break {name}, so nothing was written. "
                f"State its rule with {wording.rules}, or take real rows with "
                f"{wording.option('copy', 'TABLE')}"
            )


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
    return table_named(name, list(source.definitions), source.store.label)
