"""What is done on whole arrays for speed, against the plain way for one value."""

import calendar
import importlib
import random
import re
from datetime import date, timedelta

import numpy as np
import pytest

from unseen import kernels
from unseen.connectors.files import plain_rows
from unseen.expressions.check_digits.checksums import passing
from unseen.expressions.gregorian import OF_DAYS
from unseen.tables.encoders.blocks import block_of, in_a_row, texts_of
from unseen.tables.encoders.column import column_for
from unseen.tables.encoders.numbers import Notation
from unseen.tables.encoders.pieces import between


@pytest.mark.parametrize(
    ("spelling", "plainly"),
    [
        (Notation(), "{:.0f}".format),
        (Notation(fewest=3, most=3, plus="+"), "{:+.3f}".format),
        (Notation(most=4), lambda value: f"{value:.4f}".rstrip("0").rstrip(".")),
        (Notation(width=6), lambda value: "-" * (value < 0) + f"{abs(value):06.0f}"),
        (Notation(mark=",", fewest=2, most=2), "{:,.2f}".format),
        (
            Notation(",", "\u202f", fewest=1, most=1, minus="\u2212"),
            lambda value: f"{value:,.1f}".translate(str.maketrans(",.-", "\u202f,\u2212")),
        ),
    ],
)
def test_numbers_are_spelt_as_python_spells_them(spelling, plainly):
    rng = random.Random(0)
    units = [0, 1, 10, 999, 1000, 10**15 - 1]
    units += (rng.choice([1, -1]) * rng.randrange(10 ** rng.randint(1, 15)) for _ in range(2000))
    values = [count / 10**spelling.most for count in units]
    assert spelling.write(values) == list(map(plainly, values))
    assert spelling.write([]) == []


def test_any_texts_come_back_from_a_block():
    rng = random.Random(0)
    for letters in "ab", "aé語\U0001f600\ud800", "a\n", "a\0":
        parts = [
            ["".join(rng.choices(letters, k=rng.randrange(4))) for _ in range(50)] for _ in "123"
        ]
        parts.insert(1, ["-"] * 50)
        expected = list(map("".join, zip(*parts, strict=True)))
        assert texts_of(in_a_row(list(map(block_of, parts)))) == expected


def test_the_calendar_against_datetime():
    epoch, rng = date(1970, 1, 1), random.Random(0)
    days = [date(1, 1, 1) + timedelta(rng.randrange(3_652_000)) for _ in range(5000)]
    days += [date(year, 3, 1) - timedelta(1) for year in range(100, 3000, 100)]
    numbers = np.array([(day - epoch).days for day in days] + [np.nan])
    for role, plainly in {
        "Y": lambda day: day.year,
        "m": lambda day: day.month,
        "d": lambda day: day.day,
        "e": lambda day: calendar.monthrange(day.year, day.month)[1] - day.day,
        "j": lambda day: day.timetuple().tm_yday,
        "u": date.isoweekday,
        "G": lambda day: day.isocalendar().year,
        "V": lambda day: day.isocalendar().week,
    }.items():
        np.testing.assert_array_equal(OF_DAYS[role](numbers), [*map(plainly, days), np.nan])


@pytest.mark.parametrize(
    ("module", "make"),
    [
        ("luhn", lambda rng: f"{rng.randrange(10**15):015}"),
        ("ean", lambda rng: f"{rng.randrange(10**13):013}"),
        (
            "iban",
            lambda rng: (
                f"GB{rng.randrange(100):02}N{rng.choice('W1')}BK{rng.randrange(10**14):014}"
            ),
        ),
        ("luhn", lambda rng: f"{rng.choice('7A')}{rng.randrange(10**9):09}"),
        ("iban", lambda rng: f"XX{rng.randrange(10**14):014}"),
        ("iban", lambda rng: f"BE{rng.randrange(10**14):014}"),
    ],
)
def test_check_digits_on_arrays_agree_with_stdnum(module, make):
    rng, is_valid = random.Random(0), importlib.import_module(f"stdnum.{module}").is_valid
    texts = [make(rng) for _ in range(3000)] + ["BE68539007547034"] * (make(rng)[:2] == "BE")
    assert passing(module, texts, is_valid).tolist() == list(map(is_valid, texts))


