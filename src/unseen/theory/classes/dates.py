"""Patterns for real dates and times, from their spelling in `strftime` codes."""

import re

YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"

_MONTHS = "January February March April May June July August September October November December"
_LEAP_PAIR = "(?:0[48]|[2468][048]|[13579][26])"
_YEARS = {
    "Y": (YEAR, rf"(?:\d\d{_LEAP_PAIR}|{_LEAP_PAIR}00)"),
    "y": (r"\d\d", f"(?:00|{_LEAP_PAIR})"),
}
_PADDING = {"": "0", "-": "", "~": "0?"}
_RANGES = {"H": (0, 23), "I": (1, 12), "M": (0, 59), "S": (0, 59)}
_CODE = re.compile(r"%([-~]?)(\w)")

# Each of these is years, months and days that all go together.
_CALENDAR = (
    (False, range(1, 13), (1, 28)),
    (False, (1, *range(3, 13)), (29, 30)),
    (False, (1, 3, 5, 7, 8, 10, 12), (31, 31)),
    (True, (2,), (29, 29)),
)


def date_pattern(spelling: str) -> str:
    r"""Codes stand in a pattern: `%d` is padded, `%-d` is not, and `%~d` is either.

    `%b` and `%B` are English names of months, and `%~b` is either of them in any letter case.

    >>> pattern = date_pattern(r"%-d\.%m\.%Y")
    >>> [bool(re.fullmatch(pattern, day)) for day in ("29.02.2000", "29.02.1900", "01.03.2000")]
    [True, False, False]
    """

    def part(leap: bool, months: tuple[int, ...] | range, days: tuple[int, int]) -> str:
        def field(code: re.Match[str]) -> str:
            flag, letter = code.groups()
            if letter in _YEARS:
                return _YEARS[letter][leap]
            if letter == "d":
                return _numbers(range(days[0], days[1] + 1), flag)
            return _numbers(months, flag) if letter == "m" else _names(months, letter, flag)

        return _CODE.sub(field, spelling)

    return f"(?:{'|'.join(part(*row) for row in _CALENDAR)})"


def time_pattern(spelling: str) -> str:
    def field(code: re.Match[str]) -> str:
        low, high = _RANGES[code[2]]
        return _numbers(range(low, high + 1), code[1])

    return _CODE.sub(field, spelling)


def _numbers(numbers: tuple[int, ...] | range, flag: str) -> str:
    units: dict[int, str] = {}
    for ten, unit in (divmod(number, 10) for number in numbers):
        units[ten] = units.get(ten, "") + str(unit)
    options = (f"{ten or _PADDING[flag]}[{digits}]" for ten, digits in units.items())
    return f"(?:{'|'.join(options)})".replace("[0123456789]", r"\d").replace("123456789", "1-9")


def _names(months: tuple[int, ...] | range, letter: str, flag: str) -> str:
    names = [_MONTHS.split()[month - 1] for month in months]
    if flag == "~":
        rests = {name: "t|tember" if name == "September" else name[3:] for name in names}
        return f"(?i:{'|'.join(f'{name[:3]}(?:{rest})?' for name, rest in rests.items())})"
    return f"(?:{'|'.join(name if letter == 'B' else name[:3] for name in names)})"
