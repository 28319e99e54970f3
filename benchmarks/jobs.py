"""Our side of each comparison, at any size. These import no peer, so their memory is ours alone."""

import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import unseen
from benchmarks.measure import BIOREGISTRY, command, finish, median_run, rows_of, start, timed

MILLION = 1_000_000
WINDOW = 50_000  # rounds; values are drawn in batches, so a window must hold a few


def formats():
    """Each pattern by name, with the one example that it gets."""
    rows = {row["name"]: row for row in rows_of(BIOREGISTRY)}
    real = ["uniprot", "doi", "ec", "refseq", "ensembl"]
    return {
        "7 digits": (r"\d{7}", "0032571"),
        "CHEMBL": (r"CHEMBL\d+", "CHEMBL4303805"),
        **{name: (rows[name]["pattern"], rows[name]["examples"].split("|")[0]) for name in real},
        "UUID": (
            r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
            "0f8fad5b-d9cb-469f-a165-70867728950e",
        ),
    }


def values(name, count, order="like"):
    pattern, example = formats()[name]
    return unseen.generate([example], unseen.Catalogue({name: pattern}), count, seed=0, order=order)


def generating(name, count, order):
    """The seconds, from the pattern's text to the list, in a new process. NumPy is loaded first."""
    __import__("numpy.random")
    pattern, example = formats()[name]
    seconds, made = timed(
        lambda: unseen.generate(
            [example], unseen.Catalogue({name: pattern}), count, seed=0, order=order
        )
    )
    sample = made[:: count // 10_000]
    assert len(made) == count
    assert all(re.fullmatch(pattern, value, re.ASCII) for value in sample)
    assert count > MILLION or len(set(made)) == count
    return seconds


def reading(name, count):
    examples = values(name, count)
    seconds, names = timed(lambda: unseen.load_catalogue(BIOREGISTRY).candidates(examples))
    assert names
    return seconds


def stepping(kind, rounds):
    """The seconds a round, from round 10,000 on and up to the last round."""
    catalogue = unseen.load_catalogue(BIOREGISTRY)
    if kind == "SafeGenerator":
        generator = unseen.SafeGenerator(catalogue, seed=0)
    else:
        generator = unseen.BurnIn(unseen.ClosureGenerator(catalogue, seed=0), threshold=2)
    generator.step("Q8WZ42")
    value, costs = "P12345", []
    for count in 10_000, WINDOW, rounds - 10_000 - 2 * WINDOW, WINDOW:
        begun = time.perf_counter()
        for _ in range(count):
            value = generator.step(value)
        costs.append((time.perf_counter() - begun) / count)
    assert value != "Q8WZ42"
    return costs[1], costs[3]


def draining(digits):
    """The whole process, and the seconds for its first million values and for its last."""
    child = start("-m", "unseen", "generate", "-e", rf"\d{{{digits}}}", "--all", "--seed", 0)
    size, marks = 0, []
    while chunk := child.stdout.read(1 << 20):
        size += len(chunk)
        if size >= len(marks) * MILLION * (digits + 1):
            marks.append(time.perf_counter())
    assert size == 10**digits * (digits + 1)
    return finish(child), marks[1] - marks[0], marks[-1] - marks[-2]


def topping_up(held, *seed):
    """The command for 1,000 values, with an empty ledger and with one that holds so many."""
    with TemporaryDirectory() as folder:
        empty, full = Path(folder, "empty.db"), Path(folder, "full.db")

        def issue(count, ledger):
            empty.unlink(missing_ok=True)
            return command("generate", "-e", r"ID-\d{9}", "-n", count, "--ledger", ledger, *seed)

        issue(held, full)
        return median_run(lambda: issue(1000, empty)), median_run(lambda: issue(1000, full))
