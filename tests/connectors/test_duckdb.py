"""What is particular to DuckDB."""

from pathlib import Path

import pytest
from systems import DUCKDB, SQLITE

import unseen
from unseen import UnseenError

new, sql, one = DUCKDB.new, DUCKDB.sql, DUCKDB.one

SCHEMA = """
    create type mood as enum ('calm', 'a bit cross');
    create schema hr;
    create table hr."Staff's" (id integer primary key, boss integer references hr."Staff's" (id),
        token uuid unique, mood mood, tags varchar[], place struct(x integer, y varchar),
        share float, small utinyint, photo blob, since timestamptz, until date, pay decimal(6, 2),
        yearly as (pay * 12), check (small % 3 <> 0));
    create unique index one_each on hr."Staff's" (since);
    create view bosses as select boss from hr."Staff's";
    comment on column hr."Staff's".pay is 'By the month';
"""
ROWS = """
    insert into hr."Staff's" select n, {}, md5(n::text)::uuid, ['calm', 'a bit cross'][1 + n % 2],
        ['a, b', 'it''s ' || n % 3], {{'x': n % 4, 'y': 'NULL'}}, n * n % 89 / 10, 3 * (n * 7 % 40) + 1,
        from_hex('00ff' || n % 5 || '0'), timestamptz '2024-01-01 00:00+02' + to_minutes(n * n * n * 131 % 99991),
        if(n % 4 = 0, 'infinity', date '2030-01-01' + (n * n % 300)::int), 1000 + n * n % 997 / 4
    from range({}) t (n)
"""


@pytest.fixture(scope="module")
def source():
    return new(
        SCHEMA,
        ROWS.format("null", "1, 6"),
        ROWS.format("1 + n % 5", "6, 20"),
        ROWS.format("6 + n % 14", "20, 80"),
    )


@pytest.mark.slow
@pytest.mark.parametrize("way", ["empty", "migrated", "from a file"])
def test_its_own_types_come_through(source, way):
    target = new(*[SCHEMA] * (way == "migrated"))
    for _ in range(2):
        unseen.fill(
            unseen.learn(source) if way == "from a file" else source,
            target,
            2,
            seed=0,
            replace=True,
        )

    def values(address, column):
        return {*sql(address, f"""select ({column})::varchar from hr."Staff's" """)}

    assert (
        len(values(target, "token") - values(source, "token"))
        == one(target, "select count(*) from bosses")
        == 158
    )
    for column in (
        "mood",
        "tags",
        "place",
        "octet_length(photo)",
        "isinf(until)",
        "length(share::varchar)",
    ):
        assert values(target, column) == values(source, column), column
    if way == "migrated":
        assert (
            one(target, "select comment from duckdb_columns() where column_name = 'pay'")
            == "By the month"
        )
    assert one(target, "select count(*) from duckdb_indexes()") == 1
    assert not Path(f"{target}.wal").exists()


@pytest.mark.filterwarnings("ignore:tables were made")
def test_a_cycle_of_foreign_keys_is_filled_though_it_cannot_be_declared():
    source = SQLITE.new(
        "create table teams (id integer primary key, lead int references people, size int);"
        "create table people (id integer primary key, team int not null references teams, age int);"
        + "".join(f"insert into teams values ({at}, {at}, {at * at % 53});" for at in range(30))
        + "".join(
            f"insert into people values ({at}, {at % 30}, {at * at % 61});" for at in range(90)
        )
    )
    unseen.fill(source, target := new(), seed=0)
    assert (
        one(target, "select count(*) from teams t join people p on p.id = t.lead and p.team = t.id")
        == 30
    )


def test_a_file_of_another_kind_is_left_as_it_is(source):
    Path(target := new()).write_text("not a database, but worth keeping")
    with pytest.raises(UnseenError, match="not a valid DuckDB"):
        unseen.fill(source, target)
    assert Path(target).read_text() == "not a database, but worth keeping"
