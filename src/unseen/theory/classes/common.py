"""`common`, the built-in catalogue of everyday formats."""

from functools import cache

from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.dates import YEAR, date_pattern, time_pattern

_NATURAL = r"(?:0|[1-9]\d*)"
_INTEGER = r"(?:0|-?[1-9]\d*)"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_PORT = r"(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])"
_HEX = "[0-9a-fA-F]"
_LABEL_END = "(?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_TOP_LABEL = "(?:[A-Za-z]{2,63}|(?:xn|XN)--[A-Za-z0-9-]{0,58}[A-Za-z0-9])"
_DOMAIN = rf"(?:[A-Za-z0-9]{_LABEL_END}\.)+{_TOP_LABEL}"
_MAIL_WORD = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_RELEASE = rf"(?:{_NATURAL}|\d*[A-Za-z-][0-9A-Za-z-]*)"
_VERSION = (
    rf"{_NATURAL}(?:\.{_NATURAL}){{2}}(?:-{_RELEASE}(?:\.{_RELEASE})*)?"
    r"(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?"
)
_BASE64 = "[A-Za-z0-9+/]"
# The 27 days that have ended in a leap second. A 60th second on any other day would be invalid.
_LEAP_DAYS = (
    "(?:(?:19(?:72|8[1235]|9[2347])|201[25])-06-30"
    "|(?:19(?:7[2-9]|8[79]|9[058])|20(?:0[58]|16))-12-31)"
)

# One spelling each, so that `common` alone keeps to the spelling of the examples.
_DATES = {
    "date YYYY-MM-DD": "%Y-%m-%d",
    "date YYYYMMDD": "%Y%m%d",
    "date YYYY/MM/DD": "%Y/%m/%d",
    "date DD.MM.YYYY": r"%d\.%m\.%Y",
    "date D.M.YYYY": r"%-d\.%-m\.%Y",
    "date DD/MM/YYYY": "%d/%m/%Y",
    "date D/M/YYYY": "%-d/%-m/%Y",
    "date MM/DD/YYYY": "%m/%d/%Y",
    "date M/D/YYYY": "%-m/%-d/%Y",
    "date D Mon YYYY": "%-d %b %Y",
    "date D Month YYYY": "%-d %B %Y",
    "date Mon D, YYYY": "%b %-d, %Y",
    "date Month D, YYYY": "%B %-d, %Y",
}
# These take every other spelling, with or without a time. `shapes` then keeps to the one in use.
_ORDERS = {
    "date, year first": ["%Y[-/.]%~m[-/.]%~d", "%Y[- ]%~b[- ]%~d"],
    "date, day first": [r"%~d(?:[-/]|\. ?)%~m(?:[-/]|\. ?)%Y", r"%~d(?:[-/]|\.? ?)%~b[-/.,]? ?%Y"],
    "date, month first": ["%~m[-/.]%~d[-/.]%Y", r"%~b\.?[- ]%~d,?[- ]%Y"],
    "date, day first, short year": ["%~d[-/.]%~m[-/.]%y", "%~d[- ]%~b[- ]%y"],
    "date, month first, short year": ["%~m[-/.]%~d[-/.]%y"],
}


def common_formats(*, alphabet: str | None = None, budget: int = DEFAULT_BUDGET) -> Catalogue[str]:
    """The catalogue of everyday formats. Iterate over it for their names.

    Dates are Gregorian, from year 1 to 9999, with English month names. These formats depart from
    their standards on purpose:

    - Domain names (RFC 1123) leave out one label alone, a final dot, and Unicode that is not
      punycode. The total of 253 characters is not checked.
    - E-mail addresses (RFC 5321) leave out quoted names, address literals and non-ASCII. The totals
      of 64 and 254 characters are not checked.
    - URLs (RFC 3986) are http or https in small letters, with a name or an address as the host, and
      no port that is 0 or empty.
    - IPv4, IPv6 and MAC addresses leave out leading zeros, zones such as %eth0, and the dotted MAC.
    - Timestamps (RFC 3339) leave out a small t or z, more than 9 decimals, and a leap second
      outside UTC or after 2016. Other times have no leap seconds and no 24:00.
    - E.164 numbers have at least 7 digits. That the country code is assigned is not checked.
    - Digests and ULIDs do not mix letter cases.
    - Base64 must have padding, since any word could be base64 without it.

    >>> common_formats().candidates(["10.0.0.1"])
    ['IPv4']
    """
    return Catalogue(common_patterns(), alphabet=alphabet, budget=budget)


@cache
def common_patterns() -> dict[str, str]:
    return _identifiers() | _numbers() | _dates_and_times()


