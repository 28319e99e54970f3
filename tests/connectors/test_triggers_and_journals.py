"""What lies beside, behind or within a target does not cost it any row."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from sample_databases import query
from support import ROOT

import unseen
from unseen import UnseenError, UnseenWarning

BAKERY = ROOT / "examples" / "bakery"
NUMBERS = (
    "(with recursive s(g) as (select 1 union all select g + 1 from s where g < 60) select g from s)"
)


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


@pytest.mark.parametrize("ending", ["wal", "journal"])
def test_a_log_that_is_left_from_a_deleted_file_is_named(tmp_path, ending):
    (log := tmp_path / f"dev.db-{ending}").write_bytes(b"pages")
    with pytest.raises(UnseenError, match=f"rm .*dev.db-{ending}$"):
        unseen.fill(BAKERY, tmp_path / "dev.db")
    assert list(tmp_path.iterdir()) == [log]


@pytest.mark.parametrize("name", ["dev.mdb", "dump.SQL"])
def test_no_sqlite_file_gets_the_name_of_another_format(tmp_path, name):
    with pytest.raises(UnseenError, match="is no format of a database here"):
        unseen.fill(BAKERY, tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_a_linked_file_is_added_to_and_stays_a_link(tmp_path):
    real = shutil.copytree(BAKERY, tmp_path / "real")
    (target := tmp_path / "target").mkdir()
    (target / "cafes.csv").symlink_to(real / "cafes.csv")
    unseen.fill(BAKERY, target, seed=0)
    assert (target / "cafes.csv").is_symlink()
    assert len((real / "cafes.csv").read_text().splitlines()) == 41


def test_a_skipped_table_brings_no_real_parents_along(tmp_path):
    filled = unseen.fill(BAKERY, target := tmp_path / "a.db", seed=0, skip=["lines"])
    assert (filled.new["orders"], filled.copied) == (70, {"breads": 6})
    assert query(target, "select min(id), (select count(*) from lines) from cafes") == [(21, 0)]


def test_rows_that_a_trigger_ignores_are_missed(tmp_path):
    schema = "create table items (id integer primary key, size int);"
    source = database(
        tmp_path / "a.db", f"{schema} insert into items select g, g * g % 97 from {NUMBERS}"
    )
    ignoring = (
        "create trigger t before insert on items when new.id % 2 begin select raise(ignore); end"
    )
    with pytest.raises(UnseenError, match="kept only 30 of the 60 rows for items"):
        unseen.fill(source, target := database(tmp_path / "b.db", schema + ignoring))
    assert query(target, "select count(*) from items") == [(0,)]


def test_an_id_of_19_digits_counts_on_past_the_sequence(tmp_path):
    first = 1_790_000_000_000_000_000
    path = database(
        tmp_path / "a.db",
        f"""
        create table posts (id integer primary key autoincrement, likes int);
        insert into posts select {first} + g, g * g % 97 from {NUMBERS};
        delete from posts where id > {first} + 50""",
    )
    unseen.fill(path, path, 3, seed=0)
    assert query(
        path, f"select min(id) - {first}, max(id) - {first} from posts where id > {first} + 50"
    ) == [(61, 210)]


def test_a_virtual_table_of_a_missing_extension_is_left_out_with_its_data(tmp_path):
    source = database(
        tmp_path / "a.db",
        f"""
        create table items (id integer primary key, size int);
        insert into items select g, g * g % 97 from {NUMBERS};
        create table v_chunks (id integer primary key, data); insert into v_chunks values (1, x'00');
        create trigger t after insert on items begin insert into v values (new.size); end;
        pragma writable_schema = on;
        insert into sqlite_master values ('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING vec0(e)')""",
    )
    with pytest.warns(UnseenWarning, match="without 'v' and 'v_chunks'"):
        assert unseen.fill(source, tmp_path / "b.db").new == {"items": 60}
