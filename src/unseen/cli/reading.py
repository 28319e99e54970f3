"""From a command's examples and class to what they establish."""

import sys
from pathlib import Path

from unseen.classes.explanation import Explanation
from unseen.cli.options import ClassOptions
from unseen.cli.terminal import progress, say
from unseen.errors import NoCandidate, OutsideAlphabet, UnseenError
from unseen.io.examples import STANDARD_INPUT, Examples, parse_examples, read_examples
from unseen.io.text import decode
from unseen.phrasing import quoted


def explain_examples(options: ClassOptions, path: str | None, raw: bool) -> Explanation[str]:
    with progress("Reading the catalogue"):
        formats = options.load()
    examples = _read(path, raw)
    with progress("Matching the examples"):
        try:
            explanation = Explanation(examples.lines, formats)
        except NoCandidate as error:
            line = examples.lines[str(error.example)]
            raise UnseenError(f"{examples.source}, line {line}: {error}") from None
        trimming_mattered = _trimming_mattered(examples, explanation)
    if trimming_mattered:
        written, line = next(
            (text, line) for text, line in examples.written.items() if text not in examples.lines
        )
        say(
            f"warning: outer spaces or tabs were trimmed, first from {quoted(written)} on line "
            f"{line}, and that changes the candidates; --raw keeps them"
        )
    if path is not None and not examples.lines:
        say(f"warning: {examples.source} has no examples, so every format is a candidate")
    return explanation


def _read(path: str | None, raw: bool) -> Examples:
    if path is None:
        return Examples()
    if path == "-":
        return parse_examples(decode(sys.stdin.buffer.read(), STANDARD_INPUT), STANDARD_INPUT, raw)
    return read_examples(Path(path), raw)


def _trimming_mattered(examples: Examples, explanation: Explanation[str]) -> bool:
    if examples.written.keys() == examples.lines.keys():
        return False
    try:
        return explanation.formats.candidates(examples.written) != explanation.candidates
    except OutsideAlphabet:
        return True
