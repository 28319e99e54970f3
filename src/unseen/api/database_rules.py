"""The rules of a database in a file, from which it can be filled without the source."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from unseen.advice.databases import DatabaseExplanation, Filled
from unseen.advice.private import real_values_note
from unseen.api.databases import Filler, Request, checked_scale, learnt_from
from unseen.classes.dimension import Progress, silent
from unseen.errors import UnseenError, warn
from unseen.io import rules_file
from unseen.io.database_file import DatabaseFile
from unseen.io.databases.addresses import Address, scheme_of
from unseen.io.databases.opening import opened
from unseen.io.databases.snapshot import Snapshot
from unseen.io.databases.source import Source
from unseen.messages import counted, visible
from unseen.pinned.stated import Mistake
from unseen.related.finding import Hints
from unseen.related.growth import is_frameworks_own
from unseen.text_table import Privacy, asked_of


class LearntDatabase:
    """What `learn` and `load_rules` give for a database. `fill` takes it as its source."""

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        try:
            self._file = DatabaseFile.parsed(text, source)
        except Mistake as mistake:
            raise rules_file.located(mistake, text, source) from None

    def save(self, path: str | PathLike[str], *, force: bool = True) -> None:
        """Without `force`, it leaves a file that has been edited, or is no rules file."""
        rules_file.save(self.text, Path(path), force)

    def filled(
        self,
        target: Address,
        scale: float,
        seed: int | None,
        request: Request,
        progress: Progress = silent,
    ) -> Filled:
        file, scale = self._file, checked_scale(scale)
        with opened(target, writing=True) as writing:
            filler = Filler(file.seed_rows, writing, scale, self._with(request), progress)
            return filler.run(seed, file.real)

    def explained(self, request: Request, progress: Progress = silent) -> DatabaseExplanation:
        request = self._with(request)
        source = Source(self._file.seed_rows, None, request.hints)
        return DatabaseExplanation(
            learnt_from(source, request, 1, progress), source.found_links, request.asked.privacy
        )

    def __repr__(self) -> str:
        return f"<Rules of {counted(len(self._file.seed_rows.definitions), 'table')}>"

    def _with(self, request: Request) -> Request:
        """The seed rows keep the learnt rules, so those are found again and need no stating."""
        stated = self._file.stated
        learnt = self._file.learnt_rules
        asked = request.asked
        hints = request.hints
        edited = [text for text in stated["rules"] if text not in learnt]
        mask, keep = [*stated["mask"], *asked.privacy.mask], [*stated["keep"], *asked.privacy.keep]
        own = asked_of(
            [*stated["conditions"], *asked.rules],
            [*edited, *stated["where"], *asked.where],
            [*stated["together"], *asked.together],
            [*stated["free"], *asked.free],
        )
        return replace(
            request,
            asked=replace(
                own,
                privacy=Privacy(asked.privacy.private, mask, keep),
                dropped=[text for text in learnt if text not in stated["rules"]],
            ),
            hints=Hints(
                *([*stated[key], *getattr(hints, key)] for key in ("link", "no_link", "skip"))
            ),
            copy=[*stated["copy"], *request.copy],
        )


def rules_in(source: Address) -> LearntDatabase | None:
    """None unless it names a rules file."""
    if (
        not isinstance(source, str | PathLike)
        or scheme_of(source)
        or Path(source).suffix.lower() != ".toml"
    ):
        return None
    return LearntDatabase(rules_file.read_rules(Path(source)), visible(str(source)))


def learnt_database(
    source: Address, seed: int, request: Request, progress: Progress = silent
) -> LearntDatabase:
    asked, seed_rows = request.asked, Snapshot("the rules")
    with opened(source) as reading:
        # A condition that is deleted from the file must leave no mark on the seed rows.
        plain = replace(request, asked=replace(asked, where=()), writes_elsewhere=True)
        filler = Filler(reading, seed_rows, 1, plain, progress)
        filler.run(seed)
    explanation = DatabaseExplanation(filler.rules, filler.source.found_links, asked.privacy)
    rules = {
        one["expression"]: one["rule"]
        for one in explanation.rules
        if one["expression"] and not one["exceptions"]
    }
    private, outlines = filler.private, filler.rules.real.outlines
    found = [one for one in filler.source.found_links if not one.when and len(one.columns) <= 1]
    stated = {
        "rules": list(rules),
        "conditions": list(asked.rules),
        "where": list(asked.where),
        "together": list(map(",".join, asked.together)),
        "free": list(asked.free),
        "link": [f"{one.child}.{one.columns[0]}={one.parent}.{one.key[0]}" for one in found],
        "no_link": list(request.hints.no_link),
        "skip": list(request.hints.skip),
        "copy": [
            name
            for name in filler.rules.fixed
            if not is_frameworks_own(name)
            and not seed_rows.definitions[name].elsewhere
            and name not in request.hints.skipped_in(list(outlines.values()))
        ],
        "mask": [f"{name}={kind}" for name, kind in filler.replaced.items()],
    }
    sizes = [f"{one['table']}: {counted(one['rows'], 'row')}" for one in explanation.tables]
    links = [
        "{}: {:,} to {:,} for each".format(link, *one["children"])
        for link, one in zip(filler.rules.real.links, explanation.links, strict=True)
    ]
    file = DatabaseFile(stated, list(rules), seed_rows, private.real if private else None)
    if private:  # a rule that lists real words must not give them away
        stated["rules"] = file.learnt_rules = [
            one
            for one in rules
            if not _mentions(one, filler) and not private.real.within(f"{one} {rules[one]}")
        ]
    text = file.text([*sizes, *links], rules)
    if private and any(private.real.found_in([text.partition("\nstarts = ")[0]])):
        raise UnseenError(
            "the schema or an option holds a real personal value, so nothing was written"
        )
    for note in real_values_note({} if private else explanation.personal, request.wording):
        warn(note)
    return LearntDatabase(text, "the rules")


def _mentions(rule: str, filler: Filler) -> bool:
    """Whether it is about a column that is replaced, and so may no longer hold."""
    table, _, condition = rule.partition(": ")
    return any(name.removeprefix(f"{table}.") in condition for name in filler.replaced)
