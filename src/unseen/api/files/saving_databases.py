"""From a database to the text of its rules file.

The seed rows are a fill of the same size. The saved rules are those of the seed rows, in which
personal values are replaced already, so that no rule can hold a real one.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

from unseen.api.advice.privacy import real_values_note
from unseen.api.advice.wording import Wording
from unseen.api.databases import DatabaseJob, seed_database
from unseen.connectors.databases.addresses import Address
from unseen.connectors.databases.opening import opened
from unseen.connectors.databases.snapshot import Snapshot
from unseen.errors import UnseenError, warn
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


def text_for_database(
    source: Address, seed: int, options: Options, wording: Wording, progress: Progress
) -> str:
    seeds = Snapshot("the rules")
    with opened(source) as reading:
        # A condition that is deleted from the file must leave no mark on the seed rows.
        job = DatabaseJob(source, reading, seeds, replace(options, where=()), 1, wording, progress)
        job.fill(seed, in_every_schema=True)
    explanation, private, (schema, rows) = job.explanation, job.private, seeds.stored()
    stated = _options_of(job, options, seeds)
    form = {"schema of tables": schema, "personal": private and private.real.stored()}
    file = RulesFile(stated, stated, *json.loads(document.as_json([rows, form])))

    plain = replace(stated.options, where=())
    model = DatabaseJob(None, seed_database(file), None, plain, 1, wording, progress).rules
    tables = {name: _with_missed_ties(job, table) for name, table in model.tables.items()}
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
    text = document.text_of(file, rules, [*sizes, *foreign_keys])
    if private and any(private.real.found_in([text.partition("\nrulebooks = ")[0]])):
        raise UnseenError(
            "the schema or an option holds a real personal value, so nothing was written"
        )
    for note in real_values_note({} if private else explanation.personal, wording):
        warn(note)
    return text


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
        copy=[
            name
            for name, why in job.rules.fixed.items()
            if why.kind not in chosen and not seeds.definitions[name].elsewhere
        ],
        mask=[f"{name}={kind}" for name, kind in job.replaced.items()],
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
        if not any(f"{saved.name}.{name}" in job.replaced for name in tie.names)
    ]
    if not missed:
        return saved
    followers = {tie.follower for tie in missed}
    near = [tie for tie in saved.near_ties if tie.follower not in followers]
    return replace(saved, ties=[*saved.ties, *missed], near_ties=near)


def _missed_formulas(job: DatabaseJob, saved: DatabaseModel) -> Iterator[tuple[str, str]]:
    """The source's formulas for numbers that have none among the saved rules. They are imposed."""
    for (name, text), said in statable(job.rules).items():
        rule, table = said.meaning, saved.tables.get(name)
        if not isinstance(rule, Rule) or rule.family is not Family.FORMULA or not rule.target:
            continue
        columns = job.rules.tables[name].learnt.encoder.columns
        is_replaced = any(f"{name}.{columns[at].name}" in job.replaced for at in rule.columns)
        if table and name not in saved.fixed and not is_replaced:
            own = [table.own.get(str(columns[at].name)) for at in rule.columns]
            computed = _computed_columns(table)
            is_missed = all(column.index not in computed for column in own if column)
            if is_missed and not (job.private and job.private.real.within(text)):
                yield f"{name}: {text}", said.description
