"""What examples establish: the candidates, their closure, and what keeps it from growing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, cast

from unseen.api.advice.replay import replay_notes
from unseen.connectors.examples import Examples
from unseen.messages import counted, digits, listed, listed_plainly, rounded, shortened, visible
from unseen.theory.classes.findings import Candidate, Findings, languages
from unseen.theory.languages.base import (
    Item,
    essential,
    intersection,
    is_empty,
    known_size,
    lacking,
)
from unseen.theory.languages.filtered import Filtered, is_exact, superset_of
from unseen.theory.languages.protocols import Algebra, Language, Size
from unseen.theory.languages.regular import Regular

MAX_PATTERN_SHOWN = 2000
_MOST_RULES = 20


@dataclass(frozen=True)
class Bound:
    """What narrows the closure, with the names of all the candidates equal to it."""

    names: list[str]
    description: str

    def __str__(self) -> str:
        name, *twins = self.names
        text = f"  {shortened(name)}"
        if self.description != name:
            text += f"  {shortened(self.description, 120)}"
        return f"{text}\n    the same as {listed(twins, most=3)}" if twins else text


class Explanation(Generic[Item]):
    """What `explain` gives. Each part is worked out only when it is asked for."""

    def __init__(
        self,
        given: Examples[Item],
        evidence: Sequence[Item],
        findings: Findings[Item],
        total: int,
        tolerance: int,
    ) -> None:
        self.evidence, self.findings, self.tolerance = evidence, findings, tolerance
        self.closure, self._given = findings.closure, given
        self.examples = len(evidence)
        """The number of distinct examples."""
        self.candidates = findings.names
        self.exact = is_exact(self.closure) and not getattr(findings, "is_rounded", False)
        """False where tests filter further, so that the size and pattern are a superset's."""
        self._total = total
        self.privacy_notes: list[str] = []
        self.replayed = 0
        """About how many of the examples are our own output."""
        self.stated_closure: Language[Item] = getattr(findings, "stated_closure", self.closure)
        """What is shown of the closure, which may have rounder bounds."""
        single = [candidate for candidate in findings.candidates if candidate.single]
        self.open_ended = [candidate for candidate in findings.candidates if not candidate.single]
        self.validators = [
            candidate for candidate in single if isinstance(candidate.language, Filtered)
        ]
        self.formats = [
            candidate for candidate in single if not isinstance(candidate.language, Filtered)
        ]

    @property
    def rules(self) -> list[dict[str, Any]]:
        """The notable ones, where the class has any."""
        return [rule.to_dict() for rule in self.findings.rules]

    @property
    def near_misses(self) -> dict[str, list[str]]:
        """What would hold but for one or two examples, with the places of those."""
        misses = self.findings.near_misses
        places = self._given.places(example for few in misses.values() for example in few)
        return {name: [places[example] for example in few] for name, few in misses.items()}

    @property
    def _superset(self) -> Language[Item]:
        return superset_of(self.stated_closure)

    @cached_property
    def size(self) -> Size | None:
        """None for a language of one's own that has no size."""
        return known_size(self._superset)

    @cached_property
    def fresh(self) -> Size | None:
        outside = lacking(self._superset, self.evidence) if self.tolerance else []
        return None if self.size is None else self.size - self.examples + len(outside)

    @cached_property
    def pattern(self) -> str | None:
        """None where the closure is no regular language."""
        return self._superset.pattern if isinstance(self._superset, Regular) else None

    @cached_property
    def set_aside(self) -> dict[Item, list[str]]:
        """The examples that tolerance leaves outside the closure, the most suspect first.

        Each has the names of the single hypotheses that lack it.
        """
        if not self.tolerance:
            return {}
        outside = lacking(self.closure, self.evidence)
        names: dict[Item, list[str]] = defaultdict(list)
        for candidate in self.validators + self.formats:
            for example in lacking(candidate.language, outside):
                names[example].append(candidate.name)
        outside.sort(
            key=lambda example: (len(names[example]), self.findings.suspicion(example)),
            reverse=True,
        )
        return {example: names[example] for example in outside}

    @property
    def assumption(self) -> str:
        """One line. Where the user gave no formats, it is all that says what "valid" means."""
        named = [candidate.name for candidate in self.formats + self.validators]
        found = ([listed(named)] if named else []) + [
            _described(candidate) for candidate in self.open_ended
        ]
        ways = ["is a recognised one"] if named else []
        ways += [candidate.assumption or f"is in {candidate.name}" for candidate in self.open_ended]
        line = f"recognised {', in '.join(found)}; "
        line += f"assuming that the true format {' or '.join(ways)}"
        if self.tolerance:
            line += f", and at most {counted(self.tolerance, 'wrong example')}"
        return "; ".join([line, *replay_notes(self.replayed, "value"), *self.findings.caveats])

    @cached_property
    def needed(self) -> list[Bound]:
        """Formats that, with the open-ended candidates, give the closure. None is superfluous."""
        formats = cast(list[Algebra[Item]], languages(self.formats))
        others = [superset_of(candidate.language) for candidate in self.open_ended]
        if not formats or len({_kind(language) for language in [*formats, *others]}) > 1:
            needed = formats
        elif others:
            needed = _cutting(cast(list[Algebra[Item]], others), formats)
        else:
            needed = essential(formats)
        bounds, covered = [], set[int]()
        for language in needed:
            twins = {id(other) for other in formats if _equal(language, other)} - covered
            if names := [
                candidate.name for candidate in self.formats if id(candidate.language) in twins
            ]:
                bounds.append(Bound(names, str(language)))
            covered |= twins
        return bounds

    def bound_lines(self) -> list[str]:
        lines = [
            f"  {shortened(candidate.name)}  {_described(candidate)}"
            + (f", if the true format {candidate.assumption}" if candidate.assumption else "")
            for candidate in self.open_ended
        ]
        lines += (f"    {visible(str(rule))}" for rule in self.findings.rules[1:_MOST_RULES])
        validators = (
            Bound([candidate.name], candidate.description) for candidate in self.validators
        )
        return [*lines, *map(str, self.needed), *map(str, validators)]

    def growth(self) -> str:
        if self.open_ended:
            return "Real examples of new kinds widen the closure."
        if len(self.needed[0].names if self.needed else [None]) == len(self.candidates):
            return "The closure is the whole format: only a wider pattern can make it grow."
        names = [bound.names[0] for bound in self.needed] + [
            candidate.name for candidate in self.validators
        ]
        keeps, it = ("keeps", "it") if len(names) == 1 else ("keep", "one of them")
        return (
            f"{listed(names)} {keeps} the closure from growing.\n"
            f"Only a real example that rules {it} out, or fewer formats, can widen the closure."
        )

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        return {
            "examples": self.examples,
            "candidates": self.candidates,
            "size": None if self.size is None else digits(self.size),
            "fresh": None if self.fresh is None else digits(self.fresh),
            "pattern": self.pattern,
            "exact": self.exact,
            **(
                {"rules": self.rules, "near_misses": self.near_misses, "replayed": self.replayed}
                if "rules" in self.candidates
                else {}
            ),
        }

    def __str__(self) -> str:
        if self.candidates == ["rules"]:
            return "\n".join(self._rule_lines())
        others = len(self.formats) - sum(len(bound.names) for bound in self.needed)
        lines = [
            f"Examples    {self.examples:,} distinct",
            f"Candidates  {len(self.candidates):,} of {counted(self._total, 'format')}: "
            + listed(self.candidates),
            *self._closure_lines(),
            "",
            "The closure is shaped by:",
            *self.bound_lines(),
            *([f"It lies within {counted(others, 'other candidate')} as well."] if others else []),
            "",
            self.growth(),
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Explanation of {counted(self.examples, 'example')}: {listed(self.candidates)}>"

    def _rule_lines(self) -> list[str]:
        near = (
            f"{name}, but for {listed_plainly(places)}" for name, places in self.near_misses.items()
        )
        rules = list(map(str, self.findings.rules))
        sections = {
            "Rules:": rules[:_MOST_RULES]
            + (
                [f"and {len(rules) - _MOST_RULES} more, which --json gives"]
                if len(rules) > _MOST_RULES
                else []
            ),
            "Rules that nearly hold:": list(near),
            "Note:": [
                *replay_notes(self.replayed, "value"),
                *self.findings.caveats,
                *self.privacy_notes,
            ],
        }
        lines = [
            f"Examples    {self.examples:,} distinct",
            *self._closure_lines(with_pattern=False),
        ]
        for title, own in sections.items():
            if own:
                lines += [title, *(f"  {visible(line)}" for line in own)]
        return lines

    def _closure_lines(self, with_pattern: bool = True) -> list[str]:
        lines = []
        if with_pattern and (pattern := self.pattern) is not None:
            if len(pattern) > MAX_PATTERN_SHOWN:
                pattern = f"a pattern of {len(pattern):,} characters, which --json gives"
            lines.append(f"Closure     {pattern}")
        if self.size is not None and self.fresh is not None:
            size, fresh = counted(self.size, "value"), rounded(self.fresh)
            if not size.startswith(fresh + " "):
                size += f", {fresh} of them fresh"
            if not self.exact:
                size = f"at most {size}" + (", before validators" if self.validators else "")
            lines.append(f"Size        {size}")
        return lines


def _described(candidate: Candidate[Item]) -> str:
    return candidate.description or shortened(str(candidate.language), 120)


def _kind(language: object) -> type:
    """Languages of one kind can be compared with each other's operators."""
    return Regular if isinstance(language, Regular) else type(language)


def _cutting(others: list[Algebra[Item]], formats: list[Algebra[Item]]) -> list[Algebra[Item]]:
    kept = list(formats)
    for language in reversed(formats):
        rest = [other for other in kept if other is not language]
        if is_empty(intersection([*others, *rest]) - language):
            kept = rest
    return kept


def _equal(one: Algebra[Item], other: Algebra[Item]) -> bool:
    if _kind(one) is not _kind(other):
        return False
    return one is other or (is_empty(other - one) and is_empty(one - other))
