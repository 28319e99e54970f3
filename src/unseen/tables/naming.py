"""What the name of a column says of it, and of the table that it may refer to."""

import re

from unseen.tables.dataset import ForeignKey

_AN_ID = re.compile(r"(^|[\W_]|(?<=[a-z])(?=[A-Z]))(?i:id|key|fk|ref)$")
# The name of a column that gives a row's type. It may begin with the table's name, but with no
# other word, since a column such as blood_type is a fact about a person.
_A_TYPE = re.compile(r"(type|kind|dtype|discriminator|class)(id)?")
_A_ROLE = re.compile(
    r"uid|\w+by(id)?|(owner|author|poster|creator|assignee|assignedto|sender|recipient|reporter"
    r"|reviewer|editor|actor)id"
)
_OF_USERS = re.compile(r"(.*[._])?(users?|accounts?|people|persons?)")
_BY_ROLE = 1.5  # how well such a name points to a table: less than the table's own name does
_SHORTEST_ABBREVIATION = 3


def is_named_like_a_foreign_key(column: str) -> bool:
    return bool(_AN_ID.search(column)) and len(column) > len("ref")


def is_named_like_a_type(table: str, column: str) -> bool:
    stem = re.sub(r"^.*[._]|s$", "", table.casefold())
    return bool(_A_TYPE.fullmatch(letters(column).removeprefix(stem)))


def names_table(label: str, table: str) -> bool:
    """As Ticket, or App\\Models\\Ticket, does saas_tickets."""
    word = _stem(re.sub("_", "", re.split(r"\W+", label.casefold())[-1]))
    return bool(word) and word in map(_stem, _short_names(table))


def _short_names(table: str) -> list[str]:
    """Its letters, and those after a prefix such as that of its application."""
    names = [table.casefold(), re.split(r"[_.]", table.casefold(), maxsplit=1)[-1]]
    return list(map(letters, names))


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _stem(word: str) -> str:
    return re.sub("(ies|es|s|y|e)$", "", word)


def naming(foreign_key: ForeignKey, first: bool, one_to_one: bool) -> float:
    """From 2, for a column that is named for the parent, down to 1, for one named as its key."""
    column, key, parent = (
        re.sub(r"[\W_]", "", re.sub(r"^[a-z]{1,2}_", "", name.casefold()))
        for name in (foreign_key.columns[0], foreign_key.key[0], foreign_key.parent)
    )
    stem = _stem(parent)
    if foreign_key.child == foreign_key.parent:
        return int(not one_to_one and column.endswith(key)) * (1 + column.startswith("parent"))
    short, ending = _stem(_short_names(foreign_key.parent)[1]), f"(id|key|no|code|{re.escape(key)})"
    for named in (
        f"{re.escape(stem)}(ies|es|s|y|e)?{ending}?",
        f"{re.escape(short)}(ies|es|s|y|e)?{ending}",
    ):
        if re.fullmatch(f".*{named}", column) and (len(short) > 1 or named.endswith("?")):
            return 2
    word = letters(foreign_key.columns[0]).removesuffix("id")
    is_abbreviated = len(word) >= _SHORTEST_ABBREVIATION and short.startswith(word)
    if is_abbreviated and is_named_like_a_foreign_key(foreign_key.columns[0]):
        return _BY_ROLE
    is_role = _A_ROLE.fullmatch(letters(foreign_key.columns[0]))
    if is_role and _OF_USERS.fullmatch(foreign_key.parent.casefold()):
        return _BY_ROLE
    return int(column == key and first and not one_to_one and len(key) > 2)
