"""The part of a closure that a caller can use."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.theory.languages.base import Item
from unseen.theory.languages.filtered import Filtered, meet, superset_of
from unseen.theory.languages.protocols import Language
from unseen.theory.languages.regular.language import Regular, constraint

MAX_LENGTH_OPTION = 10**9


@dataclass(frozen=True)
class Wanted:
    min_length: int = 0
    max_length: int | None = None
    as_lines: bool = False
    raw: bool = True

    def __post_init__(self) -> None:
        low, high = self.min_length, self.max_length
        for length in low, high or 0:
            if not isinstance(length, int) or not 0 <= length <= MAX_LENGTH_OPTION:
                raise UnseenError(
                    f"a length runs from 0 to {MAX_LENGTH_OPTION:,}, not {quoted(length)}"
                )
        if high is not None and low > high:
            raise UnseenError(f"the minimum length, {low:,}, is above the maximum, {high:,}")

    @cached_property
    def lengths(self) -> Regular | None:
        low, high = self.min_length, self.max_length
        if low == 0 and high is None:
            return None
        return constraint(rf"[\s\S]{{{low:d},{'' if high is None else high}}}")

    def of(self, closure: Language[Item]) -> Language[Item]:
        if self.as_lines:
            closure = meet([closure, cast(Language[Item], surviving(self.raw))])
        if self.lengths is None:
            return closure
        if not isinstance(superset_of(closure), Regular | Filtered):
            raise UnseenError("length limits apply only to formats that are patterns")
        return meet([closure, cast(Language[Item], self.lengths)])


def surviving(raw: bool) -> Regular:
    """The values that read back unchanged once they are written as lines."""
    return constraint(r"[^\r\n]*" if raw else r"[^ \t\r\n\ufeff](?:[^\r\n]*[^ \t\r\n])?")
