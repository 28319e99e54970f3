"""A database with no options. A plain search of the output for every real value is the judge."""

import json
import random
import re
import sqlite3
from contextlib import closing

import pytest
from faker import Faker
from sample_databases import query
from stdnum import iban
from support import run, saved

import unseen
from unseen import UnseenError

SCHEMA = """
    create table customers (id integer primary key, first_name text, last_name text,
        email varchar(60) unique, phone text, iban text, token text unique, firm text, profile text, credit int);
    create table orders (id integer primary key, customer int not null references customers,
        contact text, note text, units int, price int, total int);
"""


def customers():
    faker, rng = Faker("en_GB"), random.Random(0)
    faker.seed_instance(0)
    for number in range(1, 81):
        first, last = faker.unique.first_name(), faker.last_name()
        yield {
            "id": number,
            "first_name": first,
            "last_name": last,
            "email": f"{first}.{last}@{faker.free_email_domain()}".lower(),
            "phone": f"+44 20 {rng.randrange(10**7, 10**8)}",
            "iban": faker.iban(),
            "token": f"sk_live_{rng.getrandbits(96):024x}",
            "firm": f"Mills of {first} {last} & Co"
            if number % 7 == 0
            else rng.choice(["Acme", "Bolt"]),
            "profile": json.dumps({"ip": faker.ipv4(), "visits": rng.randint(1, 90)}),
            "credit": rng.randint(1, 900),
        }


CUSTOMERS = list(customers())
REAL = [
    value
    for row in CUSTOMERS
    for value in [
        f"{row['first_name']} {row['last_name']}",
        json.loads(row["profile"])["ip"],
        *(row[name] for name in ("email", "phone", "iban", "token")),
    ]
    if len(value) >= 8
]


@pytest.fixture
def source(tmp_path):
    rng = random.Random(0)
    with closing(sqlite3.connect(tmp_path / "source.db")) as database, database:
        database.executescript(SCHEMA)
        database.executemany(
            f"insert into customers values (?{', ?' * 9})", [[*row.values()] for row in CUSTOMERS]
        )
        for number, row in enumerate(rng.choices(CUSTOMERS, k=200), 1):
            units, price = rng.randint(1, 9), rng.randint(100, 999)
            note = f"Ring {row['phone']} before box {rng.randrange(999)} is sent"
            database.execute(
                "insert into orders values (?, ?, ?, ?, ?, ?, ?)",
                [number, row["id"], row["email"], note, units, price, units * price],
            )
    return tmp_path / "source.db"


def leaks(text):
    return [value for value in REAL if value.lower() in text.lower()]


def dump(path):
    rows = query(path, "select * from customers") + query(path, "select * from orders")
    return "\n".join(" ".join(map(str, row)) for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["directly", "copied", "through a file"])
def test_no_real_person_is_left_and_the_invented_agree(source, tmp_path, way):
    target, rules = tmp_path / "target.db", tmp_path / "rules.toml"
    if way == "through a file":
        assert run("learn", source, "-o", rules).status == 0
        assert leaks(rules.read_text()) == []
        assert run("fill", rules, target, "--scale", 3, "--seed", 0).status == 0
    else:
        unseen.fill(source, target, 3, seed=0, copy=["customers"] * (way == "copied"))
    assert leaks(dump(target)) == []
    people = query(target, "select first_name, last_name, email, iban, phone from customers")
    # Among 240 pairs of some 60 given names and 50 surnames, chance repeats about ten.
    assert len({person[:2] for person in people}) >= (80 if way == "copied" else 220)
    for first, last, email, account, phone in people:
        assert re.fullmatch(rf"{first}\.{last}\d*@example\.(com|org|net)".lower(), email)
        assert iban.is_valid(account)
        assert phone.startswith("+44 20")
    agreeing = "select count(*), sum(contact = email and total = units * price) from orders join customers c on c.id = customer"
    assert query(target, agreeing) == [(600, 600)]


