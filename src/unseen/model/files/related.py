"""The rules of related tables as JSON, and back over some seed rows."""

import json
from collections.abc import Sequence

from unseen.findings import Cause, Finding
from unseen.model.files.encoders import Json, restored_columns, stored_columns
from unseen.model.files.joins import restored_foreign_key, stored_foreign_key
from unseen.model.files.related_table import restored_table, stored_table
from unseen.model.groups import Grouping
from unseen.model.related.database import DatabaseModel
from unseen.model.related.tables import RelatedTables
from unseen.tables.dataset import Dataset, TableSchema

# Files hold these names, so they stay as they are whatever the code calls a cause.
_CAUSES = {
    "framework": Cause.FRAMEWORK_TABLE,
    "other schema": Cause.OTHER_SCHEMA,
    "as asked": Cause.COPIED_AS_ASKED,
    "skipped": Cause.SKIPPED,
    "look-up table": Cause.LOOKUP_TABLE,
    "no new key": Cause.NO_NEW_KEY,
    "totals of children": Cause.TOTALS_OF_CHILDREN,
    "totals in parent": Cause.TOTALS_IN_PARENT,
    "dependent siblings": Cause.DEPENDENT_SIBLINGS,
    "only foreign keys": Cause.ONLY_FOREIGN_KEYS,
}
_NAMES = {cause: name for name, cause in _CAUSES.items()}


def stored_database(
    model: DatabaseModel, grouping: Grouping | None = None, private: bool = False
) -> Json:
    """A database's seed rows are those of the model. A grouped table's are new ones."""
    real = model.real
    return {
        "grouping": grouping and _stored_grouping(grouping),
        "schemas": {name: _stored_schema(schema) for name, schema in real.schemas.items()},
        "encoders": {
            table: {
                name: stored_columns([profile.column])
                for name, profile in own.items()
                if profile.quantity
            }
            for table, own in real.profiles.items()
        },
        "tables": {
            name: stored_table(own, not grouping, private) for name, own in model.tables.items()
        },
        "fixed": {
            name: [_NAMES[why.kind], why.columns, why.tables] for name, why in model.fixed.items()
        },
        "enough up to": model.enough_up_to,
    }


def restored_database(given: Json, real: RelatedTables) -> DatabaseModel:
    for table, encoders in given["encoders"].items():
        for name, profile in real.profiles[table].items():
            profile.read_as(restored_columns(encoders[name])[0] if name in encoders else None)
    return DatabaseModel(
        real,
        {name: restored_table(own, real, name) for name, own in given["tables"].items()},
        {
            name: Finding(_CAUSES[cause], (*columns,), tables=(*tables,))
            for name, (cause, columns, tables) in given["fixed"].items()
        },
        given["enough up to"],
    )


def restored_grouping(given: Json, names: Sequence[str]) -> Grouping:
    own = given["grouping"]
    return Grouping(names, own["key"], own["shared"], own["always shared"], own["kinds"])


def add_saved_foreign_keys(given: Json, schemas: Sequence[TableSchema], cells: object) -> None:
    """What learning added to the schemas: foreign keys, and the keys that they lead to."""
    for schema in schemas:
        saved = given["schemas"][schema.name]
        foreign_keys, keys = (
            map(restored_foreign_key, saved["foreign keys"]),
            map(tuple, saved["keys"]),
        )
        schema.foreign_keys[:] = dict.fromkeys([*foreign_keys, *schema.foreign_keys])
        schema.keys[:] = dict.fromkeys([*keys, *schema.keys])
        schema.frozen.update(saved["frozen"])


def has_saved_schemas(given: Json, data: Dataset) -> bool:
    """A target may declare keys, or lack columns, that the rules were not learnt for."""

    def facts(schema: Json) -> list[set[str]]:
        return [
            {*map(json.dumps, schema[key])}
            for key in ("columns", "keys", "partial", "foreign keys")
        ]

    saved = given["schemas"]
    return all(
        facts(_stored_schema(own)) == facts(saved[name]) for name, own in data.schemas.items()
    )


def _stored_schema(schema: TableSchema) -> Json:
    return {
        "columns": schema.columns,
        "keys": schema.keys,
        "partial": list(schema.partial_keys),
        "foreign keys": list(map(stored_foreign_key, schema.foreign_keys)),
        "frozen": sorted(schema.frozen),
    }


def _stored_grouping(grouping: Grouping) -> Json:
    return {
        "key": grouping.key,
        "shared": grouping.shared,
        "always shared": grouping.always_shared,
        "kinds": grouping.has_kinds,
    }
