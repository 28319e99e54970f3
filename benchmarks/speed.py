"""Speed, as ratios to peers."""

from ast import literal_eval
from statistics import geometric_mean, median_low

from benchmarks import jobs, peers
from benchmarks.jobs import MILLION
from benchmarks.measure import (
    BIOREGISTRY,
    apart,
    command,
    finish,
    median_run,
    start,
    table,
)


def best(function, *arguments):
    """Of three, as for the peers."""
    return min(literal_eval(apart(function, *arguments).out) for _ in range(3))


def measure_rates():
    row = table(
        "thousands a second",
        "random",
        "automata-lib",
        "exrex",
        "rstr",
        "shortlex",
        "exrex in order",
    )
    rates = {}
    for name, (pattern, _) in jobs.formats().items():
        length = median_low(map(len, jobs.values(name, MILLION)))
        rates[name] = {
            "random": MILLION / best(jobs.generating, name, MILLION, "like"),
            **peers.random_rates(pattern, length),
            "shortlex": MILLION / best(jobs.generating, name, MILLION, "shortlex"),
            "exrex in order": peers.ordered_rate(pattern, MILLION),
        }
        row(name, *(f"{rate / 1000:,.0f}" for rate in rates[name].values()))
    means = {key: geometric_mean(one[key] for one in rates.values()) for key in rates[name]}
    row("geometric mean", *(f"{rate / 1000:,.0f}" for rate in means.values()))
    return rates, means


def main():
    rates, means = measure_rates()
    row = table("work", "measured")

    peer = max(["automata-lib", "exrex", "rstr"], key=means.get)
    ratio = means["random"] / means[peer]
    row("1,000,000 random values", f"{ratio:.0f} times {peer}")
    ratio = means["shortlex"] / means["exrex in order"]
    row("the same in shortlex order", f"{ratio:.1f} times exrex")

    whole, first, last = jobs.draining(7)
    row(
        r"all of `\d{7}` from the command",
        f"last million {last / first:.2f} times the first; {whole.cost}",
    )
    for name in "7 digits", "uniprot", "doi":
        ours = best(jobs.reading, name, MILLION)
        ratio = peers.matching(jobs.values(name, MILLION)) / ours
        measured = f"{ratio:.1f} times as fast as re2; {ours:.2f} s"
        row(f"reading 1,000,000 examples, {name}", measured)
    for kind in "SafeGenerator", "BurnIn":
        early, late = literal_eval(apart(jobs.stepping, kind, MILLION).out)
        ratio = 1 / max(early, late) / rates["uniprot"]["automata-lib"]
        row(
            f"`{kind}.step`",
            f"round 1,000,000 costs {late / early:.2f} times round 10,000; "
            f"{ratio:.0f} times as fast as `random_word`",
        )

    ours = median_run(lambda: command("analyze", "-f", BIOREGISTRY))
    ratio = ours.seconds / peers.compiling()
    measured = f"{ratio:.2f} times interegular's compiling; {ours.cost}"
    row("`analyze` on Bioregistry, whole process", measured)
    ours = median_run(lambda: command("generate", "-", "-f", BIOREGISTRY, stdin="Q8WZ42\n"))
    row("`generate -n 10` on it, whole process", ours.cost)
    imports = finish(start("-X", "importtime", "-m", "unseen", "--help")).err
    heavy = [name for name in ("numpy", "matplotlib") if name in imports]
    loads = f"loads {' and '.join(heavy) or 'neither NumPy nor Matplotlib'}"
    row("`--help`", loads)
    for label, seed in ("no seed", []), ("the same seed", ["--seed", 0]):
        empty, full = jobs.topping_up(MILLION, *seed)
        ratio = full.seconds / empty.seconds
        measured = f"{ratio:.2f} times an empty ledger, whole process; {full.cost}"
        row(f"1,000 more after 1,000,000, {label}", measured)
    return rates
