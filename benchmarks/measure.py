"""Clocks, processes, tables and the real catalogues."""

import csv
import gc
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.judges import OUTSIDE, app_cases

ROOT = Path(__file__).resolve().parent.parent
CATALOGUES = OUTSIDE / "catalogues"
BIOREGISTRY = CATALOGUES / "bioregistry.csv"
MEMORY_CAP = 8 << 30
SERVER = os.environ.get("UNSEEN_POSTGRES")
"""A PostgreSQL URL with {} for the database. Its user must be able to make databases."""

# A child's peak memory starts from its parent's, so a small parent stands in between.
_LAUNCHER = f"""
import os, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}))
resource.setrlimit(resource.RLIMIT_CPU, (600, 600))
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, sys.argv[1:], os.environ), 0)
seconds, status = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
print("\\n", status, seconds, usage.ru_maxrss / 1024, file=sys.stderr)
"""


@dataclass
class Process:
    status: int
    seconds: float
    megabytes: float
    out: str
    err: str

    @property
    def cost(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def start(*arguments):
    """Python with these arguments."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=ROOT, bufsize=0, **pipes)


def finish(child, stdin="", statuses=(0,)):
    out, err = child.communicate(stdin.encode())
    err, _, figures = err.decode().rstrip().rpartition("\n")
    status, seconds, megabytes = map(float, figures.split())
    if status not in statuses:
        raise RuntimeError(f"status {status:.0f} from {child.args[5:]}: {err}")
    return Process(int(status), seconds, megabytes, out.decode(), err)


def command(*arguments, stdin="", statuses=(0,)):
    return finish(start("-m", "unseen", *arguments), stdin, statuses)


def apart(function, *arguments):
    """Call a function in a process of its own, so that no cache is warm. It prints its result."""
    module, name = function.__module__, function.__name__
    return finish(start("-c", f"from {module} import {name}; print({name}(*{arguments!r}))"))


def median_run(run, repeats=5):
    return sorted((run() for _ in range(repeats)), key=lambda one: one.seconds)[repeats // 2]


def timed(function):
    """The seconds that a call takes, and its result."""
    gc.collect()
    begun = time.perf_counter()
    result = function()
    return time.perf_counter() - begun, result


def copying(path):
    """The seconds in which the `csv` module reads and writes a file's rows."""

    def copy():
        with path.open(newline="") as file, path.with_suffix(".copy").open("w") as other:
            csv.writer(other).writerows(csv.reader(file))

    return timed(copy)[0]


def empty_postgres(name):
    with app_cases.connect(SERVER.format("postgres")) as server:
        server.execute(f"drop database if exists unseen_{name}")
        server.execute(f"create database unseen_{name}")
    return SERVER.format(f"unseen_{name}")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def distinct_patterns():
    return list(dict.fromkeys(row["pattern"] for row in rows_of(BIOREGISTRY)))


def table(*headings):
    """Print a table's head, and give a function that prints each row as it is measured."""

    def row(*cells):
        print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |", flush=True)

    print()
    row(*headings)
    row(*["---"] * len(headings))
    return row
