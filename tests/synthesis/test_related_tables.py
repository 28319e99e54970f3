"""`fill` on SQLite files and folders. Every rule is judged by SQL on what was written."""

import csv
import hashlib
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from sample_databases import DATABASES, broken, query, write
from support import COMMAND, needs_posix, run

import unseen
from benchmarks.judges import database_cases
from unseen import UnseenError, UnseenWarning


def count(path, table):
    return query(path, f'select count(*) from "{table}"')[0][0]


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def made(path, schema, **tables):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(schema)
        for table, rows in tables.items():
            places = ", ".join("?" * len(rows[0]))
            database.executemany(f"insert into {table} values ({places})", rows)
    return path


def is_sound(path):
    whole = query(path, "pragma integrity_check") == [("ok",)]
    return whole and not query(path, "pragma foreign_key_check")


@pytest.fixture
def hotel(tmp_path):
    return write("hotel", tmp_path / "hotel.db")


@pytest.fixture
def target(tmp_path):
    return tmp_path / "target.db"


@pytest.mark.slow
@pytest.mark.parametrize("name", DATABASES)
def test_new_rows_keep_every_rule_and_the_source_is_untouched(name, tmp_path, target):
    source = write(name, tmp_path / "source.db")
    before = hashlib.sha256(source.read_bytes()).digest()
    filled = unseen.fill(source, target, scale=4, seed=0)
    assert (broken(name, source), broken(name, target)) == ({}, {})
    assert is_sound(target)
    for table in DATABASES[name][2]:
        assert 3.8 <= count(target, table) / count(source, table) <= 4
        assert filled.new[table] == count(target, table)
    schema = "select type, name, sql from sqlite_master order by name"
    assert query(target, schema) == query(source, schema)
    assert query(target, "pragma user_version") == query(source, "pragma user_version")
    assert hashlib.sha256(source.read_bytes()).digest() == before


def test_the_shop_of_the_benchmarks(tmp_path, target):
    case, source = database_cases.DATABASES["shop"], tmp_path / "shop.db"
    database_cases.write(case, source)
    unseen.fill(source, target, scale=10, seed=0)
    found = database_cases.measures(case, source, target)
    assert (found["orphans"], found["broken"], found["growth"]) == (0, {}, 10)
    assert found["cloned"] < 0.01


@pytest.mark.slow
def test_rows_are_new_and_families_keep_their_sizes(hotel, target):
    unseen.fill(hotel, target, scale=3, seed=0)
    stays = "select arrives, leaves, people, price from stays"
    assert len({*query(target, stays)} & {*query(hotel, stays)}) < 0.1 * count(target, "stays")
    for family in "hotel, room", "guest":
        sizes = f"select count(*) from stays group by {family}"
        assert Counter(query(target, sizes)) == Counter(3 * query(hotel, sizes))


@pytest.mark.slow
def test_filling_the_source_itself_changes_no_row_and_loosens_no_rule(tmp_path):
    path = write("company", tmp_path / "company.db")
    ranges = (
        "select min(s.hired), max(s.hired), min(s.salary), max(s.salary), count(distinct s.role), "
        "max(julianday(s.hired) - julianday(b.hired)) "
        "from staff s left join staff b on b.id = s.boss"
    )
    first, size = query(path, ranges), count(path, "staff")
    for seed in range(3):
        before = dump(path)
        unseen.fill(path, path, seed=seed)
        assert {*before} <= {*dump(path)}
        assert (broken("company", path), query(path, ranges)) == ({}, first)
    assert is_sound(path)
    assert count(path, "staff") >= 7.5 * size


