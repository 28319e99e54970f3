"""Application databases, filled with invented people. PostgreSQL's cases need a server.

Name it in UNSEEN_POSTGRES, as a URL with {} for the database. Its user must be able to make those.
"""

import os
import sqlite3
import time
import warnings
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import unseen
from benchmarks import frameworks
from benchmarks.measure import shared, table

SCALE = 10
SERVER = os.environ.get("UNSEEN_POSTGRES")


def empty(case, folder, name):
    if case["engine"] == "sqlite":
        return Path(folder, f"{name}.db")
    with shared("apps").connect(SERVER.format("postgres")) as server:
        server.execute(f"drop database if exists unseen_{name}")
        server.execute(f"create database unseen_{name}")
    return SERVER.format(f"unseen_{name}")


def sources(folder):
    judge = shared("apps")
    for name, case in judge.APPS.items():
        if SERVER or case["engine"] == "sqlite":
            judge.load(case, source := empty(case, folder, name))
            yield name, case, source
    for seed, case in frameworks.APPS.items():
        with closing(sqlite3.connect(source := empty(case, folder, seed.__name__))) as own, own:
            seed(own)
        yield seed.__name__, case, source


def main():
    warnings.simplefilter("ignore")
    row = table("application", "way", "rows", "seconds", "growth", "changed", "broken", "leaks")
    with TemporaryDirectory() as folder:
        for name, case, source in sources(folder):
            for way in "directly", "file":
                target, start = empty(case, folder, f"{name}_{way}"), time.perf_counter()
                given = unseen.learn(source, private=True) if way == "file" else source
                made = unseen.fill(given, target, SCALE, seed=0, private=way != "file")
                seconds = time.perf_counter() - start
                found = shared("apps").measures(case, source, target)
                lists = (", ".join(found[key]) or "none" for key in ("changed", "broken", "leaks"))
                rows = sum(made.new.values())
                row(name, way, f"{rows:,}", f"{seconds:.0f}", f"{found['growth']:.1f}", *lists)
