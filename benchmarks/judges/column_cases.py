"""Kinds of column, each with a seeded maker of examples and an independent judge.

All values are random, and the makers and judges are model-written. It needs python-stdnum and phonenumbers.
"""

import ipaddress
import itertools
import random
import re
import string
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

import phonenumbers
from stdnum import ean, iban, isbn, luhn
from stdnum.be import nn
from stdnum.cn import ric
from stdnum.se import personnummer
from stdnum.us import ssn

DIGITS, CAPITALS = string.digits, string.ascii_uppercase


class Column(NamedTuple):
    kind: str
    make: Callable[[random.Random], str]
    valid: Callable[[str], object]


def examples(name, count, seed=0, columns=None):
    column, rng, found = (columns or COLUMNS)[name], random.Random(f"{name} {seed}"), {}
    while len(found) < count:
        found[column.make(rng)] = None
    return list(found)


def chars(rng, count, among=DIGITS):
    return "".join(rng.choices(among, k=count))


def moment(rng, first=2012, last=2025):
    start = datetime(first, 1, 1)
    return start + timedelta(
        seconds=rng.randrange(int((datetime(last + 1, 1, 1) - start).total_seconds()))
    )


def parsed(text, spelling):
    """The moment that `text` spells exactly, its weekday included, or None."""
    try:
        found = datetime.strptime(text, spelling)
    except ValueError:
        return None
    return found if found.strftime(spelling).lower() == text.lower() else None


def fits(pattern, then=lambda *groups: True):
    return lambda value: (m := re.fullmatch(pattern, value, re.ASCII)) and then(*m.groups())


def completed(template, valid, among=DIGITS):
    """A maker: the template's `?`s become whatever the judge accepts."""

    def make(rng):
        while True:
            text = template(rng)
            for fill in itertools.product(among, repeat=text.count("?")):
                if valid(value := text.replace("?", "{}").format(*fill)):
                    return value

    return make


def dated(kind, spelling, change=str):
    return Column(
        kind,
        lambda r: change(moment(r).strftime(spelling)),
        lambda v: v == change(v) and parsed(v, spelling),
    )


def checked(template, valid, among=DIGITS):
    return Column("check digits", completed(template, valid, among), valid)


def phone(region, template):
    shape = r"\d".join(map(re.escape, template.split("#")))

    def valid(value):
        try:
            return re.fullmatch(shape, value) and phonenumbers.is_valid_number(
                phonenumbers.parse(value, region)
            )
        except phonenumbers.NumberParseException:
            return False

    return Column(
        "allotted parts",
        completed(lambda r: re.sub("#", lambda _: r.choice(DIGITS), template), valid),
        valid,
    )


def weighted(value, weights):
    return sum(int(digit) * weight for digit, weight in zip(value, weights, strict=True))


def span(rng, days):
    start = moment(rng)
    return start, start + timedelta(rng.randint(1, days))


def in_order(spelling):
    return lambda a, b: (
        (start := parsed(a, spelling)) and (end := parsed(b, spelling)) and start <= end
    )


VIN_CHARACTERS = "0123456789ABCDEFGHJKLMNPRSTUVWXYZ"
VIN_VALUES = dict(zip(VIN_CHARACTERS, map(int, "012345678912345678123457923456789"), strict=True))
VIN_MAKERS = ["1HG", "1FT", "2T1", "3VW", "5YJ", "JHM", "KMH", "WBA", "WVW", "YV1"]


def vin_valid(value):
    if not re.fullmatch(f"[{VIN_CHARACTERS}]{{17}}", value) or value[:3] not in VIN_MAKERS:
        return False
    total = weighted(
        [VIN_VALUES[c] for c in value], [8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2]
    )
    return value[8] == "0123456789X"[total % 11]


def french_iban(rng):
    body = chars(rng, 21)
    account = f"{body}{97 - int(body) * 100 % 97:02d}"
    return f"FR{iban.calc_check_digits('FR00' + account)}{account}"


def network(rng):
    return str(
        ipaddress.ip_network(
            (rng.getrandbits(24) | 10 << 24, rng.choice([20, 22, 24, 26])), strict=False
        )
    )


def network_valid(value):
    try:
        return str(ipaddress.ip_network(value)) == value
    except ValueError:
        return False


COLOURS = [
    "black",
    "white",
    "navy",
    "burgundy",
    "beige",
    "silver",
    "rosegold",
    "olive",
    "teal",
    "coral",
]
REGIONS = [
    "us-east-1",
    "us-east-2",
    "us-west-2",
    "eu-west-1",
    "eu-central-1",
    "ap-south-1",
    "ap-northeast-1",
    "sa-east-1",
]
SERVICES = ["checkout", "catalog", "payments", "gateway", "search", "mailer"]
OFFSETS = ["+00:00", "+01:00", "-04:00", "+05:30", "+09:00", "-07:00"]
UNITS = {"kg": 40, "g": 900, "ml": 750, "l": 20}
POD = "bcdfghjklmnpqrstvwxz2456789"


