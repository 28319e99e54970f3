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

RELEASE = "ff1251c"
PAIRS = 31
_RUN = "import sys; sys.path.insert(0, sys.argv.pop(1)); import unseen.__main__"


def seconds(source, arguments, stdin):
    return finish(start("-c", _RUN, source, *arguments), stdin, statuses=(0, 1)).seconds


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
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for source in ROOT / "src", (earlier := Path(folder, "src")):
            compileall.compile_dir(source, quiet=1)
        runs = [(aws, "".join(f"{value}\n" for value in some)) for some in examples]
        row("100 values against the AWS catalogue", compared(earlier, runs))
        small = ["generate", ROOT / "examples" / "ids.txt", "-n", 10]
        row("`generate -n 10` on a small column", compared(earlier, [(small, "")] * PAIRS))
