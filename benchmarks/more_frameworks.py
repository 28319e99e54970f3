"""Two applications in the manner of Prisma and of Spring. Both are model-written, with invented people."""

import string
from datetime import timedelta

from benchmarks.frameworks import START, Seeding, case


def prisma(database):
    """A school of online courses. Ids are random text, and times are milliseconds."""
    own = Seeding(database, """
        create table _prisma_migrations (id text primary key, migration_name text not null, finished_at integer);
        create table User (id text primary key, email text not null unique, name text not null, role text not null, createdAt integer not null);
        create table Course (id text primary key, authorId text not null references User, level text not null, priceCents integer not null,
            minutes integer not null, createdAt integer not null);
        create table Lesson (id text primary key, courseId text not null references Course, position integer not null, minutes integer not null,
            videoKey text not null unique, unique (courseId, position));
        create table Enrollment (id text primary key, userId text not null references User, courseId text not null references Course,
            coupon integer not null, paidCents integer not null, createdAt integer not null, completedAt integer, unique (userId, courseId));
        create table Progress (enrollmentId text not null references Enrollment, lessonId text not null references Lesson,
            seconds integer not null, watchedAt integer not null, primary key (enrollmentId, lessonId));
    """)  # fmt: skip
    rng, day = own.rng, 86_400_000

    def insert(table, *cells):
        database.execute(f"insert into {table} values ({', '.join('?' * len(cells))})", cells)

    def add(table, *cells):
        key = "c" + "".join(rng.choices(string.ascii_lowercase + string.digits, k=24))
        insert(table, key, *cells)
        return key

    for at, name in enumerate(["init", "add_progress", "add_coupon"]):
        add("_prisma_migrations", f"2023010{at + 1}120000_{name}", 1672574400000 + at * day)
    users = {}
    for number in range(150):
        role, joined = (
            "TEACHER" if number % 10 == 0 else "STUDENT",
            1673000000000 + rng.randrange(400 * day),
        )
        users[add("User", own.faker.unique.email(), own.faker.name(), role, joined)] = role, joined
    courses = {}
    for author in rng.choices([key for key, (role, _) in users.items() if role == "TEACHER"], k=40):
        lengths = [rng.randint(4, 35) for _ in range(rng.randint(3, 8))]
        price, made = rng.randrange(19, 140) * 100, users[author][1] + rng.randrange(60 * day)
        course = add("Course", author, rng.choice(["BASIC", "ADVANCED"]), price, sum(lengths), made)
        lessons = [
            (add("Lesson", course, at, length, f"videos/{course}/{at}.mp4"), length)
            for at, length in enumerate(lengths, 1)
        ]
        courses[course] = price, made, lessons
    for user, (role, joined) in users.items():
        for course in rng.sample(list(courses), rng.randint(1, 4)) if role == "STUDENT" else ():
            price, made, lessons = courses[course]
            coupon, time = rng.choice([0, 0, 10, 25]), max(joined, made) + rng.randrange(90 * day)
            watched = lessons[: rng.choice([len(lessons), rng.randrange(len(lessons))])]
            times = sorted(time + rng.randrange(30 * day) for _ in watched)
            done = times[-1] if watched == lessons else None
            key = add("Enrollment", user, course, coupon, price * (100 - coupon) // 100, time, done)
            for (lesson, length), at in zip(watched, times, strict=True):
                insert("Progress", key, lesson, rng.randint(30, 60 * length), at)


def spring(database):
    """A chain of hotels."""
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


APPS = {
    prisma: case("User Course Lesson Enrollment Progress", "_prisma_migrations", {"User": ["email", "name"]}, {
        "teachers write": "select 1 from Course c join User u on u.id = authorId where role <> 'TEACHER' or c.createdAt < u.createdAt",
        "length": "select 1 from Course c where minutes is not (select sum(minutes) from Lesson where courseId = c.id)",
        "positions": "select 1 from Lesson group by courseId having max(position) <> count(*)",
        "video key": "select 1 from Lesson where videoKey <> 'videos/' || courseId || '/' || position || '.mp4'",
        "price": "select 1 from Enrollment e join Course c on c.id = courseId where paidCents <> priceCents * (100 - coupon) / 100",
        "students enrol later": "select 1 from Enrollment e join Course c on c.id = courseId join User u on u.id = userId where role <> 'STUDENT' or e.createdAt < max(c.createdAt, u.createdAt)",
        "completed": "select 1 from Enrollment e where completedAt is not (select iif(count(*) = (select count(*) from Lesson where courseId = e.courseId), max(watchedAt), null) from Progress where enrollmentId = e.id)",
        "progress": "select 1 from Progress p join Enrollment e on e.id = enrollmentId join Lesson l on l.id = lessonId where l.courseId <> e.courseId or watchedAt < e.createdAt",
        "watched part": "select 1 from Progress join Lesson l on l.id = lessonId where seconds > 60 * minutes",
    }),
    spring: case("hotel room guest booking invoice", "flyway_schema_history", {"guest": ["full_name", "address"], "invoice": ["billing_address"]}, {
        "beds": "select 1 from booking b join room r on r.id = room_id where adults > beds or check_out <= check_in",
        "no overlap": "select 1 from booking a where exists (select 1 from booking b where b.room_id = a.room_id and b.id <> a.id and b.check_in < a.check_out and a.check_in < b.check_out)",
        "invoiced": "select 1 from booking b where (status = 'CHECKED_OUT') <> exists (select 1 from invoice where booking_id = b.id)",
        "issued": "select 1 from invoice i join booking b on b.id = booking_id where issued_on <> check_out",
        "net": "select 1 from invoice i join booking b on b.id = booking_id join room r on r.id = room_id where abs(net - nightly_rate * (julianday(check_out) - julianday(check_in))) > 0.005",
        "tax": "select 1 from invoice i join booking b on b.id = booking_id join room r on r.id = room_id join hotel h on h.id = hotel_id where abs(tax - net * tax_rate) > 0.0051",
        "reference": "select 1 from invoice where reference <> printf('INV-%s-%06d', substr(issued_on, 1, 4), booking_id)",
        "billed to the guest": "select 1 from invoice i join booking b on b.id = booking_id join guest g on g.id = guest_id where billing_address <> address",
    }),
}  # fmt: skip
