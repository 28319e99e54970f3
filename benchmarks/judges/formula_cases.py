"""Tables whose columns are computed by everyday business formulas. The same SQL makes a column and judges it.

All are random, and model-written. Each also has a key and three columns that take part in no rule.
"""

import random
import re
import sqlite3
from datetime import date, datetime, timedelta

import pandas as pd

from benchmarks.judges.table_cases import Table


def money(rng, typical, spread=0.8):
    return f"{typical * rng.lognormvariate(0, spread) + 0.5:.2f}"


def day(rng):
    return str(date(2022, 1, 1) + timedelta(rng.randrange(1000)))


def moment(rng):
    return str(datetime(2023, 1, 1) + timedelta(minutes=rng.randrange(900_000)))


def computed(given, **formulas):
    """A table of the cells that `given(rng)` draws, and one more column for each formula: SQL, or SQL and its decimals."""
    formulas = {
        name: formula if isinstance(formula, tuple) else (formula, None)
        for name, formula in formulas.items()
    }

    def load():
        rng, database = random.Random(repr(formulas)), sqlite3.connect(":memory:")
        idle = lambda: dict(branch=rng.choice("NESW"), entered=day(rng), score=rng.randint(1, 100))
        rows = pd.DataFrame(
            [dict(id=number, **given(rng), **idle()) for number in range(1, 3001)]
        ).astype(str)
        for name, (formula, decimals) in formulas.items():
            rows.replace("", None).to_sql(
                "t", database, index=False, dtype="NUMERIC", if_exists="replace"
            )
            rounded = formula if decimals is None else f"round({formula}, {decimals})"
            cells = [
                cell for (cell,) in database.execute(f"select {rounded} from t order by rowid")
            ]
            rows[name] = [
                "" if cell is None else str(cell) if decimals is None else f"{cell:.{decimals}f}"
                for cell in cells
            ]
        return rows

    rules = [
        f"{name} is ({formula})"
        if decimals is None
        else f"abs({name} - ({formula})) <= {0.502 * 10**-decimals}"
        for name, (formula, decimals) in formulas.items()
    ]
    return Table(load, rules, "id")


