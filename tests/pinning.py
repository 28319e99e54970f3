"""Writes what a release stores into a new folder: `python tests/pinning.py tests/released/NAME`.

Each kind of rule gets a rules file, some proposals, and what `guard` made of them, before and after
each edit. Each database gets a rules file, and what `explain` said of it. `test_released.py` asks
today's code for the same answers.
"""

import csv
import inspect
import io
import json
import math
import re
import sqlite3
import sys
from contextlib import closing
from datetime import date, datetime, timedelta
from itertools import chain
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import interface
from stdnum import luhn
from support import ROOT, run

import unseen

TOWNS = ["Arden", "Brill", "Corve", "Dunmow", "Elham", "Frome"]
NAMES = [a + b for a in ["Al", "Bren", "Cor", "Dal", "Fen"] for b in ["a", "en", "io", "una"]]


def day(rng, year=2023):
    return date(year, 1, 1) + timedelta(rng.randrange(700))


def hhmm(minutes):
    return minutes % 1440 // 60 * 100 + minutes % 60


def sums(rng, number):
    base, tip, off = rng.randint(100, 900), rng.randint(0, 90), rng.randint(0, 50)
    hours = rng.randint(20, 60)
    return dict(
        base=base, tip=tip, off=off, due=base + tip - off, hours=hours, over=max(hours - 40, 0)
    )


def products(rng, number):
    count, price, zone = rng.randint(1, 20), rng.randint(200, 9000), rng.choice("AB")
    tax = (count * price * {"A": 19, "B": 7}[zone] + 50) // 100
    return dict(
        count=count,
        price=f"{price / 100:.2f}",
        zone=zone,
        net=f"{count * price / 100:.2f}",
        tax=f"{tax / 100:.2f}",
    )


def durations(rng, number):
    start, nights, rate = day(rng), rng.randint(1, 14), rng.randint(50, 200)
    return dict(start=start, end=start + timedelta(nights), rate=rate, bill=nights * rate)


def extremes(rng, number):
    home, away = rng.sample(range(500), 2)
    return dict(
        home=home, away=away, best=max(home, away), winner="home" if home > away else "away"
    )


def between(rng, number):
    ends = rng.sample(range(900), 2)
    return dict(a=ends[0], b=ends[1], c=rng.randint(*sorted(ends)))


def order(rng, number):
    seats, (start, end) = rng.randint(10, 400), rng.sample(NAMES, 2)
    sold = rng.randint(0, seats)
    return dict(
        start=start,
        end=end,
        seats=seats,
        sold=sold,
        held=rng.choice([seats - sold, rng.randint(0, seats - sold)]),
    )


def ratios(rng, number):
    grams = 2 * rng.randint(5, 150)
    return dict(grams=grams, cents=round(grams * min(max(rng.uniform(0, 3), 0.5), 2)))


def gaps(rng, number):
    sent = date(2024, 1, 1) + timedelta(7 * rng.randrange(60) + rng.randrange(5))
    return dict(
        sent=sent,
        due=sent + timedelta(30),
        paid=sent + timedelta(rng.randint(2, 12)),
        parcels=5 * rng.randint(1, 40),
    )


def calendar(rng, number):
    when, born, seen = day(rng), day(rng, 1950 + rng.randrange(50)), day(rng)
    age = seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))
    return dict(year=when.year, month=when.month, day=when.day, born=born, seen=seen, age=age)


def clocks(rng, number):
    planned, late = rng.randrange(1440), rng.randint(0, 200)
    return dict(planned=hhmm(planned), late=late, left=hhmm(planned + late))


def lookups(rng, number):
    town, size, state = rng.choice(TOWNS), rng.choice("SML"), rng.choice(["open", "done"])
    fare = 3 + (TOWNS.index(town) * 7 + "SML".index(size) * 5) % 11
    county = "Hale" if town < "D" else "Wold"
    return dict(
        town=town,
        county=county,
        size=size,
        fare=fare,
        state=state,
        done=day(rng) if state == "done" else "",
        count=rng.randint(1, 900),
    )


def combinations(rng, number):
    room = rng.choice(["single", "double", "suite"])
    view = rng.choice(
        {"single": ["yard", "road"], "double": ["road", "park"], "suite": ["park", "sea"]}[room]
    )
    return dict(room=room, view=view, guest=rng.randint(1, 9000))


