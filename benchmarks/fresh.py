"""Columns and tables of our own. Only `PRACTICE` has had any say in what is learnt.

All data is random. The makers and judges are model-written, in the forms of `judges/`.
"""

import base64
import re
import string
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from stdnum import cusip, imo, lei
from stdnum.fi import hetu
from stdnum.fr import siret
from stdnum.no import orgnr

from benchmarks.judges import column_cases, table_cases

columns, tables = column_cases, table_cases
Column, chars, fits, moment, one_of = columns.Column, columns.chars, columns.fits, columns.moment, columns.one_of  # fmt: skip
checked, dated, parsed = columns.checked, columns.dated, columns.parsed

ANIMALS = ["heron", "otter", "lynx", "marmot", "gecko", "bison", "wren", "ibex", "tapir"]
MOODS = ["brave", "calm", "eager", "gentle", "jolly", "proud", "witty"]
SWEDISH = ["januari", "februari", "mars", "april", "maj", "juni", "juli", "augusti", "september", "oktober", "november", "december"]  # fmt: skip
SEATS = {"first": (1, 4), "business": (5, 12), "economy": (13, 60)}
BASE32 = string.ascii_uppercase + "234567"


def swedish(value):
    day, month, year = value.split()
    return month in SWEDISH and parsed(
        f"{day:0>2} {SWEDISH.index(month) + 1:02} {year}", "%d %m %Y"
    )


def page_range(r):
    return f"pp. {(first := r.randint(1, 900))}-{first + r.randint(1, 40)}"


def seat(r):
    cabin = r.choice(list(SEATS))
    return f"{cabin} {r.randint(*SEATS[cabin])}{r.choice('ABCDEF')}"


def weighted(digits, weights, modulus):
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=True)) % modulus


COLUMNS = {
    "container name": Column("words", lambda r: f"{r.choice(MOODS)}_{r.choice(ANIMALS)}_{r.randint(0, 999)}", fits(rf"{one_of(MOODS)}_{one_of(ANIMALS)}_(?:0|[1-9]\d{{0,2}})")),
    "image tag": Column("words", lambda r: f"{r.choice(ANIMALS)}:{r.randint(1, 9)}.{r.randint(0, 30)}-{r.choice(['alpine', 'slim', 'amd64'])}", fits(rf"{one_of(ANIMALS)}:[1-9]\.(?:0|[1-9]\d?)-(?:alpine|slim|amd64)")),
    "camera file": dated("dates", "IMG_%Y%m%d_%H%M%S.jpg"),
    "cookie date": dated("dates", "%a, %d-%b-%Y %H:%M:%S GMT"),
    "military time": dated("dates", "%d%H%MZ %b %y", str.upper),
    "card expiry": Column("dates", lambda r: f"{moment(r):%m/%y} #{chars(r, 3)}", fits(r"(?:0[1-9]|1[0-2])/\d\d #\d{3}")),
    "Swedish date": Column("dates", lambda r: f"{(t := moment(r)).day} {SWEDISH[t.month - 1]} {t.year}", swedish),
    "francs": Column("numbers", lambda r: f"CHF {r.randrange(500, 9_000_000, 5) / 100:,.2f}".replace(",", "'"), fits(r"CHF [1-9]\d{0,2}(?:'\d{3})*\.\d[05]")),
    "lap time": Column("numbers", lambda r: f"{r.randint(1, 2)}:{r.randrange(60):02}.{r.randrange(1000):03}", fits(r"[12]:[0-5]\d\.\d{3}")),
    "bearing": Column("numbers", lambda r: f"{r.randrange(90)}°{r.randrange(60):02}'{r.randrange(60):02}\"{r.choice('NS')}", fits(r"[1-8]?\d°[0-5]\d'[0-5]\d\"[NS]")),
    "pages": Column("relations", page_range, fits(r"pp\. ([1-9]\d*)-([1-9]\d*)", lambda a, b: int(a) < int(b))),
    "seat": Column("relations", lambda r: f"{seat(r)}/{r.randint(1, 30)}", fits(r"(\w+) (\d+)[A-F]/\d+", lambda c, row: SEATS[c][0] <= int(row) <= SEATS[c][1])),
    "progress": Column("relations", lambda r: f"{(a := r.randint(0, b := r.randint(50, 900)))}/{b} ({100 * a / b:.0f}%)", fits(r"(\d+)/(\d+) \((\d+)%\)", lambda a, b, c: abs(100 * int(a) / int(b) - int(c)) <= 0.5)),
    "CUSIP": checked(lambda r: f"{chars(r, 5)}{chars(r, 1, 'ABCDEFGHJK')}{chars(r, 2)}?", cusip.is_valid),
    "ship number": checked(lambda r: f"IMO 9{chars(r, 5)}?", imo.is_valid),
    "LEI": checked(lambda r: f"{r.choice(['5493', '2138', '9695'])}00{chars(r, 12, string.digits + string.ascii_uppercase)}??", lei.is_valid),
    "SIRET": checked(lambda r: f"{chars(r, 3)} {chars(r, 3)} {chars(r, 2)}? 000{r.randint(1, 9)}?", siret.is_valid),
    "Finnish id": checked(lambda r: f"{moment(r, 1950, 1999):%d%m%y}-{r.randint(2, 899):03}?", hetu.is_valid, "0123456789ABCDEFHJKLMNPRSTUVWXY"),
    "Norwegian firm": checked(lambda r: f"NO 9{chars(r, 7)}? MVA", lambda v: orgnr.is_valid(v[3:12])),
    "own modulo 13": checked(lambda r: f"M{chars(r, 7)}/?", fits(r"M(\d{7})/(\d)", lambda a, c: weighted(a, [2, 5, 7, 3, 11, 4, 6], 13) == int(c))),
    "secret": Column("codes", lambda r: base64.b32encode(r.randbytes(10)).decode(), fits(f"[{BASE32}]{{16}}")),
    "licence key": Column("codes", lambda r: "-".join(chars(r, 5, "BCDFGHJKMPQRTVWXY2346789") for _ in range(4)), lambda v: re.fullmatch(r"([BCDFGHJKMPQRTVWXY2346789]{5}-?){4}", v)),
}  # fmt: skip


