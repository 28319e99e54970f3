"""`fill` against a real server, which listens only on a socket in a folder of its own."""

import itertools
import os
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import psycopg
import pytest
from sample_databases import DATABASES, broken, query, write
from support import COMMAND, run, shared_cases
from systems import NUMBERS, PASSWORD, POSTGRES

import unseen
from unseen import UnseenError, UnseenWarning

pytestmark = POSTGRES.needed

SCHEMA = """
    create type mood as enum ('very calm', 'a bit cross', 'glad');
    create domain odd as integer check (value % 2 = 1 and value % 5 <> 0);
    create table "Team %s" (id integer generated always as identity primary key, lead bigint,
        code varchar(6) not null unique, opened timestamptz not null);
    create table member (id bigserial primary key, team integer not null references "Team %s",
        token uuid not null unique, mood mood not null, shirt odd, fee numeric(5, 2) not null,
        yearly numeric generated always as (fee * 12) stored check (yearly::int % 7 <> 0),
        active boolean not null, tags text[], extra jsonb, photo bytea, rest interval,
        joined timestamptz not null);
    alter table "Team %s" add foreign key (lead) references member;
    create table visit (member bigint not null references member deferrable initially deferred,
        day date not null, minutes smallint not null, primary key (member, day))
        partition by range (day);
    create table early partition of visit for values from (minvalue) to ('2024-03-01');
    create table late partition of visit default;
    create unique index on "Team %s" (lower(code));
    create view leads as select * from member where id in (select lead from "Team %s");
"""
ROWS = """
    select setseed(0.5);
    insert into "Team %s" (code, opened) select 'T' || 10000 + n * n * 37 % 89999,
        timestamptz '2023-01-01 00:00+02' + floor(random() * 1e7) * interval '1 second'
        from generate_series(1, 30) n;
    insert into member (team, token, mood, shirt, fee, active, tags, extra, photo, rest, joined)
        select id, md5(id || '-' || n)::uuid, (enum_range(null::mood))[1 + (id + n) % 3],
        10 * floor(random() * 40) + (array[1, 3, 7, 9])[n], fee, random() < 0.5,
        array['a b', (id % 7)::text], jsonb_build_object('n', n), decode(md5(n::text), 'hex'),
        n * interval '1 day 2 hours', opened + floor(random() * 1e6) * interval '1 second'
        from "Team %s", generate_series(1, 4) n,
        lateral (select round((5 + random() * 90)::numeric, 2) + 0 * id * n fee) f
        where (fee * 12)::int % 7 <> 0;
    update "Team %s" t set lead = (select min(id) from member where team = t.id);
    insert into visit select id, date '2024-01-01' + n * 40 + (random() * 30)::int,
        5 + random() * 200 from member, generate_series(0, 2) n;
"""
RULES = """
    select bool_and(joined >= opened and (select team = t.id from member where id = lead))
    from member join "Team %s" t on t.id = team
"""
NEXT_ROWS = """
    insert into "Team %s" (code, opened) values ('next', now());
    insert into member (team, token, mood, fee, active, joined)
        select max(id), gen_random_uuid(), 'glad', 1, true, now() from "Team %s"
"""


@pytest.fixture
def database():
    return POSTGRES.new


sql = POSTGRES.sql


def count(url, table):
    return sql(url, f'select count(*) from "{table}"')[0][0]


