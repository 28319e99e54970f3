"""How valid, novel and lifelike new rows are, beside SDV's Gaussian copula."""

import io
import warnings
from statistics import median

import pandas as pd

import unseen
from benchmarks import fresh
from benchmarks.judges import reported_cases, table_cases
from benchmarks.measure import table

WANTED, HELD_OUT, COMPARED = 500, 1000, 20_000
SIZES = 100, 300, 1000


def ours(examples, seed=0, **options):
    """The judges know only the real words, so they are kept."""
    options = {"private": False} | options
    try:
        return unseen.generate(examples, n=WANTED, seed=seed, **options)
    except unseen.Exhausted as shortage:
        return unseen.generate(examples, n=shortage.available, seed=seed, **options)


def by_sdv(examples):
    return as_formatted(sdv_rows(examples, WANTED), examples)


def sdv_rows(examples, count):
    """It gets the table as pandas reads it from CSV, and no rules. Whole numbers stay whole."""
    from sdv.metadata import Metadata
    from sdv.single_table import GaussianCopulaSynthesizer

    data = {
        "table": pd.read_csv(
            io.StringIO(examples.to_csv(index=False)), keep_default_na=False, na_values=[""]
        )
    }
    synthesizer = GaussianCopulaSynthesizer(Metadata.detect_from_dataframes(data))
    synthesizer.fit(data)
    return synthesizer.sample(count)["table"]


def as_formatted(rows, examples):
    """With as many decimals as the examples, so that SDV loses nothing by its format."""
    formatted = {}
    for name, cells in rows.items():
        places = examples[name][examples[name] != ""].str.partition(".")[2].str.len().unique()
        form = f"{{:.{places[0]}f}}" if len(places) == 1 else "{:.12g}"
        write = form.format if pd.api.types.is_float_dtype(cells) else str
        formatted[name] = ["" if pd.isna(cell) else write(cell) for cell in cells]
    return pd.DataFrame(formatted)


def measured(case, size):
    judge = table_cases
    first, rest = judge.split(case)
    examples, rest = first[:size], pd.concat([first[size:], rest])[:COMPARED]
    new, others = ours(examples), rest[:HELD_OUT]
    found = judge.measures(case, examples, rest, new)
    found["valid"] *= len(new) / WANTED  # a row that is missing counts as an invalid one
    found["passed"] = len(list(unseen.guard(examples, others, private=False))) / len(others)
    return found, judge.measures(case, examples, rest, by_sdv(examples))


def main():
    warnings.simplefilter("ignore")
    sets = [("tuned on", table_cases.TABLES, size) for size in SIZES]
    sets += [
        ("reported", reported_cases.TABLES, 1000),
        ("own, tuned on", fresh.PRACTICE, 1000),
        ("fresh", fresh.TABLES, 1000),
    ]
    row = table(
        "tables",
        "examples",
        "99% valid",
        "novelty",
        "likeness",
        "`guard` passes",
        "SDV: 99% valid",
        "SDV: valid",
        "SDV: likeness",
        "missed",
    )
    for title, cases, size in sets:
        own, sdv = zip(*(measured(case, size) for case in cases.values()), strict=True)
        missed = (
            f"{name} {one['valid']:.0%}"
            for name, one in zip(cases, own, strict=True)
            if one["valid"] < 0.99
        )
        row(
            f"{len(cases)} {title}",
            f"{size:,}",
            sum(one["valid"] >= 0.99 for one in own),
            *(f"{median(one[key] for one in own):.2f}" for key in ("novelty", "likeness")),
            f"{median(one['passed'] for one in own):.0%}",
            sum(one["valid"] >= 0.99 for one in sdv),
            f"{median(one['valid'] for one in sdv):.0%}",
            f"{median(one['likeness'] for one in sdv):.2f}",
            ", ".join(missed) or "none",
        )
