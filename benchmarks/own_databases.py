"""Random databases of our own, with model-written rules."""

# fmt: off
from datetime import date, datetime, timedelta
from random import Random

CASES = {}


def case(schema, growing, *rules):
    def register(rows):
        def build(database):
            database.executescript(schema)
            for table, *cells in rows(Random(rows.__name__)):
                cells = [str(one) if isinstance(one, date) else one for one in cells]
                database.execute(f"insert into {table} values ({', '.join('?' * len(cells))})", cells)

        CASES[rows.__name__] = build, growing.split(), list(rules)

    return register


def day(rng, year, days):
    return date(year, 1, 1) + timedelta(rng.randrange(days))


@case(
    """create table doctors (id integer primary key, licence text unique, field text, fee integer, started date);
    create table patients (id integer primary key, born date, sex text, cover integer);
    create table drugs (code text primary key, cents integer, most integer);
    create table visits (id integer primary key, patient integer references patients, doctor integer references doctors,
        day date, age integer, billed integer, owed real);
    create table doses (visit integer references visits, drug text references drugs, mg integer, packs integer, primary key (visit, drug))""",
    "visits patients doses",
    ("visits join patients p on p.id = patient", "age = cast(strftime('%Y.%m%d', day) - strftime('%Y.%m%d', born) as integer)"),
    ("visits join patients p on p.id = patient", "abs(owed - billed * (1 - cover / 100.0)) < 0.01"),
    ("visits join doctors d on d.id = doctor", "day >= started and (field = 'paediatrics') = (age < 18)"),
    ("visits v join doctors d on d.id = doctor", "billed = fee + (select total(packs * cents) from doses join drugs on code = drug where visit = v.id)"),
    ("doses join drugs on code = drug", "mg <= most"),
)
def clinic(rng):
    doctors = [(n, f"MD{rng.randrange(10**6):06}", ["paediatrics", "general", "cardiology"][n % 3], rng.randrange(40, 120) * 100, day(rng, 2010, 3000)) for n in range(1, 31)]
    drugs = [(f"D-{n}", rng.randrange(150, 4000), rng.choice([100, 250, 500, 1000])) for n in rng.sample(range(10000, 99999), 50)]
    yield from (("doctors", *one) for one in doctors)
    yield from (("drugs", *one) for one in drugs)
    visit = 0
    for patient in range(1, 201):
        yield "patients", patient, (born := day(rng, 1950, 25000)), rng.choice("FM"), (cover := rng.choice([0, 50, 80, 90]))
        for _ in range(rng.randint(1, 5)):
            visit, seen = visit + 1, day(rng, 2021, 1200)
            age = seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))
            doctor = rng.choice([one for one in doctors if (one[2] == "paediatrics") == (age < 18)])
            doses = [(drug, rng.randint(1, 3)) for drug in rng.sample(drugs, rng.randint(0, 3))]
            billed = doctor[3] + sum(drug[1] * packs for drug, packs in doses)
            yield "visits", visit, patient, doctor[0], seen, age, billed, round(billed * (1 - cover / 100), 2)
            yield from (("doses", visit, drug[0], rng.randrange(50, drug[2] + 1, 50), packs) for drug, packs in doses)