def scopes(rng, number):
    score = rng.randint(0, 999)
    return dict(score=score, grade="CBA"[score // 334], age=rng.randint(18, 80))


def copies(rng, number):
    given, family = rng.choice(NAMES), rng.choice(TOWNS)
    return dict(
        given=given, family=family, login=(given[0] + family).lower(), desk=rng.randint(1, 900)
    )


def keys(rng, number):
    site, year = divmod(number * 37 % 600, 30)
    return dict(
        id=f"K-{number:05}", token=f"{rng.getrandbits(40):010x}", site=NAMES[site], year=1990 + year
    )


def nested(rng, number):
    at = datetime(2024, 1, 1) + timedelta(minutes=rng.randrange(10**5))
    note = {"note": rng.choice(TOWNS)} if rng.random() < 0.5 else {}
    return {
        "at": at.isoformat(),
        "on": rng.random() < 0.5,
        "box": {"kg": rng.choice([None, rng.randint(1, 90)]), "tags": [rng.randrange(3)]},
        **note,
    }


def cards(rng, number):
    start = rng.choice(["4539", "5105"]) + f"{rng.randrange(10**11):011}"
    return start + luhn.calc_check_digit(start)


def weighted(rng, number):
    digits = [rng.randrange(10) for _ in range(7)]
    return (
        "R"
        + "".join(map(str, digits))
        + str(sum(map(int.__mul__, digits, [3, 7, 1, 9, 3, 1, 7])) % 10)
    )


def skus(rng, number):
    kind, serial = rng.choice(["TSH", "JNS", "SOCK"]), rng.randrange(10**4)
    return f"{kind}-{serial:04}-{rng.choice(['S', 'M', 'XL'])}"


def words(rng, number):
    return rng.choice(TOWNS[:4])


def spellings(rng, number):
    return dict(
        price=f"${rng.randint(100, 900_000) / 100:,.2f}",
        mass=f"{rng.uniform(1, 9000):.3e}",
        change=f"{rng.randint(-900, 900) / 10:+.1f}",
        sent=f"{day(rng):%d %b %Y}",
        code=f"{rng.getrandbits(24):06X}",
    )


def ties(rng, number):
    size, depth = rng.randint(10, 900), rng.randint(1, 900)
    return dict(
        size=size,
        cost=f"{500 + 300 * math.sin(size / 200):.2f}",
        depth=depth,
        town=rng.choice(TOWNS),
    )


def people(rng, number):
    name = f"{rng.choice(NAMES)} {rng.choice(TOWNS)}"
    return dict(id=number, customer=name, email=f"u{number}@mail.test", paid=rng.randint(1, 900))


def statements(rng, number):
    when, balance = day(rng), rng.randint(5000, 9000)
    for _ in range(rng.randint(3, 6)):
        when += timedelta(rng.randint(1, 9))
        balance += (amount := rng.randint(-900, 900))
        yield dict(account=4000 + number, day=when, amount=amount, balance=balance)


def baskets(rng, number):
    amounts, when = [rng.randint(100, 900) for _ in range(rng.randint(1, 4))], day(rng)
    for line, amount in enumerate(amounts, 1):
        yield dict(order=f"O-{number:05}", day=when, line=line, amount=amount, total=sum(amounts))


def without(rule):
    return [rf"""^ *["'].*{rule}.*\n""", ""]


def listing(key, text):
    return [rf"^{key} = \[", f'{key} = ["{text}", ']


def condition(sql):
    return listing("conditions", sql)


def field(name, key, value):
    return [rf"(?<=^\[fields\.{name}\]\n)((?:\w.*\n)*?){key} = .*", rf"\g<1>{key} = {value}"]


# Each edit is a regex for a line of the file, and its replacement.
CASES = {
    sums: [without("due = "), field("base", "to", 5000), condition("tip < 50 or off > 10")],
    products: [without("net = "), without("tax = "), field("count", "to", 99)],
    durations: [without("bill = "), ["BETWEEN 1 AND 14", "BETWEEN 3 AND 30"]],
    extremes: [without("best = "), without("winner")],
    between: [without("lies between")],
    order: [without("!="), without("<=")],
    ratios: [without("is about")],
    gaps: [
        [r"\+30 days", "+45 days"],
        without("weekday"),
        field("parcels", "step", 10),
        field("sent", "to", '"2026-12-31"'),
    ],
    calendar: [without("real date"), without("age = ")],
    clocks: [without("by the clock"), without("planned is a time")],
    lookups: [
        without("fixes county"),
        without("fare = "),
        without("is blank"),
        ['"Frome"]', '"Frome", "Goole"]'],
        ['"Arden", ', ""],
    ],
    combinations: [without("combinations"), [r"^\[fields.view]\n.*\n", ""]],
    scopes: [field("age", "to", 99)],
    copies: [without("login = ")],
    keys: [field("id", "next", 5000), [r'\["token"], ', ""], [r', \["site", "year"]', ""]],
    nested: [condition("note <> 'Brill'")],
    cards: [without("passes")],
    weighted: [without("check digit")],
    skus: [['"XL"]', '"XL", "XXL"]'], condition("value like 'TSH%'")],
    words: [['"Brill", ', '"Brill", "Elham", ']],
    spellings: [field("change", "to", 200.0)],
    ties: [[r"^together = .*\n", ""], ["depth > 20", "depth > 500"]],
    people: [without("email=")],
    statements: [[r"^group = .*\n", ""], field("amount", "to", 500)],
    baskets: [condition("amount > 200")],
}
OPTIONS = {ties: ["--where", "depth > 20"], people: ["--private"]}

# For each database its options, and each edit with a query that counts the rows which break it.
DATABASES = {
    "bakery": (
        [],
        [
            (None, "select count(*) from lines join breads b on b.id = bread_id where lines.pence <> count * b.pence"),
            (None, "select count(*) from orders o where pence <> (select sum(pence) from lines where order_id = o.id)"),
            (listing("where", "lines: count > 2"), "select count(*) from lines where count <= 2"),
            (without("julianday"), "select count(*) from orders join cafes c on c.id = cafe_id where orders.town <> c.town"),
        ],
    ),
    "clinic": (
        ["--private"],
        [
            (None, "select count(*) from visits where fee <> minutes * rate"),
            (["rate\", #", "rate + 1\", #"], "select count(*) from visits where fee <> minutes * rate + 1"),
        ],
    ),
    "depot": (
        [],
        [
            (None, "select count(*) from crates where kg <> 2 * litres or json_extract(extra, '$.stars') > 5"),
            (listing("skip", "crates"), "select count(*) from crates"),
        ],
    ),
}  # fmt: skip
DEPOT = """
    create table bays (id integer primary key, code varchar(8) not null unique collate nocase,
        opened date, photo blob);
    create table crates (id integer primary key, bay_id int not null references bays,
        litres numeric(5, 1) check (litres > 0), kg real, extra text, twice as (2 * kg));
    create unique index heavy on crates (kg) where kg > 1000;
    with recursive s (g) as (select 1 union all select g + 1 from s where g < 30)
    insert into bays select g, 'B' || (1000 + g * 7919 % 9000), date('2024-01-01', g * 37 % 300 || ' days'), x'00ff' from s;
    with recursive s (g) as (select 1 union all select g + 1 from s where g < 70)
    insert into crates select g, 1 + g * g % 30, 1 + g * 7919 % 400, 2 + 2 * (g * 7919 % 400), json_object('stars', 1 + g % 5) from s;
"""


def edited(text, edit):
    text, count = re.subn(*edit, text, count=1, flags=re.MULTILINE) if edit else (text, 1)
    assert count, (edit, text[:600])
    return text


def verdicts(rules, proposals):
    """For `guard` and `guard --strict`, a 1 for each line that passes and a 0 for the others."""
    found = {}
    for mode, options in {"guard": [], "strict": ["--strict"]}.items():
        result = run("guard", "-f", rules, *options, stdin=proposals)
        assert result.status < 2, result.err
        found[mode] = "".join(str(int(line in result.lines)) for line in proposals.splitlines())
    return found


def text_of(items, as_json):
    if as_json or isinstance(items[0], str):
        return "".join(f"{json.dumps(item) if as_json else item}\n" for item in items)
    writer = csv.DictWriter(file := io.StringIO(), list(items[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(items)
    return file.getvalue()


def spoilt(item, other, rng):
    """With one cell, or one character, from another."""
    if isinstance(item, str):
        at = rng.randrange(min(len(item), len(other)))
        return item[:at] + other[at] + item[at + 1 :]
    name = rng.choice(list(other))
    return item | {name: other[name]}


def pin(make, edits, folder, scratch):
    name, rng = make.__name__, Random(make.__name__)
    if has_groups := inspect.isgeneratorfunction(make):
        groups = [list(make(rng, number)) for number in range(1, 81)]
        examples, others = ([*chain(*own)] for own in (groups[:60], groups[60:]))
    else:
        items = [make(rng, number) for number in range(1, 301)]
        examples, others = items[:240], items[240:]
    suffix = ".jsonl" if make is nested else ".txt" if isinstance(examples[0], str) else ".csv"
    (source := scratch / f"{name}{suffix}").write_text(text_of(examples, make is nested))
    rules = folder / f"{name}.toml"
    assert run("learn", source, "-o", rules, *OPTIONS.get(make, [])).status == 0

    wrong = [spoilt(item, rng.choice(examples), rng) for item in others[20:]]
    lines = text_of([*examples[:3], *others[:20], *wrong], make is nested).splitlines()
    versions = [scratch / f"{at}.toml" for at in range(len(edits) + 1)]
    for path, edit in zip(versions, [None, *edits], strict=True):
        path.write_text(edited(rules.read_text(), edit))
        count = 1 if make is words else 12 if has_groups else 10
        lines += run("generate", "-f", path, "-n", count, "--seed", 0).lines
    proposals = "".join(f"{line}\n" for line in dict.fromkeys(lines))
    (folder / f"{name}.proposals").write_text(proposals)
    for path, edit in zip(versions, [None, *edits], strict=True):
        yield {"case": name, "edit": edit, **verdicts(path, proposals)}


def pin_database(name, folder, scratch):
    (options, edits), source = DATABASES[name], ROOT / "examples" / name
    if name == "depot":
        with closing(sqlite3.connect(source := scratch / "depot.db")) as database:
            database.executescript(DEPOT)
    rules = folder / f"{name}.toml"
    assert run("learn", source, "-o", rules, *options).status == 0
    for edit, offenders in edits:
        (path := scratch / "edited.toml").write_text(edited(rules.read_text(), edit))
        yield {"case": name, "edit": edit, "offenders": offenders, **outline(path)}


def outline(rules):
    """What `explain` says of the tables and links in a database's file."""
    found = json.loads(run("explain", rules, "--json").out)
    return {key: found[key] for key in ("tables", "links")}


def counted_rows():
    """Three kinds of counter, each of which a ledger stores under the name of its field."""
    rng = Random(0)
    return [
        dict(id=n, ref=f"R{rng.randint(1, 3)}-{n + 500:05}", day=date(2020, 1, 1) + timedelta(n))
        | dict(code=f"{Random(n).getrandbits(32):08x}", size=rng.randint(1, 9))
        for n in range(1, 61)
    ]


def pin_ledger(folder):
    (source := folder / "counters.csv").write_text(text_of(counted_rows(), False))
    issued = run("generate", source, "-n", 25, "--ledger", folder / "counters.db")
    (folder / "counters-issued.csv").write_text(issued.out)


def pin_ledger_of_groups(folder):
    source = ROOT / "examples" / "statement.csv"
    issued = run("generate", source, "-n", 40, "--ledger", folder / "groups.db")
    (folder / "groups-issued.csv").write_text(issued.out)


def pin_transcript(folder):
    silent = unseen.FromHistory(lambda examples: unseen.ABSTAIN)
    game = unseen.play(silent, unseen.Honest(unseen.Regular(r"x\d+")), rounds=3)
    (folder / "transcripts.jsonl").write_text(game.to_json() + "\n")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    (folder / "interface.jsonl").write_text(interface.as_lines())
    pin_ledger(folder)
    pin_ledger_of_groups(folder)
    pin_transcript(folder)
    (folder / "rules").mkdir()
    with TemporaryDirectory() as scratch, (folder / "verdicts.jsonl").open("w") as file:
        for make, edits in CASES.items():
            for entry in pin(make, edits, folder / "rules", Path(scratch)):
                print(json.dumps(entry), file=file)
    with TemporaryDirectory() as scratch, (folder / "databases.jsonl").open("w") as file:
        for name in DATABASES:
            for entry in pin_database(name, folder / "rules", Path(scratch)):
                print(json.dumps(entry), file=file)
