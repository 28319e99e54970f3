"""`Regular`, an exact set of strings. It wraps a term."""

import heapq
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, filterfalse, islice, starmap

from unseen.errors import BudgetExceeded
from unseen.messages import counted, listed
from unseen.theory.budget import DEFAULT_BUDGET, Meter, positive
from unseen.theory.languages.base import all_of_type, distinct, essential
from unseen.theory.languages.protocols import Bookmarks, Size
from unseen.theory.languages.regular.automata import queries
from unseen.theory.languages.regular.automata.dfa import Dfa
from unseen.theory.languages.regular.automata.matching import Matcher
from unseen.theory.languages.regular.automata.product import Product
from unseen.theory.languages.regular.printing.readable import spelled
from unseen.theory.languages.regular.printing.writer import write_class, write_lookahead
from unseen.theory.languages.regular.sampling.ranking import Ranking
from unseen.theory.languages.regular.sampling.word_graph import WordGraph
from unseen.theory.languages.regular.syntax.build import both, either, negate, run_of
from unseen.theory.languages.regular.syntax.charset import DEFAULT_ALPHABET, SCALARS, CharSet
from unseen.theory.languages.regular.syntax.parser import parse, parse_alphabet
from unseen.theory.languages.regular.syntax.terms import NOTHING, Both, Term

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
        self._names = {self._term: pattern}  # the formats within, which an error names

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

        A value's *mask* is its kind of character at each position: a digit, a capital, a small
        letter, or any other character by itself. Each of these tiers is used up before the next
        begins:

        1. Values with the mask of an example.
        2. Values whose kind at each position occurs there in some example of the same length.
        3. Other values in printable ASCII, nearest in length to an example first.
        4. The rest, again nearest in length first.

        Where the examples of one length have more than 16 masks, as hashes do, tier 1 includes tier
        2. In those two, lengths come as often as among the distinct examples. Within a tier, all
        values of one length are equally likely, to within rounding past 2**62 of them. With no
        examples, the shortest values come first.

        >>> next(Regular(r".+").sample(seed=0, like=["AB-1"]))
        'WO-6'
        """
        return self.resume({}, secrets.randbits(128) if seed is None else seed, distinct(like))

    def resume(self, bookmarks: Bookmarks, seed: int | None, like: Sequence[str]) -> Iterator[str]:
        """The seeded order, or shortlex for no seed, less what the bookmarks show to be used."""
        # Imported late, since NumPy takes a while to load.
        from unseen.theory.languages.regular.sampling import draws
        from unseen.theory.languages.regular.sampling.like import like_order

        if seed is not None:
            batches = like_order(self._ranked, like, str(seed), self._ranking, bookmarks)
            return chain.from_iterable(batches)

        def merged(length: int, graphs: list[WordGraph]) -> Iterable[str]:
            runs = [draws.in_order(part, length, bookmarks) for part in graphs]
            return heapq.merge(*runs) if len(runs) > 1 else runs[0]

        return chain.from_iterable(starmap(merged, self._ranking().shortlex(self._ranked)))

    def lacking(self, texts: Sequence[str]) -> list[str]:
        """Those that are not members. For many texts this is several times as fast as `in`."""
        if not all_of_type(texts, str):
            return list(filterfalse(self.__contains__, texts))
        if len(texts) >= _FEWEST_SCANNED:
            from unseen.theory.languages.regular.automata.scanning import unproven

            with suppress(BudgetExceeded):  # one by one, each string gets a whole budget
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
        graphs = [part for _, parts in shortest for part in parts]
        first = min((part.first for part in graphs), default=None)
        return hash((sum(part.size for part in graphs), first))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._term, self._meter())

    @property
    def _ranked(self) -> Term:
        """The term for which `_ranking()` gives this language's strings."""
        return self._term

    def _ranking(self) -> Ranking:
        """New tables, with a budget of their own."""
        return Ranking(self._meter())

    def _joined(self, other: "Regular", term: Term, alphabet: CharSet) -> "Regular":
        return _of(term, alphabet, max(self._budget, other._budget), other._names | self._names)

    def _meter(self) -> Meter:
        return Meter(self._budget, self._costliest_formats)

    def _costliest_formats(self) -> str:
        names = queries.heaviest(self._names, self._budget)
        return _named_in_error(names, len(self._names))


def _of(term: Term, alphabet: CharSet, budget: int, names: dict[Term, str]) -> Regular:
    language = object.__new__(Regular)
    language._term, language._alphabet, language._budget = term, alphabet, budget
    language._source, language._names = None, names
    return language


def named(language: Regular, name: str) -> Regular:
    """The same language, called by this name in errors."""
    renamed = _of(language._term, language._alphabet, language._budget, {language._term: name})
    renamed._source = language._source
    return renamed


def constraint(pattern: str) -> Regular:
    """A pattern of ours, to intersect with a user's language.

    The result keeps that language's alphabet and budget, and errors name only the user's formats.
    """
    return _of(parse(pattern, SCALARS), SCALARS, 1, {})


def universe(alphabet: str | None, budget: int) -> Regular:
    """Every string over an alphabet. It is no format, so errors do not name it."""
    chars = parse_alphabet(alphabet)
    return _of(run_of(chars), chars, positive(budget, "the budget"), {})


def regular_atoms(languages: Sequence[Regular], budget: int) -> dict[int, Size]:
    """See `atoms`. The automata share one budget, and their product has another."""
    names = {term: name for language in languages for term, name in language._names.items()}
    meter = _of(NOTHING, SCALARS, budget, names)._meter()
    dfas = [Dfa.of(language._term, meter).minimal() for language in languages]

    def costliest_formats() -> str:
        busiest = [name for index in product.busiest() for name in languages[index]._names.values()]
        return _named_in_error(busiest, len(names))

    product: Product = Product(dfas, Meter(budget, costliest_formats))
    return product.atoms()


def _named_in_error(heaviest: list[str], total: int) -> str:
    if not (heaviest := heaviest[:3]):
        return "the closure"
    subject = f"{'format' if len(heaviest) == 1 else 'formats'} {listed(heaviest)}"
    if total > len(heaviest):
        subject += f" with {counted(total - len(heaviest), 'other')}"
    return subject if total == 1 else f"combining {subject}"
