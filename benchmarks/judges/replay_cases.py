"""Replay as it really happens: output comes back in any order, among new real rows, or saved again by another program.

Each measure sets the last round beside a control that got the same real rows and none of our output.
The judges of `table_cases.py` know only the real words, so privacy is off unless `options` says otherwise.
"""

import io
import json

import pandas as pd

from benchmarks.judges.table_cases import likeness, read, split, verdicts

EXAMPLES, ARRIVING, ROUNDS, COUNT = 400, 25, 8, 1000


def resaved(rows, seed):
    """Sorted, and spelt as pandas spells it: 10.50 becomes 10.5, and 7 beside blanks 7.0."""
    typed = pd.read_csv(
        io.StringIO(rows.to_csv(index=False)),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    return read(io.StringIO(typed.sort_values(list(typed.columns[::-1])).to_csv(index=False)))


WAYS = {
    "shuffled": lambda rows, seed: rows.sample(frac=1, random_state=seed),
    "arriving": lambda rows, seed: rows,
    "resaved": resaved,
}


def measures(table, way, run, options=("--no-private",)):
    """`lost` is the fall in likeness. `variety` and `breadth` are ratios to the control, and 1 is best.

    `variety` counts distinct cells, and `breadth` the other real rows that `guard` passes.
    `changed` has the rules that came or went between the second round and the last. With `arriving`, real rows may do that.
    """
    examples, rest = split(table)
    pool = real = WAYS[way](examples[:EXAMPLES], 0)
    later, rest = examples[EXAMPLES:], WAYS[way](rest[:5000], 0)

    def ask(rows, verb, *args, **given):
        rows.to_csv("pool.csv", index=False)
        done = run(verb, "pool.csv", *options, *args, **given)
        assert done.returncode == 0, done.stderr[-300:]
        return done.stdout

    more = lambda rows, seed: read(io.StringIO(ask(rows, "generate", "-n", COUNT, "--seed", seed)))
    rules = lambda rows: {
        one["rule"] for one in json.loads(ask(rows, "explain", "--json"))["rules"]
    }
    passed = lambda rows: (
        len(
            ask(
                rows,
                "guard",
                lines=rest.sample(min(len(rest), 1000), random_state=0)
                .to_csv(index=False)
                .splitlines(),
            ).splitlines()
        )
        - 1
    )
    for turn in range(ROUNDS):
        arrived = later[turn * ARRIVING : (turn + 1) * ARRIVING if way == "arriving" else 0]
        pool, real = (
            WAYS[way](pd.concat([pool, more(pool, turn), arrived]), turn),
            pd.concat([real, arrived]),
        )
        if not turn:
            second = rules(pool)
    new, control = more(pool, ROUNDS), more(real, ROUNDS)
    alike = lambda rows: likeness(*(own.drop(columns=table.key.split()) for own in (rows, rest)))
    return {
        "valid": verdicts(table, pd.concat([*split(table)]), pool, new).all(axis=1).mean(),
        "lost": alike(control) - alike(new),
        "variety": new.nunique().sum() / control.nunique().sum(),
        "breadth": passed(pool) / passed(real),
        "changed": sorted(second ^ rules(pool)),
    }
