"""Rules files: TOML whose top is for people, and whose `[learnt]` table is not."""

import base64
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomlkit

from unseen.errors import UnseenError
from unseen.io.catalogues import RULES_MARK, syntax_error
from unseen.io.text import decode, read_bytes
from unseen.messages import listed, quoted, visible
from unseen.pinned.fingerprints import Fingerprints
from unseen.pinned.stated import Mistake, Stated

VERSION = 1
_KEYS = RULES_MARK, "rules", "conditions", "fields", "learnt"
_LINE = 96  # characters
_HEAD = """\
# Rules that unseen learnt. Everything above [learnt] can be edited: delete a rule or a field,
# change a range or a gap, add a word, or add a condition in SQL.
"""
_FOOT = """
# Do not edit below. It holds the rules as they were learnt, generated examples to start from, and
# salted hashes of the real ones.
"""


@dataclass
class Learnt:
    stated: Stated
    starts: list[Any]
    form: dict[str, Any]
    """How the examples were written and typed."""
    real: Fingerprints


def text_of(learnt: Learnt, notes: Sequence[str]) -> str:
    """`notes` are comments on the fields."""
    stated, bottom = learnt.stated, _bottom(learnt)
    top = {
        RULES_MARK: VERSION,
        "rules": _list(stated.rules, True),
        "conditions": _list(stated.conditions, True),
    }
    fields = {
        name: {key: _list(one) if isinstance(one, list) else one for key, one in entry.items()}
        for name, entry in stated.fields.items()
    }
    comments = "".join(f"# {visible(note)}\n" for note in notes)
    hidden = "".join(f"{key} = '''\n{text}'''\n" for key, text in bottom.items())
    return (
        f"{_HEAD}{tomlkit.dumps(top)}\n{comments}\n{tomlkit.dumps({'fields': fields})}"
        f'{_FOOT}[learnt]\nchecksum = "{_checksum(bottom)}"\n{hidden}'
    )


def read_rules(path: Path) -> str:
    return decode(read_bytes(path), visible(str(path))).replace("\r\n", "\n")


def parsed(text: str, source: str) -> tuple[Learnt, Stated]:
    """What was learnt, and what is stated now."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise syntax_error(source, "TOML", error, text) from None
    version = table.get(RULES_MARK)
    if type(version) is not int or version < 1:
        raise Mistake(f"a rules file begins with {RULES_MARK} = {VERSION}", RULES_MARK)
    if version > VERSION:
        raise Mistake(
            f"its format is version {version}, and this unseen reads only {VERSION}; upgrade it",
            RULES_MARK,
        )
    for key in table.keys() - {*_KEYS}:
        raise Mistake(f"a rules file has {listed(_KEYS[1:])}, and not {quoted(key)}", key)
    for key in "rules", "conditions":
        own = table.setdefault(key, [])
        if not isinstance(own, list) or not all(isinstance(one, str) for one in own):
            raise Mistake(f'{key} must be a list of texts, as ["..."]', key)
    fields = table.get("fields", {})
    if not isinstance(fields, dict) or not all(isinstance(one, dict) for one in fields.values()):
        raise Mistake("each of the fields is a table, as [fields.name]", "fields")
    return _learnt(table.get("learnt")), Stated(table["rules"], table["conditions"], fields)


def located(mistake: Mistake, text: str, source: str) -> UnseenError:
    start = 0
    for clue in mistake.clues:
        spellings = "|".join(map(re.escape, {clue, json.dumps(clue, ensure_ascii=False)[1:-1]}))
        # A field's name is looked for in its heading, and all else outside comments.
        before = (
            r"\[fields\.[\"']?" if clue is mistake.clues[0] and mistake.clues[1:] else r"[^#\n]*?"
        )
        found = re.compile(rf"^ *{before}(?<!\w)(?:{spellings})(?!\w)", re.MULTILINE).search(
            text, start
        )
        start = found.start() if found else start
    line = f", line {text.count(chr(10), 0, start) + 1}" * bool(start)
    return UnseenError(f"{source}{line}: {mistake}")


def _list(items: Sequence[Any], tall: bool = False) -> Any:
    """One to a line where a diff would otherwise be hard to read."""
    array = tomlkit.item(list(items))
    return array.multiline(bool(items) and (tall or len(array.as_string()) > _LINE - 10))


def _bottom(learnt: Learnt) -> dict[str, str]:
    def line(value: Any) -> str:
        return json.dumps(value).replace("'", r"\u0027").replace("\x7f", r"\u007f") + "\n"

    return {
        "stated": line(asdict(learnt.stated)),
        "form": line(learnt.form),
        "starts": "".join(map(line, learnt.starts)),
        "salt": base64.encodebytes(learnt.real.salt).decode(),
        "hashes": base64.encodebytes(learnt.real.packed).decode(),
    }


def _checksum(bottom: Mapping[str, Any]) -> str:
    lines = [f"{key} {' '.join(str(bottom[key]).split())}" for key in sorted(bottom)]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _learnt(table: Any) -> Learnt:
    bottom = dict(table) if isinstance(table, dict) else {}
    if bottom.pop("checksum", None) != _checksum(bottom):
        raise Mistake(
            "its [learnt] table is missing or was changed; restore it, or learn again", "[learnt]"
        )
    return Learnt(
        Stated(**{"exponents": False, **json.loads(bottom["stated"])}),
        list(map(json.loads, bottom["starts"].splitlines())),
        json.loads(bottom["form"]),
        Fingerprints(*(base64.decodebytes(bottom[key].encode()) for key in ("salt", "hashes"))),
    )
