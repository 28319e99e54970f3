"""The rules of one related table as JSON, and back over some seed rows."""

import numpy as np

from unseen.expressions.parsing import parse
from unseen.expressions.printing import sql
from unseen.model.files.encoders import Json, restored_columns
from unseen.model.files.joins import (
    restored_foreign_key,
    restored_join,
    restored_source,
    restored_total,
    stored_foreign_key,
    stored_join,
    stored_source,
)
from unseen.model.files.rulebooks import Reader, Writer
from unseen.model.related.joins import Total, mark_as_joined, record_cells
from unseen.model.related.keys import KeyColumns, KeyCounter, TableKeys
from unseen.model.related.paths import TreePath
from unseen.model.related.references import Reference, ReferencePart
from unseen.model.related.series import Series
from unseen.model.related.siblings import Balance, SiblingRule, Summary
from unseen.model.related.table import RelatedTable, TableEvidence
from unseen.model.related.tables import RelatedTables
from unseen.model.rules.mends import Mends
from unseen.model.rules.rounding import with_round_bounds
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import Statement
from unseen.model.rules.text_formula import TextFormula
from unseen.model.rules.ties import Tie
from unseen.tables.encoders.encoder import Encoder


def stored_table(table: RelatedTable, has_its_rows: bool, private: bool) -> Json:
    """Unless it `has_its_rows` as seed rows, those are new ones, which stand in order."""
    book, series = table.learnt, table.series
    writer = Writer(with_round_bounds(book) if private else book)
    more = {
        "own": list(table.own),
        "joins": list(map(stored_join, table.joins)),
        "computed": [column.index for column in book.encoder.columns if column.is_computed],
        "unrelated": [writer.name(field) for field in book.encoder.fields if not field.related],
        "endless": sorted(map(writer.name, book.endless)),
        "shown": [_stored_statement(said, writer, book) for said in table.evidence.relations()],
        "keys": _stored_keys(table.keys, writer),
        "paths": [
            [stored_foreign_key(path.foreign_key), path.column, path.part] for path in table.paths
        ],
        "references": [
            [reference.column, [[part.column, part.way] for part in reference.parts]]
            for reference in table.references
        ],
        "inherited": {name: stored_source(source) for name, source in table.inherited.items()},
        "series": series and _stored_series(series, has_its_rows),
        "siblings": list(map(_stored_siblings, table.siblings)),
        "agreeing": [list(map(stored_source, pair)) for pair in table.agreeing],
        "totalled": [
            stored_foreign_key(foreign_key)
            for foreign_key in table.real.foreign_keys
            if foreign_key in table.totalled
        ],
        "text formulas": [
            [formula.target, sql(formula.formula), formula.support, formula.exceptions]
            for formula in table.text_formulas
        ],
        "shared": {name: stored_foreign_key(key) for name, key in table.shared.items()},
        "owner": table.owner and stored_foreign_key(table.owner),
        "rising date": table.rising_date and table.rising_date.name,
        "mends": [table.mends.conditions, table.mends.sums, table.mends.ties],
        "ties": [
            [tie.follower.index, [column.index for column in tie.inputs], tie.is_near]
            for tie in [*table.ties, *table.near_ties]
        ],
    }
    return writer.book_with(more)


def restored_table(given: Json, real: RelatedTables, name: str) -> RelatedTable:
    rows, own = real.rows, given["own"]
    if series := given["series"] and _restored_series(given["series"], real, name):
        rows.parents[series.foreign_key] = series.previous(rows, series.ranks)
    joins = [restored_join(join, real) for join in given["joins"]]
    columns = restored_columns(given["columns"])
    joined = dict(zip(joins, columns[1 + len(own) :], strict=True))
    for join, column in joined.items():
        mark_as_joined(column, join)
    for at in given["computed"]:
        columns[at].is_computed = True
    reader = Reader(Encoder(columns, None, 0), given)
    for field in given["unrelated"]:
        reader.fields[field].related = False
    book = reader.book(record_cells(rows, name, own, joins))
    book.endless = {*map(reader.fields.__getitem__, given["endless"])}
    shown = [_restored_statement(said, reader, book) for said in given["shown"]]
    ties = [
        Tie(columns[follower], tuple(columns[at] for at in inputs), is_near)
        for follower, inputs, is_near in given["ties"]
    ]
    conditions, sums, held = given.get("mends", ((), (), ()))
    return RelatedTable(
        real,
        name,
        own=dict(zip(own, columns[1:], strict=False)),
        joins=joined,
        learnt=book,
        keys=_restored_keys(given["keys"], reader, book),
        evidence=TableEvidence(lambda: shown),
        paths=[
            TreePath(restored_foreign_key(foreign_key), *columns)
            for foreign_key, *columns in given["paths"]
        ],
        references=[
            Reference.of(column, [ReferencePart(*part) for part in parts], rows.cells[name])
            for column, parts in given["references"]
        ],
        inherited={
            column: restored_source(source, real) for column, source in given["inherited"].items()
        },
        series=series,
        siblings=[_restored_siblings(rule, real) for rule in given["siblings"]],
        agreeing=[
            (restored_source(one, real), restored_source(other, real))
            for one, other in given["agreeing"]
        ],
        totalled=list(map(restored_foreign_key, given["totalled"])),
        text_formulas=[
            TextFormula(target, parse(formula), support, exceptions)
            for target, formula, support, exceptions in given["text formulas"]
        ],
        shared={own: restored_foreign_key(key) for own, key in given.get("shared", {}).items()},
        owner=given["owner"] and restored_foreign_key(given["owner"]),
        rising_date=real.profiles[name].get(given["rising date"]),
        ties=[tie for tie in ties if not tie.is_near],
        near_ties=[tie for tie in ties if tie.is_near],
        mends=Mends(
            tuple(conditions),
            tuple(tuple(map(tuple, terms)) for terms in sums),
            tuple(map(tuple, held)),
        ),
    )