def cents(amount):
    return Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP)


def parcel(r, number):
    sent, service = (
        date(2023, 1, 2) + timedelta(r.randrange(600)),
        r.choice(["express", "standard", "freight"]),
    )
    kilos = round(
        r.uniform(*{"express": (0.1, 5), "standard": (0.1, 30), "freight": (30, 400)}[service]), 1
    )
    sides, lost = [r.randint(10, 120) for _ in range(3)], r.random() < 0.1
    return dict(code=f"PK{r.randrange(10**9):09}", sent=sent, service=service, kilos=kilos, length=sides[0], width=sides[1], height=sides[2], litres=f"{sides[0] * sides[1] * sides[2] / 1000:.3f}", state="lost" if lost else "delivered", arrived="" if lost else sent + timedelta(r.randint(1, 2 if service == "express" else 9)))  # fmt: skip


def meter(r, number):
    before, used, tariff = (
        r.randrange(90_000),
        r.randint(0, 900),
        r.choice(["day", "night", "green"]),
    )
    energy = cents(
        used * {"day": Decimal("0.31"), "night": Decimal("0.19"), "green": Decimal("0.345")}[tariff]
    )
    return dict(reading=number, before=before, after=before + used, used=used, tariff=tariff, energy=energy, standing=(fee := r.choice([9, 12])), bill=energy + fee)  # fmt: skip


def season(r, number):
    won, drawn = r.randint(0, 25), r.randint(0, 12)
    scored, conceded = r.randint(won, won + 50), r.randint(15, 80)
    return dict(league=r.choice(ANIMALS), played=38, won=won, drawn=drawn, lost=38 - won - drawn, scored=scored, conceded=conceded, difference=scored - conceded, points=3 * won + drawn)  # fmt: skip


def ticket(r, number):
    opened, level = datetime(2024, 1, 1) + timedelta(minutes=r.randrange(500_000)), r.randint(1, 4)
    closed = opened + timedelta(minutes=r.randint(5, 6000))
    due = opened + timedelta(hours=[4, 8, 24, 72][level - 1])
    return dict(id=f"T-{number}", opened=opened, level=level, due=due, closed=closed, late=closed > due, team=(team := r.choice(MOODS)), floor=len(team))  # fmt: skip


