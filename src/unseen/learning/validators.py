"""Check digits of a published scheme, on the whole of a value or a part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, filterfalse, islice

from unseen.expressions.check_digits.published import (
    FEWEST_EXAMPLES,
    RUN,
    CodePart,
    Published,
    passes,
    stdnum,
)
from unseen.expressions.check_digits.validator_lengths import ANY_LENGTH, BY_LENGTH
from unseen.learning.facts import Facts
from unseen.model.rules.conditions import check_digit
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.column import Column

_SHORTEST, _LONGEST = 5, 64
_MOST_RUNS = 8  # of letters and digits; with more, only the whole value is tried
_FIRST_TRIED = 6  # examples that a validator must pass before it is tried on all


def learn(facts: Facts) -> None:
    for column in facts.encoder.columns:
        for number in column.identifier_layouts:
            texts = facts.texts(column, number)
            for part in parts_of(texts):
                for inner, module in _fitting(part, texts, facts.slack):
                    if _tests_a_digit(scheme := Published(module, inner), texts):
                        facts.judge(published_check(column, number, scheme), FEWEST_EXAMPLES)


def published_check(column: Column, layout: int, scheme: Published) -> Rule:
    name = column.text.name if scheme.part == CodePart() else f"part of {column.text.name}"
    text = f"{name} passes the {scheme.title} check ({scheme.module})"
    return check_digit(column, layout, str(scheme), text)


def parts_of(texts: Sequence[str]) -> list[CodePart]:
    runs = len(RUN.findall(texts[0])) if texts else 0
    return [
        CodePart() if ends == (0, runs) else CodePart(*ends)
        for ends in combinations(range(runs + 1), 2)
        if runs <= _MOST_RUNS or ends == (0, runs)
    ]


def _tests_a_digit(scheme: Published, texts: list[str]) -> bool:
    """Some validators take a number without its check digit too, and so pass anything."""
    good = next(filter(scheme.passes, map(scheme.part.of, texts[:50])), "")
    changed = [
        good[:at] + str((int(char) + 1) % 10) + good[at + 1 :]
        for at, char in enumerate(good)
        if char.isdigit()
    ]
    return 2 * sum(map(scheme.passes, changed)) < len(changed)


def _fitting(part: CodePart, texts: list[str], slack: int) -> Iterator[tuple[CodePart, str]]:
    """Checks that the first texts pass. Inner ones come first, as an outer one covers those."""
    bares = list(map(part.of, texts[: _FIRST_TRIED + 2 * slack]))
    [(length, _)] = Counter(map(len, bares)).most_common(1)
    digits = max(sum(map(str.isdigit, bare)) for bare in bares)
    if len(set(bares)) < 2 or digits < _SHORTEST or not _SHORTEST <= length <= _LONGEST:
        return
    # Letters in front may be a label, or an IBAN's country before a national account number.
    label = len(bares[0]) - len(
        bares[0].lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
    )
    for skipped in sorted({0, label, 4 * (label == 2)}, reverse=True):
        if length - skipped >= _SHORTEST:
            for module in f"{BY_LENGTH.get(length - skipped, '')} {ANY_LENGTH}".split():
                failing = filterfalse(partial(passes, module), (bare[skipped:] for bare in bares))
                if stdnum(module) and len(list(islice(failing, slack + 1))) <= slack:
                    yield part._replace(skipped=skipped), module
