"""The text of a rules file: TOML whose top is for people, and whose `[learnt]` table is not.

Values, a table, a grouped table and a database all have this one form.
"""

import base64
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from unseen.errors import UnseenError, syntax_error
from unseen.messages import listed, quoted, visible
from unseen.model.files.encoders import Json
from unseen.model.files.stated import Mistake, Stated
from unseen.model.fingerprints import Fingerprints
from unseen.options import Options

MARK, VERSION = "unseen_rules", 3
# The lists at the top, as a file calls them. Those of a database are there even if they are empty.
_OF_A_TABLE = "rules", "conditions", "where", "audited", "mask", "keys", "together"
_OF_A_DATABASE = (
    *("rules", "conditions", "where", "together", "free"),
    *("link", "no_link", "skip", "copy", "keep_rows", "mask", "keep"),
)
_LINE = 96  # characters
_HEAD = """\
# Rules that unseen learnt. Everything above [learnt] can be edited: change, add or delete an entry.
# Rules and conditions are SQL, and an equality computes its column.
"""
_FOOT = """
# Do not edit below. It holds the formats and the rules as they were learnt, generated examples to
# start from, and salted hashes that keep new keys apart from real ones.
"""


@dataclass
class RulesFile:
    learnt: Stated
    """The top as it was written."""
    stated: Stated
    """The top as it is now."""
    seed_rows: list[Any]
    form: Json
    """How the examples were written and typed, or the schema of their database."""
    real: Fingerprints = field(default_factory=lambda: Fingerprints(b""))
    rulebooks: list[Json] = field(default_factory=list)
    """That of a table, or one for each layout of single values."""
    related: Json | None = None
    """The rules of related tables, or those between the rows of a grouped table."""
    version_1: Json | None = None
    """For such a file, which has no rulebooks, the notes that it stores beside its top."""

    @property
    def is_database(self) -> bool:
        return "schema of tables" in self.form


def text_of(file: RulesFile, descriptions: Mapping[str, str], notes: Sequence[str]) -> str:
    """`descriptions` are comments on the rules, and `notes` on the data."""
    stored = _stored_top(file.stated)
    top: Json = {MARK: VERSION} | ({"database": True} if file.is_database else {})
    for key in _OF_A_DATABASE if file.is_database else _OF_A_TABLE:
        if stored[key] or file.is_database or key in ("rules", "conditions"):
            is_nested = key in ("keys", "together")
            top[key] = _list(stored[key]) if is_nested else _texts(stored[key], descriptions)
    top |= {} if stored["group"] is None else {"group": stored["group"]}
    fields = {
        name: {
            key: _list(value) if isinstance(value, list) else value for key, value in entry.items()
        }
        for name, entry in stored["fields"].items()
    }
    comments = "".join(f"# {visible(note)}\n" for note in notes)
    fields_text = "" if file.is_database else "\n" + tomlkit.dumps({"fields": fields})
    bottom = {
        "stated": as_json(_stored_top(file.learnt)),
        "form": as_json(file.form),
        "rulebooks": "".join(map(as_json, file.rulebooks)),
        "related": as_json(file.related),
        "starts": "".join(map(as_json, file.seed_rows)),
        "salt": base64.encodebytes(file.real.salt).decode(),
        "hashes": base64.encodebytes(file.real.packed).decode(),
    }
    return _sealed(f"{_HEAD}{tomlkit.dumps(top)}\n{comments}{fields_text}{_FOOT}", bottom)


def parsed(text: str, source: str) -> RulesFile:
    table = _toml(text, source)
    stated, bottom = _checked_top(table), _unsealed(table.get("learnt"))
    seed_rows = list(map(json.loads, bottom["starts"].splitlines()))
    form = json.loads(bottom["form"])
    if "schema" in bottom:  # a database in version 2, which stored no more of its top than this
        learnt, schema = Stated(rules=form["rules"]), json.loads(bottom["schema"])
        file = RulesFile(learnt, stated, seed_rows, {"schema of tables": schema})
        file.form["personal"] = form["real"]
    else:
        top = json.loads(bottom["stated"])
        file = RulesFile(
            _restored_top(top),
            stated,
            seed_rows,
            form,
            Fingerprints(*(base64.decodebytes(bottom[key].encode()) for key in ("salt", "hashes"))),
            list(map(json.loads, bottom.get("rulebooks", "").splitlines())),
            json.loads(bottom.get("related", "null")),
            None if "rulebooks" in bottom else top,
        )
    if file.is_database != bool(table.get("database")):
        raise Mistake("the line database = true is for the rules of a database alone", "database")
    return file


def is_edited(text: str) -> bool | None:
    """None where that cannot be told. Raises an error if it is no rules file."""
    bottom = _unsealed(_toml(text, "").get("learnt"))
    if "top" in bottom:
        return bool(bottom["top"].strip() != top_checksum(text))
    file = parsed(text, "")  # the first files have no checksum of their top
    return None if file.is_database else file.learnt != file.stated


def top_checksum(text: str) -> str:
    return _checksum({"top": text.rpartition("[learnt]\nchecksum")[0]})


