"""Why there are too few values, and what would give more."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from unseen.api.advice.explanation import Explanation
from unseen.api.advice.remedies import Remedy, remedies
from unseen.api.advice.wording import Wording
from unseen.errors import BudgetExceeded, Exhausted, TooLarge, UnseenError
from unseen.messages import listed
from unseen.theory.classes.base import Hypotheses, hypotheses_of
from unseen.theory.issuing.batch import Batch
from unseen.theory.issuing.wanted import Wanted, surviving
from unseen.theory.languages.base import seeded_order
from unseen.theory.languages.filtered import superset_of
from unseen.theory.languages.regular import Regular

_LOOKED_AT = 200  # values


def explained(
    error: Exhausted,
    count: int,
    batch: Batch[Any],
    formats: Hypotheses[Any],
    found: Explanation[Any],
    wording: Wording,
    notes: list[str],
) -> Exhausted:
    """The same shortage, with its causes and remedies."""
    lines = [
        f"{error}"
        + (
            f"; {wording.everything.format(error.available)} what there is"
            if error.available
            else ""
        ),
        *notes,
    ]
    if not found.evidence and (found.open_ended or len(found.candidates) > 1):
        lines.append(f"With no examples, a value must fit every format. {wording.add_examples}")
        if found.open_ended:
            return Exhausted("\n".join(lines), error.available)
    try:
        lines += _unwanted(batch.wanted, found, wording)
        lines += ["It is held back by:", *found.bound_lines(), found.growth()]
    except BudgetExceeded:  # the count stands, even if its cause is out of reach
        lines.append(f"It is held back by some of the candidates: {listed(found.candidates)}.")
    offers = list(_tried(formats, found, batch, count))
    if offers:
        typed = [wording.remedy(offer, index) for index, offer in enumerate(offers)]
        width = max(map(len, typed))
        heading = "A stronger assumption gives more, if you know it to be true"
        lines.append(f"{heading}{wording.remedies_replace}:")
        lines += (f"  {text:{width}}  {offer}" for text, offer in zip(typed, offers, strict=True))
    return Exhausted("\n".join(lines), error.available, offers)


def _unwanted(wanted: Wanted, found: Explanation[Any], wording: Wording) -> Iterator[str]:
    if not isinstance(closure := superset_of(found.closure), Regular):
        return
    if wanted.lengths is not None and closure - wanted.lengths:
        yield f"That counts only some lengths: widen {wording.lengths}."
    if not wanted.raw and (closure & surviving(raw=True)) - surviving(raw=False):
        yield "That leaves out empty values and outer spaces: --raw keeps them."


def _tried(
    formats: Hypotheses[Any], found: Explanation[Any], batch: Batch[Any], count: int
) -> Iterator[Remedy]:
    """Those whose values look like the examples: with real dates near theirs, and no new word."""
    for remedy in remedies(formats, found):
        with suppress(UnseenError):
            closure = hypotheses_of(remedy.formats).closure(found.evidence, found.tolerance)
            trial = replace(batch, closure=closure)
            enough = trial.can_give(count)
            if (enough or not remedy.extend) and (remedy.extend or _look_right(trial, found)):
                yield replace(remedy, enough=enough)


def _look_right(trial: Batch[Any], found: Explanation[Any]) -> bool:
    from unseen.learning.values import ColumnLearner

    try:
        learnt = ColumnLearner(found.evidence, found.tolerance, extend=False)
    except TooLarge:
        return True
    return learnt.resemble(list(islice(seeded_order(trial.language, 0, trial.like), _LOOKED_AT)))