def test_the_pattern_of_a_range_of_long_numbers_is_no_search_through_their_digits():
    low, high = "0" * 59 + "7", "9" * 59 + "3"
    fits = re.compile(between(low, high)).fullmatch
    assert all(map(fits, [low, high, "5" * 60]))
    assert not any(map(fits, ["0" * 59 + "6", "9" * 59 + "4"]))


@pytest.mark.parametrize("seen", [[-2.0, 0.0, 7.0], [0.5, 3.0], [1.0, 1e6], [6.022e23]])
def test_a_value_is_coded_by_its_place_among_those_seen(seen):
    for strangers in [-9.0, 2.0, 5e30], [0.25]:
        codes = kernels.codes(np.array(seen), np.array([*seen, *strangers, np.nan]))
        assert codes.tolist() == [*range(len(seen)), *[len(seen)] * len(strangers), len(seen) + 1]


@pytest.mark.parametrize("mixer", [plain_rows._MIXER, np.uint64(0)], ids=["as it is", "colliding"])
def test_plain_lines_are_split_as_python_splits_them(mixer, monkeypatch):
    monkeypatch.setattr(plain_rows, "_MIXER", mixer)
    rng = random.Random(0)
    words = ["", "a", "März", "12345678", "x12345678", "yyyyyyyy8", "長い言葉です", "z" * 256]
    for count in 1, 2, 50:
        rows = [[rng.choice(words), "", str(at), rng.choice(words[:2])] for at in range(count)]
        lines = [";".join(row) for row in rows]
        columns = plain_rows.plain_columns(lines, ";", 4)
        assert list(map(list, zip(*columns, strict=True))) == rows
    assert plain_rows.plain_columns(["a;b;c", "d"], ";", 2) is None
    assert plain_rows.plain_columns(["a;" + "z" * 257], ";", 2) is None


@pytest.mark.parametrize(
    ("example", "proposal"),
    [
        ("INV-{:05}", "INV-{:05}"),
        ("INV-{:05}", "INW-{:05}"),
        ("INV-{:05}", "INV-{:06}"),
        ("INV-{}", "INV-0{:04}"),
        ("INV-{:05}", "INV/{:05}"),
        ("{:016}", "{:016}"),
        ("{:016}", "{:015}"),
        ("{0:04}-03-1{1}", "{0:04}-02-2{1}"),
        ("{}.{}0", "0{}.{}0"),
        ("-{}.{}0", "-{}.{}0"),
    ],
)
def test_many_cells_are_read_as_each_is_alone(example, proposal):
    rng = random.Random(0)
    examples, cells = (
        [form.format(number, rng.randrange(10)) for number in rng.sample(range(1800, 2200), 210)]
        for form in (example, proposal)
    )
    column = column_for("x", 0, examples, 0)
    together = column.read(cells)
    for at in range(0, len(cells), 7):
        alone = column.read([cells[at], "no such cell"])
        for base, values in alone.arrays.items():
            np.testing.assert_equal(together.arrays[base][at], values[0])
        assert any(rows[at] for rows in together.faults.values()) == any(
            rows[0] for rows in alone.faults.values()
        )


@pytest.mark.parametrize("spelling", [Notation(), Notation(width=3), Notation(fewest=2, most=2)])
def test_a_number_is_taken_at_once_only_if_it_is_written_so(spelling):
    texts = [
        "0",
        "-0",
        "7",
        "007",
        "0007",
        "1234",
        "1.5",
        "1.50",
        "01.50",
        "-0.25",
        "+1",
        "",
        "1\0",
    ]
    for text in texts:
        is_written_so = spelling.write(np.nan_to_num(spelling.read([text]))) == [text]
        assert spelling.writes_exactly([text]) == is_written_so, text
