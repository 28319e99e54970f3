"""Cells keep their value, type and spelling, whichever way they come and go."""

import csv
import gzip
import io
import json
import math
import shlex
import shutil
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_databases import query
from support import ROOT, run

import unseen
from unseen import Exhausted, UnseenError, UnseenWarning, generate

BAKERY, INVOICES = ROOT / "examples" / "bakery", ROOT / "examples" / "invoices.csv"


def sales(count=200):
    rng = Random(0)
    return [(rng.randint(1, 9), Decimal(rng.randint(100, 50_000)) / 100) for _ in range(count)]


def rows_of(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def saved(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def test_a_product_is_exact_in_a_wide_decimal_type():
    wide = pa.decimal128(38, 18)
    counts, prices = zip(*sales(), strict=True)
    totals = pa.array(map(Decimal.__mul__, prices, counts), wide)
    table = pa.table({"qty": counts, "price": pa.array(prices, wide), "total": totals})
    new = generate(table, n=500, seed=0)
    assert new.schema == table.schema
    assert all(row["total"] == row["qty"] * row["price"] for row in new.to_pylist())
    assert all(price == round(price, 2) for price in new["price"].to_pylist())


def test_digits_that_a_float_cannot_hold_are_named():
    rng = Random(0)
    prices = [Decimal(rng.getrandbits(64)).scaleb(-18) for _ in range(100)]
    rows = [
        {"qty": at % 9 + 1, "price": one, "total": round(one / (at % 9 + 1), 18)}
        for at, one in enumerate(prices)
    ]
    with pytest.warns(UnseenWarning, match="'price' and 'total' have more digits than"):
        generate(rows)


@pytest.mark.parametrize("formula", [lambda a, b: a * b, lambda a, b: b / a, lambda a, b: a + b])
def test_a_float_is_what_the_same_arithmetic_gives(formula):
    rows = [{"a": a, "b": float(b), "c": formula(a, float(b))} for a, b in sales()]
    assert all(row["c"] == formula(row["a"], row["b"]) for row in generate(rows, n=500, seed=0))


@pytest.mark.parametrize(("point", "delimiter"), [(".", ","), (",", ";")])
def test_scientific_notation_is_one_number(point, delimiter, tmp_path):
    def spelt(number):
        return f"{float(number):.3E}".replace(".", point)

    rows = [(a, spelt(price), spelt(a * price)) for a, b in sales() for price in [b % 90 + 10]]
    path = saved(tmp_path / "a.csv", [("qty", "price", "total"), *rows], delimiter)
    for row in rows_of(run("generate", path, "-n", 200, "--seed", 0).out, delimiter):
        count, price, total = (float(cell.replace(",", ".")) for cell in row.values())
        assert total == pytest.approx(count * price, rel=1e-3)
    assert "total = qty * price" in run("explain", path).out


@pytest.mark.parametrize("through_a_file", [False, True])
def test_a_point_between_thousands(through_a_file, tmp_path):
    rows = [
        (a, f"{b:.2f}".replace(".", ","), f"{int(100 * a * b):,}".replace(",", "."))
        for a, b in sales()
    ]
    source = [saved(tmp_path / "a.csv", [("qty", "price", "cents"), *rows], ";")]
    if through_a_file:
        assert run("learn", *source, "-o", tmp_path / "a.toml").status == 0
        source = ["-f", tmp_path / "a.toml"]
    assert run("generate", *source, "-n", 200, "-o", tmp_path / "b.json").status == 0
    for row in json.loads((tmp_path / "b.json").read_text()):
        assert row["cents"] == round(100 * row["qty"] * row["price"])


def test_a_point_that_could_be_either_gets_a_warning(tmp_path):
    rows = [(a, f"{int(b) + 1}.{a}80") for a, b in sales()]
    result = run("generate", saved(tmp_path / "a.csv", [("qty", "km"), *rows], ";"))
    assert "in 'km' a number such as" in result.err


def respelt_bakery(folder, spell, delimiter=",", encoding="utf-8"):
    folder.mkdir()
    for path in BAKERY.iterdir():
        rows = rows_of(path.read_text())
        cells = [
            [spell(path.stem, at, *cell) for cell in row.items()] for at, row in enumerate(rows)
        ]
        saved(folder / path.name, [list(rows[0]), *cells], delimiter, encoding)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("blank", ["", "NA", r"\N"])
def test_a_link_that_is_spelt_as_a_float(blank, tmp_path):
    def spell(table, at, name, cell):
        return cell if name != "cafe_id" else f"{cell}.0" if at % 9 else blank

    source = respelt_bakery(tmp_path / "source", spell)
    unseen.fill(source, tmp_path / "new", seed=0)
    cafes, orders = (
        rows_of((tmp_path / "new" / f"{name}.csv").read_text()) for name in ("cafes", "orders")
    )
    assert len(orders) == 70
    assert {row["cafe_id"] for row in orders} <= {blank, *(f"{row['id']}.0" for row in cafes)}
    unseen.fill(source, target := tmp_path / "new.db", seed=0)
    assert query(target, "select count(*) from orders join cafes c on c.id = cafe_id") == [(62,)]


def test_a_link_that_is_a_float_in_parquet(tmp_path):
    (source := tmp_path / "source").mkdir()
    for path in BAKERY.iterdir():
        frame = pd.read_csv(path)
        if path.stem == "orders":
            frame.loc[::9, "cafe_id"] = None
        frame.to_parquet(source / f"{path.stem}.parquet")
    before = pd.read_parquet(source / "orders.parquet")
    unseen.fill(source, source, seed=0)
    orders = pd.read_parquet(source / "orders.parquet")
    assert orders[:70].equals(before)
    assert {*orders["cafe_id"][70:].dropna()} <= {
        *pd.read_parquet(source / "cafes.parquet")["id"][20:]
    }


@pytest.mark.parametrize(
    ("spell", "delimiter"),
    [
        ("{:,}".format, ","),
        ("{:.4E}".format, ","),
        (lambda n: f"{n:,.2f}".translate({44: " ", 46: ","}), ";"),
    ],
)
def test_numbers_in_a_folder_are_numbers_however_they_are_spelt(spell, delimiter, tmp_path):
    def spelt(table, at, name, cell):
        return spell(int(cell)) if name == "pence" else cell

    source = respelt_bakery(tmp_path / "source", spelt, delimiter)
    unseen.fill(source, target := tmp_path / "new.db", seed=0)
    wrong = "pence != (select sum(pence) from lines where order_id = orders.id)"
    assert query(target, f"select distinct typeof(pence), {wrong} from orders") == [("integer", 0)]
    unseen.fill(source, tmp_path / "new", seed=0)
    orders = rows_of((tmp_path / "new" / "orders.csv").read_text(), delimiter)
    totals = query(target, "select pence from orders order by id")
    assert [row["pence"] for row in orders] == [spell(total) for (total,) in totals]


@pytest.mark.parametrize(
    ("line", "said"),
    [("Total,,,,1227640", "left out the totals in line 72"), (",,,,-", "the row where id is ''")],
)
def test_a_line_of_totals_or_units_in_a_folder_is_named(line, said, tmp_path):
    folder = shutil.copytree(BAKERY, tmp_path / "source")
    with (folder / "orders.csv").open("a") as file:
        file.write(f"{line}\n")
    assert said in run("fill", folder, tmp_path / "new").err


def test_an_accent_in_either_form_is_one_word(tmp_path):
    text = INVOICES.read_text().replace("EUR", "\u00e9cu").replace("\u00e9", "e\u0301", 1)
    (path := tmp_path / "a.csv").write_text(text)
    assert run("explain", path).out == run("explain", INVOICES).out.replace(
        "EUR, GBP or SEK", "GBP, SEK or \u00e9cu"
    )


def test_numbers_in_a_german_folder(tmp_path):
    def spell(table, at, name, cell):
        return f"{10 * int(cell):,}".replace(",", ".") if name == "pence" else cell

    source = respelt_bakery(tmp_path / "source", spell, ";")
    with pytest.warns(UnseenWarning, match="split by semicolons"):
        unseen.fill(source, target := tmp_path / "new.db", seed=0)
    assert query(target, "select distinct typeof(pence) from orders") == [("integer",)]
    wrong = "pence != (select sum(pence) from lines where order_id = orders.id) or pence < 1000"
    assert query(target, f"select count(*), sum({wrong}) from orders") == [(70, 0)]
    with pytest.warns(UnseenWarning, match="split by semicolons"):
        unseen.fill(source, tmp_path / "new", seed=0)
    orders = rows_of((tmp_path / "new" / "orders.csv").read_text(), ";")
    assert [int(row["pence"].replace(".", "")) for row in orders if "." in row["pence"]] == [
        pence for (pence,) in query(target, "select pence from orders order by id")
    ]


@pytest.mark.filterwarnings("ignore:.*read as Windows-1252")
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_folder_is_added_to_in_its_own_encoding(encoding, tmp_path):
    def spell(table, at, name, cell):
        return f"{cell}é" if name == "town" else cell

    folder = respelt_bakery(tmp_path / "source", spell, encoding=encoding)
    before = (folder / "cafes.csv").read_bytes()
    unseen.fill(folder, folder, seed=0)
    assert (after := (folder / "cafes.csv").read_bytes()).startswith(before)
    assert [row["town"][-1] for row in rows_of(after.decode(encoding))] == ["é"] * 40


def test_rows_are_appended_under_the_right_columns(tmp_path):
    folder = shutil.copytree(BAKERY, tmp_path / "source")
    lines = (folder / "cafes.csv").read_text().splitlines()
    (folder / "cafes.csv").write_text("".join(f",{line}\n" for line in lines))
    unseen.fill(folder, folder, seed=0)
    assert [row["id"] for row in rows_of((folder / "cafes.csv").read_text())] == [
        *map(str, range(1, 41))
    ]


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_json_files_are_appended_to(suffix, tmp_path):
    (folder := tmp_path / "source").mkdir()
    options = {"orient": "records", "lines": suffix == "jsonl"}
    for path in BAKERY.iterdir():
        pd.read_csv(path).to_json(folder / f"{path.stem}.{suffix}", **options)
    before = (folder / f"orders.{suffix}").read_text()
    unseen.fill(folder, folder, seed=0)
    assert (folder / f"orders.{suffix}").read_text().startswith(before[:-1])
    assert [*pd.read_json(folder / f"orders.{suffix}", **options)["id"]] == [*range(1, 141)]


def test_gzip_is_read_and_written(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(INVOICES.read_bytes()))
    for options in [], ["--column", "invoice", "--extend"]:
        plain = run("generate", INVOICES, "--seed", 0, *options).out
        assert run("generate", path, "--seed", 0, *options).out == plain != ""
    run("generate", path, "--seed", 0, "-o", tmp_path / "b.csv.gz")
    written = gzip.decompress((tmp_path / "b.csv.gz").read_bytes()).decode()
    assert written == run("generate", INVOICES, "--seed", 0).out
    path.write_bytes(path.read_bytes()[:-20])
    assert "a.csv.gz is a damaged gzip file" in run("generate", path).err


def test_a_folder_of_gzip_files(tmp_path):
    (folder := tmp_path / "source").mkdir()
    for path in BAKERY.iterdir():
        (folder / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    unseen.fill(folder, folder, seed=0)
    assert [*pd.read_csv(folder / "orders.csv.gz")["id"]] == [*range(1, 141)]


def test_two_columns_may_share_a_name_and_a_header_may_come_again(tmp_path):
    header, *lines = INVOICES.read_text().replace(",due,", ",issued,").splitlines()
    (path := tmp_path / "a.csv").write_text("\n".join([header, *lines[:9], header, *lines[9:]]))
    new = run("generate", path, "--seed", 0).out
    assert new == run("generate", INVOICES, "--seed", 0).out.replace(",due,", ",issued,")
    assert run("guard", path, stdin=new).out == new
    assert "issued (2) = issued + 30" in run("explain", path).out

    book = openpyxl.Workbook()
    for line in path.read_text().splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "a.xlsx")
    run("generate", tmp_path / "a.xlsx", "--seed", 0, "-o", tmp_path / "b.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "b.xlsx").active.values
    assert list(map(",".join, rows)) == new.splitlines()


def coded(count=150):
    rng = Random(0)
    codes = [f"K{rng.randrange(10**4):04}" for _ in range(count)]
    return {"code": rng.choices(codes, k=count), "size": [rng.randint(1, 500) for _ in codes]}


@pytest.mark.parametrize("numbers", [False, True])
def test_a_categorical_takes_only_its_categories(numbers):
    frame = pd.DataFrame(coded())
    frame["code"] = (frame["code"].str[1:].astype(int) if numbers else frame["code"]).astype(
        "category"
    )
    new = generate(frame, n=200, seed=0)
    assert new.dtypes.equals(frame.dtypes)
    assert new["code"].notna().all()
    assert new["code"].nunique() > 60


def test_an_enum_and_a_lazy_frame():
    data = coded()
    frame = pl.DataFrame(data).cast({"code": pl.Enum(sorted({*data["code"]}))})
    new = generate(frame.lazy(), n=200, seed=0)
    assert new.schema == frame.schema
    assert len(list(unseen.guard(frame.lazy(), new.lazy()))) == 200


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
def test_a_counter_ends_with_its_type(library):
    frame = pd.DataFrame({"id": range(100), "size": coded(100)["size"]}).astype({"id": "int8"})
    convert = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "arrow": pa.table}[library]
    assert len(generate(convert(frame), n=28)) == 28
    with pytest.raises(Exhausted, match="only 28: id counts on, and its type ends at 127"):
        generate(convert(frame), n=29)


@pytest.fixture
def typed(tmp_path):
    rng, zone = Random(0), ZoneInfo("Europe/Berlin")
    start = datetime(2024, 1, 1, tzinfo=zone)
    columns = {
        "blob": [bytes([rng.choice(b"2\0\xff")]) for _ in range(120)],
        "fee": pa.array([price / 100 for _, price in sales(120)]).cast(
            pa.decimal128(6, 2), safe=False
        ),
        "at": [start + timedelta(hours=rng.randrange(8000)) for _ in range(120)],
        "both": [rng.choice([None, math.nan, rng.randint(1, 99) / 4]) for _ in range(120)],
        "nan": [rng.choice([math.nan, rng.randint(1, 99) / 4]) for _ in range(120)],
        "small": pa.array([rng.randint(1, 99) for _ in range(120)], pa.int8()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


@pytest.mark.parametrize("through_a_file", [False, True])
def test_parquet_keeps_its_types_and_nan(through_a_file, typed, tmp_path):
    source = [typed]
    if through_a_file:
        run("learn", typed, "-o", tmp_path / "a.toml")
        source = ["-f", tmp_path / "a.toml"]
        [row] = unseen.load_rules(tmp_path / "a.toml").generate(1)
        assert (type(row["blob"]), row["at"].tzinfo) == (bytes, ZoneInfo("Europe/Berlin"))
    assert run("generate", *source, "-n", 200, "-o", tmp_path / "b.parquet").status == 0
    real, new = pq.read_table(typed), pq.read_table(tmp_path / "b.parquet")
    assert new.schema == real.schema
    assert {*new["blob"].to_pylist()} == {*real["blob"].to_pylist()}
    for name, nulls in ("both", True), ("nan", False):
        assert bool(new[name].null_count) == nulls
        assert any(one != one for one in new[name].to_pylist())


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "json"])
def test_bytes_are_written_as_hex_where_there_is_only_text(suffix, typed, tmp_path):
    assert run("generate", typed, "-n", 50, "-o", path := tmp_path / f"b.{suffix}").status == 0
    read = {"xlsx": pd.read_excel, "csv": pd.read_csv, "json": pd.read_json}[suffix]
    assert {*read(path)["blob"]} == {r"\x32", r"\x00", r"\xff"}


def test_a_formula_with_no_stored_result_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["qty", "price", "total"])
    for line, (count, price) in enumerate(sales(), 2):
        book.active.append([count, price, f"=A{line}*B{line}"])
    book.save(path := tmp_path / "a.xlsx")
    result = run("generate", path)
    assert result.status == 2
    assert "cell C2: a formula of 'total' has no stored result" in result.err
    assert run("generate", path, "--columns", "qty,price").status == 0


PADDED = ["RED MUG ", " BLUE, JUG", "TEA TOWEL", "GREEN CUP  "]


@pytest.mark.parametrize("way", ["csv", "json", "rules", "folder", "database"])
def test_a_word_keeps_its_outer_spaces(way, tmp_path):
    (folder := tmp_path / "source").mkdir()
    rows = [(at, PADDED[a % 4], b) for at, (a, b) in enumerate(sales())]
    path = saved(folder / "a.csv", [("id", "item", "price"), *rows])
    if way == "rules":
        run("learn", path, "-o", tmp_path / "a.toml")
        new = rows_of(run("generate", "-f", tmp_path / "a.toml", "-n", 80).out)
    elif way == "folder":
        unseen.fill(folder, tmp_path / "new")
        new = rows_of((tmp_path / "new" / "a.csv").read_text())
    elif way == "database":
        unseen.fill(folder, tmp_path / "new.db")
        new = [{"item": item} for (item,) in query(tmp_path / "new.db", "select item from a")]
    else:
        run("generate", path, "-n", 80, "-o", output := tmp_path / f"b.{way}")
        new = (rows_of if way == "csv" else json.loads)(output.read_text())
    assert {row["item"] for row in new} == {*PADDED}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "next = 61",
            "next = 1",
            "line 24: in 'invoice', next would give keys of real rows; give next = 61",
        ),
        ("next = 61", "next = -5", "line 24: in 'invoice', next is below from; give next = 61"),
        ("to = 12", "to = 1e19", "in 'quantity', to: 1e.19 is too long"),
        ("next = 61", "next = 1e19", "in 'invoice', next: 1e.19 is too long"),
    ],
)
def test_numbers_in_a_rules_file_that_would_give_wrong_cells(old, new, cause, tmp_path):
    text = (ROOT / "tests/released/55f6825/invoices.csv.toml").read_text()
    (path := tmp_path / "a.toml").write_text(text.replace(old, new, 1))
    with pytest.raises(UnseenError, match=cause):
        unseen.load_rules(path).generate(3)
    result = run("generate", "-f", path)
    assert (result.status, result.out) == (2, "")