@case(
    """create table accounts (number text primary key, currency text, opened date, opening real, balance real);
    create table transfers (id integer primary key, payer text references accounts, payee text references accounts,
        made timestamp, amount real, currency text);
    create table journals (id integer primary key, day date);
    create table postings (journal integer references journals, n integer, side text, cents integer, primary key (journal, n))""",
    "transfers accounts journals postings",
    ("transfers t join accounts a on a.number = payer join accounts b on b.number = payee", "payer != payee and t.currency = a.currency and t.currency = b.currency"),
    ("transfers join accounts a on a.number = payer join accounts b on b.number = payee", "made >= a.opened and made >= b.opened"),
    ("accounts a", "abs(balance - opening - (select total(amount) from transfers where payee = a.number) + (select total(amount) from transfers where payer = a.number)) < 0.005"),
    ("journals j", "(select sum(iif(side = 'D', cents, -cents)) = 0 from postings where journal = j.id)"),
)
def bank(rng):
    accounts = {f"AC{n}": [rng.choice(["EUR", "USD"]), day(rng, 2019, 1200), *[rng.randrange(10**5, 10**6)] * 2] for n in rng.sample(range(10**7, 10**8), 120)}
    for number in range(1, 701):
        payer = rng.choice(list(accounts))
        payee = rng.choice([one for one in accounts if one != payer and accounts[one][0] == accounts[payer][0]])
        start, cents = max(accounts[payer][1], accounts[payee][1]), rng.randrange(100, 40000)
        accounts[payer][3], accounts[payee][3] = accounts[payer][3] - cents, accounts[payee][3] + cents
        yield "transfers", number, payer, payee, datetime(*start.timetuple()[:3]) + timedelta(seconds=rng.randrange(3 * 10**7)), cents / 100, accounts[payer][0]
    yield from (("accounts", number, *one[:2], one[2] / 100, one[3] / 100) for number, one in accounts.items())
    for journal in range(1, 151):
        debits = [rng.randrange(100, 9999) for _ in range(rng.randint(1, 3))]
        yield "journals", journal, day(rng, 2023, 365)
        yield from (("postings", journal, n, *one) for n, one in enumerate([*(("D", cents) for cents in debits), ("C", sum(debits))], 1))


@case(
    """create table schools (id integer primary key, name text unique);
    create table courses (code text primary key, school integer references schools, credits integer, seats integer, starts date);
    create table students (id integer primary key, school integer references schools, entered date, earned integer, average real);
    create table enrolments (student integer references students, course text references courses, signed date, mark integer, passed boolean,
        primary key (student, course))""",
    "students courses enrolments",
    ("enrolments join students s on s.id = student join courses c on code = course", "s.school = c.school and signed between entered and starts"),
    ("enrolments", "passed = (mark >= 50)"),
    ("courses", "seats >= (select count(*) from enrolments where course = code)"),
    ("students s", "abs(average - (select avg(mark) from enrolments where student = s.id)) <= 0.051"),
    ("students s", "earned = (select total(credits) from enrolments join courses on code = course where student = s.id and passed)"),
)
def college(rng):
    yield from (("schools", n, name) for n, name in enumerate(["Arts", "Law", "Science"], 1))
    courses = [[f"C{n}", rng.randint(1, 3), rng.choice([3, 5, 6, 10]), 0, day(rng, 2023, 400)] for n in rng.sample(range(1000, 9999), 45)]
    for student in range(1, 221):
        school, entered = rng.randint(1, 3), day(rng, 2021, 600)
        taken = [(course, rng.randint(25, 98)) for course in rng.sample([one for one in courses if one[1] == school], rng.randint(2, 6))]
        yield "students", student, school, entered, sum(one[2] for one, mark in taken if mark >= 50), round(sum(mark for _, mark in taken) / len(taken), 1)
        for course, mark in taken:
            course[3] += 1
            yield "enrolments", student, course[0], course[4] - timedelta(rng.randint(1, 60)), mark, mark >= 50
    yield from (("courses", *one[:3], one[3] + rng.randrange(12), one[4]) for one in courses)


@case(
    """create table vans (plate text primary key, payload integer, bought date);
    create table tours (id integer primary key, van text references vans, left_at timestamp, kg real, km real);
    create table stops (id integer primary key, tour integer references tours, seq integer, reached timestamp, km real, unique (tour, seq));
    create table parcels (barcode text primary key, stop integer references stops, kg real, class text)""",
    "tours stops parcels",
    ("tours join vans on plate = van", "kg <= payload and left_at >= bought"),
    ("tours t", "abs(km - (select sum(km) from stops where tour = t.id)) < 0.05"),
    ("tours t", "abs(kg - (select sum(p.kg) from parcels p join stops s on s.id = stop where tour = t.id)) < 0.05"),
    ("stops s join tours t on t.id = tour", "reached > ifnull((select reached from stops where tour = t.id and seq = s.seq - 1), left_at)"),
    ("parcels", "(class = 'heavy') = (kg >= 20)"),
)
def fleet(rng):
    vans = [(f"{''.join(rng.choices('BCDFGHKLMNPRSTVW', k=3))}-{rng.randrange(1000):03}", rng.choice([400, 600, 900]), day(rng, 2019, 1000)) for _ in range(25)]
    yield from (("vans", *one) for one in vans)
    stop = 0
    for tour in range(1, 121):
        left = reached = datetime(2023, 1, 1, 6) + timedelta(rng.randrange(300), minutes=rng.randrange(180))
        kg = km = 0
        for seq in range(1, rng.randint(3, 7)):
            stop, reached, leg = stop + 1, reached + timedelta(minutes=rng.randint(5, 50)), rng.randint(5, 300)
            km += leg
            yield "stops", stop, tour, seq, reached, leg / 10
            for weight in rng.choices(range(2, 300), k=rng.randint(1, 2)):
                kg += weight
                yield "parcels", f"PK{rng.randrange(10**10):010}", stop, weight / 10, "heavy" if weight >= 200 else "light"
        yield "tours", tour, rng.choice(vans)[0], left, kg / 10, km / 10


