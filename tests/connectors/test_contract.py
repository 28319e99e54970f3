"""What `fill` promises of every kind of database."""

import subprocess
import sys
from datetime import date, timedelta
from random import Random

import pytest
from support import COMMAND
from systems import EVERY_SYSTEM, SQLITE

import unseen
from unseen import UnseenError, UnseenWarning

SCHEMA = """
    create table plans (id integer primary key, name varchar(20) not null unique);
    create table users (id {counter}, code varchar(4) not null unique, plan integer not null,
        joined date not null, spent integer not null, foreign key (plan) references plans (id));
    create table orders (id {counter}, user_id integer not null, day date not null,
        cents integer not null check (cents % 7 <> 0), foreign key (user_id) references users (id));
"""
BROKEN = """
    select count(*) from users u where plan not in (select id from plans)
        or spent <> (select sum(cents) from orders where user_id = u.id)
        or joined > (select min(day) from orders where user_id = u.id)
"""
# It stops, once rows have been added, until it is killed.
HANGING = """
import sys, time, unseen
from unseen.connectors.databases.target import TargetDatabase
TargetDatabase.finish = lambda self: (print("added", flush=True), time.sleep(600))
unseen.fill(*sys.argv[1:3], seed=1, replace=bool(sys.argv[3]))
"""


def rows(count):
    rng, users, orders = Random(0), [], []
    for user, code in enumerate(rng.sample(range(1000, 10_000), count), 1):
        joined = date(2024, 1, 1) + timedelta(rng.randrange(300))
        cents = [7 * rng.randrange(900) + rng.randint(1, 6) for _ in range(rng.randint(1, 5))]
        users.append((user, f"{code}", rng.randint(1, 3), f"{joined}", sum(cents)))
        for own in cents:
            orders.append((len(orders) + 1, user, f"{joined + timedelta(rng.randrange(90))}", own))
    tables = {"plans": [(1, "Free"), (2, "Team"), (3, "Firm")], "users": users, "orders": orders}
    return "".join(f"insert into {name} values {str(own)[1:-1]};" for name, own in tables.items())


@pytest.fixture(params=EVERY_SYSTEM)
def system(request):
    return request.param


def shop(system, users=0, schema=SCHEMA):
    return system.new(schema.format(counter=system.counter), *[rows(users)] * bool(users))


def contents(system, address):
    return [
        system.sql(address, f"select * from {own} order by id")
        for own in ("plans", "users", "orders")
    ]


def count(system, address, table):
    return system.one(address, f"select count(*) from {table}")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["empty", "migrated", "from a file"])
def test_rows_keep_the_rules_and_the_application_can_go_on(system, way):
    source, target = shop(system, 60), shop(system) if way == "migrated" else system.new()
    before = contents(system, source)
    unseen.fill(unseen.learn(source) if way == "from a file" else source, target, 2, seed=0)
    assert contents(system, source) == before
    assert (count(system, target, "users"), system.one(target, BROKEN)) == (120, 0)
    assert contents(system, target)[0] == before[0]
    if way != "from a file":  # that has no real key to avoid
        assert {row[1] for row in before[1]}.isdisjoint(
            row[1] for row in contents(system, target)[1]
        )
    system.sql(
        target, "insert into users (code, plan, joined, spent) values ('x', 1, '2025-01-01', 0)"
    )
    assert system.one(target, "select code from users order by id desc limit 1") == "x"
    with pytest.raises(Exception, match=r"(?i)check|constraint"):
        system.sql(
            target,
            "insert into orders (user_id, day, cents) select max(id), max(joined), 14 from users",
        )


@pytest.mark.filterwarnings("ignore:tables were made")
def test_rows_go_from_one_system_to_another_and_back(system):
    unseen.fill(shop(SQLITE, 60), there := system.new(), seed=0)
    assert (count(system, there, "users"), system.one(there, BROKEN)) == (60, 0)
    system.sql(there, "insert into plans (name) values ('Next')")
    unseen.fill(there, back := SQLITE.new(), seed=0)
    assert (count(SQLITE, back, "users"), SQLITE.one(back, BROKEN)) == (60, 0)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_rows(system):
    source, targets = shop(system, 200), [shop(system), shop(system)]
    for target in targets:
        unseen.fill(source, target, 0.3, seed=5, sample=200)
    assert contents(system, targets[0]) == contents(system, targets[1])


def test_a_source_may_be_its_own_target(system):
    before = contents(system, source := shop(system, 60))
    unseen.fill(source, source, seed=0)
    assert [
        after[: len(own)] for own, after in zip(before, contents(system, source), strict=True)
    ] == before
    assert (count(system, source, "users"), system.one(source, BROKEN)) == (120, 0)


@pytest.mark.slow
def test_a_sample_has_whole_families_and_no_new_key_is_one_of_the_rest(system):
    source, target = shop(system, 3000), shop(system)
    made = unseen.fill(source, target, 0.2, seed=0, sample=600)
    assert "Learnt from a sample, with " in str(made)
    assert 570 <= count(system, target, "users") <= 630
    assert system.one(target, BROKEN) == 0
    (plans, *real), (copied, *new) = contents(system, source), contents(system, target)
    assert copied == plans
    for ours, theirs in zip(new, real, strict=True):
        assert ours[0][0] > theirs[-1][0]
    assert {row[1] for row in real[0]}.isdisjoint(row[1] for row in new[0])


def test_a_table_gets_exactly_the_rows_asked_for(system):
    unseen.fill(shop(system, 60), target := shop(system), seed=0, rows={"users": 77})
    assert (count(system, target, "users"), system.one(target, BROKEN)) == (77, 0)


