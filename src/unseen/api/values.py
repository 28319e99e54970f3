"""The jobs on single values."""

from collections.abc import Iterable, Iterator, Sequence, Set, Sized
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

from unseen.advice.remedies import extended
from unseen.advice.shortage import explained
from unseen.api.default import Default, Leniency
from unseen.api.study import Study
from unseen.classes.base import hypotheses_of
from unseen.errors import Exhausted, UnseenError, warn
from unseen.issuing.batch import Batch, Order
from unseen.issuing.proposals import SHOWN, Guarded, ProposalFilter
from unseen.issuing.wanted import Wanted
from unseen.languages.base import Item, lacking, size_of
from unseen.languages.filtered import superset_of
from unseen.messages import counted

_NEARLY_SPENT = 100  # no larger closure is sought if this one may hold so many times the request
_MOST_SEARCHED = 50_000


def new_values(
    found: Study[Item],
    n: int | None,
    seed: int | None,
    order: Order,
    min_length: int,
    max_length: int | None,
    excluded: Set[Item],
    held: bool = False,
) -> Iterable[Item]:
    """`generate`, drawn as they are used. A shortage is raised before any value is given."""
    examples, explanation = found.examples, found.explanation
    batch = Batch(
        explanation.closure,
        Wanted(min_length, max_length, examples.as_lines, examples.raw),
        like=explanation.evidence or examples.values,
        taken={*excluded, *examples.values, *examples.headings},
        order=order,
        seed=seed,
        ledger=found.ledger,
    )
    wording = found.wording
    try:
        if isinstance(found.formats, Default) and explanation.evidence:
            wording = replace(wording, everything=wording.so_many)
            return cast(Iterable[Item], _by_default(cast(Any, found), cast(Any, batch), n, held))
        return _noting_the_last(found, batch, n, held)
    except Exhausted as error:
        notes = found.notes + list(explanation.findings.caveats)
        if excluded or found.ledger is not None:
            notes.insert(0, "That leaves out the values that are excluded or in the ledger.")
        raise explained(error, n or 0, batch, found.formats, explanation, wording, notes) from None


def guarded_values(
    found: Study[Item], batches: Iterable[Sequence[Item]], excluded: Set[Item]
) -> Guarded[Item]:
    shown = {*found.examples.values, *found.examples.headings}
    taken = {SHOWN: shown, "excluded": excluded}
    proposals: ProposalFilter[Item] = ProposalFilter(set(), taken, found.ledger)
    outside: Any = partial(lacking, found.explanation.closure)
    if isinstance(found.formats, Default):
        outside = Leniency(found.formats, cast(Any, found.explanation), found.wording).lacking
    return Guarded((proposals.release(batch, outside) for batch in batches), proposals.tally)


def _by_default(found: Study[str], batch: Batch[str], n: int | None, held: bool) -> Iterable[str]:
    """Draw from the rules, and from the former default class only if they run short.

    `--all` lists only what that class held, since the closure of the rules can be vast.
    """
    leniency = Leniency(cast(Default, found.formats), found.explanation, found.wording)
    closure = leniency.former if n is None else None
    if n is not None:
        try:
            return _noting_the_last(found, batch, n, held)
        except Exhausted as error:
            if n > _MOST_SEARCHED and n > error.available + size_of(superset_of(leniency.former)):
                raise

    def extending_helps() -> bool:
        with suppress(UnseenError):
            evidence, tolerance = found.explanation.evidence, found.explanation.tolerance
            wider = hypotheses_of(extended(found.formats)).closure(evidence, tolerance)
            return n is not None and replace(batch, closure=wider).can_give(n)
        return False

    lenient = replace(batch, closure=leniency.lenient if closure is None else closure)
    values: Iterator[str] = leniency.watched(lenient.values(n, held), extending_helps)
    return values if n is None else list(values)


def _noting_the_last(
    found: Study[Item], batch: Batch[Item], n: int | None, held: bool
) -> Iterable[Item]:
    """The rules can run out where a user would not expect it, so the last full run says so."""
    values = batch.values(n, held)
    if n and n <= _MOST_SEARCHED and (learnt := _learnt(found)):
        issued = len(found.ledger) if isinstance(found.ledger, Sized) else 0
        if learnt.rough_size < _NEARLY_SPENT * n + 10 * (len(batch.taken) + issued):
            values = list(values)
            with suppress(UnseenError):
                if (left := replace(batch, taken={*batch.taken, *values}).count_up_to(n)) < n:
                    warn(
                        f"this leaves {counted(left, 'fresh value')}, too few for another such run"
                    )
    return values


def _learnt(found: Study[Item]) -> Any:
    """The rules, where they are a candidate."""
    languages = (
        candidate.language
        for candidate in found.explanation.findings.candidates
        if candidate.name == "rules"
    )
    return getattr(next(languages, None), "learnt", None)
