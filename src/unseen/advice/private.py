"""What is said of personal values."""

from collections.abc import Iterator, Mapping

from unseen.advice.wording import Wording
from unseen.messages import listed_plainly
from unseen.private.masks import Columns, Mask

_WIDTH = 400


def real_values_note(columns: Mapping[str, str], wording: Wording) -> Iterator[str]:
    if columns:
        yield (
            f"real personal or secret values of {listed_plainly(list(columns), width=_WIDTH)} are "
            f"in the output; give {wording.private} to replace them"
        )


def replaced_notes(replaced: Mapping[str, str], found: Mapping[str, str]) -> Iterator[str]:
    names = listed_plainly(list(replaced), width=_WIDTH) if replaced else "no column"
    yield f"invented the values of {names}; the others keep real words, ranges and shares"
    if kept := [name for name in found if name not in replaced]:
        yield f"kept real values of {listed_plainly(kept, width=_WIDTH)}, though they look personal"


def parted_notes(table: str, mask: Mask, new: Columns, wording: Wording) -> Iterator[str]:
    """Addresses that follow a name in the examples, and not in these new rows."""
    for name, (person, _) in mask.patterns.items():
        if len(new[name]) and not mask.following(new, name, person):
            yield (
                f"in {table}, {name} follows {listed_plainly(person)} by no formula that was "
                f"found, and new rows do not keep that; with {wording.private} they do"
            )


def as_sentence(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}."
