"""What is known of words without the data: people's names, ordinary words and public lists.

All but our own short list come from Faker, in every locale that it has.
"""

import pkgutil
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from unseen.privacy.words import folded, script_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLES = {
    **dict.fromkeys(_set("mr sir herr monsieur senor sr signor dhr pan"), "M"),
    **dict.fromkeys(_set("mrs ms miss madam frau madame mme mlle senora sra signora pani"), "F"),
    **dict.fromkeys(_set("dr dra prof mx rev ing mag"), ""),
}
"""With the sex that each shows, if any."""

BESIDE_NAMES = {*TITLES} | _set(
    "jr ii iii iv phd md dds dvm van von der den de del della di da dos das du la le el al bin "
    "ben ter ten zu and und et inc llc ltd co corp plc gmbh ag sa bv unknown anonymous none null "
    "nan na not applicable other"
)
"""Words that stand in a column of names, and name no one."""

HARMLESS = _set(
    # Statuses.
    "new open opened closed active inactive pending paid unpaid part partial partially refund "
    "refunded cancelled canceled shipped sent delivered returned draft published archived deleted "
    "approved rejected denied accepted declined failed success succeeded error warn warning info "
    "debug done complete completed processing progress hold waiting queued running started stopped "
    "expired overdue due void enabled disabled blocked locked suspended verified confirmed trial "
    "scheduled resolved created updated submitted review ready valid invalid ok yes no true false "
    "on off none null nan inf infinity unknown other default custom low medium high normal "
    "urgent critical "
    # Roles, plans and permissions.
    "admin administrator root superuser user users guest member owner editor viewer author staff "
    "moderator manager operator system service anonymous public private internal external free "
    "basic standard pro premium plus team business enterprise gold silver bronze read write add "
    "change delete view create update edit list can all male female "
    # Sizes and colours.
    "small large xs xl xxl red green blue yellow orange purple pink grey gray black white brown "
    # The calendar.
    "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july "
    "august september october november december mon tue wed thu fri sat sun monday tuesday "
    "wednesday thursday friday saturday sunday am pm utc gmt daily weekly monthly yearly "
    # Addresses on the web and on disks.
    "http https www com org net example test localhost home srv var tmp usr etc data files img "
    "api app html pdf png jpg jpeg gif csv json xml txt zip py js id support sales contact "
    # Small words, and units.
    "the an of and or not in at to for from by with is are was be it as kg mg ml cm mm km "
    "st nd rd th mr mrs ms dr apt suite flat floor str"
)
"""Words that say nothing of a person, however rare they are in the data."""

_ENDING = re.compile("(?:s|es|d|ed|ing|er|ly)$")
_REGIONS = "countries states provinces regions prefectures counties cantons departments estados"
_TOWNS = "cities city_names real_city_names municipalities"


class Locale:
    """The names that Faker has for one language and country."""

    def __init__(self, code: str, provider: Any) -> None:
        self.code, self._provider = code, provider

    @cache  # noqa: B019, since locales live as long as the process
    def names(self, role: str, sex: str = "") -> list[str]:
        """`role` is first, middle or last, and `sex` is F, M or empty for any."""
        wanted = {"F": "female", "M": "male"}.get(sex)
        found = {
            name
            for attribute in dir(self._provider)
            if f"{role}_names" in attribute and (not wanted or wanted in attribute.split("_"))
            for name in _texts(getattr(self._provider, attribute))
        }
        return sorted(found)

    @cached_property
    def first(self) -> frozenset[str]:
        return _folded_words(self.names("first"))

    @cached_property
    def last(self) -> frozenset[str]:
        return _folded_words(self.names("last"))

    @cached_property
    def middle(self) -> frozenset[str]:
        return _folded_words(self.names("middle")) - self.first

    @cached_property
    def sexes(self) -> dict[str, str]:
        """For the given names that only one sex bears."""
        women, men = (_folded_words(self.names("first", sex)) for sex in "FM")
        return dict.fromkeys(women - men, "F") | dict.fromkeys(men - women, "M")

    @cached_property
    def script(self) -> str:
        return script_of("".join(self.names("first")[-1:]))


@cache
def locales() -> dict[str, Locale]:
    return {code: Locale(code, provider) for code, provider in _providers("person")}


@cache
def given_names() -> frozenset[str]:
    return frozenset[str]().union(*(locale.first for locale in locales().values()))


@cache
def surnames() -> frozenset[str]:
    return frozenset[str]().union(*(locale.last for locale in locales().values()))


def is_name(word: str) -> bool:
    """The word is folded, here and below."""
    return word in given_names() or word in surnames()


@cache
def dictionaries() -> dict[str, list[str]]:
    """By locale, its commonest words."""
    found = {}
    for code, provider in _providers("lorem"):
        lists = [provider.word_list, *getattr(provider, "parts_of_speech", {}).values()]
        found[code] = sorted({word for words in lists for word in words})
    return found


@cache
def _ordinary() -> frozenset[str]:
    # The lists of some languages have given names among their words.
    english = _folded_words(dictionaries()["en_US"])
    others = _folded_words([word for words in dictionaries().values() for word in words])
    return english | (others - locales()["en_US"].first - locales()["en_US"].last)


def is_ordinary(word: str) -> bool:
    """Whether it is a common word of some language. It may be a name too."""
    if word in HARMLESS or word in _ordinary():
        return True
    stem = _ENDING.sub("", word)
    is_inflected = len(stem) > 3 and (stem in _ordinary() or f"{stem}e" in _ordinary())
    return is_inflected and not is_name(word)


@cache
def regions() -> frozenset[str]:
    """Countries, states and the like, each whole and folded."""
    return _places(_REGIONS)


@cache
def towns() -> frozenset[str]:
    return _places(_TOWNS)


@cache
def street_words() -> frozenset[str]:
    """Such as avenue."""
    return _folded_words(_places("street_suffixes street_prefixes"))


def _places(attributes: str) -> frozenset[str]:
    names = {
        name
        for _, provider in _providers("address")
        for attribute in attributes.split()
        for name in _texts(getattr(provider, attribute, ()))
    }
    return frozenset(folded("\n".join(names)).split("\n"))


def _providers(subject: str) -> Iterator[tuple[str, Any]]:
    package = import_module(f"faker.providers.{subject}")
    for module in pkgutil.iter_modules(package.__path__):
        yield module.name, import_module(f"{package.__name__}.{module.name}").Provider


def _texts(given: object) -> list[str]:
    """Faker keeps a list as a tuple, or as a dictionary of weights."""
    items = given if isinstance(given, Collection) and not isinstance(given, str) else ()
    return [item for item in items if isinstance(item, str)]


def _folded_words(texts: Collection[str]) -> frozenset[str]:
    return frozenset(folded(" ".join(texts)).replace("-", " ").split())
