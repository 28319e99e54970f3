"""A rulebook as JSON and back. Each rule is stored as its expression, so loading learns nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.tree import Call, Column, Constant, Expr, Lookup
from unseen.model.files.encoders import Json, references, restored_columns, stored_columns
from unseen.model.rules.keys import Key
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.tables.encoders.copies import Copy
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field, Kind, defined
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Domain, Strings, Words

# Files hold these names, so they stay as they are whatever the code calls a kind or a family.
_KINDS = {
    "NUMBER": Kind.NUMBER,
    "MONTH": Kind.MONTH,
    "DAY": Kind.DAY,
    "SECOND": Kind.SECOND,
    "WORD": Kind.WORD,
    "CHAR": Kind.CHAR,
    "PART": Kind.PART,
    "FLAG": Kind.FLAG,
    "CELL": Kind.CELL,
    "TEXT": Kind.TEXT,
}
_FAMILIES = {
    "range": Family.RANGE,
    "seen": Family.SEEN,
    "alphabet": Family.ALPHABET,
    "real_date": Family.REAL_DATE,
    "age": Family.AGE,
    "clock": Family.CLOCK,
    "zone": Family.ZONE,
    "between": Family.BETWEEN,
    "formula": Family.FORMULA,
    "label": Family.LABEL,
    "order": Family.ORDER,
    "gap": Family.GAP,
    "ratio": Family.RATIO,
    "differ": Family.DIFFER,
    "lookup": Family.LOOKUP,
    "combinations": Family.COMBINATIONS,
    "range_by_category": Family.RANGE_BY_CATEGORY,
    "check_digit": Family.CHECK_DIGIT,
    "written": Family.WRITTEN,
}
_NAMES = {value: name for names in (_KINDS, _FAMILIES) for name, value in names.items()}


@dataclass
class Saved:
    """A table or one layout of values as it was learnt, before any edit."""

    book: Rulebook
    meanings: dict[str, Rule | Copy] = field(default_factory=dict)
    """What each text under `rules` at the top of the file stands for."""
    keys: list[Key] = field(default_factory=list)
    foreign: set[str] = field(default_factory=set)
    """New texts that are known to be about another layout."""


def stored(saved: Saved) -> Json:
    book, writer = saved.book, Writer(saved.book)
    copies = [copy for _, copy in book.encoder.copies]
    stated = {
        text: ["copies", copies.index(meaning)]
        if isinstance(meaning, Copy)
        else ["active", book.active.index(meaning)]
        for text, meaning in saved.meanings.items()
    }
    keys = [
        [[column.index for column in key.columns], key.counter and writer.name(key.counter)]
        for key in saved.keys
    ]
    return writer.book_with({"stated": stated, "keys": keys})


def restored(given: Json, seed_rows: Sequence[Strings]) -> Saved:
    return _restored(given, Encoder(restored_columns(given["columns"]), None, 0), seed_rows)


def restored_layouts(given: Sequence[Json], seed_rows: Strings) -> list[Saved]:
    encoders = [Encoder(restored_columns(entry["columns"]), None, 0) for entry in given]
    groups = encoders[0].columns[0].groups(seed_rows) if encoders else {}
    return [
        _restored(entry, encoder, [[seed_rows[at] for at in groups[key][0]]])
        for entry, encoder in zip(given, encoders, strict=True)
        for key in encoder.columns[0].layouts
    ]


def _restored(given: Json, encoder: Encoder, seed_rows: Sequence[Strings]) -> Saved:
    for column in (column for column in encoder.columns if column.name is not None):
        if len(column.pieces) == 1 and isinstance(column.scalar, Words | Number):
            column.take_whole()  # so that an edit needs no new layout
    reader = Reader(encoder, given)
    book = reader.book(seed_rows)
    book.generated = True
    lists: Json = {"active": book.active, "copies": [copy for _, copy in encoder.copies]}
    return Saved(
        book,
        {text: lists[name][at] for text, (name, at) in given["stated"].items()},
        [
            Key(tuple(encoder.columns[at] for at in places), reader.fields.get(counter))
            for places, counter in given["keys"]
        ],
    )


def _stored_domain(domain: Domain) -> Json:
    return {
        "low": domain.low,
        "high": domain.high,
        "step": domain.step,
        "values": domain.values,
        "unbounded": domain.unbounded,
    }


def _restored_domain(given: Json) -> Domain:
    return Domain(
        low=given["low"],
        high=given["high"],
        step=given["step"],
        values=given["values"],
        unbounded=given["unbounded"],
    )


class Writer:
    """Views that rules brought in, and arrays, are written once however many rules have them."""

    def __init__(self, book: Rulebook) -> None:
        self._book = book
        self._names = {field: name for name, field in references(book.encoder).items()}
        self.views: dict[str, Json] = {}
        self.arrays: dict[tuple[float, ...], int] = {}

    def book_with(self, more: Json) -> Json:
        """Last of all, since the rules and fields in `more` may have brought in views."""
        book = self._book
        return {
            "columns": stored_columns(book.encoder.columns),
            "active": list(map(self.rule, book.active)),
            "cautions": list(map(self.rule, book.likely)),
            **more,
            "domains": {
                self.name(field): _stored_domain(own) for field, own in book.domains.items()
            },
            "unbounded": sorted(map(self.name, book.unbounded)),
            "likely_categories": list(map(self.name, book.likely_categories)),
            "ties apart": book.are_ties_apart,
            "near": [column.index for column in book.near],
            "views": self.views,
            "arrays": [list(values) for values in self.arrays],
        }

    def rule(self, rule: Rule) -> Json:
        return {
            "family": _NAMES[rule.family],
            "condition": self._expr(rule.condition),
            "fields": list(map(self.name, rule.fields)),
            "target": rule.target and self.name(rule.target),
            "formulas": {self.name(field): self._expr(own) for field, own in rule.formulas.items()},
            "bounds": rule.bounds,
            "check": rule.check,
            "stated": rule.stated,
            "text": rule.text,
            "soft": rule.soft,
            "looseness": rule.looseness,
            "support": rule.support,
            "exceptions": rule.exceptions,
        }

    def name(self, field: Field) -> str:
        if field not in self._names:
            assert field.definition
            view = {"name": field.name, "kind": _NAMES[field.kind], "column": field.column}
            view["definition"] = self._expr(field.definition)
            name = self._names[field] = f"view {len(self.views)}"
            self.views[name] = view | {
                "places": field.places,
                "digits": field.digits,
                "size": field.size,
                "related": field.related,
            }
        return self._names[field]

    def _expr(self, expr: Expr) -> Any:
        match expr:
            case Constant():
                return expr.value
            case Column():
                return {"field": self.name(expr.name)}
            case Call():
                return [expr.name, *map(self._expr, expr.arguments)]
        assert isinstance(expr, Lookup)
        return {
            "keys": [self.name(key.name) for key in expr.keys],
            "axes": list(map(self._array, expr.axes)),
            "entries": self._array(expr.entries),
            "results": None if expr.results is None else self._array(expr.results),
        }

    def _array(self, values: Array) -> int:
        short = (
            int(number) if number % 1 == 0 and abs(number) < 1e15 else number
            for number in values.tolist()
        )
        return self.arrays.setdefault(tuple(short), len(self.arrays))


class Reader:
    def __init__(self, encoder: Encoder, given: Json) -> None:
        self._schema, self._given, self._arrays = encoder, given, given["arrays"]
        self.fields = fields = references(encoder)
        for name, view in given["views"].items():
            definition = self._expr(view["definition"])
            fields[name] = defined(
                view["name"],
                _KINDS[view["kind"]],
                view["column"],
                definition,
                places=view["places"],
                digits=view["digits"],
                size=view["size"],
                related=view["related"],
            )

    def book(self, seed_rows: Sequence[Strings]) -> Rulebook:
        given, fields = self._given, self.fields
        book = Rulebook(self._schema, self._schema.read(seed_rows)[0])
        book.active = list(map(self.rule, given["active"]))
        book.likely = list(map(self.rule, given["cautions"]))
        book.domains = {
            fields[name]: _restored_domain(stored) for name, stored in given["domains"].items()
        }
        book.unbounded = {fields[name] for name in given["unbounded"]}
        book.likely_categories = [fields[name] for name in given["likely_categories"]]
        book.near = [self._schema.columns[at] for at in given.get("near", ())]
        book.are_ties_apart = given.get("ties apart", False)
        return book

    def rule(self, given: Json) -> Rule:
        fields = self.fields
        return Rule(
            _FAMILIES[given["family"]],
            self._expr(given["condition"]),
            tuple(fields[name] for name in given["fields"]),
            target=fields.get(given["target"]),
            formulas={
                fields[name]: self._expr(stored) for name, stored in given["formulas"].items()
            },
            bounds=tuple(given["bounds"]),
            check=given["check"] and tuple(given["check"]),
            stated=given["stated"],
            text=given["text"],
            soft=given["soft"],
            looseness=given["looseness"],
            support=given["support"],
            exceptions=given["exceptions"],
        )

    def _expr(self, given: Any) -> Expr:
        if isinstance(given, list):
            return Call(given[0], tuple(map(self._expr, given[1:])))
        if not isinstance(given, dict):
            return Constant(given)
        if "field" in given:
            return Column(self.fields[given["field"]])
        arrays, results = self._arrays, given["results"]
        return Lookup(
            tuple(Column(self.fields[name]) for name in given["keys"]),
            tuple(np.array(arrays[at], float) for at in given["axes"]),
            np.array(arrays[given["entries"]], np.intp),
            None if results is None else np.array(arrays[results], float),
        )
