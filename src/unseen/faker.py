"""A Faker provider whose values are like your examples."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import lru_cache, partial
from itertools import islice
from random import Random
from typing import Any

from faker.providers import BaseProvider

from unseen.api.jobs import as_rules
from unseen.api.learnt_rules import LearntRules
from unseen.errors import Exhausted, UnseenError
from unseen.messages import counted

_SEEDS_KEPT = 8  # a test suite seeds Faker alike for each test, and need not draw again each time


def provider(**methods: Iterable[Any] | LearntRules) -> Any:
    """For `fake.add_provider`. Each keyword names a method, and gives its examples or rules.

    No call gives an example, or a value that it has given since Faker was last seeded.
    """
    if not methods:
        raise UnseenError("name each method with its examples, as provider(sku=[...])")
    own = {name: _method(name, as_rules(given)) for name, given in methods.items()}
    return type("UnseenProvider", (BaseProvider,), own)


def _method(name: str, rules: LearntRules) -> Callable[[Any], Any]:
    values_for = lru_cache(_SEEDS_KEPT)(partial(_Values, rules))

    def method(self: Any) -> Any:
        cursor = vars(self).get(f"_{name}_cursor")
        if not cursor or not cursor.follows(self.generator.random):
            random = self.generator.random
            cursor = _Cursor(random, values_for(random.getrandbits(64)))
            vars(self)[f"_{name}_cursor"] = cursor
        if (cells := cursor.values.at(cursor.place)) is None:
            count = counted(cursor.place, "value")
            raise Exhausted(
                f"{name}() has given all the {count} that its rules leave", cursor.place
            )
        cursor.place += 1
        return rules.value(cells)

    return method


class _Values:
    """Those of one seed, drawn as they are asked for."""

    def __init__(self, rules: LearntRules, seed: int) -> None:
        rules.check_counters()
        self._stream, self._drawn = rules.stream(seed), list[Any]()

    def at(self, place: int) -> Any:
        if place == len(self._drawn):
            self._drawn += islice(self._stream, 1)
        return self._drawn[place] if place < len(self._drawn) else None


class _Cursor:
    """How far one Faker has come in the values, until it is seeded again."""

    def __init__(self, random: Random, values: _Values, place: int = 0) -> None:
        self.values, self.place = values, place
        self._random, self._seedings = random, _Seeding.of(random).count

    def follows(self, random: Random) -> bool:
        return random is self._random and _Seeding.of(random).count == self._seedings

    def __deepcopy__(self, copies: dict[int, Any]) -> "_Cursor | None":
        if not self.follows(self._random):
            return None
        return _Cursor(deepcopy(self._random, copies), self.values, self.place)


class _Seeding:
    """Stands in for the `seed` method of a `Random`, since Faker tells no provider of a seeding."""

    def __init__(self, seed: Callable[..., None]) -> None:
        self._seed, self.count = seed, 0

    @classmethod
    def of(cls, random: Random) -> "_Seeding":
        seeding = random.seed
        if not isinstance(seeding, cls):
            seeding = vars(random)["seed"] = cls(seeding)
        return seeding

    def __call__(self, *arguments: Any, **options: Any) -> None:
        self.count += 1
        self._seed(*arguments, **options)
