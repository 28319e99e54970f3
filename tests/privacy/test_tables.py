"""With no options. A plain search of everything that is written is the judge."""

import csv
import json
import random
import re
from collections import Counter
from datetime import date, timedelta
from ipaddress import ip_network

import pandas as pd
import pytest
from faker.providers.person.en_US import Provider as Names
from stdnum import iban, luhn
from stdnum.be import nn
from stdnum.pl import pesel
from support import run, saved

import unseen
from benchmarks import further_people
from benchmarks.judges import people_cases
from unseen import UnseenError
from unseen.learning.values import checks_of
from unseen.options import Options
from unseen.privacy.anonymising import anonymise
from unseen.tables.dataset import Dataset

pytestmark = pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")

TABLES = people_cases.TABLES | further_people.TABLES
AILMENTS = ["asthma", "migraine", "eczema", "gout"]


def anonymised(rows, **options):
    data = Dataset.of_rows(list(rows[0]), [tuple(map(str, row.values())) for row in rows])
    found = anonymise(data, Options(**options), checks_of).data.table
    return [dict(zip(found.names, row, strict=True)) for row in found.rows]


def people(count=200, locale="en_GB"):
    source = people_cases.Source(locale, "tests")
    return [source.person() for _ in range(count)]


def staff():
    rng = random.Random(0)
    rows = [
        {
            "id": at,
            "name": one.name,
            "email": one.email,
            "diagnosis": rng.choice(AILMENTS),
            "salary": rng.randrange(20_011, 89_000),
        }
        for at, one in enumerate(people(), 1)
    ]
    rows[40]["salary"], rows[90]["diagnosis"] = 1873450, "porphyria"
    return rows


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_the_examples_hold_no_person_and_keep_what_is_harmless(name):
    case = TABLES[name]()
    spoilt = ["phone"] if name == "stores" else []  # a phone is replaced however common it is
    assert people_cases.measures(case, anonymised(case[0])) == {"leaked": [], "spoilt": spoilt}


@pytest.mark.slow
def test_nothing_that_is_written_gives_anyone_away(tmp_path):
    rows, report, ledger = staff(), tmp_path / "a.html", tmp_path / "a.db"
    path = saved(rows, tmp_path / "a.csv")
    done = [
        run("generate", path, "-n", 1500, "--seed", 0, "--report", report, "--ledger", ledger),
        run("explain", path),
        run("explain", path, "--json"),
        run("learn", path),
    ]
    assert [one.status for one in done] == [0] * 4
    stated = "".join([done[0].err, *(one.out + one.err for one in done[1:]), report.read_text()])
    text = (stated + done[0].out + ledger.read_bytes().decode("latin-1")).casefold()
    secrets = ["1873450", "porphyria", "@gmail", *(one.last for one in people())]
    assert [secret for secret in secrets if secret.casefold() in text] == []
    salaries = sorted(row["salary"] for row in rows)
    assert not re.search(rf"\b({salaries[0]}|{salaries[-2]})\b", stated)
    assert "salary     a number 20000 to 89000" in done[1].out


def test_one_line_names_the_columns_and_its_keep_can_be_pasted(tmp_path):
    path = saved(staff(), tmp_path / "a.csv")
    line = run("generate", path).err.splitlines()[-1]
    assert line == (
        "unseen: replaced values of name and email, and left out rare values of diagnosis and "
        "salary; keep a column as in --keep diagnosis"
    )
    assert "porphyria" in run("generate", path, "-n", 3000, *line.split()[-2:], "--seed", 0).out
    plain = run("generate", path, "--no-private", "--seed", 0)
    assert "replaced" not in plain.err
    assert any(one.last in plain.out for one in people())


def test_a_rules_file_lets_no_one_test_a_guess(tmp_path):
    rows = [row | {"badge": f"B-{row['id'] * 7919 % 9973:04}"} for row in staff()]
    file = unseen.learn(rows).file
    hashed = len(file.real.packed) // 8
    assert hashed == 2 * len(rows)  # each id and each badge, and nothing else
    assert len(unseen.learn([row["email"] for row in rows]).file.real.packed) == 0
    assert len(unseen.learn(rows, private=False).file.real.packed) // 8 > hashed


@pytest.mark.parametrize("way", ["examples", "file"])
def test_guard_judges_by_shape_where_values_were_replaced_or_left_out(way, tmp_path):
    rows = [row | {"currency": "EUR" if row["diagnosis"] < "g" else "GBP"} for row in staff()]
    given = [path := saved(rows, tmp_path / "a.csv")]
    if way == "file":
        run("learn", path, "-o", tmp_path / "a.toml")
        given = ["-f", tmp_path / "a.toml"]
        assert run("guard", *given, "--strict", stdin=path.read_text()).status == 0
    good = {
        "id": 900,
        "name": "Zed Quill",
        "email": "zq1@post.example",
        "diagnosis": "gout",
        "salary": 50_000,
        "currency": "GBP",
    }
    proposals = [
        good,
        good | {"id": 901, "name": "Ida Voss", "email": "iv2@post.example", "diagnosis": "scurvy"},
        good | {"id": 902, "name": "Al Nix", "email": "no address"},
        good | {"id": 903, "name": "Bo Rue", "email": "br3@post.example", "currency": "EUR"},
    ]
    passed = run("guard", *given, stdin=saved(proposals, tmp_path / "b.csv").read_text())
    assert [row["id"] for row in csv.DictReader(passed.lines)] == ["900", "901"]


