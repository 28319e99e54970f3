"""New rows keep what no rule states. The examples' own shares are the answer."""

import random
from collections import Counter
from statistics import correlation, mean

import pytest

import unseen

RISKS = {"fixed": 0.2, "freelance": 0.35, "part time": 0.6}


def applicant(rng):
    job = rng.choices([*RISKS, "other"], [60, 25, 14, 1])[0]
    age = rng.randint(18, 70)
    return {
        "job": job,
        "age": age,
        "income": 5 * round(max(100, rng.gauss(40 * age, 500)) / 5),
        "risk": "bad" if rng.random() < RISKS.get(job, 0.5) else "good",
    }


RNG = random.Random(0)
EXAMPLES = [applicant(RNG) for _ in range(1000)]


def bad_share(rows, job):
    return mean(row["risk"] == "bad" for row in rows if row["job"] == job)


def link(rows):
    return correlation([row["age"] for row in rows], [row["income"] for row in rows])


@pytest.mark.parametrize("from_file", [False, True])
def test_shares_and_correlations_are_kept(from_file):
    rows = (
        unseen.learn(EXAMPLES).generate(4000, seed=0)
        if from_file
        else unseen.generate(EXAMPLES, n=4000, seed=0)
    )
    assert bad_share(rows, "part time") - bad_share(rows, "fixed") > 0.25
    assert link(rows) == pytest.approx(link(EXAMPLES), abs=0.06)
    rare = [Counter(row["job"] for row in own)["other"] / len(own) for own in (rows, EXAMPLES)]
    assert 0.5 < rare[0] / rare[1] < 2


def test_new_values_lie_between_those_seen_and_on_their_step():
    seen = {row["income"] for row in EXAMPLES}
    new = {row["income"] for row in unseen.generate(EXAMPLES, n=1000, seed=0)} - seen
    assert len(new) > 20
    assert all(one % 5 == 0 and min(seen) < one < max(seen) for one in new)


def test_replay_does_not_wash_a_correlation_out():
    pool = list(EXAMPLES)
    for seed in range(6):
        pool += (rows := unseen.generate(pool, n=1000, seed=seed))
    assert link(rows) == pytest.approx(link(EXAMPLES), abs=0.06)


def test_a_column_that_is_nearly_always_zero_still_guides_others():
    rng, examples = random.Random(0), []
    for at in range(1500):
        visits = rng.randint(1, 9) if rng.random() < 0.05 else 0
        known = rng.random() < (0.8 if visits else 0.05)
        others = {f"x{n}": rng.randint(1, 500) for n in range(6)}
        examples.append({"id": at, "visits": visits, "known": "yes" if known else "no"} | others)
    rows = unseen.generate(examples, n=4000, seed=0)
    real, new = (
        [row["known"] == "yes" for row in own if row["visits"]] for own in (examples, rows)
    )
    assert abs(sum(new) / len(new) - sum(real) / len(real)) < 0.12
