"""Schemas as applications have them. SQLite's own queries judge the result."""

import sqlite3
from contextlib import closing
from random import Random

import pytest
from sample_databases import query
from support import run, shared_cases

import unseen
from unseen import UnseenError

ROWS = "from (with recursive s(g) as (select 1 union all select g + 1 from s where g < 60) select g from s)"
ODD = "(g * g * 7 + g / 3) % 23"
PEOPLE = f"create table people (id integer primary key, age int); insert into people select g, 20 + {ODD} {ROWS};"


@pytest.fixture
def source(tmp_path):
    def made(script, name="source.db"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(script)
        return tmp_path / name

    return made


@pytest.fixture
def target(tmp_path):
    return tmp_path / "target.db"


@pytest.mark.parametrize("case", shared_cases("sqlite"))
def test_the_shared_schemas(case, source, target):
    path = source(case.sql())
    unseen.fill(path, target := path if case.target == "same" else target, 2, seed=0)
    with closing(sqlite3.connect(target)) as database:
        assert [database.execute(one).fetchall() for one in case.holds.split(";")][-1] == [(1,)]


def test_links_by_kind_and_within_json(source, target):
    path = source(f"""{PEOPLE}
        create table app_shops (id integer primary key, size int); insert into app_shops select 100 + g, {ODD} {ROWS};
        create table notes (id integer primary key, about_type text, about_id int, extra text);
        insert into notes select g, iif(g % 3, 'App\\Shop', 'people'), 1 + g * g % 59 + iif(g % 3, 100, 0),
            json_object('shop_id', 101 + g * 7 % 50, 'stars', 1 + g % 5) {ROWS};
    """)
    unseen.fill(path, target, 2, seed=0)
    found = """select count(*), sum(about_id in (select id from app_shops where about_type <> 'people'
        union all select id from people where about_type = 'people')),
        sum(extra ->> 'shop_id' in (select id from app_shops)) from notes"""
    assert query(target, found) == [(120, 120, 120)]


def test_a_duration_is_no_link_and_the_user_decides(source, target):
    path = source(f"""{PEOPLE} create table calls (id integer primary key, minutes int, agent_id int);
        insert into calls select g, 1 + g * 7 % 60, 20 + (g + 1) % 9 {ROWS};""")
    assert unseen.explain(path).links == []
    made = run("fill", path, target)
    assert "taken for a number: calls.agent_id. If it is one, give --link" in made.err
    [link] = unseen.explain(path, link="calls.agent_id=people.id").links
    assert (link["columns"], link["parent"]) == (["agent_id"], "people")
    named = source(
        f"{PEOPLE} create table t (people_id int); insert into t select 1 + g % 9 {ROWS}", "b.db"
    )
    assert [len(unseen.explain(named, no_link=own).links) for own in ([], ["t.people_id"])] == [
        1,
        0,
    ]


def test_names_are_invented_and_a_frameworks_table_is_left_alone(source, target):
    schema = """create table schema_migrations (id integer primary key, version int, applied date);
        create table firms (id integer primary key, slug varchar(9) unique, staff int, since date, rent int);"""
    path = source(f"""{schema} insert into schema_migrations select g, 1000 + g * g, date('2024-01-01', g || ' days') {ROWS};
        insert into firms select g, char(96 + g) || 'able', {ODD}, date('2020-01-01', (g * g) || ' days'), 90 * g % 700 {ROWS} where g < 25;""")
    source(f"{schema} insert into schema_migrations values (1, 5, '2020-01-01')", target.name)
    unseen.fill(path, target, 10, seed=0)
    assert query(target, "select count(*), max(length(slug)) <= 9 from firms") == [(240, 1)]
    assert query(target, "select version from schema_migrations") == [(5,)]


def test_skip_and_check(source, target, tmp_path):
    path = source(f"""{PEOPLE} create table pets (id integer primary key, keeper int references people, legs int);
        insert into pets select g, 1 + g * g % 59, 2 + {ODD} {ROWS};""")
    (checks := tmp_path / "checks.sql").write_text(
        "-- none; ever\nselect 1 from pets where legs < 0;\nselect 1 from pets where legs > 9;\n"
    )
    with pytest.raises(
        UnseenError, match="more rows would break the check 'select 1 from pets where legs > 9'"
    ):
        unseen.fill(path, target, check=checks)
    assert not target.exists()
    unseen.fill(path, target, skip="people", where="pets: legs <= 9", check=[checks])
    assert query(
        target, "select count(*), count(keeper), (select count(*) from people) from pets"
    ) == [(60, 0, 0)]


def test_a_date_within_its_parents_length_and_ids_that_rise_with_time(source, target):
    path = source(f"""
        create table trips (id integer primary key, starts date, days int);
        insert into trips select g, date('2024-01-01', (g * 5) || ' days'), 2 + {ODD} {ROWS};
        create table stops (id integer primary key, trip int references trips, day date);
        insert into stops (trip, day) select id, date(starts, ((id * 31 + g * 17) % (days + 1)) || ' days') {ROWS}, trips where g < 5;
    """)
    unseen.fill(path, target, 3, seed=0)
    inside = "select count(*), sum(day between starts and date(starts, days || ' days')) from stops join trips t on t.id = trip"
    assert query(target, inside) == [(720, 720)]
    starts = query(target, "select starts from trips order by id")
    assert starts == sorted(starts)


def test_what_sqlite_allows(source):
    path = source(f"""
        create table t (id integer primary key, code varchar(3), n int, twice as -- always
            (2 * n /* ) */));
        insert into t select g, 'long' || (g * 37), {ODD} {ROWS};
        create table s (id integer primary key, v any check (typeof(v) = 'text')) strict;
        insert into s select g, cast(100 + g * g as text) {ROWS};
        create trigger t after insert on t begin update t set n = 0; end;
    """)
    assert unseen.fill(path, path, 2, seed=0).new == {"t": 120, "s": 120}
    assert query(
        path,
        "select max(n) > 0, (select count(*) from sqlite_master where type = 'trigger') from t",
    ) == [(1, 1)]


def test_text_that_is_made_of_another_cell_is_kept_or_named(source, target):
    words = " || ' ' || ".join(f"char(97 + g * {n} % 26) || 'ame'" for n in (1, 3, 5, 7, 11, 17))
    path = source(f"""create table t (id integer primary key, title text, slug text, n int);
        insert into t select g, {words}, replace({words}, ' ', '-'), {ODD} {ROWS} where g < 27""")
    notes = " ".join(unseen.fill(path, target, 2, seed=0).notes)
    [(kept,)] = query(target, "select min(slug = replace(title, ' ', '-')) from t")
    assert bool(kept) != ("is made of" in notes)


def test_an_invented_code_keeps_the_part_that_tells_its_kind(source, target):
    kind = "case g % 3 when 0 then 'CAP' when 1 then 'TEE' else 'JKT' end"
    path = source(f"""create table products (sku text primary key, kind text, cents int, size int, made int);
        insert into products select {kind} || '-' || (100 + g * 149 % 899), {kind}, 900 + g * g % 53, {ODD}, g * 11 % 17 {ROWS}""")
    assert "invented: products.sku" in str(unseen.fill(path, target, 50, seed=0))
    assert query(target, "select count(*), min(substr(sku, 1, 3) = kind) from products") == [
        (3000, 1)
    ]


def test_text_that_has_the_keys_of_its_parents_follows_them(source, target):
    path = source(f"""{PEOPLE}
        create table shops (id integer primary key, size int); insert into shops select 90 + g, {ODD} {ROWS};
        create table visits (id text primary key, person int references people, shop int references shops,
            link text, floor int);
        insert into visits select printf('V%05d-%d', p.id, 91 + (p.id * 7 + g) % 60), p.id, 91 + (p.id * 7 + g) % 60,
            '/{{shop}}/' || (91 + (p.id * 7 + g) % 60) || '/floor/' || ((p.id + g * g) % 7), (p.id + g * g) % 7
            {ROWS}, people p where g < 4;
    """)
    assert "visits: id contains person and shop" in str(unseen.explain(path))
    unseen.fill(path, target, 20, seed=0)
    kept = """select count(*), sum(id = printf('V%05d-%d', person, shop)),
        sum(link = '/{shop}/' || shop || '/floor/' || floor) from visits"""
    assert query(target, kept) == [(3600, 3600, 3600)]


def test_a_cell_that_usually_repeats_the_parents_still_does(source, target):
    path = source(f"""
        create table buyers (id integer primary key, street text, age int);
        insert into buyers select g, (100 + g * 37 % 800) || ' ' || char(65 + g % 9) || 'ell Road', {ODD} {ROWS};
        create table parcels (id integer primary key, buyer int references buyers, street text, grams int);
        insert into parcels (buyer, street, grams) select id, iif((id + g) % 10, street, (id + g) || ' Gift Lane'),
            id * 31 % 97 + g {ROWS}, buyers where g < 6;
    """)
    unseen.fill(path, target, 3, seed=0)
    share = "select avg(p.street = b.street) from parcels p join buyers b on b.id = buyer"
    assert query(target, share) == query(path, share) == [(0.9,)]
    assert {*query(target, "select street from buyers")}.isdisjoint(
        query(path, "select street from buyers")
    )


def test_a_formula_with_cases_on_a_table_three_links_away(source, target):
    rng = Random(0)
    tools = [(n, rng.randrange(300, 4000), rng.randint(2, 9)) for n in range(1, 121)]
    loans = [(n, rng.randint(1, 240), rng.randint(1, 12)) for n in range(1, 601)]
    path = source(f"""
        create table models (id integer primary key, cents int, free_days int);
        insert into models values {str(tools)[1:-1]};
        create table tools (id integer primary key, model int references models);
        insert into tools (model) select id from models, (select 1 union select 2);
        create table loans (id integer primary key, tool int references tools, days int);
        insert into loans values {str(loans)[1:-1]};
        create table bills (id integer primary key, loan int references loans, due int);
        insert into bills select l.id, l.id, cents + 250 * max(0, days - free_days)
            from loans l join tools t on t.id = tool join models m on m.id = model;
    """)
    unseen.fill(path, target, 2, seed=0)
    right = """select count(*) > 1150, min(due = cents + 250 * max(0, days - free_days)) from bills
        join loans l on l.id = loan join tools t on t.id = tool join models m on m.id = model"""
    assert query(target, right) == [(1, 1)]


def test_rows_that_repeat_real_ones_are_named(source, target):
    path = source(f"""
        create table entries (id integer primary key, n int); insert into entries select g, {ODD} {ROWS};
        create table postings (id integer primary key, entry int references entries, side text, cents int);
        insert into postings (entry, side, cents) select id, iif(g = 1, 'debit', 'credit'), id * id * 37 % 9973
            {ROWS}, entries where g < 3;
    """)
    notes = " ".join(unseen.fill(path, target, 2, seed=0).notes)
    real = {*query(path, "select side, cents from postings")}
    count = sum(row in real for row in query(target, "select side, cents from postings"))
    assert f"the numbers of a real one: {count / 240:.0%} of postings" in notes


def test_ids_of_a_table_that_is_not_there_are_never_invented(source, target):
    path = source(f"""create table calls (id integer primary key, agent_id int, minutes int);
        insert into calls select g, 1000 + (g * g % 47) * (g * g % 47), {ODD} {ROWS}""")
    unseen.fill(path, target, 5, seed=0)
    agents = "select distinct agent_id from calls"
    assert set() < {*query(target, agents)} <= {*query(path, agents)}


def test_bills_that_are_paid_in_full_still_are(source, target):
    path = source(f"""
        create table bills (id integer primary key, cents int); insert into bills select g, 900 + g * g * 37 % 9973 {ROWS};
        create table payments (id integer primary key, bill int references bills, cents int);
        insert into payments (bill, cents) select id, cents - iif(id % 4, 0, 100 + id * 7) from bills where id % 5;
        insert into payments (bill, cents) select id, 100 + id * 7 from bills where id % 5 and id % 8 = 0;
    """)
    unseen.fill(path, target, 3, seed=0)
    share = "select avg(cents = (select total(cents) from payments where bill = b.id)) from bills b"
    assert query(target, share) == query(path, share) == [(0.7,)]


def test_times_in_milliseconds_and_a_bound_in_other_units(source, target):
    rng = Random(0)
    films = [
        (n, 1_673_000_000_000 + rng.randrange(10**10), rng.randint(4, 40)) for n in range(1, 61)
    ]
    views = [
        (film, made + rng.randrange(10**9), rng.randint(30, 60 * minutes))
        for film, made, minutes in films * 6
    ]
    path = source(f"""
        create table films (id integer primary key, made int, minutes int, last_seen int);
        insert into films (id, made, minutes) values {str(films)[1:-1]};
        create table views (id integer primary key, film int references films, at int, seconds int);
        insert into views (film, at, seconds) values {str(views)[1:-1]};
        update films set last_seen = (select max(at) from views where film = films.id);
    """)
    assert "Left out" not in str(unseen.fill(path, target, 5, seed=0))
    kept = """select count(*), sum(at between made and last_seen), sum(seconds <= 60 * minutes)
        from views join films f on f.id = film"""
    assert query(target, kept) == [(1800, 1800, 1800)]


def test_a_reference_follows_the_year_of_its_date(source, target):
    path = source(f"""{PEOPLE}
        create table bills (id integer primary key, person int references people, day date, code text);
        insert into bills (person, day) select id, date('2022-01-01', ((id * id * 31 + g * 401) % 1000) || ' days')
            {ROWS}, people where g < 3;
        update bills set code = printf('B-%s-%05d', substr(day, 1, 4), person);
    """)
    unseen.fill(path, target, 3, seed=0)
    kept = "select count(*), sum(code = printf('B-%s-%05d', substr(day, 1, 4), person)) from bills"
    assert query(target, kept) == [(360, 360)]


def test_a_time_within_a_grandparents_hours_and_a_budget_in_other_units(source, target):
    path = source(f"""
        create table shows (id integer primary key, opens timestamp, closes timestamp);
        insert into shows select g, datetime('2024-06-01', (g * g * 977 % 200000) || ' minutes'), null {ROWS};
        update shows set closes = datetime(opens, (60 + id * 37 % 120) || ' minutes');
        create table passes (id integer primary key, show int references shows, sold date, hours int);
        insert into passes (show, sold) select id, date('2024-01-01', ((id * 31 + g * 57) % 140) || ' days')
            {ROWS}, shows where g < 3;
        create table visits (id integer primary key, pass int references passes, at timestamp, minutes int);
        insert into visits (pass, at, minutes) select p.id, datetime(opens, ((p.id * 131 + g * 977) % 3600) || ' seconds'),
            20 + (p.id * p.id * 7 + g * 53) % 400 {ROWS}, passes p join shows s on s.id = show where g <= 1 + p.id % 4;
        update passes set hours = 1 + id % 3 + (select sum(minutes) / 60 from visits where pass = passes.id);
    """)
    unseen.fill(path, target, 3, seed=0)
    kept = """select count(*) > 850, min(at between opens and closes),
        min((select sum(minutes) from visits where pass = p.id) <= 60 * hours)
        from visits join passes p on p.id = pass join shows s on s.id = show"""
    assert query(target, kept) == [(1, 1, 1)]


def test_the_latest_date_of_the_children_where_some_rows_have_none(source, target):
    latest = "ifnull((select max(day) from replies where topic = topics.id), opened)"
    path = source(f"""
        create table topics (id integer primary key, opened date, active date);
        insert into topics (opened) select date('2024-01-01', (g * g * 7 % 300) || ' days') {ROWS};
        create table replies (id integer primary key, topic int references topics, day date);
        insert into replies (topic, day) select id, date(opened, (1 + (id * 13 + g * g * 5) % 40) || ' days')
            {ROWS}, topics where g <= id % 4;
        update topics set active = {latest};
    """)
    unseen.fill(path, target, 3, seed=0)
    assert query(target, f"select count(*), sum(active = {latest}) from topics") == [(180, 180)]


def test_private_on_a_database_with_nothing_personal(source, target):
    path = source(f"""create table parts (id integer primary key, sku text, grams int);
        insert into parts select g, 'PART-' || (10000 + g * g * 7), {ODD} {ROWS}""")
    assert unseen.fill(path, target, 2, seed=0, private=True).new == {"parts": 120}


def test_a_list_that_was_seeded_with_timestamps_is_still_a_list(tmp_path):
    names = [f"{shade}{colour}" for shade in ("", "deep", "pale", "dull", "warm") for colour in ("red", "blue", "green", "brown", "grey")]  # fmt: skip
    with closing(sqlite3.connect(source := tmp_path / "source.db")) as database, database:
        database.execute("create table colours (id integer primary key, name unique, created_at)")
        rows = [(name, f"2024-05-01 09:00:{at:02}") for at, name in enumerate(names)]
        database.executemany("insert into colours (name, created_at) values (?, ?)", rows)
    assert unseen.fill(source, tmp_path / "target.db", seed=0).copied == {"colours": 25}
