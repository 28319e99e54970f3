"""Tables as reports and programs really write them keep their rules. Decimals are the judge."""

import csv
import gzip
import io
import json
import re
import warnings
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from random import Random

import openpyxl
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from support import run, trials

import unseen
from unseen import UnseenError, UnseenWarning

HEADER = ["id", "qty", "price", "total"]


def sales(count=60, seed=0):
    rng = Random(seed)
    drawn = ((rng.randint(1, 9), Decimal(rng.randint(100, 9000)).scaleb(-2)) for _ in range(count))
    return [[at, qty, price, qty * price] for at, (qty, price) in enumerate(drawn, 1)]


def dicts(rows, spell=str):
    return [dict(zip(HEADER, map(spell, row), strict=True)) for row in rows]


def wrong(rows):
    exact = [{name: Decimal(str(row[name])) for name in HEADER[1:]} for row in rows]
    return [row for row in exact if row["qty"] * row["price"] != row["total"]]


def generated(path, rows, delimiter=",", count=40):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    result = run("generate", path, "-n", count, "--seed", 0)
    assert result.status == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out, newline=""), delimiter=delimiter))


@pytest.mark.slow
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("lines", [2, 3, 150])
def test_notes_of_several_lines_are_cells(tmp_path, delimiter, lines):
    notes = ["\n".join(f"see {word}, then call" for word in [name] * lines) for name in "abc"]
    rows = [[*row, notes[row[0] % 3]] for row in sales()]
    new = generated(tmp_path / "a.csv", [[*HEADER, "note"], *rows], delimiter)
    assert ({row["note"] for row in new} <= {*notes}, len(new), wrong(new)) == (True, 40, [])


@pytest.mark.parametrize("name", ["Post-9/11 id", "2019"])
def test_a_title_is_no_header_whatever_digits_the_names_have(tmp_path, name):
    title = ["Sales by item in FY 2010", "", "", ""]
    new = generated(tmp_path / "a.csv", [title, [name, *HEADER[1:]], *sales()])
    assert (list(new[0]), wrong(new)) == ([name, *HEADER[1:]], [])


def totals(label, rows):
    return [label, sum(row[1] for row in rows), "", sum(row[3] for row in rows)]


@pytest.mark.parametrize(
    "laid_out",
    [
        lambda rows: [*rows, totals("Total", rows)],
        lambda rows: [*rows, [], totals("", rows)],
        lambda rows: [*rows, totals("Gesamt", rows)],
        lambda rows: [*rows[:50], totals("TOTAL", rows[:50]), *rows[50:]],
        lambda rows: [
            *rows[:20],
            totals("Subtotal", rows[:20]),
            *rows[20:],
            totals("Subtotal", rows[20:]),
            totals("Total", rows),
        ],
    ],
)
def test_lines_of_totals_are_no_examples(tmp_path, laid_out):
    clean = generated(tmp_path / "a.csv", [HEADER, *sales()])
    assert generated(tmp_path / "b.csv", [HEADER, *laid_out(sales())]) == clean


def test_totals_under_a_frame_and_a_last_row_that_is_none():
    rows = dicts(sales(), lambda cell: cell)
    with pytest.warns(UnseenWarning, match="left out the totals in index 60"):
        new = unseen.generate(rows + dicts([totals("Total", sales())], lambda cell: cell), seed=0)
    assert new == unseen.generate(rows, seed=0)
    steps = [{"name": "Total", "step": step} for step in (1, -1, 1, 1, -1, 0, 5)]
    assert unseen.explain(steps).examples == 4


