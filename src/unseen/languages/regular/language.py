"""`Regular`, the public face of terms."""

import heapq
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, filterfalse, islice, starmap

from unseen.budget import DEFAULT_BUDGET, Meter, positive
from unseen.errors import BudgetExceeded
from unseen.languages.base import Bookmarks, Size, distinct, essential
from unseen.languages.regular import queries
from unseen.languages.regular.build import both, either, negate, run_of
from unseen.languages.regular.charset import DEFAULT_ALPHABET, SCALARS, CharSet
from unseen.languages.regular.dfa import Dfa
from unseen.languages.regular.matching import Matcher
from unseen.languages.regular.parser import parse, parse_alphabet
from unseen.languages.regular.product import Product
from unseen.languages.regular.ranking import Ranking
from unseen.languages.regular.slices import Slice
from unseen.languages.regular.spelling import spelled
from unseen.languages.regular.terms import NOTHING, Both, Term
from unseen.languages.regular.writer import write_class, write_lookahead
from unseen.phrasing import counted, listed

_FEWEST_SCANNED = 4000


class Regular:
    r"""The strings over an alphabet that `re.fullmatch(pattern, s, re.ASCII)` accepts.

    An immutable set with `&`, `|`, `-`, comparisons, `in` and shortlex iteration. Operators take
    next to no time; each question builds only the part of the automaton that it needs.

    >>> ids = Regular(r"[A-Z]{2}\d+") & Regular(r".{4}")
    >>> ids.size, ids.pattern, next(iter(ids))
    (67600, '[A-Z]{2}\\d{2}', 'AA00')
    """

    def __init__(
        self, pattern: str, alphabet: str | None = None, budget: int = DEFAULT_BUDGET
    ) -> None:
        self._alphabet = parse_alphabet(alphabet)
        self._budget = positive(budget, "the budget")
        self._term = parse(pattern, self._alphabet)
        self._source: str | None = pattern
        self._names = {self._term: pattern}  # of the formats within, for a refusal to blame

    @cached_property
    def size(self) -> Size:
        """The exact number of strings, or `math.inf`."""
        return queries.size(self._term, self._meter())

    @cached_property
    def pattern(self) -> str:
        """A readable regex for `re.fullmatch` with `re.ASCII`, exact over the alphabet."""
        term, alphabet = self._term, self._alphabet
        with suppress(BudgetExceeded):  # superfluous parts make it longer, but no less exact
            if isinstance(term, Both):
                parts = sorted(term.parts, key=lambda part: write_lookahead(part, alphabet))
                alone = [_of(both([p, run_of(SCALARS)]), alphabet, self._budget, {}) for p in parts]
                part_of = dict(zip(map(id, alone), parts, strict=True))
                term = both(part_of[id(needed)] for needed in essential(alone))
        return spelled(term, alphabet, self._budget)

    def size_up_to(self, limit: int) -> int:
        """`min(size, limit)`, often for far less work than `size`."""
        return self._ranking().size_up_to(self._ranked, limit)

    def sample(self, seed: int | None = None, like: Iterable[str] = ()) -> Iterator[str]:
        r"""Every string once, in random order, those that resemble the examples in `like` first.

        >>> next(Regular(r".+").sample(seed=0, like=["AB-1"]))
        'WO-6'
        """
        return self.resume({}, secrets.randbits(128) if seed is None else seed, distinct(like))

    def resume(self, bookmarks: Bookmarks, seed: int | None, like: Sequence[str]) -> Iterator[str]:
        """The seeded order, or shortlex for no seed, less what the bookmarks show to be used."""
        from unseen.languages.regular import draws, sampling  # NumPy takes a while to load

        if seed is not None:
            batches = sampling.like_order(self._ranked, like, str(seed), self._ranking, bookmarks)
            return chain.from_iterable(batches)

        def merged(length: int, slices: list[Slice]) -> Iterable[str]:
            runs = [draws.in_order(part, length, bookmarks) for part in slices]
            return heapq.merge(*runs) if runs[1:] else runs[0]

        return chain.from_iterable(starmap(merged, self._ranking().shortlex(self._ranked)))

    def lacking(self, texts: Sequence[str]) -> list[str]:
        """Those that are not members. Many are several times as fast as asking about each."""
        if len(texts) >= _FEWEST_SCANNED:
            from unseen.languages.regular.scanning import unproven

            with suppress(BudgetExceeded):  # they share one budget there, and have one each here
                texts = unproven(self._matcher, texts)
        return list(filterfalse(self._matcher.matches, texts))

    def __iter__(self) -> Iterator[str]:
        return self.resume({}, None, [])

    def __contains__(self, item: object) -> bool:
        if not isinstance(item, str) or not self._term.shortest <= len(item) <= self._term.longest:
            return False
        return self._matcher.matches(item)

    def __bool__(self) -> bool:
        return queries.shortest_length(self._term, self._meter()) is not None

    def __and__(self, other: "Regular") -> "Regular":
        if not isinstance(other, Regular):
            return NotImplemented
        return self._joined(other, both([self._term, other._term]), self._alphabet)

    def __or__(self, other: "Regular") -> "Regular":
        if not isinstance(other, Regular):
            return NotImplemented
        alphabet = self._alphabet | other._alphabet
        return self._joined(other, either([self._term, other._term]), alphabet)

    def __sub__(self, other: "Regular") -> "Regular":
        if not isinstance(other, Regular):
            return NotImplemented
        return self._joined(other, both([self._term, negate(other._term)]), self._alphabet)

    def __le__(self, other: "Regular") -> bool:
        if not isinstance(other, Regular):
            return NotImplemented
        return self._term is other._term or not self - other

    def __lt__(self, other: "Regular") -> bool:
        if not isinstance(other, Regular):
            return NotImplemented
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Regular):
            return NotImplemented
        return self <= other <= self

    def __hash__(self) -> int:
        return self._fingerprint

    def __str__(self) -> str:
        """The pattern as it was typed, where there is one."""
        return self.pattern if self._source is None else self._source

    def __repr__(self) -> str:
        if self._alphabet == DEFAULT_ALPHABET:
            return f"Regular({str(self)!r})"
        return f"Regular({str(self)!r}, alphabet={write_class(self._alphabet, SCALARS)!r})"

    def __reduce__(self) -> tuple[type["Regular"], tuple[str, str, int]]:
        return Regular, (str(self), write_class(self._alphabet, SCALARS), self._budget)

    @cached_property
    def _fingerprint(self) -> int:
        """Equal languages agree on their shortest strings, which are cheap to reach."""
        shortest = islice(self._ranking().shortlex(self._ranked), 1)
        slices = [part for _, parts in shortest for part in parts]
        first = min((part.first for part in slices), default=None)
        return hash((sum(part.size for part in slices), first))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._term, self._meter())

    @property
    def _ranked(self) -> Term:
        """What to ask of a `_ranking` for this language's strings."""
        return self._term

    def _ranking(self) -> Ranking:
        """New tables, with a budget of their own."""
        return Ranking(self._meter())

    def _joined(self, other: "Regular", term: Term, alphabet: CharSet) -> "Regular":
        return _of(term, alphabet, max(self._budget, other._budget), other._names | self._names)

    def _meter(self) -> Meter:
        return Meter(self._budget, self._culprit)

    def _culprit(self) -> str:
        names = queries.heaviest(self._names, self._budget)
        return _blame(names, len(self._names))


