"""What PostgreSQL's catalog says of the application's schemas, and of the tables they refer to."""

import re
from collections.abc import Callable
from typing import Any

from unseen.connectors.databases.sql import identifier
from unseen.connectors.databases.store import Definition, Type
from unseen.tables.dataset import ForeignKey

NATIVE = re.compile(
    r"(smallint|integer|bigint|numeric|real|double precision|boolean|text|character( varying)?"
    r"|bytea|date|timestamp|time)(\([\d,]+\))?( without time zone)?|timestamp.* with time zone"
)
_CEILINGS = {"smallint": 2.0**15, "integer": 2.0**31, "bigint": 2.0**63}
_TEXTUAL = "uuid", "citext", "inet"
# A partition is filled through its table, so what is declared on one counts for the table.
ROOT = "coalesce(pg_partition_root({0})::oid, {0})"
# Platforms and extensions keep their own tables in these.
_OF_OTHERS = (
    "^(pg_.*|information_schema|auth|storage|_?realtime|vault|extensions|graphql.*|supabase_.*"
    "|pgsodium.*|net|cron|topology|tiger.*|_?timescaledb.*|hdb_.*|pgboss|graphile_worker)$"
)
# A role whose search path begins with another schema than public has chosen that one alone.
_IS_OURS = f"""(nspname = current_schema() OR current_schema() = 'public'
    AND nspname !~ '{_OF_OTHERS}' AND has_schema_privilege(n.oid, 'USAGE'))"""
_TABLES = f"""
    WITH RECURSIVE reached AS (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p') AND NOT relispartition
            AND ({_IS_OURS} OR nspname || '.' || relname = ANY(%s::text[]))
            AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
        UNION SELECT {ROOT.format("confrelid")} FROM pg_constraint
            JOIN reached ON reached.oid = {ROOT.format("conrelid")} WHERE contype = 'f')
    SELECT c.oid, nspname, relname, nspname = current_schema(), {_IS_OURS}, relkind = 'p'
    FROM reached JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace
    ORDER BY c.oid
"""
# A domain stands for its base type, with its checks.
_COLUMNS = """
    SELECT attrelid, a.attname,
        CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
            ELSE format_type(a.atttypid, a.atttypmod) END,
        a.attnotnull OR t.typnotnull,
        CASE WHEN a.attgenerated <> '' THEN pg_get_expr(d.adbin, d.adrelid) END,
        ARRAY(SELECT pg_get_expr(conbin, 0) FROM pg_constraint
            WHERE contypid = t.oid AND contype = 'c'),
        coalesce(pg_get_serial_sequence(attrelid::regclass::text, a.attname), (
            SELECT min(refobjid::regclass::text) FROM pg_depend
            JOIN pg_sequence ON seqrelid = refobjid WHERE classid = 'pg_attrdef'::regclass
            AND objid = d.oid)),
        a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL
    FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attrelid = ANY(%s::oid[]) AND attnum > 0 AND NOT attisdropped
    ORDER BY attrelid, attnum
"""
_CONDITIONS = """
    SELECT conrelid, contype, coalesce(pg_get_expr(conbin, conrelid), pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype IN ('c', 'x') AND conrelid = ANY(%s::oid[]) ORDER BY conname
"""
# A row must fit some partition, which counts as a check. Partitions by hash take any row.
_BOUNDS = """
    SELECT root, 'c', string_agg(bound, ' OR ' ORDER BY bound)
    FROM (SELECT pg_partition_root(oid)::oid root,
            coalesce(pg_get_partition_constraintdef(oid), 'true') bound
        FROM pg_class WHERE relispartition AND relkind IN ('r', 'f')) partitions
    WHERE root = ANY(%s::oid[])
    GROUP BY root HAVING bool_and(strpos(bound, 'satisfies_hash_partition') = 0)
"""
_NAMES = """ARRAY(SELECT attname::text FROM unnest({0}) WITH ORDINALITY own (number, place)
    JOIN pg_attribute ON (attrelid, attnum) = ({1}, number) ORDER BY place)"""
