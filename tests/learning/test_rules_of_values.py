"""`Rules` on single values, against judges that know each format."""

import datetime
import json
import re
import string
import warnings
from collections import Counter
from contextlib import suppress
from itertools import filterfalse, islice
from random import Random

import pytest
from babel.dates import format_date
from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.es import ccc
from support import fits, run, trials

import unseen
from unseen import Exhausted, Rules, UnseenError, UnseenWarning, generate

pytestmark = pytest.mark.filterwarnings("ignore:this leaves")

DAYS = [datetime.date(2012, 1, 1) + datetime.timedelta(day) for day in range(3653)]
TOWNS = [
    a + b for a in ["Al", "Bre", "Cor", "Dun", "East "] for b in ["ton", "mouth", "field", "by"]
]


def digits(rng, count):
    return "".join(rng.choices(string.digits, k=count))


def days(spell):
    return lambda rng: spell(rng.choice(DAYS)), set(map(spell, DAYS)).__contains__


def local(pattern, language):
    return days(lambda day: format_date(day, pattern, language))


def moments(codes, change=str):
    def make(rng):
        moment = datetime.datetime(2015, 1, 1) + datetime.timedelta(seconds=rng.randrange(10**8))
        return change(moment.strftime(codes))

    def judge(text):
        plain = text.replace("a.m.", "AM").replace("p.m.", "PM")
        return change(datetime.datetime.strptime(plain, codes).strftime(codes)) == text

    return make, judge


def completed(start, judge):
    def make(rng):
        while True:
            body = start(rng)
            for end in [*string.digits, *(f"{number:02}" for number in range(100))]:
                if judge(body + end):
                    return body + end

    return make, judge


def spanish_iban(rng):
    account = digits(rng, 20)
    account = account[:8] + ccc.calc_check_digits(account) + account[10:]
    return f"ES{iban.calc_check_digits('ES00' + account)}{account}"


def stay(rng):
    start = rng.choice(DAYS)
    return f"{start}..{start + datetime.timedelta(rng.randint(1, 30))}"


COLUMNS = {
    "words": (
        lambda rng: f"{rng.choice(TOWNS)}/{rng.randint(1, 999)}",
        lambda text: text.split("/")[0] in TOWNS and fits(r"\D+/[1-9]\d{0,2}", text),
    ),
    "weekday": days(lambda day: f"{day:%A, %B %d, %Y}"),
    "unpadded": days(lambda day: f"{day.month}/{day.day}/{day:%y}"),
    "packed": days(lambda day: f"A{day:%d%m%Y}"),
    "ISO week": days(lambda day: f"{day:%G-W%V-%u}"),
    "ordinal": days(lambda day: f"{day:%Y-%j}"),
    "German": local("EEEE, d. MMMM y", "de"),
    "French": local("d MMM y", "fr"),
    "Portuguese": local("EEEE, d 'de' MMMM 'de' y", "pt"),
    "Japanese": local("y年M月d日(E)", "ja"),
    "Oracle": moments("%d-%b-%y %I.%M.%S %p", str.upper),
    "access log": moments("[%d/%b/%Y:%H:%M:%S +0100]"),
    "EXIF": moments("%Y:%m:%d %H:%M:%S"),
    "a.m.": moments(
        "%m/%d/%Y %I:%M\u202f%p", lambda t: re.sub("([AP])M", lambda m: m[1].lower() + ".m.", t)
    ),
    "euros": (
        lambda rng: f"{rng.randrange(500, 900_000, 5) / 100:,.2f} €".translate({44: 46, 46: 44}),
        lambda text: fits(r"[1-9]\d{0,2}(\.\d{3})?,\d[05] €", text),
    ),
    "stay": (
        stay,
        lambda t: (
            1
            <= (datetime.date.fromisoformat(t[12:]) - datetime.date.fromisoformat(t[:10])).days
            <= 30
        ),
    ),
    "copy": (
        lambda rng: "{0:.2}/{0}.png".format("".join(rng.choices("0123456789abcdef", k=12))),
        lambda text: fits(r"([\da-f]{2})/\1[\da-f]{10}\.png", text),
    ),
    "card": completed(
        lambda rng: "4" + digits(rng, 14), lambda t: fits(r"4\d{15}", t) and luhn.is_valid(t)
    ),
    "own check": completed(
        lambda rng: f"K{digits(rng, 6)}-",
        lambda t: (
            len(t) == 9
            and sum(int(d) * w for d, w in zip(t[1:7] + t[8], [5, 2, 8, 3, 7, 4, 1], strict=True))
            % 11
            == 3
        ),
    ),
    "CPF": completed(lambda rng: f"CPF {digits(rng, 9)}", lambda text: cpf.is_valid(text[4:])),
    "Spanish IBAN": (spanish_iban, lambda text: iban.is_valid(text) and "02" <= text[2:4] <= "98"),
    "code": (
        lambda rng: "".join(rng.choices("BCDFGHJKMPQRTVWXY2346789", k=10)),
        lambda text: fits("[BCDFGHJKMPQRTVWXY2346789]{10}", text),
    ),
}


