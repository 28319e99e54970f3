"""The rules file of a database. Its top has the learnt rules and the options of `fill`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import tomlkit

from unseen.io import rules_file
from unseen.io.catalogues import RULES_MARK
from unseen.io.databases.snapshot import Snapshot
from unseen.messages import listed, quoted, visible
from unseen.pinned.stated import Mistake
from unseen.private.real_values import RealValues

LISTS = (
    "rules",
    "conditions",
    "where",
    "together",
    "free",
    "link",
    "no_link",
    "skip",
    "copy",
    "mask",
    "keep",
)
_HEAD = """\
# Rules of a database that unseen learnt. Everything above [learnt] can be edited. Rules and
# conditions are SQL after the name of a table, and the other lists are the options of fill.
"""
_FOOT = """
# Do not edit below. It holds the schema, generated rows to start from, and salted hashes of the
# real personal values.
"""


@dataclass
class DatabaseFile:
    stated: dict[str, list[str]]
    learnt_rules: list[str]
    seed_rows: Snapshot
    real: RealValues | None

    def text(self, notes: list[str], descriptions: Mapping[str, str]) -> str:
        schema, rows = self.seed_rows.stored()
        form = {
            "rules": self.learnt_rules,
            "real": self.real and self.real.stored(),
        }
        bottom = {
            "form": rules_file.line(form),
            "schema": rules_file.line(schema),
            "starts": "".join(map(rules_file.line, rows)),
        }
        top = {key: rules_file.texts(self.stated.get(key, []), descriptions) for key in LISTS}
        comments = "".join(f"# {visible(note)}\n" for note in notes)
        head = tomlkit.dumps({RULES_MARK: rules_file.VERSION, "database": True, **top})
        return rules_file.sealed(f"{_HEAD}{head}\n{comments}{_FOOT}", bottom)

    @classmethod
    def parsed(cls, text: str, source: str) -> "DatabaseFile":
        table = rules_file.toml_of(text, source)
        if not table.get("database"):
            raise Mistake(
                "these are the rules of one table; give them with -f, or learn a database"
            )
        for key in table.keys() - {RULES_MARK, "database", "learnt", *LISTS}:
            raise Mistake(f"such a file has {listed(LISTS, 20)}, and not {quoted(key)}", key)
        bottom = rules_file.unsealed(table.get("learnt"))
        form = json.loads(bottom["form"])
        rows = list(map(json.loads, bottom["starts"].splitlines()))
        return cls(
            {key: rules_file.texts_under(key, table) for key in LISTS},
            form["rules"],
            Snapshot.restored(source, json.loads(bottom["schema"]), rows),
            form["real"] and RealValues.restored(form["real"]),
        )
