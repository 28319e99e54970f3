"""Foreign keys and joins as JSON, and back."""

from collections.abc import Sequence
from typing import Any

from unseen.model.files.encoders import Json
from unseen.model.related.joins import Join, Later, Source, Total
from unseen.model.related.tables import LinkedTables
from unseen.tables.dataset import Link


def stored_link(link: Link) -> list[Any]:
    return [link.child, link.columns, link.parent, link.key, link.when]


def restored_link(stored: Sequence[Any]) -> Link:
    child, columns, parent, key, when = stored
    return Link(child, tuple(columns), parent, tuple(key), when and tuple(when))


def stored_source(source: Source) -> Json:
    return {
        "table": source.profile.table,
        "column": source.profile.name,
        "path": list(map(stored_link, source.path)),
        "labels": source.labels,
        "whole": source.whole,
    }


def restored_source(stored: Json, real: LinkedTables) -> Source:
    profile, path = real.profiles[stored["table"]][stored["column"]], stored["path"]
    return Source(profile, (*map(restored_link, path),), (*stored["labels"],), stored["whole"])


def stored_join(join: Join) -> Json:
    if isinstance(join, Source):
        return stored_source(join)
    return {
        "function": "later" if isinstance(join, Later) else join.way,
        "link": stored_link(join.link),
        "through": join.through and stored_link(join.through),
        "labels": join.labels,
        "factors": [[stored_source(source), form] for source, form in join.factors],
        "where": join.where and [stored_source(join.where[0]), join.where[1]],
        "rounding": join.rounding,
    }


def restored_join(stored: Json, real: LinkedTables) -> Join:
    return restored_total(stored, real) if "function" in stored else restored_source(stored, real)


def restored_total(stored: Json, real: LinkedTables) -> Total:
    link, labels, where = restored_link(stored["link"]), (*stored["labels"],), stored["where"]
    if stored["function"] == "later":
        return Later(link, labels)
    return Total(
        link,
        labels,
        stored["function"],
        tuple((restored_source(source, real), form) for source, form in stored["factors"]),
        where and (restored_source(where[0], real), where[1]),
        stored["through"] and restored_link(stored["through"]),
        stored["rounding"],
    )
