"""Rules that were learnt once, and the jobs on them."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, cast

from unseen.advice.pinned import PinnedExplanation
from unseen.advice.tables import check_ties_in_file, warn_of_real_cells
from unseen.advice.wording import PYTHON, Wording
from unseen.api.private import PrivateTable
from unseen.api.rows import TableStudy, new_rows, warn_of_doubts, warn_of_near_ties
from unseen.api.study import Study
from unseen.errors import BudgetExceeded, Exhausted, UnseenError, warn
from unseen.fingerprints import Fingerprints
from unseen.grouped.finding import grouping_of
from unseen.grouped.making import GroupBatch
from unseen.grouped.table import GroupedTable
from unseen.io import frames, rules_file
from unseen.io.cells import Cells
from unseen.io.row_files import TableFile
from unseen.io.stored_tables import restored_cells, restored_file, stored_cells, stored_form
from unseen.issuing.batch import Batch, Order
from unseen.issuing.issued import Issued, checked_ledger
from unseen.issuing.proposals import SHOWN, Counts, Guarded, ProposalFilter
from unseen.issuing.rows import RowBatch
from unseen.issuing.taken import entries_of
from unseen.issuing.wanted import Wanted
from unseen.messages import listed, quoted, visible
from unseen.pinned import pinning, saved
from unseen.pinned.editing import breaches
from unseen.pinned.rows import PinnedRows
from unseen.pinned.stated import Mistake, words_of
from unseen.pinned.values import WHOLE, NewValues, PinnedValues
from unseen.pinned.version_1 import reading as version_1
from unseen.private.real_values import RealValues
from unseen.text_table import Asked, Privacy, Row, asked_of, columns_of, ledger_entry, stacked

_NO_ROW = "it is a row of this table"


class LearntRules:
    """What `learn` and `load_rules` give. Its `str()` is the text of `explain`."""

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        with self._locating():
            self._load()

    def save(self, path: str | PathLike[str], *, force: bool = True) -> None:
        """Without `force`, it leaves a file that has been edited, or is no rules file."""
        rules_file.save(self.text, Path(path), force)

    def generate(
        self,
        n: int = 10,
        *,
        seed: int | None = None,
        exclude: Iterable[Any] = (),
        ledger: Issued[Any] | None = None,
        rules: Sequence[str] = (),
        where: Sequence[str] = (),
    ) -> Any:
        """`n` new values or rows. Raises `Exhausted` if there are fewer."""
        asked = asked_of(rules, where)
        if asked and not self.file:
            raise UnseenError("rules and where are for rows; add a condition to the file")
        if not self.file:
            taken = set(map(self._text_of, frames.values_of(exclude)))
            return list(map(self.value, self.new_values(n, seed, cast(Any, taken), ledger)))
        excluded = [row for row in map(self._row_of, frames.dicts_of(exclude)) if row]
        self.check_counters()
        batches = new_rows(self.study(ledger, asked), n, seed, excluded, held=True)
        rows = stacked(batches, len(self.file.text.names))
        return self.file.typed.restored(rows) if self.file.typed else list(map(self.value, rows))

    def broken(self, item: Any, *, strict: bool = False) -> list[str]:
        """The rules that a value or row breaks. If `strict`, only the stated ones count."""
        cells = self._row_of(item) if self.file else self._text_of(item)
        if cells is None:
            return [_NO_ROW if self.file else "it is of the examples' type"]
        return list(self.breaches([cells], strict))

    def __contains__(self, item: Any) -> bool:
        return not self.broken(item)

    def __str__(self) -> str:
        return str(self.explanation)

    def __repr__(self) -> str:
        return f"<Rules of {self.source}>"

    def stream(self, seed: int) -> Iterator[Any]:
        """New texts or rows of cells, until they run out. `value` gives each its type."""
        if isinstance(self.pinned, PinnedRows):
            groups = self.explanation.groups
            batch = GroupBatch(groups, [], None) if groups else RowBatch(self.pinned, [], None)
            with suppress(Exhausted):
                batches, private = batch.batches(sys.maxsize, seed, {}), self._private(Privacy())
                yield from chain.from_iterable(
                    private.batches(batches, seed) if private else batches
                )
        else:
            with suppress(BudgetExceeded):
                yield from NewValues(self.pinned, self.real).resume({}, seed, self.pinned.examples)

    def value(self, cells: Any) -> Any:
        """From the text of a value or of a row's cells."""
        if self.file and self.file.typed:
            return self.file.typed.dicts([cells])[0]
        if self.file:
            return dict(zip(self.file.text.names, cells, strict=True))
        return self.typed.value(cells) if self.typed else cells

    def breaches(self, items: Sequence[Any], strict: bool) -> dict[str, list[int]]:
        """By rule, the places of all the texts or rows that break it."""
        pinned = self.pinned
        if isinstance(pinned, PinnedRows):
            found = breaches(pinned.closure, columns_of(items, len(pinned.table.names)), strict)
            for text in found.keys() & self._learnt_where:  # which the examples need not meet
                real = self.real.among([ledger_entry(items[at]) for at in found[text]])
                found[text] = [at for at in found[text] if ledger_entry(items[at]) not in real]
        else:
            found = pinned.breaches(items, strict)
        return {rule: places for rule, places in found.items() if places}

    def study(
        self, ledger: Issued[str] | None, asked: Asked, wording: Wording = PYTHON
    ) -> TableStudy:
        assert isinstance(self.pinned, PinnedRows)
        explanation = copy(self.explanation)
        explanation.learnt = self.pinned.asking(asked)
        explanation.groups = None if asked.no_group else self._groups(explanation.learnt, asked)
        table = self.pinned.table.keeping([])
        return TableStudy(
            table,
            cast(Any, explanation),
            checked_ledger(ledger),
            wording,
            self._private(asked.privacy, wording),
        )

    def new_values(
        self,
        n: int | None,
        seed: int | None,
        excluded: Set[str] = frozenset(),
        ledger: Issued[str] | None = None,
        order: Order = "like",
        wanted: Wanted = Wanted(),  # noqa: B008
    ) -> Iterable[str]:
        assert isinstance(self.pinned, PinnedValues)
        closure = NewValues(self.pinned, self.real)
        batch = Batch(
            closure, wanted, self.pinned.examples, excluded, order, seed, checked_ledger(ledger)
        )
        advice = f"Widen a range in {self.source}, or look for rules that contradict each other"
        try:
            return batch.values(n)
        except Exhausted as error:
            raise Exhausted(f"{error}. {advice}", error.available) from None
        except BudgetExceeded:
            raise Exhausted(f"next to no more values keep the rules. {advice}") from None

    def guarded_values(
        self, batches: Iterable[Sequence[str]], excluded: Set[str], ledger: Issued[str] | None
    ) -> Guarded[str]:
        proposals = ProposalFilter[str](set(), {SHOWN: self.real, "excluded": excluded}, ledger)

        def outside(texts: list[str]) -> list[str]:
            return [texts[at] for places in self.breaches(texts, False).values() for at in places]

        return Guarded((proposals.release(batch, outside) for batch in batches), proposals.tally)

    def checked(self, batches: Iterable[Sequence[Any]], cells: Any) -> Guarded[Any]:
        """`guard --strict`. It checks data: an example passes, but no key may come twice."""
        tally, keys = Counts(), self.pinned.keys if isinstance(self.pinned, PinnedRows) else []
        used: list[set[Any]] = [set() for _ in keys]

        def release(proposals: Sequence[Any]) -> list[Any]:
            readable = [(one, row) for one in proposals if (row := cells(one)) is not None]
            rows, causes = [row for _, row in readable], dict[int, str]()
            if rows:
                for rule, places in self.breaches(rows, strict=True).items():
                    causes = dict.fromkeys(places, rule) | causes
                for key, seen in zip(keys, used, strict=True):
                    for at, cell in enumerate(key.cells(columns_of(rows, len(rows[0])))):
                        if cell is not None and cell in seen:
                            causes.setdefault(at, str(key))
                        seen.add(cell)
            tally.dropped.update(f"break: {rule}" for rule in causes.values())
            tally.dropped.update(["not a row of this table"] * (len(proposals) - len(readable)))
            tally.released += len(readable) - len(causes)
            return [one for at, (one, _) in enumerate(readable) if at not in causes]

        return Guarded(map(release, batches), tally)

    def check_counters(self) -> None:
        with self._locating():
            if isinstance(self.pinned, PinnedRows):
                self.pinned.check_counters()

    @contextmanager
    def _locating(self) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise rules_file.located(mistake, self.text, self.source) from None

    def _load(self) -> None:
        learnt, self.stated = rules_file.parsed(self.text, self.source)
        self.real, form = learnt.real, learnt.form
        self._learnt_where = set(learnt.stated.where)
        self._personal = form.get("personal", {})
        self.file: TableFile | None = None
        self.typed: Cells | None = None
        self.pinned: PinnedRows | PinnedValues
        tops = learnt.stated, self.stated
        notes = None if learnt.version_1 is None else version_1.Notes.restored(learnt.version_1)
        if "csv" in form:
            self.file = restored_file(form, learnt.seed_rows, self.source)
            seed_rows = self.file.text
            if notes:
                table = version_1.saved_table(seed_rows, *tops, notes)
            else:
                table = saved.restored(learnt.rulebooks[0], seed_rows.columns)
            self.pinned = PinnedRows(seed_rows, table, *tops, self.real)
        else:
            self.typed, self.name = form["cells"] and restored_cells(form["cells"]), form["name"]
            if notes:
                layouts = version_1.saved_layouts(learnt.seed_rows, form["extend"], *tops, notes)
            else:
                layouts = saved.restored_layouts(learnt.rulebooks, learnt.seed_rows)
            self.pinned = PinnedValues(learnt.seed_rows, layouts, *tops, self.real)
        self._check()
        self.explanation = PinnedExplanation(
            self.pinned, self.stated, self.source, form["examples"]
        )
        if isinstance(self.pinned, PinnedRows):
            self.explanation.groups = self._groups(self.pinned, Asked())

    def _private(self, asked: Privacy, wording: Wording = PYTHON) -> PrivateTable | None:
        assert isinstance(self.pinned, PinnedRows)
        privacy = replace(asked, mask=[*self.stated.mask, *asked.mask])
        if privacy and not self._personal:
            raise UnseenError(
                f"{self.source} holds real words; learn it again with {wording.private}"
            )
        real = RealValues.restored(self._personal) if privacy else None
        return PrivateTable(self.pinned.table, privacy, wording, real) if privacy else None

    def _groups(self, flat: PinnedRows, asked: Asked) -> GroupedTable | None:
        stated, key = self.stated, asked.group or self.stated.group
        if key is None or not (grouping := grouping_of(flat.table, key or None)):
            return None
        if any(change.former for change in flat.book.changes):
            warn(f"{self.source} has groups, so a range in it can be narrowed but not widened")
        written = [
            rule.text for rule in flat.book.active if rule.cell and rule.text in stated.rules
        ]
        conditions = Asked(
            [*stated.conditions, *asked.rules],
            [*written, *stated.where, *asked.where],
            flat.edited.together,
        )
        return GroupedTable(flat.table, grouping, flat, conditions)

    def _check(self) -> None:
        known = [*self.pinned.pieces, *([WHOLE] if not self.file else [])]
        for name, entry in self.stated.fields.items():
            if name not in known:
                raise Mistake(
                    f"there is no field {quoted(name)}; there is {listed(known, 20)}", name, ""
                )
            if name not in self.pinned.pieces and entry != {"words": words_of(entry)}:
                raise Mistake(f'{quoted(name)} takes only words, as ["..."]', name, "")

    def _text_of(self, value: Any) -> str | None:
        return self.typed.text(value) if self.typed else value if isinstance(value, str) else None

    def _row_of(self, row: Any) -> Row | None:
        assert self.file
        if self.file.typed:
            return self.file.typed.row_of(row)
        names = self.file.text.names
        if not hasattr(row, "keys") or not {*row.keys()} >= {*names}:
            return None
        return tuple("" if row[name] is None else str(row[name]) for name in names)


