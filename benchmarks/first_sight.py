"""Tables of business formulas, with no options."""

import warnings

import unseen
from benchmarks import trades
from benchmarks.judges import formula_cases, requested_cases, table_cases
from benchmarks.measure import table
from benchmarks.tables import WANTED, ours


def measured(case, soiled=False):
    judge, formulas = table_cases, formula_cases
    clean, rest = judge.split(case)
    examples = formulas.soil(clean) if soiled else clean
    new = ours(examples)
    found = judge.measures(case, clean, rest, new)
    tied = {name for tie in unseen.explain(examples, private=False).ties for name in tie["columns"]}
    try:
        fresh = formulas.fresh(case, clean, rest, new)
    except ZeroDivisionError:  # no other real row has new cells there either
        fresh = 0
    return {
        "valid": found["valid"] * len(new) / WANTED,  # a missing row counts as an invalid one
        "fresh": fresh,
        "tied": bool(tied),
        "idle": bool(tied - {*formulas.ruled(case, clean)}),
    }


def formula_tables():
    judge, formulas, requested = table_cases, formula_cases, requested_cases.TABLES
    depth = judge.near("depth", "200.0 * z / (x + y)", 0.5)
    reported = {name: requested[name] for name in ("stall_fees", "districts")}
    reported["diamonds"] = judge.Table(judge.real("ggplot2", "diamonds"), [depth])
    row = table("tables", "valid", "fresh", "with a tie", "with an idle column tied", "missed")
    for title, cases, soiled in [
        ("with formulas", formulas.TABLES, False),
        ("with 0.5% dirt", formulas.TABLES, True),
        ("from reports", reported, False),
        ("of other trades", trades.FIRST, False),
        ("of further trades", trades.SECOND, False),
        ("of a third set of trades", trades.THIRD, False),
        ("of a fourth set of trades", trades.FOURTH, False),
    ]:
        found = {name: measured(case, soiled) for name, case in cases.items()}
        missed = [name for name, one in found.items() if one["valid"] < (0.985 if soiled else 0.99)]
        row(
            f"{len(cases)} {title}",
            len(cases) - len(missed),
            sum(one["fresh"] >= 0.5 for one in found.values()),
            *(sum(one[key] for one in found.values()) for key in ("tied", "idle")),
            ", ".join(missed) or "none",
        )


def main():
    warnings.simplefilter("ignore")
    formula_tables()
