"""Realistic columns, each with a validator that shares no code with unseen or python-stdnum."""

import ipaddress
import re
import uuid
from datetime import date, datetime
from email.headerregistry import Address

import phonenumbers
from faker import Faker

US, GERMAN, BRITISH = Faker("en_US"), Faker("de_DE"), Faker("en_GB")


def matching(pattern):
    return re.compile(pattern, re.ASCII).fullmatch


def moment():
    return US.date_time_between(datetime(2015, 1, 1), datetime(2025, 1, 1)).replace(microsecond=0)


def dates(template, codes):
    return (
        lambda: template.format(moment()),
        lambda text: template.format(datetime.strptime(text, codes)) == text,
    )


def luhn(text):
    digits = [int(digit) for digit in reversed(text)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def ean(text):
    digits = [int(digit) for digit in text.replace("-", "")]
    return len(digits) == 13 and (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0


def iban(text):
    return matching(r"DE\d{20}")(text) and int(f"{text[4:]}1314{text[2:4]}") % 97 == 1


def vin(text):
    worth = dict(zip("ABCDEFGHJKLMNPRSTUVWXYZ", "12345678123457923456789", strict=True))
    weights = [8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2]
    total = sum(int(worth.get(char, char)) * n for char, n in zip(text, weights, strict=True))
    return text[8] == "0123456789X"[total % 11]


def dialable(text):
    return phonenumbers.is_valid_number(phonenumbers.parse(text, "US"))


def phone():
    while not dialable(text := US.numerify("($##) $##-####")):
        pass
    return text


def stay():
    first, last = sorted([moment().date(), moment().date()])
    return f"{first}/{last}"


def is_stay(text):
    first, last = map(date.fromisoformat, text.split("/"))
    return first <= last


def sku():
    kind, size = US.random_element(["TSH", "JNS", "SOCK"]), US.random_element(["S", "M", "XL"])
    return US.numerify(f"{kind}-####-{size}")


COLUMNS = {
    "UUID": (US.uuid4, lambda text: str(uuid.UUID(text)) == text and uuid.UUID(text).version == 4),
    "IPv4": (US.ipv4, ipaddress.IPv4Address),
    "IPv6": (US.ipv6, ipaddress.IPv6Address),
    "MAC address": (US.mac_address, matching(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")),
    "e-mail address": (US.free_email, lambda text: "." in Address(addr_spec=text).domain),
    "SHA-1": (US.sha1, matching("[0-9a-f]{40}")),
    "ISO date": dates("{0:%Y-%m-%d}", "%Y-%m-%d"),
    "unpadded US date": dates("{0.month}/{0.day}/{0.year}", "%m/%d/%Y"),
    "date with month name": dates("{0.day} {0:%B %Y}", "%d %B %Y"),
    "timestamp": dates("{0:%Y-%m-%dT%H:%M:%SZ}", "%Y-%m-%dT%H:%M:%SZ"),
    "card number": (lambda: US.credit_card_number("visa16"), lambda t: len(t) == 16 and luhn(t)),
    "German IBAN": (GERMAN.iban, iban),
    "EAN-13": (US.ean13, ean),
    "ISBN-13": (US.isbn13, lambda text: text[:3] in ("978", "979") and ean(text)),
    "UK postcode": (BRITISH.postcode, matching(r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}")),
    "SKU": (sku, matching(r"(TSH|JNS|SOCK)-\d{4}-(S|M|XL)")),
    "invoice number": (lambda: US.numerify("INV-2024-######"), matching(r"INV-2024-\d{6}")),
    "price": (lambda: f"{US.random_int(1, 99_999) / 100:.2f}", matching(r"(0|[1-9]\d*)\.\d\d")),
    "counter 1, 2, 3, …": (None, matching(r"[1-9]\d*")),
}
OUTSIDE_THE_CLASS = {
    "US phone number": (phone, dialable),
    "US social security number": (US.ssn, matching(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}")),
    "vehicle number (VIN)": (US.vin, vin),
    "date with weekday": dates("{0:%a, %d %b %Y}", "%a, %d %b %Y"),
    "date range": (stay, is_stay),
}
