"""Foreign keys and joins as JSON, and back."""

from collections.abc import Sequence
from typing import Any

from unseen.model.files.encoders import Json
from unseen.model.related.joins import Join, Later, Source, Total
from unseen.model.related.tables import RelatedTables
from unseen.tables.dataset import ForeignKey


def stored_foreign_key(foreign_key: ForeignKey) -> list[Any]:
    return [
        foreign_key.child,
        foreign_key.columns,
        foreign_key.parent,
        foreign_key.key,
        foreign_key.when,
    ]


def restored_foreign_key(stored: Sequence[Any]) -> ForeignKey:
    child, columns, parent, key, when = stored
    return ForeignKey(child, tuple(columns), parent, tuple(key), when and tuple(when))


def stored_source(source: Source) -> Json:
    return {
        "table": source.profile.table,
        "column": source.profile.name,
        "path": list(map(stored_foreign_key, source.path)),
        "labels": source.labels,
        "whole": source.whole,
    }


def restored_source(stored: Json, real: RelatedTables) -> Source:
    profile, path = real.profiles[stored["table"]][stored["column"]], stored["path"]
    return Source(
        profile, (*map(restored_foreign_key, path),), (*stored["labels"],), stored["whole"]
    )


def stored_join(join: Join) -> Json:
    if isinstance(join, Source):
        return stored_source(join)
    return {
        "function": "later" if isinstance(join, Later) else join.way,
        "foreign key": stored_foreign_key(join.foreign_key),
        "through": join.through and stored_foreign_key(join.through),
        "labels": join.labels,
        "factors": [[stored_source(source), form] for source, form in join.factors],
        "where": join.where and [stored_source(join.where[0]), join.where[1]],
        "rounding": join.rounding,
    }


def restored_join(stored: Json, real: RelatedTables) -> Join:
    return restored_total(stored, real) if "function" in stored else restored_source(stored, real)


def restored_total(stored: Json, real: RelatedTables) -> Total:
    foreign_key, labels, where = (
        restored_foreign_key(stored["foreign key"]),
        (*stored["labels"],),
        stored["where"],
    )
    if stored["function"] == "later":
        return Later(foreign_key, labels)
    return Total(
        foreign_key,
        labels,
        stored["function"],
        tuple((restored_source(source, real), form) for source, form in stored["factors"]),
        where and (restored_source(where[0], real), where[1]),
        stored["through"] and restored_foreign_key(stored["through"]),
        stored["rounding"],
    )