def located(mistake: Mistake, text: str, source: str) -> UnseenError:
    start = 0
    for clue in mistake.clues:
        variants = "|".join(map(re.escape, {clue, json.dumps(clue, ensure_ascii=False)[1:-1]}))
        # A field's name is looked for in its heading, and all else outside comments.
        before = (
            r"\[fields\.[\"']?"
            if clue is mistake.clues[0] and len(mistake.clues) > 1
            else r"[^#\n]*?"
        )
        found = re.compile(rf"^ *{before}(?<!\w)(?:{variants})(?!\w)", re.MULTILINE).search(
            text, start
        )
        start = found.start() if found else start
    line = f", line {text.count(chr(10), 0, start) + 1}" if start else ""
    return UnseenError(f"{source}{line}: {mistake}")


def _toml(text: str, source: str) -> Json:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise syntax_error(source, "TOML", error, text) from None
    version = table.get(MARK)
    if type(version) is not int or version < 1:
        raise Mistake(f"a rules file begins with {MARK} = {VERSION}", MARK)
    if version > VERSION:
        raise Mistake(
            f"its format is version {version}, and this unseen reads up to {VERSION}; upgrade it",
            MARK,
        )
    return table


def _checked_top(table: Json) -> Stated:
    is_database = bool(table.get("database"))
    lists = _OF_A_DATABASE if is_database else _OF_A_TABLE
    known = [*lists, *([] if is_database else ["group", "fields"]), "learnt"]
    for key in table.keys() - {MARK, "database", *known}:
        raise Mistake(f"such a rules file has {listed(known, 20)}, and not {quoted(key)}", key)
    for key in lists:
        given = table.setdefault(key, [])
        if key not in ("keys", "together"):
            if not _are_texts(given):
                raise Mistake(f'{key} must be a list of texts, as ["..."]', key)
        elif is_database and _are_texts(given):  # as the option has them
            table[key] = list(map(list, Options(together=given).together))
        elif not isinstance(given, list) or not all(names and _are_texts(names) for names in given):
            raise Mistake(f'{key} must be a list of lists of columns, as [["a"], ["b", "c"]]', key)
    fields = table.get("fields", {})
    if not isinstance(fields, dict) or not all(
        isinstance(field, dict) for field in fields.values()
    ):
        raise Mistake("each of the fields is a table, as [fields.name]", "fields")
    if not isinstance(table.get("group"), str | None):
        raise Mistake("group must be the name of a column", "group")
    return _restored_top(table)


def _are_texts(given: Any) -> bool:
    return isinstance(given, list) and all(isinstance(value, str) for value in given)


def _stored_top(stated: Stated) -> dict[str, Any]:
    return {
        "rules": stated.rules,
        "conditions": stated.conditions,
        "fields": stated.fields,
        "where": stated.where,
        "audited": stated.audited,
        "keys": stated.keys,
        "together": stated.together,
        "mask": stated.mask,
        "group": stated.group,
        "free": stated.free,
        "link": stated.link,
        "no_link": stated.no_link,
        "skip": stated.skip,
        "copy": stated.copy,
        "keep_rows": stated.keep_rows,
        "keep": stated.keep,
    }


def _restored_top(top: Mapping[str, Any]) -> Stated:
    return Stated(
        rules=top["rules"],
        conditions=top["conditions"],
        fields=top.get("fields", {}),
        where=top.get("where", []),
        audited=top.get("audited", []),
        keys=top.get("keys", []),
        together=top.get("together", []),
        mask=top.get("mask", []),
        group=top.get("group"),
        free=top.get("free", []),
        link=top.get("link", []),
        no_link=top.get("no_link", []),
        skip=top.get("skip", []),
        copy=top.get("copy", []),
        keep_rows=top.get("keep_rows", []),
        keep=top.get("keep", []),
    )


def _checksum(bottom: Mapping[str, Any]) -> str:
    lines = [f"{key} {' '.join(str(bottom[key]).split())}" for key in sorted(bottom)]
    return hashlib.sha256("\n".join(lines).encode(errors="backslashreplace")).hexdigest()[:16]


def _sealed(top: str, bottom: Mapping[str, str]) -> str:
    """The whole file, in which a change to the top or to the `[learnt]` table can be told."""
    bottom = {"top": _checksum({"top": top}) + "\n", **bottom}
    hidden = "".join(f"{key} = '''\n{text}'''\n" for key, text in bottom.items())
    return f'{top}[learnt]\nchecksum = "{_checksum(bottom)}"\n{hidden}'


def _unsealed(table: Any) -> dict[str, Any]:
    bottom = dict(table) if isinstance(table, dict) else {}
    if bottom.pop("checksum", None) != _checksum(bottom):
        raise Mistake(
            "its [learnt] table is missing or was changed; restore it, or learn again", "[learnt]"
        )
    return bottom


def as_json(value: Any) -> str:
    text = json.dumps(value, default=_plain)
    return text.replace("'", r"\u0027").replace("\x7f", r"\u007f") + "\n"


def _texts(given: Sequence[str], descriptions: Mapping[str, str]) -> Any:
    array = tomlkit.array()
    for text in given:
        literal = '"' in text and "'" not in text and text.isprintable()
        comment = visible(descriptions[text]) if descriptions.get(text, text) != text else None
        array.add_line(tomlkit.string(text, literal=literal), comment=comment)
    if given:
        array.add_line(indent="")
    return array


def _list(items: Sequence[Any]) -> Any:
    """One to a line where a diff would otherwise be hard to read."""
    array = tomlkit.item(list(items))
    return array.multiline(len(array.as_string()) > _LINE - 10)


def _plain(value: Any) -> Any:
    """A number of NumPy's, or a decimal within JSON."""
    return value.item() if hasattr(value, "item") else float(value)
