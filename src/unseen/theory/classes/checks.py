"""Validators as hypotheses: each stands for the strings that pass it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import cast

from unseen.errors import UnseenError
from unseen.messages import counted, listed, quoted
from unseen.progress import Progress, silent
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.findings import Candidate
from unseen.theory.classes.listed import Listed
from unseen.theory.languages.filtered import Filtered
from unseen.theory.languages.regular.language import universe
from unseen.theory.languages.regular.syntax.parser import parse_alphabet

Validator = Callable[[str], object]

MAX_CHECKED_LENGTH = 64
UNCOUNTABLE = "no one can count the values that pass a validator"

# Only modules that test a check digit. One that tests a length would be reported as recognised
# in any column of that length.
_STDNUM = {
    "Luhn": "luhn",
    "EAN": "ean",
    "ISBN": "isbn",
    "ISSN": "issn",
    "IBAN": "iban",
    "ISIN": "isin",
    "CUSIP": "cusip",
    "SEDOL": "gb.sedol",
    "FIGI": "figi",
    "ISO 7064 mod 11-2": "iso7064.mod_11_2",
    "ISO 7064 mod 11-10": "iso7064.mod_11_10",
    "ISO 7064 mod 37-2": "iso7064.mod_37_2",
    "ISO 7064 mod 37-36": "iso7064.mod_37_36",
    "ISO 7064 mod 97-10": "iso7064.mod_97_10",
    "ISO 6346 container": "iso6346",
    "ISO 11649 reference": "iso11649",
    "Verhoeff": "verhoeff",
    "Damm": "damm",
    "CAS number": "casrn",
    "IMO number": "imo",
    "EU VAT number": "eu.vat",
    "US routing number": "us.rtn",
    "NHS number": "gb.nhs",
    "Australian ABN": "au.abn",
    "Brazilian CPF": "br.cpf",
    "Brazilian CNPJ": "br.cnpj",
    "Dutch BSN": "nl.bsn",
    "Polish PESEL": "pl.pesel",
    "Spanish NIF": "es.nif",
}
_SEPARATORS = str.maketrans("", "", " -./")


class Checks(Listed[str]):
    """Validators from python-stdnum, and any functions in `extra`, by name or in a list.

    Each that passes all the examples filters the closure. A `ValueError` counts as a failure.

    Those of python-stdnum see a value without its spaces, hyphens, dots and slashes, if 2 to 64
    ASCII characters are left. A few examples can pass one by chance, which costs breadth but never
    validity.

    >>> Checks().candidates(["4111 1111 1111 1111", "5500 0000 0000 0004"])
    ['Luhn']
    >>> sevens = Checks({"sevens": lambda text: int(text) % 7 == 0}, builtin=False)
    >>> "21" in sevens.closure(["14"])
    True
    """

    item_type = str

    def __init__(
        self,
        extra: Mapping[str, Validator] | Iterable[Validator] = (),
        *,
        builtin: bool = True,
        alphabet: str | None = None,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        validators: list[tuple[str, Validator]] = [
            (name, partial(_passes, module)) for name, module in _STDNUM.items() if builtin
        ]
        validators += _named(extra)
        if not validators:
            raise UnseenError("there are no validators: give some, or keep the built-in ones")
        strings = universe(alphabet, budget)
        self._alphabet = parse_alphabet(alphabet)
        self._validators = [
            Candidate(test[0], Filtered(strings, (test,), budget), "a validator", single=True)
            for test in validators
        ]

    def analyze(self, progress: Progress = silent) -> Analysis:
        return Analysis(obstacle=UNCOUNTABLE)

    def __repr__(self) -> str:
        return f"<Checks of {counted(len(self.names), 'validator')}: {listed(self.names)}>"

    @property
    def _hypotheses(self) -> list[Candidate[str]]:
        return self._validators


def _named(extra: Mapping[str, Validator] | Iterable[Validator]) -> list[tuple[str, Validator]]:
    if isinstance(extra, Mapping):
        pairs = list(extra.items())
    else:
        functions = extra if isinstance(extra, Iterable) and not isinstance(extra, str) else [extra]
        pairs = [(getattr(test, "__name__", type(test).__name__), test) for test in functions]
    for _, test in pairs:
        if not callable(test):
            raise UnseenError(f"a validator is a function of a string, not {quoted(test)}")
    return pairs


def _passes(module: str, text: str) -> object:
    """People group digits as they please, and the bare algorithms take no separators."""
    bare = text.translate(_SEPARATORS)
    # 00, 01 and 99 pass the test of an IBAN, but its standard computes 97, 98 and 02 for them.
    if module == "iban" and bare[2:4] in ("00", "01", "99"):
        return False
    return 1 < len(bare) <= MAX_CHECKED_LENGTH and bare.isascii() and _validator(module)(bare)


@cache
def _validator(module: str) -> Validator:
    return cast(Validator, import_module(f"stdnum.{module}").is_valid)
