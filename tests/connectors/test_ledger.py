"""No value is issued twice."""

import os
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import pytest
from support import COMMAND, needs_posix, run

from unseen import Catalogue, Exhausted, Ledger, SafeGenerator, UnseenError, generate
from unseen.connectors import ledger as ledger_module

DIGITS = Catalogue({"code": r"\d{3}"})
ALL = [f"{number:03}" for number in range(1000)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "issued.db"


def issue(path, n, examples=(), formats=DIGITS, **options):
    with Ledger(path) as ledger:
        return generate(examples, formats, n, ledger=ledger, **options)


def recorded(path):
    with Ledger(path) as ledger:
        return list(ledger)


def test_runs_with_any_seeds_and_orders_share_out_the_format(path):
    values = issue(path, 100, seed=0)
    assert values == generate([], DIGITS, 100, seed=0)
    for options in {"seed": 0}, {"seed": 1}, {}, {"order": "shortlex"}, {}, {"seed": 0}:
        values += issue(path, 150, **options)
    assert sorted(values) == recorded(path) == ALL


def test_a_value_passed_over_once_is_not_lost(path):
    assert len(issue(path, None, exclude=ALL[:500], seed=0)) == 500
    assert sorted(issue(path, None, seed=0)) == ALL[:500]


@pytest.mark.parametrize("n", [401, 10**9])
def test_a_shortage_counts_the_ledger_and_records_nothing(path, n):
    issue(path, 600)
    with pytest.raises(Exhausted) as caught:
        issue(path, n)
    assert (caught.value.available, len(recorded(path))) == (400, 600)


def test_issued_values_are_no_evidence_when_the_catalogue_changes(path):
    issued = issue(path, 5, formats=Catalogue({"old": r"x\d"}))
    today = Catalogue({"x": r"[abc]|x\d", "y": r"[abc]|y\d"})
    assert sorted(issue(path, None, ["a", *issued], today)) == ["b", "c"]
    with Ledger(path) as ledger:
        generator = SafeGenerator(today, ledger=ledger)
        assert [generator.step(example) for example in ["a", issued[0]]] == ["a", "a"]
        assert generator.step("y0") == "y1"
        assert ("y1" in ledger, "y2" in ledger, len(ledger)) == (True, False, 8)


def test_values_stay_text(path):
    values = ["007", "7", "7.0", "", "a", "A", "a\0b", "a\0c", "'); DROP TABLE issued; --"]
    with Ledger(path) as ledger:
        assert (ledger.claim(values * 2), ledger.claim(values)) == (values, [])
        with pytest.raises(UnseenError, match="only strings"):
            ledger.claim([7])
        with pytest.raises(UnseenError, match="not valid Unicode"):
            ledger.claim(["ok", "\ud800"])
    assert recorded(path) == sorted(values)


def test_threads_share_one_ledger(path):
    with Ledger(path) as ledger, ThreadPoolExecutor(4) as pool:
        batches = pool.map(lambda _: generate([], DIGITS, 50, ledger=ledger), range(20))
        assert sorted(value for batch in batches for value in batch) == ALL


def test_four_processes_issue_a_format_down_to_its_last_value(path):
    def drain(seed):
        values = []
        arguments = ["generate", "-e", r"\d{4}", "--ledger", path, "--seed", seed]
        while (result := run(*arguments, "-n", 1100)).status == 0:
            values += result.lines
        assert (result.status, result.out) == (1, ""), result.err
        return values + run(*arguments, "--all").lines

    with ThreadPoolExecutor(4) as pool:
        values = [value for batch in pool.map(drain, [0, 0, 1, 2]) for value in batch]
    assert sorted(values) == [f"{number:04}" for number in range(10_000)]


@pytest.mark.slow
@needs_posix
def test_a_kill_at_any_moment_loses_no_printed_value(path, tmp_path):
    arguments = ["generate", "-e", r"\d{6}", "-n", "30000", "--seed", "0", "--ledger", str(path)]
    rng, printed, output = Random(0), [], tmp_path / "output"
    journal = path.with_name(path.name + "-journal")
    # By turns, the kill is aimed at the transaction and at the printing.
    for sign in [journal.exists, lambda: output.stat().st_size] * 4:
        with output.open("wb") as file, subprocess.Popen(COMMAND + arguments, stdout=file) as child:
            while child.poll() is None and not sign():
                time.sleep(0.001)
            time.sleep(rng.random() ** 3 * 0.15)
            child.kill()
        printed += output.read_text().split("\n")[:-1]
        assert set(printed) <= set(recorded(path))
    printed += run(*arguments).lines
    assert len(printed) == len(set(printed)) > 30_000


@needs_posix
def test_a_full_disk_prints_nothing(path):
    import resource

    earlier = issue(path, 10)
    result = run(
        *["generate", "-e", r"\d{9}", "-n", 50_000, "--ledger", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (65_536, 65_536)),
    )
    assert (result.status, result.out, "full" in result.err) == (2, "", True)
    assert recorded(path) == sorted(earlier)


def edited(statement):
    def edit(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)

    return edit


def overwritten(offset, data):
    def edit(path):
        content = path.read_bytes()
        path.write_bytes(content[:offset] + data + content[offset + len(data) :])

    return edit


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (edited("PRAGMA user_version = 2"), "version 2.*upgrade"),
        (edited("PRAGMA application_id = 0"), "another program's"),
        (edited("DROP TABLE issued"), "damaged"),
        (lambda path: path.write_text("007\n008\n"), "not a ledger"),
        (lambda path: path.write_text("7"), "not a ledger"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (overwritten(5 * 4096, b"\xff" * 4096), "damaged"),
        # SQLite's own mark of a read-only file, which binds root too, as permissions do not.
        (overwritten(18, b"\x03"), "read-only"),
    ],
)
def test_an_unusable_ledger_is_refused_and_left_untouched(path, spoil, message):
    issue(path, 900, formats=Catalogue({"long": r"\d{30}"}))
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(UnseenError, match=message):
        issue(path, 1)
    for command in "generate", "guard":
        result = run(command, "-e", r"\d", "--ledger", path, stdin="1\n")
        assert (result.status, result.out, path.name in result.err) == (2, "", True)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_damage_is_found_on_use_in_a_ledger_too_large_to_scan(path, monkeypatch):
    issue(path, 900, formats=Catalogue({"long": r"\d{30}"}))
    overwritten(5 * 4096, b"\xff" * 4096)(path)
    before = path.read_bytes()
    monkeypatch.setattr(ledger_module, "MAX_SCANNED_BYTES", 0)
    with Ledger(path) as ledger, pytest.raises(UnseenError, match="damaged"):
        generate([], Catalogue({"long": r"\d{30}"}), 500, ledger=ledger)
    assert path.read_bytes() == before


