"""What an output is: an item, or in a proper game a hypothesis."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from unseen.classes.catalogue import Catalogue
from unseen.errors import UnseenError
from unseen.game.transcript import Round, Tally
from unseen.languages.base import is_empty
from unseen.languages.protocols import Language
from unseen.messages import listed, quoted


class ItemOutputs(Tally[Any]):
    def recorded(self, output: Any) -> Any:
        """The output as a transcript keeps it."""
        return hashable(output, "output")

    def is_valid(self, output: Any, target: Language[Any]) -> bool:
        return output in target


class ProperOutputs(ItemOutputs):
    """An output is a hypothesis of the class, or its name. Any of its items may be replayed."""

    def __init__(self, formats: Catalogue[Any], replay: bool) -> None:
        if not isinstance(formats, Catalogue):
            raise UnseenError("a proper game needs the Catalogue that its outputs come from")
        super().__init__(replay)
        self._formats = formats
        self._verdicts: dict[tuple[str, int], bool] = {}

    def recorded(self, output: Any) -> str:
        if isinstance(output, str) and output in self._formats:
            return output
        for name, language in self._formats.items():
            if language is output or language == output:
                return name
        raise UnseenError(
            f"the output {quoted(output)} is no hypothesis ({listed([*self._formats])})"
        )

    def is_valid(self, output: str, target: Language[Any]) -> bool:
        if (key := (output, id(target))) not in self._verdicts:
            self._verdicts[key] = is_empty(self._formats[output] - target)
        return self._verdicts[key]

    def is_replay(self, example: Any) -> bool:
        return any(example in self._formats[name] for name in self.output)

    def add(self, example: Any, output: str, valid: bool) -> Round[Any]:
        return replace(super().add(example, output, valid), fresh=True)


def hashable(item: Hashable, role: str) -> Any:
    try:
        hash(item)
    except TypeError:
        raise UnseenError(f"the {role} {quoted(item)} is not hashable") from None
    return item
