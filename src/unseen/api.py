"""The one-call jobs."""

import math
import sys
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice
from os import PathLike
from pathlib import Path
from typing import Literal, cast

from unseen.budget import DEFAULT_BUDGET
from unseen.classes.base import LanguageClass, closure_of
from unseen.classes.catalogue import Catalogue
from unseen.errors import Exhausted, UnseenError
from unseen.io.catalogues import Entry, merged, read_entries
from unseen.languages.base import Item, Language, distinct, seeded_order, size_of
from unseen.languages.regular.language import Regular, sieve
from unseen.phrasing import counted, quoted

Order = Literal["like", "shortlex"]

MAX_LENGTH_OPTION = 10**9
_DRAWN_BEFORE_COUNTING = 20_000  # up to here, drawing values is the cheapest proof that they exist


def load_catalogue(
    *paths: str | PathLike[str],
    patterns: Iterable[str] = (),
    alphabet: str | None = None,
    skip_unsupported: bool = False,
    budget: int = DEFAULT_BUDGET,
) -> Catalogue[str]:
    """Merge CSV, TSV, JSON and TOML files, then `patterns` named by themselves, into one class."""
    entries = [entry for path in paths for entry in read_entries(Path(path))]
    entries += (Entry(pattern, pattern, "given directly") for pattern in distinct(patterns))
    formats = merged(entries)
    return Catalogue(formats, alphabet=alphabet, skip_unsupported=skip_unsupported, budget=budget)


def generate(
    examples: Iterable[Item],
    formats: LanguageClass[Item],
    n: int | None = 10,
    *,
    seed: int | None = None,
    order: Order = "like",
    min_length: int = 0,
    max_length: int | None = None,
) -> list[Item]:
    r"""`n` distinct values of the closure that are not examples, or all of them if `n` is None.

    Raises `Exhausted` if there are fewer.

    >>> formats = Catalogue({"order": r"ORD-\d{6}", "sku": r"[A-Z]{3}-\d+"})
    >>> generate(["ORD-000001"], formats, n=2, order="shortlex")
    ['ORD-000000', 'ORD-000002']
    """
    shown = distinct(examples)
    language = within_lengths(closure_of(formats, shown), min_length, max_length)
    return list(fresh_values(language, shown, n, seed, order))


def within_lengths(language: Language[Item], low: int, high: int | None) -> Language[Item]:
    if low == 0 and high is None:
        return language
    if not isinstance(language, Regular):
        raise UnseenError("length limits apply only to formats that are patterns")
    for length in low, high or 0:
        if not isinstance(length, int) or not 0 <= length <= MAX_LENGTH_OPTION:
            raise UnseenError(
                f"a length runs from 0 to {MAX_LENGTH_OPTION:,}, not {quoted(length)}"
            )
    if high is not None and low > high:
        raise UnseenError(f"the minimum length, {low:,}, is above the maximum, {high:,}")
    return cast(
        Language[Item], language & sieve(rf"[\s\S]{{{low:d},{'' if high is None else high}}}")
    )


def fresh_values(
    language: Language[Item], examples: list[Item], n: int | None, seed: int | None, order: Order
) -> Iterator[Item]:
    """The values of `generate`, lazily. A shortage is raised by this call, before any value."""
    if order not in ("like", "shortlex"):
        raise UnseenError(f"the order is 'like' or 'shortlex', not {quoted(order)}")
    if n is not None and (not isinstance(n, int) or n < 0):
        raise UnseenError(f"the number of values must be 0 or more, not {quoted(n)}")
    items = seeded_order(language, seed, examples) if order == "like" else iter(language)
    values: Iterator[Item] = filterfalse(set(examples).__contains__, items)
    if n is None:
        if size_of(language) == math.inf:
            raise UnseenError(
                "the closure is infinite, so there is no end to all of its values; "
                "ask for a number of them, or set a maximum length"
            )
        return values
    if n > _DRAWN_BEFORE_COUNTING and hasattr(language, "size_up_to"):
        taken = sum(example in language for example in examples)
        available = language.size_up_to(n + taken) - taken
    else:
        drawn = list(_first(n, values))
        available, values = len(drawn), iter(drawn)
    if available < n:
        raise Exhausted(
            f"asked for {counted(n, 'value')}, but the closure has "
            f"{counted(available, 'fresh value') if available else 'no fresh value'}",
            available,
        )
    return _first(n, values)


def _first(n: int, values: Iterator[Item]) -> Iterator[Item]:
    return islice(values, min(n, sys.maxsize))
