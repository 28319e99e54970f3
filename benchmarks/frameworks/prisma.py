"""In the manner of Prisma. A school of online courses. Ids are random text, and times are milliseconds."""

import string

from benchmarks.frameworks.seeding import Seeding, case


def seed(database):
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


CASE = case("User Course Lesson Enrollment Progress", "_prisma_migrations", {"User": ["email", "name"]}, {
    "teachers write": "select 1 from Course c join User u on u.id = authorId where role <> 'TEACHER' or c.createdAt < u.createdAt",
    "length": "select 1 from Course c where minutes is not (select sum(minutes) from Lesson where courseId = c.id)",
    "positions": "select 1 from Lesson group by courseId having max(position) <> count(*)",
    "video key": "select 1 from Lesson where videoKey <> 'videos/' || courseId || '/' || position || '.mp4'",
    "price": "select 1 from Enrollment e join Course c on c.id = courseId where paidCents <> priceCents * (100 - coupon) / 100",
    "students enrol later": "select 1 from Enrollment e join Course c on c.id = courseId join User u on u.id = userId where role <> 'STUDENT' or e.createdAt < max(c.createdAt, u.createdAt)",
    "completed": "select 1 from Enrollment e where completedAt is not (select iif(count(*) = (select count(*) from Lesson where courseId = e.courseId), max(watchedAt), null) from Progress where enrollmentId = e.id)",
    "progress": "select 1 from Progress p join Enrollment e on e.id = enrollmentId join Lesson l on l.id = lessonId where l.courseId <> e.courseId or watchedAt < e.createdAt",
    "watched part": "select 1 from Progress join Lesson l on l.id = lessonId where seconds > 60 * minutes",
})  # fmt: skip
