"""What every kind of database offers, and what its schema declares."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from itertools import compress
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.tables.dataset import ForeignKey, TableSchema

Values = Mapping[str, Sequence[Any]]
"""Python's values for each column of a table."""

# Multiples of the golden ratio fall evenly, and in step with no pattern of the rows.
STRIDE, CYCLE = 1_327_217_885, 2**31 - 1

HUGE = "DECIMAL(38)"
"""The portable type of whole numbers beyond 64 bits."""
_ISO = {"DATE": r"\d{4}-\d\d-\d\d", "TIMESTAMP": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"}

# As an option of a foreign server, in a connection string, and in a URL.
_CREDENTIALS = re.compile(
    r"""(?i)((?<=[(,])\s*"?\w*(?:password|secret|token|_key)\w*"? ')(?:[^']|'')+(?=')"""
    r"|('[^'\n]*\b(?:host|dbname|user)=[^'\n]*\bpassword=|'password=(?=[^'\n]*\b(?:host|dbname|user)=))[^\s';]+"
    r"|(\w://[^\s/:@']+:)[^\s/@']+(?=@)"
)


def without_credentials(script: str) -> str:
    return _CREDENTIALS.sub(lambda found: f"{found[1] or found[2] or found[3]}removed", script)


@dataclass(frozen=True)
class Verbatim:
    """A value that Python's type for its column lacks, such as an infinite date."""

    text: str

    @property
    def is_portable(self) -> bool:
        """Not so a date with a month of zero, or a time of over a day."""
        return not re.match(r"\d{4}-(00|\d\d-00)|-?\d+:", self.text)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Type:
    name: str = ""
    ceiling: float | None = None
    """The upper limit of an integer type, which itself is too large."""
    whole: bool = False
    """Whether its text has a syntax of its own, so that only real values are safe."""
    padded: bool = False
    """Whether spaces around a text are no part of its meaning, as in a CSV file."""
    unsigned: bool = False

    @property
    def length(self) -> int | None:
        match = re.search(r"char[^(]*\(\s*(\d+)\s*\)", self.name, re.IGNORECASE)
        return int(match[1]) if match else None

    @property
    def is_text(self) -> bool:
        return not self.whole and bool(re.search("char|text|clob", self.name, re.IGNORECASE))

    @property
    def precision(self) -> tuple[int, int] | None:
        match = re.match(r"(?:numeric|decimal)\s*\(\s*(\d+)[\s,]*(\d*)\s*\)", self.name.lower())
        return (int(match[1]), int(match[2] or 0)) if match else None

    @property
    def limit(self) -> float | None:
        return 10.0 ** (self.precision[0] - self.precision[1]) if self.precision else self.ceiling

    def portable(self, values: Sequence[Any]) -> str:
        """A type that another system knows, and that holds these values."""
        if any(isinstance(value, Verbatim) and not value.is_portable for value in values):
            return "TEXT"
        values = [value for value in values if not isinstance(value, Verbatim)]
        kinds = set(map(type, values)) - {type(None)}
        name = self.name.upper()
        if kinds == {bool} or (kinds <= {int} and "BOOL" in name):
            return "BOOLEAN"
        if self.precision and kinds <= {int, float, Decimal}:
            return "NUMERIC({}, {})".format(*self.precision)
        if kinds == {int} or (not kinds and re.search(r"INT(?!ERVAL)", name)):
            return "BIGINT" if all(abs(own or 0) < 2**63 for own in values) else HUGE
        if kinds and kinds <= {int, float, Decimal}:
            return "NUMERIC" if Decimal in kinds else "DOUBLE PRECISION"
        if kinds == {datetime}:
            is_zoned = any(value and value.tzinfo for value in values)
            return "TIMESTAMP WITH TIME ZONE" if is_zoned else "TIMESTAMP"
        if kinds == {str} and not self.length:
            for iso, pattern in _ISO.items():
                if all(re.fullmatch(pattern, value) for value in values if value is not None):
                    return iso
        known = {date: "DATE", time: "TIME", bytes: "BYTEA"}
        longest = max((len(value) for value in values if isinstance(value, str)), default=0)
        text = f"VARCHAR({self.length})" if self.length and longest <= self.length else "TEXT"
        return known.get(kinds.pop(), text) if len(kinds) == 1 else text


@dataclass
class Definition(TableSchema):
    """`columns` are those that are stored. `generated` has the expression of each other one."""

    types: dict[str, Type] = field(default_factory=dict)
    primary: tuple[str, ...] = ()
    generated: dict[str, str] = field(default_factory=dict)
    defaulted: set[str] = field(default_factory=set)
    """The columns that the database fills if a row leaves them out."""
    elsewhere: bool = False
    """Whether it is no table of the application's, and is read since a foreign key leads there."""

    def add_unique(self, parts: Sequence[str], condition: str = "") -> None:
        """Each part is a column or an expression. The foreign keys must be known already."""
        if not condition and {*parts} <= {*self.columns}:
            self.keys.append((*parts,))
            return
        key = self.mentioned_in(parts)
        if any({*foreign_key.columns} <= {*key} for foreign_key in self.foreign_keys):
            self.frozen.update(key, self.mentioned_in([condition]))
        if key and condition:
            self.partial_keys[key] = condition
        elif key and not self.frozen >= {*key}:
            self.keys.append(key)

    def generated_from(self, columns: Collection[str]) -> dict[str, str]:
        return {
            name: made
            for name, made in self.generated.items()
            if {*self.mentioned_in([made])} <= {*columns}
        }

    def mentioned_in(self, texts: Iterable[str]) -> tuple[str, ...]:
        text = " ".join(texts)

        def named(name: str, within: str) -> bool:
            variants = "|".join(map(re.escape, [name, name.replace('"', '""')]))
            return bool(re.search(rf"(?<!\w)(?:{variants})(?![\w(])", within, re.IGNORECASE))

        text += " ".join(f" {made}" for name, made in self.generated.items() if named(name, text))
        return tuple(name for name in self.columns if named(name, text))


class Store(ABC):
    """One that is open for writing is in a transaction, which its opener ends."""

    label: str
    definitions: dict[str, Definition]
    system = ""
    runs_queries = False
    enforces_types = True

    @abstractmethod
    def read(self, table: str, columns: Sequence[str]) -> Values: ...

    def spread(self, table: str, share: float) -> Values:
        """That share of its rows, evenly from first to last, and the same ones each time."""
        values = self.read(table, self.definitions[table].columns)
        numbers = range(1, len(next(iter(values.values()))) + 1)
        return _some(values, [number * STRIDE % CYCLE < share * CYCLE for number in numbers])

    def among(self, table: str, column: str, wanted: Collection[Any]) -> Values:
        """The rows that have one of these values there."""
        values, wanted = self.read(table, self.definitions[table].columns), {*wanted}
        return _some(
            values, [isinstance(own, Hashable) and own in wanted for own in values[column]]
        )

    def totals(
        self, table: str, column: str, wanted: Collection[Any] | None, summed: Sequence[str] = ()
    ) -> dict[Any, list[Any]]:
        """For these values of the column, or for some of all, the count of rows and their sums."""
        found = totals_of(self.read(table, [column, *summed]), column, summed)
        return {value: own for value, own in found.items() if wanted is None or value in wanted}

    def meeting(self, table: str, condition: str) -> Values:
        """At least the rows that meet a user's condition."""
        return self.read(table, self.definitions[table].columns)

    def highest(self, table: str, column: str) -> Sequence[Any]:
        """At least the few that a counter would give last."""
        return self.read(table, [column])[column]

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Meanwhile, all that is read is as of one moment."""
        yield

    def identity(self) -> set[Hashable]:
        """Two stores that have any of it in common are one, whatever their addresses."""
        return set()

    def matching(self, name: str, names: Collection[str]) -> str | None:
        """Which of its names this is. A system may have folded its case."""
        name = self.stored_name(name)
        alike = (candidate for candidate in names if candidate.casefold() == name.casefold())
        return name if name in names else next(alike, None)

    def failing(self, table: str, values: Values, check: str) -> list[int]:
        """The rows that break the check. They have just the columns that it mentions."""
        return []

    def script(self) -> list[str]:
        """What makes its whole schema in an empty database of its system."""
        return []

    def count(self, query: str) -> int:
        """How many rows it gives."""
        raise UnseenError(f"{self.label} is a folder, so no query can be run on it")

    def orphans(self, foreign_key: ForeignKey) -> str | None:
        """A query for the rows that lack their parent. None if there can be none."""
        return None

    def last_used(self, table: str, column: str) -> int | None:
        return None

    @abstractmethod
    def create(self, source: "Store", tables: Sequence[Definition]) -> None:
        """Their types are portable ones. A source of the same system can tell more."""

    def stored_name(self, name: str) -> str:
        """What it calls a table or a column that is made under this name."""
        return name

    def size(self, table: str) -> int:
        [values] = self.read(table, self.definitions[table].columns[:1]).values()
        return len(values)

    def empty(self, tables: Sequence[str]) -> None:
        """No other table has a row that refers to theirs."""
        raise NotImplementedError

    def increase(self, table: str, column: str, key: str, amounts: Mapping[Any, int]) -> None:
        """Add to a count, in the rows that have these keys. Only one that runs queries is asked."""
        raise NotImplementedError

    def format_like(self, source: "Store") -> None:  # noqa: B027
        """Where it has a choice of how to write values, follow the source."""

    def begin(self, tables: Collection[str]) -> None:  # noqa: B027
        """These tables are about to get rows, which have the effects of any triggers already."""

    @abstractmethod
    def add(self, tables: Mapping[str, Values]) -> None:
        """Parents come first, but for a cycle."""

    def finish(self) -> None:  # noqa: B027
        """After the last rows, and before they are checked."""

    def rewritten(self, table: str) -> list[str]:
        """The columns in which it holds other values than it was given."""
        return []

    def without_triggers(self, table: str) -> str:
        """How a user stops the triggers that see this table's new rows."""
        return "drop the trigger for the time of the fill"

    def advance(self, tables: Collection[str]) -> None:  # noqa: B027
        """Move their sequences past their rows. No rollback undoes that, so it comes last."""


def identity_of(*paths: Path) -> set[Hashable]:
    return {(own.st_dev, own.st_ino) for own in (path.stat() for path in paths if path.exists())}


def totals_of(values: Values, column: str, summed: Sequence[str]) -> dict[Any, list[Any]]:
    found: dict[Any, list[Any]] = {}
    for value, *amounts in zip(values[column], *(values[name] for name in summed), strict=True):
        sums = zip(found.get(value, [0] * (1 + len(summed))), [1, *amounts], strict=True)
        found[value] = [before + (amount or 0) for before, amount in sums]
    return found


def _some(values: Values, chosen: Sequence[bool]) -> Values:
    return {name: list(compress(own, chosen)) for name, own in values.items()}


def columns_from(rows: Sequence[Sequence[Any]], names: Sequence[str]) -> Values:
    return dict(zip(names, zip(*rows, strict=True) if rows else [()] * len(names), strict=True))
