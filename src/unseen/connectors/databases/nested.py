"""A column of JSON objects, whose members are learnt as columns of their own."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from unseen.connectors import frames
from unseen.connectors.cells import Missing
from unseen.connectors.databases.store import Values
from unseen.connectors.files.json_rows import is_too_deep

_MOST_MEMBERS = 24
_OBJECT = "object"


class Nested:
    """The column itself stays too, and says only whether there is an object."""

    def __init__(self, name: str, paths: Sequence[frames.Path], texts: Sequence[Any]) -> None:
        self.name, self._paths = name, paths
        self.members = [".".join([name, *path]) for path in paths]
        is_spaced = any('": ' in text for text in texts if text)
        self._separators = (", ", ": ") if is_spaced else (",", ":")
        self._real = {self._text(json.loads(text)): text for text in texts if text}

    @classmethod
    def of(cls, name: str, values: Sequence[Any]) -> "Nested | None":
        """None unless all are objects, with few members in all."""
        paths: dict[frames.Path, None] = {}
        for value in (value for value in values if value is not None):
            if (found := _object_in(value)) is None:
                return None
            paths.update(dict.fromkeys(dict(frames.leaves(found))))
            if len(paths) > _MOST_MEMBERS:
                return None
        return cls(name, list(paths), values) if paths else None

    def split(self, values: Sequence[Any]) -> dict[str, list[Any]]:
        objects = list(map(_object_in, values))
        flat = [dict(frames.leaves(value or {})) for value in objects]
        return {self.name: [None if value is None else _OBJECT for value in objects]} | {
            name: [own.get(path, Missing) for own in flat]
            for name, path in zip(self.members, self._paths, strict=True)
        }

    def joined(self, values: Values) -> list[str | None]:
        rows = zip(values[self.name], *(values[name] for name in self.members), strict=True)
        texts = (mark and self._text(frames.nested(self._paths, own)) for mark, *own in rows)
        return [self._real.get(text, text) for text in texts]

    def _text(self, value: Mapping[str, Any]) -> str:
        return json.dumps(value, separators=self._separators, ensure_ascii=False, default=str)


def _object_in(value: Any) -> dict[str, Any] | None:
    try:
        found = json.loads(value) if isinstance(value, str) and value.startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return None if found and is_too_deep(found) else found
