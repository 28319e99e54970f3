"""Users' text and large numbers, as they appear in messages."""

import math
from collections.abc import Mapping, Sequence
from decimal import MAX_EMAX, MAX_PREC, Decimal, localcontext


def visible(text: str) -> str:
    """The text as typed, except that what a terminal would hide or obey is escaped."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shortened(text: str, width: int = 80) -> str:
    return visible(text if len(text) <= width else text[: width - 3] + "...")


def quoted(item: object, *width: int) -> str:
    """Unlike `repr`, this leaves a pattern's backslashes single."""
    if isinstance(item, str):
        return f"'{shortened(item, *width)}'"
    return shortened(digits(item) if type(item) is int else repr(item))


def listed(names: Sequence[str], most: int = 5) -> str:
    """
    >>> listed(["a", "b", "c", "d"], most=2)
    "'a', 'b' and 2 more"
    """
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def listed_plainly(texts: Sequence[str], last: str = "and", width: int = 40) -> str:
    """
    >>> listed_plainly(["S", "M", "XL"], "or")
    'S, M or XL'
    """
    shown = [shortened(text.removeprefix("\0"), width) for text in texts]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]])) or "nothing"


def digits(size: int | float) -> str:
    """The exact size. `str` refuses an integer past 4,300 digits."""
    if size == math.inf:
        return "infinite"
    with localcontext(prec=MAX_PREC, Emax=MAX_EMAX):
        return str(_decimal(int(size)))


def _decimal(number: int) -> Decimal:
    """By halves, since converting in one piece takes quadratic time."""
    half = number.bit_length() // 2
    if half < 2048:
        return Decimal(number)
    return _decimal(number >> half) * Decimal(2) ** half + _decimal(number & (1 << half) - 1)


def rounded(number: int | float) -> str:
    """
    >>> rounded(10**7), rounded(2**256)
    ('10,000,000', 'about 1.16e77')
    """
    if number == math.inf:
        return "infinitely many"
    if number < 10**15:
        return f"{number:,}"
    exponent, fraction = divmod(math.log10(number), 1)
    mantissa, _, carry = f"{10**fraction:.2e}".partition("e")
    return f"about {mantissa}e{int(exponent) + int(carry)}"


def counted(number: int | float, noun: str) -> str:
    return f"{rounded(number)} {noun}{'' if number == 1 else 's'}"


def cell(item: object) -> str:
    """Without quotes, unless the text could not be made out that way."""
    text = quoted(item)
    bare = isinstance(item, str) and item and item == item.strip(" '")
    return text[1:-1] if bare else text


def sections(lines: Mapping[str, Sequence[str]]) -> str:
    """Each title that has lines, with those indented below it."""
    return "\n".join(
        line
        for title, own in lines.items()
        if own
        for line in [title, *(f"  {visible(line)}" for line in own)]
    )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    from rich.cells import cell_len  # imported late, since most commands print no table

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
