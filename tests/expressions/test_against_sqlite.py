"""Expressions against SQLite, which defines what they mean."""

import math
import random
import re
import sqlite3
from datetime import date, timedelta

import numpy as np
import pytest

from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import parse
from unseen.expressions.printing import sql
from unseen.expressions.solving import solve
from unseen.expressions.tree import Column, substituted
from unseen.expressions.values import Unsupported
from unseen.learning.rows import TableLearner
from unseen.options import Options
from unseen.tables.table import TextTable

TYPES = {"i": "INTEGER", "j": "INTEGER", "x": "REAL", "y": "REAL", "s": "TEXT", "d": "TEXT"}
WORDS = ["alpha", "Beta", "a_c", "gamma ray", "Zed", "ab"]
# Each N is a number, each T a text, each D a date, and each B a condition.
GRAMMAR = {
    "N": """(N + N); (N - N); (N * N); (N / N); (N % N); -(N); abs(N); min(N, N); max(N, N, N);
        round(N); round(N, 1); floor(N); ceil(N); trunc(N); sign(N); mod(N, 3); pow(N, 2); sqrt(N);
        ln(N); log(N); log10(N); log2(N); exp(N / 100.0); CAST(N AS INTEGER); CAST(N AS REAL);
        CASE WHEN B THEN N ELSE N END; CASE WHEN B THEN N WHEN B THEN N END; iif(B, N, N);
        CASE T WHEN 'alpha' THEN N ELSE N END; coalesce(N, N); ifnull(N, 0); nullif(N, N);
        length(T); instr(T, 'a'); julianday(D); unixepoch(D); CAST(strftime('%m', D) AS INTEGER);
        B""",
    "T": """(T || T); upper(T); lower(T); substr(T, 2); substr(T, -3, 2); trim(T, 'a'); ltrim(T);
        replace(T, 'a', 'oo'); CAST(i AS TEXT); (T || j); coalesce(T, T); iif(B, T, T); min(T, T);
        strftime('%Y-%j %w', D); D""",
    "D": """date(D, '+40 days'); date(D, '-1 month'); date(D, 'start of month'); date(D, '+1 year');
        date(D, j || ' days'); datetime(D, '+90 minutes')""",
    "B": """(N < N); (N <= N); (N = N); (N <> N); (N > N); (N >= N); (T = T); (T < T); (D >= D);
        (B AND B); (B OR B); (NOT B); (N BETWEEN N AND N); (N NOT IN (1, 2, N)); (N IS NULL);
        (T IS NOT NULL); (N IS N); (T IN ('ab', 'Zed')); (T LIKE 'a_%'); (T NOT GLOB '*[ae]')""",
}
LEAVES = {
    "N": ["i", "j", "x", "y", "i", "x", "0", "2", "7", "1.5", "NULL"],
    "T": ["s", "s", "'ab'"],
    "D": ["d", "d", "'2024-01-31'"],
    "B": ["(i > 3)", "(x < y)"],
}


def made_up(kind, depth, rng):
    if not depth or rng.random() < 0.15:
        return rng.choice(LEAVES[kind])
    form = rng.choice(GRAMMAR[kind].split(";")).strip()
    return re.sub(r"\b[NTDB]\b", lambda part: made_up(part[0], depth - 1, rng), form)


@pytest.fixture(scope="module")
def table():
    """Its decimals are quarters, which floats hold exactly, so that SQLite is exact too."""
    rng = random.Random(0)

    def row():
        day = date(2023, 1, 1) + timedelta(rng.randrange(800))
        cells = [rng.randint(-9, 20), rng.randint(-3, 3), rng.randint(-40, 90) / 4]
        cells += rng.randint(0, 12) / 4, rng.choice(WORDS), str(day)
        return [None if rng.random() < 0.1 else cell for cell in cells]

    rows = [row() for _ in range(60)]
    texts = [tuple("" if cell is None else str(cell) for cell in row) for row in rows]
    book = TableLearner(TextTable.of(list(TYPES), texts), Options()).model.book
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE t ({', '.join(map(' '.join, TYPES.items()))})")
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)

    def ours(expr):
        bound = substituted(expr, lambda name: Column(book.names.find(name)))
        with np.errstate(all="ignore"):
            cells = evaluate(bound, book.examples).cells()
        return np.broadcast_to(np.array(cells, object), 60).tolist()

    yield ours, lambda text: [cell for (cell,) in database.execute(f"SELECT {text} FROM t")]
    database.close()


def agree(one, other):
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)
    return one == other


@pytest.mark.parametrize("seed", range(8))
def test_random_expressions_have_the_values_that_sqlite_gives(table, seed):
    (ours, theirs), rng, compared = table, random.Random(seed), 0
    for _ in range(150):
        text = made_up(rng.choice("NNTB"), 3, rng)
        try:
            found = ours(parse(text))
        except Unsupported:
            continue
        compared += 1
        wrong = [pair for pair in zip(found, theirs(text), strict=True) if not agree(*pair)]
        assert not wrong, text
    assert compared > 140


def test_printing_keeps_the_tree_and_the_meaning(table):
    rng = random.Random(0)
    for text in (made_up(rng.choice("NTB"), 4, rng) for _ in range(500)):
        printed = sql(parse(text))
        assert parse(printed) == parse(text)
        assert table[1](printed) == table[1](text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("x = i * y + 2", "x"),
        ("i * 3 + 2 = x - y", "y"),
        ("x - (y + i) = 5", "i"),
        ("(x + 1) * 4 = i", "x"),
        ("-x / 2.0 = y", "x"),
        ("julianday(d) - x = i", "x"),
    ],
)
def test_a_solved_equality_holds(table, text, name):
    formula = solve(parse(text), name, 0.25)
    put_back = substituted(parse(text), lambda one: formula if one == name else Column(one))
    assert {*table[1](sql(put_back))} == {1, None}


@pytest.mark.parametrize("text", ["x * x = y", "x < y", "abs(x) = y", "i = y"])
def test_what_gives_no_one_value_is_not_solved(text):
    assert solve(parse(text), "x", 0.25) is None


@pytest.mark.parametrize(
    "text",
    ["x IN (SELECT 1)", "random() > 0", "date('now') > d", "x +", "(" * 500 + "x" + ")" * 500],
)
def test_what_is_outside_the_subset_is_refused(text):
    with pytest.raises(Unsupported):
        parse(text)
