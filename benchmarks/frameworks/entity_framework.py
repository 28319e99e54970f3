"""In the manner of Entity Framework. Projects, and the hours that are billed for them."""

from datetime import timedelta

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
    own = Seeding(database, """
        create table __EFMigrationsHistory (MigrationId text primary key, ProductVersion text not null);
        create table Clients (Id integer primary key, Name text not null, Currency text not null, PaymentDays integer not null);
        create table Employees (Id integer primary key, FullName text not null, ManagerId integer references Employees, Grade integer not null,
            HourlyRate real not null, HiredOn date not null);
        create table Projects (Id integer primary key, ClientId integer not null references Clients, Code text not null unique,
            StartsOn date not null, EndsOn date not null, BudgetHours integer not null, IsDeleted integer not null, DeletedAt datetime);
        create table Invoices (Id integer primary key, ProjectId integer not null references Projects, Currency text not null,
            IssuedOn date not null, DueOn date not null, Total real not null);
        create table TimeEntries (Id integer primary key, ProjectId integer not null references Projects, EmployeeId integer not null references Employees,
            InvoiceId integer references Invoices, Day date not null, Minutes integer not null, Amount real not null);
    """)  # fmt: skip
    rng, first, staff = own.rng, START.date(), []
    database.execute("insert into __EFMigrationsHistory values ('20230101090000_Initial', '8.0.1'), ('20230301090000_Invoices', '8.0.2')")  # fmt: skip
    for number in range(60):
        grade = 5 if number < 3 else rng.randint(1, 4)
        seniors = [key for key, theirs, _ in staff if theirs > grade]
        rate, hired = (
            40 + 20 * grade + 2 * rng.randrange(10),
            first - timedelta(rng.randrange(2000)),
        )
        key = own.add(
            "Employees", own.faker.name(), rng.choice(seniors or [None]), grade, rate, str(hired)
        )
        staff.append((key, grade, rate))
    for _ in range(40):
        currency, days = rng.choice(["EUR", "USD", "CHF"]), rng.choice([14, 30, 45, 60])
        client = own.add("Clients", own.faker.unique.company(), currency, days)
        for number in range(1, rng.randint(2, 4)):
            start, length = first + timedelta(rng.randrange(500)), rng.randint(30, 200)
            entries = sorted(
                (
                    start + timedelta(rng.randrange(length + 1)),
                    15 * rng.randint(1, 32),
                    *rng.choice(staff),
                )
                for _ in range(rng.randint(4, 20))
            )
            end, gone = start + timedelta(length), rng.random() < 0.15
            budget = sum(entry[1] for entry in entries) // 60 + rng.randint(1, 40)
            deleted = (
                f"{end + timedelta(rng.randint(1, 60))} 09:{rng.randrange(60):02}:00"
                if gone
                else None
            )
            project = own.add(
                "Projects",
                client,
                f"P{client:03}-{number}",
                str(start),
                str(end),
                budget,
                int(gone),
                deleted,
            )
            billed, invoice = entries[: rng.randint(0, len(entries))], None
            if billed:
                issued = billed[-1][0] + timedelta(rng.randint(1, 10))
                total = sum(minutes * rate / 60 for _, minutes, _, _, rate in billed)
                invoice = own.add(
                    "Invoices", project, currency, str(issued), str(issued + timedelta(days)), total
                )
            for at, (day, minutes, employee, _, rate) in enumerate(entries):
                cells = str(day), minutes, minutes * rate / 60
                own.add(
                    "TimeEntries", project, employee, invoice if at < len(billed) else None, *cells
                )


CASE = case("Clients Employees Projects Invoices TimeEntries", "__EFMigrationsHistory", {"Employees": ["FullName"]}, {
    "manager is senior": "select 1 from Employees e join Employees m on m.Id = e.ManagerId where m.Grade <= e.Grade",
    "code": "select 1 from Projects where Code not like printf('P%03d-%%', ClientId)",
    "soft delete": "select 1 from Projects where IsDeleted <> (DeletedAt is not null) or DeletedAt < EndsOn",
    "budget": "select 1 from Projects p where (select sum(Minutes) from TimeEntries where ProjectId = p.Id) > 60 * BudgetHours",
    "terms": "select 1 from Invoices i join Projects p on p.Id = ProjectId join Clients c on c.Id = ClientId where i.Currency <> c.Currency or julianday(DueOn) - julianday(IssuedOn) <> PaymentDays",
    "total": "select 1 from Invoices i where abs(Total - (select total(Amount) from TimeEntries where InvoiceId = i.Id)) > 0.005",
    "within the project": "select 1 from TimeEntries t join Projects p on p.Id = ProjectId where Day not between StartsOn and EndsOn",
    "amount": "select 1 from TimeEntries t join Employees e on e.Id = EmployeeId where abs(Amount - Minutes * HourlyRate / 60) > 0.005",
    "billed later": "select 1 from TimeEntries t join Invoices i on i.Id = InvoiceId where i.ProjectId <> t.ProjectId or IssuedOn <= Day",
})  # fmt: skip
