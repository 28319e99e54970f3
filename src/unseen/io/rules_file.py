"""Rules files: TOML whose top is for people, and whose `[learnt]` table is not."""

import base64
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from unseen.errors import UnseenError
from unseen.fingerprints import Fingerprints
from unseen.io.catalogues import RULES_MARK, syntax_error
from unseen.io.staging import replacing
from unseen.io.text import decode, read_bytes
from unseen.messages import listed, quoted, visible
from unseen.pinned.stated import Mistake, Stated

VERSION = 2
_TEXTS, _GROUPS = ("rules", "conditions", "where", "mask"), ("keys", "together")
_KEYS = RULES_MARK, *_TEXTS, *_GROUPS, "group", "fields", "learnt"
_LINE = 96  # characters
_HEAD = """\
# Rules that unseen learnt. Everything above [learnt] can be edited: change, add or delete a rule,
# a key or a field. Rules and conditions are SQL, and an equality computes its column.
"""
_FOOT = """
# Do not edit below. It holds the spelling and the rules as they were learnt, generated examples to
# start from, and salted hashes of the real ones.
"""


@dataclass
class Learnt:
    stated: Stated
    seed_rows: list[Any]
    form: dict[str, Any]
    """How the examples were written and typed."""
    real: Fingerprints
    rulebooks: list[dict[str, Any]] = field(default_factory=list)
    """That of the table, or one for each layout of single values."""
    version_1: dict[str, Any] | None = None
    """For such a file, which has no rulebooks, the notes that it stores beside its top."""


def text_of(learnt: Learnt, descriptions: Mapping[str, str], notes: Sequence[str]) -> str:
    """`descriptions` are comments on the rules, and `notes` on the fields."""
    stated, bottom = learnt.stated, _bottom(learnt)
    top: dict[str, Any] = {
        RULES_MARK: VERSION,
        "rules": texts(stated.rules, descriptions),
        "conditions": texts(stated.conditions, {}),
    }
    top |= {"where": texts(stated.where, {})} if stated.where else {}
    top |= {"mask": texts(stated.mask, {})} if stated.mask else {}
    top |= {"keys": _list(stated.keys)} if stated.keys else {}
    top |= {"together": _list(stated.together)} if stated.together else {}
    top |= {} if stated.group is None else {"group": stated.group}
    fields = {
        name: {key: _list(one) if isinstance(one, list) else one for key, one in entry.items()}
        for name, entry in stated.fields.items()
    }
    comments = "".join(f"# {visible(note)}\n" for note in notes)
    fields_text = tomlkit.dumps({"fields": fields})
    return sealed(f"{_HEAD}{tomlkit.dumps(top)}\n{comments}\n{fields_text}{_FOOT}", bottom)


def read_rules(path: Path) -> str:
    return decode(read_bytes(path), visible(str(path))).replace("\r\n", "\n")


def save(text: str, path: Path, force: bool) -> None:
    with replacing(path) as scratch:
        is_there = path.is_file() and path.stat().st_size
        if is_there and not force and (loss := _loss_in_replacing(path, text)):
            raise UnseenError(
                f"{visible(str(path))} {loss}, so it was left as it is. Give another name, or "
                "replace it with --force"
            )
        scratch.write_bytes(text.encode(errors="backslashreplace"))


def _loss_in_replacing(path: Path, new: str) -> str | None:
    try:
        text = read_rules(path)
        table = toml_of(text, "")
        bottom = unsealed(table.get("learnt"))
        if _top_checksum(text) == _top_checksum(new):
            return None
        if "top" in bottom:
            return None if bottom["top"].strip() == _top_checksum(text) else "has been edited"
        # The first files have no checksum of their top.
        if table.get("database"):
            return "may have been edited"
        learnt, stated = parsed(text, "")
        return None if learnt.stated == stated else "has been edited"
    except UnseenError:
        return "is no rules file as learn wrote it"


def _top_checksum(text: str) -> str:
    return _checksum({"top": text.rpartition("[learnt]\nchecksum")[0]})


def sealed(top: str, bottom: Mapping[str, str]) -> str:
    """The whole file, in which a change to the top or to the `[learnt]` table can be told."""
    bottom = {"top": _checksum({"top": top}) + "\n", **bottom}
    hidden = "".join(f"{key} = '''\n{text}'''\n" for key, text in bottom.items())
    return f'{top}[learnt]\nchecksum = "{_checksum(bottom)}"\n{hidden}'


def unsealed(table: Any) -> dict[str, Any]:
    bottom = dict(table) if isinstance(table, dict) else {}
    if bottom.pop("checksum", None) != _checksum(bottom):
        raise Mistake(
            "its [learnt] table is missing or was changed; restore it, or learn again", "[learnt]"
        )
    return bottom


