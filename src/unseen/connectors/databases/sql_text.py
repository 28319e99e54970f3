"""The little that is read of a statement's text."""

import re

TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--.*|/\*[\s\S]*?\*/|[(),;]|\w+""")


def items_in(statement: str) -> tuple[list[str], str]:
    """The items in its first brackets, and what follows them."""
    items, depth, start = [], 0, 0
    for token in TOKEN.finditer(statement):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if (token[0], depth) in ((",", 1), (")", 0)):
            items.append(statement[start : token.start()])
        if (token[0], depth) in ((",", 1), ("(", 1), (")", 0)):
            start = token.end()
        if (token[0], depth) == (")", 0):
            break
    return items, statement[start:].strip()
