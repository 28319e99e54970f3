"""No output replaces an input, and a folder is as safe as a database."""

import csv
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sample_databases import query
from support import COMMAND, ROOT, needs_posix, run

import unseen
from unseen import UnseenError
from unseen.options import Options

BAKERY, INVOICES = ROOT / "examples" / "bakery", ROOT / "examples" / "invoices.csv"
FILES = sorted(path.name for path in BAKERY.iterdir())

# A fill that is killed at its nth renaming of a file or a folder.
KILLED = """
import os, signal, sys, unseen
rename, left = os.replace, int(sys.argv[3])
def replace(old, new):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
    rename(old, new)
os.replace = replace
unseen.fill(sys.argv[1], sys.argv[2], seed=0)
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def column(path, name):
    with path.open() as file:
        return [row[name] for row in csv.DictReader(file)]


def killed(target, step):
    done = subprocess.run([sys.executable, "-c", KILLED, BAKERY, target, str(step)], timeout=120)
    assert done.returncode == -signal.SIGKILL


@needs_posix
@pytest.mark.parametrize(
    "arguments",
    [
        "generate a.csv -o a.csv",
        "generate a.csv --report a.csv",
        "generate a.csv --column invoice -o sub/../a.csv",
        "generate a.csv -o symbolic.csv",
        "generate symbolic.csv -o a.csv",
        "generate a.csv -o hard.csv",
        "generate a.csv --exclude b.csv -o b.csv",
        "generate a.csv --ledger new.csv -o new.csv",
        "generate a.csv -o new.csv --report new.csv",
        "generate -f formats.csv -o formats.csv",
        "generate -f rules.toml --report rules.toml",
        "learn rules.toml -o rules.toml",
        "play -f formats.csv --target order --report formats.csv",
    ],
)
def test_no_output_replaces_an_input(arguments, tmp_path):
    for name in "a.csv", "b.csv":
        shutil.copy(INVOICES, tmp_path / name)
    shutil.copy(ROOT / "examples" / "formats.csv", tmp_path)
    shutil.copy(ROOT / "tests/released/55f6825/invoices.csv.toml", tmp_path / "rules.toml")
    (tmp_path / "sub").mkdir()
    (tmp_path / "symbolic.csv").symlink_to("a.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "a.csv")
    before = contents(tmp_path)
    result = run(*arguments.split(), cwd=tmp_path)
    assert (result.status, contents(tmp_path)) == (2, before)
    assert "would replace" in result.err


@needs_posix
def test_nor_an_input_that_comes_on_standard_input(tmp_path):
    path = shutil.copy(INVOICES, tmp_path)
    with open(path, "rb") as file:  # noqa: PTH123
        done = subprocess.run(
            [*COMMAND, "generate", "-", "-o", path], stdin=file, capture_output=True
        )
    assert (done.returncode, contents(tmp_path)) == (2, {"invoices.csv": INVOICES.read_bytes()})


@pytest.mark.slow
@pytest.mark.parametrize("target", ["old", "new", "new.db"])
def test_fills_at_the_same_time_wait_for_each_other(target, tmp_path):
    path = shutil.copytree(BAKERY, tmp_path / target) if target == "old" else tmp_path / target
    with ThreadPoolExecutor() as pool:
        results = pool.map(
            lambda seed: run("fill", BAKERY, path, "--scale", 5, "--seed", seed), range(3)
        )
        assert [result.status for result in results] == [0, 0, 0]
    if target == "new.db":
        ids = [number for (number,) in query(path, "select id from orders")]
    else:
        ids = column(path / "orders.csv", "id")
        assert {*column(path / "lines.csv", "order_id")} == {*ids}
        assert sorted(os.listdir(path)) == FILES  # noqa: PTH208
    assert len(ids) == len({*ids}) == 70 * (15 + (target == "old"))
    assert [one.name for one in tmp_path.iterdir()] == [target]


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize("step", [1, 2, 3, 4])
@pytest.mark.parametrize("reading", [True, False])
def test_after_a_kill_the_next_run_finds_all_or_nothing(step, reading, tmp_path):
    killed(path := shutil.copytree(BAKERY, tmp_path / "old"), step)
    copies = 1 if step == 1 else 2  # the first renaming is the commit
    if reading:
        sizes = {one["table"]: one["rows"] for one in unseen.explain(path).tables}
        assert sizes == {
            "breads": 6,
            "cafes": 20 * copies,
            "orders": 70 * copies,
            "lines": 129 * copies,
        }
    else:
        unseen.fill(BAKERY, path, seed=1)
        assert len(ids := column(path / "orders.csv", "id")) == 70 * (copies + 1)
        assert {*column(path / "lines.csv", "order_id")} == {*ids}
        assert sorted(one.name for one in path.iterdir()) == FILES


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize("target", ["new", "new.db"])
def test_the_scratch_folder_of_a_killed_run_is_cleared(target, tmp_path):
    killed(tmp_path / target, 1)
    assert [path.name[:8] for path in tmp_path.iterdir()] == [".unseen-"] * 2
    assert run("generate", INVOICES, "-o", tmp_path / "other.csv").status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["other.csv"]


@needs_posix
def test_recovery_does_not_overwrite_a_later_edit(tmp_path):
    killed(path := shutil.copytree(BAKERY, tmp_path / "old"), 2)
    with (path / "orders.csv").open("a") as file:
        file.write("\n")
    before = contents(path)["orders.csv"]
    with pytest.raises(UnseenError, match=r"orders\.csv, which has been changed since"):
        unseen.fill(BAKERY, path)
    assert contents(path)["orders.csv"] == before


def test_a_file_that_another_program_changes_meanwhile_is_kept(tmp_path):
    from unseen.api.databases import filled

    path = shutil.copytree(BAKERY, tmp_path / "old")

    def meddle(stage, done, total):
        if stage.startswith("Filling"):
            (path / "cafes.csv").write_text("theirs")

    with pytest.raises(UnseenError, match=r"cafes\.csv was changed by another program"):
        filled(BAKERY, path, 1, 0, Options(), progress=meddle)
    assert contents(path) == contents(BAKERY) | {"cafes.csv": b"theirs"}