def _of(term: Term, alphabet: CharSet, budget: int, names: dict[Term, str]) -> Regular:
    language = object.__new__(Regular)
    language._term, language._alphabet, language._budget = term, alphabet, budget
    language._source, language._names = None, names
    return language


def named(language: Regular, name: str) -> Regular:
    """The same language, called by this name in a refusal."""
    renamed = _of(language._term, language._alphabet, language._budget, {language._term: name})
    renamed._source = language._source
    return renamed


def sieve(pattern: str) -> Regular:
    """A language to filter another with: any character, no budget of its own, and no blame."""
    return _of(parse(pattern, SCALARS), SCALARS, 1, {})


def universe(alphabet: str | None, budget: int) -> Regular:
    """Every string over an alphabet, with no blame."""
    chars = parse_alphabet(alphabet)
    return _of(run_of(chars), chars, positive(budget, "the budget"), {})


def regular_atoms(languages: Sequence[Regular], budget: int) -> dict[int, Size]:
    """See `atoms`. The automata share one budget, and their product has another."""
    names = {term: name for language in languages for term, name in language._names.items()}
    meter = _of(NOTHING, SCALARS, budget, names)._meter()
    dfas = [Dfa.of(language._term, meter).minimal() for language in languages]

    def culprit() -> str:
        busiest = [name for index in product.busiest() for name in languages[index]._names.values()]
        return _blame(busiest, len(names))

    product: Product = Product(dfas, Meter(budget, culprit))
    return product.atoms()


def _blame(heaviest: list[str], total: int) -> str:
    if not (heaviest := heaviest[:3]):
        return "the closure"
    subject = f"{'format' if len(heaviest) == 1 else 'formats'} {listed(heaviest)}"
    if total > len(heaviest):
        subject += f" with {counted(total - len(heaviest), 'other')}"
    return subject if total == 1 else f"combining {subject}"
