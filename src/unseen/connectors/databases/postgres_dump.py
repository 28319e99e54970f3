"""The definitions of a PostgreSQL database, as its own pg_dump writes them."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from unseen.connectors.databases.store import without_credentials
from unseen.connectors.extras import required
from unseen.errors import UnseenError
from unseen.messages import visible

_OPTIONS = "owner privileges comments publications subscriptions security-labels tablespaces"
# Only psql knows \restrict, and only servers from version 17 know transaction_timeout.
_NOT_FOR_US = re.compile(r"^(\\(un)?restrict \w+|SET transaction_timeout = 0;)$", re.MULTILINE)
# A user mapping is a login to another server, and nothing else.
_USER_MAPPING = re.compile(r"^CREATE USER MAPPING (?:'[^']*'|\"[^\"]*\"|[^;'\"])*;", re.MULTILINE)
_SECRET = re.compile("password|secret|^scram_.*_key")
_WAY_OUT = "Or give the target its tables first, as your migrations do"


def dumped(url: str, section: str, chosen: Sequence[str]) -> str:
    """`chosen` are further options, which say what is wanted."""
    if not (program := shutil.which("pg_dump")):
        raise UnseenError(
            "copying a PostgreSQL schema needs pg_dump: install PostgreSQL's client programs, as "
            f"by apt install postgresql-client. {_WAY_OUT}"
        )
    options = [f"--no-{option}" for option in [*_OPTIONS.split(), "password"]]
    # Without --schema-only it would read the sequences, which a reader of tables may not.
    options += "--schema-only", f"--section={section}", "--encoding=UTF8"
    with _connection(url) as (address, secrets):
        result = subprocess.run(
            [program, *options, *chosen, f"--dbname={address}"],
            env=os.environ | secrets,
            capture_output=True,
            check=False,
        )
    if result.returncode:
        cause = " ".join(result.stderr.decode(errors="replace").split())
        raise UnseenError(f"{visible(cause)}. Mend that. {_WAY_OUT}")
    script = _NOT_FOR_US.sub("", result.stdout.decode())
    script = without_credentials(_USER_MAPPING.sub("", script))
    script = re.sub("^CREATE SCHEMA ", "CREATE SCHEMA IF NOT EXISTS ", script, flags=re.MULTILINE)
    return f"{script}\nRESET ALL"


@contextmanager
def _connection(url: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The address without its secrets, and the environment that passes those.

    Other users can read a process's arguments, but not its environment or a private file.
    """
    conninfo = required("psycopg.conninfo", "postgres", "PostgreSQL")
    parts = conninfo.conninfo_to_dict(url)
    environment = {"PGPASSWORD": parts.pop("password")} if "password" in parts else {}
    # No variable can hold these, so they go into a service file.
    secrets = {key: parts.pop(key) for key in list(parts) if _SECRET.search(key)}
    if secrets and (parts.get("service") or os.environ.get("PGSERVICE")):
        raise UnseenError(f"move {min(secrets)} from the URL into your service file. {_WAY_OUT}")
    with TemporaryDirectory() as folder:
        if secrets:
            lines = ["[unseen]", *(f"{key}={value}" for key, value in secrets.items()), ""]
            (file := Path(folder, "services")).write_text("\n".join(lines), "utf-8")
            environment |= {"PGSERVICEFILE": str(file), "PGSERVICE": "unseen"}
        yield conninfo.make_conninfo(**parts), environment
