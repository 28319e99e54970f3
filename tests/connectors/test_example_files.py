"""Examples as people save them."""

import gzip
import warnings
from random import Random

import pytest
from support import run

from unseen import UnseenError, UnseenWarning
from unseen.connectors.files.examples import read_examples, read_excluded
from unseen.connectors.files.text import decode
from unseen.options import Options

VALUES = ["007", "1.50", "caf\u00e9,2"]
PLAIN = "007\n1.50\ncaf\u00e9,2\n"
ONE_COLUMN = 'id\n007\n1.50\n"caf\u00e9,2"\n'
CSV = 'note,id\nx,007\n"a\nb",1.50\nz,"caf\u00e9,2"\n'
SEMICOLONS = "note;id\n1,5;007\n2,5;1.50\n3,5;caf\u00e9,2\n"
JSONL = '{"id": "007", "n": 1}\n\n{"ID": 1.50}\n{"id": null}\n{}\n{"id": "caf\u00e9,2"}\n'


def read(name, content, **dialect):
    data = content if isinstance(content, bytes) else content.encode()
    return read_examples(data, name, Options(**dialect))


@pytest.mark.parametrize(
    ("name", "text", "dialect"),
    [
        ("a.txt", PLAIN, {}),
        ("a.csv", ONE_COLUMN, {}),
        ("a.csv", "id\n" + PLAIN, {}),
        ("a.csv", "id\n" + PLAIN, {"column": "id"}),
        ("a.csv", ONE_COLUMN.replace("\n", "\n\n"), {}),
        ("a.csv", ONE_COLUMN.replace("\n", ",,\n"), {}),
        ("a.csv", ONE_COLUMN + ONE_COLUMN, {}),
        ("a.csv", "Our codes, by date\n\n" + ONE_COLUMN, {}),
        ("a.csv", "sep=,\n" + ONE_COLUMN, {}),
        ("a.csv", f"```csv\n{ONE_COLUMN}```\n", {}),
        ("a.csv", "Our codes\n" + ONE_COLUMN, {}),
        ("a.csv", ONE_COLUMN[3:], {"no_header": True}),
        ("a.csv", CSV, {"column": "ID"}),
        (
            "a.CSV",
            'id\nA "title\n,\n' + CSV.replace(",id", ', "Id" ') + ",\nw,\nv\n",
            {"column": "id"},
        ),
        ("a.csv", CSV[8:], {"no_header": True, "column": "2"}),
        ("a.csv", "sep=;\n" + SEMICOLONS, {"column": "id"}),
        ("a.tsv", SEMICOLONS.replace(";", "\t"), {"column": "id"}),
        ("standard input", SEMICOLONS, {"column": "id"}),
        ("standard input", JSONL, {"column": "id"}),
        ("a.jsonl", JSONL, {"column": "id"}),
        ("a.json", '[\n  "007", 1.50, null,\n  "caf\u00e9,2"\n]', {}),
        ("a.json", '[{"id": "007"}, {"id": 1.50}, {"id": "caf\u00e9,2"}]', {}),
        ("standard input", '[{"id": "007"}, 1.50, {"id": "caf\u00e9,2"}]', {"column": "id"}),
        ("a.csv", SEMICOLONS.replace(";", "|"), {"column": "id"}),
        ("a.csv", SEMICOLONS.replace(";", "|")[8:], {"column": "2", "no_header": True}),
        ("a.txt", "| id |\n| --- |\n| 007 |\n| 1.50 |\n| caf\u00e9,2 |\n", {"column": "id"}),
        pytest.param("a.csv", CSV.replace("x", "x" * 200_000), {"column": "id"}, id="long cell"),
        ("a.jsonl", '"007"\n1.50\n{"x": "caf\u00e9,2"}\n', {}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_form_gives_the_same_values(name, text, dialect, encoding, newline):
    with warnings.catch_warnings(action="ignore", category=UnseenWarning):
        examples = read(name, text.replace("\n", newline).encode(encoding), **dialect)
    assert examples.values == VALUES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_as_it_is_however_little_it_looks_like_a_language(encoding):
    rng = Random(encoding)
    for _ in range(150):
        top = rng.choice([0x7F, 0xFF, 0x500, 0xD000])
        text = "".join(chr(rng.randint(9, top)) for _ in range(rng.choice([1, 3, 40, 900])))
        assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("mark", [";", ",", "\t", "|"])
@pytest.mark.parametrize(
    "title",
    [
        "Account;12345;\nDate;01.03.2024;\n;;\n",
        "Account;12345;\nDate;01.03.2024;\n",
        "Date;March;\n\n",
        "Date;;\n",
        "Printed;Date;01.03.2024\n;;\n",
        "Account;12345\nDate;01.03.2024\n\n",
    ],
)
def test_a_title_that_has_the_columns_name_is_not_the_header(title, mark):
    text = title + "Ref;Amount;Date\nR17611;9325.97;06.03.2023\nR2;1.5;07.03.2023\n"
    assert read("a.csv", text.replace(";", mark), column="Date").values == [
        "06.03.2023",
        "07.03.2023",
    ]


@pytest.mark.parametrize(
    "values", [["a|b", "c|d", "e|f"], ["12,50", "7,25", "-3,00"], ["1.200,50", "8,10", "9,99"],
               ["12,50", "7", "3,5"], ["May 3, 2024", "June 10, 2023"]]
)  # fmt: skip
@pytest.mark.parametrize("column", [None, "Amount"])
def test_one_column_whose_values_hold_a_separator(values, column):
    assert read("a.csv", "\n".join(["Amount", *values]), column=column).values == values


def test_text_that_declares_a_charset_is_still_utf_8():
    text = "<meta charset=windows-1252>\nZo\u00eb-1\n"
    assert decode(text.encode(), "a.txt") == text


def test_another_encoding_is_named_or_warned_of():
    data = "\u0416-1\n".encode("cp1251")
    assert read("a.txt", data, encoding="cp1251").values == ["\u0416-1"]
    with pytest.warns(UnseenWarning, match="Windows-1252.*--encoding"):
        read("a.txt", data)


def test_lines_are_those_of_the_file():
    assert read("a.csv", CSV, column="id").places(VALUES) == dict(
        zip(VALUES, ["line 2", "line 3", "line 5"], strict=True)
    )


@pytest.mark.parametrize(
    ("name", "content", "dialect", "message"),
    [
        ("a.csv", "Title,\n" + CSV, {}, "--column.*'note' and 'id'"),
        ("a.csv", SEMICOLONS, {}, "--column.*'note' and 'id'"),
        ("a.csv", CSV, {"column": "sku"}, "no column 'sku'.*'note' and 'id'"),
        ("a.csv", "id,ID\n1,2\n", {"column": "id"}, "line 1: more than one"),
        ("a.csv", "id,n\n1,2\n1,5,3\n", {"column": "id"}, "line 3.*double quotes"),
        ("a.csv", 'id,n\n"1,2\n3,4\n', {"column": "id"}, "line 2.*quotes"),
        ("a.csv", CSV, {"no_header": True}, "by number"),
        ("a.csv", CSV, {"no_header": True, "column": "id"}, "from 1 to 2"),
        ("a.jsonl", JSONL, {}, "line 1.*--column.*'id' and 'n'"),
        ("a.jsonl", JSONL, {"column": "sku"}, "no key 'sku'"),
        ("a.jsonl", '"a"\n{"id": \n', {}, "line 2: not JSON"),
        ("a.jsonl", '{"id": [1]}', {}, "line 1.*neither"),
        ("a.json", '{"id": "007"}', {}, "JSON object.*array"),
        ("a.json", '["7", true]', {}, "item 2.*neither"),
        ("a.xlsx", b"PK\x03\x04\x14\x00", {}, "save it as CSV"),
        ("a.csv", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", {}, "save it as CSV"),
        ("a.txt", "007\n".encode("utf-16-le"), {}, "--encoding"),
        ("a.parquet", b"PAR1\x15\x04\x15\0", {}, "is not text"),
        ("a.db", b"SQLite format 3\0\x10\0", {"encoding": "latin-1"}, "is not text"),
        ("a.csv.gz", gzip.compress(b"id", mtime=0), {}, "is not text"),
        ("a.txt", "007\n008\0\n", {}, "is not text"),
        ("a.csv", "Account;12345;\n;;\nRef;Sum;Date\nR1;5;2024\n", {"column": "Account"}, "'Ref'"),
        ("a.csv", "id,n\nA1,2\n\nn,id,x\n3,A2,y\n,,\nid,z,y\n", {"column": "id"}, "lines . and 7"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(name, content, dialect, message):
    with pytest.raises(UnseenError, match=message):
        read(name, content, **dialect)


def test_a_cell_taken_for_a_header_is_never_output(tmp_path):
    path = tmp_path / "ids.csv"
    path.write_text("A1\nA2\n")
    result = run("generate", path, "-e", "A[1-3]", "--all")
    assert result.lines == ["A3"]
    assert "line 1: 'A1' was taken for a header" in result.err
    assert run("guard", path, "-e", "A[1-3]", stdin="A1\nA3\n").lines == ["A3"]


@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", PLAIN), ("a.csv", CSV), ("a.csv", "taken\n" + PLAIN)]
)
def test_an_exclude_file_need_not_have_the_examples_column(name, text):
    assert read_excluded(text.encode(), name, Options(column="id")) - {"id", "taken"} == set(VALUES)


def test_excluded_values_are_not_printed_and_are_no_evidence(tmp_path):
    (tmp_path / "a.txt").write_text("b\ny1\n")
    (tmp_path / "b.csv").write_text("c\n")
    arguments = ["generate", "-", "-e", r"[a-d]|x\d", "-e", r"[a-d]|y\d", "--exclude", "a.txt"]
    assert run(*arguments, "--exclude", "b.csv", "--all", stdin="a", cwd=tmp_path).lines == ["d"]
    assert "excluded" in run(*arguments, stdin="a", cwd=tmp_path).err
