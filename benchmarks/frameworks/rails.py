"""In the manner of Rails."""

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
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


CASE = case("users posts replies likes", "schema_migrations ar_internal_metadata", {"users": ["email", "encrypted_password", "full_name"], "replies": ["body"]}, {
    "counter cache": "select 1 from users u where posts_count <> (select count(*) from posts where user_id = u.id)",
    "published has a date": "select 1 from posts where (state = 'published') <> (published_at is not null) or published_at < created_at or updated_at < created_at",
    "post after joining": "select 1 from posts p join users u on u.id = user_id where p.created_at < u.created_at",
    "slug follows title": "select 1 from posts where slug <> replace(replace(lower(title), '/', '-'), ' ', '-')",
    "reply to a published post": "select 1 from replies r join posts p on p.id = post_id where published_at is null or r.created_at < published_at",
    "positions": "select 1 from replies group by post_id having max(position) <> count(*)",
    "reply has a user": "select 1 from replies where user_id not in (select id from users)",
    "like resolves": "select 1 from likes where user_id not in (select id from users) or case likeable_type when 'Post' then likeable_id not in (select id from posts) else likeable_id not in (select id from replies) end",
})  # fmt: skip
