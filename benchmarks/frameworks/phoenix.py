"""In the manner of Phoenix. Tickets for events. Ids are UUIDs."""

import json
import uuid
from datetime import timedelta

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
    own = Seeding(database, """
        create table schema_migrations (version integer primary key, inserted_at text);
        create table venues (id text primary key, city text not null, capacity integer not null, inserted_at text not null);
        create table events (id text primary key, venue_id text not null references venues, starts_at text not null, doors_at text not null,
            seats integer not null, sold integer not null, base_price integer not null, inserted_at text not null);
        create table accounts (id text primary key, email text not null unique, hashed_password text not null, confirmed_at text, inserted_at text not null);
        create table orders (id text primary key, account_id text not null references accounts, event_id text not null references events,
            state text not null, fee integer not null, total integer not null, metadata text not null, inserted_at text not null);
        create table tickets (id text primary key, order_id text not null references orders, tier text not null, price integer not null,
            url text not null unique, scanned_at text);
    """)  # fmt: skip
    rng, events, accounts = own.rng, [], []

    def new_id():
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    def add(table, *cells, key=None):
        cells = [
            one.isoformat() if hasattr(one, "isoformat") else one
            for one in [key or new_id(), *cells]
        ]
        database.execute(f"insert into {table} values ({', '.join('?' * len(cells))})", cells)
        return cells[0]

    for version in 20230101090000, 20230207101500:
        add("schema_migrations", START, key=version)
    for _ in range(160):
        joined = own.after(START, 200)
        confirmed = own.after(joined, 2) if rng.random() < 0.85 else None
        key = add(
            "accounts", own.faker.unique.email(), "$2b$12$" + own.faker.sha1(), confirmed, joined
        )
        accounts += [(key, confirmed)] if confirmed else []
    for _ in range(25):
        capacity, opened = rng.randrange(60, 900, 10), own.after(START, 60)
        venue = add("venues", own.faker.city(), capacity, opened)
        for _ in range(rng.randint(1, 4)):
            listed, price = own.after(opened, 200), rng.randrange(1500, 9000, 100)
            starts = (START + timedelta(rng.randint(330, 500))).replace(hour=rng.randint(17, 21))
            orders = [
                rng.choices(["standard", "reduced", "vip"], [6, 2, 1], k=rng.randint(1, 4))
                for _ in range(rng.randint(2, 12))
            ]
            doors, seats = (
                starts - timedelta(minutes=rng.choice([30, 60, 90])),
                rng.randint(50, capacity),
            )
            events.append(
                (
                    add(
                        "events", venue, starts, doors, seats, sum(map(len, orders)), price, listed
                    ),
                    listed,
                    starts,
                    doors,
                    price,
                    orders,
                )
            )
    for event, listed, starts, doors, price, orders in events:
        for tiers in orders:
            account, confirmed = rng.choice(accounts)
            prices = [
                {"standard": price, "reduced": price // 2, "vip": 2 * price}[tier] for tier in tiers
            ]
            state, fee = rng.choice(["paid"] * 6 + ["refunded"]), 99 + 50 * len(tiers)
            metadata = json.dumps({"channel": rng.choice(["web", "app"]), "tickets": len(tiers)})
            order = add(
                "orders",
                account,
                event,
                state,
                fee,
                fee + sum(prices),
                metadata,
                own.after(max(listed, confirmed), 60),
            )
            for tier, paid in zip(tiers, prices, strict=True):
                came = state == "paid" and rng.random() < 0.9
                scanned = doors + (starts - doors) * rng.randrange(100) // 100 if came else None
                add(
                    "tickets",
                    order,
                    tier,
                    paid,
                    f"https://tickets.example/t/{(key := new_id())}",
                    scanned,
                    key=key,
                )


CASE = case("venues events accounts orders tickets", "schema_migrations", {"accounts": ["email", "hashed_password"]}, {
    "seats": "select 1 from events e join venues v on v.id = venue_id where seats > capacity or e.inserted_at < v.inserted_at or doors_at >= starts_at",
    "sold": "select 1 from events e where sold <> (select count(*) from tickets t join orders o on o.id = order_id where event_id = e.id)",
    "confirmed buyers": "select 1 from orders o join accounts a on a.id = account_id where confirmed_at is null or o.inserted_at < confirmed_at",
    "on sale": "select 1 from orders o join events e on e.id = event_id where o.inserted_at not between e.inserted_at and starts_at",
    "fee and total": "select 1 from orders o where (fee, total, metadata ->> 'tickets') <> (select 99 + 50 * count(*), o.fee + sum(price), count(*) from tickets where order_id = o.id)",
    "price": "select 1 from tickets t join orders o on o.id = order_id join events e on e.id = event_id where price <> base_price * case tier when 'vip' then 2 when 'reduced' then 0.5 else 1 end",
    "url": "select 1 from tickets where url <> 'https://tickets.example/t/' || id",
    "scanned at the door": "select 1 from tickets t join orders o on o.id = order_id join events e on e.id = event_id where scanned_at not between doors_at and starts_at or (scanned_at is not null and state <> 'paid')",
})  # fmt: skip