@pytest.mark.slow
def test_a_target_with_rows_gets_unused_keys_and_its_lists_only_once(tmp_path, target):
    source = write("billing", tmp_path / "billing.db")
    unseen.fill(source, target, seed=0)
    query(target, "update sqlite_sequence set seq = 5000")
    before, again = dump(target), unseen.fill(source, target, seed=0)
    assert {line for line in before if "sqlite_sequence" not in line} <= {*dump(target)}
    assert (again.copied, count(target, "regions")) == ({"regions": 0}, 3)
    assert query(target, "select count(*) from clients where id > 5000") == [
        (again.new["clients"],)
    ]
    assert broken("billing", target) == {}
    query(target, "insert into clients values (null, 'next@app.example', 1, '2024-01-01', 0)")
    assert is_sound(target)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [0.5, 1.5])
def test_a_fraction_takes_whole_families(hotel, target, scale):
    unseen.fill(hotel, target, scale, seed=0)
    assert count(target, "stays") / count(hotel, "stays") == pytest.approx(scale, abs=0.2)
    assert broken("hotel", target) == {}
    assert is_sound(target)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_database_in_any_process(hotel, tmp_path):
    unseen.fill(hotel, tmp_path / "a.db", seed=5)
    unseen.fill(hotel, tmp_path / "c.db", seed=6)
    result = run("fill", hotel, f"sqlite:///{tmp_path}/b.db", "--seed", 5)
    assert dump(tmp_path / "a.db") == dump(tmp_path / "b.db") != dump(tmp_path / "c.db")
    assert (result.status, result.out) == (0, "")
    assert result.err.startswith("unseen: Added")


@pytest.mark.slow
def test_a_copied_table_brings_the_rows_that_it_needs(hotel, target):
    filled = unseen.fill(hotel, target, scale=2, seed=0, copy="GUESTS", private=False)
    assert query(target, "select * from guests") == query(hotel, "select * from guests")
    assert "45 copied: as asked" in str(filled)
    assert "Each row of guests is now referred to more often" in str(filled)
    assert filled.new["stays"] == 2 * count(hotel, "stays")
    other = target.with_name("other.db")
    with pytest.raises(unseen.Exhausted, match=r"entries cannot grow.*copy=\['entries'\]"):
        unseen.fill(hotel, other, scale=2, seed=0, copy=["stays"])
    unseen.fill(hotel, other, scale=2, seed=0, copy=["stays", "entries"])
    assert query(other, "select * from entries") == query(hotel, "select * from entries")
    assert is_sound(other)
    assert broken("hotel", other) == {}


def test_a_table_whose_keys_run_out_stops_the_job_unless_it_is_copied(tmp_path, target):
    rng = random.Random(0)
    codes = rng.sample([f"{a};{b};{c}" for a in "12345" for b in "12345" for c in "12345"], 30)
    prices = {code: rng.randrange(100, 900) for code in codes}
    sales = [(None, code, prices[code], rng.randrange(999)) for code in rng.choices(codes, k=200)]
    source = made(
        tmp_path / "a.db",
        "create table goods (code text primary key, price int);"
        "create table sales (id integer primary key, code text references goods, price int, n int)",
        goods=list(prices.items()),
        sales=sales,
    )
    with pytest.raises(unseen.Exhausted, match="goods cannot grow: too few values of code are new"):
        unseen.fill(source, target, scale=20, seed=0)
    assert not target.exists()
    unseen.fill(source, target, scale=20, seed=0, copy="goods")
    assert count(target, "goods") == 30
    assert count(target, "sales") >= 3900
    assert not query(
        target, "select 1 from sales s join goods g using (code) where s.price != g.price"
    )
    assert is_sound(target)


def test_the_targets_own_checks_and_lengths_hold(tmp_path, target):
    rng = random.Random(0)
    words = ["Al", "Bo", "Cyrus", "Dominique", "Evangelina", "Fay", "Gwendolyn", "Hal"]
    rows = [(None, " ".join(rng.sample(words, 2)), rng.randrange(1000)) for _ in range(80)]
    source = made(
        tmp_path / "a.db", "create table t (id integer primary key, a text, n int)", t=rows
    )
    made(target, "create table T (ID integer primary key, A varchar(15), N int check (N % 7 > 0))")
    unseen.fill(source, target, scale=5, seed=0)
    assert query(target, "select max(length(a)) <= 15, count(*) from t") == [(1, 400)]


