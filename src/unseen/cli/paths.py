"""What the paths of one run may not be: URLs, or outputs that would replace an input."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from unseen.connectors.databases.addresses import scheme_of
from unseen.errors import UnseenError
from unseen.messages import visible


class OutputFile(click.Path):
    def __init__(self) -> None:
        super().__init__(dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        refuse_url(value)
        return super().convert(value, param, ctx)


def refuse_url(path: Any) -> None:
    if scheme_of(path):
        raise UnseenError(f"{visible(path)} is a URL, and only fill and explain open a database")


def protect(inputs: Iterable[str | None], outputs: Mapping[str, Path | None]) -> None:
    """`outputs` are by option. Each is compared with the inputs, and with the others."""
    used = {path: f"{visible(path)}, which this run reads" for path in inputs if path}
    for option, output in outputs.items():
        if output and (output.is_file() or not output.exists()):  # a device is not replaced
            for path in (path for path in used if _is_same(output, path)):
                given = f"{option} {visible(str(output))}"
                raise UnseenError(f"{given} would replace {used[path]}; give another name")
            used[str(output)] = f"what {option} writes"


def _is_same(output: Path, other: str) -> bool:
    with suppress(OSError):
        return os.path.samestat(output.stat(), os.fstat(0) if other == "-" else Path(other).stat())
    return os.path.realpath(output) == os.path.realpath(other)
