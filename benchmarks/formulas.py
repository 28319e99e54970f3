"""Tables with business formulas, which are given as rules, and a rare class asked for by name."""

import math
import re
import warnings

from benchmarks.judges import formula_cases, requested_cases, table_cases
from benchmarks.measure import table
from benchmarks.tables import WANTED, ours


def measured(case, among="", **options):
    """`among` is a query for the real rows that new ones should be like."""
    judge = table_cases
    examples, rest = judge.split(case)
    new, rest = ours(examples, **options), rest.query(among) if among else rest
    found = judge.measures(case, examples, rest, new)
    found["valid"] *= len(new) / WANTED  # a row that is missing counts as an invalid one
    return found | {"fresh": formula_cases.fresh(case, examples, rest, new)}


def as_typed(rule):
    """The judge's `abs(x - (e)) <= 0.00502` as a person would write it: `x = round(e, 2)`."""
    if near := re.fullmatch(r"abs\((\w+) - \((.*)\)\) <= (.*)", rule):
        return f"{near[1]} = round({near[2]}, {round(-math.log10(2 * float(near[3])))})"
    return rule.replace(" is (", " = (", 1)


def main():
    warnings.simplefilter("ignore")
    cases = formula_cases.TABLES.values()
    row = table("tables", "given", "100% valid", "lowest fresh", "lowest likeness")

    def report(title, given, found):
        lowest = (f"{min(one[key] for one in found):.2f}" for key in ("fresh", "likeness"))
        row(title, given, sum(one["valid"] == 1 for one in found), *lowest)

    for given, spell in ("the judge's SQL", str), ("`x = round(...)`", as_typed):
        found = [measured(case, rules=list(map(spell, case.rules))) for case in cases]
        report(f"{len(cases)} with formulas", given, found)
    claims = requested_cases.TABLES["rare_claims"]
    report(
        "rare_claims",
        "`--where 'bogus = 1'`",
        [measured(claims, "bogus == '1'", where="bogus = 1")],
    )
