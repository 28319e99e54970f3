"""Run some or all of the sections, and print their tables in Markdown."""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.measure import CATALOGUES

SECTIONS = ["speed", "growth", "catalogues", "limit", "columns"]
PACKAGES = ["numpy", "automata-lib", "exrex", "rstr", "google-re2", "interegular", "tdda", "faker"]

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
parser.add_argument("--chart", type=Path, help="draw the rates of the speed section in this file")
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")
sections = options.sections or SECTIONS
if {"speed", "growth", "catalogues"} & set(sections) and not CATALOGUES.is_dir():
    parser.error("the real catalogues are missing from ../shared/catalogues")

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},")
print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
for section in sections:
    print(f"\n## {section}", flush=True)
    rates = import_module(f"benchmarks.{section}").main()
    if rates and options.chart:
        import_module("benchmarks.chart").draw(rates, options.chart)
