"""In the manner of Laravel."""

import json

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
    own = Seeding(
        database,
        """
        create table migrations (id integer primary key, migration varchar not null, batch integer not null);
        create table customers (id integer primary key, name varchar not null, email varchar not null unique, phone varchar, remember_token varchar(100), created_at datetime);
        create table products (id integer primary key, sku varchar(12) unique, name varchar, price integer not null, stock integer check (stock >= 0), options text);
        create table orders (id integer primary key, customer_id integer not null references customers, number varchar unique, status varchar, total integer, shipping text, created_at datetime, deleted_at datetime);
        create table order_product (id integer primary key, order_id integer not null references orders, product_id integer not null references products, quantity integer, price integer, unique (order_id, product_id));
        create table payments (id integer primary key, order_id integer not null, amount integer, created_at datetime);
        create table activity_log (id integer primary key, event varchar, subject_type varchar, subject_id integer, properties text, created_at datetime);
    """,
    )
    rng, faker = own.rng, own.faker
    for at, table in enumerate(["customers", "products", "orders", "payments"]):
        own.add("migrations", f"2023_01_0{at + 1}_000000_create_{table}_table", 1 + at // 3)
    customers, prices = {}, {}
    for _ in range(110):
        joined = own.after(START, 200)
        customers[
            number := own.add(
                "customers",
                faker.name(),
                faker.unique.email(),
                faker.phone_number(),
                faker.sha1(),
                joined,
            )
        ] = joined
        own.add(
            "activity_log",
            "created",
            "App\\Models\\Customer",
            number,
            json.dumps({"ip": faker.ipv4()}),
            joined,
        )
    for _ in range(45):
        price, options = (
            50 * rng.randint(4, 300) - 1,
            {"colour": rng.choice(["red", "blue", "black"]), "grams": rng.randint(20, 900)},
        )
        prices[
            own.add(
                "products",
                faker.unique.bothify("??-####").upper(),
                faker.unique.word().title(),
                price,
                rng.randint(0, 200),
                json.dumps(options),
            )
        ] = price
    for count in range(1, 401):
        customer, lines = (
            rng.choice(list(customers)),
            {one: rng.randint(1, 4) for one in rng.sample(list(prices), rng.randint(1, 4))},
        )
        made, status, total = (
            own.after(customers[customer], 250),
            rng.choice(["open", "paid", "paid", "cancelled"]),
            sum(prices[one] * units for one, units in lines.items()),
        )
        shipping = json.dumps({"street": faker.street_address(), "city": faker.city()})
        order = own.add(
            "orders",
            customer,
            f"ORD-{count:06}",
            status,
            total,
            shipping,
            made,
            own.after(made, 4) if status == "cancelled" else None,
        )
        for product, units in lines.items():
            own.add("order_product", order, product, units, prices[product])
        first = rng.choice([total, total // 2])
        for amount in filter(None, [first, total - first]) if status == "paid" else ():
            own.add("payments", order, amount, own.after(made, 10))
        own.add(
            "activity_log",
            "created",
            "App\\Models\\Order",
            order,
            json.dumps({"ip": faker.ipv4()}),
            made,
        )


CASE = case("customers orders order_product payments activity_log", "migrations", {"customers": ["name", "email", "phone", "remember_token"], "orders": ["shipping ->> 'street'"], "activity_log": ["properties ->> 'ip'"]}, {
    "total": "select 1 from orders o where total is not (select sum(quantity * price) from order_product where order_id = o.id)",
    "price": "select 1 from order_product l join products p on p.id = product_id where l.price <> p.price",
    "paid in full": "select 1 from orders o where ifnull((select sum(amount) from payments where order_id = o.id), 0) <> total * (status = 'paid')",
    "payment has an earlier order": "select 1 from payments p left join orders o on o.id = order_id where ifnull(o.created_at, '9') > p.created_at",
    "cancelled is deleted": "select 1 from orders where (status = 'cancelled') <> (deleted_at is not null)",
    "order after joining": "select 1 from orders o join customers c on c.id = customer_id where o.created_at < c.created_at",
    "subject resolves": "select 1 from activity_log where case when subject_type like '%Order' then subject_id not in (select id from orders) else subject_id not in (select id from customers) end",
})  # fmt: skip
