"""Shares of a job have no key in common, whatever their seeds and sizes."""

import csv
import uuid
from random import Random

import pandas as pd
import pytest
from dask.distributed import Client
from support import ROOT, run

import unseen
import unseen.dask
from unseen import UnseenError


def examples(name):
    with (ROOT / "examples" / name).open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def tickets():
    """Its seats and codes are so few that parts would surely meet."""
    rng = Random(0)
    seats, codes = rng.sample(range(1000, 9999), 400), rng.sample(range(16**3), 400)
    return [
        {
            "id": at + 1,
            "seat": f"S-{seat}",
            "code": f"T{code:03X}Q",
            "token": str(uuid.UUID(int=rng.getrandbits(128), version=4)),
            "count": (count := rng.randint(1, 9)),
            "cents": 450 * count,
            "note": rng.choice([None, 1, 2]),
        }
        for at, (seat, code) in enumerate(zip(seats, codes, strict=True))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("dropped", ["", "id"])
@pytest.mark.parametrize("is_saved", [False, True])
def test_no_key_of_rows_is_shared(tickets, dropped, is_saved):
    real = [{name: cell for name, cell in row.items() if name != dropped} for row in tickets]
    rules = is_saved and unseen.learn(real, private=False)

    def share(number):
        given = {"n": 100 + 50 * number, "seed": number // 2, "part": (number, 4)}
        return rules.generate(**given) if rules else unseen.generate(real, private=False, **given)

    rows = [*real, *(row for number in (1, 2, 3, 4) for row in share(number))]
    for key in {"id", "seat", "code", "token"} - {dropped}:
        assert len({row[key] for row in rows}) == 400 + 900, key
    assert all(row["cents"] == 450 * row["count"] for row in rows)
    assert unseen.explain(rows, private=False).replayed > 800


def test_no_group_is_shared():
    real = examples("statement.csv")
    shares = [unseen.generate(real, n=300, seed=0, part=f"{number}/3") for number in (1, 2, 3)]
    accounts = [{row["account"] for row in own} for own in [real, *shares]]
    assert min(map(len, shares)) > 280
    assert len(set().union(*accounts)) == sum(map(len, accounts))


@pytest.mark.parametrize("source", [["-e", r"[A-F]\d\d"], [ROOT / "examples" / "ids.txt"]])
def test_no_value_is_shared(source):
    shares = [
        run("generate", *source, "-n", 150, "--seed", 0, "--part", f"{at}/3") for at in (1, 2, 3)
    ]
    assert len({line for own in shares for line in own.lines}) == 450


def test_the_parts_of_a_finite_set_are_all_of_it():
    shares = [run("generate", "-e", r"\d{3}", "--all", "--part", f"{at}/2").lines for at in (1, 2)]
    assert sorted(shares[0] + shares[1]) == [f"{at:03}" for at in range(1000)]
    assert run("generate", "-e", r"\d{3}", "-n", 700, "--part", "1/2").status == 1


@pytest.mark.parametrize("part", ["0/2", "3/2", "2", "a/b", "1/1001", (1, 2, 3)])
def test_a_part_that_is_none_is_refused(part):
    with pytest.raises(UnseenError, match="a part is one of 1/N to N/N"):
        unseen.generate(["A1", "A5"], part=part)


@pytest.mark.slow
@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_a_frame_is_made_on_a_local_cluster(tickets):
    lazy = unseen.dask.frame(unseen.learn(pd.DataFrame(tickets), private=False), 1001, 4, seed=0)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        made, again = lazy.compute(), lazy.partitions[1].compute()
    assert (lazy.npartitions, made.dtypes.equals(lazy.dtypes)) == (4, True)
    assert made[["id", "seat", "code"]].nunique().tolist() == [1001] * 3
    assert (made["cents"] == 450 * made["count"]).all()
    assert again.equals(made.iloc[251:501])
