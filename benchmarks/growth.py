"""The same work at ten times the size."""

from ast import literal_eval

from benchmarks import jobs
from benchmarks.jobs import MILLION
from benchmarks.measure import apart, table


def main():
    row = table("work", "at its size", "at ten times", "time", "memory")

    def compare(label, measure):
        (time, memory), (more_time, more_memory) = measure(1), measure(10)
        row(
            label,
            f"{time:.2f} s, {memory:,.0f} MB",
            f"{more_time:.2f} s, {more_memory:,.0f} MB",
            f"{more_time / time:.1f} times",
            f"{more_memory / memory:.1f} times",
        )

    def call(function, name, *rest):
        def measure(scale):
            process = apart(function, name, scale * MILLION, *rest)
            return literal_eval(process.out), process.megabytes

        return measure

    def whole(process):
        return process.seconds, process.megabytes

    for name, order in ("uniprot", "like"), ("UUID", "like"), ("uniprot", "shortlex"):
        compare(f"1,000,000 values, {name}, {order}", call(jobs.generating, name, order))
    compare(
        "10,000,000 values from the command", lambda x: whole(jobs.draining(6 + len(str(x)))[0])
    )
    compare("reading 1,000,000 examples", call(jobs.reading, "uniprot"))
    compare("1,000,000 rounds", lambda x: whole(apart(jobs.stepping, "SafeGenerator", x * MILLION)))
    compare("1,000 more after 1,000,000", lambda x: whole(jobs.topping_up(x * MILLION)[1]))
