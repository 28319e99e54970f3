"""What is said of personal values."""

from collections.abc import Iterator, Mapping

from unseen.api.advice.wording import Wording
from unseen.messages import listed_plainly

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


def as_sentence(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}."
