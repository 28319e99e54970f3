"""`generate`, `explain` and `guard`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import chain

from unseen.advice.examples import Examples, checked_iterable, taken_items
from unseen.advice.explanation import Explanation
from unseen.advice.shortage import explained
from unseen.api.study import Study, study
from unseen.classes.base import LanguageClass
from unseen.errors import Exhausted
from unseen.issuing.batch import Batch, Order
from unseen.issuing.issued import Issued
from unseen.issuing.proposals import ProposalFilter
from unseen.issuing.wanted import Wanted
from unseen.languages.base import Item


def generate(
    examples: Iterable[Item],
    formats: LanguageClass[Item] | None = None,
    n: int | None = 10,
    *,
    seed: int | None = None,
    order: Order = "like",
    min_length: int = 0,
    max_length: int | None = None,
    tolerance: int = 0,
    exclude: Iterable[Item] = (),
    ledger: Issued[Item] | None = None,
) -> list[Item]:
    r"""`n` distinct values of the closure that are not examples, or all of them if `n` is None.

    Raises `Exhausted` if there are fewer. Without `formats`, the class is `default_class()`.

    >>> from unseen import Catalogue
    >>> formats = Catalogue({"order": r"ORD-\d{6}", "sku": r"[A-Z]{3}-\d+"})
    >>> generate(["ORD-000001"], formats, n=2, order="shortlex")
    ['ORD-000000', 'ORD-000002']
    >>> generate(["A12", "B13", "B24"], n=None, order="shortlex")
    ['A13', 'B12']
    """
    found = study(Examples(examples), formats, tolerance, ledger)
    excluded = taken_items(exclude)
    return list(new_values(found, n, seed, order, min_length, max_length, excluded, held=True))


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
    try:
        return batch.values(n, held)
    except Exhausted as error:
        notes = found.notes
        if excluded or found.ledger is not None:
            notes.insert(0, "That leaves out the values that are excluded or in the ledger.")
        raise explained(
            error, n or 0, batch, found.formats, explanation, found.wording, notes
        ) from None


def explain(
    examples: Iterable[Item], formats: LanguageClass[Item] | None = None, tolerance: int = 0
) -> Explanation[Item]:
    r"""What the examples establish. Its `str()` is the text of the command.

    >>> from unseen import Catalogue
    >>> found = explain(["A1"], Catalogue({"bin": r"[AB]\d", "seat": r"[A-Z][1-3]"}))
    >>> found.candidates, found.pattern, found.size, found.fresh
    (['bin', 'seat'], '[AB][123]', 6, 5)
    """
    return study(Examples(examples), formats, tolerance).explanation


class Guarded(Iterator[Item]):
    """The proposals that pass, as they arrive. Its `str()` sums up what has happened so far."""

    def __init__(
        self, found: Study[Item], batches: Iterable[Iterable[Item]], excluded: Set[Item]
    ) -> None:
        shown = {*found.examples.values, *found.examples.headings}
        taken = {"among the examples": shown, "excluded": excluded}
        self._filter: ProposalFilter[Item] = ProposalFilter(set(), taken, found.ledger)
        self.batches = (self._filter.release(one, found.explanation.closure) for one in batches)
        self._passed = chain.from_iterable(self.batches)

    @property
    def released(self) -> int:
        return self._filter.released

    @property
    def dropped(self) -> Counter[str]:
        """The other proposals, by cause."""
        return self._filter.dropped

    def __next__(self) -> Item:
        return next(self._passed)

    def __str__(self) -> str:
        return str(self._filter)


def guard(
    examples: Iterable[Item],
    proposals: Iterable[Item],
    formats: LanguageClass[Item] | None = None,
    *,
    tolerance: int = 0,
    exclude: Iterable[Item] = (),
    ledger: Issued[Item] | None = None,
) -> Guarded[Item]:
    r"""An iterator over the proposals that are in the closure and new, each once.

    >>> from unseen import Catalogue
    >>> list(guard(["A1"], ["A7", "oops", "A7", "A1"], Catalogue({"code": r"A\d"})))
    ['A7']
    """
    found = study(Examples(examples), formats, tolerance, ledger)
    # One at a time, so that no proposal is asked for, or recorded, before it is wanted.
    return Guarded(found, zip(checked_iterable(proposals, "proposals")), taken_items(exclude))
