"""From a rules file to its model.

Loading learns nothing. But the rules between rows were saved for one schema and one choice of
options. A job that departs from those has them learnt again, from the seed rows.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from unseen.api.files import version_2
from unseen.api.files.version_1 import reading as version_1
from unseen.learning.groups import grouping_of, learn_groups
from unseen.learning.related.sources import Sources
from unseen.messages import listed, quoted
from unseen.model.files import rulebooks
from unseen.model.files.column import EditedColumn
from unseen.model.files.document import RulesFile
from unseen.model.files.related import restored_database, restored_grouping
from unseen.model.files.stated import Mistake, Stated, words_of
from unseen.model.files.table import EditedTable
from unseen.model.groups import Grouping
from unseen.model.related.conditions import by_table
from unseen.model.related.database import DatabaseModel
from unseen.model.related.stating import Statable, edited, has_joins_for, unknown_rules
from unseen.model.related.tables import RelatedTables
from unseen.model.rules.written import spans_rows
from unseen.model.validating import WHOLE
from unseen.options import Options
from unseen.synthesis.related.trial import trial
from unseen.tables.encoders.pieces import Piece
from unseen.tables.table import TextTable

Learning = Callable[[Mapping[str, Options]], DatabaseModel]
"""Learns related tables from the seed rows, with these options by table."""


def column_in(file: RulesFile) -> EditedColumn:
    tops = file.learnt, file.stated
    if file.version_1 is None:
        layouts = rulebooks.restored_layouts(file.rulebooks, file.seed_rows)
    else:
        notes = version_1.Notes.restored(file.version_1)
        layouts = version_1.saved_layouts(file.seed_rows, file.form["extend"], *tops, notes)
    column = EditedColumn(file.seed_rows, layouts, *tops)
    _check_fields(file.stated, column.pieces, [WHOLE])
    return column


def table_in(file: RulesFile, seed_rows: TextTable) -> EditedTable:
    """The rules of its single rows."""
    learnt, stated = file.learnt, file.stated
    if file.version_1 is None:
        saved = rulebooks.restored(file.rulebooks[0], seed_rows.columns)
    else:
        notes = version_1.Notes.restored(file.version_1)
        saved = version_1.saved_table(seed_rows, learnt, stated, notes)
    if stated.group is not None:
        rules, conditions, where = (
            list(filterfalse(spans_rows, texts))
            for texts in (stated.rules, stated.conditions, stated.where)
        )
        stated = replace(stated, rules=rules, conditions=conditions, where=where)
    table = EditedTable(seed_rows, saved, learnt, stated)
    _check_fields(stated, table.pieces, [])
    return table


def groups_in(
    file: RulesFile, flat: EditedTable, options: Options
) -> tuple[Grouping, DatabaseModel]:
    table, saved, key = flat.model.table, file.related, options.group or file.stated.group
    if saved and key == file.learnt.group:
        grouping = restored_grouping(saved, table.names)
        model = restored_database(saved, RelatedTables(grouping.dataset(table), is_split=True))
    else:
        grouping = (grouping_of(table, key) if key else None) or Grouping(table.names, None)
        grouping, model = replace(grouping, always_shared=()), None
    conditions = Options(
        rules=[*file.stated.conditions, *options.rules],
        where=[*file.stated.where, *options.where],
        together=flat.edited.together,
    )
    # The rules of single rows that were not edited are the flat table's to enforce.
    kept = [text for text in file.stated.rules if spans_rows(text) or text not in file.learnt.rules]
    stated, deleted = (
        [(grouping.table_of(text), text) for text in texts] for texts in (kept, _deleted(file))
    )

    def learn(by_table: Mapping[str, Options]) -> DatabaseModel:
        return learn_groups(table, grouping, by_table, trial)

    return grouping, _edited(model, learn, grouping.by_table(conditions), stated, deleted)


def is_as_saved(file: RulesFile, options: Options) -> bool:
    """Whether a database's rules were saved for these foreign keys, copies and ties."""
    saved, names = file.learnt.options, ("link", "no_link", "skip", "copy", "free")
    same = ({*getattr(options, name)} == {*getattr(saved, name)} for name in names)
    return file.related is not None and all(same)