@pytest.mark.slow
@pytest.mark.parametrize("schema", [[SCHEMA], []], ids=["its own schema", "an empty database"])
def test_types_checks_cycles_and_sequences(database, schema):
    source, target = database(SCHEMA, ROWS), database(*schema)
    for _ in range(2):
        unseen.fill(source, target, scale=2, seed=0)
        assert sql(target, RULES) == [(True,)]
    for table in "Team %s", "member", "visit":
        assert count(target, table) >= 3.8 * count(source, table)
    drawn = "select distinct {}::text from member"
    for column in "mood", "tags", "extra", "rest":
        assert {*sql(target, drawn.format(column))} <= {*sql(source, drawn.format(column))}
    for column in "token", "photo":
        real = {*sql(source, drawn.format(column))} - {(None,)}
        assert real.isdisjoint(sql(target, drawn.format(column)))
    sql(target, NEXT_ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("case", shared_cases("postgres"))
def test_the_shared_schemas(database, case):
    source = database(case.sql())
    unseen.fill(source, target := source if case.target == "same" else database(), 2, seed=0)
    assert sql(target, case.holds) == [(True,)]


@pytest.mark.parametrize("schema", [True, False], ids=["its own schema", "an empty database"])
def test_no_row_is_moved_out_of_its_partitions(database, schema, monkeypatch):
    tables = """
        create table visit (id int, at timestamp not null, minutes int) partition by range (at);
        create table week partition of visit for values from ('2024-03-04') to ('2024-03-09');
        create table guest (id int primary key, age int) partition by hash (id);
        create table even partition of guest for values with (modulus 2, remainder 0);
        create table odd partition of guest for values with (modulus 2, remainder 1);
    """
    rows = """
        insert into visit select n, timestamp '2024-03-04' + n * 37 % 113 * interval '1 hour',
            n * n % 97 from generate_series(1, 60) n;
        insert into guest select n, 20 + n * n % 41 from generate_series(1, 60) n
    """

    def held(tables, fixed):
        return {own for table in tables for own in table.profiles.values() if own.is_time}

    monkeypatch.setattr("unseen.synthesis.related.maker.held_columns", held)
    unseen.fill(database(tables, rows), target := database(*[tables] * schema), seed=0)
    assert count(target, "visit") == count(target, "guest") == 60


@pytest.mark.slow
def test_a_rules_file_brings_the_schema(database, tmp_path):
    unseen.learn(database(SCHEMA, ROWS), private=True).save(tmp_path / "rules.toml")
    unseen.fill(tmp_path / "rules.toml", target := database(), 2, seed=0)
    assert count(target, "Team %s") == 60
    assert sql(target, RULES) == [(True,)]
    assert count(target, "leads") == 60
    sql(target, NEXT_ROWS)


def test_nulls_that_are_equal_nan_and_a_platforms_schema(database):
    source = database("""
        create schema auth; create table auth.kinds (id int primary key);
        insert into auth.kinds values (1), (2);
        create table t (id serial primary key, kind int references auth.kinds, at point,
            code int unique nulls not distinct, size float not null);
        insert into t (kind, at, code, size) select 1 + g % 2, point(g, 1), nullif(g * g * 37, 37),
            case g when 5 then 'NaN' else g * g % 37 * 1.25::float end from generate_series(1, 40) g
    """)
    with pytest.raises(UnseenError, match=r"rows of auth.kinds .* give copy=\['auth.kinds'\]"):
        unseen.fill(source, target := database(), seed=0)
    assert unseen.fill(source, target, 3, seed=0, copy="auth.kinds").new["t"] >= 117


def test_a_database_fills_itself_and_keeps_its_rows(database):
    url = database(SCHEMA, ROWS)
    before = sql(url, "select m::text from member m")
    unseen.fill(url, url, seed=0)
    assert {*before} < {*sql(url, "select m::text from member m")}
    assert sql(url, RULES) == [(True,)]
    sql(url, NEXT_ROWS)


@pytest.mark.slow
def test_from_sqlite_and_back(database, tmp_path):
    source, url, back = write("company", tmp_path / "a.db"), database(), tmp_path / "b.db"
    with pytest.warns(UnseenWarning, match="without its checks"):
        unseen.fill(source, url, scale=2, seed=0)
    assert sql(url, "select count(*) from pg_constraint where contype = 'f'") == [(5,)]
    with pytest.warns(UnseenWarning, match="without its checks"):
        unseen.fill(url, back, seed=0)
    assert broken("company", back) == {}
    assert not query(back, "pragma foreign_key_check")
    for table in DATABASES["company"][2]:
        size = f"select count(*) from {table}"
        assert query(back, size)[0][0] >= 1.9 * query(source, size)[0][0]
    sql(url, "insert into teams (code, budget) values ('next', 1)")


def test_every_type_can_be_written_to_sqlite_and_to_files(database, tmp_path):
    source = database(SCHEMA, ROWS)
    with pytest.warns(UnseenWarning, match="without its checks"):
        unseen.fill(source, tmp_path / "a.db", seed=0)
    kinds = "select distinct typeof(fee) != 'text', typeof(photo), shirt % 5 > 0 from member"
    assert query(tmp_path / "a.db", kinds) == [(1, "blob", 1)]
    filled = unseen.fill(source, tmp_path / "files", seed=0)
    assert len((tmp_path / "files/member.csv").read_text().splitlines()) == filled.new["member"] + 1


def test_the_source_may_be_a_role_that_can_only_read(database, tmp_path):
    source = database(
        SCHEMA, ROWS, "create role reader login password 'r' in role pg_read_all_data"
    )
    assert unseen.fill(source.replace(f"ann:{PASSWORD}", "reader:r"), tmp_path / "a").new["visit"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [("raise 'closed'", "closed"), ("update member set active = true", "change rows of member")],
)
def test_a_trigger_that_refuses_or_changes_rows_leaves_nothing(database, body, cause):
    trigger = f"""
        create function f() returns trigger language plpgsql as $$begin {body}; return null; end$$;
        create trigger t after insert on visit execute function f()
    """
    url = database(SCHEMA, ROWS, trigger)
    before = sql(url, "select m::text from member m order by id")
    with pytest.raises(UnseenError, match=f"{cause}.*nothing was written"):
        unseen.fill(url, url, seed=0)
    assert sql(url, "select m::text from member m order by id") == before


@pytest.mark.slow
def test_a_kill_leaves_nothing(database):
    stall = """
        create function f() returns trigger language plpgsql as $$begin
            perform pg_sleep(1); return null; end$$;
        create trigger t after insert on visit execute function f()
    """
    source, target = database(SCHEMA, ROWS), database(SCHEMA, stall)
    sleeping = "select 1 from pg_stat_activity where wait_event = 'PgSleep'"
    with subprocess.Popen([*COMMAND, "fill", source, target]) as child:
        while child.poll() is None and not sql(target, sleeping):
            time.sleep(0.02)
        child.kill()
    assert child.returncode == -9
    assert sql(target, "lock member; select 1") is None  # waits for the server to notice
    assert count(target, "member") == 0


def test_no_message_has_the_password(database, tmp_path):
    server = POSTGRES.server
    url, wrong = database(SCHEMA, ROWS), server.format("postgres").replace(PASSWORD, "hunter2")
    in_query = wrong.replace(":hunter2", "") + "&password=hunter2"
    calls = [
        ["fill", url, url, "--copy", "nothing"],
        ["fill", url, server.format("missing")],
        ["fill", wrong, tmp_path / "a.db"],
        ["explain", in_query],
        ["generate", url],
    ]
    for call in calls:
        result = run(*call)
        assert (result.status, "***" in result.err) == (2, True)
        assert PASSWORD not in result.err
        assert "hunter2" not in result.err


@pytest.mark.filterwarnings("ignore:tables were made with the keys of")
@pytest.mark.parametrize("from_sqlite", [True, False])
def test_a_link_whose_name_has_a_line_break(database, tmp_path, from_sqlite):
    schema = """
        create table "the\nteams" ("team\nid" integer primary key, size integer);
        create table players (id integer primary key, "team\nid" integer references "the\nteams");
        insert into "the\nteams" values (1, 14), (2, 9), (3, 31), (4, 22);
        insert into players values (1, 1), (2, 1), (3, 2), (4, 3), (5, 4), (6, 4);
    """
    with closing(sqlite3.connect(source := tmp_path / "source.db")) as file:
        file.executescript(schema)
    source, target = source if from_sqlite else database(schema), database()
    for _ in range(2):
        unseen.fill(source, target, seed=0)
    joined = 'select count(*) from players join "the\nteams" using ("team\nid")'
    assert sql(target, joined) == [(12,)]
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        sql(target, "insert into players values (999, 999)")


SHOP = """
    create table customers (id serial primary key, joined date, score real);
    create table orders (id serial primary key, customer_id int references customers,
        placed date, amount numeric(8, 2), updated_at timestamp);
"""
SHOP_ROWS = """
    insert into customers (joined, score) select date '2024-01-01' + g * 37 % 300,
        g * 7919 % 1000 / 8.0 from generate_series(1, 80) g;
    insert into orders (customer_id, placed, amount, updated_at)
        select 1 + g * 31 % 80, date '2025-01-01' + g * 53 % 200, 1 + g * 7919 % 9000 / 100.0,
        timestamp '2025-09-01' + g * g * interval '61 s' from generate_series(1, 200) g;
"""


def trigger(body, when="before insert on orders"):
    return f"""
        create function f() returns trigger language plpgsql as $$ begin {body}; end $$;
        create trigger t {when} for each row execute function f();
    """


def as_reader(url):
    """A role that may read the tables, and not their sequences."""
    role = f"reader{next(NUMBERS)}"
    sql(url, f"create role {role} login password '{PASSWORD}'")
    sql(url, f"grant select on all tables in schema public to {role}")
    return url.replace("ann:", f"{role}:")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("new.placed := '2000-01-01'; return new", "rewrote placed in the new rows of orders"),
        ("if new.id % 4 = 0 then return null; end if; return new", "only 150 of the 200 rows"),
    ],
)
def test_a_trigger_that_spoils_rows_stops_the_fill_with_a_step_that_works(database, body, cause):
    source, target = database(SHOP, SHOP_ROWS), database(SHOP, trigger(body))
    with pytest.raises(UnseenError, match=f"{cause}.*nothing was written") as caught:
        unseen.fill(source, target, seed=0)
    assert (count(target, "customers"), sql(target, "select nextval('orders_id_seq')")) == (
        0,
        [(1,)],
    )
    sql(target, str(caught.value).partition("first run: ")[2])
    assert unseen.fill(source, target, seed=0).new["orders"] == count(target, "orders") == 200