TABLES = {
    # sums of products
    "discounted": computed(
        lambda r: dict(quantity=r.randint(1, 30), price=money(r, 20), off=r.choice([0, 0, 0.05, 0.1, 0.15, 0.25]), freight=money(r, 8)),
        total=("quantity * price * (1 - off) + freight", 2)),
    "stock_cost": computed(
        lambda r: dict(held=r.randint(1, 500), old_cost=money(r, 12, 0.4), bought=r.randint(1, 300), new_cost=money(r, 12, 0.4)),
        average=("(held * old_cost + bought * new_cost) / (1.0 * held + bought)", 2)),
    "stays": computed(
        lambda r: dict(arrives=(d := day(r)), leaves=str(date.fromisoformat(d) + timedelta(r.randint(1, 14))), rate=r.randint(60, 240), guests=r.randint(1, 4)),
        bill=("(julianday(leaves) - julianday(arrives)) * (rate + 2.5 * guests)", 2)),
    "margins": computed(
        lambda r: dict(cost=(c := money(r, 30)), price=f"{float(c) * r.uniform(1.05, 2):.2f}"),
        margin=("100.0 * (price - cost) / price", 1)),
    "timber": computed(
        lambda r: dict(length=r.randrange(1200, 6000, 100), width=r.randint(40, 250), depth=r.randint(18, 100), pieces=r.randint(1, 80)),
        cubic=("length * width * depth * pieces / 1e9", 3)),
    # cases
    "overtime": computed(
        lambda r: dict(hours=r.randint(80, 220) / 4, wage=money(r, 22, 0.3)),
        pay=("wage * (min(hours, 40) + 1.5 * max(hours - 40, 0))", 2)),
    "brackets": computed(
        lambda r: dict(income=int(r.lognormvariate(10.6, 0.7))),
        tax=("0.2 * max(min(income, 50000) - 12500, 0) + 0.4 * max(income - 50000, 0)", 2)),
    "parcels": computed(
        lambda r: dict(length=r.randint(10, 80), width=r.randint(10, 50), height=r.randint(5, 40), kg=f"{r.lognormvariate(1.2, 0.7):.1f}"),
        billed=("max(kg, length * width * height / 5000.0)", 1)),
    "free_shipping": computed(
        lambda r: dict(basket=money(r, 45), member=r.choice(["yes", "no", "no"]), kg=f"{r.lognormvariate(0.5, 0.7):.1f}"),
        shipping=("case when basket >= 50 or member = 'yes' then 0 when kg > 2 then 7.9 else 4.9 end", 2)),
    "pension": computed(
        lambda r: dict(salary=r.randint(1800, 12000), scheme=r.choice(["basic", "plus", "none"])),
        withheld=("min(salary, 7100) * case scheme when 'basic' then 0.045 when 'plus' then 0.093 else 0 end", 2)),
    # flags and labels
    "reorder": computed(
        lambda r: dict(on_hand=r.randint(0, 200), on_order=r.choice([0, 0, r.randint(10, 120)]), reserved=r.randint(0, 40), minimum=r.randrange(20, 160, 10)),
        reorder="case when on_hand + on_order - reserved < minimum then 'yes' else 'no' end"),
    "service_level": computed(
        lambda r: dict(priority=r.choice(["P1", "P2", "P3"]), opened=(m := moment(r)), closed=str(datetime.fromisoformat(m) + timedelta(minutes=int(r.lognormvariate(6, 1.2)) + 1))),
        breached="strftime('%s', closed) - strftime('%s', opened) > 3600 * case priority when 'P1' then 4 when 'P2' then 8 else 24 end"),
    "match": computed(
        lambda r: dict(home=(t := r.sample(["Owls", "Foxes", "Rams", "Bees", "Swans", "Hares"], 2))[0], away=t[1], home_goals=r.randint(0, 5), away_goals=r.randint(0, 4)),
        winner="case when home_goals > away_goals then home when home_goals < away_goals then away end"),
    # whole numbers
    "cartons": computed(
        lambda r: dict(units=r.randint(1, 900), per_carton=r.choice([6, 12, 24, 48])),
        cartons="(units + per_carton - 1) / per_carton", loose="units % per_carton"),
    "shards": computed(
        lambda r: dict(account=r.randint(100000, 999999), balance=money(r, 300)),
        shard="account % 16"),
    # calendars
    "month_end": computed(
        lambda r: dict(issued=day(r), terms=r.choice(["net 30", "end of month"])),
        due="case terms when 'net 30' then date(issued, '+30 days') else date(issued, 'start of month', '+1 month', '-1 day') end"),
    "settlement": computed(
        lambda r: dict(traded=str(date(2022, 1, 3) + timedelta(7 * r.randrange(140) + r.randrange(5))), shares=r.randint(1, 900)),
        settled="date(traded, case when strftime('%w', traded) in ('4', '5') then '+4 days' else '+2 days' end)"),
    # powers and roots
    "annuity": computed(
        lambda r: dict(loan=r.randrange(1000, 40000, 25), percent=f"{r.uniform(5, 26):.2f}", months=r.choice([24, 36, 60])),
        instalment=("loan * percent / 1200.0 / (1 - pow(1 + percent / 1200.0, -months))", 2)),
    "distance": computed(
        lambda r: {name: f"{r.uniform(0, 500):.1f}" for name in ("x1", "y1", "x2", "y2")},
        metres=("sqrt(pow(x2 - x1, 2) + pow(y2 - y1, 2))", 1)),
    "decibels": computed(
        lambda r: dict(sent=f"{r.uniform(5, 200):.1f}", received=f"{r.lognormvariate(-1, 1) + 0.01:.3f}"),
        loss=("10 * log10(1.0 * sent / received)", 2)),
}  # fmt: skip


def ruled(table, rows):
    """The columns that take part in a rule."""
    return [name for name in rows if re.search(rf"\b{name}\b", " ".join(table.rules))]


def fresh(table, examples, rest, new):
    """1 where the ruled cells of new rows differ from every example's as often as real rows' do, and 0 where they are copied."""
    columns = ruled(table, examples)
    known = set(map(tuple, examples[columns].to_numpy()))
    new, rest = (
        sum(tuple(row) not in known for row in rows[columns].to_numpy()) / len(rows)
        for rows in (new, rest)
    )
    return new / rest


def soil(examples):
    """The examples with the last cell wrong in about 1 row of 200, as in a real export."""
    examples, rng = examples.copy(), random.Random(0)
    for row in rng.sample(range(len(examples)), len(examples) // 200):
        examples.iloc[row, -1] = rng.choice(
            sorted(set(examples.iloc[:, -1]) - {examples.iloc[row, -1]})
        )
    return examples
