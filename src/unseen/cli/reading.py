"""From a command's examples and class to what they establish, with a word on what looks wrong."""

from contextlib import suppress
from dataclasses import dataclass

from unseen.advice.explanation import Explanation
from unseen.classes.base import closure_of
from unseen.classes.union import Union
from unseen.cli.inputs import ExampleOptions
from unseen.cli.options import ClassOptions
from unseen.cli.terminal import progress, say
from unseen.errors import NoCandidate, OutsideAlphabet, UnseenError
from unseen.io.examples import Examples
from unseen.io.ledger import Ledger
from unseen.issuing.issued import evidence_among
from unseen.messages import counted, listed, quoted

MOST_NAMED = 10
_RARE = "has a layout or characters that too few others have"


@dataclass(frozen=True)
class Study:
    examples: Examples
    formats: Union[str]
    explanation: Explanation


def study(options: ClassOptions, reading: ExampleOptions, ledger: Ledger | None = None) -> Study:
    with progress("Reading the catalogue"):
        formats = options.load()
    with progress("Reading the examples", wanted=reading.path != "-"):
        examples = reading.read()
    with progress("Matching the examples"):
        evidence = evidence_among(examples.values, ledger)
        try:
            explanation = Explanation(evidence, formats, reading.tolerance)
        except NoCandidate as error:
            [line] = examples.lines([str(error.example)]).values()
            remedy = _tolerance_remedy(error, formats, evidence, reading.tolerance)
            raise UnseenError(f"{examples.source}, line {line}: {error}{remedy}") from None
        found = Study(examples, formats, explanation)
        notes = [*_trimming(found), *_headings(found), *_wrong_examples(found)]
    if reading.path is not None and not evidence:
        lack = "only values that the ledger issued" if examples.values else "no examples"
        notes.append(f"warning: {examples.source} has {lack}, so every format is a candidate")
    for note in notes:
        say(note)
    return found


def _tolerance_remedy(
    error: NoCandidate, formats: Union[str], examples: list[str], tolerance: int
) -> str:
    if not isinstance(error, OutsideAlphabet) and len(examples) > tolerance + 2:
        with suppress(NoCandidate):
            closure_of(formats, examples, tolerance + 1)
            return f"; if an example is wrong, --tolerate {tolerance + 1} sets it aside"
    return ""


def _trimming(found: Study) -> list[str]:
    if not (written := found.examples.untrimmed()):
        return []
    explanation, trimmed = found.explanation, set(found.examples.values)
    evidence = set(explanation.examples)
    shown = [text for text in written if text not in trimmed or text in evidence]
    with suppress(OutsideAlphabet):
        if found.formats.candidates(shown, explanation.tolerance) == explanation.candidates:
            return []
    return [
        f"warning: outer spaces or tabs were trimmed, first from {quoted(text)} on line {line}, "
        "and that changes the candidates; --raw keeps them"
        for text, line in written.items()
        if text not in trimmed
    ][:1]


def _headings(found: Study) -> list[str]:
    if not (heading := found.examples.column.doubtful_heading()):
        return []
    return [
        f"warning: {found.examples.source}, line {heading[1]}: {quoted(heading[0])} was taken for "
        "a header, but looks like a value; if it is one, give --no-header"
    ]


def _wrong_examples(found: Study) -> list[str]:
    examples, explanation = found.examples, found.explanation
    outliers = explanation.outliers
    if not explanation.tolerance:
        return [
            f"warning: {examples.source}, line {line}: {quoted(value)} alone rules out "
            f"{listed(outliers[value], most=3)}, which every other example fits; "
            "if it is wrong, correct it or give --tolerate 1"
            for value, line in examples.lines([*outliers][:MOST_NAMED]).items()
        ]
    if not (aside := explanation.set_aside):
        return []
    lines = [f"set aside {counted(len(aside), 'example')} of {examples.source}:"]
    for value, line in examples.lines(aside[: max(MOST_NAMED, explanation.tolerance)]).items():
        why = f"is not in {listed(outliers[value], 3)}" if value in outliers else _RARE
        lines.append(f"  line {line}: {quoted(value)} {why}")
    if rest := len(aside) - len(lines) + 1:
        lines.append(f"  and {rest:,} more")
    return ["\n".join(lines)]