def test_cells_that_are_made_of_personal_ones_follow_them():
    rng = random.Random(0)
    rows = [
        {"id": at, "first": one.first, "last": one.last, "initials": one.first[0] + one.last[0], "sorted": f"{one.last}, {one.first}",
         "login": f"{one.first[0].lower()}{re.sub('[^a-z]', '', one.last.lower())}", "phone": (phone := f"07{rng.randrange(10**9):09}"), "ends": phone[-4:]}
        for at, one in enumerate(people())
        if one.last.isalpha()
    ]  # fmt: skip
    new = unseen.generate(rows, n=100, seed=0)
    for row in new:
        assert row["initials"] == row["first"][0] + row["last"][0]
        assert row["sorted"] == f"{row['last']}, {row['first']}"
        assert row["login"] == (row["first"][0] + row["last"]).lower()
        assert row["ends"] == row["phone"][-4:]
    for name in "last", "login", "phone":
        assert {row[name] for row in new}.isdisjoint(row[name] for row in rows)


def test_a_given_name_keeps_its_sex():
    rng, women, men = random.Random(0), {*Names.first_names_female}, {*Names.first_names_male}
    rows = [
        {"name": rng.choice(sorted(women if sex == "F" else men)), "sex": sex}
        for sex in rng.choices("FM", k=200)
    ]
    new = anonymised(rows)
    assert {row["name"] for row in new}.isdisjoint(row["name"] for row in rows)
    assert sum(row["name"] in women | men for row in new) > 150
    assert [
        row for row in new if row["name"] in (men - women if row["sex"] == "F" else women - men)
    ] == []


def test_numbers_keep_their_checks_and_a_birth_date_stays_within_its_number_and_age():
    source, today = people_cases.Source("pl_PL", "numbers"), date(2025, 6, 15)

    def age(born):
        return today.year - born.year - ((today.month, today.day) < (born.month, born.day))

    rows = [
        {"born": (born := source.day(1950, 2004)), "pesel": source.fake.pesel(born), "age": age(born),
         "card": source.fake.credit_card_number("visa16"), "account": source.fake.iban()}
        for _ in range(300)
    ]  # fmt: skip
    rows[7]["card"] = rows[7]["card"][:-1] + str(9 - int(rows[7]["card"][-1]))  # a typing error
    for old, new in zip(rows, anonymised(rows), strict=True):
        born = date.fromisoformat(new["born"])
        assert [name for name in new if new[name] == str(old[name])] == ["age"]
        assert (pesel.get_birth_date(pesel.validate(new["pesel"])), age(born)) == (born, old["age"])
        assert pesel.get_gender(new["pesel"]) == pesel.get_gender(old["pesel"])
        assert luhn.is_valid(new["card"])
        assert iban.is_valid(new["account"])


def test_structured_text_keeps_its_structure():
    rows = [
        {
            "json": json.dumps({"who": [one.name], f"flag_{at}": True, "n": at}),
            "php": f'a:1:{{s:4:"name";s:{len(one.last.encode())}:"{one.last}";}}',
            "url": f"https://shop.test/u?mail={one.email.replace('@', '%40')}&page=2",
        }
        for at, one in enumerate(people(locale="de_DE"))
    ]
    for at, (one, row) in enumerate(zip(people(locale="de_DE"), anonymised(rows), strict=True)):
        found = json.loads(row["json"])
        assert found | {"who": None} == {"who": None, f"flag_{at}": True, "n": at}
        assert one.last not in found["who"][0] + row["php"]
        size, text = re.fullmatch(r'a:1:{s:4:"name";s:(\d+):"(.*)";}', row["php"]).groups()
        assert int(size) == len(text.encode())
        assert re.fullmatch(r"https://shop.test/u\?mail=\w+%40example\.\w+&page=2", row["url"])