def line(value: Any) -> str:
    text = json.dumps(value, default=_plain)
    return text.replace("'", r"\u0027").replace("\x7f", r"\u007f") + "\n"


def texts_under(key: str, table: dict[str, Any]) -> list[str]:
    if not _are_texts(table.setdefault(key, [])):
        raise Mistake(f'{key} must be a list of texts, as ["..."]', key)
    return list(table[key])


def toml_of(text: str, source: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise syntax_error(source, "TOML", error, text) from None
    version = table.get(RULES_MARK)
    if type(version) is not int or version < 1:
        raise Mistake(f"a rules file begins with {RULES_MARK} = {VERSION}", RULES_MARK)
    if version > VERSION:
        raise Mistake(
            f"its format is version {version}, and this unseen reads up to {VERSION}; upgrade it",
            RULES_MARK,
        )
    return table


def parsed(text: str, source: str) -> tuple[Learnt, Stated]:
    """What was learnt, and what is stated now."""
    if (table := toml_of(text, source)).get("database"):
        raise Mistake(f"these are the rules of a database; use unseen fill {source} TARGET")
    for key in table.keys() - {*_KEYS}:
        raise Mistake(f"a rules file has {listed(_KEYS[1:])}, and not {quoted(key)}", key)
    for key in _TEXTS:
        texts_under(key, table)
    for key in _GROUPS:
        groups = table.setdefault(key, [])
        if not isinstance(groups, list) or not all(one and _are_texts(one) for one in groups):
            raise Mistake(f'{key} must be a list of lists of columns, as [["a"], ["b", "c"]]', key)
    fields = table.get("fields", {})
    if not isinstance(fields, dict) or not all(isinstance(one, dict) for one in fields.values()):
        raise Mistake("each of the fields is a table, as [fields.name]", "fields")
    if not isinstance(table.get("group"), str | None):
        raise Mistake("group must be the name of a column", "group")
    return _learnt(table.get("learnt")), _restored_top(table)


def located(mistake: Mistake, text: str, source: str) -> UnseenError:
    start = 0
    for clue in mistake.clues:
        spellings = "|".join(map(re.escape, {clue, json.dumps(clue, ensure_ascii=False)[1:-1]}))
        # A field's name is looked for in its heading, and all else outside comments.
        before = (
            r"\[fields\.[\"']?"
            if clue is mistake.clues[0] and len(mistake.clues) > 1
            else r"[^#\n]*?"
        )
        found = re.compile(rf"^ *{before}(?<!\w)(?:{spellings})(?!\w)", re.MULTILINE).search(
            text, start
        )
        start = found.start() if found else start
    line = f", line {text.count(chr(10), 0, start) + 1}" if start else ""
    return UnseenError(f"{source}{line}: {mistake}")


def _are_texts(given: Any) -> bool:
    return isinstance(given, list) and all(isinstance(one, str) for one in given)


def texts(given: Sequence[str], descriptions: Mapping[str, str]) -> Any:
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


def _bottom(learnt: Learnt) -> dict[str, str]:
    return {
        "stated": line(_stored_top(learnt.stated)),
        "form": line(learnt.form),
        "rulebooks": "".join(map(line, learnt.rulebooks)),
        "starts": "".join(map(line, learnt.seed_rows)),
        "salt": base64.encodebytes(learnt.real.salt).decode(),
        "hashes": base64.encodebytes(learnt.real.packed).decode(),
    }


def _stored_top(stated: Stated) -> dict[str, Any]:
    return {
        "rules": stated.rules,
        "conditions": stated.conditions,
        "fields": stated.fields,
        "where": stated.where,
        "keys": stated.keys,
        "together": stated.together,
        "mask": stated.mask,
        "group": stated.group,
    }


def _restored_top(top: Mapping[str, Any]) -> Stated:
    return Stated(
        rules=top["rules"],
        conditions=top["conditions"],
        fields=top.get("fields", {}),
        where=top.get("where", []),
        keys=top.get("keys", []),
        together=top.get("together", []),
        mask=top.get("mask", []),
        group=top.get("group"),
    )


def _checksum(bottom: Mapping[str, Any]) -> str:
    lines = [f"{key} {' '.join(str(bottom[key]).split())}" for key in sorted(bottom)]
    return hashlib.sha256("\n".join(lines).encode(errors="backslashreplace")).hexdigest()[:16]


def _learnt(table: Any) -> Learnt:
    bottom = unsealed(table)
    stated = json.loads(bottom["stated"])
    return Learnt(
        _restored_top(stated),
        list(map(json.loads, bottom["starts"].splitlines())),
        json.loads(bottom["form"]),
        Fingerprints(*(base64.decodebytes(bottom[key].encode()) for key in ("salt", "hashes"))),
        list(map(json.loads, bottom.get("rulebooks", "").splitlines())),
        None if "rulebooks" in bottom else stated,
    )
