"""What a new family takes from a real one, and what it must not. SQLite's queries judge."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count
from random import Random

import pytest
from faker import Faker
from sample_databases import query
from support import run

import unseen
from unseen import Exhausted, UnseenError


@pytest.fixture
def made(tmp_path):
    def database(script, **tables):
        with closing(sqlite3.connect(tmp_path / "source.db")) as own, own:
            own.executescript(script)
            for name, rows in tables.items():
                own.executemany(f"insert into {name} values ({','.join('?' * len(rows[0]))})", rows)
        return tmp_path / "source.db"

    return database


@pytest.fixture
def target(tmp_path):
    return tmp_path / "target.db"


@pytest.fixture(params=["directly", "through a file"])
def fill(request, target):
    def filled(source, scale=2, **options):
        if request.param == "directly":
            return unseen.fill(source, target, scale, seed=0, **options)
        return unseen.fill(unseen.learn(source, **options), target, scale, seed=0)

    return filled


def one(path, sql):
    return query(path, sql)[0][0]


@pytest.fixture
def pages(made):
    rng, paths = Random(0), ["0001"]
    for _ in range(60):
        above = rng.choice([path for path in paths if len(path) < 16])
        steps = sum(path[:-4] == above for path in paths)
        paths.append(f"{above}000{'123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ'[steps]}")
    rows = [
        (at, own, len(own) // 4, sum(path[:-4] == own for path in paths), rng.randrange(900))
        for at, own in enumerate(paths, 1)
    ]
    return made(
        "create table pages (id integer primary key, path text unique, depth, below, views)",
        pages=rows,
    )


NO_TREE = """
    select count(*) from pages c where length(path) <> 4 * depth
    or depth > 1 and substr(path, 1, length(path) - 4) not in (select path from pages)
    or below <> (select count(*) from pages k where k.path like c.path || '____')
