"""Check digits of a published scheme, on the whole of a value or a part, by python-stdnum."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from itertools import product
from operator import ne
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.check_digits.checksums import passing

RUN = re.compile("[0-9A-Za-z]+")
FEWEST_EXAMPLES = 4
_ALL_RUNS = 999
_TRIED_AS_THEY_ARE = 20


class CodePart(NamedTuple):
    """Some runs of letters and digits in a row, less so many characters at the start."""

    first: int = 0
    stop: int = _ALL_RUNS
    skipped: int = 0

    def of(self, text: str) -> str:
        return "".join(RUN.findall(text)[self.first : self.stop])[self.skipped :]

    def of_each(self, texts: list[str]) -> list[str]:
        if self.first == 0 < self.stop and _is_one_run("".join(texts)):
            return [text[self.skipped :] for text in texts] if self.skipped else texts
        return list(map(self.of, texts))

    def replaced(self, text: str, bare: str) -> str:
        runs = list(RUN.finditer(text))[self.first : self.stop]
        places, chars = [at for run in runs for at in range(*run.span())], list(text)
        for place, char in zip(places[self.skipped :], bare, strict=False):
            chars[place] = char
        return "".join(chars)


class Published:
    def __init__(self, module: str, part: CodePart) -> None:
        self.module, self.part, self.passes = module, part, partial(passes, module)
        self._last: tuple[list[str], Array] = [], np.ones(0, bool)

    @property
    def title(self) -> str:
        title = (stdnum(self.module).__doc__ or self.module).strip().split("\n")[0].rstrip(".")
        return re.sub(r"^The | \(.*| and Luhn.*| algorithms?$", "", title)

    def passing(self, texts: list[str]) -> Array:
        """The sampler asks again about what it has mended, so only the changed texts are tested."""
        earlier, verdicts = self._last
        if texts == earlier:
            return verdicts
        if len(texts) == len(earlier):
            differing = np.fromiter(map(ne, texts, earlier), bool, len(texts))
            places, verdicts = np.flatnonzero(differing), verdicts.copy()
        else:
            places, verdicts = np.arange(len(texts)), np.ones(len(texts), bool)
        changed = texts if len(places) == len(texts) else [texts[at] for at in places]
        verdicts[places] = passing(self.module, self.part.of_each(changed), self.passes)
        self._last = list(texts), verdicts
        return verdicts

    def corrector(self, examples: Sequence[str]) -> Callable[[list[str]], list[str]]:
        bares = [self.part.of(text) for text in examples[:50]]
        good = list(filter(self.passes, bares))
        enough = len(good) >= FEWEST_EXAMPLES
        calculate = next(_calculators(stdnum(self.module), good), None) if enough else None
        return partial(self._mended, partial(self._completed, bares, calculate))

    def __str__(self) -> str:
        return " ".join([self.module, *(map(str, self.part) if self.part != CodePart() else ())])

    def _mended(self, completed: Callable[[str], str], texts: list[str]) -> list[str]:
        """A weighted sum that was learnt beside it has mostly done the work already."""
        mended = list(texts)
        tried = texts[:_TRIED_AS_THEY_ARE]
        mostly = 2 * sum(self.passes(self.part.of(text)) for text in tried) > len(tried)
        for at in np.flatnonzero(~self.passing(texts)) if mostly else range(len(texts)):
            mended[at] = self.part.replaced(texts[at], completed(self.part.of(texts[at])))
        return mended

    def _completed(
        self, examples: list[str], calculate: Callable[[str], str] | None, bare: str
    ) -> str:
        if calculate:
            with suppress(ValueError, LookupError):
                bare = calculate(bare)
        if calculate or len(bare) not in map(len, examples) or self.passes(bare):
            return bare
        # Where the module computes none, the last characters are tried.
        for count in 1, 2:
            lasts = [
                sorted({text[at] for text in examples if len(text) > 1}) for at in range(-count, 0)
            ]
            for end in map("".join, product(*lasts)):
                if self.passes(bare[:-count] + end):
                    return bare[:-count] + end
        return bare


def is_issuable(module: str, bare: str) -> bool:
    """00, 01 and 99 pass the test of an IBAN, but its standard computes 97, 98 and 02 for them."""
    return module != "iban" or bare[2:4] not in ("00", "01", "99")


def _is_one_run(text: str) -> bool:
    return text.isascii() and text.encode().isalnum()


@cache
def stdnum(module: str) -> Any:
    """None where an older python-stdnum lacks it."""
    with suppress(ModuleNotFoundError):
        return import_module(f"stdnum.{module}")


def passes(module: str, bare: str) -> bool:
    try:
        return bool(stdnum(module).is_valid(bare)) and is_issuable(module, bare)
    except (ValueError, LookupError):  # a few validators trip over what is not theirs
        return False


def _calculators(module: ModuleType, examples: list[str]) -> Iterator[Callable[[str], str]]:
    """Modules differ in what their function takes and where its result goes. Examples tell."""
    names = sorted(name for name in vars(module) if re.search("calc.*check", name))
    for name, cut in product(names, (0, 1, 2)):
        function = getattr(module, name)
        with suppress(ValueError, LookupError, TypeError):
            digits = [function(bare[: len(bare) - cut]) for bare in examples]
            if len({*map(str, digits)}) <= 1:
                continue
            for start in [-len(digits[0]), *range(len(examples[0]))]:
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
