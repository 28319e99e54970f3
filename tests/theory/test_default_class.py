"""Columns of real kinds, with no catalogue, and examples that are wrong."""

import datetime
import json
import re
import shlex
from random import Random

import pytest
from support import fits, run

from unseen import BudgetExceeded, Catalogue, Checks, Exhausted, Union, UnseenError, generate
from unseen.api.advice.guess import guessed_pattern

OTHERS = ["--window", 2]  # which selects shapes, common and checks
SKU = r"(TSH|JNS|SOCK)-\d{4}-(S|M|XL)"


def luhn(text):
    digits = [int(digit) for digit in reversed(text.replace(" ", ""))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def card(rng):
    body = f"4{rng.randrange(10**14):014}"
    return next(body + last for last in "0123456789" if luhn(body + last))


def iban(rng):
    account = f"{rng.randrange(10**18):018}"
    return f"DE{98 - int(account + '131400') % 97:02}{account}"


def is_iban(text):
    return fits(r"DE\d{20}", text) and int(f"{text[4:]}1314{text[2:4]}") % 97 == 1


def dates(template, codes):
    def make(rng):
        return template.format(datetime.date(2015, 1, 1) + datetime.timedelta(rng.randrange(3653)))

    def judge(text):
        day = datetime.datetime.strptime(text, codes)
        return template.format(day) == text and 2015 <= day.year <= 2024

    return make, judge


COLUMNS = {
    "ISO dates": dates("{0:%Y-%m-%d}", "%Y-%m-%d"),
    "dotted dates": dates("{0:%d.%m.%Y}", "%d.%m.%Y"),
    "unpadded dates": dates("{0.month}/{0.day}/{0.year}", "%m/%d/%Y"),
    "dates with names": dates("{0:%B} {0.day}, {0.year}", "%B %d, %Y"),
    "dates as databases print them": dates("{0:%d-%b-%y}", "%d-%b-%y"),
    "cards": (card, lambda text: fits(r"4\d{15}", text) and luhn(text)),
    "cards in groups": (lambda rng: " ".join(re.findall("....", card(rng))), luhn),
    "IBANs": (iban, is_iban),
    "SKUs": (
        lambda rng: (
            f"{rng.choice(['TSH', 'JNS', 'SOCK'])}-{rng.randrange(10**4):04}-"
            + rng.choice(["S", "M", "XL"])
        ),
        lambda text: fits(SKU, text),
    ),
}


def column(name, count=200):
    rng = Random(name)
    return [COLUMNS[name][0](rng) for _ in range(count)]


def lines(values):
    return "".join(f"{value}\n" for value in values)


@pytest.mark.parametrize("name", COLUMNS)
def test_with_no_options_all_values_are_valid_and_new(name):
    examples = column(name)
    result = run("generate", "-", "-n", 500, stdin=lines(examples))
    assert (result.status, len(set(result.lines) - set(examples))) == (0, 500)
    assert [value for value in result.lines if not COLUMNS[name][1](value)] == []
    # Ten years have too few dates for the watermark, and cards and accounts are personal.
    said = "(unseen: warning: .* watermark.*\n)" if "date" in name else ""
    said += "unseen: recognised .*; assuming that the true format .*\n"
    said += "unseen: replaced personal .*\n" * bool(re.match("cards|IBANs", name))
    assert fits(said, result.err)


@pytest.mark.parametrize(("formats", "candidates"), [([], ["rules"]), (OTHERS, ["shapes", "IBAN"])])
def test_explain_says_that_a_validator_makes_sizes_a_bound(formats, candidates):
    answer = json.loads(run("explain", "-", "--json", *formats, stdin=lines(column("IBANs"))).out)
    assert (answer["candidates"], answer["exact"]) == (candidates, False)
    new = run("generate", "-", "-n", 20, *formats, stdin=lines(column("IBANs"))).lines
    assert sum(bool(fits(answer["pattern"], value)) for value in new) == 20
    assert "at most" in run("explain", "-", stdin=lines(column("IBANs"))).out


def test_explain_and_analyze_on_shapes():
    answer = json.loads(run("explain", "-", "-f", "shapes", "--json", stdin="A12\nB13\nB24").out)
    assert (answer["candidates"], answer["size"], answer["fresh"]) == (["shapes"], "5", "2")
    analysis = json.loads(run("analyze", "--json").out)
    assert (analysis["dimension"], analysis["witness_formats"]) == ("infinite", [])


@pytest.mark.parametrize(
    ("examples", "remedies"),
    [
        ([f"INV-2024-{n:06}" for n in (17, 342, 905, 1288, 7461)], ["--window", "-e"]),
        (range(1, 1001), ["--window", "-f", "-e"]),
        (["it's $(x) 010", "it's $(x) 222"], ["--window", "-e"]),
    ],
)
def test_a_shortage_offers_options_that_work_when_pasted(examples, remedies):
    result = run("generate", "-", "-n", 100, *OTHERS, stdin=lines(examples))
    assert (result.status, result.out) == (1, "")
    offers = re.findall(r"^  (-.*?)   *(.*)", result.err, re.MULTILINE)
    assert [words.split()[0] for words, _ in offers] == remedies
    assert "guess" in offers[-1][1]
    for words, meaning in offers:
        again = run("generate", "-", "-n", 100, *shlex.split(words), stdin=lines(examples))
        assert again.status == ("too few" in meaning)


@pytest.mark.parametrize(
    ("examples", "guess"),
    [
        (["INV-2024-000017"], r"INV-2024-\d{6}"),
        (["AB12", "C345"], r"[A-Z]{1,2}\d{2,3}"),
        (["id-0a1b", "id-ff32"], r"id-[\da-f]{4}"),
        (["a.1", "bb"], r"[\d.a-f]{2,3}"),
    ],
)
def test_guesses(examples, guess):
    assert guessed_pattern(examples) == guess


def test_a_guess_fits_its_examples():
    rng = Random(0)
    for _ in range(300):
        examples = ["".join(rng.choices("aZ09-.[\\ \u00e9", k=rng.randrange(5))) for _ in range(3)]
        assert all(fits(guessed_pattern(examples), example) for example in examples)


def test_any_function_is_a_validator():
    formats = Union(Catalogue({"code": r"\d{4}"}), Checks({"sevens": lambda t: int(t) % 7 == 0}))
    examples = [f"{7 * number:04}" for number in range(0, 1400, 50)]
    assert formats.candidates(examples) == ["code", "sevens"]
    expected = {f"{number:04}" for number in range(0, 10_000, 7)} - set(examples)
    assert set(generate(examples, formats, n=None)) == expected
    with pytest.raises(Exhausted) as caught:
        generate(examples, formats, n=50_000)
    assert caught.value.available == len(expected)


def test_a_filter_that_passes_almost_nothing_ends_in_an_error():
    with pytest.raises(BudgetExceeded, match="almost nothing passes 'only'"):
        generate(["123456789012"], Checks({"only": "123456789012".__eq__}, builtin=False))
    with pytest.raises(UnseenError, match="may be infinite"):
        generate(column("cards"), Checks(), n=None)
    with pytest.raises(Exhausted, match="at most"):
        generate(column("cards"), n=10**20)


CHEMBL = [f"CHEMBL{number}" for number in Random(0).sample(range(10**6), 1000)]
SPOILT = lines([*CHEMBL[:400], "N/A", *CHEMBL[400:]])
CATCH_ALL = ["-", "-e", r"CHEMBL\d+", "-e", ".+", "-n", 300]


def test_one_wrong_example_gets_a_warning_with_its_line():
    result = run("generate", *CATCH_ALL, stdin=SPOILT)
    assert result.status == 0
    assert fits(r".*line 401: 'N/A' alone rules out 'CHEMBL\\d\+'.*--tolerate 1\n", result.err)
    assert run("generate", *CATCH_ALL, stdin=lines(CHEMBL)).err == ""


def test_tolerance_sets_it_aside():
    result = run("generate", *CATCH_ALL, "--tolerate", 1, stdin=SPOILT)
    assert len({value for value in result.lines if fits(r"CHEMBL\d+", value)}) == 300
    assert "line 401: 'N/A'" in result.err
    refused = run("generate", "-", "-e", r"CHEMBL\d+", stdin=SPOILT)
    assert (refused.status, "--tolerate 1" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("formats", "rule", "verdict"),
    [([], "the value passes the Luhn", "breaks .*Luhn"), (OTHERS, "Luhn'", "is not in 'Luhn'")],
)
def test_a_typo_that_rules_out_a_validator(formats, rule, verdict):
    cards, formats = column("cards", 500), formats or ["--no-private"]
    cards[7] = cards[7][:-1] + str(9 - int(cards[7][-1]))
    assert (
        f"line 8: '{cards[7]}' alone rules out '{rule}"
        in run("explain", "-", *formats, stdin=lines(cards)).err
    )
    result = run("generate", "-", "-n", 100, "--tolerate", 1, *formats, stdin=lines(cards))
    assert sum(map(luhn, result.lines)) == 100
    assert re.search(f":\n  line 8: '{cards[7]}' {verdict}", result.err)


def test_built_ins_join_a_catalogue_that_uses_their_names(tmp_path):
    path = tmp_path / "formats.csv"
    path.write_text("name,pattern\nIPv4,10\\..*\n")
    answer = json.loads(
        run("explain", "-", "-f", "common", "-f", path, "--json", stdin="10.0.0.1").out
    )
    assert (answer["candidates"], answer["size"]) == (["IPv4", "common: IPv4"], str(256**3))


def test_stream_needs_no_catalogue():
    assert run("stream", stdin="A12\nB13\n").lines[0] == "A12"
    assert run("stream", stdin="A12\nB13\n").lines[1] in ("A13", "B12")
