"""What is said of personal values."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from unseen.api.advice.wording import Wording
from unseen.messages import listed_plainly

RARE_WORDS, CODE = "words", "code"
_MOST_NAMED = 4


def privacy_notes(
    replaced: Mapping[str, str], thinned: Collection[str], wording: Wording
) -> Iterator[str]:
    """At most one. `replaced` has each column's kind, and the `thinned` lost their rare values."""
    # One random code is as good as another, so that needs no word.
    replaced = {name: kind for name, kind in replaced.items() if kind != CODE}
    thinned = [name for name in thinned if name not in replaced]
    deeds = [f"replaced values of {some(list(replaced))}"] if replaced else []
    deeds += [f"left out rare values of {some(thinned)}"] if thinned else []
    # The example to paste is a column that may well be harmless.
    doubtful = [name for name, kind in replaced.items() if kind == RARE_WORDS]
    for name in [*doubtful, *thinned, *replaced][:1]:
        yield f"{', and '.join(deeds)}; keep a column as in {wording.option('keep', name)}"


def privacy_notes_for_values(is_changed: bool, wording: Wording) -> Iterator[str]:
    if is_changed:
        yield f"replaced personal or rare words; keep them with {wording.no_private}"


def real_values_note(source: str, columns: Collection[str], wording: Wording) -> str:
    return (
        f"{source} has real personal values of {some(list(columns))}; learn it again to replace "
        f"them, or accept them with {wording.no_private}"
    )


def as_sentence(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}."


def some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED + 1:
        return listed_plainly(names)
    return listed_plainly([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"])
