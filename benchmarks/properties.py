"""The random tests that take longest, with all their seeds and rounds. The suite runs the first."""

import os
import subprocess
import sys

from benchmarks.measure import ROOT


def main():
    paths = [
        path for path in ROOT.glob("tests/**/test_*.py") if "trials(" in path.read_text("utf-8")
    ]
    tests = [sys.executable, "-m", "pytest", "-q", "-n", "auto", *sorted(paths)]
    subprocess.run(tests, cwd=ROOT, env=os.environ | {"UNSEEN_ALL_TRIALS": "1"}, check=True)
