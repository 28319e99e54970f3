"""Real applications, installed from their packages. Their own code makes and judges the data.

Oscar and Wagtail must run on the result. Redmine, Gitea and MLflow have model-written checks, which
were written before the first fill. An application that is not installed is skipped.
"""

import shutil
import sqlite3
import subprocess
import sys
import warnings
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import unseen
from benchmarks.installed import gitea, mlflow_runs, redmine
from benchmarks.judges import app_cases
from benchmarks.measure import table, timed

HERE = Path(__file__).parent
SCALE = 3
CHECKED = {"Redmine": redmine, "Gitea": gitea, "MLflow": mlflow_runs}


def site(script, step, database):
    command = [sys.executable, "-P", HERE / script, step, database]
    return subprocess.check_output(command, cwd=database.parent, text=True).strip()


def running(folder):
    row = table("application", "target", "new rows", "what fails")
    for name, script in ("oscar", "oscar_shop.py"), ("wagtail", "wagtail_site.py"):
        if not find_spec(name) or (name == "oscar" and name not in app_cases.REAL):
            continue
        source = folder / f"{name}.db"
        if name == "oscar":
            app_cases.load(app_cases.REAL[name], source)
        site(script, "migrate" if name == "oscar" else "seed", source)
        shutil.copy(source, real := folder / f"{name}_real.db")
        row(name, "the source itself", 0, site(script, "judge", real) or "nothing")
        for way in "empty", "migrated":
            target = folder / f"{name}_{way}.db"
            if way == "migrated":
                site(script, "migrate", target)
            made = unseen.fill(source, target, SCALE, seed=0)
            row(name, way, sum(made.new.values()), site(script, "judge", target) or "nothing")


def checked(folder, names=tuple(CHECKED)):
    row = table("application", "seconds", "growth", "changed", "checks", "broken", "leaks")
    for name in names:
        app, source, target = CHECKED[name], folder / f"{name}.db", folder / f"{name}_new.db"
        if not (source.exists() or app.seed(source)):
            continue
        with closing(sqlite3.connect(source)) as real:
            for check, own in app.CASE["checks"].items():
                assert not real.execute(own["offenders"]).fetchall(), check
        try:
            seconds, _ = timed(lambda: unseen.fill(source, target, SCALE, seed=0))  # noqa: B023
        except unseen.UnseenError as error:
            row(name, "", "", "", len(app.CASE["checks"]), f"stopped: {error}", "")
            continue
        found = app_cases.measures(app.CASE, source, target)
        changed, broken, leaks = (
            ", ".join(found[key]) or "none" for key in ("changed", "broken", "leaks")
        )
        growth = f"{found['growth']:.1f}"
        row(name, f"{seconds:.0f}", growth, changed, len(app.CASE["checks"]), broken, leaks)


def main():
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as folder:
        running(Path(folder))
        checked(Path(folder))
