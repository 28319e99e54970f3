"""Exact sizes, and samples in which tables have different shares."""

from random import Random

import pytest
from systems import SQLITE

import unseen
from unseen import UnseenError

one = SQLITE.one

SCHEMA = """
    create table users (id integer primary key, points int);
    create table products (id integer primary key, price int, grams int);
    create table orders (id integer primary key, user_id int references users, total int);
    create table lines (order_id int references orders, product_id int references products, count int,
        price int, primary key (order_id, product_id));
    create table staff (id integer primary key, boss_id int references staff, user_id int references users, pay int);
"""
BROKEN = """
    select (select count(*) from orders o where user_id not in (select id from users)
            or total is not (select sum(count * price) from lines where order_id = o.id))
        + (select count(*) from lines l left join products p on p.id = product_id where l.price is not p.price)
        + (select count(*) from staff where boss_id not in (select id from staff) or user_id not in (select id from users))
"""


def shop(users, schema=SCHEMA):
    rng = Random(0)
    tables = {name: [] for name in ("users", "products", "orders", "lines", "staff")}
    tables["products"] = [
        (at, rng.randrange(100, 9000), rng.randrange(5000)) for at in range(1, 81)
    ]
    for user in range(1, users + 1):
        tables["users"].append((user, rng.randrange(9000)))
        for _ in range(rng.randint(0, 4)):
            order = len(tables["orders"]) + 1
            lines = [
                (order, at, rng.randint(1, 5), price)
                for at, price, _ in rng.sample(tables["products"], rng.randint(1, 4))
            ]
            tables["lines"] += lines
            tables["orders"].append((order, user, sum(count * price for *_, count, price in lines)))
    tables["staff"] = [(at, at // 3 or None, at * 2, rng.randrange(9000)) for at in range(1, 31)]
    inserts = (f"insert into {name} values {str(own)[1:-1]};" for name, own in tables.items())
    return SQLITE.new(schema, "".join(inserts).replace("None", "null"))


@pytest.fixture(scope="module")
def source():
    return shop(100)


def sizes(address):
    return {
        name: one(address, f"select count(*) from {name}")
        for name in ("users", "products", "orders", "lines", "staff")
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [
        {"users": 1},
        {"users": 33},
        {"users": 250},
        {"orders": 500},
        {"lines": 101},
        {"staff": 7},
        {"staff": 70},
        {"users": 50, "orders": 20},
        {"users": 50, "orders": 300},
        {"users": 200, "products": 15},
        {"users": 20, "products": 300},
    ],
    ids=str,
)
def test_exactly_so_many(source, rows):
    unseen.fill(source, target := SQLITE.new(), seed=0, rows=rows)
    assert sizes(target).items() >= rows.items()
    assert one(target, BROKEN) == 0


def test_children_follow_the_named_table_and_the_rest_the_scale(source):
    unseen.fill(source, target := SQLITE.new(), 1, seed=0, rows={"users": 300})
    real, new = sizes(source), sizes(target)
    assert (new["orders"], new["products"]) == (3 * real["orders"], real["products"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"users": 0}, "a number above 0"),
        ("users", "as users=500"),
        ({"people": 5}, "has no table 'people'"),
        ({"orders": 5, "lines": 50}, "name only one of them"),
        ({"products": 5}, "products gets no new rows"),
    ],
)
def test_a_size_that_cannot_be_is_refused(source, rows, message):
    with pytest.raises(UnseenError, match=message):
        unseen.fill(source, SQLITE.new(), rows=rows, copy="products")


@pytest.mark.slow
@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize("is_saved", [False, True])
def test_after_a_sample_each_table_has_the_scale_of_the_whole_source(is_declared, is_saved):
    source = shop(
        2000,
        SCHEMA
        if is_declared
        else SCHEMA.replace(" references users", "")
        .replace(" references orders", "")
        .replace(" references products", "")
        .replace(" references staff", ""),
    )
    given, options = (
        (unseen.learn(source, sample=1000), {}) if is_saved else (source, {"sample": 1000})
    )
    unseen.fill(given, target := SQLITE.new(), seed=0, **options)
    real, new = sizes(source), sizes(target)
    assert new == pytest.approx(real, rel=0.15)
    assert one(target, BROKEN) == 0
    assert one(target, "select min(id) from orders") > real["orders"]


def test_a_look_up_table_is_whole_however_large():
    rng, letters = Random(0), "ABCDEFGHIJKLM"
    codes = [f"{a}{b}{c}" for a in letters for b in letters for c in letters[:6]]
    source = SQLITE.new(
        "create table airports (code text primary key);"
        "create table flights (id integer primary key, origin references airports, seats int);"
        f"insert into airports values {', '.join(f'({own!r})' for own in codes)};"
        f"insert into flights values {str([(at, rng.choice(codes[:200]), rng.randrange(400)) for at in range(3000)])[1:-1]};"
    )
    unseen.fill(source, target := SQLITE.new(), 0.1, seed=0, sample=400)
    assert SQLITE.sql(target, "select * from airports order by 1") == [(own,) for own in codes]
    assert one(target, "select count(*) from flights") == pytest.approx(300, rel=0.05)


def test_explain_gives_the_sizes_of_the_whole_source():
    found = unseen.explain(source := shop(600), sample=300).tables
    assert {own["table"]: own["rows"] for own in found} == sizes(source)


def test_a_folder_is_sampled_and_replaced_too(source, tmp_path):
    unseen.fill(source, first := tmp_path / "first", 8, seed=0)
    for count in 30, 20:
        unseen.fill(
            first,
            second := tmp_path / "second",
            seed=0,
            rows={"users": count},
            sample=1500,
            replace=True,
        )
        assert len((second / "users.csv").read_text().splitlines()) == count + 1
    with pytest.raises(UnseenError, match="is the source"):
        unseen.fill(first, tmp_path / "second" / ".." / "first", replace=True)


def test_totals_of_a_shared_table_are_found_in_a_sample():
    SQLITE.sql(
        source := shop(1500),
        "alter table products add sold; update products set sold = (select sum(count) from lines where product_id = id);",
    )
    unseen.fill(source, target := SQLITE.new(), 0.3, seed=0, sample=1000)
    wrong = "select count(*) from products where sold <> (select total(count) from lines where product_id = id)"
    assert one(target, wrong) == one(target, BROKEN) == 0


def test_a_sample_has_the_only_row_of_a_type_and_the_rows_asked_for():
    types = "iif(id = 777, 'Guest', iif(id % 100 = 1, 'Admin', 'User'))"
    SQLITE.sql(
        source := shop(1500), f"alter table users add type; update users set type = {types};"
    )
    unseen.fill(
        source, target := SQLITE.new(), 0.1, seed=0, sample=500, keep_rows="users: id = 1234"
    )
    assert SQLITE.sql(
        target, "select id from users where id <= 1500 and id % 2 + (id > 60) > 1 or id = 1234"
    ) == [(777,), (1234,)]
