"""What is particular to MySQL and MariaDB."""

from random import Random

import pytest
from support import run
from systems import MARIADB, PASSWORD, SQLITE

import unseen
from unseen import UnseenError

pytestmark = MARIADB.needed
new, sql, one = MARIADB.new, MARIADB.sql, MARIADB.one

SCHEMA = """
    create table `odd %s name` (id int unsigned primary key auto_increment,
        size enum('small', 'it''s big') not null, marks set('a', 'b', 'c') not null,
        stock tinyint unsigned not null, huge bigint unsigned, seen datetime not null, took time,
        born year, flag bit(1), token binary(16) unique, path varchar(40), extra json,
        twice int as (stock * 2) stored, check (twice % 3 <> 0));
"""
USERS = "create table users (id int primary key auto_increment, points int, joined date);"
SOME_USERS = "insert into users select seq, seq * seq % 911, '2024-01-01' + interval seq * 7 % 90 day from seq_1_to_50"
PROFILES = (
    "create table profiles (id int primary key, bio int, foreign key (id) references users (id));"
)


def odd_rows():
    return """
        set sql_mode = '';
        insert into `odd %s name` (size, marks, stock, huge, seen, took, born, flag, token, path, extra)
        select 1 + seq % 2, seq % 8, 3 * (seq * 37 % 85) + 1, 18446744073709551000 + seq * seq % 601,
            if(seq % 5, '2024-01-01' + interval seq * 7919 minute, 0), sec_to_time(seq * 4001),
            1990 + seq % 30, seq % 2, unhex(left(sha2(seq, 256), 32)), concat('C:\\\\dir\\\\', seq % 3), json_object('n', seq % 4)
        from seq_1_to_90
    """


@pytest.mark.slow
@pytest.mark.parametrize("way", ["empty", "migrated", "from a file"])
def test_its_own_types_come_through(way):
    source, target = new(SCHEMA, odd_rows()), new(*[SCHEMA] * (way == "migrated"))
    unseen.fill(unseen.learn(source) if way == "from a file" else source, target, 3, seed=0)

    def values(address, column):
        return {*sql(address, f"select {column} from `odd %s name`")}

    assert (
        len(values(target, "id")) == len(values(target, "token") - values(source, "token")) == 270
    )
    for column in "size", "marks", "flag", "path", "extra ", "seen = 0", "twice = stock * 2":
        assert values(target, column) == values(source, column), column
    assert min(values(target, "huge")) > (2**63,)
    assert values(target, "took > '24:00:00'") == {(0,), (1,)}


@pytest.mark.filterwarnings("ignore:tables were made")
def test_a_date_of_zero_reaches_another_system():
    unseen.fill(
        new(SCHEMA, odd_rows()),
        target := SQLITE.new(),
        seed=0,
    )
    assert (
        SQLITE.one(target, """select count(*) from "odd %s name" where seen like '0000-00-00%'""")
        > 9
    )


def test_a_target_may_be_narrower_than_the_source():
    source = SQLITE.new(
        "create table t (id integer primary key, balance int, size text);"
        + "".join(
            f"insert into t values ({at}, {at * at % 101 * 3 - 30}, '{'SML'[at % 3]}');"
            for at in range(1, 99)
        )
    )
    target = new(
        "create table t (id int primary key, balance tinyint unsigned, size enum('S', 'M'))"
    )
    unseen.fill(source, target, seed=0, audit=False)
    assert one(target, "select count(*) from t") > 90


def test_a_key_is_new_under_its_collation_and_within_its_prefix():
    rng, schema = (
        Random(0),
        "create table t (id int primary key, n int, code varchar(9), unique (code(3))) collate utf8mb4_general_ci;",
    )
    codes = {
        (code := "".join(rng.choices("aáAbcCdeéEfghkmnoö", k=6)))[:3]
        .lower()
        .translate(str.maketrans("áéö", "aeo")): code
        for _ in range(90)
    }
    source = new(
        schema,
        f"insert into t values {str([(at, at * at % 89, own) for at, own in enumerate(codes.values(), 1)])[1:-1]}",
    )
    unseen.fill(source, target := new(schema), 3, seed=0, private=False)
    assert one(target, "select count(*) from t") > 2.8 * len(codes)


def test_an_id_of_zero_stays_zero_and_the_counter_is_passed():
    source = new(USERS, SOME_USERS, "update users set id = 0 where id = 1")
    target = new(USERS, "alter table users auto_increment = 7000")
    unseen.fill(source, target, seed=0, keep_rows="users: id = 0")
    assert sql(target, "select id from users order by id limit 2") == [(0,), (7000,)]


def test_views_and_triggers_of_an_empty_target_come_after_the_rows():
    trigger = "create trigger greet after insert on users for each row insert into profiles values (new.id, new.points % 7)"
    views = "create view b as select * from users; create view a as select * from b"
    unseen.fill(new(USERS, PROFILES, trigger, views, SOME_USERS), target := new(), seed=0)
    sql(target, "insert into users (points) values (1)")
    assert sql(target, "select count(*), (select count(*) from profiles) from a") == [(51, 51)]


def test_a_trigger_that_adds_rows_is_named_with_a_step_that_works():
    trigger = "create trigger greet after insert on users for each row insert into profiles values (new.id, new.points % 7)"
    source, target = new(USERS, PROFILES, trigger, SOME_USERS), new(USERS, PROFILES, trigger)
    with pytest.raises(UnseenError, match=r"greet of users adds rows to profiles.*--skip profiles"):
        unseen.fill(source, target, seed=0)
    assert "Triggers added 50 more rows to profiles" in str(
        unseen.fill(source, target, seed=0, skip="profiles")
    )


def test_a_trigger_that_rewrites_a_cell_stops_the_fill():
    target = new(
        USERS, "create trigger stamp before insert on users for each row set new.joined = now()"
    )
    with pytest.raises(UnseenError, match=r"rewrote joined.*DROP TRIGGER `stamp`"):
        unseen.fill(new(USERS, SOME_USERS), target, seed=0)
    assert one(target, "select count(*) from users") == 0


def test_a_table_that_cannot_roll_back_is_only_a_source():
    old = USERS.replace(";", " engine = MyISAM")
    with pytest.raises(UnseenError, match="ALTER TABLE `users` ENGINE=InnoDB"):
        unseen.fill(source := new(old, SOME_USERS), new(old))
    unseen.fill(source, target := new(), seed=0)
    assert "InnoDB" in sql(target, "show create table users")[0][1]


def test_a_role_that_may_only_select_is_enough():
    source = new(USERS, SOME_USERS, "create view a as select * from users")
    sql(
        source,
        f"create user if not exists reader@localhost; grant select on {one(source, 'select database()')}.* to reader@localhost",
    )
    unseen.fill(source.replace(f"ann:{PASSWORD}", "reader"), target := new(), seed=0)
    assert one(target, "select count(*) from users") == 50


@pytest.mark.parametrize(
    ("old", "changed"),
    [("ann:", "bob:"), ("?", "?unknown=1&"), ("localhost/", "localhost:x/"), ("/d", "/none")],
)
def test_a_wrong_address_gets_a_message_without_the_password(old, changed):
    done = run("explain", new(USERS).replace(old, changed, 1))
    assert done.status == 2
    assert PASSWORD not in done.err
    assert len(done.err.splitlines()) == 1
