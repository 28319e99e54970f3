"""A Faker provider whose values are like your examples."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from unseen.api.jobs import as_rules
from unseen.api.pinned import LearntRules
from unseen.errors import Exhausted, UnseenError
from unseen.io.extras import required
from unseen.messages import counted


def provider(**methods: Iterable[Any] | LearntRules) -> Any:
    """For `fake.add_provider`. Each keyword names a method, and gives its examples or rules.

    No call gives an example or an earlier value, unless Faker has been seeded as it was then.
    """
    if not methods:
        raise UnseenError("name each method with its examples, as provider(sku=[...])")
    base = required("faker.providers", "faker", "a Faker provider").BaseProvider
    own = {name: _method(name, as_rules(given)) for name, given in methods.items()}
    return type("UnseenProvider", (base,), own)


def _method(name: str, rules: LearntRules) -> Callable[[Any], Any]:
    def method(self: Any) -> Any:
        token = self.generator.random.getrandbits(64)
        state: tuple[Iterator[Any], dict[int, Any]] | None = vars(self).get(f"_{name}_state")
        if state is None:
            state = vars(self)[f"_{name}_state"] = rules.stream(token), {}
        stream, given = state
        if token not in given:
            if (new := next(stream, None)) is None:
                count = counted(len(given), "value")
                raise Exhausted(
                    f"{name}() has given all the {count} that its rules leave", len(given)
                )
            given[token] = new
        return rules.value(given[token])

    return method
