"""From SQL to a tree. Whatever is outside the subset raises `Unsupported`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from unseen.expressions.functions import ALIASES, BINDING, FUNCTIONS
from unseen.expressions.tree import (
    AGGREGATES,
    AcrossRows,
    Aggregate,
    Call,
    Column,
    Constant,
    Expr,
    Lookup,
    Parent,
    Previous,
    call,
    joined,
    substituted,
)
from unseen.expressions.values import Unsupported

_KEYWORDS = """
    and as between case cast collate current_date current_time current_timestamp distinct else end
    escape exists false from glob in is isnull like match not notnull null or regexp select then
    true when
"""
KEYWORDS = frozenset(_KEYWORDS.split())
_TOKEN = re.compile(
    r"""\s+ | --.* | /\*[\s\S]*?(?:\*/|$)
    | (?P<number> (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w$]) )
    | (?P<text> '(?:[^']|'')*' )
    | (?P<quoted> "(?:[^"]|"")*" | `(?:[^`]|``)*` | \[[^]]*] )
    | (?P<word> [A-Za-z_\x80-\U0010ffff][\w$\x80-\U0010ffff]* )
    | (?P<sign> <> | <= | >= | == | != | \|\| | :: | << | >> | [\s\S] )""",
    re.VERBOSE | re.ASCII,
)
_CONSTANTS = {"null": None, "true": 1, "false": 0}
_VARYING = {"now", "localtime", "utc", "subsec", "subsecond"}  # as arguments of a date function
_DATE_FUNCTIONS = {"date", "time", "datetime", "strftime", "julianday", "unixepoch"}
_DEEPEST = 120


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def unquoted(self) -> str:
        mark = self.text[0]
        return self.text[1:-1] if mark == "[" else self.text[1:-1].replace(2 * mark, mark)

    @property
    def name(self) -> str:
        return self.unquoted if self.kind == "quoted" else self.text


def tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            yield Token(match.lastgroup, match[0], match.start())


def parse(text: str, postgres: bool = False) -> Expr:
    """With `postgres`, it also takes the casts that PostgreSQL prints, such as `x::numeric`.

    >>> parse("a + 1")
    Call(name='+', arguments=(Column(name='a'), Constant(value=1)))
    """
    parser = _Parser(text, postgres)
    expr = parser.expression()
    parser.expect("")
    return expr


def template(text: str, **parts: Any) -> Expr:
    """The SQL with each name replaced: by an expression, a number, or whatever it refers to."""
    return substituted(_parsed(text), lambda name: as_expr(parts[name]))


def as_expr(part: Any) -> Expr:
    if isinstance(part, Column | Constant | Call | Lookup | AcrossRows):
        return part
    if isinstance(part, float) and not (part.is_integer() and abs(part) < 1e15):
        return Constant(float(part))
    if isinstance(part, int | float):
        return Constant(int(part))
    return Constant(part) if isinstance(part, str) else Column(part)


_parsed = lru_cache(maxsize=1024)(parse)


class _Parser:
    def __init__(self, text: str, postgres: bool) -> None:
        self._tokens, self._at = [*tokens(text), Token("end", "", len(text))], 0
        self._postgres, self._depth = postgres, 0

    def expression(self, tighter_than: int = 0) -> Expr:
        depth = self._depth
        self._go_deeper()
        left = self._operand()
        while BINDING.get(name := self._operator(), 0) > tighter_than:
            if name not in ("and", "or"):  # which are flat
                self._go_deeper()
            left = self._operation(left, name)
        self._depth = depth
        return left

    def expect(self, word: str) -> None:
        if not self._take(word):
            raise Unsupported(f"it cannot be read at {self._peek() or 'its end'}")

    def _go_deeper(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Unsupported("it is nested too deeply")

    def _peek(self, ahead: int = 0) -> str:
        token = self._tokens[min(self._at + ahead, len(self._tokens) - 1)]
        return token.text.lower() if token.kind == "word" else token.text

    def _take(self, word: str) -> bool:
        self._at += (found := self._peek() == word)
        return found

    def _operator(self) -> str:
        """The one that comes next, without any NOT in front of it."""
        negated = self._peek() == "not"
        word = self._peek(negated)
        if word in ("isnull", "notnull") or (negated and word == "null"):
            return "is"
        if word == "not" or (negated and word not in ("between", "in", "like", "glob")):
            return ""
        return ALIASES.get(word, word)

    def _operation(self, left: Expr, name: str) -> Expr:
        negated, word = self._take("not"), self._peek()
        self._at += 1
        if word in ("isnull", "notnull", "null"):
            return call("is" if word == "isnull" else "is not", left, Constant(None))
        if name == "is":
            name = "is not" if self._take("not") else name
            if self._peek() in ("true", "false"):  # x IS TRUE is no comparison with 1
                raise Unsupported("it has IS TRUE or IS FALSE")
        if name == "in":
            self.expect("(")
            others = self._arguments()
        else:
            others = [self.expression(BINDING[name])]
        if name == "between":
            self.expect("and")
            others.append(self.expression(BINDING[name]))
        if name in ("and", "or"):
            return joined(name, [left, *others])
        return call("not", call(name, left, *others)) if negated else call(name, left, *others)

    def _operand(self) -> Expr:
        if self._take("not"):
            return call("not", self.expression(BINDING["not"]))
        if self._take("-"):
            inner = self.expression(BINDING["negative of"])
            if isinstance(inner, Constant) and isinstance(inner.value, int | float):
                return Constant(-inner.value)
            return call("negative of", inner)
        operand = self._primary()
        while self._postgres and self._take("::"):
            operand = self._cast(operand)
        return operand

    def _primary(self) -> Expr:
        token, word = self._tokens[self._at], self._peek()
        self._at += token.kind != "end"
        if token.kind == "number":
            return Constant(_number(word))
        if token.kind == "text":
            return Constant(token.unquoted)
        if token.kind == "quoted":
            return self._name(token)
        if word in _CONSTANTS:
            return Constant(_CONSTANTS[word])
        if word == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if word == "case":
            return self._case()
        if word == "cast" and self._take("("):
            inner = self.expression()
            self.expect("as")
            inner = self._cast(inner)
            self.expect(")")
            return inner
        if token.kind != "word" or (word in KEYWORDS and word != "end"):
            raise Unsupported(f"it cannot be read at {token.text or 'its end'}")
        return self._function(word) if self._take("(") else self._name(token)

    def _name(self, token: Token) -> Expr:
        """That of a column, perhaps after those of some tables."""
        names = [token.name]
        while self._peek() == "." and self._tokens[self._at + 1].kind in ("word", "quoted"):
            names.append(self._tokens[self._at + 1].name)
            self._at += 2
        return Parent(tuple(names[:-1]), names[-1]) if len(names) > 1 else Column(names[0])

    def _aggregate(self, function: str, term: Expr | None) -> Aggregate:
        if not self._take("filter"):
            return Aggregate(function, term)
        self.expect("(")
        self.expect("where")
        condition = self.expression()
        self.expect(")")
        return Aggregate(function, term, condition)

    def _function(self, word: str) -> Expr:
        name = ALIASES.get(word, word)
        if name == "count" and self._take("*"):
            self.expect(")")
            return self._aggregate(name, None)
        match name, arguments := self._arguments():
            case "previous", [Column(column)]:
                return Previous(column)
            case _, [term] if name in AGGREGATES:
                return self._aggregate(name, term)
        if name not in FUNCTIONS:
            raise Unsupported(f"it has the function {word}")
        fewest, most = FUNCTIONS[name].arity
        if not fewest <= len(arguments) <= most:
            raise Unsupported(f"{word} has the wrong number of arguments")
        texts = {
            str(argument.value).lower() for argument in arguments if isinstance(argument, Constant)
        }
        if name in _DATE_FUNCTIONS and texts & _VARYING:
            raise Unsupported("it depends on the clock")
        return call(name, *arguments)

    def _arguments(self) -> list[Expr]:
        arguments = [self.expression()]
        while self._take(","):
            arguments.append(self.expression())
        self.expect(")")
        return arguments

    def _case(self) -> Expr:
        parts = [] if self._peek() == "when" else [self.expression()]
        name = "case of" if parts else "case"
        self.expect("when")
        while True:
            parts.append(self.expression())
            self.expect("then")
            parts.append(self.expression())
            if not self._take("when"):
                break
        if self._take("else"):
            parts.append(self.expression())
        self.expect("end")
        return call(name, *parts)

    def _cast(self, operand: Expr) -> Expr:
        """SQLite goes by what the name of the type contains."""
        name = ""
        while self._tokens[self._at].kind == "word" and self._peek() not in KEYWORDS:
            name += self._peek()
            self._at += 1
        real = "real|floa|doub|numeric" if self._postgres else "real|floa|doub"
        for kind, pattern in {"integer": "int", "text": "char|clob|text", "real": real}.items():
            if re.search(pattern, name):
                return call(f"cast as {kind}", operand)
        raise Unsupported(f"it casts to {name}")


def _number(text: str) -> int | float:
    if not text.isdigit():
        return float(text)
    if len(text) > 15:
        raise Unsupported("a whole number has more digits than a float")
    return int(text)