def column(name, count=200, seed=0):
    rng, found = Random(f"{name} {seed}"), {}
    while len(found) < count:
        found[COLUMNS[name][0](rng)] = None
    return list(found)


def lines(values):
    return "".join(f"{value}\n" for value in values)


def near(examples, rng, count=300):
    """Splices of two examples, which are mostly just outside the closure."""
    cuts = ((*rng.choices(examples, k=2), rng.randrange(len(examples[0]))) for _ in range(count))
    return [
        one[:at] + rng.choice([other[at:], other[-1] + one[at + 1 :]]) for one, other, at in cuts
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", COLUMNS)
def test_values_are_valid_and_fresh_and_real_ones_pass(name):
    values = column(name, 400)
    examples, others = values[:200], values[200:]
    new = generate(examples, Rules(), 300, seed=0)
    assert len(set(new) - set(examples)) == 300
    assert [value for value in new if not COLUMNS[name][1](value)] == []
    assert len(list(unseen.guard(examples, others, Rules()))) >= 180
    assert all(fits(unseen.explain(examples).pattern, value) for value in new[:3])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*usual layout")  # a rare layout grows rarer
@pytest.mark.parametrize("count", [4, 15, 60])
@pytest.mark.parametrize("name", COLUMNS)
def test_replay_never_widens_the_closure(name, count):
    pool, rng = column(name, count), Random(name)
    probes = column(name, 100, seed=1) + near(pool, rng)
    outside = set(Rules().closure(pool).lacking(probes))
    for seed in trials(2, 3):
        # The class itself reads no watermark, so this is replay that goes unnoticed.
        with suppress(UnseenError):
            drawn = Rules().closure(pool).resume({}, seed, pool)
            pool += list(islice(filterfalse({*pool}.__contains__, drawn), len(pool)))
        before, outside = outside, set(Rules().closure(pool).lacking(probes))
        assert before <= outside


def test_twenty_replays_through_the_command(tmp_path):
    path, examples = tmp_path / "pool.txt", column("stay", 40)
    probes = lines(column("stay", 300, seed=1) + near(examples, Random(0)))
    path.write_text(lines(examples))
    before = set(run("guard", path, "-f", "rules", stdin=probes).lines)
    for seed in range(20):
        new = run("generate", path, "-f", "rules", "-n", 20, "--seed", seed)
        path.write_text(path.read_text() + new.out)
    pool = path.read_text().split()
    assert len(set(pool)) == 440
    assert all(map(COLUMNS["stay"][1], pool))
    assert set() < set(run("guard", path, "-f", "rules", stdin=probes).lines) <= before


def test_a_small_closure_is_listed_whole_in_either_order():
    examples = ["2024-02-27", "2024-03-03", "2024-03-01"]
    rest = ["2024-02-28", "2024-02-29", "2024-03-02"]
    assert generate(examples, Rules(), None, order="shortlex") == rest
    assert sorted(generate(examples, Rules(), 3, seed=0)) == rest
    with pytest.raises(Exhausted, match="has 3 fresh values"):
        generate(examples, Rules(), 4)


def test_explain_reads_like_a_description():
    rng = Random(0)
    orders = ["PO-120103-9987", "PO-251228-0001"]
    orders += [f"PO-{rng.choice(DAYS[9:]):%y%m%d}-{rng.randint(2, 9000):04}" for _ in range(100)]
    [rule] = json.loads(run("explain", "-", "--json", stdin=lines(orders)).out)["rules"]
    text = "`PO-`, a date YYMMDD from 2012-01-03 to 2025-12-28, `-`, a number 0001 to 9987"
    assert rule.items() >= {"rule": text, "columns": [], "support": 102, "exceptions": 0}.items()
    assert "too few to trust" in str(unseen.explain(orders[:5]))


@pytest.mark.parametrize(
    ("name", "wrong", "rule"),
    [("card", "4000000000000001", "Luhn"), ("own check", "K000000-0", "modulo 11"),
     ("unpadded", "2/30/15", "real date"), ("card", "N/A", "usual layout")],
)  # fmt: skip
def test_a_wrong_example_is_named_and_can_be_tolerated(name, wrong, rule):
    examples = column(name)
    examples.insert(7, wrong)
    said = run("explain", "-", "--no-private", stdin=lines(examples)).out
    assert re.search(f"{rule}.*, but for line 8", said)
    with pytest.warns(UnseenWarning, match=f"index 7: .*{rule}"):
        generate(examples, private=False)
    assert all(map(COLUMNS[name][1], generate(examples, n=100, tolerance=1)))
    assert len(unseen.explain(examples, tolerance=1).set_aside) <= 6


def test_five_examples_give_a_hundred_with_no_new_word():
    skus = ["TSH-4969-S", "SOCK-6489-M", "TSH-1476-S", "TSH-6579-XL", "JNS-0964-S"]
    assert all(fits(r"(TSH|SOCK|JNS)-\d{4}-(S|M|XL)", sku) for sku in generate(skus, n=100))
    orders = [f"ORD-{number:06}" for number in (4217, 4390, 11058, 7001, 9934)]
    assert all(fits(r"ORD-\d{6}", order) for order in generate(orders, n=100))


def test_vocabularies_stay_words_and_random_letters_do_not():
    rng = Random(0)
    names = [
        a + b + c
        for a in ["Ba", "Ko", "Mi", "Tu", "Re"]
        for b in ["lan", "ser", "dom"]
        for c in ["a", "o", "er", "in"]
    ]
    for examples in (
        names,
        [name.upper() for name in names],
        ["a man and his dog went home", "so it goes", "we all fell down at once there"],
    ):
        with pytest.raises(Exhausted, match="no fresh value"):
            generate(examples, n=1)
    codes = ["".join(rng.choices(string.ascii_uppercase, k=6)) for _ in range(20)]
    assert len(generate(codes, n=500)) == 500


def test_free_text_is_called_so():
    texts = ["a man and his dog went home", "so it goes", "we all fell down at once there, again"]
    result = run("generate", "-", stdin=lines([*texts, "it was late and cold"]))
    assert (result.status, "free text has no format" in result.err) == (1, True)


def test_shares_are_kept():
    rng = Random(0)
    examples = [f"{rng.randrange(10**5 if rng.random() < 0.76 else 10**6):06}" for _ in range(300)]
    real, new = (
        Counter(value[0] for value in some)["0"] / len(some)
        for some in (examples, generate(examples, n=1000, seed=0))
    )
    assert abs(real - new) < 0.05


COUNTER = [f"INV-{number:06}" for number in range(1, 201)]


def test_extend_counts_on_and_a_shortage_suggests_it():
    result = run("generate", "-", "--extend", "--order", "shortlex", "-n", 2, stdin=lines(COUNTER))
    assert result.lines == ["INV-000201", "INV-000202"]
    assert min(generate(COUNTER, n=500, extend=True)) > COUNTER[-1]
    assert "  --extend  " in run("generate", "-", "-f", "rules", stdin=lines(COUNTER)).err
    with pytest.raises(UnseenError, match="only the class rules"):
        generate(COUNTER, unseen.Shapes(), extend=True)


@pytest.mark.parametrize(
    ("examples", "following"),
    [
        (COUNTER, ["INV-000201", "INV-000202"]),
        (Random(0).sample(COUNTER, 195), ["INV-000201", "INV-000202"]),
        ([str(number) for number in range(5, 1000, 5)], ["1000", "1005"]),
        ([str(number) for number in range(1, 100) if number % 3], ["99", "100"]),
        ([f"2024-02-{day:02}" for day in range(1, 29)], ["2024-02-29", "2024-03-01"]),
    ],
)
def test_a_counter_counts_on_unasked(examples, following):
    assert generate(examples, n=2) == unseen.learn(examples).generate(2) == following
    assert list(unseen.guard(examples, [*following, "INV-000000"])) == following


def test_a_counter_goes_on_through_replay_and_a_ledger(tmp_path):
    following = [f"INV-{number:06}" for number in range(201, 1601)]
    assert generate(COUNTER + generate(COUNTER, n=700), n=700) == following[700:]
    with unseen.Ledger(tmp_path / "issued.db") as ledger:
        runs = [generate(COUNTER, n=700, ledger=ledger, seed=seed) for seed in range(2)]
    assert runs[0] + runs[1] == following


def test_no_counter_is_seen_in_values_that_repeat_or_under_a_named_class():
    ages = [str(age) for age in range(18, 66)]
    for examples, formats in (ages * 2, None), (COUNTER, Rules()):
        with pytest.raises(Exhausted):
            generate(examples, formats, 1)


def test_replay_that_fills_half_a_range_makes_no_counter_of_it():
    examples = list(map(str, Random(0).sample(range(100, 1000), 60)))
    examples += generate(examples, n=400, seed=0)
    assert {len(value) for value in generate(examples, n=100, seed=0)} == {3}


@pytest.mark.parametrize(
    "examples",
    [[f"INV-{n:04}" for n in range(1, 121) if n != 7], ["A12", "B13", "B24"], ["5", "50", "17"]],
)
def test_all_lists_as_many_values_as_explain_counts(examples):
    everything = generate(examples, n=None)
    assert len({*everything} - {*examples}) == len(everything) == unseen.explain(examples).fresh


def test_guard_drops_dates_that_are_spliced_from_the_examples():
    examples = column("weekday")
    spliced = generate(examples, unseen.default_class(), 300, seed=0)
    with warnings.catch_warnings(action="ignore"):
        passed = list(unseen.guard(examples, spliced))
    assert all(
        f"{datetime.datetime.strptime(day, '%A, %B %d, %Y'):%A, %B %d, %Y}" == day for day in passed
    )
    assert len(passed) < 100


@pytest.mark.parametrize("formats", [[], ["--window", 2]])
def test_a_remedy_keeps_to_the_look_of_the_examples(formats):
    result = run(
        "generate", "-", *formats, "-n", 5000, stdin=lines(Random(0).sample(DAYS[365:600], 200))
    )
    assert (result.status, re.search(r"^  -f common", result.err, re.MULTILINE)) == (1, None)


def test_the_last_full_run_says_so():
    with pytest.warns(UnseenWarning, match="this leaves 3 fresh values"):
        generate(["A10", "A13", "A21"], n=6)


def test_it_is_a_class_like_any_other(tmp_path):
    examples, judge = column("words", 30), COLUMNS["words"][1]
    for make in (
        unseen.SafeGenerator,
        lambda *given: unseen.Guard(["Nowhere/7"] * 9, given[0], seed=0),
    ):
        generator = make(Rules(), 0)
        outputs = list(map(generator.step, examples))
        outputs += [generator.step(outputs[-1]) for _ in range(5)]
        assert all(map(judge, outputs))
    both = unseen.Union(
        unseen.Catalogue({"two digits": r"\D+(\d\d|1.*|9\d\d)", "any": ".+"}), Rules()
    )
    few = [value for value in column("words", 400) if fits(r"\D+(\d\d|1.*|9\d\d)", value)]
    assert all(judge(value) and value in both.closure(few) for value in generate(few, both, 50))
    with unseen.Ledger(tmp_path / "issued.db") as ledger:
        first = generate(examples, n=600, ledger=ledger, exclude=["Alton/500"])
        second = generate(examples + first, n=600, ledger=ledger, exclude=["Alton/500"])
    assert len({*first, *second} - {"Alton/500"}) == 1200


def test_past_a_limit_the_class_is_refused_and_another_is_offered():
    rng = Random(0)
    long = ["".join(rng.choices("ab", k=1001)) for _ in range(3)]
    with pytest.raises(UnseenError, match="1,001 characters"):
        generate(long, Rules())
    with pytest.raises(UnseenError, match=r"1,001 characters.*formats=default_class\(\)"):
        generate(long)
    assert len(generate(long, unseen.default_class(), n=1)[0]) == 1001


@pytest.mark.parametrize("seed", range(40))
def test_any_examples_lie_in_their_closure_and_its_pattern(seed):
    rng = Random(seed)
    bits = [
        "0",
        "1",
        "07",
        "12",
        "2024",
        "-",
        "-",
        ".",
        ",",
        ":",
        " ",
        "a",
        "May",
        "T",
        "é",
        "+",
        "e",
        "Z",
        "\\",
    ]
    frames = [rng.choices([*bits, None, None, None, None], k=rng.randint(1, 7)) for _ in range(2)]
    examples = [
        "".join(
            bit or rng.choice([digits(rng, rng.randint(1, 3)), rng.choice(bits)])
            for bit in rng.choice(frames)
        )
        for _ in range(rng.choice([2, 6, 40]))
    ]
    closure = Rules().closure(examples)
    assert closure.lacking(examples) == closure.superset.lacking(examples) == []
    drawn = [value for value, _ in zip(closure.sample(seed), range(30), strict=False)]
    assert closure.lacking(drawn) == closure.superset.lacking(drawn) == []


@pytest.mark.slow
def test_a_key_modulo_97_is_never_written_in_a_way_that_no_example_shows():
    as_digits = str.maketrans(string.ascii_uppercase, "12345678912345678923456789")

    def account(body):
        bare = f"{body}{97 - int(body.translate(as_digits)) * 100 % 97:02}"
        return f"FR{iban.calc_check_digits('FR00' + bare)}{bare}"

    rng = Random(0)
    examples = [
        account(digits(rng, 17) + rng.choice(string.ascii_uppercase) + digits(rng, 3))
        for _ in range(200)
    ]
    assert all(one == account(one[4:-2]) for one in generate(examples, n=10_000, seed=0))