@pytest.mark.slow
@pytest.mark.parametrize("form", ["({})", "{}-", "-${}", "(${})", "$({})"])
def test_any_mark_of_a_debit_keeps_a_running_balance(form):
    rng, rows = Random(1), []
    for account in range(4001, 4021):
        day, balance = date(2025, 1, 1), Decimal(rng.randint(500, 1500))
        for _ in range(rng.randint(3, 7)):
            day += timedelta(rng.randint(1, 9))
            balance += (amount := Decimal(rng.randint(-9000, 9000)).scaleb(-2))
            text = (form if amount < 0 else re.sub("[-()]", "", form)).format(abs(amount))
            rows.append({"account": account, "day": day, "amount": text, "balance": balance})
    for new in unseen.generate(rows, n=100, seed=0), unseen.learn(rows).generate(100, seed=0):
        pairs = [pair for pair in pairwise(new) if pair[0]["account"] == pair[1]["account"]]
        assert len(pairs) > 60
        for before, row in pairs:
            step = row["balance"] - before["balance"]
            assert row["amount"] == (form if step < 0 else re.sub("[-()]", "", form)).format(
                abs(step)
            )


@pytest.mark.parametrize(
    "frame",
    [
        lambda rows: pandas.DataFrame(rows).astype("float32"),
        lambda rows: polars.DataFrame(rows).cast(polars.Float32),
        lambda rows: pyarrow.Table.from_pylist(
            rows, pyarrow.schema(dict.fromkeys(HEADER, pyarrow.float32()))
        ),
    ],
)
def test_narrow_floats_keep_their_decimals(frame):
    new = unseen.generate(frame(dicts(sales(200), float)), n=100, seed=0)
    cells = (pyarrow.table(new)[name].to_numpy() for name in HEADER)
    assert wrong(dicts(zip(*cells, strict=True))) == []


@pytest.mark.parametrize("spell", [str, float])
@pytest.mark.parametrize("stray", ["n/a", "unknown", "#DIV/0!"])
def test_a_word_among_numbers_costs_no_formula(spell, stray):
    rows = dicts(sales(), spell)
    rows[0]["price"] = stray
    new = unseen.generate(rows, n=300, seed=0)
    assert wrong(filled := [row for row in new if row["price"] != stray]) == []
    assert len(filled) > 280


def test_a_condition_can_name_such_a_word():
    rows = dicts(sales())
    for row in rows[::6]:
        row["price"] = "TBD"
    new = unseen.generate(rows, n=50, seed=0, where="price <> 'TBD' AND price > 20")
    assert min(Decimal(row["price"]) for row in new) > 20


@pytest.mark.parametrize("odd", ["", "see above"])
def test_a_counter_counts_on_past_one_odd_cell(odd):
    rows = dicts(sales())
    rows[3]["id"] = odd
    numbers = [int(row["id"]) for row in unseen.generate(rows, n=200, seed=0) if row["id"]]
    assert (min(numbers) > 60, len({*numbers})) == (True, len(numbers))
    assert len(numbers) > 190


@pytest.mark.parametrize("seed", trials(4, 60))
def test_two_dirty_rows_among_sixty_cost_no_formula(seed):
    rng, rows = Random(seed), sales(seed=seed)
    for row in rng.sample(rows, 2):
        row[3] = rng.choice([row[3] + 1, row[3] * 10, Decimal("0.00"), Decimal("77.70")])
    assert wrong(unseen.generate(dicts(rows), n=100, seed=0)) == []


@pytest.mark.slow
@pytest.mark.parametrize("places", [0, 2])
@pytest.mark.parametrize(
    "formula", [lambda a, b, c: a + b, lambda a, b, c: a + b - c, lambda a, b, c: a * c]
)
def test_a_formula_on_18_digits_is_exact(formula, places):
    rng, rows = Random(0), []
    for _ in range(60):
        a, b = (Decimal(rng.randrange(10**17, 4 * 10**17)).scaleb(-places) for _ in "ab")
        rows.append({"a": a, "b": b, "c": (c := rng.randint(1, 99)), "result": formula(a, b, c)})
    rows = [{name: str(cell) for name, cell in row.items()} for row in rows]
    for row in unseen.generate(rows, n=100, seed=0) + unseen.learn(rows).generate(100, seed=0):
        assert formula(*map(Decimal, (row["a"], row["b"], row["c"]))) == Decimal(row["result"])
        assert row["a"][0] != "0"


