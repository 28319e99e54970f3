"""In the manner of Spring. A chain of hotels."""

from datetime import timedelta

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
    own = Seeding(database, """
        create table flyway_schema_history (installed_rank integer primary key, version text, script text, success boolean);
        create table hotel (id integer primary key, city text not null, stars integer not null, tax_rate real not null);
        create table room (id integer primary key, hotel_id integer not null references hotel, number integer not null, beds integer not null,
            nightly_rate real not null, unique (hotel_id, number));
        create table guest (id integer primary key, full_name text not null, address text not null, created_date timestamp not null);
        create table booking (id integer primary key, room_id integer not null references room, guest_id integer not null references guest,
            check_in date not null, check_out date not null, adults integer not null, status text not null, version integer not null);
        create table invoice (id integer primary key, booking_id integer not null unique references booking, reference text not null unique,
            billing_address text not null, issued_on date not null, net real not null, tax real not null);
    """)  # fmt: skip
    rng, rooms = own.rng, []
    for version in 1, 2, 3:
        own.add("flyway_schema_history", str(version), f"V{version}__schema.sql", 1)
    for _ in range(24):
        rate = rng.choice([0.07, 0.1, 0.19])
        hotel = own.add("hotel", own.faker.city(), rng.randint(2, 5), rate)
        for number in range(101, 101 + rng.randint(3, 7)):
            beds, price = rng.randint(1, 4), rng.randrange(5500, 26000, 50) / 100
            rooms.append((own.add("room", hotel, number, beds, price), beds, price, rate))
    guests = [
        (own.add("guest", own.faker.name(), address, own.after(START, 300)), address)
        for address in (own.faker.street_address() for _ in range(200))
    ]
    for room, beds, price, rate in rooms:
        free = START.date() + timedelta(310)
        for guest, address in rng.sample(guests, rng.randint(2, 8)):
            start, nights = free + timedelta(rng.randrange(40)), rng.randint(1, 9)
            free, status = (
                start + timedelta(nights),
                rng.choice(["CHECKED_OUT"] * 4 + ["CANCELLED"]),
            )
            cells = (
                room,
                guest,
                str(start),
                str(free),
                rng.randint(1, beds),
                status,
                rng.randint(1, 3),
            )
            booking, net = own.add("booking", *cells), round(nights * price, 2)
            if status == "CHECKED_OUT":
                billed = address if rng.random() < 0.85 else own.faker.street_address()
                reference = f"INV-{free.year}-{booking:06}"
                own.add(
                    "invoice",
                    booking,
                    reference,
                    billed,
                    str(free),
                    net,
                    round(net * rate + 1e-9, 2),
                )


CASE = case("hotel room guest booking invoice", "flyway_schema_history", {"guest": ["full_name", "address"], "invoice": ["billing_address"]}, {
    "beds": "select 1 from booking b join room r on r.id = room_id where adults > beds or check_out <= check_in",
    "no overlap": "select 1 from booking a where exists (select 1 from booking b where b.room_id = a.room_id and b.id <> a.id and b.check_in < a.check_out and a.check_in < b.check_out)",
    "invoiced": "select 1 from booking b where (status = 'CHECKED_OUT') <> exists (select 1 from invoice where booking_id = b.id)",
    "issued": "select 1 from invoice i join booking b on b.id = booking_id where issued_on <> check_out",
    "net": "select 1 from invoice i join booking b on b.id = booking_id join room r on r.id = room_id where abs(net - nightly_rate * (julianday(check_out) - julianday(check_in))) > 0.005",
    "tax": "select 1 from invoice i join booking b on b.id = booking_id join room r on r.id = room_id join hotel h on h.id = hotel_id where abs(tax - net * tax_rate) > 0.0051",
    "reference": "select 1 from invoice where reference <> printf('INV-%s-%06d', substr(issued_on, 1, 4), booking_id)",
    "billed to the guest": "select 1 from invoice i join booking b on b.id = booking_id join guest g on g.id = guest_id where billing_address <> address",
})  # fmt: skip
