"""Rows come back in the form in which they were given."""

import csv
import datetime
import io
import json
import re
from decimal import Decimal
from random import Random

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, fits, run

import unseen

INVOICES = ROOT / "examples" / "invoices.csv"
TEXT = INVOICES.read_text()


def saved(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def rules_of(path, *options):
    rules = json.loads(run("explain", path, "--json", *options).out)["rules"]
    return [rule["rule"] for rule in rules if ": " not in rule["rule"]]


def german(text):
    text = re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3.\2.\1", text.replace(",", ";"))
    return re.sub(r"(;\d+)\.(\d\d)(?=;|\n)", r"\1,\2", text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: re.sub("[^,\n]+", r'"\g<0>"', text),
        lambda text: "Invoices,,,,,,,\n,,,,,,,\n" + text.replace("\n", ",\n") + ",,,,,,,\n",
        german,
    ],
)
def test_each_dialect_gives_the_same_rules_and_comes_back(tmp_path, change):
    path, clean = saved(tmp_path, "a.csv", change(TEXT)), run("generate", INVOICES, "--seed", 0).out
    assert rules_of(path) == rules_of(INVOICES)
    assert "total = quantity * price" in rules_of(path)
    expected = clean if change(TEXT).startswith("Invoices") else change(clean).lstrip("\ufeff")
    assert run("generate", path, "--seed", 0).out == expected


def test_blanks_keep_their_spelling():
    text = "n,a,b\n" + "".join(
        f"{n},{'NULL' if n % 3 else n % 7},{'NA' if n % 4 else 'x'}\n" for n in range(60)
    )
    result = run("generate", "-", "--columns", "b,a,n", "-n", 40, stdin=text)
    assert result.lines[0] == "b,a,n"
    assert all(fits(r"(NA|x),(NULL|\d),\d+", line) for line in result.lines[1:])


def test_a_ragged_row_is_named(tmp_path):
    result = run("generate", saved(tmp_path, "a.csv", TEXT + "INV-9,2025-01-01\n"))
    assert (result.status, "line 62" in result.err) == (2, True)


def objects(count=80):
    rng = Random(0)
    for number in range(count):
        row = {"id": number, "a.b": rng.choice("xy"), "a": {"b": rng.randint(1, 9), "c": None}}
        yield (
            row
            | {"tags": ["t"] * rng.randrange(3), "ok": rng.random() < 0.5}
            | ({"zip": f"{rng.randrange(900):05}"} if number % 2 else {})
        )


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_json_keeps_nesting_types_missing_keys_and_lists(tmp_path, name):
    text = "\n".join(map(json.dumps, objects())) if name == "a.jsonl" else json.dumps([*objects()])
    path = saved(tmp_path, name, text)
    out = run("generate", path, "-n", 40).out
    new = json.loads(out) if name == "a.json" else list(map(json.loads, out.splitlines()))
    kinds = [
        {tuple((key, type(value)) for key, value in row.items()) for row in some}
        for some in (new, objects())
    ]
    assert kinds[0] == kinds[1]
    assert all(
        row["a"]["c"] is None and 1 <= row["a"]["b"] <= 9 and row["a.b"] in "xy" for row in new
    )
    assert json.loads(
        f"[{run('guard', path, stdin=out).out.replace('}' + chr(10) + '{', '},{')}]"
    ) in (new, [new])
    assert run("generate", path, "--column", "a.b", "-e", "[xyz]", "--all").lines == ["z"]


def test_a_nested_key_is_a_column(tmp_path):
    path = saved(tmp_path, "a.jsonl", '{"a": {"b": "x"}}\n{"a": {"b": "y"}}\n')
    assert run("generate", path, "--column", "a.b", "-e", "[xyz]", "--all").lines == ["z"]


def frame():
    rng = Random(0)
    start = pd.Timestamp("2024-03-01", tz="Europe/Berlin")
    return pd.DataFrame(
        {
            "id": pd.array(range(90), "int32"),
            "count": pd.array([rng.choice([None, 1, 2, 3]) for _ in range(90)], "Int64"),
            "share": [rng.choice([float("nan"), round(rng.random(), 1)]) for _ in range(90)],
            "kind": pd.Categorical(rng.choices(["=1+1", "b"], k=90)),
            "flag": [rng.random() < 0.5 for _ in range(90)],
            "at": [start + pd.Timedelta(seconds=rng.randrange(10**7)) for _ in range(90)],
        }
    )