def test_a_counter_of_19_digits_counts_on():
    rows = [{"id": 1_790_000_000_000_000_000 + at, "likes": at * 7919 % 900} for at in range(60)]
    assert [row["id"] - rows[0]["id"] for row in unseen.generate(rows, n=500)] == [*range(60, 560)]


@pytest.mark.parametrize("power", [30, 200, 307])
def test_huge_and_tiny_numbers_give_rows_and_no_warning_from_numpy(power):
    rng = Random(0)
    rows = [
        {"id": at, "large": rng.uniform(1, 9) * 10.0**power}
        | {sign: f"{rng.uniform(1, 9):.2f}e{sign}{rng.randrange(power):02}" for sign in "+-"}
        for at in range(200)
    ]
    with warnings.catch_warnings(action="ignore", category=UnseenWarning):
        new = unseen.generate(rows, n=100, seed=0)
    assert all(10.0**power <= row["large"] <= 9 * 10.0**power for row in new)


@pytest.mark.parametrize("name", ["created_at", "last_login", "reset_token"])
@pytest.mark.parametrize("form", ["{:%FT%T}.120Z", "{:%FT%T.%f}+01:00", "{:%FT%T}"])
def test_a_timestamp_is_no_secret(name, form):
    rng = Random(0)
    times = (datetime(2025, 1, 1) + timedelta(seconds=rng.uniform(0, 1e7)) for _ in range(60))
    rows = [{"id": at, name: form.format(time)} for at, time in enumerate(times)]
    new = unseen.generate(rows, n=40, seed=0, private=True)
    assert {datetime.fromisoformat(row[name]).year for row in new} == {2025}


@pytest.mark.parametrize(("opening", "closing"), [('{"a":', "}"), ("[", "]")])
def test_json_may_nest_99_deep_and_not_400(tmp_path, opening, closing):
    def status(depth):
        lines = (
            f'{{"id":{at},"x":{opening * depth}{at % 3}{closing * depth}}}\n' for at in range(30)
        )
        (path := tmp_path / "a.jsonl").write_text("".join(lines))
        result = run("generate", path)
        return result.status, "line 1: it is nested more than 100 deep" in result.err

    assert (status(99), status(400)) == ((0, False), (2, True))


def test_files_that_would_expand_to_gigabytes_are_refused_by_name(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,2,3\n" * 1_000_000) * 500)
    words = pyarrow.DictionaryArray.from_arrays([0] * 50_000, ["x" * 100_000])
    pyarrow.parquet.write_table(
        pyarrow.table({"a": words, "b": words}), tmp_path / "a.parquet", store_schema=False
    )
    for name in "a.csv.gz", "a.parquet":
        result = run("generate", tmp_path / name)
        assert (result.status, f"{name} expands to more than 100 times" in result.err) == (2, True)
    (path := tmp_path / "a.json").write_text(json.dumps([{f"k{at}": 1} for at in range(50_000)]))
    assert "50,000 columns, and the limit is 200" in run("generate", path).err
    with pytest.raises(UnseenError, match="the limit is 200"):
        unseen.generate(json.loads(path.read_text()))


def test_cells_in_the_last_column_of_a_sheet_take_no_room_between(tmp_path):
    book = openpyxl.Workbook()
    for at, row in enumerate([HEADER, *sales()], 1):
        book.active.append(row[:3])
        book.active.cell(at, 16_383, row[3])
        book.active.cell(at, 16_384).number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    new = list(csv.DictReader(run("generate", tmp_path / "a.xlsx").lines))
    assert (list(new[0]), wrong(new)) == (HEADER, [])


def test_one_number_with_a_stray_mark_hides_no_formula():
    rows = dicts(sales(400))
    rows[77]["total"] += "\\"
    new = unseen.generate(rows, n=300, seed=0, private=False, audit=False)
    numbers = [row for row in new if not row["total"].endswith("\\")]
    assert (len(numbers) > 290, wrong(numbers)) == (True, [])
    assert len({row["total"] for row in numbers} - {row["total"] for row in rows}) > 100
