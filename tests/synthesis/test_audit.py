"""The audit as a job, against faults that are planted in rows of a known source."""

import datetime as dt
import json
import math
import random
import re
import sqlite3
from contextlib import closing

import pytest
from support import run

import unseen
from unseen.synthesis.auditing.significance import log_chance

REGIONS = {f"{at + 10}": f"Region {chr(65 + at)}" for at in range(12)}


def orders(count, seed):
    rng, rows = random.Random(seed), []
    for at in range(count):
        price, quantity, fee = rng.randint(100, 9000) / 100, rng.randint(1, 9), rng.randint(0, 900)
        placed, code = (
            dt.date(2024, 1, 1) + dt.timedelta(rng.randrange(300)),
            rng.choice([*REGIONS]),
        )
        status, net = rng.choice(["open", "sent", "sent"]), round(price * quantity, 2)
        sent = placed + dt.timedelta(rng.randrange(9))
        rows.append(
            {
                "id": str(seed * 100_000 + at),
                "office": f"{code}-{rng.randrange(1000):03}",
                "region": REGIONS[code],
                "price": f"{price:.2f}",
                "quantity": str(quantity),
                "net": f"{net:.2f}",
                "fee": f"{fee / 100:.2f}",
                "total": f"{net + fee / 100:.2f}",
                "status": status,
                "placed": str(placed),
                "sent": str(sent) if status == "sent" else "",
                "score": str(rng.randint(1, 5)),
            }
        )
    return rows


def shuffled(rows, name):
    cells = random.Random(0).sample([row[name] for row in rows], len(rows))
    return [row | {name: cell} for row, cell in zip(rows, cells, strict=True)]


def changed(rows, every, **cells):
    return [row | cells if at % every == 0 else row for at, row in enumerate(rows)]


def saved(rows, path):
    path.write_text("\n".join(",".join(row) for row in [rows[0], *map(dict.values, rows)]))
    return path


