"""All that a user can say of a job, under the keywords that Python has for it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any, Literal

from unseen.errors import UnseenError
from unseen.parts import Part


@dataclass(frozen=True)
class Options:
    """Where there may be several of a thing, one may also stand alone."""

    # How a file is read.
    column: str | None = None
    columns: Sequence[str] | None = None
    sheet: str | None = None
    no_header: bool = False
    encoding: str | None = None
    raw: bool = False

    # What is learnt.
    tolerance: int = 0
    extend: bool = False
    reuse: Sequence[str] = ()
    group: str | None = None
    no_group: bool = False
    link: Sequence[str] = ()
    no_link: Sequence[str] = ()
    skip: Sequence[str] = ()
    copy: Sequence[str] = ()
    keep_rows: Sequence[str] = ()
    sample: int | None = None
    """About so many rows of a database's largest table are learnt from, or for 0 all."""

    # What a target gets.
    rows: Sequence[str] = ()
    """Each is TABLE=N."""
    replace: bool = False

    # What is asked of new rows.
    rules: Sequence[str] = ()
    """Conditions that the examples meet too."""
    where: Sequence[str] = ()
    together: Sequence[Sequence[str]] = ()
    """Each tie is a list of names, or one text with commas."""
    free: Sequence[str] = ()
    check: Sequence[str | PathLike[str]] = ()
    audit: bool = True
    part: str | tuple[int, int] | None = None

    # Personal values. `mask` and `keep` correct what `private` finds, and `mask` also serves alone.
    private: bool = True
    mask: Sequence[str] = ()
    keep: Sequence[str] = ()

    # Which single values are given.
    order: Literal["like", "shortlex"] = "like"
    min_length: int = 0
    max_length: int | None = None

    def __post_init__(self) -> None:
        if self.group is not None and self.no_group:
            raise UnseenError("give a group or no group, not both")
        Part.of(self.part)
        if self.sample is not None and not (isinstance(self.sample, int) and self.sample >= 0):
            raise UnseenError(f"the sample is a number of rows, or 0 for all, not {self.sample!r}")
        for name in _LISTS if self.columns is None else [*_LISTS, "columns"]:
            object.__setattr__(self, name, _several(getattr(self, name)))
        object.__setattr__(self, "together", _ties(self.together))

    @property
    def given(self) -> list[str]:
        """The names of those that differ from their defaults."""
        return [own.name for own in fields(self) if getattr(self, own.name) != own.default]

    @property
    def conditions(self) -> list[str]:
        return [*self.rules, *self.where]

    @property
    def masked(self) -> list[tuple[str, str | None]]:
        """Each column that is named, with its kind: empty if none is given, None if it is kept."""
        masked = (text.partition("=") for text in self.mask)
        return [
            *((name, kind.strip()) for name, _, kind in masked),
            *((name, None) for name in self.keep),
        ]

    def after(self, earlier: "Options") -> "Options":
        """With the entries of the earlier lists in front of its own."""
        lists: dict[str, Any] = {
            name: [*getattr(earlier, name), *getattr(self, name)] for name in _LISTS
        }
        return replace(self, **lists)


_LISTS = [own.name for own in fields(Options) if own.default == ()]


def _several(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str | PathLike) else tuple(given)


def _ties(given: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    ties = [tuple(map(str.strip, tie.split(",")) if isinstance(tie, str) else tie) for tie in given]
    is_one_list = len(ties) > 1 and all(len(tie) == 1 for tie in ties)
    return (tuple(name for [name] in ties),) if is_one_list else tuple(ties)
