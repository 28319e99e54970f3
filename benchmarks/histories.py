"""Ten further tables whose rows depend on each other. All are random, and model-written.

Each function yields the rows of one group. A rule is SQL, where the window `w` is the group in order.
"""

from datetime import date, datetime, timedelta

PORTS = ["Bilbao", "Cork", "Gdansk", "Genoa", "Hull", "Kiel", "Nantes", "Porto", "Riga", "Turku"]
STATES = dict(
    new=["open"],
    open=["waiting", "solved"],
    waiting=["open", "solved"],
    solved=["open", "closed", "closed"],
)


def money(pence):
    return f"{pence / 100:.2f}"


def journal(rng, number):
    head = dict(entry=f"JE{7000 + number}", posted=date(2024, 1, 1) + timedelta(rng.randrange(360)))
    debits = [rng.randint(500, 90_000) for _ in range(rng.randint(1, 3))]
    for at, pence in enumerate([*debits, -sum(debits)], 1):
        account = rng.choice(["rent", "wages", "stock", "fuel"] if pence > 0 else ["bank", "cash"])
        yield head | dict(
            line=at, account=account, debit=money(max(pence, 0)), credit=money(max(-pence, 0))
        )


def salaries(rng, number):
    start, pay = date(2005, 1, 1) + timedelta(rng.randrange(3000)), 100 * rng.randint(250, 600)
    for _ in range(rng.randint(2, 9)):
        end = start + timedelta(rng.randint(180, 700))
        yield dict(employee=10_000 + number, since=start, until=end, salary=pay)
        start, pay = end + timedelta(1), pay + 100 * rng.randint(1, 40)


def meter(rng, number):
    day, reading, tariff = (
        date(2023, 1, rng.randint(1, 28)),
        rng.randint(0, 40_000),
        rng.choice(["day", "night"]),
    )
    for _ in range(rng.randint(6, 14)):
        day, used = day + timedelta(rng.randint(27, 34)), rng.randint(80, 600)
        yield dict(
            meter=f"M-{(number * 7919) % 90_000 + 10_000}",
            tariff=tariff,
            day=day,
            used=used,
            reading=(reading := reading + used),
        )


def case_log(rng, number):
    state, at = "new", datetime(2024, 3, 1) + timedelta(minutes=rng.randrange(200_000))
    while state:
        yield dict(
            issue=number, changed=at, state=state, agent=rng.choice(["ada", "bo", "cy", "di"])
        )
        state, at = (
            rng.choice(STATES.get(state, [None])),
            at + timedelta(minutes=rng.randint(2, 3000)),
        )


def loan(rng, number):
    owed, percent = 10_000 * rng.randint(20, 300), rng.choice([0.5, 0.75, 1.0])
    for month in range(1, rng.randint(5, 16)):
        interest, paid = int(owed * percent / 100 + 0.5), 100 * rng.randint(50, 120)
        yield dict(
            loan=f"L{500 + number}",
            percent=percent,
            instalment=month,
            interest=money(interest),
            paid=money(paid),
            owed=money(owed := owed + interest - paid),
        )


def voyage(rng, number):
    port, day = rng.choice(PORTS), date(2024, 1, 1) + timedelta(rng.randrange(250))
    for leg in range(1, rng.randint(3, 8)):
        to, arrives = (
            rng.choice([one for one in PORTS if one != port]),
            day + timedelta(rng.randint(1, 6)),
        )
        yield dict(
            voyage=f"V{2400 + number}",
            leg=leg,
            origin=port,
            destination=to,
            sails=day,
            arrives=arrives,
        )
        port, day = to, arrives + timedelta(rng.randint(0, 3))


def portfolio(rng, number):
    cuts = [0, *sorted(rng.sample(range(5, 100, 5), rng.randint(1, 4))), 100]
    head = dict(portfolio=3000 + number, opened=date(2020, 1, 1) + timedelta(rng.randrange(1500)))
    for at, fund in enumerate(
        rng.sample(["bonds", "cash", "gold", "land", "shares", "timber"], len(cuts) - 1)
    ):
        yield head | dict(fund=fund, share=cuts[at + 1] - cuts[at], fee=money(rng.randint(10, 190)))