@pytest.mark.slow
def test_what_is_found_and_said(source, tmp_path):
    personal = json.loads(run("explain", source, "--json").out)["personal"]
    assert personal == {
        "customers.first_name": "first_name",
        "customers.last_name": "last_name",
        "customers.email": "email",
        "customers.phone": "phone_number",
        "customers.iban": "iban",
        "customers.token": "password",
        "customers.profile.ip": "ipv4",
        "customers.firm": "words",
        "orders.contact": "email",
        "orders.note": "text",
    }
    line = run("fill", source, tmp_path / "a.db").err.splitlines()[-1]
    assert re.fullmatch(r"Replaced values of customers.first_name, .* --keep customers.firm.", line)
    assert "Replaced" not in run("fill", source, tmp_path / "b.db", "--no-private").err
    assert "@yahoo." in dump(tmp_path / "b.db")


def test_mask_and_keep(source, tmp_path):
    options = {
        "mask": ["customers.firm=company", "customers.iban=blank"],
        "keep": "customers.token",
    }
    unseen.fill(source, target := tmp_path / "a.db", seed=0, copy="customers", **options)
    assert {*leaks(dump(target))} == {row["token"] for row in CUSTOMERS}
    assert query(target, "select count(iban), sum(firm = 'Acme') from customers") == [(0, 0)]
    with pytest.raises(UnseenError, match="'nonsense' is no method of Faker"):
        unseen.fill(source, tmp_path / "b.db", mask="customers.firm=nonsense")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["directly", "through a file"])
def test_where_sets_a_replaced_column(source, tmp_path, way):
    given = source if way == "directly" else unseen.learn(source)
    unseen.fill(given, target := tmp_path / "a.db", 2, seed=0, where="customers: phone = 'none'")
    assert query(target, "select phone, count(*) from customers group by 1") == [("none", 160)]


def database(path, script, **tables):
    with closing(sqlite3.connect(path)) as own, own:
        own.executescript(script)
        for name, rows in tables.items():
            own.executemany(f"insert into {name} values ({', '.join('?' * len(rows[0]))})", rows)
    return path


def test_lists_and_a_frameworks_tables_stay_and_a_few_people_and_their_blobs_do_not(tmp_path):
    rng = random.Random(0)
    doctors = [
        (1, "Brandvold", 81234),
        (2, "Valadares", 97001),
        (3, "Mansouri", 120555),
        (4, "Okonkwu", 150777),
    ]
    fixed = {
        "wards": [(1, "Nephrology"), (2, "Orthoptics"), (3, "Geriatrics")],
        "django_migrations": [(1, "0001_initial"), (2, "0002_brandvold")],
    }
    source = database(
        tmp_path / "source.db",
        """create table doctors (id integer primary key, name varchar(9) unique check (length(name) > 2), salary int);
        create table wards (id integer primary key, name text unique);
        create table django_migrations (id integer primary key, name text);
        create table letters (id integer primary key, doctor int references doctors, ward int references wards, path text, body blob);""",
        doctors=doctors,
        letters=[
            (
                at,
                1 + at % 4,
                rng.randint(1, 3),
                f"/home/{doctors[at % 4][1].lower()}/a.pdf",
                b"Dear Ann %d" % at,
            )
            for at in range(80)
        ],
        **fixed,
    )
    unseen.fill(source, target := tmp_path / "a.db", seed=0)
    assert {name: query(target, f"select * from {name}") for name in fixed} == fixed
    text = str(
        query(target, "select * from doctors") + query(target, "select * from letters")
    ).lower()
    assert [cell for row in doctors for cell in row[1:] if str(cell).lower() in text] == []
    assert "dear ann" not in text
    said = str(unseen.explain(source)) + unseen.learn(source).text
    assert [row[2] for row in doctors if str(row[2]) in said] == []
    assert query(
        target,
        "select count(*) from letters where path like '/home/%/a.pdf' and typeof(body) = 'blob'",
    ) == [(80,)]


def test_invented_values_that_break_a_check_stop_the_job(tmp_path):
    rows = [(at, row["email"]) for at, row in enumerate(CUSTOMERS)]
    source = database(
        tmp_path / "s.db",
        "create table users (id integer primary key, email text check (email not glob '*exa*'))",
        users=rows,
    )
    with pytest.raises(UnseenError, match=r"invented values of users.email break a check"):
        unseen.fill(source, tmp_path / "a.db")
    assert not (tmp_path / "a.db").exists()


def test_the_schema_in_a_file_holds_no_credential(tmp_path):
    script = "create table jobs (id integer primary key, size int, url text default 'postgres://app:hunter2@db/app');"
    source = database(
        tmp_path / "s.db", script, jobs=[(at, at * at % 97, None) for at in range(40)]
    )
    assert "hunter2" not in unseen.learn(source).text