def test_what_harmless_triggers_did_is_reported(database):
    body = "new.updated_at := now(); insert into log values (new.id); return new"
    target = database(SHOP, "create table log (id int)", trigger(body))
    notes = unseen.fill(database(SHOP, SHOP_ROWS), target, seed=0).notes
    assert {"Triggers added 200 more rows to log.", "A trigger set updated_at in orders."} <= {
        *notes
    }
    assert count(target, "log") == 200


@pytest.mark.parametrize("skip", [[], ["profiles"]])
def test_a_trigger_gives_no_row_that_the_fill_gives_too(database, skip):
    schema = SHOP + "create table profiles (id int primary key references customers, age int);"
    schema += trigger(
        "insert into public.profiles values (new.id); return new", "after insert on customers"
    )
    source, target = (
        database(schema, SHOP_ROWS, "update profiles set age = id * 7 % 60"),
        database(schema),
    )
    assert unseen.fill(source, target, seed=0, skip=skip).new["customers"] == 80
    sql(target, "insert into customers default values")
    assert sql(target, "select count(*), count(age) from profiles") == [(81, 0 if skip else 80)]


def test_a_refusal_by_a_check_leaves_the_sequences(database, tmp_path):
    (check := tmp_path / "check.sql").write_text("select 1 from orders")
    target = database(SHOP)
    with pytest.raises(UnseenError, match="200 more rows would break"):
        unseen.fill(database(SHOP, SHOP_ROWS), target, check=[check])
    assert sql(target, "select nextval('orders_id_seq')") == [(1,)]


