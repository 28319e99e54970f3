"""Invented numbers and secrets, in the shape of the real ones."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise, zip_longest
from random import Random
from typing import NamedTuple

import numpy as np
from stdnum import iban

from unseen.expressions.check_digits import schemes
from unseen.expressions.check_digits.published import passes, stdnum
from unseen.expressions.check_digits.validator_lengths import BY_LENGTH
from unseen.tables.encoders.splitting import masks_of

CROWD = 5
"""So many people must share something for it to give none of them away."""
OF_GOODS = frozenset(
    [
        "ean",
        "isbn",
        "issn",
        "ismn",
        "isan",
        "isin",
        "cusip",
        "figi",
        "gb.sedol",
        "iso6346",
        "imo",
        "casrn",
    ]
)
HEX = r"(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{6,}"
UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"

_TESTED, _FEWEST_TESTED = 30, 6  # values that a scheme is tried on
_ENOUGH_OF_A_FORM = 30  # values, from which the characters at each place are no secret
_FEWEST_DRAWN, _TRIES = 5, 300
# As in $2b$12$, pbkdf2_sha256$600000$ and sk_live_.
_LABEL = re.compile(r"\$?[\w-]{1,16}\$((\w{1,2}=[\w,=]+|\d+)\$)*|[a-z]{2,6}_((live|test)_)?|")
_ALPHABETS = (
    string.digits + "abcdef",
    string.digits + "ABCDEF",
    string.ascii_uppercase + "234567",
    string.digits + string.ascii_uppercase,
    string.digits + string.ascii_lowercase,
    string.digits + string.ascii_letters,
)
_LONG = 16  # characters, from which even the places of a secret's digits would tell it


FindChecks = Callable[[Sequence[str]], Sequence[str]]
"""Names the check digits that some texts have."""


def scheme_of(texts: Sequence[str]) -> str | None:
    """The module of python-stdnum whose check digit nearly all of them have."""
    bare = [re.sub(r"\W", "", text) for text in texts[:: 1 + len(texts) // _TESTED]]
    if len(bare) < _FEWEST_TESTED:
        return None
    [(length, _)] = Counter(map(len, bare)).most_common(1)
    modules = sorted(BY_LENGTH.get(length, "").split(), key=OF_GOODS.__contains__, reverse=True)
    for module in filter(stdnum, [*modules, "luhn"]):
        is_valid = partial(passes, module)
        if any(map(is_valid, bare[:2])) and sum(map(is_valid, bare)) >= 0.9 * len(bare):
            changed = [re.sub(r"\d(?=\D*$)", lambda d: str(9 - int(d[0])), own) for own in bare]
            if sum(map(is_valid, changed)) < len(bare) / 2:
                return module
    return None


def is_random(token: str) -> bool:
    """Whether digits and cases change too often in it for words and numbers.

    >>> list(map(is_random, ["9f86d081884c", "zQxRtmKpWvLs", "IBRD0011200", "getUserById"]))
    [True, True, False, False]
    """
    kinds = [(char.isdigit(), char.isupper()) for char in token]
    changes = sum(
        one != other for one, other in pairwise(kinds) if one != (False, True) or other[0]
    )
    is_hex = re.fullmatch(HEX, token) or (re.fullmatch(r"[\dA-F]{16,}", token) and changes)
    return bool(is_hex) or (len(token) >= 10 and changes >= max(4, len(token) // 8))


def scrambled(text: str, rng: Random) -> str:
    """Other digits and Latin letters at the same places. A number keeps its size."""

    def other(found: re.Match[str]) -> str:
        run = found[0]
        if run.isdigit():
            first = rng.choice("123456789") if run[0] != "0" else "0" if len(run) > 1 else "1"
            return first + "".join(rng.choices(string.digits, k=len(run) - 1))
        letters = string.ascii_uppercase if run.isupper() else string.ascii_lowercase
        return "".join(rng.choices(letters, k=len(run)))

    return re.sub(r"\d+|[A-Z]+|[^\W\d_A-Z]+", other, text)


def new_secret(text: str, rng: Random) -> str:
    """Only a label that names its algorithm or its issuer stays."""
    if re.fullmatch(UUID, text):
        drawn = _redrawn(text, rng)
        return f"{drawn[:14]}{text[14]}{drawn[15:19]}{text[19]}{drawn[20:]}"  # its version
    label = _LABEL.match(text)
    kept = label.end() if label and len(text) - label.end() >= 8 else 0
    is_even = len(text) >= _LONG or re.fullmatch(HEX, text)
    parts = text[kept:].split("$")  # a salt and its hash may have different alphabets
    return text[:kept] + "$".join((_redrawn if is_even else scrambled)(own, rng) for own in parts)


def _redrawn(text: str, rng: Random) -> str:
    chars = {char for char in text if char.isalnum()}
    alphabet = next((own for own in _ALPHABETS if chars <= {*own}), _ALPHABETS[-1])
    alphabet = string.digits if "".join(chars).isdigit() else alphabet
    drawn = rng.choices(alphabet, k=len(text))
    return "".join(new if old.isalnum() else old for old, new in zip(text, drawn, strict=True))


class Wanted(NamedTuple):
    """A new number like this text, with its characters at the `held` places."""

    rng: Random
    text: str
    held: Collection[int]


class NumberInventor:
    """For phones, cards, accounts, identity numbers, postal codes and random codes.

    A beginning that a crowd shares stays, since it says the country or the issuer.
    """

    def __init__(self, kind: str, texts: Sequence[str], checks: Sequence[str]) -> None:
        """`checks` name the check digits that the texts have."""
        self._kind, self._checks = kind, checks
        self._mending = [schemes.scheme_of(name).corrector(texts) for name in checks]
        self._scheme = scheme_of(texts) if kind == "ssn" else None
        self._scheme = "luhn" if kind == "credit_card_number" else self._scheme
        self._starts = Counter(
            own[:size] for own in map(self._unchecked, texts) for size in range(1, len(own))
        )
        self._constant = [len(texts) > 1 and len({*own}) == 1 for own in zip_longest(*texts)]
        by_form = defaultdict(list)
        for text in texts:
            by_form[self._form(text)].append(text)
        self._seen = {
            form: ["".join(sorted(chars)) for chars in zip(*own, strict=True)]
            for form, own in by_form.items()
            if len(own) >= _ENOUGH_OF_A_FORM
        }

    def invent(
        self, wanted: Mapping[str, Wanted], is_free: Callable[[str], bool]
    ) -> dict[str, str]:
        """By real text. `is_free` is asked last, and may take the new text for used."""
        found = dict[str, str]()
        for turn in range(_TRIES):
            if not (left := [text for text in wanted if text not in found]):
                break
            drawn = [self._drawn(wanted[text], turn) for text in left]
            for mend in self._mending:
                drawn = mend(drawn)
            drawn = [self._completed(new, old) or "" for new, old in zip(drawn, left, strict=True)]
            good = np.all(
                [
                    np.array(drawn, object) != "",
                    *(schemes.passing(name, drawn) for name in self._checks),
                ],
                axis=0,
            )
            for old, new, is_good in zip(left, drawn, good.tolist(), strict=True):
                # A real text with a typing error may have no valid neighbour.
                if new and (is_good or turn > _TRIES / 2) and is_free(new):
                    found[old] = new
        return found | {text: scrambled(text, wanted[text].rng) for text in wanted.keys() - found}

    def _drawn(self, wanted: Wanted, turn: int) -> str:
        text, rng, seen = wanted.text, wanted.rng, self._seen.get(self._form(wanted.text))
        if self._kind == "code" and not seen:
            drawn = zip(text, new_secret(text, rng), self._constant, strict=False)
            return "".join(old if is_constant else new for old, new, is_constant in drawn)
        is_phone = self._kind == "phone_number"
        end = len(text.partition("x")[0]) if is_phone else len(text)  # before any extension
        places = [
            at
            for at, char in enumerate(text)
            if char.isalnum() and not (is_phone and char.isalpha())
        ]
        most = max([at for at in places if at < end][: 1 - _FEWEST_DRAWN], default=0)
        start = self._unchecked(text)
        shared = (size for size in range(most, 0, -1) if self._starts[start[:size]] >= CROWD)
        kept = max(next(shared, 0), self._always_kept(text[:end])) if turn < _TRIES / 3 else 1
        chars = list(text)
        for at in [at for at in places if at >= kept and at not in wanted.held] or places[-1:]:
            chars[at] = rng.choice(seen[at] if seen else _like(text[at]))
        return "".join(chars)

    def _form(self, text: str) -> str:
        """In a random code, it is chance which places have letters."""
        return re.sub(r"[^\W_]", "w", text) if self._kind == "code" else masks_of([text])[0]

    def _unchecked(self, text: str) -> str:
        return f"{text[:2]}00{text[4:]}" if self._kind == "iban" else text

    def _always_kept(self, text: str) -> int:
        """An invented area code would be no valid one, even where few people share the real one."""
        if self._kind == "phone_number":
            return len(text) * 2 // 5
        by_kind = {"postcode": len(text) - 3, "iban": 2, "credit_card_number": 2}
        return by_kind.get(self._kind, int(text.isdigit()))

    def _completed(self, new: str, old: str) -> str | None:
        """With the check digit of its kind, which even one example has. None if it cannot be."""
        if self._kind == "iban" and iban.is_valid(old) and new[:2].isalpha():
            new = new[:2] + iban.calc_check_digits(new) + new[4:]
            return new if iban.is_valid(new) else None
        if not self._scheme:
            return new
        for char in new[-1] + _like(new[-1]):
            new = new[:-1] + char
            is_valid = passes(self._scheme, re.sub(r"\W", "", new))
            if is_valid and self._meaning(old) in (None, self._meaning(new)):
                return new
        return None

    def _meaning(self, number: str) -> tuple[object, bool] | None:
        """The sex that it tells and whether it has a birth date, in schemes that have those."""
        module = stdnum(str(self._scheme))
        sex, born = (getattr(module, name, bool) for name in ("get_gender", "get_birth_date"))
        with suppress(ValueError):
            return sex(number), bool(born(number))
        return None


def _like(char: str) -> str:
    if char.isdigit():
        return string.digits
    return string.ascii_uppercase if char.isupper() else string.ascii_lowercase
