"""The definitions of a PostgreSQL database, as its own pg_dump writes them."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence

from unseen.errors import UnseenError
from unseen.io.extras import required
from unseen.messages import visible

_OPTIONS = "owner privileges comments publications subscriptions security-labels tablespaces"
# Only psql knows \restrict, and only servers from version 17 know transaction_timeout.
_NOT_FOR_US = re.compile(r"^(\\(un)?restrict \w+|SET transaction_timeout = 0;)$", re.MULTILINE)
_WAY_OUT = "Or give the target its tables first, as your migrations do"


def dumped(url: str, section: str, chosen: Sequence[str]) -> str:
    """`chosen` are further options, which say what is wanted."""
    if not (program := shutil.which("pg_dump")):
        raise UnseenError(
            "copying a PostgreSQL schema needs pg_dump: install PostgreSQL's client programs, as "
            f"by apt install postgresql-client. {_WAY_OUT}"
        )
    options = [f"--no-{one}" for one in [*_OPTIONS.split(), "password"]]
    command = [program, f"--section={section}", "--encoding=UTF8", *options, *chosen]
    # Other users can read a process's arguments, but not its environment.
    conninfo = required("psycopg.conninfo", "postgres", "PostgreSQL")
    parts = conninfo.conninfo_to_dict(url)
    secret = {"PGPASSWORD": parts.pop("password")} if "password" in parts else {}
    result = subprocess.run(
        [*command, f"--dbname={conninfo.make_conninfo(**parts)}"],
        env=os.environ | secret,
        capture_output=True,
        check=False,
    )
    if result.returncode:
        cause = " ".join(result.stderr.decode(errors="replace").split())
        raise UnseenError(f"{visible(cause)}. Mend that. {_WAY_OUT}")
    script = _NOT_FOR_US.sub("", result.stdout.decode())
    script = re.sub("^CREATE SCHEMA ", "CREATE SCHEMA IF NOT EXISTS ", script, flags=re.MULTILINE)
    return f"{script}\nRESET ALL"
