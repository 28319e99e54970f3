"""Gitea, in Go with XORM, as conda-forge has it. Its data is made through its own API."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import time
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from faker import Faker

from benchmarks.installed.cases import case

SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""
CASE = case(
    "user repository issue comment star",
    "version",
    {"user": ["email", "full_name", "name", "passwd"]},
    {
        "a lower name is the name": ("user", "where lower_name <> lower(name)"),
        "a user has a primary address": (
            "user",
            "where type = 0 and not exists (select 1 from email_address e where e.uid = t.id and e.email = t.email)",
        ),
        "a user counts repositories": (
            "user",
            "where num_repos <> (select count(*) from repository where owner_id = t.id)",
        ),
        "a user counts stars": (
            "user",
            "where num_stars <> (select count(*) from star where uid = t.id)",
        ),
        "a repository names its owner": (
            "repository",
            "left join user u on u.id = owner_id where u.name is not owner_name",
        ),
        "a repository counts issues": (
            "repository",
            "where num_issues <> (select count(*) from issue where repo_id = t.id)",
        ),
        "a repository counts closed issues": (
            "repository",
            "where num_closed_issues <> (select count(*) from issue where repo_id = t.id and is_closed)",
        ),
        "a repository counts stars": (
            "repository",
            "where num_stars <> (select count(*) from star where repo_id = t.id)",
        ),
        "the next number of an issue is free": (
            "issue",
            'left join issue_index x on x.group_id = repo_id where coalesce(max_index, 0) < t."index"',
        ),
        "an issue has its poster": ("issue", "where poster_id not in (select id from user)"),
        "an issue counts comments": (
            "issue",
            "where num_comments <> (select count(*) from comment where issue_id = t.id and type = 0)",
        ),
        "a closed issue has its time": (
            "issue",
            "where is_closed <> (coalesce(closed_unix, 0) > 0)",
        ),
        "a comment follows its issue": (
            "comment",
            "left join issue i on i.id = issue_id where i.id is null or t.created_unix < i.created_unix",
        ),
        "a label is of the issue's repository": (
            "issue_label",
            "left join issue i on i.id = issue_id left join label l on l.id = label_id where l.id is null or i.repo_id is not l.repo_id",
        ),
    },
)


def seed(path):
    if not shutil.which("gitea"):
        return False
    with TemporaryDirectory() as folder:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        Path(folder, "app.ini").write_text(SETTINGS.format(port=port, folder=folder))
        gitea = ["gitea", "-w", folder, "-c", f"{folder}/app.ini"]
        quiet = {"stdout": subprocess.DEVNULL, "env": os.environ | {"HOME": folder}}
        subprocess.run([*gitea, "migrate"], check=True, **quiet)
        boss = "--admin --username boss --password password --email boss@example.com --must-change-password=false"
        subprocess.run([*gitea, "admin", "user", "create", *boss.split()], check=True, **quiet)
        with subprocess.Popen([*gitea, "web"], **quiet) as server:
            try:
                time.sleep(10)
                use(port)
            finally:
                server.terminate()
        with closing(sqlite3.connect(f"{folder}/gitea.db")) as own:
            own.execute("vacuum into ?", [str(path)])
    return True


def use(port):
    rng, fake = Random(0), Faker()
    fake.seed_instance(0)

    def call(method, url, user="boss", **body):
        headers = {
            "Authorization": f"Basic {b64encode(b'boss:password').decode()}",
            "Sudo": user,
            "Content-Type": "application/json",
        }
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request(method, f"/api/v1/{url}", json.dumps(body), headers)
            answer = connection.getresponse()
            assert answer.status < 300, answer.read()
            return json.loads(answer.read() or "{}")

    users = [fake.unique.user_name() for _ in range(35)]
    for user in users:
        call(
            "POST",
            "admin/users",
            username=user,
            email=fake.unique.email(),
            full_name=fake.name(),
            password=fake.password(),
            must_change_password=False,
        )
    for _ in range(40):
        owner, name = rng.choice(users), fake.unique.slug()
        call("POST", "user/repos", owner, name=name, description=fake.bs())
        repo = f"repos/{owner}/{name}"
        labels = [
            call("POST", f"{repo}/labels", owner, name=own, color="#aa3355")["id"]
            for own in rng.sample(["bug", "feature", "docs", "question"], rng.randint(1, 3))
        ]
        for user in rng.sample(users, rng.randint(0, 5)):
            call("PUT", f"user/starred/{owner}/{name}", user)
        for _ in range(rng.randint(0, 8)):
            number = call(
                "POST",
                f"{repo}/issues",
                rng.choice(users),
                title=fake.sentence(5),
                body=fake.paragraph(),
            )["number"]
            if rng.random() < 0.6:
                call("POST", f"{repo}/issues/{number}/labels", owner, labels=[rng.choice(labels)])
            for _ in range(rng.randint(0, 3)):
                call(
                    "POST",
                    f"{repo}/issues/{number}/comments",
                    rng.choice(users),
                    body=fake.sentence(),
                )
            if rng.random() < 0.4:
                call("PATCH", f"{repo}/issues/{number}", owner, state="closed")
