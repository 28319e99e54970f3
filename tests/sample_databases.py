"""Random databases, each with the tables that must grow and rules that no schema declares.

A rule is a FROM clause and a condition. As in a CHECK constraint, NULL holds.
"""

# fmt: off

import random
import sqlite3
import uuid
from contextlib import closing
from datetime import date, datetime, timedelta

FIRST = "Ada Ben Cleo Dev Eli Fay Gus Hana Ivo Jun Kai Lena Max Nora Omar Pia Raj Sol Tia Uma Vik Wen".split()
LAST = "Abbot Baker Cruz Diaz Evans Frost Gupta Hale Ito Jones Kim Lopez Moss Novak Okafor Park Quinn Reyes Shah Tran Ueda Voss Wolfe Young".split()
DATABASES = {}


def database(schema, growing, *rules):
    def register(rows):
        DATABASES[rows.__name__] = schema, rows, growing.split(), rules

    return register


def write(name, path):
    schema, rows, _, _ = DATABASES[name]
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(schema)
        for table, *cells in rows(random.Random(name)):
            cells = [str(one) if isinstance(one, date) else one for one in cells]
            db.execute(f"insert into {table} values ({', '.join('?' * len(cells))})", cells)
    return path


def query(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql, parameters).fetchall()


def broken(name, path):
    """For each rule that some rows break, how many."""
    counts = {rule: query(path, f"select count(*) from {rows} where not ({rule})")[0][0] for rows, rule in DATABASES[name][3]}
    return {rule: count for rule, count in counts.items() if count}


def day(rng, year=2022, days=700):
    return date(year, 1, 1) + timedelta(rng.randrange(days))


def people(rng, count):
    return rng.sample([(first, last) for first in FIRST for last in LAST], count)


@database(
    """
    create table regions (id integer primary key, name text not null unique, vat integer not null);
    create table clients (id integer primary key autoincrement, email varchar(30) not null unique,
        region integer not null references regions, since date not null, spent numeric(9, 2) not null);
    create table items (sku text primary key, price numeric(6, 2) not null check (price > 0), launched date not null);
    create table invoices (id integer primary key, number text not null unique, client integer not null references clients,
        issued date not null, line_count integer not null, net numeric(8, 2) not null, shipping numeric(4, 2) not null,
        gross numeric(8, 2) not null);
    create table lines (invoice integer not null references invoices, position integer not null, sku text not null references items,
        quantity integer not null, price numeric(6, 2) not null, primary key (invoice, position));
    create table payments (id integer primary key, invoice integer not null references invoices, paid date not null, amount numeric(8, 2) not null);
    """,
    "invoices clients items lines payments",
    ("invoices i", "abs(net - (select sum(quantity * price) from lines where invoice = i.id)) < 0.005"),
    ("invoices i", "line_count = (select count(*) from lines where invoice = i.id) and line_count between 1 and 5"),
    ("invoices i", "line_count = (select max(position) from lines where invoice = i.id)"),
    ("invoices", "abs(gross - net - shipping) < 0.005 and number = printf('INV-%06d', id)"),
    ("invoices join clients c on c.id = client", "issued >= since"),
    ("clients c", "abs(spent - (select total(gross) from invoices where client = c.id)) < 0.005"),
    ("lines l join items t using (sku) join invoices i on i.id = invoice", "l.price = t.price and issued >= launched"),
    ("payments join invoices i on i.id = invoice", "paid >= issued and amount = gross"),
)
def billing(rng):
    yield from (("regions", at, *one) for at, one in enumerate([("North", 19), ("South", 21), ("Isles", 7)], 1))
    items = {f"P{n}": (rng.randrange(200, 9000, 5) / 100, day(rng, 2021, 600)) for n in rng.sample(range(10000, 99999), 40)}
    yield from (("items", sku, *cells) for sku, cells in items.items())
    number = 0
    for client, (first, last) in enumerate(people(rng, 40), 1):
        since, spent = day(rng, days=400), 0
        for _ in range(rng.randint(0, 6)):
            number, issued = number + 1, since + timedelta(rng.randrange(300))
            skus = rng.sample([sku for sku in items if items[sku][1] <= issued], rng.randint(1, 5))
            lines = [(sku, rng.randint(1, 6), items[sku][0]) for sku in skus]
            net, shipping = round(sum(q * p for _, q, p in lines), 2), rng.choice([0, 4.9, 9.5])
            spent += (gross := round(net + shipping, 2))
            yield "invoices", number, f"INV-{number:06d}", client, issued, len(lines), net, shipping, gross
            yield from (("lines", number, at, *line) for at, line in enumerate(lines, 1))
            if rng.random() < 0.7:
                yield "payments", None, number, issued + timedelta(rng.randrange(30)), gross
        yield "clients", client, f"{first}.{last}@{rng.choice(['mail', 'post'])}.example".lower(), rng.randint(1, 3), since, round(spent, 2)


