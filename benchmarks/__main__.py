"""Run some or all of the sections, and print their tables in Markdown."""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.judges import OUTSIDE

SECTIONS = [
    "columns",
    "tables",
    "first_sight",
    "exports",
    "audits",
    "fidelity",
    "privacy",
    "groups",
    "formulas",
    "pinned",
    "databases",
    "applications",
    "installed",
    "staging",
    "replay",
    "stability",
    "properties",
    "main_job",
    "release",
    "sizes",
    "speed",
    "growth",
    "catalogues",
    "limit",
]
ON_OUTSIDE_DATA = {"exports", "audits", "speed", "growth", "catalogues"}
PACKAGES = ["numpy", "automata-lib", "exrex", "rstr", "google-re2", "interegular", "tdda", "sdv"]

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
parser.add_argument("--charts", type=Path, help="draw speed.svg and replay.svg in this folder")
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")
sections = options.sections or SECTIONS

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},")
print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
for section in sections:
    print(f"\n## {section}", flush=True)
    if section in ON_OUTSIDE_DATA and not OUTSIDE.is_dir():
        print(f"\nSkipped, since {OUTSIDE} is absent.")
        continue
    figures = import_module(f"benchmarks.{section}").main()
    if figures and options.charts:
        drawing = import_module("benchmarks.chart" if section == "speed" else "benchmarks.replay")
        drawing.draw(figures, options.charts / f"{section}.svg")
