"""For 20 generations, each tool's output is shuffled into its input, and it learns again."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import unseen
from benchmarks.judges import table_cases
from benchmarks.judges.cart import cart
from benchmarks.measure import table
from benchmarks.tables import COMPARED, WANTED, by_sdv, ours

GENERATIONS = 20
TABLES = "storms", "batting"
MEASURES = "valid rows", "likeness", "true rules that the data obeys"
COLOURS = {
    "unseen": "#0b62a4",
    "unseen with a ledger": "#5fb0e5",
    "CART": "#3d8b40",
    "SDV": "#c4321c",
}


def history(case, make):
    """The three measures in each generation. NaN where there were too few rows to tell."""
    judge = table_cases
    examples, rest = judge.split(case)
    rest = rest[:COMPARED]
    everything, pool, obeyed = pd.concat([examples, rest]), examples, pd.Series(True, case.rules)
    for generation in range(GENERATIONS):
        new, valid, likeness = make(pool, generation), np.nan, np.nan
        if len(new):
            verdicts = judge.verdicts(case, everything, pool, new)
            valid, obeyed = verdicts.all(axis=1).mean(), obeyed & verdicts[case.rules].all()
        if len(new) >= WANTED // 5:
            likeness = judge.likeness(
                *(rows.drop(columns=case.key.split()) for rows in (new, rest))
            )
        pool = pd.concat([pool, new]).sample(frac=1, random_state=generation, ignore_index=True)
        yield valid, likeness, obeyed.mean(), len(new)


def with_ledger(case):
    with TemporaryDirectory() as folder, unseen.Ledger(Path(folder, "issued.db")) as ledger:
        return list(history(case, lambda pool, seed: ours(pool, seed, ledger=ledger)))


def by_cart(pool, generation):
    return cart(pool, WANTED, generation)


def guarded(pool, generation):
    return pd.DataFrame(unseen.guard(pool, by_sdv(pool), private=False), columns=pool.columns)


def main():
    warnings.simplefilter("ignore")
    cases = [table_cases.TABLES[name] for name in TABLES]
    runs = {
        "unseen": lambda case: list(history(case, ours)),
        "unseen with a ledger": with_ledger,
        "CART": lambda case: list(history(case, by_cart)),
        "SDV": lambda case: list(history(case, lambda pool, _: by_sdv(pool))),
        "SDV behind guard": lambda case: list(history(case, guarded)),
    }
    row = table(
        "tool",
        "valid: first",
        "last",
        "least of any table",
        "likeness: first",
        "last",
        "rules obeyed: last",
        "rows a generation",
    )
    means = {}
    for tool, run in runs.items():
        figures = np.array(list(map(run, cases)))
        valid, likeness, obeyed, rows = means[tool] = np.nanmean(figures, axis=0).T
        shown = ["too few rows" if np.isnan(one) else f"{one:.2f}" for one in likeness[[0, -1]]]
        least = np.nanmin(figures[:, :, 0])
        row(
            tool,
            *(f"{one:.1%}" for one in (valid[0], valid[-1], least)),
            *shown,
            f"{obeyed[-1]:.0%}",
            f"{rows.mean():.0f}",
        )
    return means


def draw(means, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    style = {
        "svg.fonttype": "none",
        "svg.hashsalt": "unseen",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with rc_context(style):
        figure = Figure((9.5, 3.3), layout="constrained")
        for index, axes in enumerate(figure.subplots(1, 3)):
            for (tool, colour), width in zip(COLOURS.items(), (5, 2.5, 2, 2), strict=True):
                axes.plot(
                    range(1, GENERATIONS + 1),
                    means[tool][index],
                    color=colour,
                    linewidth=width,
                    label=tool,
                )
            axes.set(
                title=MEASURES[index],
                xlabel="generation",
                xticks=[1, 5, 10, 15, 20],
                ylim=(0.5, 1) if index == 1 else (-0.03, 1.03),
            )
            if index != 1:
                axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(
            *axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
        )
        figure.savefig(path, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
