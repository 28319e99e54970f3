"""Check digits of a published scheme, on the whole of a value or a part, by python-stdnum."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from importlib import import_module
from itertools import combinations, filterfalse, islice, product
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from unseen.records.fields import Array, Field
from unseen.rules.base import Facts, TextRule
from unseen.rules.checksums import passing
from unseen.rules.validator_lengths import ANY_LENGTH, BY_LENGTH

_SUPPORT = 4
_SHORTEST, _LONGEST = 5, 64
_MOST_RUNS = 8
_RUN = re.compile("[0-9A-Za-z]+")
_FIRST_TRIED = 6
_TRIED_AS_THEY_ARE = 20


class Part(NamedTuple):
    """Some runs of letters and digits in a row, less so many characters at the start."""

    first: int
    stop: int
    skipped: int = 0

    def of(self, text: str) -> str:
        return "".join(_RUN.findall(text)[self.first : self.stop])[self.skipped :]

    def of_each(self, texts: list[str]) -> list[str]:
        if self.first == 0 < self.stop and _is_one_run("".join(texts)):
            return [text[self.skipped :] for text in texts] if self.skipped else texts
        return list(map(self.of, texts))

    def replaced(self, text: str, bare: str) -> str:
        runs = list(_RUN.finditer(text))[self.first : self.stop]
        places, chars = [at for run in runs for at in range(*run.span())], list(text)
        for place, char in zip(places[self.skipped :], bare, strict=False):
            chars[place] = char
        return "".join(chars)


class Validator(TextRule):
    def __init__(
        self,
        text: Field,
        form: Field,
        number: int,
        part: Part,
        module: str,
        examples: Sequence[str],
    ) -> None:
        super().__init__(text, form, number)
        self.part, self.module = part, module
        self._stdnum, self.passes = _stdnum(module), partial(_passes, module)
        self._examples = [part.of(text) for text in examples[:50]]
        self._whole = self._examples[0] == "".join(_RUN.findall(examples[0]))
        self._last: tuple[list[str], Array] = [], np.ones(0, bool)

    @property
    def tests_a_digit(self) -> bool:
        """Some validators take a number without its check digit too, and so pass anything."""
        good = next(filter(self.passes, self._examples), "")
        changed = [
            good[:at] + str((int(char) + 1) % 10) + good[at + 1 :]
            for at, char in enumerate(good)
            if char.isdigit()
        ]
        return 2 * sum(map(self.passes, changed)) < len(changed)

    def mended(self, texts: list[str]) -> list[str]:
        """A weighted sum that was learnt beside it has mostly done the work already."""
        mended = list(texts)
        tried = texts[:_TRIED_AS_THEY_ARE]
        mostly = 2 * sum(self.passes(self.part.of(text)) for text in tried) > len(tried)
        for at in np.flatnonzero(~self.passing(texts)) if mostly else range(len(texts)):
            mended[at] = self.part.replaced(texts[at], self._completed(self.part.of(texts[at])))
        return mended

    def passing(self, texts: list[str]) -> Array:
        """The sampler asks again about what it has mended, so only the changed texts are tested."""
        earlier, verdicts = self._last
        if len(texts) == len(earlier):
            differing = np.fromiter(map(str.__ne__, texts, earlier), bool, len(texts))
            places, verdicts = np.flatnonzero(differing), verdicts.copy()
        else:
            places, verdicts = np.arange(len(texts)), np.ones(len(texts), bool)
        changed = texts if len(places) == len(texts) else [texts[at] for at in places]
        verdicts[places] = passing(self.module, self.part.of_each(changed), self.passes)
        self._last = list(texts), verdicts
        return verdicts

    def __str__(self) -> str:
        title = (self._stdnum.__doc__ or self.module).strip().split("\n")[0].rstrip(".")
        title = re.sub(r"^The | \(.*| and Luhn.*| algorithms?$", "", title)
        name = self.fields[0].name
        return (
            f"{name if self._whole else f'part of {name}'} passes the {title} check ({self.module})"
        )

    def _completed(self, bare: str) -> str:
        with suppress(ValueError, LookupError):
            for calculate in self._calculators:
                bare = calculate(bare)
        if self._calculators or len(bare) not in map(len, self._examples) or self.passes(bare):
            return bare
        # Where the module computes none, the last characters are tried.
        for count in 1, 2:
            lasts = [
                sorted({text[at] for text in self._examples if text[1:]}) for at in range(-count, 0)
            ]
            for end in map("".join, product(*lasts)):
                if self.passes(bare[:-count] + end):
                    return bare[:-count] + end
        return bare

    @cached_property
    def _calculators(self) -> list[Callable[[str], str]]:
        good = list(filter(self.passes, self._examples))
        return list(_calculators(self._stdnum, good))[:1] if len(good) >= _SUPPORT else []


def is_issuable(module: str, bare: str) -> bool:
    """00, 01 and 99 pass the test of an IBAN, but its standard computes 97, 98 and 02 for them."""
    return module != "iban" or bare[2:4] not in ("00", "01", "99")


def learn(facts: Facts) -> None:
    for column in facts.schema.columns:
        for number in column.identifier_layouts:
            texts = facts.records[column.text][facts.records[column.form] == number].tolist()
            runs = len(_RUN.findall(texts[0])) if texts else 0
            parts = [
                Part(*ends)
                for ends in combinations(range(runs + 1), 2)
                if runs <= _MOST_RUNS or ends == (0, runs)
            ]
            for part in parts:
                for inner, module in _fitting(part, texts, facts.slack):
                    rule = Validator(column.text, column.form, number, inner, module, texts)
                    if rule.tests_a_digit:
                        facts.judge(rule, _SUPPORT)


def _is_one_run(text: str) -> bool:
    return text.isascii() and text.encode().isalnum()


@cache
def _stdnum(module: str) -> Any:
    """None where an older python-stdnum lacks it."""
    with suppress(ModuleNotFoundError):
        return import_module(f"stdnum.{module}")


def _passes(module: str, bare: str) -> bool:
    try:
        return bool(_stdnum(module).is_valid(bare)) and is_issuable(module, bare)
    except (ValueError, LookupError):  # a few validators trip over what is not theirs
        return False


def _fitting(part: Part, texts: list[str], slack: int) -> Iterator[tuple[Part, str]]:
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
                failing = filterfalse(partial(_passes, module), (one[skipped:] for one in bares))
                if _stdnum(module) and len(list(islice(failing, slack + 1))) <= slack:
                    yield part._replace(skipped=skipped), module


def _calculators(module: ModuleType, examples: list[str]) -> Iterator[Callable[[str], str]]:
    """Modules differ in what their function takes and where its result goes. Examples tell."""
    names = sorted(name for name in vars(module) if re.search("calc.*check", name))
    for name, cut in product(names, (0, 1, 2)):
        function = getattr(module, name)
        with suppress(ValueError, LookupError, TypeError):
            digits = [function(bare[: len(bare) - cut]) for bare in examples]
            for start in (
                [-len(digits[0]), *range(len(examples[0]))] if len({*map(str, digits)}) > 1 else ()
            ):
                if all(map(str.startswith, (bare[start:] for bare in examples), digits)):

                    def completed(
                        bare: str,
                        function: Callable[[str], str] = function,
                        cut: int = cut,
                        start: int = start,
                    ) -> str:
                        check = function(bare[: len(bare) - cut])
                        return bare[:start] + check + bare[start:][len(check) :]

                    yield completed
                    break