@pytest.mark.slow
def test_replacing_leaves_only_new_rows_and_a_frameworks_own(system):
    own = "create table schema_migrations (version varchar(20)); insert into schema_migrations values ('{}');"
    source, target = shop(system, 60), shop(system, 90)
    system.sql(source, own.format("1"))
    system.sql(target, own.format("2"))
    for _ in range(2):
        unseen.fill(source, target, seed=0, replace=True)
        assert (count(system, target, "users"), system.one(target, BROKEN)) == (60, 0)
    assert system.sql(target, "select * from schema_migrations") == [("2",)]
    assert system.one(target, "select min(id) from users") > 60


def test_the_source_is_not_replaced_by_any_address(system):
    before = contents(system, source := shop(system, 60))
    with pytest.raises(UnseenError, match="is the source, which is never emptied"):
        unseen.fill(source, system.alias(source), replace=True)
    assert contents(system, source) == before


@pytest.mark.slow
def test_no_row_is_replaced_that_an_unknown_table_may_need(system):
    before = contents(system, target := shop(system, 30))
    system.sql(
        target, "create table notes (user_id integer, foreign key (user_id) references users (id))"
    )
    system.sql(target, "insert into notes values (3)")
    with pytest.raises(UnseenError, match="rows of notes may refer to those"):
        unseen.fill(source := shop(system, 60), target, replace=True)
    assert contents(system, target) == before
    system.sql(target, "delete from notes")
    unseen.fill(source, target, seed=0, replace=True)
    assert count(system, target, "users") == 60


@pytest.mark.slow
@pytest.mark.parametrize("replace", [False, True])
def test_a_failure_changes_nothing(system, replace, tmp_path):
    before = contents(system, target := shop(system, 30))
    (check := tmp_path / "check.sql").write_text("select 1 from users where id > 30")
    with pytest.raises(UnseenError, match="nothing was written"):
        unseen.fill(shop(system, 60), target, seed=0, replace=replace, check=check)
    assert contents(system, target) == before


@pytest.mark.slow
def test_a_failure_leaves_no_table_that_it_made(system, tmp_path):
    (check := tmp_path / "check.sql").write_text("select 1 from users")
    with pytest.raises(UnseenError, match="nothing was written"):
        unseen.fill(shop(system, 60), target := system.new(), seed=0, check=check)
    system.sql(target, SCHEMA.format(counter=system.counter))
    assert contents(system, target) == [[], [], []]


@pytest.mark.slow
@pytest.mark.parametrize("replace", ["", "yes"], ids=["adding", "replacing"])
def test_a_kill_changes_nothing(system, replace):
    source, target = shop(system, 60), shop(system, 30)
    before, command = (
        contents(system, target),
        [sys.executable, "-c", HANGING, source, target, replace],
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"added\n"
        child.kill()
    assert contents(system, target) == before
    unseen.fill(source, target, seed=0)
    assert count(system, target, "users") == 90


@pytest.mark.slow
@pytest.mark.parametrize("way", ["empty", "migrated"])
def test_parallel_writers_take_turns(system, way):
    source, target = shop(system, 60), shop(system) if way == "migrated" else system.new()
    command = [*COMMAND, "fill", source, target, "--seed", "0"]
    children = [subprocess.Popen(command, stderr=subprocess.PIPE) for _ in range(2)]
    said = [child.communicate()[1] for child in children]
    assert [child.returncode for child in children] == [0, 0], said
    assert (count(system, target, "users"), system.one(target, BROKEN)) == (120, 0)


def test_all_differences_of_a_schema_are_named_at_once(system):
    moved = SCHEMA.replace("table orders", "table purchases").replace(
        "spent integer not null", "total integer not null, note text"
    )
    target = shop(system, schema=moved)
    with pytest.raises(UnseenError) as raised:
        unseen.fill(unseen.learn(shop(system, 60)), target)
    assert str(raised.value).splitlines()[1:] == [
        "  it lacks the table orders",
        "  users has no column spent",
        "  users.total is new, and has no default",
        "  purchases is new",
        "  users.note is new",
        "Learn the rules again, from a database with this schema, or give skip=['orders']",
    ]
    assert count(system, target, "users") == 0


def test_a_new_column_is_left_at_its_default(system):
    target = shop(
        system,
        schema=SCHEMA.replace("spent integer", "tier integer not null default 4, spent integer"),
    )
    with pytest.warns(UnseenWarning, match=r"knows nothing of users\.tier"):
        unseen.fill(shop(system, 60), target, seed=0)
    assert system.sql(target, "select distinct tier from users") == [(4,)]


@pytest.mark.slow
@pytest.mark.parametrize("is_saved", [False, True])
def test_an_empty_table_that_was_dropped_stops_nothing(system, is_saved):
    system.sql(source := shop(system, 60), "create table drafts (id integer primary key)")
    system.sql(target := shop(system), "create table sketches (id integer primary key)")
    unseen.fill(unseen.learn(source) if is_saved else source, target, seed=0)
    assert count(system, target, "users") == 60
    system.sql(target, "create table drafts (id integer)")


def test_a_dropped_table_can_be_skipped_and_is_not_made_again(system):
    target = shop(system, schema=SCHEMA.replace("table orders", "table purchases"))
    unseen.fill(unseen.learn(shop(system, 60)), target, seed=0, skip="orders")
    assert count(system, target, "users") == 60
    system.sql(target, "create table orders (id integer)")
