"""Applications in the manner of some frameworks. All are model-written, with invented people.

Each module has `seed(database)` and a `CASE`, whose checks are queries for the rows that break them.
"""

NAMES = [
    "rails",
    "laravel",
    "prisma",
    "spring",
    "entity_framework",
    "phoenix",
    "sequelize",
    "flask",
]
