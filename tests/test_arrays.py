"""What is done on whole arrays for speed, against the plain way for one value."""

import calendar
import importlib
import random
import re
from datetime import date, timedelta

import numpy as np
import pytest

from unseen.expressions.check_digits.checksums import passing
from unseen.expressions.evaluating import coder
from unseen.expressions.gregorian import OF_DAYS
from unseen.records.blocks import block_of, in_a_row, texts_of
from unseen.records.numbers import Spelling
from unseen.records.pieces import between


@pytest.mark.parametrize(
    ("spelling", "plainly"),
    [
        (Spelling(), "{:.0f}".format),
        (Spelling(fewest=3, most=3, plus="+"), "{:+.3f}".format),
        (Spelling(most=4), lambda value: f"{value:.4f}".rstrip("0").rstrip(".")),
        (Spelling(width=6), lambda value: "-" * (value < 0) + f"{abs(value):06.0f}"),
        (Spelling(mark=",", fewest=2, most=2), "{:,.2f}".format),
        (
            Spelling(",", "\u202f", fewest=1, most=1, minus="\u2212"),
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
        codes = coder(np.array(seen))(np.array([*seen, *strangers, np.nan]))
        assert codes.tolist() == [*range(len(seen)), *[len(seen)] * len(strangers), len(seen) + 1]
