"""Cases that restate public reports of generated data breaking a rule of the real data.

Only the shape of the data and the broken rule come from a report; ranges, names and other columns are made up.
All data is random and seeded, and the makers and judges are model-written.
"""

from datetime import date, datetime, timedelta

from stdnum import iban
from stdnum.br import cpf

from benchmarks.judges.column_cases import (
    CAPITALS,
    Column,
    chars,
    checked,
    fits,
    moment,
    one_of,
    parsed,
)
from benchmarks.judges.table_cases import Table, made, seen

SECONDS = "%Y-%m-%d %H:%M:%S"
OPENED, CLOSED = datetime(2021, 4, 19, 9), datetime(2023, 8, 11, 17)
OFFSETS = ["+00:00", "+02:00", "-05:00", "+05:45", "-03:30"]
RIB_LETTERS = str.maketrans(CAPITALS, "12345678912345678923456789")


def rib_key(body):
    return f"{97 - int(body.translate(RIB_LETTERS)) * 100 % 97:02d}"


def lettered_iban(rng):
    body = f"{chars(rng, 17)}{rng.choice(CAPITALS)}{chars(rng, 3)}"
    account = body + rib_key(body)
    return f"FR{iban.calc_check_digits('FR00' + account)}{account}"


def lettered_iban_valid(check, body, key):
    number = "".join(str(int(character, 36)) for character in f"{body}{key}FR{check}")
    return 2 <= int(check) <= 98 and int(number) % 97 == 1 and key == rib_key(body)


COLUMNS = {
    # sdv-dev/SDV#1676: moments fall before the first or after the last real one.
    "bounded_time": Column(
        "dates",
        lambda r: str(
            OPENED + timedelta(seconds=r.randint(0, int((CLOSED - OPENED).total_seconds())))
        ),
        lambda v: (time := parsed(v, SECONDS)) and OPENED <= time <= CLOSED,
    ),
    # sdv-dev/RDT#988: timestamps whose zone offsets differ from row to row come back empty.
    "mixed_offsets": Column(
        "dates",
        lambda r: f"{moment(r, 2022, 2025)}.{chars(r, 6)}{r.choice(OFFSETS)}",
        fits(rf"(.{{19}})\.\d{{6}}{one_of(OFFSETS)}", lambda time: parsed(time, SECONDS)),
    ),
    # dottxt-ai/outlines-core#154: a date has a day that its month lacks.
    "calendar_date": Column(
        "dates", lambda r: f"{moment(r, 1960, 2029):%Y-%m-%d}", lambda v: parsed(v, "%Y-%m-%d")
    ),
    # faker-ruby/faker#2588: a French IBAN with letters has wrong check digits; the fix also notes the missing national key.
    "lettered_iban": Column(
        "check digits",
        lettered_iban,
        fits(r"FR(\d\d)(\d{17}[A-Z]\d{3})(\d\d)", lettered_iban_valid),
    ),
    # joke2k/faker#758: the two check digits of a Brazilian taxpayer number are sometimes wrong.
    "brazilian_id": checked(
        lambda r: f"{chars(r, 3)}.{chars(r, 3)}.{chars(r, 3)}-??",
        fits(r"(\d{3}\.\d{3}\.\d{3}-\d\d)", cpf.is_valid),
    ),
}

DEPARTMENTS = {
    "Arvonel": ["Sales", "Design", "Legal"],
    "Brimtack": ["Sales", "Freight", "Customs", "Fleet"],
    "Corvelle": ["Research", "Design", "Quality"],
    "Dunmarrow": ["Legal", "Claims"],
    "Elsiva": ["Research", "Freight", "Support", "Sales"],
}
STATES = {
    "Australia": ["Victoria", "Queensland", "Tasmania"],
    "Brazil": ["Bahia", "Amazonas", "Acre", "Sergipe"],
    "Germany": ["Bavaria", "Hesse", "Saxony"],
    "India": ["Kerala", "Goa", "Assam", "Gujarat"],
}
GIVEN = [
    start + end
    for start in ["Al", "Bren", "Cor", "Dal", "Fen", "Jor", "Mir", "Tav"]
    for end in ["a", "en", "io", "is", "una"]
]
FAMILY = [
    start + end
    for start in ["Ash", "Brack", "Crom", "Dunn", "Farl", "Grim", "Holt", "Kest", "Marl", "Thorn"]
    for end in ["ovar", "ewick", "ander", "ith", "oby", "ummel"]
]
DOMAINS = ["example.com", "example.net", "example.org"]


def lifespan(rng, number):
    born = date(1890, 1, 1) + timedelta(rng.randrange(14_000))
    died = born + timedelta(int(rng.triangular(400, 35_000, 28_000)))
    return dict(
        id=number,
        born=born,
        died=died,
        age=died.year - born.year - ((died.month, died.day) < (born.month, born.day)),
    )


def posting(rng, number):
    company, country = rng.choice(list(DEPARTMENTS)), rng.choice(list(STATES))
    return dict(
        id=number, company=company, department=rng.choice(DEPARTMENTS[company]), country=country, state=rng.choice(STATES[country]),
        staff=rng.randint(2, 400),
    )  # fmt: skip


def profile(rng, number):
    given, family = rng.choice(GIVEN), rng.choice(FAMILY)
    return dict(
        name=f"{given} {family}", login=f"{given[0]}{family}".lower(), mail=f"{given}.{family}@{rng.choice(DOMAINS)}".lower(),
        born=date(1950, 1, 1) + timedelta(rng.randrange(20_000)),
    )  # fmt: skip


def reading(rng, number):
    row = dict(id=number, site=rng.choice(["north", "south", "east"]))
    for name, share, low, high in (("weight", 0.7, 45, 130), ("glucose", 0.4, 3, 15)):
        taken = rng.random() < share
        row[name] = f"{rng.uniform(low, high):.1f}" if taken else ""
        row[f"{name}_on"] = date(2020, 1, 1) + timedelta(rng.randrange(1400)) if taken else ""
    return row


FIRST, LAST = "substr(name, 1, instr(name, ' ') - 1)", "substr(name, instr(name, ' ') + 1)"
TABLES = {
    # sdv-dev/SDV#2318: an age disagrees with the dates of birth and death beside it.
    "lifespans": Table(made(lifespan), [
        "died > born", "age = substr(died, 1, 4) - substr(born, 1, 4) - (substr(died, 6) < substr(born, 6))",
    ], "id"),
    # sdv-dev/SDV#170: a department lands in a company that lacks it, or a state in the wrong country.
    "postings": Table(made(posting), [seen("company", "department"), seen("country", "state")], "id"),
    # joke2k/faker#1185: the user name and the e-mail address belong to other people than the name does.
    "profiles": Table(made(profile), [
        "name glob '[A-Z][a-z]* [A-Z][a-z]*'", f"login = lower(substr(name, 1, 1) || {LAST})",
        f"substr(mail, 1, instr(mail, '@') - 1) = lower({FIRST} || '.' || {LAST})", seen("substr(mail, instr(mail, '@'))"),
    ]),
    # sdv-dev/SDV#1665: a measurement comes without its date, or a date without its measurement.
    "readings": Table(made(reading), ["(weight is null) = (weight_on is null)", "(glucose is null) = (glucose_on is null)"], "id"),
}  # fmt: skip