def share_breaking(expression, rows):
    """By SQLite, where a NULL obeys."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({', '.join(f'{name} NUMERIC' for name in rows[0])})")
        database.executemany(
            f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})",
            ([cell or None for cell in row.values()] for row in rows),
        )
        return database.execute(f"SELECT avg(NOT coalesce({expression}, 1)) FROM t").fetchone()[0]


@pytest.mark.parametrize(("a", "b"), [(30, 500), (200, 200), (1500, 40)])
def test_the_chance_bounds_that_of_fishers_test_closely(a, b):
    for k, m in [(0, 9), (0, 30), (1, 25), (3, 38)]:
        ways = sum(math.comb(a, own) * math.comb(b, k + m - own) for own in range(k + 1))
        exact = math.log(ways / math.comb(a + b, k + m))
        if exact < -5:
            assert exact - 1e-6 <= log_chance(k, a, m, b) <= exact + 0.1


@pytest.mark.parametrize("seed", range(2, 8))
def test_other_real_rows_have_no_finding(seed):
    assert (
        unseen.audit(orders(600, 1), orders(random.Random(seed).randint(50, 2000), seed)).findings
        == []
    )


@pytest.mark.parametrize(
    ("spoil", "columns"),
    [
        (lambda rows: shuffled(rows, "fee"), {"total", "net", "fee"}),
        (lambda rows: shuffled(rows, "quantity"), {"net", "price", "quantity"}),
        (lambda rows: shuffled(rows, "region"), {"office", "region"}),
        (lambda rows: shuffled(rows, "status"), {"status", "sent"}),
        (lambda rows: shuffled(rows, "placed"), {"placed", "sent"}),
        (lambda rows: changed(rows, 10, score="6"), {"score"}),
        (lambda rows: changed(rows, 10, region="Atlantis"), {"region"}),
        (lambda rows: changed(rows, 10, placed=""), {"placed"}),
    ],
)
def test_a_broken_rule_is_named_with_sql_that_gives_its_shares(spoil, columns):
    real, other = orders(600, 1), spoil(orders(500, 2))
    audit = unseen.audit(real, other)
    assert not audit.passed
    assert columns in [{*finding.columns} for finding in audit.findings if finding.kind == "rule"]
    for finding in (finding for finding in audit.findings if finding.expression):
        assert share_breaking(finding.expression, real) <= 0.015
        assert share_breaking(finding.expression, other) == pytest.approx(finding.other, abs=0.02)


def test_a_key_that_repeats_and_a_cell_of_another_format():
    real, other = orders(600, 1), orders(500, 2)
    assert "id is unique" in str(unseen.audit(real, changed(other, 5, id="7")))
    assert "office has the format" in str(unseen.audit(real, changed(other, 5, office="sdv-id")))


def test_another_spelling_of_numbers_and_dates_is_no_finding():
    other = [
        row | {"quantity": f"{row['quantity']}.0", "placed": row["placed"].replace("-", "/")}
        for row in orders(500, 2)
    ]
    assert (
        unseen.audit(orders(600, 1), [dict(reversed(row.items())) for row in other]).findings == []
    )


def test_copies_and_shifts_are_told_but_fail_nothing():
    real = orders(600, 1)
    copies = unseen.audit(real, [row | {"id": f"9{row['id']}"} for row in real])
    assert [(own.kind, own.other) for own in copies.findings] == [("copy", 1)]
    shifted = unseen.audit(real, changed(orders(500, 2), 2, score="3"))
    assert [(own.kind, own.columns) for own in shifted.findings] == [("shift", ("score",))]
    few = unseen.audit(real, orders(25, 2) * 20)
    assert "as many distinct values" in str(few)
    assert copies.passed
    assert shifted.passed


def test_a_total_that_falls_within_its_key():
    def readings(seed):
        rng, totals = random.Random(seed), dict.fromkeys(["north", "south", "east", "west"], 0)
        for day in range(100):
            for rate, site in enumerate(totals, 1):
                totals[site] += rng.randint(0, 50 * rate)
                if rng.random() < 0.7:
                    date = dt.date(2024, 1, 1) + dt.timedelta(day)
                    yield {"day": str(date), "site": site, "total": str(totals[site])}

    real = list(readings(0))
    assert unseen.audit(real, real[::2]).passed
    noisy = [row | {"total": str(int(row["total"]) + at % 3 * 90)} for at, row in enumerate(real)]
    assert "for each site, total moves one way with day" in str(unseen.audit(real, noisy))


def test_what_the_rows_of_a_group_share_counts_once():
    """One large invoice of a new kind is one chance event, and not 200."""

    def invoice(number, size, channel):
        day = str(dt.date(2024, 1, 1) + dt.timedelta(number))
        lines = ({"line": str(at + 1), "cents": str(at * number % 977)} for at in range(size))
        return [
            {"invoice_id": f"I{number:04}", "day": day, "channel": channel} | own for own in lines
        ]

    real = [row for at in range(60) for row in invoice(at, 3 + at % 9, "AB"[at % 2])]
    other = [row for at in range(60, 80) for row in invoice(at, 3 + at % 9, "AB"[at % 2])]
    other += (row for at in (80, 81) for row in invoice(at, 11, "C"))
    assert unseen.audit(real, other).passed
    assert not unseen.audit(real, other, no_group=True).passed


def test_a_real_address_is_a_leak_and_is_never_shown(tmp_path):
    def people(seed):
        rng = random.Random(seed)
        return [
            {"email": f"u{rng.getrandbits(40):x}@corp.org", "age": str(rng.randint(18, 80))}
            for _ in range(99)
        ]

    real, other = people(0), people(1)
    assert unseen.audit(real, other).passed
    files = saved(real, tmp_path / "a.csv"), saved([*other, real[7]], tmp_path / "b.csv")
    done = run("audit", *files, "--json", "--report", tmp_path / "a.html")
    [finding] = json.loads(done.out)["findings"]
    assert (done.status, finding["kind"], finding["columns"], finding["other"]) == (
        1,
        "leak",
        ["email"],
        0.01,
    )
    assert "corp.org" not in done.out + (tmp_path / "a.html").read_text()
    assert run("audit", *files, "--no-private").status == 0


def test_the_command_says_what_is_wrong_with_its_input(tmp_path):
    real = saved(orders(50, 1), tmp_path / "a.csv")
    lacking = saved([{"id": "1", "price": "2"}] * 3, tmp_path / "b.csv")
    done = run("audit", real, lacking)
    assert (done.status, "has no column 'office'" in done.err) == (2, True)
    assert "two files of rows, or two databases" in run("audit", real, tmp_path).err
    assert "--skip is for a database" in run("audit", real, real, "--skip", "a").err
    few = saved(orders(9, 1), tmp_path / "c.csv")
    assert "next to nothing from 9 real rows" in run("audit", few, real).out


def shop(path, seed, spoil=""):
    rng = random.Random(seed)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            """CREATE TABLE shops (id INTEGER PRIMARY KEY, opened DATE, currency TEXT);
            CREATE TABLE sales (id INTEGER PRIMARY KEY, shop_id INT REFERENCES shops, day DATE,
                                currency TEXT, cents INT)"""
        )
        for at in range(1, 121):
            opened, currency = (
                dt.date(2020, 1, 1) + dt.timedelta(rng.randrange(900)),
                rng.choice(["EUR", "GBP", "USD"]),
            )
            database.execute("INSERT INTO shops VALUES (?, ?, ?)", (at, str(opened), currency))
            for _ in range(rng.randint(1, 6)):
                sale = (
                    at,
                    str(opened + dt.timedelta(rng.randrange(400))),
                    currency,
                    rng.randrange(9999),
                )
                database.execute("INSERT INTO sales VALUES (NULL, ?, ?, ?, ?)", sale)
        database.executescript(spoil)
    return path


def test_a_database_is_compared_across_its_foreign_keys(tmp_path):
    real = shop(tmp_path / "a.db", 0)
    assert unseen.audit(real, shop(tmp_path / "b.db", 1)).findings == []
    unseen.fill(real, tmp_path / "ours.db", seed=0)
    assert unseen.audit(real, tmp_path / "ours.db").passed
    other = shop(tmp_path / "c.db", 1, "UPDATE sales SET shop_id = shop_id + 1")
    done = run("audit", real, other, "--json", "--report", tmp_path / "a.html")
    found = [{*finding["columns"]} for finding in json.loads(done.out)["findings"]]
    assert done.status == 1
    assert {"sales.shop_id"} in found
    assert {"sales.day", "shops.opened"} in found
    assert {"sales.currency", "shops.currency"} in found
    lacking = run("audit", real, shop(tmp_path / "d.db", 1, "DROP TABLE sales"))
    assert (lacking.status, lacking.err.split()[-2:]) == (2, ["--skip", "sales"])
    assert run("audit", real, tmp_path / "d.db", "--skip", "sales").status == 0


def test_the_report_opens_with_the_verdict_and_has_true_axes_and_no_ids(tmp_path):
    rows = [row | {"status": row["status"].replace("open", "<b>")} for row in orders(600, 1)]
    run(
        "generate",
        saved(rows, tmp_path / "a.csv"),
        "-n",
        300,
        "--report",
        page := tmp_path / "a.html",
    )
    text = page.read_text()
    assert (
        text.partition("</h1>")[2].strip().startswith("<p><strong>The audit found no broken rule")
    )
    sections = dict(re.findall(r"<section><h3>(.*?)</h3>(.*?)</section>", text))
    assert not any(re.search(r"\bid\b", name) for name in sections)
    assert "&lt;b&gt;" in sections["status"]
    ticks = [
        tuple(map(float, own))
        for own in re.findall(r'<text x="([\d.]+)".*?>(\d+)<', sections["total"])
    ]
    scales = [(x - ticks[0][0]) / (value - ticks[0][1]) for x, value in ticks[1:]]
    assert len(scales) > 1
    assert scales == pytest.approx([scales[0]] * len(scales), rel=0.01)
    assert "2024-07" in sections["placed"]


def test_text_that_real_rows_only_mostly_hold_is_a_shift_and_no_rule():
    def people(seed, share):
        rng = random.Random(seed)
        for _ in range(400):
            own, other = ("".join(rng.choices("abcdefgh", k=6)) for _ in range(2))
            login = f"{own if rng.random() < share else other}.{rng.randrange(99)}"
            yield {"word": own, "login": login, "size": str(rng.randrange(1000))}

    audit = unseen.audit([*people(0, 0.95)], [*people(1, 0)], private=False)
    assert audit.passed
    assert "login is made of word in 0% of rows" in str(audit)