@database(
    """
    create table teams (id integer primary key, code text not null unique, budget integer not null, lead integer references staff);
    create table staff (id integer primary key, name text not null, team integer not null references teams, boss integer references staff,
        role text not null, city text not null, hired date not null, salary integer not null);
    create table reviews (subject integer not null references staff, author integer not null references staff, held date not null,
        score integer not null check (score between 1 and 5), primary key (subject, author), check (subject != author));
    """,
    "staff teams reviews",
    ("staff s join staff b on b.id = s.boss", "s.id != b.id and s.team = b.team and s.city = b.city and s.hired >= b.hired and s.salary < b.salary"),
    ("staff", "(boss is null) = (role = 'lead')"),
    ("teams t join staff s on s.id = lead", "role = 'lead' and s.team = t.id"),
    ("teams t", "budget >= (select sum(salary) from staff where team = t.id)"),
    ("reviews join staff s on s.id = subject join staff a on a.id = author", "held >= s.hired and held >= a.hired and a.role != 'junior'"),
)
def company(rng):
    staff = []
    for team, code in enumerate(rng.sample(range(10000, 99999), 25), 1):
        city, first = rng.choice(["Oslo", "Lyon", "Porto", "Graz"]), len(staff)
        staff.append((first + 1, team, None, "lead", city, day(rng, 2015), rng.randrange(80, 120) * 1000))
        for _ in range(rng.randint(1, 7)):
            boss = rng.choice([one for one in staff[first:] if one[3] != "junior"])
            role = "senior" if boss[3] == "lead" and rng.random() < 0.5 else "junior"
            staff.append((len(staff) + 1, team, boss[0], role, city, boss[5] + timedelta(rng.randrange(900)), boss[6] - rng.randrange(5, 25) * 1000))
        yield "teams", team, f"T{code}", sum(one[6] for one in staff[first:]) + rng.randrange(60) * 1000, first + 1
    for one in staff:
        yield "staff", one[0], f"{rng.choice(FIRST)} {rng.choice(LAST)}", *one[1:]
        for author in rng.sample([a for a in staff if a[3] != "junior" and a is not one], rng.randint(0, 2)):
            yield "reviews", one[0], author[0], max(one[5], author[5]) + timedelta(rng.randrange(400)), rng.randint(1, 5)


@database(
    """
    create table users (id text primary key, handle text not null collate nocase unique, joined timestamp not null, post_count integer not null);
    create table tags (id integer primary key, name text not null);
    create table posts (id integer primary key, author text not null references users, handle text not null, title text not null,
        created timestamp not null, likes integer not null, last_reply timestamp);
    create table post_tags (post integer references posts, tag integer references tags, primary key (post, tag)) without rowid;
    create table likes (post integer not null references posts, fan text not null references users, unique (post, fan));
    create table replies (id integer primary key, post integer not null references posts, parent integer references replies, created timestamp not null);
    """,
    "posts users post_tags likes replies",
    ("posts p join users u on u.id = author", "created >= joined and p.handle = u.handle"),
    ("users u", "post_count = (select count(*) from posts where author = u.id) and length(id) = 36 and substr(id, 15, 1) = '4'"),
    ("posts p", "likes = (select count(*) from likes where post = p.id) and last_reply is (select max(created) from replies where post = p.id)"),
    ("posts p", "(select count(*) between 1 and 3 from post_tags where post = p.id)"),
    ("replies r join posts p on p.id = post", "r.created > p.created"),
    ("replies r join replies q on q.id = r.parent", "r.post = q.post and r.created > q.created"),
)
def forum(rng):
    yield from (("tags", at, name) for at, name in enumerate(["news", "help", "ideas", "bugs", "off topic", "jobs"], 1))
    users = [(str(uuid.UUID(int=rng.getrandbits(128), version=4)), f"{first.lower()}{rng.randrange(10, 999)}", datetime(2023, 1, 1) + timedelta(seconds=rng.randrange(10**7))) for first, _ in people(rng, 50)]
    post = reply = 0
    for user, handle, joined in users:
        yield "users", user, handle, joined, (count := rng.randint(0, 5))
        for _ in range(count):
            post, created, thread = post + 1, joined + timedelta(seconds=rng.randrange(10**7)), []
            for _ in range(rng.randint(0, 4)):
                parent, after = rng.choice([(None, created), *thread])
                thread.append((reply := reply + 1, after + timedelta(seconds=rng.randrange(60, 10**5))))
                yield "replies", reply, post, parent, thread[-1][1]
            fans, title = rng.sample(users, rng.randint(0, 6)), " ".join(rng.choices(LAST, k=rng.randint(3, 9))).capitalize()
            yield "posts", post, user, handle, title, created, len(fans), max((at for _, at in thread), default=None)
            yield from (("likes", post, fan[0]) for fan in fans)
            yield from (("post_tags", post, tag) for tag in rng.sample(range(1, 7), rng.randint(1, 3)))