def test_a_reader_of_tables_is_enough_unless_a_policy_hides_rows(database):
    source = database(SHOP, SHOP_ROWS)
    reader = as_reader(source)
    assert unseen.fill(reader, database(), seed=0).new == {"customers": 80, "orders": 200}
    sql(
        source,
        "alter table orders enable row level security; create policy p on orders using (id < 9)",
    )
    with pytest.raises(UnseenError, match=r"//reader.*row-level security.*orders.*BYPASSRLS"):
        unseen.fill(reader, database())


def test_the_settings_of_a_database_change_no_row(database):
    def filled(*settings):
        source, target = database(SHOP, SHOP_ROWS), database()
        for url, setting in itertools.product((source, target), settings):
            sql(url, f"alter database {sql(url, 'select current_database()')[0][0]} set {setting}")
        unseen.fill(source, target, 20, seed=0)
        return sql(
            target + "&options=-cextra_float_digits%3D1%20-cDateStyle%3DISO",
            "select * from customers order by id",
        )

    assert filled() == filled(
        "DateStyle = 'German'",
        "extra_float_digits = -4",
        "idle_in_transaction_session_timeout = 100",
    )


def test_rows_of_a_table_that_inherits_are_read_once(database):
    source = database(SHOP, SHOP_ROWS, "create table old () inherits (orders)")
    sql(
        source,
        "with moved as (delete from orders where id > 120 returning *) insert into old table moved",
    )
    unseen.fill(source, target := database(), seed=0)
    assert (sql(target, "select count(*) from only orders"), count(target, "old")) == ([(120,)], 80)


@pytest.mark.parametrize("day", ["20240-01-01", "0044-03-15 BC"])
def test_a_date_that_python_lacks_costs_its_column_nothing(database, day):
    source = database(SHOP, SHOP_ROWS, f"update orders set placed = '{day}' where id = 3")
    unseen.fill(source, target := database(), 5, seed=0)
    [(odd, days)] = sql(
        target,
        f"select count(*) filter (where placed = '{day}'), count(distinct placed) from orders",
    )
    assert odd <= 25 < 150 < days


