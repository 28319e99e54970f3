"""What an output is: an item, or in a proper game a hypothesis."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, cast

from unseen.errors import IllegalExample, UnseenError
from unseen.messages import listed, quoted
from unseen.theory.budget import positive
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.indexed import Indexed, Query
from unseen.theory.game.transcript import Round, Tally
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.base import is_empty
from unseen.theory.languages.protocols import Language


class ItemOutputs(Tally[Any]):
    def recorded(self, output: Any) -> Any:
        """The output as a transcript keeps it."""
        return hashable(output, "output")

    def is_valid(self, output: Any, target: Language[Any]) -> bool:
        return output in target

    def covered(self, items: Iterable[Any]) -> int:
        return sum(map(self.output.__contains__, items))

    def asked(self) -> tuple[Query, ...]:
        """The membership questions since the last call."""
        return ()

    def reconsider(self, queries: Iterable[Iterable[Query]]) -> None:
        """The game is over, and its languages may have changed since it began."""


class ProperOutputs(ItemOutputs):
    """An output is a hypothesis of the class, or its name. Any of its items may be replayed."""

    def __init__(self, formats: Catalogue[Any] | Indexed[Any], replay: bool) -> None:
        super().__init__(replay)
        self._formats = formats
        self._verdicts: dict[tuple[Any, int], bool] = {}

    def recorded(self, output: Any) -> Any:
        assert isinstance(self._formats, Catalogue)
        if isinstance(output, str) and output in self._formats:
            return output
        for name, language in self._formats.items():
            if language is output or language == output:
                return name
        raise UnseenError(
            f"the output {quoted(output)} is no hypothesis ({listed([*self._formats])})"
        )

    def is_valid(self, output: Any, target: Language[Any]) -> bool:
        if (key := (output, id(target))) not in self._verdicts:
            try:
                self._verdicts[key] = is_empty(self._language(output) - target)
            except TypeError:
                raise UnseenError(
                    f"to judge the output {quoted(output)}, its language needs `-` with the target"
                ) from None
        return self._verdicts[key]

    def is_replay(self, example: Any) -> bool:
        return any(example in self._language(name) for name in self.output)

    def covered(self, items: Iterable[Any]) -> int:
        languages = list(map(self._language, self.output))
        return sum(any(item in language for language in languages) for item in items)

    def add(self, example: Any, output: Any, valid: bool) -> Round[Any]:
        return replace(super().add(example, output, valid), fresh=output is not ABSTAIN)

    def reconsider(self, queries: Iterable[Iterable[Query]]) -> None:
        self._verdicts.clear()

    def _language(self, output: Any) -> Any:
        return cast(Catalogue[Any], self._formats)[output]


class IndexOutputs(ProperOutputs):
    """An output is an index, and the generator may ask which items each language holds."""

    _formats: Indexed[Any]

    def recorded(self, output: Any) -> int:
        return positive(output, "an index")

    def asked(self) -> tuple[Query, ...]:
        return self._formats.take_log()

    def reconsider(self, queries: Iterable[Iterable[Query]]) -> None:
        super().reconsider(queries)
        language = cache(self._language)
        for number, asked in enumerate(queries, start=1):
            for index, item, answer in asked:
                if (item in language(index)) != answer:
                    raise IllegalExample(
                        f"round {number}: the answer to whether {quoted(item)} is in L_{index} is "
                        "false of the final class"
                    )

    def _language(self, output: Any) -> Any:
        return self._formats.language(output)


def outputs_for(proper: Catalogue[Any] | Indexed[Any] | None, replay: bool) -> ItemOutputs:
    if proper is None:
        return ItemOutputs(replay)
    if not isinstance(proper, Catalogue | Indexed):
        raise UnseenError(
            "a proper game needs the Catalogue that its outputs come from, or an Indexed"
        )
    return (IndexOutputs if isinstance(proper, Indexed) else ProperOutputs)(proper, replay)


def hashable(item: Hashable, role: str) -> Any:
    try:
        hash(item)
    except TypeError:
        raise UnseenError(f"the {role} {quoted(item)} is not hashable") from None
    return item