def _identifiers() -> dict[str, str]:
    digests = {"hex, 24 digits": 24, "MD5": 32, "SHA-1": 40, "SHA-256": 64, "SHA-512": 128}
    return {
        "UUID": f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}",
        **{
            f"UUID version {version}": f"{_HEX}{{8}}-{_HEX}{{4}}-{version}{_HEX}{{3}}-"
            f"[89abAB]{_HEX}{{3}}-{_HEX}{{12}}"
            for version in (4, 7)
        },
        "ULID": "[0-7](?:[0-9A-HJKMNP-TV-Z]{25}|[0-9a-hjkmnp-tv-z]{25})",
        **{name: f"[0-9a-f]{{{n}}}|[0-9A-F]{{{n}}}" for name, n in digests.items()},
        "hex colour": f"#(?:{_HEX}{{3,4}}|{_HEX}{{6}}|{_HEX}{{8}})",
        "base64 with padding": f"(?:{_BASE64}{{4}})*{_BASE64}"
        f"(?:[AQgw]=|{_BASE64}[AEIMQUYcgkosw048])=",
        "IPv4": _IPV4,
        "IPv4 with prefix": rf"{_IPV4}/(?:3[0-2]|[12]?\d)",
        "IPv4 with port": f"{_IPV4}:{_PORT}",
        "IPv6": _ipv6(),
        "MAC address": "|".join(f"{_HEX}{{2}}(?:{mark}{_HEX}{{2}}){{5}}" for mark in ":-"),
        "domain name": _DOMAIN,
        "e-mail address": rf"{_MAIL_WORD}(?:\.{_MAIL_WORD})*@{_DOMAIN}",
        "URL": _url(),
        "semantic version": _VERSION,
        "semantic version with v": f"v{_VERSION}",
        "E.164 phone number": r"\+[1-9]\d{6,14}",
    }


def _ipv6() -> str:
    group = f"{_HEX}{{1,4}}"

    def up_to(count: int) -> str:
        return f"(?:{group}(?::{group}){{0,{count - 1}}})?" if count else ""

    def exactly(count: int) -> str:
        return f"{group}(?::{group}){{{count - 1}}}" if count else ""

    plain = [exactly(8), *(f"{exactly(left)}::{up_to(7 - left)}" for left in range(8))]
    # An IPv4 address may stand for the last two groups.
    heads = [f"{exactly(6)}:", *(f"{exactly(n)}::(?:{group}:){{0,{5 - n}}}" for n in range(6))]
    return "|".join([*plain, f"(?:{'|'.join(heads)}){_IPV4}"])


def _url() -> str:
    """RFC 3986 for http and https, with a host that is an address or a well-formed name."""

    def run(marks: str) -> str:
        return rf"(?:[\w.~!$&'()*+,;={marks}-]|%{_HEX}{{2}})*"

    host = rf"(?:{_DOMAIN}|[A-Za-z]{_LABEL_END}|{_IPV4}|\[(?:{_ipv6()})\])"
    rest = run(":@/?")
    return f"https?://(?:{run(':')}@)?{host}(?::{_PORT})?(?:[/?]{rest})?(?:#{rest})?"


def _numbers() -> dict[str, str]:
    return {
        "natural number": _NATURAL,
        "integer": _INTEGER,
        "decimal number": rf"-?{_NATURAL}\.\d+",
        "decimal number with comma": rf"-?{_NATURAL},\d+",
        "number": rf"-?(?:{_NATURAL}|[1-9]\d{{0,2}}(?:,\d{{3}})+)(?:\.\d+)?",
        "percentage": r"(?:100(?:\.0+)?|[1-9]?\d(?:\.\d+)?)%",
    }


def _dates_and_times() -> dict[str, str]:
    zone = time_pattern("(?:Z|[+-]%H:%M)")
    clock = time_pattern(r"%H:%M:%S(?:\.\d{1,9})?")
    twelve = time_pattern("%~I:%M(?::%S)? ?(?:[AP]M|[ap]m)")
    any_clock = time_pattern(r"%~H:%M(?::%S(?:[.,]\d{1,9})?)?")
    any_zone = time_pattern("(?: ?(?:Z|UTC|GMT|[+-]%H(?::?%M)?))?")
    any_time = f"(?:(?:[T:_]|,? | at )(?:{any_clock}|{twelve}){any_zone})?"
    leap = r"23:59:60(?:\.\d{1,9})?(?:Z|\+00:00)"
    return {
        **{name: date_pattern(spelling) for name, spelling in _DATES.items()},
        **{
            name: f"(?:{'|'.join(map(date_pattern, spellings))}){any_time}"
            for name, spellings in _ORDERS.items()
        },
        "month YYYY-MM": f"{YEAR}-(?:0[1-9]|1[0-2])",
        "month MM/YY": r"(?:0[1-9]|1[0-2])/\d\d",
        "time HH:MM": time_pattern("%H:%M"),
        "time HH:MM:SS": time_pattern("%H:%M:%S"),
        "time, 24-hour": any_clock + any_zone,
        "time, 12-hour": twelve,
        "timestamp, ISO 8601": f"{date_pattern('%Y-%m-%d')}T{clock}{zone}?|{_LEAP_DAYS}T{leap}",
        "timestamp, SQL": f"{date_pattern('%Y-%m-%d')} {clock}{zone}?|{_LEAP_DAYS} {leap}",
        "timestamp, compact": date_pattern("%Y%m%d") + time_pattern("[T_-]?%H%M%SZ?"),
    }
