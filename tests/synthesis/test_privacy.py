"""`private`. A plain search of the output for every real value is the judge."""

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
from unseen.synthesis.privacy.real_values import RealValues

import unseen
from unseen import UnseenError
from unseen.model.fingerprints import Fingerprints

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
            if number % 9 == 0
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


@pytest.mark.parametrize("way", ["directly", "copied", "through a file"])
def test_no_real_person_is_left_and_the_invented_agree(source, tmp_path, way):
    target, rules = tmp_path / "target.db", tmp_path / "rules.toml"
    if way == "through a file":
        assert run("learn", source, "--private", "-o", rules).status == 0
        assert leaks(rules.read_text()) == []
        assert "customers.email" in run("fill", rules, target, "--scale", 3, "--seed", 0).err
    else:
        unseen.fill(source, target, 3, seed=0, private=True, copy=["customers"] * (way == "copied"))
    assert leaks(dump(target)) == []
    people = query(target, "select first_name, last_name, email, iban, phone from customers")
    assert len({person[:2] for person in people}) >= (80 if way == "copied" else 235)
    for first, last, email, account, phone in people:
        assert re.fullmatch(rf"{first}\.{last}\d*@example\.(com|org|net)".lower(), email)
        assert iban.is_valid(account)
        assert phone.startswith("+44 20")
    agreeing = "select count(*), sum(contact = email and total = units * price) from orders join customers c on c.id = customer"
    assert query(target, agreeing) == [(600, 600)]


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
        "orders.contact": "email",
        "orders.note": "text",
    }
    assert re.search(
        r"values of customers.first_name.* give --private",
        run("fill", source, tmp_path / "a.db").err,
    )


def test_mask_and_keep(source, tmp_path):
    options = {"mask": ["customers.firm=company", "customers.iban=blank"], "keep": "orders.note"}
    summary = unseen.fill(
        source, target := tmp_path / "a.db", seed=0, private=True, copy="orders", **options
    )
    assert "Real values within orders.note were replaced too." in summary.notes
    assert leaks(dump(target)) == []
    assert query(target, "select count(iban), sum(firm = 'Acme') from customers") == [(0, 0)]
    assert query(target, "select count(*) from orders where note like 'Ring %'") == [(200,)]
    with pytest.raises(UnseenError, match="'nonsense' is no method of Faker"):
        unseen.fill(source, tmp_path / "b.db", mask="customers.firm=nonsense")


def test_a_rule_in_the_file_can_be_edited(source, tmp_path):
    text = unseen.learn(source, private=True).text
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
    made = run("generate", path, "--private", "-n", 200, "--seed", 0, "--report", report)
    assert run("learn", path, "--private", "-o", rules).status == 0
    again = run("generate", "-f", rules, "-n", 200, "--seed", 0)
    for text in made.out, again.out:
        assert len({line.split(",")[3] for line in text.splitlines()}) == 201
        assert leaks(text.replace(",", " ")) == []
    assert leaks(report.read_text() + rules.read_text() + made.err) == []
    assert "--private" not in run("generate", path, "--columns", "id,credit").err


def test_the_search_agrees_with_a_plain_one():
    rng = random.Random(0)
    values, texts = (
        ["".join(rng.choices("aAb", k=rng.randint(*sizes))) for _ in range(60)]
        for sizes in ((8, 12), (0, 30))
    )
    real = RealValues(Fingerprints(b"salt"))
    real.update(values)
    wanted = {
        at for at, text in enumerate(texts) if any(one.lower() in text.lower() for one in values)
    }
    assert 0 < len(wanted) < len(texts)
    assert {
        at for at, _ in RealValues.restored(json.loads(json.dumps(real.stored()))).found_in(texts)
    } == wanted
    assert {at for at, text in enumerate(texts) if real.within(text)} == wanted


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
    new = unseen.generate(rows, n=40, seed=0, private=True)
    assert {row["page"] for row in new}.isdisjoint(row["page"] for row in rows)
    assert unseen.explain(rows).personal == {"name": "name", "page": "user_name"}