def _stored_statement(said: Statement, writer: Writer, book: Rulebook) -> Json:
    copies = [copy for _, copy in book.encoder.copies]
    return {
        "text": said.text,
        "columns": said.columns,
        "support": said.support,
        "sql": said.expression,
        "rules": list(map(writer.rule, said.rules)),
        "copy": copies.index(said.copy) if said.copy else None,
    }


def _restored_statement(given: Json, reader: Reader, book: Rulebook) -> Statement:
    return Statement(
        given["text"],
        given["columns"],
        given["support"],
        rules=list(map(reader.rule, given["rules"])),
        copy=None if given["copy"] is None else book.encoder.copies[given["copy"]][1],
        sql=given["sql"],
    )


def _stored_keys(keys: TableKeys, writer: Writer) -> Json:
    return {
        "declared": keys.declared,
        "all": keys.all,
        "drawn": keys.drawn,
        "evident": keys.evident,
        "dense": keys.dense,
        "given up": keys.given_up,
        "counters": [[writer.name(counter.field), counter.step] for counter in keys.counters],
        "texts": list(keys.texts.items()),
        "numbered": list(keys.numbered.items()),
    }


def _restored_keys(given: Json, reader: Reader, book: Rulebook) -> TableKeys:
    def keys(name: str) -> list[KeyColumns]:
        return list(map(tuple, given[name]))

    counters = ((reader.fields[name], step) for name, step in given["counters"])
    return TableKeys(
        declared=keys("declared"),
        all=keys("all"),
        drawn=keys("drawn"),
        evident=keys("evident"),
        dense=keys("dense"),
        given_up=keys("given up"),
        counters=[
            KeyCounter(book.encoder.columns[field.column], field, book.records[field], step)
            for field, step in counters
        ],
        texts={tuple(key): column for key, column in given["texts"]},
        numbered={tuple(key): column for key, column in given["numbered"]},
    )


def _stored_series(series: Series, has_its_rows: bool) -> Json:
    return {
        "group": series.group and stored_foreign_key(series.group),
        "order": series.order and series.order.name,
        "ranks": series.ranks.tolist() if has_its_rows else None,
        "columns": [profile.name for profile in series.columns],
        "strict": series.is_strict,
        "sorted by": [profile.name for profile in series.sorted_by],
        "within": series.within and series.within.name,
    }


def _restored_series(given: Json, real: RelatedTables, table: str) -> Series:
    profiles = real.profiles[table]
    return Series(
        table,
        given["group"] and restored_foreign_key(given["group"]),
        profiles.get(given["order"]),
        np.array(given["ranks"] or range(real.rows.sizes[table])),
        [profiles[name] for name in given["columns"]],
        given["strict"],
        [profiles[name] for name in given["sorted by"]],
        profiles.get(given.get("within", "")),
    )


def _stored_siblings(rule: SiblingRule) -> Json:
    common = {"foreign key": stored_foreign_key(rule.foreign_key), "support": rule.support}
    if isinstance(rule, Balance):
        wanted = stored_join(rule.wanted) if isinstance(rule.wanted, Total) else rule.wanted
        return common | {"total": stored_join(rule.total), "wanted": wanted}
    seen = sorted([sorted(words), word] for words, word in rule.seen.items())
    return common | {"sources": list(map(stored_source, rule.sources)), "seen": seen}


def _restored_siblings(given: Json, real: RelatedTables) -> SiblingRule:
    foreign_key, support = restored_foreign_key(given["foreign key"]), given["support"]
    if "total" in given:
        wanted = given["wanted"]
        wanted = restored_total(wanted, real) if isinstance(wanted, dict) else wanted
        return Balance(foreign_key, support, restored_total(given["total"], real), wanted)
    kind, summary = (restored_source(source, real) for source in given["sources"])
    seen = {frozenset(words): word for words, word in given["seen"]}
    return Summary(foreign_key, support, kind, summary, seen)
