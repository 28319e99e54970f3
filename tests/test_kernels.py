"""Each kernel in C gives just what its twin in NumPy does, and refuses arrays that are wrong."""

import subprocess
import sys
from random import Random

import numpy as np
import pytest
from support import ROOT

from unseen import compiled, kernels
from unseen.kernels import Growth

C = compiled.kernels
pytestmark = pytest.mark.skipif(not C, reason="needs the extension in C")
SEEDS = pytest.mark.parametrize("seed", range(25))
ODD = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e300]


@pytest.fixture
def alike(monkeypatch):
    def compare(kernel, *arguments):
        results = []
        for module in C, None:
            monkeypatch.setattr(compiled, "kernels", module)
            found = kernel(*arguments)
            results.append(
                [own.tobytes() for own in (found if isinstance(found, tuple) else [found])]
            )
        assert results[0] == results[1]
        return found

    return compare


def numbers(rng, *shape):
    values = rng.normal(size=shape).round(rng.integers(3))
    return np.where(rng.random(shape) < 0.05, rng.choice(ODD, shape), values)


@SEEDS
def test_trees_grow_and_are_walked_alike(alike, seed):
    rng = np.random.default_rng(seed)
    height, width, kinds = rng.integers(1, 300), rng.integers(1, 6), rng.choice([1, 1, 2, 11])
    features, classes = numbers(rng, height, width), rng.integers(kinds, size=height)
    values = rng.normal(size=height) + (features[:, 0] > 0) if kinds == 1 else np.ones(height)
    samples = rng.integers(height, size=(rng.integers(1, 5), height))
    words = rng.random(width) < 0.5 if seed % 2 else None
    growth = Growth(*map(int, rng.integers(1, [25, 9, 4, 17, 99])))
    thresholds = np.sort(rng.random(width - 1))
    nodes = alike(kernels.grow, features, values, classes, samples, thresholds, words, growth)
    rows, trees = rng.integers(50, size=203), rng.integers(len(samples), size=203)
    ends = alike(kernels.leaves, nodes, list(numbers(rng, width, 50)), rows, trees)
    assert (nodes.children[ends] == ends).all()


@SEEDS
def test_cells_are_hashed_alike(alike, seed):
    rng, parts = Random(seed), [*"0123456789...ee--+ nft<\\\0/:é\n", "123456789", "true"]
    cells = [
        "".join(rng.choices(parts[: rng.choice([18, 99])], k=rng.randrange(9))) for _ in range(3000)
    ]
    data = "".join(f"{cell}\x1e" for cell in cells).encode()
    alike(kernels.cell_hashes, data, b"\x1e", b" -/:\n", b"0.+\0")


@SEEDS
def test_codes_hashes_and_counts_are_alike(alike, seed):
    rng = np.random.default_rng(seed)
    values, axis = numbers(rng, 500), np.unique(numbers(rng, seed * 2))
    alike(kernels.codes, axis[axis == axis], values)
    alike(kernels.row_hashes, list(numbers(rng, 3, seed)))
    bits = np.packbits(rng.random((200, 8 * (1 + seed))) < rng.random(), axis=1)
    alike(kernels.before_real, bits, rng.permutation(200)[: seed * 8], rng.random(200) < 0.2)


def walk(rows=(0,), trees=(0,), features=(0,), highs=(-np.inf,), children=(0,)):
    nodes = np.array(features), np.full(len(highs), -np.inf), np.array(highs), np.array(children)
    return C.leaves((np.zeros(2),), np.array(rows), np.array(trees), *nodes, np.zeros(1, int))


def grow(classes=(0, 0), samples=(0, 1), room=4, tries=2):
    given = np.zeros(2), np.zeros(2), np.array(classes), np.array(samples), np.zeros(0), None
    nodes = tuple(np.zeros(room, kind) for kind in (int, float, float, int, float, float))
    return C.grow(*given, (1, 1, tries, 2, 1, 9, 0), nodes)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: walk(rows=[2]), IndexError),
        (lambda: walk(rows=[-1]), IndexError),
        (lambda: walk(trees=[1]), IndexError),
        (lambda: walk(features=[1]), IndexError),
        (lambda: walk(highs=[1.0]), IndexError),
        (lambda: walk(rows=[0, 1]), ValueError),
        (lambda: walk(rows=[0.0]), TypeError),
        (lambda: grow(classes=[0, 1]), IndexError),
        (lambda: grow(samples=[0, 2]), IndexError),
        (lambda: grow(room=3), ValueError),
        (lambda: grow(tries=10**6), ValueError),
        (lambda: C.codes(np.zeros(4)[::2], np.zeros(1), np.zeros(1, int)), ValueError),
        (lambda: C.row_hashes(np.zeros(1, np.float32), np.zeros(1, np.uint64)), TypeError),
        (
            lambda: C.before_real(b"a", np.array([1]), np.ones(1, bool), np.zeros(8, int)),
            IndexError,
        ),
        (
            lambda: C.cell_hashes(
                b"a|b|", 124, bytes(256), np.zeros(1, np.uint64), np.zeros(1, bool)
            ),
            ValueError,
        ),
    ],
)
def test_wrong_arrays_are_refused(call, error):
    assert (walk(), grow()) == (0, 1)
    with pytest.raises(error):
        call()


@pytest.mark.slow
def test_the_command_gives_the_same_rows_either_way(monkeypatch):
    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "unseen", *arguments], capture_output=True, check=True
        ).stdout

    job = "generate", ROOT / "examples" / "payments.csv", "-n", "4000", "--seed", "3"
    rows = run(*job)
    assert run("--version").endswith(b"in C\n")
    monkeypatch.setenv("UNSEEN_NO_C", "1")
    assert run("--version").endswith(b"in NumPy\n")
    assert run(*job) == rows
