"""From a database to the text of its rules file.

The seed rows are a fill of the same size. The saved rules are those of the seed rows, so that their
bounds are no real row's.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from unseen.api.advice.wording import Wording
from unseen.api.databases import DatabaseJob, seed_database
from unseen.connectors.databases.addresses import Address
from unseen.connectors.databases.opening import opened
from unseen.connectors.databases.snapshot import Snapshot
from unseen.errors import UnseenError
from unseen.expressions.printing import identifier, sql
from unseen.findings import Cause
from unseen.messages import counted
from unseen.model.files import document
from unseen.model.files.document import RulesFile
from unseen.model.files.related import stored_database
from unseen.model.files.stated import Stated
from unseen.model.related.database import DatabaseModel
from unseen.model.related.stating import statable
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.ties import Tie
from unseen.options import Options
from unseen.progress import Progress

_TELLING = 8  # characters; a shorter text comes by chance too often to tell of anyone


def text_for_database(
    source: Address, seed: int, options: Options, wording: Wording, progress: Progress
) -> tuple[str, list[str]]:
    """With what there is to say of personal values."""
    seeds = Snapshot("the rules")
    with opened(source) as reading:
        # A condition that is deleted from the file must leave no mark on the seed rows.
        job = DatabaseJob(source, reading, seeds, replace(options, where=()), 1, wording, progress)
        job.fill(seed, as_seed_rows=True)
    explanation, (schema, rows) = job.explanation, seeds.stored()
    stated = _options_of(job, options, seeds)
    form: dict[str, object] = {"schema of tables": schema, "private": options.private}
    if job.sizes.weights and max(job.sizes.weights.values()) > 1:  # the seed rows are of a sample
        form["sizes"] = job.whole_sizes
    file = RulesFile(stated, stated, *json.loads(document.as_json([rows, form])))

    plain = replace(stated.options, where=(), private=False, mask=())
    model = DatabaseJob(None, seed_database(file), None, plain, 1, wording, progress).rules
    tables = {
        name: replace(_with_missed_ties(job, table), mends=job.rules.tables[name].mends)
        for name, table in model.tables.items()
    }
    model = replace(model, tables=tables)
    file.related = stored_database(model)
    rules = {
        f"{table}: {text}": said.description for (table, text), said in statable(model).items()
    }
    rules |= dict(_missed_formulas(job, model))
    file.form["inherited"] = inherited = dict(_inherited_columns(model))
    rules |= dict.fromkeys(inherited, "")
    stated.rules = list(rules)

    sizes = [f"{table['table']}: {counted(table['rows'], 'row')}" for table in explanation.tables]
    foreign_keys = [
        "{}: {:,} to {:,} for each".format(foreign_key, *summary["children"])
        for foreign_key, summary in zip(job.rules.real.foreign_keys, explanation.links, strict=True)
    ]
    _check_literals([*schema["script"], *options.conditions], job.private.real_values)
    return document.text_of(file, rules, [*sizes, *foreign_keys]), job.privacy_notes


def _check_literals(statements: Iterable[str], real: Collection[str]) -> None:
    """A view or a default may name a person, and the file has the schema as it is."""
    for literal in (text for own in statements for text in re.findall("'([^']*)'", own)):
        if len(literal) >= _TELLING and re.search(r"[ @\d]", literal) and literal.lower() in real:
            raise UnseenError(
                "a text in the schema or in a condition is a real personal value, so nothing was "
                "written; take it out, or keep its column"
            )


def _options_of(job: DatabaseJob, options: Options, seeds: Snapshot) -> Stated:
    """With what the job decided for itself, so that the seed rows are taken as the source was."""
    found = [
        foreign_key
        for foreign_key in job.found_foreign_keys
        if not foreign_key.when and len(foreign_key.columns) <= 1
    ]
    chosen = Cause.FRAMEWORK_TABLE, Cause.SKIPPED
    return Stated(
        conditions=list(options.rules),
        where=list(options.where),
        together=list(map(list, options.together)),
        free=list(options.free),
        link=[
            f"{foreign_key.child}.{foreign_key.columns[0]}={foreign_key.parent}.{foreign_key.key[0]}"
            for foreign_key in found
        ],
        no_link=list(options.no_link),
        skip=list(options.skip),
        keep_rows=list(options.keep_rows),
        copy=[
            name
            for name, why in job.rules.fixed.items()
            if why.kind not in chosen and not seeds.definitions[name].elsewhere
        ],
        mask=[f"{name}={kind}" for name, kind in job.private.kinds.items()],
    )


def _inherited_columns(model: DatabaseModel) -> Iterator[tuple[str, str]]:
    """For each column that repeats an ancestor's in every row, its rule and its full name."""
    for table in model.tables.values():
        for name, source in table.inherited.items():
            if not table.departing[name].any():
                rule = f"{table.name}: {identifier(name)} = {sql(source.expression)}"
                yield rule, f"{table.name}.{name}"


def _computed_columns(table: RelatedTable) -> set[int]:
    return {formula.target.column for formula in table.plan.formulas if formula.target}


def _with_missed_ties(job: DatabaseJob, saved: RelatedTable) -> RelatedTable:
    """The seed rows keep the source's ties, though they may be too few or alike to show them."""
    columns = {column.name: column for column in saved.learnt.encoder.columns}
    explained = _computed_columns(saved) | {tie.follower.index for tie in saved.ties}
    missed = [
        Tie(columns[tie.follower.name], tuple(columns[column.name] for column in tie.inputs))
        for tie in job.rules.tables[saved.name].ties
        if columns.keys() >= {*tie.names} and columns[tie.follower.name].index not in explained
    ]
    if not missed:
        return saved
    followers = {tie.follower for tie in missed}
    near = [tie for tie in saved.near_ties if tie.follower not in followers]
    return replace(saved, ties=[*saved.ties, *missed], near_ties=near)


def _missed_formulas(job: DatabaseJob, saved: DatabaseModel) -> Iterator[tuple[str, str]]:
    """The source's formulas for numbers that have none among the saved rules. They are imposed."""
    for (name, text), said in statable(job.rules, with_likely=True).items():
        rule, table = said.meaning, saved.tables.get(name)
        if not isinstance(rule, Rule) or rule.family is not Family.FORMULA or not rule.target:
            continue
        columns = job.rules.tables[name].learnt.encoder.columns
        if table and name not in saved.fixed:
            own = [table.own.get(str(columns[at].name)) for at in rule.columns]
            computed = _computed_columns(table)
            is_missed = all(column.index not in computed for column in own if column)
            if is_missed:
                yield f"{name}: {text}", said.description
