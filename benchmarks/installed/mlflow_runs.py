"""MLflow, with SQLAlchemy and Alembic. Its data is made through its own client."""

import os
from importlib.util import find_spec
from random import Random

from faker import Faker

from benchmarks.installed.cases import case

CASE = case(
    "runs metrics params tags",
    "alembic_version",
    {"runs": ["user_id"]},
    {
        "a run's artifacts are under its id": (
            "runs",
            "where artifact_uri not like '%/' || run_uuid || '/artifacts'",
        ),
        "a run's artifacts are under its experiment's": (
            "runs",
            "join experiments e using (experiment_id) where instr(artifact_uri, artifact_location) <> 1",
        ),
        "a run ends after its start": ("runs", "where end_time < start_time"),
        "only a running run has no end": (
            "runs",
            "where (status = 'RUNNING') <> (end_time is null)",
        ),
        "a run's name is a tag": (
            "runs",
            "where not exists (select 1 from tags g where g.run_uuid = t.run_uuid and key = 'mlflow.runName' and value = t.name)",
        ),
        "a run's user is a tag": (
            "runs",
            "where not exists (select 1 from tags g where g.run_uuid = t.run_uuid and key = 'mlflow.user' and value = t.user_id)",
        ),
        "a metric lies within its run": (
            "metrics",
            "join runs r using (run_uuid) where timestamp < start_time or timestamp > end_time",
        ),
        "the latest metric is a metric": (
            "latest_metrics",
            "where not exists (select 1 from metrics m where (m.run_uuid, m.key, m.step, m.value) = (t.run_uuid, t.key, t.step, t.value))",
        ),
        "no metric follows the latest": (
            "metrics",
            "left join latest_metrics l using (run_uuid, key) where l.step is null or t.step > l.step",
        ),
        "a batch size is a whole number": (
            "params",
            "where key = 'batch_size' and value glob '*[^0-9]*'",
        ),
        "the default experiment is there": (
            "experiments",
            "where not exists (select 1 from experiments where experiment_id = 0 and name = 'Default')",
        ),
    },
)


def seed(path):
    if not find_spec("mlflow"):
        return False
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    from mlflow import MlflowClient

    client, rng, fake, now = (
        MlflowClient(f"sqlite:///{path}"),
        Random(0),
        Faker(),
        1_710_000_000_000,
    )
    fake.seed_instance(0)
    users = [fake.user_name() for _ in range(14)]
    names = [fake.unique.slug() for _ in range(22)]
    experiments = [client.create_experiment(name, f"/srv/artifacts/{name}") for name in names]
    for _ in range(150):
        now += rng.randrange(10**8)
        run = client.create_run(
            rng.choice(experiments), now, {"mlflow.user": rng.choice(users)}
        ).info.run_id
        client.log_param(run, "batch_size", rng.choice([16, 32, 64]))
        client.log_param(run, "optimizer", rng.choice(["adam", "sgd"]))
        for step in range(rng.randint(1, 6)):
            now += rng.randrange(10**4, 10**6)
            client.log_metric(run, "loss", round(rng.uniform(1, 2) / (step + 1), 4), now, step)
            client.log_metric(
                run, "accuracy", round(1 - rng.uniform(0.3, 0.6) / (step + 1), 4), now, step
            )
        if status := rng.choice(["FINISHED"] * 6 + ["FAILED", None]):
            client.set_terminated(run, status, now + rng.randrange(10**4))
    return True
