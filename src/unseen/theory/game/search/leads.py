"""Where to look, from what is known of the class."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Generic, cast

from unseen.errors import BudgetExceeded
from unseen.theory.classes.base import LanguageClass, hypotheses_of
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.languages.atoms import atoms_within
from unseen.theory.languages.base import Item, intersection
from unseen.theory.languages.protocols import Algebra, Language


@dataclass(frozen=True)
class Lead(Generic[Item]):
    name: str
    target: Language[Item]
    opening: list[Item]
    """A whole finite closure, after which a generator can only guess; or else one item."""
    atoms: list[Language[Item]]
    """The parts of the target found so far, this lead's own last."""


def witness_leads(
    formats: LanguageClass[Item], targets: Mapping[str, Language[Item]], rounds: int
) -> list[Lead[Item]]:
    if not isinstance(formats, Catalogue):
        return []
    analysis = formats.analyze()  # even a lower bound is a finite closure
    if not 0 < analysis.dimension <= rounds:
        return []
    witness = list(intersection([formats[name] for name in analysis.witness_formats]))
    names = [name for name in analysis.witness_formats if name in targets]
    return [Lead(name, targets[name], witness, [targets[name]]) for name in names]


def atom_leads(
    formats: LanguageClass[Item], targets: Mapping[str, Language[Item]], rounds: int
) -> Iterator[Lead[Item]]:
    """One for each atom of each target, the targets taking turns."""
    hypotheses = formats if isinstance(formats, Catalogue) else targets
    rivals = list({id(language): language for language in hypotheses.values()}.values())

    def leads_of(name: str) -> Iterator[Lead[Item]]:
        found: list[Language[Item]] = []
        for atom in _atoms(targets[name], rivals):
            found.append(atom)
            item = next(iter(atom))
            closure = list(islice(hypotheses_of(formats).closure([item]), rounds + 1))
            opening = [item]
            if len(closure) <= rounds:
                opening += (other for other in closure if other != item)
            yield Lead(name, targets[name], opening, list(found))

    sources = [leads_of(name) for name in targets]
    while sources:
        for source in list(sources):
            if lead := next(source, None):
                yield lead
            else:
                sources.remove(source)


def _atoms(target: Language[Item], rivals: list[Language[Item]]) -> Iterator[Language[Item]]:
    """Atoms only steer the search, so where they are out of reach the whole target will do."""
    if all(isinstance(language, Algebra) for language in [target, *rivals]):
        with suppress(BudgetExceeded):
            yield from atoms_within(cast(Algebra[Item], target), cast(list[Algebra[Item]], rivals))
            return
    yield target