def pinned_rows(found: TableStudy, file: TableFile, seed: int) -> LearntRules:
    real = found.explanation.learnt
    warn_of_doubts(found)
    warn_of_near_ties(found)
    if groups := found.explanation.groups:
        warn_of_real_cells(found.explanation.tied, found.wording)
        seed_rows, table, stated = pinning.pinned_groups(groups, real.asked, seed)
    else:
        check_ties_in_file(real, found.wording)
        seed_rows, table, stated = pinning.pinned_table(real, seed)
    shown = [
        {*cells, *words_of(stated.fields.get(name, {}))}
        for name, cells in zip(
            real.table.names, columns_of(seed_rows, len(real.table.names)), strict=True
        )
    ]
    form: dict[str, Any] = {**stored_form(file, shown), "examples": len(real.table.rows)}
    if found.private:
        form["personal"] = found.private.real.stored()
        stated.mask = [f"{name}={kind}" for name, kind in found.private.mask.kinds.items()]
    notes = [f"{statement.columns[0]}: {statement.text}" for statement in real.descriptions()]
    hashes = _hashed(
        entries_of(found.table.rows, [*real.keys, *(groups.keys if groups else ())]), seed_rows
    )
    return _written(rules_file.Learnt(stated, seed_rows, form, hashes), [table], notes)