def test_a_cycle_of_required_links(tmp_path, target):
    source = made(
        tmp_path / "a.db",
        "create table hen (id integer primary key, egg int not null references egg);"
        "create table egg (id integer primary key, hen int not null references hen)",
        hen=[(1, 1)],
        egg=[(1, 1)],
    )
    unseen.fill(source, target, 3)
    joined = "select count(*) from hen join egg on egg.id = hen.egg and hen.id = egg.hen"
    assert query(target, joined) == [(3,)]


def test_a_root_that_is_its_own_parent_and_a_long_chain(tmp_path, target):
    rng, times = random.Random(0), [0]
    times += [times[-1] + 50 * at + rng.randrange(40) for at in range(1, 60)]
    source = made(
        tmp_path / "a.db",
        "create table t (id integer primary key, up int not null references t, at int, n int)",
        t=[(at + 1, max(at, 1), moment, rng.randrange(500)) for at, moment in enumerate(times)],
    )
    unseen.fill(source, target, scale=3, seed=0)
    links = "select sum(a.id = b.id), sum(a.at > b.at) from t a join t b on b.id = a.up"
    assert query(target, links) == [(3, 177)]


def test_orphans_in_the_source_are_left_out_with_a_warning(hotel, target):
    query(hotel, "update stays set guest = 999 where id = 1")
    with pytest.warns(UnseenWarning, match="1 orphan of stays.guest -> guests.id"):
        unseen.fill(hotel, target, seed=0)
    assert is_sound(target)


def test_a_refusal_by_the_target_leaves_it_as_it_was(hotel, target):
    shutil.copy(hotel, target)
    trigger = "create trigger no before insert on entries begin select raise(abort, 'closed'); end"
    query(target, trigger)
    before = dump(target)
    with pytest.raises(UnseenError, match="table entries: closed; nothing was written"):
        unseen.fill(hotel, target)
    assert dump(target) == before


@pytest.mark.slow
@needs_posix
def test_a_kill_while_rows_are_written_leaves_the_target_as_it_was(hotel, target):
    shutil.copy(hotel, target)
    endless = "with n(i) as (select 1 union all select i + 1 from n) select count(*) from n"
    query(target, f"create trigger stall before insert on entries begin select ({endless}); end")
    before, journal = dump(target), target.with_name("target.db-journal")
    with subprocess.Popen([*COMMAND, "fill", hotel, target]) as child:
        while child.poll() is None and not journal.exists():
            time.sleep(0.01)
        child.kill()
    assert child.returncode == -9
    assert dump(target) == before


def exported(source, folder, **dialect):
    folder.mkdir()
    for (table,) in query(
        source, "select name from pragma_table_list where name not like 'sqlite%'"
    ):
        with (folder / f"{table}.csv").open("w", newline="", encoding="utf-8-sig") as file:
            names = query(source, "select name from pragma_table_info(?)", table)
            rows = [[name for (name,) in names], *query(source, f"select * from {table}")]
            csv.writer(file, **dialect).writerows(rows)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", ["billing", "forum"])
def test_in_a_folder_the_links_are_found(name, tmp_path):
    source = write(name, tmp_path / "a.db")
    found, declared = (
        unseen.explain(one).links for one in (exported(source, tmp_path / "a"), source)
    )
    assert sorted(map(str, found)) == sorted(str(one | {"declared": False}) for one in declared)


@pytest.mark.slow
def test_folders_and_databases_fill_each_other(tmp_path, target):
    source = write("company", tmp_path / "a.db")
    new = tmp_path / "new"
    unseen.fill(source, new, seed=0)
    first = (new / "staff.csv").read_bytes()
    unseen.fill(source, new, seed=0)
    assert (new / "staff.csv").read_bytes().startswith(first)
    made(target, DATABASES["company"][0])
    unseen.fill(new, target, seed=0)
    assert count(target, "staff") >= 1.9 * count(source, "staff")
    assert broken("company", target) == {}
    assert is_sound(target)


