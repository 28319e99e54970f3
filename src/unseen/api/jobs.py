"""`generate`, `explain` and `guard`, for values and for rows."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

from unseen.advice.examples import Examples, checked_iterable, listed_items, taken_items
from unseen.advice.explanation import Explanation
from unseen.api.study import study
from unseen.api.values import guarded_values, new_values
from unseen.classes.base import LanguageClass, hypotheses_of
from unseen.classes.rules import Rules
from unseen.errors import UnseenError
from unseen.io import frames
from unseen.io.cells import Cells
from unseen.io.databases.addresses import Address, is_database
from unseen.io.row_files import typed_file
from unseen.issuing.batch import Order
from unseen.issuing.issued import Issued
from unseen.issuing.proposals import Guarded
from unseen.languages.base import Item
from unseen.text_table import Asked, asked_of, read_singly, stacked

if TYPE_CHECKING:
    from unseen.advice.databases import DatabaseExplanation, Filled
    from unseen.advice.tables import TableExplanation
    from unseen.api.database_rules import LearntDatabase
    from unseen.api.databases import Request
    from unseen.api.pinned import LearntRules

_GUARDED_AT_ONCE = 4096


def generate(
    examples: Iterable[Any],
    formats: LanguageClass[Any] | None = None,
    n: int | None = 10,
    *,
    seed: int | None = None,
    order: Order = "like",
    min_length: int = 0,
    max_length: int | None = None,
    tolerance: int = 0,
    exclude: Iterable[Any] = (),
    ledger: Issued[Any] | None = None,
    extend: bool = False,
    columns: Sequence[str] | None = None,
    rules: Sequence[str] = (),
    reuse: Sequence[str] = (),
    where: Sequence[str] = (),
    together: Sequence[Sequence[str]] = (),
    free: Sequence[str] = (),
    group: str | None = None,
    no_group: bool = False,
    private: bool = False,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Any:
    r"""`n` distinct values or rows of the closure that are not examples. None asks for all values.

    Raises `Exhausted` if there are fewer. Values come in a list, and rows as they were given.

    >>> generate(["INV-0001", "INV-0002", "INV-0003"], n=2)
    ['INV-0004', 'INV-0005']
    >>> generate(["A12", "A14", "A17"], n=None, order="shortlex")
    ['A13', 'A15', 'A16']
    """
    examples = _listed(examples)
    asked = asked_of(rules, where, together, free, group, no_group, private, mask, keep)
    if table := _table(examples, formats, columns, bool(asked or reuse)):
        from unseen.api.rows import new_rows, study_table

        if (order, min_length, max_length) != ("like", 0, None):
            raise UnseenError("an order and lengths are for single values, not for rows")
        extend = extend or (isinstance(formats, Rules) and formats.extend)
        found = study_table(table.text, tolerance, ledger, extend, asked, _several(reuse))
        batches = new_rows(found, n, seed, table.rows_of(exclude), held=True)
        return table.restored(stacked(batches, len(table.paths)))
    cells = _typed_column(examples, formats)
    given = Examples(cells.texts if cells else examples, nulls=bool(cells))
    excluded = taken_items(map(cells.text, frames.values_of(exclude)) if cells else exclude)
    studied = study(given, formats, tolerance, ledger, extend=extend)
    values = new_values(studied, n, seed, order, min_length, max_length, excluded, held=True)
    return list(map(cells.value, values) if cells else values)


def explain(
    examples: Iterable[Any] | Address,
    formats: LanguageClass[Any] | None = None,
    tolerance: int = 0,
    *,
    columns: Sequence[str] | None = None,
    group: str | None = None,
    no_group: bool = False,
    link: Sequence[str] = (),
    no_link: Sequence[str] = (),
    skip: Sequence[str] = (),
    private: bool = False,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> "Explanation[Any] | TableExplanation | DatabaseExplanation":
    r"""What the examples establish. Its `str()` is the text of the command.

    >>> from unseen import Catalogue
    >>> found = explain(["A1"], Catalogue({"bin": r"[AB]\d", "seat": r"[A-Z][1-3]"}))
    >>> found.candidates, found.pattern, found.size, found.fresh
    (['bin', 'seat'], '[AB][123]', 6, 5)
    """
    if isinstance(examples, str | PathLike) and is_database(examples):
        from unseen.api.databases import explained_database

        if formats is not None or tolerance or columns is not None:
            raise UnseenError("a database is explained with no class, tolerance or columns")
        privacy = asked_of((), private=private, mask=mask, keep=keep)
        return explained_database(examples, _request(privacy, link, no_link, skip))
    examples = _listed(examples)
    asked = asked_of((), (), (), (), group, no_group, private, mask, keep)
    if table := _table(examples, formats, columns, bool(asked)):
        from unseen.api.rows import study_table

        return study_table(table.text, tolerance, asked=asked).explanation
    cells = _typed_column(examples, formats)
    return study(
        Examples(cells.texts if cells else examples, nulls=bool(cells)), formats, tolerance
    ).explanation


def guard(
    examples: Iterable[Any],
    proposals: Iterable[Any],
    formats: LanguageClass[Any] | None = None,
    *,
    tolerance: int = 0,
    exclude: Iterable[Any] = (),
    ledger: Issued[Any] | None = None,
    extend: bool = False,
    rules: Sequence[str] = (),
    group: str | None = None,
    no_group: bool = False,
) -> Guarded[Any]:
    r"""An iterator over the proposals that are in the closure and new, each once.

    >>> from unseen import Catalogue
    >>> list(guard(["A1"], ["A7", "oops", "A7", "A1"], Catalogue({"code": r"A\d"})))
    ['A7']
    """
    examples, asked = _listed(examples), asked_of(rules, group=group, no_group=no_group)
    if table := _table(examples, formats, None, bool(asked)):
        from unseen.api.rows import guarded_rows, study_table

        extend = extend or (isinstance(formats, Rules) and formats.extend)
        found = study_table(table.text, tolerance, ledger, extend, asked)
        batches = _batches(frames.dicts_of(proposals), ledger)
        read = partial(read_singly, table.row_of, len(table.paths))
        return guarded_rows(found, batches, read, table.rows_of(exclude))
    cells = _typed_column(examples, formats)
    given = Examples(cells.texts if cells else examples, nulls=bool(cells))
    studied = study(given, formats, tolerance, ledger, extend=extend)
    if not cells:
        return guarded_values(studied, _batches(proposals, ledger), taken_items(exclude))
    texts = (
        list(map(cells.text, batch)) for batch in _batches(frames.values_of(proposals), ledger)
    )
    guarded = guarded_values(studied, texts, set(map(cells.text, frames.values_of(exclude))))
    return guarded.mapped(cells.value)


def learn(
    examples: Iterable[Any] | Address,
    *,
    tolerance: int = 0,
    extend: bool = False,
    columns: Sequence[str] | None = None,
    rules: Sequence[str] = (),
    reuse: Sequence[str] = (),
    seed: int = 0,
    where: Sequence[str] = (),
    together: Sequence[Sequence[str]] = (),
    free: Sequence[str] = (),
    group: str | None = None,
    no_group: bool = False,
    private: bool = False,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
    link: Sequence[str] = (),
    no_link: Sequence[str] = (),
    skip: Sequence[str] = (),
    copy: Sequence[str] = (),
) -> Any:
    """The rules of some values, rows or a database, which can be saved, and used without those."""
    from unseen.api.pinned import pinned_rows, pinned_values
    from unseen.api.rows import study_table

    if isinstance(examples, str | PathLike) and is_database(examples):
        from unseen.api.database_rules import learnt_database

        asked = asked_of(rules, where, together, free, None, False, private, mask, keep)
        return learnt_database(examples, seed, _request(asked, link, no_link, skip, copy))
    examples = _listed(examples)
    asked = asked_of(rules, where, together, free, group, no_group, private, mask, keep)
    if table := _table(examples, None, columns, bool(asked or reuse)):
        found = study_table(table.text, tolerance, None, extend, asked, _several(reuse))
        learnt = pinned_rows(found, typed_file("csv", table), seed)
        assert learnt.file
        assert learnt.file.typed
        learnt.file.typed.frame = table.frame
        return learnt
    cells = _typed_column(examples, None)
    given = Examples(cells.texts if cells else examples, nulls=bool(cells))
    return pinned_values(study(given, None, tolerance, extend=extend), seed, "value", cells)


def load_rules(path: str | PathLike[str]) -> "LearntRules":
    """From a file that `learn` wrote, with any edits. That of a database is for `fill`."""
    from unseen.api.pinned import loaded

    return loaded(path)


def as_rules(given: "Iterable[Any] | LearntRules") -> "LearntRules":
    from unseen.api.pinned import LearntRules

    return given if isinstance(given, LearntRules) else cast(LearntRules, learn(given))


def fill(
    source: "Address | LearntDatabase",
    target: Address,
    scale: float = 1,
    *,
    seed: int | None = None,
    copy: Sequence[str] = (),
    rules: Sequence[str] = (),
    where: Sequence[str] = (),
    together: Sequence[Sequence[str]] = (),
    free: Sequence[str] = (),
    link: Sequence[str] = (),
    no_link: Sequence[str] = (),
    skip: Sequence[str] = (),
    check: Sequence[str | PathLike[str]] = (),
    private: bool = False,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> "Filled":
    """Add about `scale` new rows to the target for each row of the source, all of them or none.

    Each is an SQLite file, a PostgreSQL URL or a folder of table files. The source may
    also be a rules file, or what `learn` gave. The tables in `copy` get their real rows in place of
    new ones. A condition begins `TABLE:`, and a column is `TABLE.COLUMN`.
    """
    from unseen.api.database_rules import LearntDatabase, rules_in
    from unseen.api.databases import filled

    asked = asked_of(rules, where, together, free, None, False, private, mask, keep)
    request = _request(asked, link, no_link, skip, copy, check)
    if learnt := source if isinstance(source, LearntDatabase) else rules_in(source):
        return learnt.filled(target, scale, seed, request)
    return filled(cast(Address, source), target, scale, seed, request)


def _request(
    asked: Asked,
    link: Sequence[str],
    no_link: Sequence[str],
    skip: Sequence[str],
    copy: Sequence[str] = (),
    check: Sequence[str | PathLike[str]] = (),
) -> "Request":
    from unseen.api.databases import Request
    from unseen.related.finding import Hints

    hints = Hints(*map(_several, (link, no_link, skip)))
    return Request(asked, hints, _several(copy), _several(check))


def _listed(examples: Any) -> Any:
    examples = frames.collected(examples)
    return (
        examples
        if frames.is_frame(examples) or frames.is_column(examples)
        else listed_items(examples, "examples")
    )


def _table(
    examples: Any,
    formats: LanguageClass[Any] | None,
    columns: Sequence[str] | None,
    for_rows: bool,
) -> frames.TypedTable | None:
    """None if the examples are single values."""
    rules = formats is None or isinstance(formats, Rules)
    if frames.is_frame(examples) and not rules:
        raise UnseenError(
            "only the class Rules holds rows; for another, give one column of the frame"
        )
    if frames.is_frame(examples) or (rules and frames.are_dicts(examples)):
        return frames.typed_table(examples, None if columns is None else _several(columns))
    if columns is not None or for_rows:
        raise UnseenError(
            "columns, rules and reuse are for rows: a frame or a list of dicts. So are where, "
            "together, free and group"
        )
    return None


def _typed_column(examples: Any, formats: LanguageClass[Any] | None) -> Cells | None:
    """A column of a frame as text, where the class holds only text."""
    textual = formats is None or not issubclass(int, hypotheses_of(formats).item_type)
    return Cells(frames.values_of(examples)) if textual and frames.is_column(examples) else None


def _several(names: Sequence[Any]) -> Sequence[Any]:
    return [names] if isinstance(names, str | PathLike) else list(names)


def _batches(proposals: Iterable[Item], ledger: object) -> Iterator[Sequence[Item]]:
    """The proposals in batches. They come singly where none may be read or recorded early."""
    size = _GUARDED_AT_ONCE if isinstance(proposals, list | tuple) and ledger is None else 1
    rest = iter(checked_iterable(proposals, "proposals"))
    return iter(lambda: list(islice(rest, size)), [])
