"""What `audit` finds in other real rows, and in the output of two other tools."""

import io
import warnings

import pandas as pd

import unseen
from benchmarks.exports import EVERY, frames
from benchmarks.judges import export_cases
from benchmarks.judges.cart import cart
from benchmarks.measure import table
from benchmarks.tables import sdv_rows

KINDS = "rule", "copy", "shift"
MAKERS = {
    "other real rows": lambda examples, rest: rest,
    "CART": lambda examples, rest: cart(examples, 1000),
    "SDV": lambda examples, rest: as_saved(sdv_rows(examples, 1000)),
}


def as_saved(rows):
    text = rows.to_csv(index=False, float_format="%.12g")
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def measured(case, make):
    """The kinds of finding, and whether the export's own checks find the rows invalid."""
    examples, rest = frames(case)
    rows = make(examples, rest)
    findings = unseen.audit(examples, rows, private=False).to_dict()["findings"]
    header, real = list(examples), [*examples.values.tolist(), *rest.values.tolist()]
    valid, usual = (
        export_cases.verdicts(case, header, real, own).all(1).mean()
        for own in (rows[header].astype(str).values.tolist(), real)
    )
    return {finding["kind"] for finding in findings}, valid < usual - 0.05


def main():
    warnings.simplefilter("ignore")
    row = table("rows", "tables", *KINDS, "over 5 points invalid", "of those, with a broken rule")
    for title, make in MAKERS.items():
        found = []
        for name, case in EVERY.items():
            try:
                found.append(measured(case, make))
            except unseen.UnseenError:
                raise
            except Exception as error:
                print(f"{title} failed on {name}: {error!r:.100}")
        invalid = [kinds for kinds, is_invalid in found if is_invalid]
        counts = (sum(kind in kinds for kinds, _ in found) for kind in KINDS)
        row(title, len(found), *counts, len(invalid), sum("rule" in kinds for kinds in invalid))