def test_a_counter_that_begins_below_the_real_keys_passes_over_them(tmp_path):
    rows = [{"id": 20 + at, "price": price} for at, (_, price) in enumerate(sales(40))]
    text = unseen.learn(rows).text.replace("from = 20\nnext = 60", "from = 1\nnext = 1")
    (path := tmp_path / "a.toml").write_text(text)
    ids = [row["id"] for row in unseen.load_rules(path).generate(25, seed=0)]
    assert ids == [*range(1, 20), *range(60, 66)]


def test_too_many_rows_for_a_workbook_are_refused_before_anything_is_read(tmp_path):
    result = run("generate", tmp_path / "absent.csv", "-n", 2_000_000, "-o", tmp_path / "a.xlsx")
    assert (result.status, "at most 1,048,575 rows" in result.err) == (2, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "generate EXAMPLES -o URL",
        "generate EXAMPLES --output=URL",
        "generate EXAMPLES --report URL",
        "generate EXAMPLES --ledger URL",
        "generate EXAMPLES --exclude URL",
        "generate EXAMPLES URL",
        "generate EXAMPLES -n URL",
        "generate -f URL",
        "learn EXAMPLES -o URL",
        "fill a b URL",
        "URL",
    ],
)
def test_no_message_shows_a_password(arguments, tmp_path):
    url = "postgresql://ann:tr0ub4dor@/shop?host=" + str(tmp_path)
    words = [
        word.replace("URL", url).replace("EXAMPLES", str(INVOICES)) for word in arguments.split()
    ]
    result = run(*words, cwd=tmp_path)
    assert (result.status, "ann:***@" in result.err, "tr0ub4dor" in result.err) == (2, True, False)