def one_of(words):
    return f"(?:{'|'.join(map(re.escape, words))})"


COLUMNS = {
    # Words are never invented.
    "colour_sku": Column(
        "words",
        lambda r: f"{r.randint(6000, 7999)}-{r.choice(COLOURS)}",
        fits(rf"\d{{4}}-{one_of(COLOURS)}"),
    ),
    "queue_arn": Column(
        "words",
        lambda r: f"arn:aws:sqs:{r.choice(REGIONS)}:{chars(r, 12)}:{r.choice(SERVICES)}",
        fits(rf"arn:aws:sqs:{one_of(REGIONS)}:\d{{12}}:{one_of(SERVICES)}"),
    ),
    "pod_name": Column(
        "words",
        lambda r: f"{r.choice(SERVICES)}-{chars(r, 10, POD)}-{chars(r, 5, POD)}",
        fits(rf"{one_of(SERVICES)}-[{POD}]{{10}}-[{POD}]{{5}}"),
    ),
    "file_name": Column(
        "words",
        lambda r: (
            f"{r.choice(SERVICES)}_{moment(r):%Y%m%d}_v{r.randint(1, 12)}.{r.choice(['csv', 'pdf', 'png', 'json'])}"
        ),
        fits(
            rf"{one_of(SERVICES)}_(\d{{8}})_v[1-9]\d?\.(?:csv|pdf|png|json)",
            lambda day: parsed(day, "%Y%m%d"),
        ),
    ),
    # Dates in any spelling, anywhere in a value.
    "weekday": dated("dates", "%A, %B %d, %Y"),
    "oracle_timestamp": dated("dates", "%d-%b-%y %I.%M.%S %p", str.upper),
    "packed_date": dated("dates", "%d%m%Y"),
    "access_log_time": dated("dates", "[%d/%b/%Y:%H:%M:%S +0000]"),
    "zoned_timestamp": Column(
        "dates",
        lambda r: f"{moment(r):%Y-%m-%d %H:%M:%S}{r.choice(OFFSETS)}",
        fits(rf"(.{{19}}){one_of(OFFSETS)}", lambda time: parsed(time, "%Y-%m-%d %H:%M:%S")),
    ),
    "dated_order": Column(
        "dates",
        lambda r: f"PO-{moment(r):%y%m%d}-{r.randint(1, 9999):04d}",
        fits(r"PO-(\d{6})-\d{4}", lambda day: parsed(day, "%y%m%d")),
    ),
    # Numbers keep their range, step and spelling.
    "weight": Column(
        "numbers",
        lambda r: f"{r.uniform(42.5, 187.5):.2f}",
        fits(r"([1-9]\d*\.\d\d)", lambda x: 42.5 <= float(x) <= 187.5),
    ),
    "salary": Column(
        "numbers",
        lambda r: f"${r.randrange(28_000, 240_000, 50):,}",
        fits(
            r"\$([1-9]\d{0,2},\d{3})",
            lambda x: 28_000 <= (n := int(x.replace(",", ""))) < 240_000 and n % 50 == 0,
        ),
    ),
    "coordinates": Column(
        "numbers",
        lambda r: f"{r.uniform(-34, 71):.4f}, {r.uniform(-125, 150):.4f}",
        fits(
            r"(-?(?:0|[1-9]\d*)\.\d{4}), (-?(?:0|[1-9]\d*)\.\d{4})",
            lambda a, b: -34 <= float(a) <= 71 and -125 <= float(b) <= 150,
        ),
    ),
    "port": Column(
        "numbers",
        lambda r: str(r.randint(1024, 65535)),
        fits(r"([1-9]\d*)", lambda n: 1024 <= int(n) <= 65535),
    ),
    # One part of a value constrains another.
    "date_range": Column(
        "relations",
        lambda r: "{:%Y-%m-%d}/{:%Y-%m-%d}".format(*span(r, 90)),
        fits(r"(.{10})/(.{10})", in_order("%Y-%m-%d")),
    ),
    "month_range": Column(
        "relations",
        lambda r: "{:%b %Y} - {:%b %Y}".format(*span(r, 2500)),
        fits(r"(.{8}) - (.{8})", in_order("%b %Y")),
    ),
    "fiscal_invoice": Column(
        "relations",
        lambda r: (
            f"INV/{(year := r.randint(2015, 2025))}-{(year + 1) % 100}/{r.randint(1, 99999):05d}"
        ),
        fits(r"INV/20(\d\d)-(\d\d)/\d{5}", lambda a, b: int(b) == int(a) + 1),
    ),
    "part_of": Column(
        "relations",
        lambda r: f"part {r.randint(1, total := r.randint(1, 200))} of {total}",
        fits(r"part ([1-9]\d*) of ([1-9]\d*)", lambda a, b: int(a) <= int(b)),
    ),
    "repeated_id": Column(
        "relations",
        lambda r: "/users/{0}/avatar-{0}.png".format(r.randint(1000, 999_999)),
        fits(r"/users/([1-9]\d*)/avatar-\1\.png"),
    ),
    "pack_size": Column(
        "relations",
        lambda r: (
            f"{r.randint(1, 24)} x {r.randint(1, UNITS[unit := r.choice(list(UNITS))])} {unit}"
        ),
        fits(
            rf"[1-9]\d? x ([1-9]\d*) ({one_of(UNITS)})",
            lambda amount, unit: int(amount) <= UNITS[unit],
        ),
    ),
    "network": Column("relations", network, network_valid),
    # Check digits: published ones, and a firm's own.
    "card": checked(
        lambda r: f"{r.choice(['4', '51', '55'])}{chars(r, 15)}"[:15] + "?",
        fits(r"((?:4\d|5[15])\d{14})", luhn.is_valid),
    ),
    "isbn": checked(
        lambda r: f"978-3-{chars(r, 3)}-{chars(r, 5)}-?",
        fits(r"(978-3-\d{3}-\d{5}-\d)", isbn.is_valid),
    ),
    "labelled_ean": checked(
        lambda r: f"EAN:400{chars(r, 9)}?", fits(r"EAN:(400\d{10})", ean.is_valid)
    ),
    "vin": checked(
        lambda r: (
            f"{r.choice(VIN_MAKERS)}{chars(r, 5, VIN_CHARACTERS)}?{chars(r, 2, 'ABCDEFGHJKLMNP')}{chars(r, 6)}"
        ),
        vin_valid,
        DIGITS + "X",
    ),
    "french_iban": Column(
        "check digits",
        french_iban,
        fits(
            r"FR(\d\d)(\d{21})(\d\d)",
            lambda c, body, key: (
                int(key) == 97 - int(body) * 100 % 97
                and c == iban.calc_check_digits(f"FR00{body}{key}")
            ),
        ),
    ),
    "swedish_id": checked(
        lambda r: f"{moment(r, 1940, 2009):%y%m%d}-{chars(r, 3)}?",
        fits(r"(\d{6}-\d{4})", personnummer.is_valid),
    ),
    "belgian_id": checked(
        lambda r: f"{moment(r, 1940, 1999):%y.%m.%d}-{r.randint(1, 997):03d}.??",
        fits(
            r"((\d\d\.\d\d\.\d\d)-\d{3}\.\d\d)",
            lambda value, day: parsed(day, "%y.%m.%d") and nn.is_valid(value),
        ),
    ),
    "chinese_id": checked(
        lambda r: (
            f"{r.choice(['110101', '310104', '440106', '510107'])}{moment(r, 1996, 2005):%Y%m%d}{chars(r, 3)}?"
        ),
        fits(r"(\d{17}[\dX])", ric.is_valid),
        DIGITS + "X",
    ),
    "own_mod_11": checked(
        lambda r: f"ACC-{chars(r, 8)}-?",
        fits(
            r"ACC-(\d{8})-(\d)", lambda a, c: weighted(a + c, [3, 7, 9, 5, 8, 4, 2, 6, 1]) % 11 == 0
        ),
    ),
    "own_mod_10": checked(
        lambda r: f"{chars(r, 11)}?",
        fits(r"(\d{12})", lambda a: weighted(a, [7, 3, 1, 9] * 3) % 10 == 4),
    ),
    "air_waybill": checked(
        lambda r: f"{r.choice(['020', '057', '125', '176'])}-{chars(r, 7)}?",
        fits(r"(?:020|057|125|176)-(\d{7})(\d)", lambda a, c: int(a) % 7 == int(c)),
    ),
    # Only some values of a part are in use.
    "us_phone": phone("US", "(###) ###-####"),
    "french_phone": phone("FR", "0# ## ## ## ##"),
    "ssn": Column(
        "allotted parts",
        completed(lambda r: f"{chars(r, 3)}-{chars(r, 2)}-{chars(r, 4)}", ssn.is_valid),
        fits(r"(\d{3}-\d\d-\d{4})", ssn.is_valid),
    ),
    # Plain codes stay as good as they are.
    "uuid": Column(
        "codes",
        lambda r: str(uuid.UUID(int=r.getrandbits(128), version=4)),
        fits(r"[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}"),
    ),
    "booking_code": Column(
        "codes", lambda r: chars(r, 6, "ABCDEFGHJKLMNPQRSTUVWXYZ"), fits("[A-HJ-NP-Z]{6}")
    ),
    "plate": Column(
        "codes",
        lambda r: f"{chars(r, 2, CAPITALS)}-{r.randint(1, 999):03d}-{chars(r, 2, CAPITALS)}",
        fits(r"[A-Z]{2}-(?!000)\d{3}-[A-Z]{2}"),
    ),
    "api_key": Column(
        "codes",
        lambda r: f"sk_{r.choice(['live', 'test'])}_{chars(r, 24, string.ascii_letters + DIGITS)}",
        fits(r"sk_(?:live|test)_[A-Za-z\d]{24}"),
    ),
    "ipv4": Column(
        "codes",
        lambda r: str(ipaddress.ip_address(r.getrandbits(32))),
        lambda v: "/" not in v and network_valid(v + "/32"),
    ),
}