@case(
    """create table clubs (id integer primary key, code text unique, division integer, founded integer, scored integer);
    create table players (id integer primary key, club integer references clubs, shirt integer, born date, place text, unique (club, shirt));
    create table games (id integer primary key, home integer references clubs, away integer references clubs, played date, goals integer);
    create table goals (game integer references games, scorer integer references players, minute integer, primary key (game, minute))""",
    "games clubs players goals",
    ("games join clubs h on h.id = home join clubs a on a.id = away", "home != away and h.division = a.division"),
    ("games g", "goals = (select count(*) from goals where game = g.id)"),
    ("goals join games g on g.id = game join players p on p.id = scorer", "club in (home, away) and place != 'keeper'"),
    ("clubs c", "scored = (select count(*) from goals join players p on p.id = scorer where club = c.id)"),
    ("clubs c", "(select count(*) between 11 and 15 and sum(place = 'keeper') = 1 from players where club = c.id)"),
)
def league(rng):
    squads, scored, player = {}, dict.fromkeys(range(1, 25), 0), 0
    for club in scored:
        shirts = rng.sample(range(1, 40), rng.randint(11, 15))
        squads[club] = range(player + 2, player + len(shirts) + 1)
        for at, shirt in enumerate(shirts):
            yield "players", (player := player + 1), club, shirt, day(rng, 1990, 5000), rng.choice(["back", "middle", "front"]) if at else "keeper"
    for game in range(1, 301):
        sides, minutes = rng.sample(range(1 + game % 2, 25, 2), 2), rng.sample(range(1, 91), rng.randint(0, 5))
        yield "games", game, *sides, day(rng, 2023, 600), len(minutes)
        for minute in minutes:
            scored[club := rng.choice(sides)] += 1
            yield "goals", game, rng.choice(squads[club]), minute
    yield from (("clubs", club, f"K{code}", club % 2 + 1, rng.randrange(1880, 1990), scored[club]) for club, code in zip(scored, rng.sample(range(10**4, 10**5), 24), strict=True))


@case(
    """create table members (card text primary key, kind text, joined date, fines real);
    create table books (id integer primary key, year integer, pages integer, copies integer);
    create table copies (id integer primary key, book integer references books, n integer, bought date, unique (book, n));
    create table loans (id integer primary key, copy integer references copies, member text references members, taken date, due date, back date, fine real)""",
    "loans members books copies",
    ("loans join members on card = member", "taken >= joined and julianday(due) - julianday(taken) = iif(kind = 'staff', 28, 14)"),
    ("loans join copies c on c.id = copy", "taken >= bought"),
    ("loans", "abs(fine - 0.25 * max(julianday(back) - julianday(due), 0)) < 0.001"),
    ("members", "abs(fines - (select total(fine) from loans where member = card)) < 0.001"),
    ("books b", "copies = (select max(n) from copies where book = b.id)"),
    ("copies join books b on b.id = book", "strftime('%Y', bought) + 0 >= year"),
)
def library(rng):
    members = {f"L{n}": [rng.choice(["adult", "child", "staff"]), day(rng, 2018, 1800), 0] for n in rng.sample(range(10**6, 10**7), 120)}
    copies = []
    for book in range(1, 151):
        yield "books", book, (year := rng.randrange(1995, 2023)), rng.randrange(80, 900), (count := rng.randint(1, 4))
        copies += [(len(copies) + n, book, n, day(rng, max(year, 2015), 360)) for n in range(1, count + 1)]
    yield from (("copies", *one) for one in copies)
    for loan in range(1, 801):
        copy, card = rng.choice(copies), rng.choice(list(members))
        taken = max(copy[3], members[card][1]) + timedelta(rng.randrange(400))
        due, back = taken + timedelta(28 if members[card][0] == "staff" else 14), taken + timedelta(rng.randrange(1, 45))
        members[card][2] += (fine := 0.25 * max((back - due).days, 0))
        yield "loans", loan, copy[0], card, taken, due, back, fine
    yield from (("members", card, *one) for card, one in members.items())