def test_a_ledger_that_cannot_be_had(path, monkeypatch):
    with pytest.raises(UnseenError, match="folder"):
        Ledger(path / "no" / "folder.db")
    with pytest.raises(UnseenError, match=r"as Ledger\('issued.db'\)"):
        generate([], DIGITS, ledger="issued.db")
    monkeypatch.setattr(ledger_module, "WAIT_SECONDS", 0)
    with Ledger(path) as one, Ledger(path) as other, one.transaction():
        with pytest.raises(UnseenError, match="locked"):
            other.claim(["7"])
        assert one.claim(["7"]) == ["7"]


def test_a_ledger_of_version_1_opens(path):
    """The format as it is documented, written without the library."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """
            CREATE TABLE issued (value TEXT PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE bookmarks (name TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
            CREATE TABLE seed (seed INTEGER NOT NULL);
            INSERT INTO seed VALUES (5);
            INSERT INTO issued VALUES ('007');
            PRAGMA application_id = 1970172782;
            PRAGMA user_version = 1;
            """
        )
    assert set(ALL) - set(issue(path, None)) == {"007"}


def test_a_ledger_restored_from_an_sql_dump_opens(path, tmp_path):
    issued = issue(path, 30)
    with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(tmp_path / "new")) as new:
        new.executescript("\n".join(old.iterdump()))
    assert sorted(issued + issue(tmp_path / "new", None)) == ALL


def test_the_callers_own_sqlite_error_is_not_taken_for_damage(path):
    with Ledger(path) as ledger, closing(sqlite3.connect(":memory:")) as own:

        def fail():
            with ledger.transaction():
                ledger.claim(["7"])
                own.execute("SELECT * FROM absent")

        with pytest.raises(sqlite3.OperationalError, match="absent"):
            fail()
        assert list(ledger) == []


def in_a_child(work):
    """0 if the work is done, and 2 if it is refused."""
    if not (child := os.fork()):
        status = 1
        try:
            work()
            status = 0
        except UnseenError:
            status = 2
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@needs_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork_it_is_safe_or_refused(path):
    with Ledger(path) as ledger:
        assert in_a_child(lambda: ledger.claim(["1", "2"])) == 0
        with ledger.transaction():
            assert ledger.claim(["2", "3"]) == ["3"]
            assert in_a_child(lambda: ledger.claim(["4"])) == 2
    assert recorded(path) == ["1", "2", "3"]


@pytest.mark.parametrize("amount", [["-n", 10**12], ["--all"]])
def test_more_values_than_memory_holds_are_refused_at_once(path, amount):
    result = run("generate", "-e", r"\d{20}", *amount, "--ledger", path)
    assert (result.status, "limit is 100,000,000" in result.err, recorded(path)) == (2, True, [])