def test_one_message_names_every_spent_key_and_can_be_pasted(tmp_path):
    rng = Random(0)
    names = [a + b + c for a in ["Al", "Bren", "Cor", "Dal"] for b in "aeiou" for c in ["na", "mo"]]
    rows = [
        (
            name,
            f"{rng.choice(names)}{name[1:]}",
            f"Mount{name[::-1].lower()}",
            rng.randint(1, 20),
        )
        for name in names
    ]
    path = saved(tmp_path / "a.csv", [("first name", "town, old", "owner's hill", "size"), *rows])
    refused = run("generate", path)
    assert refused.status == 1
    advice = shlex.split(refused.err.partition("Give ")[2].partition(" to let")[0])
    assert len(run("generate", path, *advice).lines) == 11


@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("tolerance", [0, 1, 2])
@pytest.mark.parametrize("seed", range(8))
def test_zeros_bring_no_warning_from_numpy(seed, tolerance):
    rng = Random(seed)

    def number(scale):
        return (
            0
            if rng.random() < 0.02 * (seed % 4 + 0.5)
            else round(rng.uniform(1, 9) * scale, seed % 3)
        )

    rows = [
        {"a": (a := number(9)), "b": (b := number(1e3)), "c": a * b, "d": number(1e-3)}
        for _ in range(90)
    ]
    new = generate(rows, tolerance=tolerance, seed=0)
    assert list(unseen.guard(rows, new, tolerance=tolerance)) == new
