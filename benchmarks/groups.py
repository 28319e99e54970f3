"""Tables whose rows depend on each other, both flat and as two tables."""

import sqlite3
import warnings
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import unseen
from benchmarks import histories
from benchmarks.judges import group_cases
from benchmarks.measure import table

MEASURES = {"valid": ".1%", "novelty": ".2f", "size": ".2f"}


def by_fill(case, examples):
    """The columns that a group shares are the parent table. The new rows are joined again."""
    counts = examples.groupby(case.group).nunique().max()
    common = [case.group, *counts.index[counts == 1]]
    own = [name for name in examples if name not in common]
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "source.db"), Path(folder, "target.db")
        with closing(sqlite3.connect(source)) as database, database:
            database.execute(
                f"create table heads ({', '.join(common)}, primary key ({case.group}))"
            )
            database.execute(
                f"create table lines ({case.group} references heads, {', '.join(own)})"
            )
            examples[common].drop_duplicates().to_sql(
                "heads", database, if_exists="append", index=False
            )
            examples[[case.group, *own]].to_sql("lines", database, if_exists="append", index=False)
        unseen.fill(source, target, seed=0, private=False)
        with closing(sqlite3.connect(target)) as database:
            query = f"select * from lines join heads using ({case.group})"
            return pd.read_sql(query, database)[examples.columns].astype(str)


def main():
    warnings.simplefilter("ignore")
    judge = group_cases
    row = table("table", *(f"{way}: {name}" for way in ("flat", "fill") for name in MEASURES))
    for name, case in (judge.GROUPS | histories.cases(judge)).items():
        examples, rest = judge.split(case)
        made = (
            unseen.generate(examples, n=len(rest), seed=0, private=False),
            by_fill(case, examples),
        )
        found = (judge.measures(case, examples, rest, new) for new in made)
        row(name, *(f"{own[key]:{form}}" for own in found for key, form in MEASURES.items()))