@database(
    """
    create table rooms (hotel text not null, number integer not null, kind text not null, beds integer not null, rate integer not null, primary key (hotel, number));
    create table guests (id integer primary key, name text not null, born date not null);
    create table stays (id integer primary key, hotel text not null, room integer not null, guest integer not null references guests,
        arrives date not null, leaves date not null, people integer not null, price integer not null,
        foreign key (hotel, room) references rooms, check (leaves > arrives));
    create table entries (stay integer not null references stays, step integer not null, change integer not null, balance integer not null, primary key (stay, step));
    """,
    "stays rooms guests entries",
    ("stays s join rooms r on (r.hotel, number) = (s.hotel, room)", "people <= beds and price = rate * (julianday(leaves) - julianday(arrives))"),
    ("stays s join stays t on (s.hotel, s.room) = (t.hotel, t.room) and s.id < t.id", "s.leaves <= t.arrives or t.leaves <= s.arrives"),
    ("rooms", "beds = case kind when 'single' then 1 when 'double' then 2 else 4 end"),
    ("entries e", "balance = (select sum(change) from entries where stay = e.stay and step <= e.step)"),
)
def hotel(rng):
    yield from (("guests", at, " ".join(name), day(rng, 1950, 18000)) for at, name in enumerate(people(rng, 45), 1))
    stay = 0
    for house, number in ((house, number) for house in ("Alp", "Bay", "Sky") for number in range(1, 11)):
        kind, beds = rng.choice([("single", 1), ("double", 2), ("suite", 4)])
        rate, leaves = beds * 40 + rng.randrange(0, 60, 5), day(rng, 2024, 100)
        yield "rooms", house, number, kind, beds, rate
        for _ in range(rng.randint(2, 9)):
            arrives, nights, balance = leaves + timedelta(rng.randrange(20)), rng.randint(1, 9), 0
            stay, leaves = stay + 1, arrives + timedelta(nights)
            yield "stays", stay, house, number, rng.randint(1, 45), arrives, leaves, rng.randint(1, beds), nights * rate
            for step in range(1, rng.randint(1, 5)):
                balance += (change := rng.randint(-50, 90))
                yield "entries", stay, step, change, balance


@database(
    '''
    create table "order" ("select" integer primary key on conflict replace, "a ""b""" text not null, "größe %s" real, photo blob,
        token blob not null unique, twice real generated always as ("größe %s" * 2) stored check (twice != 13), code varchar(9) not null);
    create unique index "by code" on "order" (lower(code));
    create table "x; drop table ""order""" (id integer primary key, "the order" integer not null references "ORDER" ("SELECT"),
        main integer not null, a integer not null, b integer not null, mixed, check ((a + b) % 3 != 0));
    create unique index one_main on "x; drop table ""order""" ("the order") where main;
    create table nothing_yet (id integer primary key, "order" integer references "order");
    create table versions (version text primary key);
    create table log (id integer primary key, "order" integer not null references "order");
    create trigger logged after insert on "order" begin insert into log ("order") values (new."select"); end;
    create view big as select * from "order" where twice > 10;
    create virtual table search using fts5(body);
    pragma user_version = 7;
    ''',
    "order log",
    ('"order" o', '(select count(*) = 1 from log where "order" = o."select") and length(token) = 16 and typeof(token) = \'blob\''),
    ('"order" o', '(select sum(main) = 1 from "x; drop table ""order""" where "the order" = o."select")'),
)
def awkward(rng):
    yield "versions", "a1f93c"
    for number, code in enumerate(rng.sample(range(100, 9999), 60), 1):
        size = rng.choice([None, rng.choice([n for n in range(1, 40) if n != 13]) / 2])
        note = rng.choice(["it's", 'say "hi"', "=1+1", "two\nlines", "", "NULL", "tab\there"])
        yield '"order"', number, note, size, rng.choice([None, rng.randbytes(20)]), rng.randbytes(16), f"{rng.choice(LAST)[:4]}-{code}"
        for place in range(rng.randint(1, 3)):
            a = rng.randrange(100)
            yield '"x; drop table ""order"""', None, number, int(not place), a, rng.choice([b for b in range(100) if (a + b) % 3]), rng.choice([1, "one", 2.5, None])