def test_new_files_are_like_their_sources(tmp_path):
    rng, old, new = random.Random(0), tmp_path / "old", tmp_path / "new"
    old.mkdir()
    shops = {f"S{n:04}": rng.randrange(100, 999) for n in rng.sample(range(9999), 30)}
    lines = (json.dumps({"code": code, "till": {"fee": fee}}) for code, fee in shops.items())
    (old / "shops.jsonl").write_text("\n".join(lines))
    sales = ((code, rng.randint(1, 9)) for code in rng.choices(list(shops), k=120))
    rows = "".join(f"{at};{n};{n * shops[at]},00\r\n" for at, n in sales)
    (old / "sales.csv").write_bytes(f"\ufeffat;n;due\r\n{rows}".encode())
    (old / "notes.txt").write_text("no table")
    assert "sales.at -> shops.code" in str(unseen.fill(old, new, scale=2, seed=0))
    assert sorted(path.name for path in new.iterdir()) == ["sales.csv", "shops.jsonl"]
    made_shops = map(json.loads, (new / "shops.jsonl").read_text().splitlines())
    fees = {one["code"]: one["till"]["fee"] for one in made_shops}
    head, *rows, _ = (new / "sales.csv").read_bytes().decode().split("\r\n")
    assert (head, len(rows), len(fees.keys() - shops.keys())) == ("\ufeffat;n;due", 240, 60)
    assert all(due == f"{int(n) * fees[at]},00" for at, n, due in (row.split(";") for row in rows))


@pytest.mark.slow
def test_explain_shows_links_and_rules_across_tables(hotel):
    text = run("explain", hotel).out
    assert text == f"{unseen.explain(hotel)}\n"
    assert "stays(hotel, room) -> rooms(hotel, number)  2 to 9 for each" in text
    assert "stays: price = rooms.rate * (leaves - arrives)" in text
    assert "entries: balance = " in text
    assert json.loads(run("explain", hotel, "--json").out) == unseen.explain(hotel).to_dict()


@pytest.mark.parametrize(
    ("source", "destination", "options", "cause"),
    [
        ("none.db", "t.db", {}, "cannot read .*none.db"),
        ("hotel.db", "no/where.db", {}, "cannot write"),
        ("hotel.db", "t.csv", {}, "is one table"),
        ("notes.txt", "t.db", {}, "notes.txt: file is not a database"),
        ("hotel.db", "notes.txt", {}, "notes.txt: file is not a database"),
        ("empty", "t.db", {}, "has no tables"),
        ("hotel.db", "narrow.db", {}, "guests has no column born"),
        ("hotel.db", "t.db", {"copy": ["gests"]}, "no table 'gests'; it has 'rooms'"),
        ("hotel.db", "t.db", {"scale": 0}, "above 0"),
        ("hotel.db", "t.db", {"scale": float("nan")}, "above 0"),
        ("hotel.db", "t.db", {"scale": 10**9}, "the limit is 100,000,000"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(hotel, source, destination, options, cause):
    folder = hotel.parent
    (folder / "notes.txt").write_text("some words, which are no database at all")
    (folder / "empty").mkdir()
    made(folder / "narrow.db", "create table guests (id integer primary key, name text)")
    before = {path: path.is_file() and path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(UnseenError, match=cause):
        unseen.fill(folder / source, folder / destination, **options)
    assert {path: path.is_file() and path.read_bytes() for path in folder.iterdir()} == before


def test_another_system_or_a_missing_extra_is_named_without_the_password(hotel, monkeypatch):
    with pytest.raises(
        UnseenError, match=r"^mssql://ann:\*\*\*@/shop: a URL begins with postgresql"
    ):
        unseen.fill(hotel, "mssql://ann:secret@/shop")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UnseenError, match=r"pip install .*\.\[postgres\]"):
        unseen.fill(hotel, f"postgresql:///shop?host={hotel.parent}")