@case(
    """create table plans (id integer primary key, name text unique, cents integer, seats integer);
    create table tenants (id integer primary key, plan integer references plans, created date);
    create table users (tenant integer references tenants, id integer, added date, role text, primary key (tenant, id));
    create table bills (id integer primary key, tenant integer references tenants, issued date, seats integer, cents integer);
    create table tickets (id integer primary key, tenant integer, user integer, opened date, closed date, state text, foreign key (tenant, user) references users)""",
    "tickets tenants users bills",
    ("tenants t join plans p on p.id = plan", "(select count(*) <= seats and sum(role = 'owner') = 1 from users where tenant = t.id)"),
    ("bills b join tenants t on t.id = tenant join plans p on p.id = plan", "b.cents = b.seats * p.cents and b.seats <= p.seats and issued >= created"),
    ("users join tenants t on t.id = tenant", "added >= created and (role != 'owner' or added = created)"),
    ("tickets t join users u on (u.tenant, u.id) = (t.tenant, user)", "opened >= added and closed >= opened and (closed is null) = (state = 'open')"),
)
def saas(rng):
    plans = [(1, "Basic", 900, 3), (2, "Team", 1500, 6), (3, "Firm", 2400, 12)]
    yield from (("plans", *one) for one in plans)
    for tenant in range(1, 121):
        plan, created = rng.choice(plans), day(rng, 2021, 900)
        yield "tenants", tenant, plan[0], created
        for user in range(1, rng.randint(1, plan[3]) + 1):
            yield "users", tenant, user, (added := created + timedelta(rng.randrange(200) * (user > 1))), rng.choice(["editor", "viewer"]) if user > 1 else "owner"
            for _ in range(rng.randint(0, 2)):
                opened, done = added + timedelta(rng.randrange(300)), rng.random() < 0.8
                yield "tickets", None, tenant, user, opened, opened + timedelta(rng.randrange(15)) if done else None, "done" if done else "open"
        for month in range(rng.randint(1, 6)):
            yield "bills", None, tenant, created + timedelta(30 * month), (seats := rng.randint(1, plan[3])), seats * plan[2]


@case(
    """create table people (id integer primary key, since date, rating real);
    create table lots (id integer primary key, seller integer references people, opens timestamp, closes timestamp, reserve integer, price integer, fee real);
    create table bids (id integer primary key, lot integer references lots, bidder integer references people, made timestamp, amount integer)""",
    "lots people bids",
    ("bids join lots l on l.id = lot", "made between opens and closes and amount >= reserve and bidder != seller"),
    ("lots l", "price is (select max(amount) from bids where lot = l.id) and abs(fee - 0.08 * price) < 0.006"),
    ("bids a join bids b on a.lot = b.lot and a.made < b.made", "a.amount < b.amount"),
    ("lots join people p on p.id = seller", "opens >= since"),
)
def auction(rng):
    people = [(n, day(rng, 2020, 1000), rng.randint(20, 50) / 10) for n in range(1, 101)]
    yield from (("people", *one) for one in people)
    for lot in range(1, 251):
        seller, reserve, days = rng.choice(people), rng.randrange(10, 900), rng.choice([3, 7, 10])
        opens, price = datetime(*seller[1].timetuple()[:3]) + timedelta(minutes=rng.randrange(500_000)), None
        for second in sorted(rng.sample(range(days * 86_400), rng.randint(0, 6))):
            price = (price or reserve) + rng.randint(1, 40)
            yield "bids", None, lot, rng.choice([one[0] for one in people if one is not seller]), opens + timedelta(seconds=second), price
        yield "lots", lot, seller[0], opens, opens + timedelta(days), reserve, price, price and round(0.08 * price, 2)
