"""Independent answers, and the inputs that several test files share."""

import csv
import itertools
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path

import forked
import pytest

from unseen import Integers

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "unseen"]
XY_PATTERNS = {"x": r"[abc]|x\d+", "y": r"[abc]|y\d+"}
XY = [word for pattern in XY_PATTERNS.values() for word in ("-e", pattern)]

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the real catalogues and cases live in ../shared, which is absent"
)
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and processes")


def trials(quick, full):
    """The seeds or rounds of a random test. The benchmark `properties` runs the `full` count."""
    return range(full if os.environ.get("UNSEEN_ALL_TRIALS") else quick)


def program(script, *arguments):
    """The command for a script in tests/programs."""
    path = ROOT / "tests" / "programs" / f"{script}.py"
    return shlex.join([sys.executable, "-S", str(path), *map(str, arguments)])


def saved(rows, path):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def shared_cases(engine):
    if not (folder := SHARED / "cases").is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="../shared is absent"))]
    sys.path.append(str(folder))
    from schemas import SCHEMAS

    return [pytest.param(one, id=name) for name, one in SCHEMAS.items() if one.engine == engine]


def catalogue_path(name):
    return SHARED / "catalogues" / f"{name}.csv"


@cache
def catalogue_rows(name):
    with catalogue_path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def fits(pattern, text):
    return re.fullmatch(pattern, text, re.ASCII) is not None


def strings(letters, longest):
    """In shortlex order."""
    return [
        "".join(chars)
        for length in range(longest + 1)
        for chars in itertools.product(sorted(letters), repeat=length)
    ]


def take(items, count):
    return list(itertools.islice(items, count))


ATOMS = ["a", "a", "b", "b", "-", ".", "[ab]", "[^a]", r"\w", r"\W", "", "B", r"\n", "ab"]
ANCHORS = ["^", "$", r"\A", r"\Z", r"\b", r"\B"]
COUNTS = ["?", "{2}", "{0,2}", "{1,3}", "{2,3}", "??", "{0}", "{3}"]
ENDLESS_COUNTS = ["*", "+", "{2,}", "*?", "+?"]


def random_pattern(rng, depth=4, counts=COUNTS + ENDLESS_COUNTS):
    def inner():
        return random_pattern(rng, depth - 1, counts)

    roll = rng.random()
    if depth == 0 or roll < 0.08:
        return rng.choice(ANCHORS if rng.random() < 0.15 else ATOMS)
    if roll < 0.38:
        return inner() + inner()
    if roll < 0.6:
        return f"({inner()}|{inner()})"
    if roll < 0.86:
        return f"(?:{inner()}){rng.choice(counts)}"
    if roll < 0.94:
        return f"(?{rng.choice('=!')}{inner()}){inner()}"
    return f"(?{rng.choice(['i', 's', 'm', '-i'])}:{inner()})"


@dataclass(frozen=True)
class Periodic:
    """Integers from 0: those in `head` below 6, and from there on by their remainder mod 6.

    A language that the library knows nothing about, and whose intersections are plain to see.
    """

    head: frozenset
    remainders: frozenset

    @property
    def size(self):
        return float("inf") if self.remainders else len(self.head)

    def __contains__(self, item):
        return item in self.head if item < 6 else item % 6 in self.remainders

    def __iter__(self):
        return filter(self.__contains__, itertools.count() if self.remainders else range(6))

    def __and__(self, other):
        return Periodic(self.head & other.head, self.remainders & other.remainders)

    def __sub__(self, other):
        return Periodic(self.head - other.head, self.remainders - other.remainders)

    @property
    def pattern(self):
        """The same set in unary."""
        options = [f"x{{{number}}}" for number in self.head]
        options += [f"x{{{6 + remainder}}}(x{{6}})*" for remainder in self.remainders]
        return "|".join(options) or "(?!)"


def random_class(rng, most=6, finite=False):
    def subset(sizes):
        return frozenset(rng.sample(range(6), rng.choice(sizes)))

    tails = [0, 1, 2, 3, 4, 5] if finite else [1, 2, 3, 4]
    count = rng.randint(2, most)
    return {f"h{i}": Periodic(subset([2, 3, 4, 5, 6]), subset(tails)) for i in range(count)}


def as_integers(language):
    tails = (Integers.at_least(6 + remainder, step=6) for remainder in language.remainders)
    return reduce(Integers.__or__, tails, Integers(language.head))


def common(languages):
    return Periodic(
        frozenset.intersection(*(language.head for language in languages)),
        frozenset.intersection(*(language.remainders for language in languages)),
    )


def brute_dimension(languages):
    sizes = [
        common(family).size
        for count in range(1, len(languages) + 1)
        for family in itertools.combinations(languages, count)
    ]
    return max((size for size in sizes if size != float("inf")), default=0)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.split("\n")[:-1]


def run(*arguments, stdin="", cwd=None, **options):
    """Further options get a new interpreter. Forked ones share a hash seed and their imports."""
    arguments, stdin = [*map(str, arguments)], stdin if isinstance(stdin, bytes) else stdin.encode()
    if not options and forked.AVAILABLE:
        status, out, err = forked.run(arguments, stdin, cwd, timeout=120)
    else:
        options |= {"input": stdin, "capture_output": True, "cwd": cwd, "timeout": 120}
        done = subprocess.run([*COMMAND, *arguments], **options)
        status, out, err = done.returncode, done.stdout, done.stderr
    assert b"Traceback" not in err
    return Result(status, out.decode(), err.decode())