def test_people_are_counted_and_not_rows():
    rows = [
        {
            "patient_id": at // 10,
            "day": date(2024, 1, 1) + timedelta(at),
            "ward": "oncology" if at < 10 else AILMENTS[at // 10 % 4],
        }
        for at in range(400)
    ]
    assert "oncology" not in {row["ward"] for row in anonymised(rows)}
    by_row = [{"day": row["day"], "ward": row["ward"]} for row in rows]
    assert Counter(row["ward"] for row in anonymised(by_row))["oncology"] == 10


def test_a_stand_in_depends_on_all_the_data_and_not_on_its_order():
    rows = staff()
    first = anonymised(rows)
    assert anonymised(rows[::-1])[::-1][0] == first[0]
    other = anonymised(rows[:-1])
    assert sum(one["name"] == two["name"] for one, two in zip(first, other, strict=False)) < 3


def test_harmless_words_stay_however_few_there_are():
    codes = ["MUG-1840-red", "TSH-2231-blue", "MUG-7719-green", "CAP-0412-red"]
    for code in unseen.generate(codes, n=20, seed=0):
        assert re.fullmatch(r"(MUG|TSH|CAP)-\d{4}-(red|blue|green)", code)
    for name in "statuses", "permissions":
        rows = TABLES[name]()[0]
        assert anonymised(rows) == rows
    assert [row["role"] for row in anonymised(TABLES["admins"]()[0])] == [
        "root",
        "editor",
        "editor",
    ]


def test_a_single_column_of_addresses():
    real = [one.email for one in people()]
    new = unseen.generate(real, n=300, seed=0)
    assert all(re.fullmatch(r"[a-z]+\d+@example\.(com|org|net)", one) for one in new)
    assert not any(one.last.lower() in "".join(new) for one in people())
    assert list(unseen.guard(real, [real[0], "new1@post.example", "nonsense"])) == [
        "new1@post.example"
    ]


def test_where_gives_every_user_one_password():
    rows = TABLES["customers_en"]()[0]
    where = ["password_hash = 'known'"]
    for new in (
        unseen.generate(rows, n=20, where=where),
        unseen.learn(rows).generate(20, where=where),
    ):
        assert {row["password_hash"] for row in new} == {"known"}


def test_a_person_is_never_written_as_the_header(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("".join(f"{one.name},{one.email}\n" for one in people(40)))
    done = run("generate", path)
    assert people()[0].last not in done.out + done.err
    assert run("generate", path, "--no-header").status == 0


def test_a_categorical_does_not_list_the_real_values():
    frame = pd.DataFrame(staff()).astype({"name": "category"})
    new = unseen.generate(frame, n=5, seed=0)["name"]
    assert new.notna().all()
    assert {*new.cat.categories}.isdisjoint(frame["name"])


def test_a_rule_that_invented_values_break_is_named():
    rows = [row | {"email": f"u{row['id']}@corp.test"} for row in staff()]
    new = unseen.generate(rows, n=5, rules=["email LIKE '%@corp.test'"])
    assert {row["email"].partition("@")[2] for row in new} == {"corp.test"}
    with pytest.raises(UnseenError, match=r"invented values of name break .* keep=\['name'\]"):
        unseen.generate([row for row in rows if row["name"] < "M"], rules=["name < 'M'"])


def test_a_real_phone_is_never_drawn_by_chance():
    rng = random.Random(0)
    rows = [
        {"name": one.name, "phone": f"+44 20 7946 0{rng.randrange(300):03}"} for one in people(100)
    ]
    new = unseen.generate(rows, n=1000, seed=0)
    assert {row["phone"] for row in new}.isdisjoint(row["phone"] for row in rows)


def test_a_cell_that_holds_others_of_its_row_holds_their_new_texts():
    source = people_cases.Source("en_GB", "links")
    rows = [
        {
            "name": one.name,
            "postcode": (code := source.fake.postcode()),
            "label": f"To {one.name}, {code}",
            "since": "2006-02-14",
        }
        for one in people(60)
    ]
    for old, new in zip(rows, anonymised(rows), strict=True):
        assert new["postcode"] != old["postcode"]
        assert (new["label"], new["since"]) == (
            f"To {new['name']}, {new['postcode']}",
            "2006-02-14",
        )


def _pod(rng):
    return f"{rng.choice(['mailer', 'search'])}-{''.join(rng.choices('bcdfghjklmnpqrstvwxz2456789', k=10))}"


def _invoice(rng):
    return f"INV/{(year := rng.randint(2015, 2025))}-{year % 100 + 1}/{rng.randrange(10**5):05}"


def _belgian(rng):
    start = f"{date(1950, 1, 1) + timedelta(rng.randrange(15_000)):%y%m%d}{rng.randint(1, 997):03}"
    return f"{start}{97 - int(start) % 97:02}"


AREAS = [str(code) for code in range(201, 990, 7)]
LOOKING_PERSONAL = {
    "pod": (_pod, re.compile("(mailer|search)-[b-df-hj-np-tv-xz24-9]{10}").fullmatch),
    "invoice": (_invoice, lambda text: int(text[6:8]) + 1 == int(text[9:11])),
    "network": (lambda rng: f"10.{rng.randrange(256)}.{rng.randrange(256)}.0/24", ip_network),
    "date within": (_belgian, nn.get_birth_date),
    "area code": (
        lambda rng: f"({rng.choice(AREAS)}) {rng.randint(200, 999)}-{rng.randrange(10**4):04}",
        lambda text: text[1:4] in AREAS,
    ),
}


@pytest.mark.parametrize("name", LOOKING_PERSONAL)
def test_values_that_look_personal_stay_valid(name):
    (make, is_valid), rng = LOOKING_PERSONAL[name], random.Random(0)
    examples = [make(rng) for _ in range(300)]
    new = unseen.generate(examples, n=200, seed=0)
    assert [text for text in new if not is_valid(text) or text in examples] == []
