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
from unseen.advice.lost_text import lost_text_notes
from unseen.advice.private import as_sentence, real_values_note, replaced_notes
from unseen.advice.wording import PYTHON, Wording
from unseen.api.private import PrivateDatabase
from unseen.classes.dimension import Progress, silent
from unseen.errors import UnseenError
from unseen.io.databases.addresses import Address
from unseen.io.databases.opening import opened
from unseen.io.databases.source import Source
from unseen.io.databases.store import Store
from unseen.io.databases.target import Target
from unseen.io.text import decode, read_bytes
from unseen.messages import counted, listed, listed_plainly, quoted, visible
from unseen.private.databases import kinds_of, masks_of
from unseen.private.real_values import RealValues
from unseen.related.database_rules import DatabaseRules
from unseen.related.filling import Filling
from unseen.related.finding import Hints, table_named
from unseen.related.table_rules import TableRules
from unseen.text_table import Asked, Privacy

MAX_ROWS = 100_000_000


@dataclass(frozen=True)
class Request:
    """All that a user says of a database."""

    asked: Asked = Asked()  # noqa: RUF009
    hints: Hints = Hints()  # noqa: RUF009
    copy: Sequence[str] = ()
    check: Sequence[str | PathLike[str]] = ()
    wording: Wording = PYTHON
    writes_elsewhere: bool = False
    """Whether tables of other schemas get their rows without being named."""


def explained_database(
    source: Address, request: Request, progress: Progress = silent
) -> DatabaseExplanation:
    with opened(source) as store:
        given = Source(store, None, request.hints)
    return DatabaseExplanation(
        learnt_from(given, request, 1, progress), given.found_links, request.asked.privacy
    )


def filled(
    source: Address,
    target: Address,
    scale: float,
    seed: int | None,
    request: Request,
    progress: Progress = silent,
) -> Filled:
    checked_scale(scale)
    with opened(source) as reading, opened(target, writing=True) as writing:
        return Filler(reading, writing, scale, request, progress).run(seed)


def checked_scale(scale: float) -> float:
    if not isinstance(scale, int | float) or not 0 < scale < math.inf:
        raise UnseenError(f"the scale must be a number above 0, not {quoted(scale)}")
    return scale


class Filler:
    """It learns when it is made, and writes when it is run."""

    def __init__(
        self, reading: Store, writing: Store, scale: float, request: Request, progress: Progress
    ) -> None:
        self._writing = writing
        self._scale = scale
        self._request = request
        self._progress = progress
        progress("Reading the source", 0, None)
        self.source = Source(reading, writing, request.hints)
        self._checks = dict(_queries(request.check))
        if (count := scale * sum(self.source.real.rows.sizes.values())) > MAX_ROWS:
            raise UnseenError(
                f"that scale asks for {count:,.0f} rows, and the limit is {MAX_ROWS:,}"
            )
        self.rules = learnt_from(self.source, request, scale, progress)
        self.private: PrivateDatabase | None = None

    @property
    def replaced(self) -> dict[str, str]:
        return kinds_of(self.private.masks) if self.private else {}

    def run(self, seed: int | None, real: RealValues | None = None) -> Filled:
        """`real` stands for the personal values, where the source no longer has them."""
        rules, writing, request = self.rules, self._writing, self._request
        closed = _closed(self.source, request)
        filters = {name: table.filters for name, table in rules.tables.items()}
        target = Target(writing, self.source, filters, closed)
        if privacy := request.asked.privacy:
            self.private = PrivateDatabase(rules, privacy, target, seed, request.wording, real)
        checks = self._checks | target.orphans()
        offenders = {name: writing.count(query) for name, query in checks.items()}
        filling = Filling(rules, target, seed, closed)
        masks, notes = masks_of(rules, Privacy(private=True)), dict[str, None]()

        def show(table: str) -> None:
            self._progress(
                f"Filling {visible(table)}", filling.made.total(), filling.expected(self._scale)
            )

        for additions in filling.additions(self._scale, show):
            if self.private:
                additions = self.private.masked(additions, filling.copies)
            for name in filling.copies:
                cells = rules.real.rows.cells[name], additions[name]
                for note in lost_text_notes(*cells, request.wording):
                    notes[f"In {name}, {note}."] = None
            target.add(additions)
        self._check_copied(filling)
        self._progress("Checking", 0, None)
        notes |= dict.fromkeys(target.finish())
        _check(writing, checks, offenders, request.wording)
        written = {
            name: mask
            for name, mask in masks.items()
            if filling.made[name] or filling.copied.get(name)
        }
        result = summary(rules, filling, self.source.found_links, request.wording, not self.private)
        result.notes.extend(
            [*notes, *map(as_sentence, self._of_personal(kinds_of(written), bool(real)))]
        )
        target.advance()
        return result

    def _of_personal(self, found: dict[str, str], is_from_file: bool) -> Iterator[str]:
        if not self.private:
            yield from real_values_note(found, self._request.wording)
            return
        yield from replaced_notes(self.replaced, {} if is_from_file else found)
        if within := self.private.masker.within:
            yield f"real values within {listed_plainly(list(within), width=200)} were replaced too"

    def _check_copied(self, filling: Filling) -> None:
        for name, own in _by_table(self._request.asked, self.source).items():
            if own.where and name in filling.copied:
                why = filling.fixed.get(name, "rows that were copied need them")
                raise UnseenError(
                    f"{visible(name)} would get real rows ({why}), and those need not meet "
                    f"{listed(own.where)}. Nothing was written; loosen or drop the condition"
                )


def learnt_from(
    source: Source, request: Request, scale: float, progress: Progress
) -> DatabaseRules:
    fixed = {
        name: "it is in another schema"
        for name, table in source.definitions.items()
        if table.elsewhere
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
    elsewhere = {
        name
        for name, table in source.definitions.items()
        if table.elsewhere and not request.writes_elsewhere
    } - copied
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

    rules, where, dropped = (
        [split(text, ":", "'orders: total > 0'") for text in texts]
        for texts in (asked.rules, asked.where, asked.dropped)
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
        name: Asked(
            of(name, rules),
            of(name, where),
            of(name, groups),
            of(name, free),
            dropped=of(name, dropped),
        )
        for name, _ in [*rules, *where, *groups, *free, *dropped]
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
    if others:
        for text, holds in source.verdicts(name, source.real.rows.cells[name], others):
            if not holds.all():
                raise broken_rule(text, (~holds).nonzero()[0], place, visible(name), wording)


def _table(name: str, source: Source) -> str:
    return table_named(name, list(source.definitions), source.store.label)
