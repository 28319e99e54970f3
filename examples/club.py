"""A small application with logins, for the guide to staging databases.

python club.py DATABASE migrate | run | hash PASSWORD | login PASSWORD
"""

import hashlib
import sqlite3
import sys
from datetime import date, timedelta
from random import Random

from faker import Faker

MIGRATIONS = [
    """create table members (id integer primary key, name text not null,
        email text not null unique, password text not null, joined date not null)""",
    """create table bookings (id integer primary key, member_id integer not null references members,
        day date not null, minutes integer not null, cents integer not null)""",
]


def hashed(password, salt="0" * 16):
    return (
        f"{salt}${hashlib.pbkdf2_hmac('sha256', password.encode(), salt.encode(), 999).hex()[:24]}"
    )


def migrate(database):
    database.execute("create table if not exists schema_migrations (version integer primary key)")
    [(done,)] = database.execute("select count(*) from schema_migrations")
    for version, statement in list(enumerate(MIGRATIONS))[done:]:
        database.execute(statement)
        database.execute("insert into schema_migrations values (?)", [version])


def run(database):
    """A year in production."""
    migrate(database)
    rng, fake = Random(0), Faker()
    fake.seed_instance(0)
    for member in range(1, 201):
        joined = date(2025, 1, 1) + timedelta(rng.randrange(300))
        person = fake.name(), fake.unique.email(), hashed(fake.password(), rng.randbytes(8).hex())
        database.execute(
            "insert into members values (?, ?, ?, ?, ?)", [member, *person, str(joined)]
        )
        for _ in range(3):
            day, minutes = str(joined + timedelta(rng.randrange(60))), 15 * rng.randint(2, 12)
            booking = member, day, minutes, 25 * minutes
            database.execute("insert into bookings values (null, ?, ?, ?, ?)", booking)


def login(database, password):
    """As the first member."""
    [(member, stored)] = database.execute("select id, password from members order by id limit 1")
    if hashed(password, stored.partition("$")[0]) != stored:
        sys.exit("wrong password")
    [(count,)] = database.execute("select count(*) from bookings where member_id = ?", [member])
    print(f"logged in, with {count} bookings")


if __name__ == "__main__":
    path, command, *arguments = sys.argv[1:]
    commands = {"migrate": migrate, "run": run, "login": login}
    commands["hash"] = lambda _, password: print(hashed(password))
    with sqlite3.connect(path) as connection:
        commands[command](connection, *arguments)
