"""Large and awkward catalogues, each through the command."""

import json
import re
import string
import warnings
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from rstr.xeger import Xeger

import unseen
from benchmarks.measure import CATALOGUES, command, distinct_patterns, rows_of, table

AWS = CATALOGUES / "aws.csv"
SAMPLE = 200
AWKWARD = r"^\w{3,15}[-_]\w[\w.-]{3,128}$"
INFIXES = ["ab", "cd", "ef", "gh", "ij", "kl", "mn", "op"]


def examples_of(language):
    """From rstr, whose values are long and varied. Where it errs, our shortest fill in."""
    sampler, drawn = Xeger(Random(0)), []
    for _ in range(20):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            drawn.append(sampler.xeger(str(language)))
    values = [*filter(language.__contains__, drawn), *islice(language.sample(0), 3)]
    return list(dict.fromkeys(values))[:3]


def aws(row):
    with warnings.catch_warnings(action="ignore"):
        formats = unseen.load_catalogue(AWS, skip_unsupported=True)
    runs, failures = [], 0
    for name in Random(0).sample(list(formats), SAMPLE):
        examples = "".join(f"{value}\n" for value in examples_of(formats[name]))
        options = ["generate", "-", "--raw", "-f", AWS, "--skip-unsupported", "--seed", 0]
        run = command(*options, "-n", 100, stdin=examples, statuses=(0, 1, 2))
        runs.append(run)
        if run.status == 1:
            runs.append(run := command(*options, "--all", stdin=examples, statuses=(0, 2)))
        with warnings.catch_warnings(action="ignore"):
            pattern = re.compile(str(formats[name]), re.ASCII)
        failures += run.status != 0 or not all(map(pattern.fullmatch, run.out.split("\n")[:-1]))
    times, memory = [run.seconds for run in runs], max(run.megabytes for run in runs)
    row("AWS: formats skipped", len(formats.skipped))
    row(
        f"AWS: 100 values from 3 examples, for {SAMPLE} formats",
        f"{failures} refused or invalid; median {median(times):.2f} s, "
        f"longest {max(times):.2f} s, {memory:.0f} MB",
    )


def awkward(row):
    cases = [
        *(
            (job, pattern, "", (0,))
            for pattern in (AWKWARD, ".{1,4096}")
            for job in ("generate", "explain")
        ),
        ("generate", ".{1,100000}", "", (0,)),
        ("generate", "[ab]*a[ab]{30}", "", (0, 2)),
        ("generate", "(a+)+b", "a" * 10_000, (2,)),
    ]
    for job, pattern, example, expected in cases:
        source = ["-"] if example else []
        run = command(job, *source, "-e", pattern, stdin=example, statuses=expected)
        label = f"`{job}` on `{pattern}`" + (", given 10,000 `a`" if example else "")
        outcome = "works" if run.status == 0 else "no candidate" if example else "refused"
        row(label, f"{outcome}; {run.cost}")


def varied(pattern, shift):
    """Another format of the same build: its capitals move along the alphabet, and counts grow."""
    letters = string.ascii_uppercase

    def changed(token):
        if token["count"]:
            return re.sub(r"\d+", lambda number: str(int(number[0]) + shift), token[0])
        return letters[(letters.index(token[0]) + shift) % 26] if token["capital"] else token[0]

    kept = r"\\.|\[(?:\\.|[^]])*\]|\(\?P?<\w+>"
    return re.sub(rf"{kept}|(?P<count>\{{[\d,]+\}})|(?P<capital>[A-Z])", changed, pattern)


def analyses(row):
    patterns = distinct_patterns()
    postal = [line["pattern"] for line in rows_of(CATALOGUES / "postal_codes.csv")]
    cases = {
        "Bioregistry and the postal codes": patterns + postal,
        "Bioregistry in 3 variations": [varied(one, k) for k in range(3) for one in patterns],
        # Six have 43,145 product states and 15,827 atoms, where one has 6,259 and 1,275.
        "Bioregistry in 6 variations": [varied(one, k) for k in range(6) for one in patterns],
        "Bioregistry and 8 like `.*ab.*`": patterns + [f".*{infix}.*" for infix in INFIXES],
    }
    with TemporaryDirectory() as folder:
        path = Path(folder, "formats.json")
        for label, formats in cases.items():
            path.write_text(json.dumps({pattern: pattern for pattern in formats}))
            run = command("analyze", "-f", path, "--json", statuses=(0, 1))
            answer = json.loads(run.out)
            row(
                f"`analyze` on {label}, {answer['formats']:,} patterns",
                f"{'exact' if answer['exact'] else 'a lower bound'}; {run.cost}",
            )
    run = command("analyze", "-f", AWS, "--skip-unsupported", "--json", statuses=(0, 1))
    answer = json.loads(run.out)
    kind = "exact" if answer["exact"] else "a lower bound"
    measured = f"{kind}, of {len(answer['dimension']):,} digits; {run.cost}"
    row("`analyze` on AWS", measured)


def main():
    row = table("work", "measured")
    for part in awkward, analyses, aws:
        part(row)