"""


@pytest.mark.parametrize("scale", [1, 3])
def test_a_tree_of_paths_grows_under_its_one_root(pages, fill, target, scale):
    filled = fill(pages, scale)
    assert (filled.new["pages"], filled.copied["pages"]) == (60 * scale, 1)
    assert query(target, "select id, path from pages where depth = 1") == [(1, "0001")]
    assert one(target, NO_TREE) == 0


def test_a_share_of_a_tree_is_a_tree(pages, target):
    unseen.fill(pages, target, 0.5, seed=0)
    assert one(target, "select count(*) from pages") > 10
    assert one(target, NO_TREE) == 0


def test_a_root_that_the_target_has_is_used_and_only_its_count_changes(pages, target):
    unseen.fill(pages, target, seed=0)
    root = query(target, "select id, path, views from pages where depth = 1")
    unseen.fill(pages, target, seed=1)
    assert query(target, "select id, path, views from pages where depth = 1") == root
    assert one(target, "select count(distinct path) from pages") == 121
    assert one(target, NO_TREE) == 0


def accounts(made, column):
    rng = Random(0)
    rows = [(at, rng.choice(["Person", "Team"]), f"u{at * 37}@corp.test") for at in range(1, 80)]
    return made(
        f"create table accounts (id integer primary key, {column} text, email text);"
        "create table posts (id integer primary key, account_id int references accounts, size int)",
        accounts=[(0, "Guest", "nobody@corp.test"), *rows],
        posts=[(at, at % 80, rng.randrange(9000)) for at in range(240)],
    )


def test_a_type_with_one_row_still_has_one_with_its_key(made, fill, target):
    fill(accounts(made, "type"), 3)
    assert query(target, "select id from accounts where type = 'Guest'") == [(0,)]
    assert one(target, "select count(*) from accounts") == 3 * 79 + 1
    assert one(target, "select count(*) from posts where account_id = 0") == 9


def test_a_lone_fact_is_no_type(made, fill, target):
    fill(accounts(made, "blood_type"))
    assert not query(target, "select 1 from accounts where blood_type = 'Guest' or id = 0")


def test_rows_that_are_asked_for_come_once_and_unchanged_with_their_parents(made, fill, target):
    source = accounts(made, "label")
    fill(source, keep_rows="posts: id = 80")
    for sql in "select * from posts where id = 80", "select * from accounts where id = 0":
        assert query(target, sql) == query(source, sql)
    assert one(target, "select count(*) from posts") == 2 * 239 + 1


def test_asking_for_no_row_is_an_error(made, target):
    with pytest.raises(UnseenError, match="no row of posts meets 'id < 0'"):
        unseen.fill(accounts(made, "label"), target, keep_rows="posts: id < 0")


@pytest.fixture
def viewings(made):
    rng = Random(0)
    seen = [(at, film) for at in range(120) for film in rng.sample(range(60), rng.randint(1, 12))]
    return made(
        "create table viewers (id integer primary key, points int);"
        "create table films (id integer primary key, minutes int);"
        "create table seen (viewer int references viewers, film int references films, minutes int,"
        " primary key (viewer, film))",
        viewers=[(at, rng.randrange(9000)) for at in range(120)],
        films=[(at, 70 + at * at % 97) for at in range(60)],
        seen=[(viewer, film, 70 + film * film % 97) for viewer, film in seen],
    )


def test_no_place_or_set_of_links_leads_to_a_real_row(viewings, target):
    unseen.fill(viewings, target, seed=0, copy="films")
    sets = "select group_concat(film) from seen group by viewer order by viewer"
    real, new = ([{*own.split(",")} for (own,) in query(path, sets)] for path in (viewings, target))
    assert sorted(map(len, real)) == sorted(map(len, new))
    assert sum(len(ours) == len(theirs) for ours, theirs in zip(real, new, strict=True)) < 25
    assert not [own for own in new if len(own) > 3 and own in real]
    assert not query(
        target, "select 1 from seen s join films f on f.id = film and f.minutes <> s.minutes"
    )


def test_links_that_lead_to_one_row_still_do(made, target):
    rng = Random(0)
    orders = [(at, at % 30) for at in range(90)]
    parcels = [(at, at % 30) for at in range(60)]
    lines = [(None, at, buyer + 30 * rng.randrange(2)) for at, buyer in orders for _ in range(3)]
    source = made(
        "create table buyers (id integer primary key, points int);"
        "create table orders (id integer primary key, buyer int references buyers);"
        "create table parcels (id integer primary key, buyer int references buyers);"
        "create table lines (id integer primary key, o references orders, p references parcels)",
        buyers=[(at, rng.randrange(9000)) for at in range(30)],
        orders=orders,
        parcels=parcels,
        lines=lines,
    )
    unseen.fill(source, target, 3, seed=0)
    alike = "from lines join orders on orders.id = o join parcels on parcels.id = p"
    assert one(target, f"select sum(orders.buyer = parcels.buyer) {alike}") == 810


def test_links_that_never_lead_to_one_row_still_do_not(made, target):
    rng = Random(0)
    bids = [(None, at, (at + rng.randint(1, 11)) % 12) for at in range(90) for _ in range(4)]
    source = made(
        "create table people (id integer primary key, points int);"
        "create table lots (id integer primary key, seller int references people);"
        "create table bids (id integer primary key, lot references lots, bidder references people)",
        people=[(at, rng.randrange(9000)) for at in range(12)],
        lots=[(at, at % 12) for at in range(90)],
        bids=bids,
    )
    unseen.fill(source, target, 3, seed=0)
    assert one(target, "select sum(bidder <> seller) from bids join lots on lots.id = lot") == 1080


def test_values_that_recur_still_recur(made, fill, target):
    rng = Random(0)

    def word():
        return "".join(rng.choices(["ba", "lo", "mir", "ren", "tu", "ka"], k=3)).title()

    docks = [rng.randrange(10**6) for _ in range(50)]
    places = [[word(), word(), rng.choice([None, word()]), word()] for _ in range(150)]
    source = made(
        "create table buyers (id integer primary key, points int);"
        "create table parcels (id integer primary key, buyer int references buyers, dock int,"
        " account int, a text, b text, c text, d text, search text)",
        buyers=[(at, rng.randrange(9000)) for at in range(50)],
        parcels=[
            (at, at % 50, docks[at % 50], 5000 + at % 50, *own, " ".join(filter(None, own)))
            for at, own in enumerate(places)
        ],
    )
    fill(source)
    assert one(target, "select count(*) from parcels") == 300
    assert not query(target, "select 1 from parcels group by buyer having count(distinct dock) > 1")
    assert not query(target, "select 1 from parcels where account <> buyer + 5000")
    assert not query(
        target, "select 1 from parcels where not (instr(search, a) and instr(search, d))"
    )


def test_a_cache_of_the_latest_row_still_repeats_it(made, fill, target):
    rng = Random(0)
    runs = [[(at, step, rng.randrange(9000)) for step in range(3 + at % 4)] for at in range(40)]
    source = made(
        "create table runs (id integer primary key, size int);"
        "create table readings (run int references runs, step, value, primary key (run, step));"
        "create table latest (run int primary key references runs, step int, value int)",
        runs=[(at, rng.randrange(900)) for at in range(40)],
        readings=[row for own in runs for row in own],
        latest=[own[-1] for own in runs],
    )
    fill(source)
    last = query(target, "select run, max(step), value from readings group by run")
    assert len(last) == 80
    assert query(target, "select * from latest order by run") == last


def test_the_audit_keeps_an_order_across_tables_that_is_not_learnt(made, target):
    rng = Random(0)
    starts = [rng.randrange(1500) for _ in range(200)]

    def time(second):
        return f"2025-03-01 10:{second // 60:02}:{second % 60:02}"

    source = made(
        "create table carts (id integer primary key, opened text);"
        "create table items (id integer primary key, cart int references carts, added text)",
        carts=[(at, time(own)) for at, own in enumerate(starts)],
        items=[(None, at, time(own + rng.randrange(900))) for at, own in enumerate(starts)],
    )
    early = "select count(*) from items join carts on carts.id = cart where added < opened"
    unseen.fill(source, other := target.with_name("other.db"), seed=0, audit=False)
    unseen.fill(source, target, seed=0)
    assert (one(other, early) > 20, one(target, early)) == (True, 0)


def test_nothing_links_to_migrations_and_the_summary_skips_empty_tables(made, target):
    source = made(
        "create table schema_migrations (version text primary key); create table unused (n int);"
        "create table tasks (id integer primary key, cost int)",
        schema_migrations=[(str(at),) for at in [*range(100), *range(10**13, 10**13 + 9)]],
        tasks=[(at, at * at % 97) for at in range(80)],
    )
    done = run("fill", source, target, "--seed", 0)
    assert one(target, "select count(*) from tasks") == 80
    assert "Foreign keys" not in done.err
    assert "unused" not in done.err


def test_times_within_one_second_keep_their_order(made, target):
    rng = Random(0)

    def time(ticks):
        whole, fraction = divmod(ticks, 10**6)
        return f"2025-03-01 {whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{fraction:06}"

    starts = [rng.randrange(8 * 10**10) for _ in range(200)]
    rows = [(None, time(own), time(own + rng.randrange(700_000))) for own in starts]
    rows[0] = None, "2025-03-01 00:00:01", "2025-03-01 00:00:02"  # as Python writes these
    source = made("create table jobs (id integer primary key, started, finished)", jobs=rows)
    unseen.fill(source, target, 2, seed=0)
    assert one(target, "select sum(started <= finished) from jobs") == 400


@pytest.mark.parametrize("has_parents", [True, False])
def test_nested_sets_are_counted_from_the_new_tree(made, fill, target, has_parents):
    rng, children, rows, numbers = Random(0), {None: [0, 1, 2]}, [], count(1)
    for node in range(3, 50):
        children.setdefault(rng.randrange(node), []).append(node)

    def visit(node, above):
        left = next(numbers)
        for child in children.get(node, ()):
            visit(child, node)
        rows.append((node, rng.randrange(900), left, next(numbers), above)[: 4 + has_parents])

    for root in children[None]:
        visit(root, None)
    columns = "id integer primary key, views, lft unique, rgt" + ", above" * has_parents
    source = made(f"create table nodes ({columns}, check (lft < rgt))", nodes=rows)
    fill(source)
    fill(source)
    ends = query(target, "select lft from nodes union all select rgt from nodes order by 1")
    assert ends == [(at,) for at in range(1, 401)]
    inside = "(select count(*) from nodes d where d.lft > n.lft and d.rgt < n.rgt)"
    sizes = f"select rgt - lft, {inside} from nodes n order by 1"
    assert query(target, sizes) == sorted(query(source, sizes) * 4)
    if has_parents:
        nearest = "(select id from nodes where lft < n.lft and rgt > n.rgt order by lft desc)"
        assert not query(target, f"select 1 from nodes n where above is not {nearest}")


def test_the_value_under_one_key_repeats_the_parent(made, fill, target):
    rng = Random(0)
    runs = [(at, f"run-{rng.randrange(10**6)}") for at in range(60)]
    tags = [(at, "name", name) for at, name in runs]
    tags += [(at, key, f"v-{rng.randrange(10**6)}") for at, _ in runs for key in ("from", "to")]
    source = made(
        "create table runs (id integer primary key, name text);"
        "create table tags (run int references runs, key text, value text, primary key (run, key))",
        runs=runs,
        tags=tags,
    )
    fill(source)
    same = "select count(*) from tags join runs on id = run where key = 'name' and value = name"
    assert one(target, same) == 120


def test_foreign_keys_are_found_by_short_names_and_roles(made):
    rng = Random(0)
    source = made(
        "create table users (id integer primary key, points int);"
        "create table repositories (id integer primary key, owner_id int, stars int);"
        "create table labels (id integer primary key, size int);"
        "create table issues (id integer primary key, repo_id, created_by, label_id, priority_id)",
        users=[(at, rng.randrange(900)) for at in range(1, 41)],
        repositories=[(at, rng.randint(1, 40), rng.randrange(900)) for at in range(1, 41)],
        labels=[(at, rng.randrange(900)) for at in range(1, 41)],
        issues=[
            (at, *rng.choices(range(1, 41), k=2), at % 2 * rng.randint(1, 40), 2)
            for at in range(1, 99)
        ],
    )
    assert {(*own["columns"], own["parent"]) for own in unseen.explain(source).links} == {
        ("owner_id", "users"),
        ("repo_id", "repositories"),
        ("created_by", "users"),
        ("label_id", "labels"),
    }
    unseen.fill(source, target := source.with_name("new.db"), seed=0)
    assert (
        one(target, "select count(*) from issues where label_id not in (select id from labels)")
        == 49
    )
    assert one(target, "select count(*) from issues where label_id = 0") == 49


@pytest.fixture
def members(made):
    rng, fake = Random(0), Faker()
    fake.seed_instance(0)
    times = [datetime(2024, 1, 1) + timedelta(seconds=rng.randrange(3 * 10**7)) for _ in range(80)]
    return made(
        "create table members (id integer primary key, email text, joined text, born int, pay int);"
        "create table visits (id integer primary key, member int references members, day text)",
        members=[
            (at, fake.email(), str(own), rng.randrange(9000), rng.randrange(10**5))
            for at, own in enumerate(times)
        ],
        visits=[
            (None, at, str(own + timedelta(seconds=rng.randrange(10**6))))
            for at, own in enumerate(times * 2)
            for at in [at % 80]
        ],
    )


def test_a_family_that_keeps_a_real_date_is_moved_as_a_whole(members, target, monkeypatch):
    hold(monkeypatch, "joined", "day")
    unseen.fill(members, target, 2, seed=0)
    gaps = "select unixepoch(day) - unixepoch(joined) from visits join members m on m.id = member"
    assert sorted(query(target, gaps)) == sorted(query(members, gaps) * 2)
    for dates in "select joined from members", "select day from visits":
        assert {*query(members, dates)}.isdisjoint(query(target, dates))


def test_people_with_all_their_real_numbers_stop_the_job(members, target, monkeypatch):
    hold(monkeypatch, "email", "joined", "born", "pay")
    with pytest.raises(
        Exhausted, match=r"100% of members would have a real person's joined, born and pay"
    ):
        unseen.fill(members, target, seed=0, audit=False)
    assert not target.exists()


def hold(monkeypatch, *names):
    """As rules between rows do, where they leave these columns no room."""

    def held(tables, fixed):
        return {own for table in tables for own in table.profiles.values() if own.name in names}

    monkeypatch.setattr("unseen.synthesis.related.maker.held_columns", held)