def test_frames_keep_their_kind_and_types():
    given = frame()
    assert unseen.generate(given, n=30).dtypes.equals(given.dtypes)
    for other in pa.Table.from_pandas(given), pl.from_arrow(pa.Table.from_pandas(given)):
        new = unseen.generate(other, n=30)
        assert (type(new), new.schema, len(new)) == (type(other), other.schema, 30)
        assert len(list(unseen.guard(other, new))) == 30


@pytest.mark.parametrize("make", [pd.Series, pl.Series])
def test_a_frames_column_works_as_examples(make):
    assert set(unseen.generate(make([101, None, 140, 123]), n=5)) < set(range(102, 140))
    times = [datetime.datetime(2024, 1, 1, 9, 30, 1), None, datetime.datetime(2024, 6, 1, 8)]
    assert all(times[0] < one < times[2] for one in unseen.generate(make(times), n=5))


def test_parquet_keeps_its_types(tmp_path):
    table = pa.Table.from_pandas(frame()).append_column(
        "sum", [[Decimal(n % 7) / 4 for n in range(90)]]
    )
    pq.write_table(table, tmp_path / "a.parquet")
    assert run("generate", "a.parquet", "-o", "b.parquet", cwd=tmp_path).status == 0
    new = pq.read_table(tmp_path / "b.parquet")
    assert (new.schema, len(new)) == (pq.read_schema(tmp_path / "a.parquet"), 10)
    assert run(
        "generate", "a.parquet", "--column", "count", "-e", "[1-4]", "--all", cwd=tmp_path
    ).lines == ["4"]


def test_a_workbook_keeps_its_types_and_its_text_stays_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("Data")
    for row in [
        ["Report"],
        [],
        ["id", "day", "text"],
        *([n, datetime.date(2024, 1, 1 + n % 28), "=1+1"] for n in range(40)),
    ]:
        sheet.append(row)
    for cell in sheet["C"][3:]:
        cell.data_type = "s"
    book.save(tmp_path / "a.xlsx")
    assert "--sheet" in run("generate", "a.xlsx", cwd=tmp_path).err
    assert run("generate", "a.xlsx", "--sheet", "Data", "-o", "b.xlsx", cwd=tmp_path).status == 0
    header, *new = openpyxl.load_workbook(tmp_path / "b.xlsx")["Data"].rows
    assert [cell.value for cell in header] == ["id", "day", "text"]
    assert {tuple(cell.data_type for cell in row) for row in new} == {("n", "d", "s")}


def test_output_is_whole_or_absent(tmp_path):
    path = saved(tmp_path, "out.csv", "earlier")
    assert (
        run("generate", INVOICES, "--columns", "country,currency", "-n", 99, "-o", path).status == 1
    )
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])
    assert run("generate", INVOICES, "-o", tmp_path / "out.jsonl").out == ""
    first = json.loads((tmp_path / "out.jsonl").read_text().split("\n")[0])
    assert (first["invoice"], type(first["quantity"])) == ("INV-0000061", int)
    assert run("generate", "-e", "[ab]", "--all", "--order", "shortlex", "-o", path).status == 0
    assert path.read_text() == "value\na\nb\n"


def test_guard_copies_the_header_and_the_rows_that_pass():
    header, one, two, three = run("generate", INVOICES, "-n", 3).lines
    quoted = re.sub("[^,]+", r'"\g<0>"', three)
    result = run(
        "guard", INVOICES, stdin="\n".join([header, one, two.replace(",20", ",19", 1), "x", quoted])
    )
    assert result.lines == [header, one, quoted]
    assert "1 break: issued is 2025-01-01 to 2025-12-31" in result.err
    assert run("guard", INVOICES, stdin=one).status == 2


def test_cells_with_line_breaks_and_quotes_survive(tmp_path):
    notes, file = ['say "hi"', "two\nlines", "a,b"], io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(
        [["n", "note"], *([n, notes[n % 3]] for n in range(30))]
    )
    path = saved(tmp_path, "a.csv", file.getvalue())
    out = run("generate", path, "-n", 30).out
    assert {note for _, note in csv.reader(io.StringIO(out))} == {"note", *notes}
    assert run("guard", path, stdin=out).out == out


def test_the_report_is_one_page_in_which_text_stays_text(tmp_path):
    path = saved(tmp_path, "a.csv", TEXT.replace("SEK", "<script>").replace("total", "<img src=x>"))
    assert run("generate", path, "--report", tmp_path / "a.html").status == 0
    page = (tmp_path / "a.html").read_text()
    assert "&lt;img src=x&gt; = quantity * price" in page
    assert not re.search("<script|<img|https?:", page)
