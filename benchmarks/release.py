"""Whole processes beside those of an earlier release, taken from git and run in turn."""

import compileall
import subprocess
import warnings
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import unseen
from benchmarks.catalogues import AWS, examples_of
from benchmarks.measure import ROOT, finish, start, table

RELEASE, RELEASE_WITH_ROWS = "ff1251c", "55f6825"
PAIRS, STRATEGY_PAIRS = 31, 5
_RUN = "import sys; sys.path.insert(0, sys.argv.pop(1)); import unseen.__main__"
_STRATEGY = """
import csv, sys, time
sys.path.insert(0, sys.argv[1])
from hypothesis import given, settings
from unseen.hypothesis import from_examples
rows = from_examples(list(csv.DictReader(open(sys.argv[2]))))
test = settings(max_examples=1000, database=None, deadline=None)(given(rows)(lambda row: None))
test()  # at first, Hypothesis also reads all local source files
start = time.perf_counter()
test()
print((time.perf_counter() - start) / 1000)
"""


def seconds(source, arguments, stdin):
    return finish(start("-c", _RUN, source, *arguments), stdin, statuses=(0, 1)).seconds


def strategy_seconds(source):
    return float(finish(start("-c", _STRATEGY, source, ROOT / "examples" / "invoices.csv")).out)


def exported(commit, folder):
    """The source of that commit, compiled as an installed package is."""
    archive = subprocess.check_output(
        ["git", "archive", f"--prefix={commit}/", commit, "src"], cwd=ROOT
    )
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(source := Path(folder, commit, "src"), quiet=1)
    return source


def compared(earlier, runs):
    pairs = [[seconds(source, *run) for source in (ROOT / "src", earlier)] for run in runs]
    ratio, ours = median(new / old for new, old in pairs), median(new for new, _ in pairs)
    return f"{ratio:.2f} times as long as `{RELEASE}`; {ours:.2f} s"


def main():
    with warnings.catch_warnings(action="ignore"):
        formats = unseen.load_catalogue(AWS, skip_unsupported=True)
    aws = ["generate", "-", "--raw", "-f", AWS, "--skip-unsupported", "--seed", 0, "-n", 100]
    examples = [examples_of(formats[name]) for name in Random(0).sample(list(formats), PAIRS)]
    row = table("work", "measured")
    with TemporaryDirectory() as folder:
        compileall.compile_dir(ROOT / "src", quiet=1)
        earlier = exported(RELEASE, folder)
        runs = [(aws, "".join(f"{value}\n" for value in some)) for some in examples]
        row("100 values against the AWS catalogue", compared(earlier, runs))
        small = ["generate", ROOT / "examples" / "ids.txt", "-n", 10]
        row("`generate -n 10` on a small column", compared(earlier, [(small, "")] * PAIRS))
        sources = ROOT / "src", exported(RELEASE_WITH_ROWS, folder)
        pairs = [list(map(strategy_seconds, sources)) for _ in range(STRATEGY_PAIRS)]
        ratio, now = median(new / old for new, old in pairs), median(new for new, _ in pairs)
        row(
            "a row from the Hypothesis strategy",
            f"{ratio:.2f} times as long as `{RELEASE_WITH_ROWS}`; {1000 * now:.1f} ms",
        )
