"""What the applications share."""

import random
from datetime import datetime, timedelta

from faker import Faker

START = datetime(2023, 1, 1)


class Seeding:
    def __init__(self, database, schema):
        self.database, self.rng, self.faker = database, random.Random(0), Faker()
        self.faker.seed_instance(0)
        database.executescript(schema)

    def add(self, table, *cells):
        cells = [str(one) if isinstance(one, datetime) else one for one in cells]
        return self.database.execute(
            f"insert into {table} values (null{', ?' * len(cells)})", cells
        ).lastrowid

    def after(self, moment, days):
        return moment + timedelta(seconds=self.rng.randint(60, 86_400 * days))


def case(growing, fixed, personal, checks):
    named = {
        name: {"table": query.split()[3], "offenders": query} for name, query in checks.items()
    }
    return {
        "engine": "sqlite",
        "growing": growing.split(),
        "fixed": fixed.split(),
        "personal": personal,
        "checks": named,
    }