def privacy_for(file: RulesFile, options: Options) -> Options:
    """What is still to replace in a database's seed rows. `options` include the file's.

    Only a file from before privacy was the default may hold real values that no one chose to keep.
    """
    is_settled = "private" in file.form or file.form["personal"]
    done = file.learnt.mask if "private" in file.form else file.stated.mask * bool(is_settled)
    added = [text for text in options.mask if text not in done]
    return replace(options, private=options.private and not is_settled, mask=added)


def database_in(
    file: RulesFile,
    real: Sources,
    options: Options,
    scale: float,
    fits: bool,
    learn: Learning,
    changed: Collection[str],
) -> DatabaseModel:
    """`options` include the file's. Unless the schema `fits`, the saved rules cannot be used.

    Nor can those on a column whose seed cells have been `changed`, or on a skipped table.
    """
    names, saved = list(real.schemas), file.related

    def by_their_tables(texts: Sequence[str]) -> list[Statable]:
        own = by_table(Options(where=texts), names, "the rules file")
        return [
            (table, text) for table, table_options in own.items() for text in table_options.where
        ]

    # A column that repeats an ancestor's is copied, not computed. Without its rule it is drawn.
    inherited = file.form.get("inherited", {})
    freed = [inherited[text] for text in _deleted(file) if text in inherited]
    options = replace(options, free=[*options.free, *freed])
    conditions = by_table(options, names, "the rules file")
    bare = [name.partition(".")[2] for name in changed]
    outdated = {text for text in file.learnt.rules if any(name in text for name in bare)}
    for name in real.skipped:
        outdated |= {
            text
            for text in file.learnt.rules
            if re.search(rf"(?<!\w){re.escape(name)}\b\"?[.):]", text)
        }
    stated = by_their_tables(
        [text for text in file.stated.rules if text not in {*inherited, *outdated}]
    )
    deleted = by_their_tables(_deleted(file))
    if saved is None:
        added = by_their_tables(
            [text for text in file.stated.rules if text not in file.learnt.rules]
        )
        stated, deleted = (
            [version_2.converted(condition, real) for condition in own] for own in (added, deleted)
        )
        for table, own in conditions.items():
            rules, where = (
                [version_2.converted((table, text), real)[1] for text in texts]
                for texts in (own.rules, own.where)
            )
            conditions[table] = replace(own, rules=rules, where=where)
    is_usable = saved and fits and is_as_saved(file, options) and scale < saved["enough up to"]
    model = restored_database(saved, real) if saved and is_usable else None
    return _edited(model, learn, conditions, stated, deleted)


def _edited(
    saved: DatabaseModel | None,
    learn: Learning,
    options: Mapping[str, Options],
    stated: Sequence[Statable],
    deleted: Sequence[Statable],
) -> DatabaseModel:
    """A stated rule that the model does not have is imposed as a condition."""

    def imposing(rules: Iterable[Statable]) -> dict[str, Options]:
        found = dict(options)
        for table, text in rules:
            found[table] = found.get(table, Options()).after(Options(where=[text]))
        return found

    model = saved
    if not model or not has_joins_for(model, imposing(unknown_rules(model, stated))):
        model = learn(imposing(stated))
    return edited(model, imposing(unknown_rules(model, stated)), stated, deleted)


def _deleted(file: RulesFile) -> list[str]:
    return [text for text in file.learnt.rules if text not in file.stated.rules]


def _check_fields(stated: Stated, pieces: Mapping[str, Piece], of_words: Sequence[str]) -> None:
    known = [*pieces, *of_words]
    for name, entry in stated.fields.items():
        if name not in known:
            raise Mistake(
                f"there is no field {quoted(name)}; there is {listed(known, 20)}", name, ""
            )
        if name not in pieces and entry != {"words": words_of(entry)}:
            raise Mistake(f'{quoted(name)} takes only words, as ["..."]', name, "")
