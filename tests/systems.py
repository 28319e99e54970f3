"""Each kind of database, as tests make and query one. A server listens only on a socket of its own."""

import itertools
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

import duckdb
import psycopg
import pymysql
import pytest

PASSWORD = "tr0ub4dor"
RUNNING = ExitStack()
"""It is closed when the tests end."""
NUMBERS = itertools.count()
USER = "nobody" if os.geteuid() == 0 else None  # the servers refuse to run as root


def program(name, *places):
    return shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, places)]))


class System:
    needed = ()

    @cached_property
    def folder(self):
        folder = RUNNING.enter_context(tempfile.TemporaryDirectory())
        if USER:
            shutil.chown(folder, USER)
        return folder

    def new(self, *scripts):
        address = self.create(f"d{next(NUMBERS)}")
        for script in scripts:
            self.sql(address, script)
        return address

    def one(self, address, text):
        [(value,)] = self.sql(address, text)
        return value

    def run(self, *command):
        subprocess.run(command, user=USER, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


class Files(System):
    def create(self, name):
        return f"{self.folder}/{name}.{self.extension}"

    def alias(self, address):
        os.link(address, other := self.new())
        return other


class SQLite(Files):
    extension, counter = "db", "integer primary key"

    def sql(self, address, text):
        with closing(sqlite3.connect(address)) as database, database:
            return (
                database.executescript(text) if ";" in text else database.execute(text).fetchall()
            )


class DuckDB(Files):
    extension, counter = "duckdb", "integer primary key default nextval('ids')"

    def sql(self, address, text):
        with duckdb.connect(address) as database:
            start = "create sequence if not exists ids;" * ("nextval('ids')" in text)
            return database.execute(start + text).fetchall()


class Postgres(System):
    initdb = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))
    needed = pytest.mark.skipif(not initdb, reason="needs PostgreSQL's server programs")
    counter = "serial primary key"

    @cached_property
    def server(self):
        def own(name, *arguments):
            self.run(Path(self.initdb).resolve().with_name(name), "-D", "data", *arguments)

        Path(self.folder, "password").write_text(PASSWORD)
        own("initdb", "-U", "ann", "-A", "password", "--pwfile=password", "-E", "UTF8", "-N")
        own("pg_ctl", "start", "-w", "-l", "log", "-o", f"-F -h '' -k {self.folder}")
        RUNNING.callback(own, "pg_ctl", "stop", "-m", "immediate")
        return f"postgresql://ann:{PASSWORD}@/{{}}?host={self.folder}"

    def create(self, name):
        self.sql(self.server.format("postgres"), f"create database {name}")
        return self.server.format(name)

    def alias(self, address):
        return address.replace("postgresql:", "postgres:") + "/.&application_name=other"

    def sql(self, address, text):
        with psycopg.connect(address, autocommit=True) as connection:
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None


class MariaDB(System):
    daemon = program("mariadbd", "/usr/sbin")
    needed = pytest.mark.skipif(not daemon, reason="needs MariaDB's server programs")
    counter = "integer primary key auto_increment"

    @cached_property
    def socket(self):
        socket, options = (
            f"{self.folder}/socket",
            ["--no-defaults", f"--datadir={self.folder}/data"],
        )
        options += [
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
            "--character-set-server=utf8mb4",
        ]
        self.run(
            "mariadb-install-db",
            *options,
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        )
        command = [
            self.daemon,
            *options,
            "--skip-networking",
            f"--socket={socket}",
            "--log-error=log",
        ]
        server = RUNNING.enter_context(
            subprocess.Popen(command, user=USER, stderr=subprocess.DEVNULL)
        )
        RUNNING.callback(server.kill)
        while not Path(socket).exists():
            assert server.poll() is None
            time.sleep(0.05)
        return socket

    def create(self, name):
        self.sql(
            "/mysql?",
            f"create database {name}; create user if not exists ann@localhost identified by '{PASSWORD}'; grant all on {name}.* to ann@localhost",
        )
        return f"mysql://ann:{PASSWORD}@localhost/{name}?unix_socket={self.socket}"

    def alias(self, address):
        return address.replace(f"mysql://ann:{PASSWORD}", "mariadb://root")

    def sql(self, address, text):
        name, many = (
            address.partition("?")[0].rpartition("/")[2],
            pymysql.constants.CLIENT.MULTI_STATEMENTS,
        )
        with pymysql.connect(
            unix_socket=self.socket, user="root", database=name, autocommit=True, client_flag=many
        ) as own:
            (cursor := own.cursor()).execute(text)
            rows = list(cursor.fetchall())
            while cursor.nextset():
                pass
            return rows


SYSTEMS = SQLITE, DUCKDB, POSTGRES, MARIADB = SQLite(), DuckDB(), Postgres(), MariaDB()
EVERY_SYSTEM = [pytest.param(own, marks=own.needed, id=type(own).__name__) for own in SYSTEMS]
