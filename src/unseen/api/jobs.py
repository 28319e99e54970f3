"""The jobs, as Python offers them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

from unseen.api.advice.explanation import Explanation
from unseen.api.advice.wording import PYTHON
from unseen.api.rules_class import Rules
from unseen.api.study import Study, study
from unseen.api.values import guarded_values, new_values
from unseen.connectors import frames
from unseen.connectors.cells import TypedCells
from unseen.connectors.databases.addresses import Address, is_database
from unseen.connectors.examples import Examples, checked_iterable, excluded_items, listed_items
from unseen.connectors.files.row_files import typed_file
from unseen.errors import UnseenError
from unseen.options import Options
from unseen.progress import silent
from unseen.tables.dataset import Dataset
from unseen.tables.table import read_singly
from unseen.theory.classes.base import LanguageClass, hypotheses_of
from unseen.theory.issuing.batch import Order
from unseen.theory.issuing.issued import Issued
from unseen.theory.issuing.proposals import Guarded
from unseen.theory.languages.base import Item

if TYPE_CHECKING:
    from unseen.api.advice.audits import Audit
    from unseen.api.advice.databases import DatabaseExplanation, Filled
    from unseen.api.advice.saved import SavedExplanation
    from unseen.api.advice.tables import TableExplanation
    from unseen.api.learnt_rules import LearntRules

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
    private: bool = True,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
    audit: bool = True,
    part: str | tuple[int, int] | None = None,
) -> Any:
    r"""`n` distinct values or rows of the closure that are not examples. None asks for all values.

    Raises `Exhausted` if there are fewer. Values come in a list, and rows as they were given.

    >>> generate(["INV-0001", "INV-0002", "INV-0003"], n=2)
    ['INV-0004', 'INV-0005']
    >>> generate(["A12", "A14", "A17"], n=None, order="shortlex")
    ['A13', 'A15', 'A16']
    """
    examples = _listed(examples)
    options = Options(
        order=order,
        min_length=min_length,
        max_length=max_length,
        tolerance=tolerance,
        extend=extend,
        columns=columns,
        rules=rules,
        reuse=reuse,
        where=where,
        together=together,
        free=free,
        group=group,
        no_group=no_group,
        private=private,
        mask=mask,
        keep=keep,
        audit=audit,
        part=part,
    )
    if table := _table(examples, formats, options):
        from unseen.api.rows import new_rows
        from unseen.api.table_study import study_table

        found = study_table(Dataset.of(table.text), _extended(options, formats), ledger)
        connector = frames.FrameConnector(table, found.model.by_shape)
        connector.write(new_rows(found, n, seed, table.rows_of(exclude), options, held=True))
        return connector.result
    cells, studied = _study(examples, formats, options, ledger)
    excluded = excluded_items(map(cells.text, frames.values_of(exclude)) if cells else exclude)
    values = new_values(studied, n, seed, options, excluded, held=True)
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
    private: bool = True,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
    sample: int | None = None,
) -> "Explanation[Any] | TableExplanation | SavedExplanation | DatabaseExplanation":
    r"""What the examples establish. Its `str()` is the text of the command.

    >>> from unseen import Catalogue
    >>> found = explain(["A1"], Catalogue({"bin": r"[AB]\d", "seat": r"[A-Z][1-3]"}))
    >>> found.candidates, found.pattern, found.size, found.fresh
    (['bin', 'seat'], '[AB][123]', 6, 5)
    """
    options = Options(
        tolerance=tolerance,
        columns=columns,
        group=group,
        no_group=no_group,
        link=link,
        no_link=no_link,
        skip=skip,
        private=private,
        mask=mask,
        keep=keep,
        sample=sample,
    )
    if isinstance(examples, str | PathLike) and is_database(examples):
        from unseen.api.databases import explained_database

        if formats is not None:
            raise UnseenError("a database takes no class of formats")
        return explained_database(examples, options)
    if table := _table(examples := _listed(examples), formats, options):
        from unseen.api.table_study import study_table

        return study_table(Dataset.of(table.text), options).explanation
    return _study(examples, formats, options, None)[1].explanation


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
    private: bool = True,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Guarded[Any]:
    r"""An iterator over the proposals that are in the closure and new, each once.

    >>> from unseen import Catalogue
    >>> list(guard(["A1"], ["A7", "oops", "A7", "A1"], Catalogue({"code": r"A\d"})))
    ['A7']
    """
    options = Options(
        tolerance=tolerance,
        extend=extend,
        rules=rules,
        group=group,
        no_group=no_group,
        private=private,
        mask=mask,
        keep=keep,
        audit=False,
    )
    if table := _table(examples := _listed(examples), formats, options):
        from unseen.api.guarding import guarded_rows
        from unseen.api.table_study import study_table

        found = study_table(Dataset.of(table.text), _extended(options, formats), ledger)
        batches = _batches(frames.dicts_of(proposals), ledger)
        read = partial(read_singly, table.row_of, len(table.paths))
        return guarded_rows(found, batches, read, table.rows_of(exclude))
    cells, studied = _study(examples, formats, options, ledger)
    if not cells:
        return guarded_values(studied, _batches(proposals, ledger), excluded_items(exclude))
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
    private: bool = True,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
    link: Sequence[str] = (),
    no_link: Sequence[str] = (),
    skip: Sequence[str] = (),
    copy: Sequence[str] = (),
    keep_rows: Sequence[str] = (),
    sample: int | None = None,
    audit: bool = True,
) -> Any:
    """The rules of some values, rows or a database, which can be saved, and used without those."""
    from unseen.api.files.saving import text_for_rows, text_for_values
    from unseen.api.files.saving_databases import text_for_database
    from unseen.api.learnt_rules import LearntRules
    from unseen.api.table_study import study_table

    options = Options(
        tolerance=tolerance,
        extend=extend,
        columns=columns,
        rules=rules,
        reuse=reuse,
        where=where,
        together=together,
        free=free,
        group=group,
        no_group=no_group,
        private=private,
        mask=mask,
        keep=keep,
        link=link,
        no_link=no_link,
        skip=skip,
        copy=copy,
        keep_rows=keep_rows,
        sample=sample,
        audit=audit,
    )
    if isinstance(examples, str | PathLike) and is_database(examples):
        return LearntRules(text_for_database(examples, seed, options, PYTHON, silent)[0])
    if table := _table(examples := _listed(examples), None, options):
        found = study_table(Dataset.of(table.text), options)
        learnt = LearntRules(text_for_rows(found, typed_file("csv", table), seed))
        assert learnt.table
        assert learnt.table.typed
        learnt.table.typed.frame = table.frame
        return learnt
    cells, studied = _study(examples, None, options, None)
    return LearntRules(text_for_values(studied, seed, "value", cells))


def audit(
    examples: Iterable[Any] | Address,
    other: Iterable[Any] | Address,
    *,
    columns: Sequence[str] | None = None,
    group: str | None = None,
    no_group: bool = False,
    link: Sequence[str] = (),
    no_link: Sequence[str] = (),
    skip: Sequence[str] = (),
    private: bool = True,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> "Audit":
    """How other rows, or another database, differ from the real ones. They may be any tool's."""
    from unseen.api.audits import audited_database, audited_table

    options = Options(
        columns=columns,
        group=group,
        no_group=no_group,
        link=link,
        no_link=no_link,
        skip=skip,
        private=private,
        mask=mask,
        keep=keep,
    )
    if isinstance(examples, str | PathLike) and isinstance(other, str | PathLike):
        return audited_database(examples, other, options, PYTHON)
    real = _table(_listed(examples), None, options)
    theirs = _table(_listed(other), None, Options())
    if not real or not theirs:
        raise UnseenError("give two frames, two lists of dicts or the addresses of two databases")
    return audited_table(real.text, replace(theirs.text, source="the other table"), options, PYTHON)