def pinned_values(found: Study[str], seed: int, name: str, cells: Cells | None) -> LearntRules:
    real, shown = found.learnt, [*found.examples.values, *found.examples.headings]
    if not real or not real.examples:
        raise UnseenError("there are no examples, so there is nothing to learn from")
    seed_rows, layouts, stated = pinning.pinned_layouts(real, seed)
    form = {
        "name": name,
        "cells": cells and stored_cells(cells),
        "examples": len(real.examples),
    }
    notes = [statement.text for statement in real.descriptions()[:3]]
    return _written(
        rules_file.Learnt(stated, seed_rows, form, _hashed(shown, seed_rows)), layouts, notes
    )


def loaded(path: str | PathLike[str]) -> LearntRules:
    return LearntRules(rules_file.read_rules(Path(path)), visible(str(path)))


def _written(
    learnt: rules_file.Learnt, books: Sequence[saved.Saved], notes: Sequence[str]
) -> LearntRules:
    learnt.rulebooks = list(map(saved.stored, books))
    descriptions = {text: str(one) for book in books for text, one in book.meanings.items()}
    return LearntRules(rules_file.text_of(learnt, descriptions, notes), "the rules")


def _hashed(entries: Iterable[str], seed_rows: Sequence[Any]) -> Fingerprints:
    """The salt comes from the seed rows, so that the same examples give the same file."""
    real = Fingerprints(hashlib.blake2b(ascii(seed_rows).encode(), digest_size=16).digest())
    real.update(entries)
    return real