_LINKS = f"""
    SELECT {ROOT.format("conrelid")}, {_NAMES.format("conkey", "conrelid")},
        {ROOT.format("confrelid")}, {_NAMES.format("confkey", "confrelid")}
    FROM pg_constraint WHERE contype = 'f' ORDER BY conname
"""
# A version before 15 has no indnullsnotdistinct, so the definition is searched for it.
_KEYS = f"""
    SELECT {ROOT.format("indrelid")}, indisprimary,
        ARRAY(SELECT coalesce(attname::text, pg_get_indexdef(indexrelid, place, false))
            FROM generate_series(1, indnkeyatts) place
            LEFT JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[place - 1])
            ORDER BY place),
        coalesce(pg_get_expr(indpred, indrelid), ''),
        strpos(pg_get_indexdef(indexrelid), ') NULLS NOT DISTINCT') > 0
    FROM pg_index WHERE indisunique ORDER BY NOT indisprimary, indexrelid
"""


class Catalog:
    """A table of another schema is called `schema.table`."""

    def __init__(self, rows_of: Callable[..., list[Any]], further: list[str]) -> None:
        """It reads the `further` tables too, even if no foreign key leads to them yet."""
        self.by_oid: dict[int, Definition] = {}
        self.schemas: dict[str, str] = {}
        self.in_sql: dict[str, str] = {}
        self.own_rows: dict[str, str] = {}
        """For a FROM clause: each table with its partitions, but no table that inherits."""
        self.sequences: dict[tuple[str, str], str] = {}
        for oid, schema, name, is_current, is_ours, is_partitioned in rows_of(_TABLES, further):
            table = Definition(
                name if is_current else f"{schema}.{name}", [], elsewhere=not is_ours, postgres=True
            )
            self.by_oid[oid], self.schemas[table.name] = table, schema
            self.in_sql[table.name] = f"{identifier(schema)}.{identifier(name)}"
            self.own_rows[table.name] = ("" if is_partitioned else "ONLY ") + self.in_sql[
                table.name
            ]
        oids = list(self.by_oid)
        for oid, *column in rows_of(_COLUMNS, oids):
            self._add_column(self.by_oid[oid], *column)
        for oid, kind, text in [*rows_of(_CONDITIONS, oids), *rows_of(_BOUNDS, oids)]:
            table = self.by_oid[oid]
            if kind == "c":
                table.checks.append(f"({text})")
            else:
                table.frozen.update(table.mentioned_in([text]))
        for child, columns, parent, key in (
            row for row in rows_of(_LINKS) if row[0] in self.by_oid
        ):
            table = self.by_oid[child]
            foreign_key = ForeignKey(table.name, (*columns,), self.by_oid[parent].name, (*key,))
            if foreign_key not in table.foreign_keys:
                table.foreign_keys.append(foreign_key)
        for oid, *index in (row for row in rows_of(_KEYS) if row[0] in self.by_oid):
            self._add_key(self.by_oid[oid], *index)

    def _add_column(
        self,
        table: Definition,
        name: str,
        kind: str,
        is_required: bool,
        made: str | None,
        checks: list[str],
        sequence: str | None,
        has_default: bool,
    ) -> None:
        table.checks += (_about(name, check) for check in checks)
        if made:
            table.generated[name] = made
            return
        table.columns.append(name)
        whole = not NATIVE.fullmatch(kind) and kind not in _TEXTUAL
        table.types[name] = Type(kind, _CEILINGS.get(kind), whole)
        if is_required:
            table.required.add(name)
        if has_default:
            table.defaulted.add(name)
        if kind == "citext":
            table.caseless.add(name)
        self.sequences |= {(table.name, name): sequence} if sequence else {}

    def _add_key(
        self,
        table: Definition,
        is_primary: bool,
        parts: list[str],
        condition: str,
        with_nulls: bool,
    ) -> None:
        if (*parts,) not in table.keys:
            table.primary = table.primary or ((*parts,) if is_primary else ())
            table.add_unique(parts, condition)
            if with_nulls:
                table.keys_with_nulls.add((*parts,))


def _about(column: str, check: str) -> str:
    """A domain's check, with the column's name in place of VALUE."""
    return re.sub(r"('[^']*')|\bVALUE\b", lambda match: match[1] or identifier(column), check)