def test_names_that_the_server_cuts_short_are_filled_again(database, tmp_path):
    name = "How satisfied were you with the service that you received at our café today?"
    lines = (f"{at},{at * 7 % 5}\n" for at in range(1, 61))
    (tmp_path / f"{name[:-1]}.csv").write_text(f"id,{name}\n{''.join(lines)}", "utf-8")
    target = database()
    for _ in range(2):
        unseen.fill(tmp_path, target, seed=0)
    assert sql(target, f'select count(distinct id), max("{name}") from "{name[:-1]}"') == [(120, 4)]


def test_no_secret_is_among_the_arguments_of_pg_dump(database, tmp_path, monkeypatch):
    log, wrapper = tmp_path / "arguments", tmp_path / "pg_dump"
    wrapper.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {shutil.which("pg_dump")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    unseen.fill(database(SHOP, SHOP_ROWS) + "&sslpassword=hunter2", database())
    assert re.findall(f"pre-data|hunter2|{PASSWORD}", log.read_text()) == ["pre-data"]


@pytest.mark.slow
def test_no_credential_of_a_foreign_server_reaches_a_file_or_a_target(database):
    foreign = """create foreign data wrapper w;
        create server billing foreign data wrapper w options (host 'h', password 'made-up-1');
        create user mapping for public server billing options (password 'made;up-2')"""
    source, target = database(SCHEMA, ROWS, foreign), database()
    assert not re.search("made.up", unseen.learn(source).text)
    unseen.fill(source, target, seed=0)
    assert sql(target, "select umoptions from pg_user_mappings") == []
    assert sql(target, "select srvoptions from pg_foreign_server") == [
        (["host=h", "password=removed"],)
    ]


def test_a_search_vector_is_that_of_its_new_row(database):
    vector = "to_tsvector('simple', first_name || ' ' || last_name)"
    source, target = (
        database(f"""
        create table members (id serial primary key, first_name text, last_name text,
            search tsvector);
        insert into members (first_name, last_name)
            select (array['Anna', 'Peter', 'Maria', 'James', 'Sarah', 'Emma'])[1 + g % 6],
            'Mc' || chr(97 + g % 26) || 'all' || chr(97 + g % 7) from generate_series(1, 60) g;
        update members set search = {vector}"""),
        database(),
    )
    unseen.fill(source, target, 2, seed=0)
    assert sql(
        target,
        f"select count(*) from members where search = {vector} and search::text !~ 'mc.all|anna'",
    ) == [(120,)]


CLUBS = """
    create table clubs (id serial primary key, seats int not null); create schema billing;
    create table billing.fees (id serial primary key, club_id int not null references clubs,
        cents int);
    insert into clubs (seats) select g * g % 311 from generate_series(1, 40) g;
    insert into billing.fees (club_id, cents)
    select 1 + g * 7 % 40, g * g % 977 from generate_series(1, 90) g
"""


@pytest.mark.parametrize(
    "before",
    ["", "create table other (n int)", "create table clubs (id serial primary key, seats int)"],
)
def test_every_schema_of_the_application_is_filled(database, before):
    target = database(before) if before else database()
    filled = unseen.fill(database(CLUBS), target, 2, seed=0)
    assert filled.new == {"clubs": 80, "billing.fees": 180}
    assert sql(target, "select count(*) from billing.fees f join clubs c on c.id = club_id") == [
        (180,)
    ]


def test_the_bounds_of_a_range_are_columns(database):
    source = database("""
        create table stays (id serial primary key, during daterange, nights int);
        insert into stays (during, nights)
        select daterange(day, day + nights), nullif(nights, 0) from generate_series(1, 80) g,
            lateral (select date '2025-01-01' + g * g % 300 as day, g * 7 % 9 as nights) own
    """)
    unseen.fill(source, target := database(), 2, seed=0)
    wrong = "select count(*) from stays where nights is distinct from upper(during) - lower(during)"
    assert (count(target, "stays"), sql(target, wrong)) == (160, [(0,)])
    real, new = ({*sql(url, "select during::text from stays")} for url in (source, target))
    assert ("(,)",) not in new
    assert len(new - real) > 80


def test_a_uuid_that_runs_out_is_still_a_uuid(database):
    source = database("""
        create table edits (id serial primary key, size int);
        insert into edits (size) select g * g % 97 from generate_series(1, 40) g;
        create table banners (id serial primary key, edit_id int references edits, key uuid unique);
        insert into banners (edit_id, key) values (3, '3f2b8c1e-5a47-4d09-9b6e-71c0d2e8a4f5')
    """)
    assert unseen.fill(source, database(), 3, seed=0).new["banners"] == 3
