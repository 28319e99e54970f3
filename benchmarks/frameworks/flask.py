"""In the manner of Flask with Alembic. Questions, answers and votes."""

from benchmarks.frameworks.seeding import START, Seeding, case


def seed(database):
    own = Seeding(database, """
        create table alembic_version (version_num text primary key);
        create table member (id integer primary key, username text not null unique, reputation integer not null, badge text not null, joined_at datetime not null);
        create table question (id integer primary key, author_id integer not null references member, title text not null, views integer not null,
            answer_count integer not null, accepted_id integer references answer, asked_at datetime not null, active_at datetime not null);
        create table answer (id integer primary key, question_id integer not null references question, author_id integer not null references member,
            score integer not null, is_accepted boolean not null, posted_at datetime not null);
        create table vote (id integer primary key, answer_id integer not null references answer, voter_id integer not null references member,
            value integer not null, cast_at datetime not null, unique (answer_id, voter_id));
    """)  # fmt: skip
    rng, joined = own.rng, {}
    database.execute("insert into alembic_version values ('3f1c9a7be204')")
    for _ in range(120):
        time = own.after(START, 200)
        joined[own.add("member", own.faker.unique.user_name(), 1, "", time)] = time
    for _ in range(200):
        asker, *answerers = rng.sample(list(joined), rng.randint(1, 5))
        asked = own.after(joined[asker], 200)
        title = own.faker.sentence(6).rstrip(".") + "?"
        question, answers = (
            own.add("question", asker, title, 0, len(answerers), None, asked, asked),
            {},
        )
        best = rng.choice([None, *answerers])
        for author in answerers:
            posted = own.after(max(asked, joined[author]), 10)
            voters = rng.sample([key for key in joined if key != author], rng.randint(0, 6))
            values = rng.choices([1, -1], [5, 1], k=len(voters))
            answer = own.add("answer", question, author, sum(values), author == best, posted)
            answers[author] = answer, posted, len(voters)
            for voter, value in zip(voters, values, strict=True):
                own.add("vote", answer, voter, value, own.after(max(posted, joined[voter]), 30))
        active = max([asked, *(posted for _, posted, _ in answers.values())])
        views = sum(count for *_, count in answers.values()) + rng.randint(5, 900)
        cells = best and answers[best][0], str(active), views, question
        database.execute(
            "update question set accepted_id = ?, active_at = ?, views = ? where id = ?", cells
        )
    database.executescript("""
        update member set reputation = 1 + (select total(10 * score + 15 * is_accepted) from answer where author_id = member.id);
        update member set badge = iif(reputation >= 150, 'gold', iif(reputation >= 60, 'silver', 'none'));
    """)


CASE = case("member question answer vote", "alembic_version", {"member": ["username"]}, {
    "reputation": "select 1 from member m where reputation <> 1 + (select total(10 * score + 15 * is_accepted) from answer where author_id = m.id)",
    "badge": "select 1 from member where badge <> iif(reputation >= 150, 'gold', iif(reputation >= 60, 'silver', 'none'))",
    "answers": "select 1 from question q where answer_count <> (select count(*) from answer where question_id = q.id)",
    "accepted": "select 1 from answer a join question q on q.id = question_id where is_accepted <> (accepted_id is a.id)",
    "last active": "select 1 from question q where active_at <> ifnull((select max(posted_at) from answer where question_id = q.id), asked_at)",
    "score": "select 1 from answer a where score <> (select total(value) from vote where answer_id = a.id)",
    "answered later": "select 1 from answer a join question q on q.id = question_id join member m on m.id = a.author_id where posted_at < max(asked_at, joined_at)",
    "voted later, by another": "select 1 from vote join answer a on a.id = answer_id join member m on m.id = voter_id where voter_id = author_id or cast_at < max(posted_at, joined_at)",
})  # fmt: skip
