"""The jobs on single values."""

from collections.abc import Iterable, Iterator, Sequence, Set, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from unseen.api.advice.replay import unmarked_note
from unseen.api.advice.shortage import explained
from unseen.api.advice.wording import Wording
from unseen.api.study import Study
from unseen.errors import Exhausted, UnseenError, warn
from unseen.messages import counted
from unseen.options import Options
from unseen.parts import Part
from unseen.theory.issuing.batch import Batch
from unseen.theory.issuing.proposals import SHOWN, Guarded, ProposalFilter
from unseen.theory.issuing.wanted import Wanted
from unseen.theory.languages.base import Item, lacking

if TYPE_CHECKING:
    from unseen.model.column import ColumnModel

_NEARLY_SPENT = 100  # no larger closure is sought if this one may hold so many times the request
_MOST_SEARCHED, _CHECKED_AT_ONCE = 50_000, 16_384


def new_values(
    found: Study[Item],
    n: int | None,
    seed: int | None,
    options: Options,
    excluded: Set[Item],
    held: bool = False,
) -> Iterable[Item]:
    """`generate`, drawn as they are used. A shortage is raised before any value is given."""
    examples, explanation = found.examples, found.explanation
    batch = Batch(
        explanation.closure,
        Wanted(options.min_length, options.max_length, examples.as_lines, examples.raw),
        like=explanation.evidence or examples.values,
        used={*excluded, *found.shown},
        order=options.order,
        seed=seed,
        ledger=found.ledger,
        part=Part.of(options.part),
    )
    try:
        values = _noting_the_last(found, batch, n, held)
        if found.learnt and explanation.candidates == ["rules"]:
            return noting_marks(values, batch, n, found.learnt.model, found.wording)
        return values
    except Exhausted as error:
        notes = found.notes + list(explanation.findings.caveats)
        if excluded or found.ledger is not None:
            notes.insert(0, "That leaves out the values that are excluded or in the ledger.")
        raise explained(
            error, n or 0, batch, found.formats, explanation, found.wording, notes
        ) from None


def noting_marks(
    values: Iterable[Any], batch: Batch[Any], n: int | None, rules: "ColumnModel", wording: Wording
) -> Iterable[Any]:
    """The same values, with one warning if some lack the watermark that they should have."""
    from unseen.tables.watermark import are_marked, fingerprints  # NumPy takes a while to load

    is_ordered = n is None or batch.order != "like"
    if is_ordered or batch.ledger is not None or any(own.is_lone_counter for own in rules.tables):
        return values

    def checked() -> Iterator[Any]:
        rest = iter(values)
        while some := list(islice(rest, _CHECKED_AT_ONCE)):
            is_marked = are_marked(fingerprints([some])).all()
            if not is_marked:
                warn(unmarked_note("value", wording))
            yield from some if is_marked else chain(some, rest)

    return list(checked()) if isinstance(values, list) else checked()


def guarded_values(
    found: Study[Item], batches: Iterable[Sequence[Item]], excluded: Set[Item]
) -> Guarded[Item]:
    used = {SHOWN: found.shown, "excluded": excluded}
    proposals: ProposalFilter[Item] = ProposalFilter(set(), used, found.ledger)
    closure, shape = found.explanation.stated_closure, None
    if found.real and (learnt := found.learnt):
        from unseen.model.rules.shapes import Shape  # NumPy takes a while to load

        shape = Shape(learnt.examples)

    def outside(values: list[Any]) -> list[Item]:
        unknown = lacking(closure, values)
        if shape is None:
            return unknown
        return [one for one in unknown if not isinstance(one, str) or not shape.fits([one])[0]]

    return Guarded((proposals.release(batch, outside) for batch in batches), proposals.tally)


def _noting_the_last(
    found: Study[Item], batch: Batch[Item], n: int | None, held: bool
) -> Iterable[Item]:
    """The rules can run out where a user would not expect it, so the last full run says so."""
    values = batch.values(n, held)
    if n and n <= _MOST_SEARCHED and (learnt := found.learnt):
        issued = len(found.ledger) if isinstance(found.ledger, Sized) else 0
        if learnt.model.rough_size < _NEARLY_SPENT * n + 10 * (len(batch.used) + issued):
            values = list(values)
            with suppress(UnseenError):
                if (left := replace(batch, used={*batch.used, *values}).count_up_to(n)) < n:
                    warn(
                        f"this leaves {counted(left, 'fresh value')}, too few for another such run"
                    )
    return values