def load_rules(path: str | PathLike[str]) -> "LearntRules":
    """From a file that `learn` wrote, with any edits."""
    from unseen.api.learnt_rules import LearntRules

    return LearntRules.read(path)


def as_rules(given: "Iterable[Any] | LearntRules") -> "LearntRules":
    from unseen.api.learnt_rules import LearntRules

    return given if isinstance(given, LearntRules) else cast(LearntRules, learn(given))


class _Default(int):
    """A number that can be told from the same one given by a caller."""


_UNSTATED = _Default(1)


def fill(
    source: "Address | LearntRules",
    target: Address,
    scale: float = _UNSTATED,
    *,
    seed: int | None = None,
    rows: Mapping[str, int] | None = None,
    replace: bool = False,
    sample: int | None = None,
    copy: Sequence[str] = (),
    keep_rows: Sequence[str] = (),
    rules: Sequence[str] = (),
    where: Sequence[str] = (),
    together: Sequence[Sequence[str]] = (),
    free: Sequence[str] = (),
    link: Sequence[str] = (),
    no_link: Sequence[str] = (),
    skip: Sequence[str] = (),
    check: Sequence[str | PathLike[str]] = (),
    private: bool = True,
    mask: Sequence[str] = (),
    keep: Sequence[str] = (),
    audit: bool = True,
) -> "Filled":
    """Add about `scale` new rows to the target for each row of the source, all of them or none.

    Each is an SQLite or DuckDB file, a PostgreSQL or MySQL URL, or a folder of table files. The
    source may also be a rules file, or what `learn` gave. The tables in `rows` get exactly so many,
    and a scale that is not given is theirs. Those in `copy` get their real rows in place of
    new ones. A condition begins `TABLE:`, and a column is `TABLE.COLUMN`.
    """
    from unseen.api.learnt_rules import filled_from

    options = Options(
        rows=[f"{table}={count}" for table, count in rows.items()]
        if isinstance(rows, Mapping)
        else rows or (),
        replace=replace,
        sample=sample,
        copy=copy,
        keep_rows=keep_rows,
        rules=rules,
        where=where,
        together=together,
        free=free,
        link=link,
        no_link=no_link,
        skip=skip,
        check=check,
        private=private,
        mask=mask,
        keep=keep,
        audit=audit,
    )
    return filled_from(source, target, None if scale is _UNSTATED else scale, seed, options)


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
    options: Options,
) -> frames.TypedTable | None:
    """None if the examples are single values."""
    rules = formats is None or isinstance(formats, Rules)
    if frames.is_frame(examples) and not rules:
        raise UnseenError(
            "only the class Rules holds rows; for another, give one column of the frame"
        )
    if frames.is_frame(examples) or (rules and frames.are_dicts(examples)):
        return frames.typed_table(examples, options.columns)
    return None


def _extended(options: Options, formats: LanguageClass[Any] | None) -> Options:
    return replace(
        options, extend=options.extend or (isinstance(formats, Rules) and formats.extend)
    )


def _study(
    examples: Any, formats: LanguageClass[Any] | None, options: Options, ledger: Issued[Any] | None
) -> tuple[TypedCells | None, Study[Any]]:
    """Of single values. A column of a frame becomes text, where the class holds only text."""
    textual = formats is None or not issubclass(int, hypotheses_of(formats).item_type)
    cells = (
        TypedCells(frames.values_of(examples)) if textual and frames.is_column(examples) else None
    )
    given = Examples(cells.texts if cells else examples, nulls=bool(cells))
    return cells, study(given, formats, options, ledger)


def _batches(proposals: Iterable[Item], ledger: object) -> Iterator[Sequence[Item]]:
    """The proposals in batches. They come singly where none may be read or recorded early."""
    size = _GUARDED_AT_ONCE if isinstance(proposals, list | tuple) and ledger is None else 1
    rest = iter(checked_iterable(proposals, "proposals"))
    return iter(lambda: list(islice(rest, size)), [])