def test_a_rule_in_the_file_can_be_edited(source, tmp_path):
    text = unseen.learn(source).text
    [rule] = re.findall(r'"orders: total = [^"]*"', text.partition("[learnt]\nchecksum")[0])
    (rules := tmp_path / "rules.toml").write_text(
        text.replace(rule, '"orders: total = units + price"', 1)
    )
    unseen.fill(rules, target := tmp_path / "a.db", seed=0)
    assert query(target, "select count(*), sum(total = units + price) from orders") == [(200, 200)]
    assert "use unseen fill" in run("generate", "-f", rules).err


def test_one_table_with_its_report_and_its_rules_file(tmp_path):
    rows = [row | {"profile": json.loads(row["profile"])["ip"]} for row in CUSTOMERS]
    path, report, rules = saved(rows, tmp_path / "a.csv"), tmp_path / "a.html", tmp_path / "a.toml"
    made = run("generate", path, "-n", 200, "--seed", 0, "--report", report)
    assert run("learn", path, "-o", rules).status == 0
    again = run("generate", "-f", rules, "-n", 200, "--seed", 0)
    for text in made.out, again.out:
        assert len({line.split(",")[3] for line in text.splitlines()}) == 201
        assert leaks(text.replace(",", " ")) == []
    assert leaks(report.read_text() + rules.read_text() + made.err) == []
    assert "replaced" not in run("generate", path, "--columns", "id,credit").err


def test_a_kind_that_does_not_fit_a_number_is_refused(source, tmp_path):
    with pytest.raises(UnseenError, match=r"'customers\.credit' holds numbers or dates"):
        unseen.fill(source, tmp_path / "a.db", mask="customers.credit=name")
    assert not (tmp_path / "a.db").exists()


def test_given_names_are_found_by_their_values_alone():
    names = ["Anna", "Peter", "Maria", "James", "Yuki", "Olu", "Sarah", "Ines", "Tom", "Ravi"]
    months = ["Jan", "Feb", "Mar", "Apr", "May"]
    rows = [
        {
            "first": names[at % 10],
            "last": f"Mac{names[at * 3 % 7]}",
            "month": months[at % 5],
            "n": at,
        }
        for at in range(40)
    ]
    assert unseen.explain(rows).personal == {"first": "first_name", "last": "last_name"}


@pytest.mark.filterwarnings("ignore:.*too few such values are new")
def test_a_slug_of_a_real_name_is_replaced_too():
    firsts, lasts = (
        ["Anna", "Peter", "Maria", "James", "Sarah"],
        ["Okonkwo", "Vasquez", "Lindqvist", "Takahashi"],
    )
    names = [f"{first} {last}" for first in firsts for last in lasts]
    rows = [
        {"id": at, "name": name, "page": name.lower().replace(" ", "-"), "age": 20 + at * 7 % 31}
        for at, name in enumerate(names)
    ]
    new = unseen.generate(rows, n=40, seed=0)
    assert {row["page"] for row in new}.isdisjoint(row["page"] for row in rows)
    assert unseen.explain(rows).personal == {"name": "name", "page": "name"}


def test_addresses_stay_unique_though_no_schema_says_so(tmp_path):
    rows = [
        (row["id"], row["first_name"], f"{row['first_name'].lower()}@corp.test", row["credit"])
        for row in CUSTOMERS
    ]
    source = database(
        tmp_path / "s.db",
        "create table users (id integer primary key, name text, email text, credit int)",
        users=rows,
    )
    unseen.fill(source, target := tmp_path / "a.db", 10, seed=0)
    assert query(target, "select count(*), count(distinct email) from users") == [(800, 800)]


@pytest.mark.filterwarnings("error")
def test_a_copied_row_whose_key_was_replaced_is_not_added_to_its_own_source(tmp_path):
    rows = [(row["token"], row["credit"]) for row in CUSTOMERS]
    source = database(
        tmp_path / "s.db",
        "create table sessions (token text primary key, seconds int)",
        sessions=rows,
    )
    unseen.fill(source, source, seed=0, copy="sessions")
    assert sorted(query(source, "select * from sessions")) == sorted(rows)
