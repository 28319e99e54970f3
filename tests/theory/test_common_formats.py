"""Each format of `common` against the standard library's parser, or a plain rule without one."""

import base64
import datetime
import decimal
import email.headerregistry
import hashlib
import ipaddress
import re
import string
import uuid
from random import Random
from urllib.parse import urlsplit

import pytest
from support import take

from unseen import Regular, common_formats

FORMATS = common_formats()


def spell(moment, spelling):
    """`strftime`, with codes that not every platform has."""
    for code, text in ("%-d", moment.day), ("%-m", moment.month), ("%Y", f"{moment.year:04}"):
        spelling = spelling.replace(code, str(text))
    return moment.strftime(spelling)


def spelled_as(spelling):
    return lambda text: spell(parsed(text, spelling.replace("%-", "%")), spelling) == text


def parsed(text, spelling):
    return datetime.datetime.strptime(text, spelling)


def in_order(*spellings):
    """Whether the leading words are a date in one of these orders, however they are set apart."""

    def holds(text):
        words = re.findall(r"\d+|[a-z]+", re.sub("sept(?!e)", "sep", text.lower()))[:3]
        return any(passes(lambda day, s=s: parsed(day, s), " ".join(words)) for s in spellings)

    return holds


def passes(judge, text):
    try:
        return judge(text) is not False
    except (ValueError, ArithmeticError, IndexError, email.errors.MessageError):
        return False


def digest(length):
    return lambda text: (
        len(text) == length
        and text
        in (
            bytes.fromhex(text).hex(),
            bytes.fromhex(text).hex().upper(),
        )
    )


def uuid_of(version):
    return lambda text: (
        str(uuid.UUID(text)) == text.lower()
        and version
        in (
            None,
            uuid.UUID(text).version,
        )
    )


def number(text):
    return str(int(text)) == text


def semantic_version(text):
    rest, plus, build = text.partition("+")
    core, dash, release = rest.partition("-")
    words = (release.split(".") if dash else []) + (build.split(".") if plus else [])
    numbers = core.split(".") + [word for word in release.split(".") if word.isdigit()]
    plain = all(word.replace("-", "a").isalnum() for word in words)
    return core.count(".") == 2 and plain and all(n.isdigit() and number(n) for n in numbers)


def domain(text):
    labels = text.split(".")
    top = labels[-1].isalpha() or labels[-1].lower().startswith("xn--")
    return all(map(label, labels)) and len(labels) > 1 and top and len(labels[-1]) > 1


def label(text):
    return text.replace("-", "").isalnum() and text == text.strip("-") and len(text) < 64


def url(text):
    parts = urlsplit(text)
    host = domain(parts.hostname) or label(parts.hostname) or ipaddress.ip_address(parts.hostname)
    return bool(host) and parts.port != 0 and "#" not in parts.fragment


def address(text):
    mailbox = email.headerregistry.Address(addr_spec=text)
    return mailbox.addr_spec == text and domain(mailbox.domain)


def with_port(text):
    host, _, port = text.partition(":")
    return ipaddress.IPv4Address(host) and number(port) and 0 < int(port) < 2**16


def mac(text):
    return (
        len(text) == 17
        and set(text[2::3]) in ({":"}, {"-"})
        and all(char in string.hexdigits for char in text[::3] + text[1::3])
    )


def iso(separator):
    return lambda text: text[10] == separator and datetime.datetime.fromisoformat(text)


DATES = {
    "date YYYY-MM-DD": "%Y-%m-%d",
    "date YYYYMMDD": "%Y%m%d",
    "date YYYY/MM/DD": "%Y/%m/%d",
    "date DD.MM.YYYY": "%d.%m.%Y",
    "date D.M.YYYY": "%-d.%-m.%Y",
    "date DD/MM/YYYY": "%d/%m/%Y",
    "date D/M/YYYY": "%-d/%-m/%Y",
    "date MM/DD/YYYY": "%m/%d/%Y",
    "date M/D/YYYY": "%-m/%-d/%Y",
    "date D Mon YYYY": "%-d %b %Y",
    "date D Month YYYY": "%-d %B %Y",
    "date Mon D, YYYY": "%b %-d, %Y",
    "date Month D, YYYY": "%B %-d, %Y",
    "month YYYY-MM": "%Y-%m",
    "month MM/YY": "%m/%y",
    "time HH:MM": "%H:%M",
    "time HH:MM:SS": "%H:%M:%S",
}
HASHES = {"MD5": "md5", "SHA-1": "sha1", "SHA-256": "sha256", "SHA-512": "sha512"}
LEAP_DAY = datetime.datetime(2024, 2, 29, 23, 59, 9)

