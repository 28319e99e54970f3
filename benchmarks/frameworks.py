"""Two applications in the manner of Rails and of Laravel. Both are model-written, with invented people.

Each check is a query for the rows that break it.
"""

import json
import random
from datetime import datetime, timedelta

from faker import Faker

START = datetime(2023, 1, 1)


class Seeding:
    def __init__(self, database, schema):
        self.database, self.rng, self.faker = database, random.Random(0), Faker()
        self.faker.seed_instance(0)
        database.executescript(schema)

    def add(self, table, *cells):
        cells = [str(one) if isinstance(one, datetime) else one for one in cells]
        return self.database.execute(
            f"insert into {table} values (null{', ?' * len(cells)})", cells
        ).lastrowid

    def after(self, moment, days):
        return moment + timedelta(seconds=self.rng.randint(60, 86_400 * days))


def rails(database):
    own = Seeding(
        database,
        """
        create table schema_migrations (version varchar primary key);
        create table ar_internal_metadata (key varchar primary key, value varchar);
        create table users (id integer primary key, email varchar not null unique, encrypted_password varchar not null, full_name varchar, posts_count integer not null, created_at datetime not null, updated_at datetime not null);
        create table posts (id integer primary key, user_id integer not null references users, title varchar, slug varchar unique, state varchar, published_at datetime, created_at datetime not null, updated_at datetime not null);
        create table replies (id integer primary key, post_id integer not null references posts, user_id integer not null, position integer, body text, created_at datetime not null);
        create table likes (id integer primary key, user_id integer not null, likeable_type varchar not null, likeable_id integer not null, created_at datetime not null);
        create unique index one_like on likes (user_id, likeable_type, likeable_id);
        insert into schema_migrations values ('20230104101500'), ('20230217083012'), ('20230530164455');
        insert into ar_internal_metadata values ('environment', 'production');
    """,
    )
    rng, faker, users, things = own.rng, own.faker, {}, []
    for _ in range(90):
        joined = own.after(START, 100)
        users[
            own.add(
                "users",
                faker.unique.email(),
                f"$2a$12${faker.sha256()[:53]}",
                faker.name(),
                0,
                joined,
                own.after(joined, 30),
            )
        ] = joined
    for _ in range(260):
        user, title = rng.choice(list(users)), faker.unique.catch_phrase()
        made, state = own.after(users[user], 300), rng.choice(["draft", "published", "published"])
        shown = own.after(made, 5) if state == "published" else None
        post = own.add(
            "posts",
            user,
            title,
            "-".join(title.lower().replace("/", " ").split()),
            state,
            shown,
            made,
            own.after(shown or made, 9),
        )
        for position in range(1, rng.randint(1, 6)) if shown else ():
            shown = own.after(shown, 3)
            things.append(
                (
                    "Reply",
                    own.add(
                        "replies", post, rng.choice(list(users)), position, faker.sentence(9), shown
                    ),
                    shown,
                )
            )
        things.append(("Post", post, made))
    for kind, thing, made in things:
        for user in rng.sample(list(users), rng.randint(0, 2)):
            own.add("likes", user, kind, thing, own.after(made, 20))
    database.execute(
        "update users set posts_count = (select count(*) from posts where user_id = users.id)"
    )


def laravel(database):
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


def case(growing, fixed, personal, checks):
    named = {
        name: {"table": query.split()[3], "offenders": query} for name, query in checks.items()
    }
    return {
        "engine": "sqlite",
        "growing": growing.split(),
        "fixed": fixed.split(),
        "personal": personal,
        "checks": named,
    }


APPS = {
    rails: case("users posts replies likes", "schema_migrations ar_internal_metadata", {"users": ["email", "encrypted_password", "full_name"], "replies": ["body"]}, {
        "counter cache": "select 1 from users u where posts_count <> (select count(*) from posts where user_id = u.id)",
        "published has a date": "select 1 from posts where (state = 'published') <> (published_at is not null) or published_at < created_at or updated_at < created_at",
        "post after joining": "select 1 from posts p join users u on u.id = user_id where p.created_at < u.created_at",
        "slug follows title": "select 1 from posts where slug <> replace(replace(lower(title), '/', '-'), ' ', '-')",
        "reply to a published post": "select 1 from replies r join posts p on p.id = post_id where published_at is null or r.created_at < published_at",
        "positions": "select 1 from replies group by post_id having max(position) <> count(*)",
        "reply has a user": "select 1 from replies where user_id not in (select id from users)",
        "like resolves": "select 1 from likes where user_id not in (select id from users) or case likeable_type when 'Post' then likeable_id not in (select id from posts) else likeable_id not in (select id from replies) end",
    }),
    laravel: case("customers orders order_product payments activity_log", "migrations", {"customers": ["name", "email", "phone", "remember_token"], "orders": ["shipping ->> 'street'"], "activity_log": ["properties ->> 'ip'"]}, {
        "total": "select 1 from orders o where total is not (select sum(quantity * price) from order_product where order_id = o.id)",
        "price": "select 1 from order_product l join products p on p.id = product_id where l.price <> p.price",
        "paid in full": "select 1 from orders o where ifnull((select sum(amount) from payments where order_id = o.id), 0) <> total * (status = 'paid')",
        "payment has an earlier order": "select 1 from payments p left join orders o on o.id = order_id where ifnull(o.created_at, '9') > p.created_at",
        "cancelled is deleted": "select 1 from orders where (status = 'cancelled') <> (deleted_at is not null)",
        "order after joining": "select 1 from orders o join customers c on c.id = customer_id where o.created_at < c.created_at",
        "subject resolves": "select 1 from activity_log where case when subject_type like '%Order' then subject_id not in (select id from orders) else subject_id not in (select id from customers) end",
    }),
}  # fmt: skip
