"""In the manner of Sequelize. A warehouse that ships parcels."""

from datetime import timedelta

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
    own = Seeding(database, """
        create table SequelizeMeta (name text primary key);
        create table Carriers (id integer primary key, name text not null, baseCents integer not null, centsPerKilo integer not null, maxGrams integer not null);
        create table Items (id integer primary key, sku text not null unique, grams integer not null, onHand integer not null, createdAt datetime not null);
        create table Receipts (id integer primary key, ItemId integer not null references Items, quantity integer not null, createdAt datetime not null);
        create table Shipments (id integer primary key, CarrierId integer not null references Carriers, trackingNumber text not null unique, grams integer not null,
            cents integer not null, status text not null, createdAt datetime not null, updatedAt datetime not null);
        create table ShipmentItems (id integer primary key, ShipmentId integer not null references Shipments, ItemId integer not null references Items, quantity integer not null);
        create table Scans (id integer primary key, ShipmentId integer not null references Shipments, status text not null, createdAt datetime not null);
    """)  # fmt: skip
    rng, steps = own.rng, ["packed", "collected", "in_transit", "delivered"]
    database.execute(
        "insert into SequelizeMeta values ('20230101-create.js'), ('20230214-scans.js')"
    )
    rates = [("Swift", 450, 120, 30000), ("Parcelo", 390, 150, 20000), ("Nordpost", 700, 60, 60000)]
    carriers = [(own.add("Carriers", *cells), *cells) for cells in rates]
    items = {}
    for number in rng.sample(range(10000, 99999), 90):
        grams, made = rng.randrange(50, 2500, 5), own.after(START, 90)
        items[own.add("Items", f"SKU-{number}", grams, 0, made)] = grams, made
    sent = dict.fromkeys(items, 0)
    for _ in range(350):
        lines = [(item, rng.randint(1, 5)) for item in rng.sample(list(items), rng.randint(1, 4))]
        grams = 200 + sum(items[item][0] * count for item, count in lines)
        carrier, name, base, rate, _ = rng.choice([one for one in carriers if one[-1] >= grams])
        times = [own.after(START + timedelta(120), 300)]
        for _ in range(rng.choice([0, 1, 2, 3, 3, 3])):
            times.append(own.after(times[-1], 2))
        tracking, cents = (
            f"{name[:2].upper()}{rng.randrange(10**9):09}",
            base + rate * -(-grams // 1000),
        )
        shipment = own.add(
            "Shipments", carrier, tracking, grams, cents, steps[len(times) - 1], times[0], times[-1]
        )
        for item, count in lines:
            own.add("ShipmentItems", shipment, item, count)
            sent[item] += count
        for step, time in zip(steps, times, strict=False):
            own.add("Scans", shipment, step, time)
    for item, (_, made) in items.items():
        left = -sent[item]
        while left <= 0:
            own.add("Receipts", item, count := rng.randrange(10, 60), own.after(made, 25))
            left += count
        database.execute("update Items set onHand = ? where id = ?", [left, item])


CASE = case("Items Receipts Shipments ShipmentItems Scans", "SequelizeMeta", {}, {
    "stock": "select 1 from Items i where onHand < 0 or onHand <> (select total(quantity) from Receipts where ItemId = i.id) - (select total(quantity) from ShipmentItems where ItemId = i.id)",
    "received later": "select 1 from Receipts r join Items i on i.id = ItemId where r.createdAt < i.createdAt",
    "weight": "select 1 from Shipments s where grams <> 200 + (select total(quantity * i.grams) from ShipmentItems join Items i on i.id = ItemId where ShipmentId = s.id)",
    "postage": "select 1 from Shipments s join Carriers c on c.id = CarrierId where cents <> baseCents + centsPerKilo * ((grams + 999) / 1000) or grams > maxGrams",
    "tracking": "select 1 from Shipments s join Carriers c on c.id = CarrierId where substr(trackingNumber, 1, 2) <> upper(substr(name, 1, 2))",
    "last scan": "select 1 from Shipments s where (status, updatedAt) <> (select status, createdAt from Scans where ShipmentId = s.id order by createdAt desc limit 1)",
    "first scan": "select 1 from Shipments s where ('packed', createdAt) <> (select status, createdAt from Scans where ShipmentId = s.id order by createdAt limit 1)",
    "an item once": "select 1 from ShipmentItems group by ShipmentId, ItemId having count(*) > 1",
})  # fmt: skip