# These judges decide exactly the format, so they must also agree on near misses.
EXACT = {
    **{name: (spelled_as(codes), spell(LEAP_DAY, codes)) for name, codes in DATES.items()},
    **{
        name: (digest(len(hashlib.new(kind).hexdigest())), hashlib.new(kind).hexdigest())
        for name, kind in HASHES.items()
    },
    "hex, 24 digits": (digest(24), "507f1f77bcf86cd799439011"),
    "UUID": (uuid_of(None), str(uuid.NAMESPACE_URL)),
    "UUID version 4": (uuid_of(4), "0f8fad5b-d9cb-469f-a165-70867728950e"),
    "UUID version 7": (uuid_of(7), "018f3c5b-d9cb-769f-a165-70867728950e"),
    "IPv4": (ipaddress.IPv4Address, "192.168.0.255"),
    "IPv4 with port": (with_port, "10.0.0.1:65535"),
    "IPv6": (ipaddress.IPv6Address, "2001:db8::ff00:42:8329"),
    "MAC address": (mac, "00:1A:2b:3c:4d:5e"),
    "domain name": (domain, "a-b.example.org"),
    "e-mail address": (address, "first.last+tag@example.org"),
    "semantic version": (semantic_version, "1.20.0-rc.1+build.05"),
    "semantic version with v": (lambda t: t[0] == "v" and semantic_version(t[1:]), "v0.1.2"),
    "natural number": (lambda text: number(text) and int(text) >= 0, "1070"),
    "integer": (number, "-1070"),
    "base64 with padding": (
        lambda text: text[-1] == "=" and base64.b64encode(base64.b64decode(text)).decode() == text,
        "dW5zZWVuIQ==",
    ),
}
# These accept more than the format, so they judge only its members.
LENIENT = {
    "ULID": (lambda text: len(text) == 26 and text < "8" and not set(text) & set("ILOUilou"),
             "01ARZ3NDEKTSV4RRFFQ69G5FAV"),
    "hex colour": (lambda text: len(text) in (4, 5, 7, 9) and int(text[1:], 16) >= 0, "#1e90FF"),
    "IPv4 with prefix": (ipaddress.IPv4Interface, "10.1.0.0/16"),
    "URL": (url, "https://example.org:8080/a%20b?c=d#e"),
    "E.164 phone number": (lambda text: number(text[1:]) and len(text) <= 16, "+442079460958"),
    "decimal number": (decimal.Decimal, "-0.50"),
    "decimal number with comma": (lambda text: decimal.Decimal(text.replace(",", ".")), "12,50"),
    "number": (lambda text: decimal.Decimal(text.replace(",", "")), "1,234,567.80"),
    "percentage": (lambda text: 0 <= decimal.Decimal(text[:-1]) <= 100, "99.5%"),
    "date, year first": (in_order("%Y %m %d", "%Y %b %d", "%Y %B %d"), "2024.2.29 9:05 PM"),
    "date, day first": (in_order("%d %m %Y", "%d %b %Y", "%d %B %Y"), "29/Feb/2024:21:05:00 +0100"),
    "date, month first": (in_order("%m %d %Y", "%b %d %Y", "%B %d %Y"), "Sept. 3, 2024 at 9:05pm"),
    "date, day first, short year": (in_order("%d %m %y", "%d %b %y", "%d %B %y"), "29-FEB-24"),
    "date, month first, short year": (in_order("%m %d %y"), "2/29/00 23:59"),
    "time, 24-hour": (lambda t: parsed(re.match(r"\d+:\d\d", t)[0], "%H:%M"), "9:05:01.5 UTC"),
    "time, 12-hour": (lambda t: parsed(re.match(r"\d+:\d\d", t)[0], "%I:%M"), "12:05 AM"),
    "timestamp, ISO 8601": (iso("T"), "2024-02-29T23:59:09.250+05:30"),
    "timestamp, SQL": (iso(" "), "2024-02-29 23:59:09"),
    "timestamp, compact": (lambda t: parsed(re.sub(r"\D", "", t), "%Y%m%d%H%M%S"),
                           "20240229T235909Z"),
}  # fmt: skip


def test_every_format_has_a_judge():
    assert sorted(FORMATS) == sorted(EXACT | LENIENT)


@pytest.mark.parametrize("name", FORMATS)
def test_members_pass_the_judge(name):
    judge, example = (EXACT | LENIENT)[name]
    language = FORMATS[name]
    assert example in language
    members = take(language.sample(0, [example]), 400) + take(language.sample(0), 200)
    assert [text for text in [example, *members] if not passes(judge, text)] == []


@pytest.mark.parametrize("name", EXACT)
def test_near_misses_get_the_judges_verdict(name):
    (judge, example), rng = EXACT[name], Random(name)
    for text in take(FORMATS[name].sample(0, [example]), 150) + [example] * 250:
        at = rng.randrange(len(text))
        changed = text[:at] + rng.choice([*"01239ag.-:", ""]) + text[at + rng.randrange(2) :]
        assert (changed in FORMATS[name]) == passes(judge, changed), changed


@pytest.mark.parametrize("name", [name for name in DATES if name.startswith("date")])
def test_a_date_format_has_every_day_once(name):
    assert FORMATS[name].size == datetime.date.max.toordinal()


@pytest.mark.parametrize(
    ("name", "text", "held"),
    [
        ("IPv6", "::ffff:192.0.2.1", True),
        ("IPv6", "1:2:3:4:5:6:192.0.2.1", True),
        ("IPv6", "1:2:3:4:5:6::192.0.2.1", False),
        ("URL", "http://localhost:8000/", True),
        ("URL", "http://192.0.2.1/x", True),
        ("URL", "http://[2001:db8::1]:80/?a#b?", True),
        ("URL", "https://u:p@example.com/", True),
        ("URL", "https://example.com/#a#b", False),
        ("URL", "http://192.0.2.256/", False),
        ("domain name", "example.xn--p1ai", True),
        ("domain name", "a" * 63 + ".com", True),
        ("domain name", "a" * 64 + ".com", False),
        ("e-mail address", f"me@{'a' * 64}.com", False),
        ("ULID", "01arz3ndektsv4rrffq69g5fav", True),
        ("hex colour", "#1e90ff80", True),
        ("timestamp, ISO 8601", "2016-12-31T23:59:60Z", True),
        ("timestamp, ISO 8601", "2017-12-31T23:59:60Z", False),
    ],
)
def test_the_edges_of_the_standards(name, text, held):
    assert (text in FORMATS[name]) == held


def test_the_leap_seconds_are_27():
    assert (FORMATS["timestamp, ISO 8601"] & Regular(".*:60Z")).size == 27
