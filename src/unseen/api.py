"""The one-call jobs."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import cast

from unseen.budget import DEFAULT_BUDGET
from unseen.classes.base import LanguageClass, closure_of
from unseen.classes.catalogue import Catalogue
from unseen.classes.union import default_class
from unseen.io.catalogues import merged_formats
from unseen.issuing.batch import Batch, Order, within_lengths
from unseen.issuing.issued import Issued, checked_ledger, evidence_among
from unseen.languages.base import Item, distinct


def load_catalogue(
    *paths: str | PathLike[str],
    patterns: Iterable[str] = (),
    alphabet: str | None = None,
    skip_unsupported: bool = False,
    budget: int = DEFAULT_BUDGET,
) -> Catalogue[str]:
    """Merge CSV, TSV, JSON and TOML files, then `patterns` named by themselves, into one class."""
    formats = merged_formats(map(Path, paths), distinct(patterns))
    return Catalogue(formats, alphabet=alphabet, skip_unsupported=skip_unsupported, budget=budget)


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

    >>> formats = Catalogue({"order": r"ORD-\d{6}", "sku": r"[A-Z]{3}-\d+"})
    >>> generate(["ORD-000001"], formats, n=2, order="shortlex")
    ['ORD-000000', 'ORD-000002']
    >>> generate(["A12", "B13", "B24"], n=None, order="shortlex")
    ['A13', 'B12']
    """
    if formats is None:
        formats = cast(LanguageClass[Item], default_class())
    shown = distinct(examples)
    evidence = evidence_among(shown, checked_ledger(ledger))
    language = within_lengths(closure_of(formats, evidence, tolerance), min_length, max_length)
    batch = Batch(language, evidence or shown, {*shown, *distinct(exclude)}, order, seed, ledger)
    return list(batch.values(n))
