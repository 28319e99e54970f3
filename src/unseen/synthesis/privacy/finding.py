"""Which columns are personal or secret, from their values and their names.

A kind is the name of the Faker method that makes such values, or `blank`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from stdnum import luhn

from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.column import column_for
from unseen.tables.encoders.fields import Kind
from unseen.tables.encoders.layout import Layout
from unseen.tables.encoders.moments import Moment
from unseen.tables.table import MISSING, NULL, OPAQUE, letters_of

BLANK = "blank"
_TRIED = 300  # distinct cells
_MOSTLY, _SOME_NAMES = 0.8, 0.15
_FEWEST_NAMES = 4
_FINE_POSTCODE = 6  # characters, from which a postal code may stand for a single street
_GIVEN_NAME = re.compile(
    "adam|alan|alex|amanda|amy|andrew|ann|anna|anne|anthony|barbara|ben|brian|carlos|carol|"
    "charles|chris|christopher|daniel|david|elizabeth|emily|emma|eric|frank|gary|george|hans|"
    "helen|jack|james|jan|jane|jason|jean|jennifer|jessica|john|jose|joseph|juan|julia|karen|"
    "kevin|laura|linda|lisa|luis|marco|maria|marie|mark|martin|mary|matthew|michael|michelle|"
    "mohammed|nancy|patricia|patrick|paul|peter|pierre|rachel|rebecca|richard|robert|ryan|sam|"
    "sandra|sara|sarah|scott|sean|stephen|steven|susan|thomas|timothy|tom|william"
)
_PEOPLE = (
    "author|buyer|client|contact|customer|driver|employee|guest|holder|manager|member|owner|"
    "patient|people|person|recipient|sender|staff|student|user|full|display"
)
_BY_VALUE = {
    "email": r"[^@\s]+@[^@\s]+\.\w+",
    "iban": r"[A-Z]{2}\d\d ?[A-Z0-9 ]{11,34}",
    "ipv4": r"(\d{1,3}\.){3}\d{1,3}(/\d+)?",
    "ipv6": r"(?=.*(::|(:.*){7}))[0-9a-fA-F:]{3,39}(/\d+)?",
    "ssn": r"\d{3}-\d\d-\d{4}",
    "phone_number": r"\+\d[\d ()./-]{8,}|\(\d{3}\) ?\d{3}-\d{4}|\d{3}-\d{3}-\d{4}",
}
_BY_NAME = {  # the words of its name, and what its cells must be like
    "first_name": (r"(first|given|fore|middle) ?name|fname", r"\D+"),
    "last_name": (r"(last|sur|family|maiden) ?name|lname", r"\D+"),
    "user_name": (r"user ?name|login|nick ?name|screen name", r"\S*[^\W\d]\S*"),
    "phone_number": (r"(tele)?phone|mobile|fax|tel|cell", r"(.*\d){6}.*"),
    "street_address": (r"address\d?|addr|street|(address )?line ?\d", r"(?s).*[^\W\d].*"),
    "postcode": (r"post(al)? ?code|zip ?(code)?", rf"(\W*\w){{{_FINE_POSTCODE},}}"),
    "date_of_birth": (r"birth ?(day|date)?|dob|born", r".{8,}"),
    "coordinate": (r"lat(itude)?|lon(g|gitude)?|lng", r"-?\d+[.,]\d{4,}"),
    "ssn": (
        r"ssn|nino|passport|(social security|national|tax|vat|licen[cs]e|account|identity)"
        r" (id|no|number)",
        r"(.*\d){5}.*",
    ),
    "password": (
        r"pass(word|wd|code)?|pwd|secret|token|(api|access|session) ?(key|data)|hash|salt",
        r"\S{6,}",
    ),
    "text": (
        r"comments?|notes?|body|message|bio|remarks?|feedback|review|subject|description|text",
        r"(?s)\S+\s+\S.*",
    ),
}
_RANDOM = r"(?!\w+://|[0-9a-fA-F]{8}-)(?=.*\d)(?=.*[A-Za-z])(\S{24,}|[a-z]{2,6}_(?=.*[A-Z])[A-Za-z0-9]{12,})"


def kinds_in(table: str, columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
    found = {name: _kind_of(table, name, cells) for name, cells in columns.items()}
    for name in (name for name, kind in found.items() if kind not in (None, "date_of_birth")):
        found[name] = None if _are_moments(columns[name]) else found[name]
    # Surnames are too many to list, so the column beside the given names must say that it has them.
    for before, name in pairwise(columns):
        if found[before] == "first_name" and _words(name) in ("last", "family"):
            found[name] = found[name] or "last_name"
    people = [columns[name] for name, kind in found.items() if kind in ("name", "last_name")]
    for name in (name for name, kind in found.items() if not kind):
        if any(_spells(columns[name], names) for names in people):
            found[name] = "user_name"
    return {name: kind for name, kind in found.items() if kind}


def is_filled(cell: str) -> bool:
    return bool(cell.strip()) and cell[0] != OPAQUE and cell not in ("NULL", "NA", "N/A", "\\N")


def _kind_of(table: str, name: str, column: Sequence[str]) -> str | None:
    distinct, words = list(dict.fromkeys(column)), _words(name.rpartition(".")[2])
    cells = list(filter(is_filled, distinct))[:_TRIED]

    def share(test: Callable[[str], object]) -> float:
        return sum(1 for cell in cells if test(cell)) / len(cells)

    def is_like(pattern: str) -> bool:
        return share(re.compile(pattern).fullmatch) >= _MOSTLY

    if not cells:
        is_picture = re.search("photo|picture|avatar|portrait", words)
        return BLANK if is_picture and {*distinct} - {NULL, MISSING, ""} else None
    if kind := next((kind for kind, pattern in _BY_VALUE.items() if is_like(pattern)), None):
        return kind
    if (
        is_like(r"[2-6][\d -]{12,22}")
        and share(lambda cell: luhn.is_valid(re.sub("[ -]", "", cell))) == 1
    ):
        return "credit_card_number"
    is_varied = len(cells) >= min(_TRIED, len(column) / 5)
    for kind, (named, pattern) in _BY_NAME.items():
        is_free = kind != "text" or is_varied
        if (
            re.search(rf"(^| )({named})( \d| no| number| hash| digest)?$", words)
            and is_free
            and is_like(pattern)
        ):
            return kind
    if is_like(r"[^\W\d][^\s\d]*( [^\s\d]+){1,3}"):
        of_people = re.search(
            rf"({_PEOPLE})s?( name)?$", f"{_words(table)} name" if words == "name" else words
        )
        known = share(lambda cell: _GIVEN_NAME.fullmatch(cell.split()[0].casefold()))
        if (of_people and (is_varied or known)) or known >= _SOME_NAMES:
            return "name"
    known = share(lambda cell: _GIVEN_NAME.fullmatch(cell.casefold()))
    if known >= max(_SOME_NAMES, _FEWEST_NAMES / len(cells)):
        return "first_name"
    if is_varied and is_like(_RANDOM) and not is_like(r".*(/.*\.\w+|[a-z]{4,}[-_ ][a-z]{4,}.*)"):
        return "password"
    return "text" if is_varied and is_like(r"(?s)(\S+\s+){9}.*") else None


def _are_moments(column: Sequence[str]) -> bool:
    """Whether they are dates or timestamps, whose mix of digits and letters is no secret."""
    cells = list(filter(is_filled, dict.fromkeys(column)))[:_TRIED]

    def is_moment(layout: Layout) -> bool:
        [first, *others] = [piece for piece in layout.pieces if piece.fields] or [layout.pieces[0]]
        if not isinstance(first, Moment) or not first.reading.dated:
            return False
        # A fraction or a zone may follow a time. After a bare date, digits may make it an id.
        has_time = first.field.kind is Kind.SECOND
        return not others or (
            has_time and len(others) <= 2 and not any(isinstance(piece, Code) for piece in others)
        )

    layouts = column_for("", 0, cells, 0).layouts.values()
    return bool(layouts) and not any(map(str.isdigit, cells)) and all(map(is_moment, layouts))


def _spells(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether each cell holds its row's name in some format, as ann-lee holds Ann Lee."""
    pairs = [pair for pair in zip(cells[:_TRIED], names, strict=False) if all(map(is_filled, pair))]
    letters = (map(letters_of, pair) for pair in pairs)
    holding = sum(bool(name) and name in cell for cell, name in letters)
    return holding >= max(_FEWEST_NAMES, _MOSTLY * len(pairs))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