Table, made, near, days, seen = tables.Table, tables.made, tables.near, tables.days, tables.seen
PRACTICE = {
    "parcels": Table(made(parcel), [near("litres", "length * width * height / 1000.0", 1e-6), "(state = 'lost') = (arrived is null)", "arrived > sent", f"service != 'express' or (kilos <= 5 and ifnull({days('arrived', 'sent')}, 1) <= 2)", "service != 'freight' or kilos >= 30"], "code"),
    "meters": Table(made(meter), ["after = before + used", near("energy", "used * case tariff when 'day' then 0.31 when 'night' then 0.19 else 0.345 end", 0.00501), near("bill", "energy + standing", 1e-6)], "reading"),
    "seasons": Table(made(season), ["won + drawn + lost = played", "points = 3 * won + drawn", "difference = scored - conceded", "scored >= won"]),
    "tickets": Table(made(ticket), [f"round(24 * {days('due', 'opened')}) = case level when 1 then 4 when 2 then 8 when 3 then 24 else 72 end", "closed > opened", "(late = 'True') = (closed > due)", seen("team", "floor")], "id"),
    "cars": Table(tables.real("openintro", "epa2021", "mfr_name division engine_displacement no_cylinders city_mpg hwy_mpg comb_mpg drive_sys drive_desc"), [seen("mfr_name", "division"), seen("drive_sys", "drive_desc"), "comb_mpg between min(city_mpg, hwy_mpg) and max(city_mpg, hwy_mpg)"]),
}  # fmt: skip


def payslip(r, number):
    grade = r.choice(["junior", "senior", "lead"])
    rate = r.randint(*{"junior": (18, 25), "senior": (26, 40), "lead": (41, 60)}[grade])
    hours, extra = r.randint(80, 160), r.choice([0, 0, r.randint(1, 20)])
    gross = cents(rate * (hours + Decimal("1.5") * extra))
    pension = cents(gross * Decimal("0.05"))
    return dict(slip=f"P{number:05}", grade=grade, rate=rate, hours=hours, extra=extra, gross=gross, pension=pension, net=gross - pension)  # fmt: skip


def loan(r, number):
    out, kind = date(2022, 1, 3) + timedelta(r.randrange(700)), r.choice(["book", "film", "map"])
    due = out + timedelta({"book": 28, "film": 7, "map": 14}[kind])
    back = out + timedelta(r.randint(0, 45))
    late = max((back - due).days, 0)
    return dict(loan=number, kind=kind, out=out, due=due, back=back, late=late, fine=cents(late * Decimal("0.25")))  # fmt: skip


def exam(r, number):
    right = r.randint(0, 40)
    wrong, share = r.randint(0, 40 - right), right * 2.5
    mark = "ABCF"[(share < 85) + (share < 70) + (share < 50)]
    return dict(candidate=f"{r.choice(ANIMALS)[:2].upper()}{r.randrange(10**6):06}", right=right, wrong=wrong, skipped=40 - right - wrong, share=share, mark=mark, passed=mark != "F")  # fmt: skip


def stock(r, number):
    held, floor = r.randint(0, 400), r.choice([20, 50, 100])
    reserved, cost = r.randint(0, held), cents(Decimal(r.randint(50, 9000)) / 100)
    return dict(item=f"{r.randrange(16**8):08x}", held=held, reserved=reserved, free=held - reserved, floor=floor, reorder="yes" if held - reserved < floor else "no", cost=cost, worth=cost * held)  # fmt: skip


TABLES = {
    "payslips": Table(made(payslip), [near("gross", "rate * (hours + 1.5 * extra)", 1e-6), near("pension", "gross * 0.05", 0.00501), near("net", "gross - pension", 1e-6), "(grade = 'junior') = (rate <= 25)", "(grade = 'lead') = (rate > 40)"], "slip"),
    "loans": Table(made(loan), [f"{days('due', 'out')} = case kind when 'book' then 28 when 'film' then 7 else 14 end", "back >= out", f"late = max({days('back', 'due')}, 0)", near("fine", "late * 0.25", 1e-6)], "loan"),
    "exams": Table(made(exam), ['"right" + wrong + skipped = 40', 'share = 2.5 * "right"', "mark = substr('ABCF', 1 + (share < 85) + (share < 70) + (share < 50), 1)", "(passed = 'True') = (mark != 'F')"], "candidate"),
    "stock": Table(made(stock), ["free = held - reserved", "free >= 0", "(reorder = 'yes') = (free < floor)", near("worth", "cost * held", 1e-6)], "item"),
    "diamonds": Table(tables.real("ggplot2", "diamonds", "carat cut color price x y z"), ["z <= x + 4", "price > 0", "carat < 0.5 or x >= 4.5 or x = 0"]),
    "midwest": Table(tables.real("ggplot2", "midwest", "PID state poptotal popwhite popblack popamerindian popasian popother popadults percwhite"), ["poptotal = popwhite + popblack + popamerindian + popasian + popother", "popadults <= poptotal", near("percwhite", "100.0 * popwhite / poptotal", 1e-5)], "PID"),
}  # fmt: skip