def bin_card(rng, number):
    held, at = rng.randint(20, 200), datetime(2024, 5, 1, 8) + timedelta(hours=rng.randrange(200))
    for _ in range(rng.randint(8, 25)):
        way = "out" if held > 5 and rng.random() < 0.65 else "in"
        units, at = (
            rng.randint(1, min(held, 40) if way == "out" else 80),
            at + timedelta(hours=rng.randint(1, 90)),
        )
        yield dict(
            bin=f"A{number:03d}",
            moved=at,
            way=way,
            units=units,
            held=(held := held + (units if way == "in" else -units)),
        )


def auction(rng, number):
    at, bid, bidder = (
        datetime(2024, 6, 1) + timedelta(seconds=rng.randrange(5_000_000)),
        5 * rng.randint(2, 80),
        None,
    )
    for _ in range(rng.randint(2, 12)):
        bidder = rng.choice(
            [one for one in ["ana", "ben", "col", "dee", "eli", "fay"] if one != bidder]
        )
        at, bid = (
            at + timedelta(seconds=rng.randint(5, 9000)),
            bid + rng.choice([5, 5, 10, 20, 25, 50]),
        )
        yield dict(lot=800 + number, placed=at, bidder=bidder, bid=bid)


def cash_book(rng, number):
    """The whole table is one group."""
    day, balance = date(2015, 1, 1), 900_000
    for _ in range(1000):
        day, pence = day + timedelta(rng.randint(1, 3)), rng.randint(100, 30_000)
        is_paid = rng.random() < (0.6 if balance > 900_000 else 0.4)
        balance += -pence if is_paid else pence
        yield dict(
            book="main",
            day=day,
            received="" if is_paid else money(pence),
            paid=money(pence) if is_paid else "",
            balance=money(balance),
        )


def cases(groups):
    """`groups` is the judge, which has the measures."""
    moves = groups.steps(
        "state", {state: list(dict.fromkeys(after)) for state, after in STATES.items()}, "new"
    )
    listed = [
        (journal, "entry", "line", [groups.same("posted"), "line = row_number() over w", "abs(sum(debit - credit) over (partition by entry)) < 0.005", "(debit = 0) <> (credit = 0)"]),
        (salaries, "employee", "since", ["since = date(lag(until) over w, '+1 day')", "until > since", "salary > lag(salary) over w"]),
        (meter, "meter", "day", [groups.same("tariff"), "reading = lag(reading) over w + used", "julianday(day) - julianday(lag(day) over w) between 27 and 34"]),
        (case_log, "issue", "changed", [moves, "(state = 'closed') = (lead(state) over w is null)"]),
        (loan, "loan", "instalment", [groups.same("percent"), "instalment = row_number() over w", "abs(interest - lag(owed) over w * percent / 100.0) < 0.0051", "abs(owed - lag(owed) over w - interest + paid) < 0.005"]),
        (voyage, "voyage", "leg", ["leg = row_number() over w", "origin = lag(destination) over w", "origin <> destination", "sails >= lag(arrives) over w", "arrives > sails"]),
        (portfolio, "portfolio", "fund", [groups.same("opened"), "sum(share) over (partition by portfolio) = 100", "count(*) over (partition by portfolio, fund) = 1"]),
        (bin_card, "bin", "moved", ["held = lag(held) over w + iif(way = 'in', units, -units)", "held >= 0"]),
        (auction, "lot", "placed", ["bid > lag(bid) over w", "bidder <> lag(bidder) over w"]),
        (cash_book, "book", "day", ["abs(balance - lag(balance) over w - ifnull(received, 0) + ifnull(paid, 0)) < 0.005", "(received is null) <> (paid is null)"]),
    ]  # fmt: skip
    return {one[0].__name__: groups.Grouped(*one) for one in listed}
